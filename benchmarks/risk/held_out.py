"""Figures for one file, scored with weights that saw neither it nor its questions."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import spearmanr

from benchmarks.risk.cases import Case
from samesay._arrays import Floats
from samesay._evaluation.metrics import auroc

Figure = tuple[float, float, float]
# The risks of one row's claims, or of its short answer, and whether each is wrong.
Scored = tuple[Floats, Floats]

_DRAWS = 1000


def without(file: str, cases: Sequence[Case]) -> Callable[[Case], bool]:
    topics = {case.topic for case in cases if case.file == file}
    return lambda case: case.topic not in topics


def pooled_auroc(rows: Sequence[Scored]) -> float:
    risks, wrong = (np.concatenate(side) for side in zip(*rows, strict=True))
    known = ~np.isnan(wrong)
    value = auroc(risks[known], 1 - wrong[known])
    return np.nan if value is None else value


def aurocs_within(rows: Sequence[Scored]) -> list[float]:
    """One for each answer that has both a true and a false claim."""
    return [value for row in rows if not np.isnan(value := pooled_auroc([row]))]


def spearman(pairs: Sequence[tuple[float, float]]) -> float:
    return float(spearmanr(*zip(*pairs, strict=True))[0])


def with_interval(rows: Sequence, measure: Callable[[Sequence], float] = np.mean) -> Figure:
    """The figure, and its 95% interval from resampling whole rows."""
    draws = np.random.default_rng(0).integers(len(rows), size=(_DRAWS, len(rows)))
    low, high = np.nanpercentile([measure([rows[i] for i in d]) for d in draws], [2.5, 97.5])
    return float(measure(rows)), float(low), float(high)
