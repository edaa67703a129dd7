"""What every possible threshold would have done on the labelled answers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from samesay._arrays import Floats

# A whole answer or one claim: the threshold from which it is shown, and whether it is wrong.
Unit = tuple[float, bool]


@dataclass(frozen=True)
class Curve:
    """One entry for each distinct risk, so tied units are shown or hidden together."""

    answers: int
    thresholds: Floats
    units: Floats  # Units shown.
    showing: Floats  # Answers that show any.
    loss: Floats  # The sum, over those answers, of the share of shown units that is wrong.
    worst_loss: Floats  # The same, with each answer at its worst share up to this threshold.

    @classmethod
    def of(cls, answers: Sequence[Sequence[Unit]]) -> "Curve":
        steps = np.array([step for units in answers for step in _steps(units)]).reshape(-1, 5)
        thresholds, place = np.unique(steps[:, 0], return_inverse=True)
        totals = (np.cumsum(np.bincount(place, change), dtype=float) for change in steps[:, 1:].T)
        return cls(len(answers), thresholds, *totals)

    def repeated(self, times: int) -> "Curve":
        """The curve of `times` copies of each answer."""
        totals = (self.units, self.showing, self.loss, self.worst_loss)
        return Curve(self.answers * times, self.thresholds, *(total * times for total in totals))


def _steps(units: Sequence[Unit]) -> Iterable[tuple[float, ...]]:
    """Each threshold at which one answer changes, and by how much each total of a curve does."""
    shown = wrong = 0
    loss = worst = 0.0
    for threshold, tied in groupby(sorted(units), key=itemgetter(0)):
        labels = [is_wrong for _, is_wrong in tied]
        is_first = shown == 0
        shown, wrong = shown + len(labels), wrong + sum(labels)
        share = wrong / shown
        yield threshold, len(labels), is_first, share - loss, max(share - worst, 0)
        loss, worst = share, max(share, worst)
