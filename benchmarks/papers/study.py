"""Compares set-ups on the same rows, and the same bootstrap draws of them."""

from functools import cache

import numpy as np

from benchmarks.papers.scores import scores_of, subset
from samesay._evaluation.formats import with_interval
from samesay._evaluation.metrics import Metrics, Ranking

NOT_RUN = "not run"
_DRAWS = 1000
# A smaller gain is none, however sure.
_LEAST_GAIN = 0.005


class Study:
    """One file. Each set-up's scores are kept under names of their own."""

    def __init__(self, name, count=None, **shared):
        self.name = name
        self.rows = subset(name, count)
        self.scores = [{} for _ in self.rows]
        self.series = cache(self._series)
        self._shared = shared

    def add(self, methods, suffix="", **options):
        found = scores_of(self.name, len(self.rows), methods, **{**self._shared, **options})
        for kept, scores in zip(self.scores, found, strict=True):
            for name, value in scores.items():
                kept.setdefault(name + suffix, value)
        return self

    @property
    def answered(self):
        """A response that declines has no scores, and is skipped."""
        pairs = zip(self.rows, self.scores, strict=True)
        return [(row, scores) for row, scores in pairs if scores["risk"] is not None]

    @property
    def heading(self):
        return f"`{self.name.split('_', 1)[1]}`<br>{len(self.answered):,} rows"

    def has(self, method):
        return any(method in scores for scores in self.scores)

    def _series(self, method, metric, truth, draws=_DRAWS):
        """The figure, then its value in each draw. `truth` gives a row's label, or None."""
        rows = [(s[method], label) for r, s in self.answered if (label := truth(r)) is not None]
        ranking, count = Ranking(*zip(*rows, strict=True)), len(rows)
        generator = np.random.default_rng(list(self.name.encode()))
        drawn = generator.multinomial(count, np.full(count, 1 / count), draws)
        return np.array([getattr(Metrics(ranking, n), metric)() for n in (None, *drawn)], float)


def mean_series(studies, method, metric, truth, draws=_DRAWS):
    return np.mean([study.series(method, metric, truth, draws) for study in studies], axis=0)


def cells(studies, method, metric, truth):
    """The figure on each file, then their mean with its interval."""
    found = [
        figure(study.series(method, metric, truth, 0)) if study.has(method) else NOT_RUN
        for study in studies
    ]
    return [*found, "" if NOT_RUN in found else figure(mean_series(studies, method, metric, truth))]


def figure(series, sign=""):
    interval = tuple(np.nanquantile(series[1:], [0.025, 0.975])) if len(series) > 1 else None
    return with_interval(series[0], interval, sign).replace("-", "−")


def verdict(studies, first, others, metric, truth):
    """Whether `first` beats each of the `others`, by the paired gain averaged over the files."""
    sign = -1 if metric == "spearman" else 1
    own = mean_series(studies, first, metric, truth)
    gains = {other: sign * (own - mean_series(studies, other, metric, truth)) for other in others}
    ends = [(gain[0], *np.nanquantile(gain[1:], [0.025, 0.975])) for gain in gains.values()]
    if any(high < _LEAST_GAIN for _, _, high in ends):
        mark = "fails"
    elif all(low > 0 and gain >= _LEAST_GAIN for gain, low, _ in ends):
        mark = "holds"
    else:
        mark = "undecided"
    shown = (f"{figure(gain, '+')} over {other}" for other, gain in gains.items())
    return [f"**{mark}**", "<br>".join(shown)]
