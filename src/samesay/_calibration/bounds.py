"""Chooses a threshold that keeps the error under a bound: Learn-then-Test, or risk control."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from samesay._arrays import Floats

# A whole answer or one claim: the threshold from which it is shown, and whether it is wrong.
Unit = tuple[float, bool]

# The thresholds that are tested, fixed before any row is seen: every hundredth, and every
# thousandth near the ends, where the risks of a very good or a very bad model crowd.
GRID = np.array([step / 1000 for step in range(1001) if step % 10 == 0 or not 50 < step < 950])

# Where sequences of tests start, as a share of the units, and each one's sixteenths of the chance
# of failure. Early starts find a small safe share; late ones can prove a narrow margin.
_ANSWER_STARTS = {1 / 64: 1, 1 / 16: 2, 1 / 8: 4, 1 / 4: 4, 1 / 2: 4, 1.0: 1}
# Later, since the loss of an answer that keeps one or two claims is all or nothing.
_CLAIM_STARTS = {1 / 16: 1, 1 / 4: 4, 2 / 5: 6, 3 / 5: 4, 1.0: 1}
# The variance that the bet is sized for, as a share of the most that the bound allows.
_VARIANCE = 0.6
# Keeps the rounding of a long sum from counting as one more error.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Curve:
    """What each threshold of the grid would have done on the labelled answers.

    A threshold that shows no more than the one below it is left out. The matrices have a line for
    each distinct answer, which stands for `copies` answers, and a column for each threshold.
    """

    thresholds: Floats
    copies: Floats
    shown: Floats  # Units shown.
    losses: Floats  # The share of those that is wrong, or 0 if there are none.

    @classmethod
    def of(cls, answers: Sequence[Sequence[Unit]]) -> "Curve":
        steps = GRID.tolist()
        distinct = Counter(
            tuple(sorted((bisect_left(steps, risk), wrong) for risk, wrong in units))
            for units in answers
        )
        # Sorted, so that no sum depends on the order of the rows.
        lines = sorted(distinct)
        cells = [(line, *unit) for line, units in enumerate(lines) for unit in units]
        line, step, wrong = np.array(cells, dtype=int).reshape(-1, 3).T
        used, column = np.unique(step, return_inverse=True)
        totals = np.zeros((2, len(lines), len(used)))
        np.add.at(totals, (wrong, line, column), 1)
        true, false = totals.cumsum(axis=-1)
        copies = np.array([distinct[units] for units in lines], dtype=float)
        return cls(GRID[used], copies, true + false, false / np.maximum(true + false, 1))

    def repeated(self, times: int) -> "Curve":
        """The curve of `times` copies of each answer."""
        return replace(self, copies=self.copies * times)

    @property
    def answers(self) -> int:
        return int(self.copies.sum())

    @cached_property
    def units(self) -> Floats:
        return self.copies @ self.shown

    @cached_property
    def showing(self) -> Floats:
        """The answers that show any unit."""
        return self.copies @ (self.shown > 0)

    @cached_property
    def loss(self) -> Floats:
        return self.copies @ self.losses

    @cached_property
    def worst_loss(self) -> Floats:
        """The summed loss, with each answer at its worst up to this threshold."""
        return self.copies @ np.maximum.accumulate(self.losses, axis=1)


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
    if binary:
        p_values, starts = binomial_p(curve.loss, curve.showing, max_error), _ANSWER_STARTS
    else:
        p_values, starts = betting_p(curve, max_error, failure), _CLAIM_STARTS
    return _test_in_sequence(p_values, _placed(starts, curve, max_error, failure))


def binomial_p(loss: Floats, answers: Floats, max_error: float) -> Floats:
    """The binomial tail: the chance of at most this many errors if the true rate is the bound."""
    from scipy.special import bdtr

    errors = np.clip(np.ceil(loss - _ROUNDING), 0, answers)
    return np.asarray(bdtr(errors, answers.astype(int), max_error))


def betting_p(curve: Curve, max_error: float, failure: float) -> Floats:
    """A p-value by betting (Waudby-Smith and Ramdas), for losses anywhere from 0 to 1.

    Each answer multiplies the wealth by 1 + bet * (max_error - loss). If the mean loss is over the
    bound, the expected wealth is at most 1, so its inverse is a p-value by Markov's inequality.
    Losses that vary little pay well. The bet depends on the number of answers alone, so their
    order does not matter.
    """
    variance = _VARIANCE * max_error * (1 - max_error)
    bets = np.sqrt(-2 * math.log(failure) / (variance * curve.showing))
    # The largest bet stakes all but a trace of the wealth on no loss being 1.
    bets = np.minimum(bets, (1 - 1e-12) / (1 - max_error))
    gains = np.log1p(bets * (max_error - curve.losses)) * (curve.shown > 0)
    return np.asarray(np.exp(-np.maximum(curve.copies @ gains, 0)))


def _placed(
    shares: Mapping[float, int], curve: Curve, max_error: float, failure: float
) -> dict[int, float]:
    """Each start's significance level, by its index. It depends on counts, never on labels."""
    starts: dict[int, float] = defaultdict(float)
    for share, weight in shares.items():
        part = weight / sum(shares.values())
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
