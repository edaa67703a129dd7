"""Chooses a threshold that keeps the error under a bound: Learn-then-Test, or risk control."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np

from samesay._arrays import Floats

# A whole answer or one claim: the threshold from which it is shown, and whether it is wrong.
Unit = tuple[float, bool]

# Where sequences of tests start, as a share of the units, and each one's part of the chance of
# failure. Early starts find a small safe share; late ones have the rows to prove a narrow margin.
_STARTS = {
    1 / 64: 1 / 16,
    1 / 16: 2 / 16,
    1 / 8: 4 / 16,
    1 / 4: 4 / 16,
    1 / 2: 4 / 16,
    1.0: 1 / 16,
}
# Keeps the rounding of a long sum from counting as one more error.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Curve:
    """What every possible threshold would have done on the labelled answers.

    There is one entry for each distinct risk, so tied units are shown or hidden together.
    """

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


def answers_needed(max_error: float, failure: float | None) -> int:
    """The fewest answers that can pass, if none is wrong. No `failure` means the expected bound."""
    if failure is None:
        return math.ceil(1 / max_error - 1 - _ROUNDING)
    return math.ceil(math.log(failure) / math.log1p(-max_error) + _ROUNDING)


def choose(curve: Curve, max_error: float, failure: float | None, *, binary: bool) -> int | None:
    """The place on the curve of the highest threshold that keeps the bound, if any does.

    `failure` is the chance allowed of breaking the bound; None bounds the expected loss instead.
    """
    if not len(curve.thresholds):
        return None
    if failure is None:
        # The running maximum makes the loss monotone, which conformal risk control requires.
        passed = np.flatnonzero(curve.worst_loss + 1 <= max_error * (curve.answers + 1) + _ROUNDING)
        return int(passed[-1]) if len(passed) else None
    p_value = binomial_p if binary else hoeffding_bentkus_p
    p_values = p_value(curve.loss, curve.showing, max_error)
    return _test_in_sequence(p_values, _starts(curve, max_error, failure))


def binomial_p(loss: Floats, answers: Floats, max_error: float) -> Floats:
    """The binomial tail: the chance of at most this many errors if the true rate is the bound."""
    from scipy.special import bdtr

    errors = np.clip(np.ceil(loss - _ROUNDING), 0, answers)
    return np.asarray(bdtr(errors, answers.astype(int), max_error))


def hoeffding_bentkus_p(loss: Floats, answers: Floats, max_error: float) -> Floats:
    """The Hoeffding-Bentkus p-value, for losses anywhere from 0 to 1."""
    from scipy.special import rel_entr

    mean = np.clip(loss / answers, 0, max_error)
    divergence = rel_entr(mean, max_error) + rel_entr(1 - mean, 1 - max_error)
    bentkus = math.e * binomial_p(loss, answers, max_error)
    return np.asarray(np.minimum(np.exp(-answers * divergence), bentkus))


def _starts(curve: Curve, max_error: float, failure: float) -> dict[int, float]:
    """Each start's significance level, by its index. It depends on counts, never on labels."""
    starts: dict[int, float] = defaultdict(float)
    for share, part in _STARTS.items():
        place = max(
            np.searchsorted(curve.units, share * curve.units[-1]),
            np.searchsorted(curve.showing, answers_needed(max_error, failure * part)),
        )
        starts[min(int(place), len(curve.units) - 1)] += failure * part
    return starts


def _test_in_sequence(p_values: Floats, starts: dict[int, float]) -> int | None:
    """Test upwards from each start until a threshold fails.

    A sequence that reaches the next start hands its level on (the fallback procedure). The first
    bad threshold after each start can be tested only at levels that no other such threshold had,
    so the chance of passing any is at most the sum of the levels.
    """
    best, level = None, 0.0
    places = sorted(starts)
    for start, end in zip(places, [*places[1:], len(p_values)], strict=True):
        level += starts[start]
        passed = int(np.logical_and.accumulate(p_values[start:end] <= level).sum())
        if passed:
            best = start + passed - 1
        if start + passed < end:
            level = 0.0
    return best
