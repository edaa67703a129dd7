"""How well scores rank and are calibrated.

A higher score means less trustworthy. `truth` is 1 for a true item and 0 for a false one, or the
true share where that makes sense. A metric that the data leaves undefined is None, never NaN.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from samesay._arrays import Floats, Ints

BINS = 10


@dataclass(frozen=True)
class Reliability:
    """For each bin that holds anything: its mean risk, its share of errors and its size."""

    risk: Floats
    error: Floats
    count: Ints


class Ranking:
    """Items sorted once by score, so that each bootstrap draw is only a new set of counts."""

    def __init__(self, scores: ArrayLike, truth: ArrayLike) -> None:
        self._truth = np.asarray(truth, dtype=float)
        self._levels, self._level = np.unique(np.asarray(scores, dtype=float), return_inverse=True)
        self._truth_levels = np.unique(self._truth, return_inverse=True)


class Metrics:
    """The metrics of one bootstrap draw, which takes each item `counts` times."""

    def __init__(self, ranking: Ranking, counts: Ints | None = None) -> None:
        weights = np.ones(len(ranking._truth)) if counts is None else counts.astype(float)
        # The number of items, and of true items, at each distinct score.
        sizes = _sums(ranking._level, weights, len(ranking._levels))
        true = _sums(ranking._level, weights * ranking._truth, len(ranking._levels))
        drawn = sizes > 0
        self._scores, self._sizes, self._true = ranking._levels[drawn], sizes[drawn], true[drawn]
        self._false = self._sizes - self._true
        self._total = float(weights.sum())
        self._weights = weights
        self._ranking = ranking
        self._drawn = drawn

    def auroc(self) -> float | None:
        """The chance that a false item scores above a true one, ties counting half."""
        pairs = self._true.sum() * self._false.sum()
        below = np.cumsum(self._true) - self._true / 2
        return float(self._false @ below / pairs) if pairs > 0 else None

    def auc_pr_false(self) -> float | None:
        return _average_precision(self._false[::-1], self._sizes[::-1])

    def auc_pr_true(self) -> float | None:
        return _average_precision(self._true, self._sizes)

    def accuracy_rejection(self) -> tuple[Floats, Floats]:
        """The share rejected, from 0 up, and the accuracy of what is kept. Ties are averaged."""
        accuracies = _kept_accuracies(self._true / self._sizes, self._sizes)[::-1]
        return np.arange(len(accuracies)) / len(accuracies), accuracies

    def auarc(self) -> float:
        return float(_kept_accuracies(self._true / self._sizes, self._sizes).mean())

    def oracle(self) -> float:
        levels, sizes = self._by_truth
        return float(_kept_accuracies(levels[::-1], sizes[::-1]).mean())

    def accuracy(self) -> float:
        return float(self._true.sum() / self._total)

    def prr(self) -> float | None:
        """The share of Oracle's gain over random rejection that the score achieves."""
        room = self.oracle() - self.accuracy()
        return (self.auarc() - self.accuracy()) / room if self._truth_range else None

    def pearson(self) -> float | None:
        return self._correlation(self._scaled_scores, self._ranking._truth)

    def spearman(self) -> float | None:
        truth_ranks = _mid_ranks(self._by_truth[1])[self._ranking._truth_levels[1]]
        return self._correlation(_mid_ranks(self._sizes), truth_ranks)

    def ucce(self) -> float | None:
        return self._continuous_error(_equal_width(self._scaled_scores))

    def qcce(self) -> float | None:
        # Equal scores stay in one bin, that of their middle, so the order of rows cannot matter.
        return self._continuous_error(_equal_width(_mid_ranks(self._sizes) / self._total))

    def ece(self) -> float:
        return self._binned_gap(_equal_width(self._scores), self._scores, self._false)

    def brier(self) -> float:
        errors = 1 - self._ranking._truth
        squares = self._scores**2 @ self._sizes - 2 * self._scores @ self._false
        return max(0.0, float((squares + errors**2 @ self._weights) / self._total))

    def reliability(self) -> Reliability:
        bins = _equal_width(self._scores)
        count = np.bincount(bins, self._sizes)
        risk, error = np.bincount(bins, self._scores * self._sizes), np.bincount(bins, self._false)
        used = count > 0
        return Reliability(
            risk[used] / count[used], error[used] / count[used], count[used].astype(int)
        )

    @cached_property
    def _by_truth(self) -> tuple[Floats, Floats]:
        levels, level = self._ranking._truth_levels
        return levels, _sums(level, self._weights, len(levels))

    @cached_property
    def _truth_range(self) -> tuple[float, float] | None:
        levels, sizes = self._by_truth
        drawn = levels[sizes > 0]
        return (drawn[0], drawn[-1]) if len(drawn) > 1 else None

    @cached_property
    def _scaled_scores(self) -> Floats:
        # Halved, since the range of two finite scores can overflow.
        rise = self._scores / 2 - self._scores[0] / 2
        scaled: Floats = rise / (rise[-1] or 1)
        return scaled

    def _correlation(self, by_level: Floats, by_item: Floats) -> float | None:
        if len(self._scores) < 2 or not self._truth_range:
            return None
        x = by_level - by_level @ self._sizes / self._total
        y = by_item - by_item @ self._weights / self._total
        y_by_level = np.bincount(self._ranking._level, y * self._weights, len(self._drawn))
        spread = np.sqrt((x**2 @ self._sizes) * (y**2 @ self._weights))
        return float(np.clip(x @ y_by_level[self._drawn] / spread, -1, 1)) if spread > 0 else None

    def _continuous_error(self, bins: Ints) -> float | None:
        if len(self._scores) < 2 or not self._truth_range:
            return None
        low, high = self._truth_range
        errors = (high * self._sizes - self._true) / (high - low)
        return self._binned_gap(bins, self._scaled_scores, errors)

    def _binned_gap(self, bins: Ints, scores: Floats, errors: Floats) -> float:
        return float(np.abs(np.bincount(bins, scores * self._sizes - errors)).sum() / self._total)


def measure(scores: ArrayLike, truth: ArrayLike) -> Metrics:
    """Every metric of one or more items."""
    return Metrics(Ranking(scores, truth))


def auroc(scores: ArrayLike, truth: ArrayLike) -> float | None:
    return measure(scores, truth).auroc()


def _kept_accuracies(truth: Floats, sizes: Floats) -> Floats:
    each = np.repeat(truth, sizes.astype(int))
    accuracies: Floats = np.cumsum(each) / np.arange(1, len(each) + 1)
    return accuracies


def _average_precision(found: Floats, sizes: Floats) -> float | None:
    if not 0 < found.sum() < sizes.sum():
        return None
    return float(found @ (np.cumsum(found) / np.cumsum(sizes)) / found.sum())


def _sums(groups: Ints, values: Floats, count: int) -> Floats:
    return np.asarray(np.bincount(groups, values, count), dtype=float)


def _mid_ranks(sizes: Floats) -> Floats:
    ranks: Floats = np.cumsum(sizes) - sizes / 2
    return ranks


def _equal_width(values: Floats) -> Ints:
    bins: Ints = np.clip(values * BINS, 0, BINS - 1).astype(int)
    return bins
