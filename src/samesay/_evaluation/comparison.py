"""Every metric of a table's methods, with intervals from one bootstrap over its rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from samesay._arrays import Floats, Ints
from samesay._evaluation.metrics import Metrics, Ranking, measure
from samesay._evaluation.tables import Column, Table

# With fewer rows in a class, bootstrap intervals are far too narrow.
FEWEST_ROWS = 5


@dataclass(frozen=True)
class Metric:
    """`truth` names the labels that it needs. `sign` is 1 where higher is better."""

    heading: str
    compute: Callable[[Metrics], float | None]
    truth: str
    sign: int
    for_risk_only: bool = False

    def truth_for(self, column: Column) -> str:
        """A risk is held to what it predicts: `risk_any` to whether anything is false."""
        return column.predicts if self.for_risk_only and column.predicts else self.truth


METRICS = {
    "auroc": Metric("AUROC", Metrics.auroc, "class", 1),
    "auc_pr_false": Metric("AUC-PR false", Metrics.auc_pr_false, "class", 1),
    "auc_pr_true": Metric("AUC-PR true", Metrics.auc_pr_true, "class", 1),
    "spearman": Metric("Spearman", Metrics.spearman, "share", -1),
    "pearson": Metric("Pearson", Metrics.pearson, "share", -1),
    "auarc": Metric("AUARC", Metrics.auarc, "accuracy", 1),
    "prr": Metric("PRR", Metrics.prr, "accuracy", 1),
    "ucce": Metric("UCCE", Metrics.ucce, "share", -1),
    "qcce": Metric("QCCE", Metrics.qcce, "share", -1),
    "ece": Metric("ECE", Metrics.ece, "share", -1, for_risk_only=True),
    "brier": Metric("Brier", Metrics.brier, "share", -1, for_risk_only=True),
}


@dataclass(frozen=True)
class Estimate:
    value: float | None
    interval: tuple[float, float] | None = None


class Comparison:
    """All methods are measured on the same draws, so a difference between two is paired."""

    def __init__(self, table: Table, draws: int, confidence: float, seed: int) -> None:
        self.table = table
        self.items = len(table.row)
        self.rows = int(table.row[-1]) + 1
        self._tails = [(1 - confidence) / 2, (1 + confidence) / 2]
        self._rarer = {name: _rarer_rows(truth, table.row) for name, truth in table.truths.items()}
        # Each series is the point estimate, then the draws. NaN marks an undefined value.
        self._series: dict[Column, dict[str, Floats]] = {}
        firsts: dict[tuple[str, bytes], Column] = {}
        for column in table.columns:
            first = firsts.setdefault((column.method, column.scores.tobytes()), column)
            self._series[column] = self._series.get(first) or self._measure(column, draws, seed)
        defined = (m for m in ("auroc", "spearman") if any(self._has(c, m) for c in table.columns))
        self.ranked_by = next(defined, None)
        self.columns = sorted(table.columns, key=self._rank)
        # A method that an ablation leaves unchanged is shown once.
        self.shown = sorted(firsts.values(), key=self._rank)
        self.best = self.columns[0] if self.ranked_by else None
        self.notes = [*table.notes, *self._explain_gaps(), *(self._too_few() if draws else ())]

        accuracy = table.truths["accuracy"][~np.isnan(table.truths["accuracy"])]
        whole = measure(accuracy, accuracy) if len(accuracy) else None
        self.accuracy = whole.accuracy() if whole else None
        self.oracle = whole.oracle() if whole else None

    def estimate(self, column: Column, metric: str) -> Estimate:
        return self._summary(self._series[column][metric], METRICS[metric].truth_for(column))

    def difference(self, first: Column, second: Column, metric: str) -> Estimate:
        gaps = self._series[first][metric] - self._series[second][metric]
        return self._summary(gaps, METRICS[metric].truth_for(first))

    def versus_best(self, column: Column) -> Estimate:
        if self.best is None or self.ranked_by is None:
            return Estimate(None)
        return self.difference(column, self.best, self.ranked_by)

    def is_worse(self, column: Column) -> bool | None:
        """Whether the interval of its difference from the best method leaves out zero."""
        interval = self.versus_best(column).interval
        return interval and not interval[0] <= 0 <= interval[1]

    def _measure(self, column: Column, draws: int, seed: int) -> dict[str, Floats]:
        series = {name: np.full(draws + 1, np.nan) for name in METRICS}
        waiting = {n: m for n, m in METRICS.items() if column.predicts or not m.for_risk_only}
        truths = self.table.truths
        for truth in truths.values():
            # Metrics whose labels are equal share one pass over the draws.
            metrics = {
                name: waiting.pop(name)
                for name, metric in list(waiting.items())
                if np.array_equal(truths[metric.truth_for(column)], truth, equal_nan=True)
            }
            known = ~np.isnan(truth)
            if not metrics or not known.any():
                continue
            ranking, rows = Ranking(column.scores[known], truth[known]), self.table.row[known]
            for draw, times in enumerate(_draws(self.rows, draws, seed)):
                if (counts := times[rows]).any():
                    drawn = Metrics(ranking, counts)
                    for name, metric in metrics.items():
                        series[name][draw] = metric.compute(drawn)
        return series

    def _summary(self, series: Floats, truth: str) -> Estimate:
        if not np.isfinite(series[0]):
            return Estimate(None)
        drawn = series[1:][np.isfinite(series[1:])]
        if self._rarer[truth] < FEWEST_ROWS or 2 * len(drawn) < len(series):
            return Estimate(float(series[0]))
        low, high = np.quantile(drawn, self._tails)
        return Estimate(float(series[0]), (float(low), float(high)))

    def _has(self, column: Column, metric: str) -> bool:
        return bool(np.isfinite(self._series[column][metric][0]))

    def _rank(self, column: Column) -> float:
        if not self.ranked_by or not self._has(column, self.ranked_by):
            return np.inf
        return float(-METRICS[self.ranked_by].sign * self._series[column][self.ranked_by][0])

    def _explain_gaps(self) -> Iterator[str]:
        classes, shares = (
            np.unique(truth[~np.isnan(truth)])
            for truth in (self.table.truths["class"], self.table.truths["share"])
        )
        if len(classes) == 1:
            yield f"the labels are of one class (all {classes[0]:g}), and AUROC needs both"
        elif len(shares) == 1:
            yield f"the labels are of one class (all {shares[0]:g}), so nothing can be ranked"
        elif len(classes) == 0:
            yield "AUROC and AUC-PR need `correct`, which no row has"
        if repeated := dict.fromkeys(c.method for c in self.columns if c not in self.shown):
            yield f"shown once where runs give the same scores: {', '.join(repeated)}"
        if constant := [c.name for c in self.shown if self.items > 1 and not np.ptp(c.scores)]:
            yield f"no correlation for a score that never varies: {', '.join(constant)}"

    def _too_few(self) -> Iterator[str]:
        thin = {
            metric.heading: rarer
            for name, metric in METRICS.items()
            for column in self.columns
            if (rarer := self._rarer[metric.truth_for(column)]) < FEWEST_ROWS
            and self._has(column, name)
        }
        if thin:
            rows = min(thin.values())
            yield (
                f"no interval or verdict for {', '.join(thin)}: they need {FEWEST_ROWS} rows of "
                f"each class, and the rarer has {rows}"
            )


def _rarer_rows(truth: Floats, row: Ints) -> int:
    """The rows of the rarer class. For shares, the rows that differ from the commonest share."""
    known = ~np.isnan(truth)
    values, counts = np.unique(truth[known], return_counts=True)
    commonest = values[np.argsort(counts)[-2:]]
    return min((len(np.unique(row[known & (truth != value)])) for value in commonest), default=0)


def _draws(rows: int, draws: int, seed: int) -> Iterator[Ints]:
    """How often each row counts: once, and then as often as each draw takes it."""
    yield np.ones(rows, dtype=int)
    generator = np.random.default_rng(seed)
    for _ in range(draws):
        yield np.bincount(generator.integers(rows, size=rows), minlength=rows)
