"""Scores each labelled file with weights fitted on the other files, less any shared questions."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.stats import spearmanr

from benchmarks.risk.cases import Case
from benchmarks.risk.fit import Table
from samesay._arrays import Floats
from samesay._evaluation.metrics import auroc
from samesay._weights import Linear

Figure = tuple[float, float, float]

_DRAWS = 1000


def without(file: str, cases: Sequence[Case]) -> Callable[[Case], bool]:
    topics = {case.topic for case in cases if case.file == file}
    return lambda case: case.topic not in topics


def risks_by_row(table: Table, model: Linear, file: str) -> dict[int, tuple[Floats, Floats]]:
    """For each row of the file, by its place there: risks and labels. A refusal is riskiest."""
    risks, rows = table.risks(model), {}
    for index, case in enumerate(table.cases):
        if case.file != file:
            continue
        start, stop = np.searchsorted(table.case, [index, index + 1])
        if case.facts:
            rows[case.place] = risks[start:stop], table.wrong[start:stop]
        else:
            truth = np.array(case.row.get("claim_labels") or [case.row["correct"]], dtype=float)
            rows[case.place] = np.ones(len(truth)), 1 - truth
    return rows


def pooled_auroc(rows: Sequence[tuple[Floats, Floats]]) -> float:
    risks, wrong = (np.concatenate(side) for side in zip(*rows, strict=True))
    known = ~np.isnan(wrong)
    value = auroc(risks[known], 1 - wrong[known])
    return np.nan if value is None else value


def spearman(pairs: Sequence[tuple[float, float]]) -> float:
    return float(spearmanr(*zip(*pairs, strict=True))[0])


def with_interval(rows: Sequence, measure: Callable[[Sequence], float]) -> Figure:
    """The figure, and its 95% interval from resampling whole rows."""
    draws = np.random.default_rng(0).integers(len(rows), size=(_DRAWS, len(rows)))
    low, high = np.nanpercentile([measure([rows[i] for i in d]) for d in draws], [2.5, 97.5])
    return measure(rows), float(low), float(high)


def with_column(table: Table, name: str, compute: Callable[[Case], object]) -> Table:
    """The table with one more feature, given for each claim or once for the answer."""
    counts = np.bincount(table.case, minlength=len(table.cases))
    values = [np.broadcast_to(compute(c), n) for c, n in zip(table.cases, counts, strict=True) if n]
    return replace(table, features={**table.features, name: np.concatenate(values)})
