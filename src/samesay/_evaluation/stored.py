"""An evaluation as plain data: the JSON form, from which every other form is written."""

from typing import Any

from samesay._evaluation.comparison import METRICS, Comparison
from samesay._evaluation.runs import Gathering, Run
from samesay._evaluation.tables import Column

EVALUATION_FORMAT = 1


def to_dict(
    rows: Gathering, comparisons: list[Comparison], settings: dict[str, Any]
) -> dict[str, Any]:
    runs = [
        {"label": run.label, "signature": run.signature, "files": run.files}
        | _by_level(comparisons, run)
        for run in rows.runs
    ]
    return {
        "format": EVALUATION_FORMAT,
        **_by_level(comparisons, None),
        "tables": [_table(comparison) for comparison in comparisons],
        "runs": runs,
        "counts": rows.counts,
        "settings": settings,
        "warnings": rows.notes,
    }


def _by_level(comparisons: list[Comparison], run: Run | None) -> dict[str, Any]:
    """Each method's figures from the largest table that has it, for one run or for all."""
    levels: dict[str, dict[str, Any]] = {"answers": {}, "claims": {}}
    for comparison in sorted(comparisons, key=lambda c: (c.best is None, -c.items)):
        for column in comparison.columns:
            name = column.method if run else column.name
            if (run is None or run is column.run) and name not in levels[comparison.table.level]:
                levels[comparison.table.level][name] = _figures(comparison, column)
    return levels


def _table(comparison: Comparison) -> dict[str, Any]:
    table = comparison.table
    return {
        "title": table.title,
        "level": table.level,
        "form": table.form,
        "n": comparison.items,
        "rows": comparison.rows,
        "left_out": table.left_out,
        "accuracy": comparison.accuracy,
        "oracle": comparison.oracle,
        "ranked_by": comparison.ranked_by,
        "best": comparison.best.name if comparison.best else None,
        "methods": {column.name: _figures(comparison, column) for column in comparison.shown},
        "notes": comparison.notes,
    }


def _figures(comparison: Comparison, column: Column) -> dict[str, Any]:
    figures = {metric: comparison.figure(column, metric) for metric in METRICS}
    gap = comparison.versus_best(column)
    return {
        **{metric: figure.value for metric, figure in figures.items()},
        "intervals": {m: list(f.interval) for m, f in figures.items() if f.interval},
        "versus_best": {
            "difference": gap.value,
            "interval": list(gap.interval) if gap.interval else None,
            "worse": comparison.is_worse(column),
        },
        "method": column.method,
        "signature": column.run.signature,
        "form": comparison.table.form,
        "n": comparison.items,
    }
