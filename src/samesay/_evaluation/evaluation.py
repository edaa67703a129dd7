"""`evaluate`, the object that it gives, and that object's JSON form."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from samesay._errors import SetupError, check_number, check_type, require_extra, unknown
from samesay._evaluation import formats
from samesay._evaluation.comparison import METRICS, Comparison
from samesay._evaluation.runs import Run, ScoredRuns
from samesay._evaluation.scored_rows import scored_methods, scored_rows
from samesay._evaluation.tables import Column, build_tables

REFUSALS = ("skip", "riskiest")
AGAINST = ("response", "samples")

EVALUATION_FORMAT = 1


class Evaluation:
    """How well each method ranks and is calibrated. `print` shows its tables."""

    def __init__(
        self, rows: ScoredRuns, comparisons: list[Comparison], settings: dict[str, Any]
    ) -> None:
        self._comparisons = comparisons
        self._stored = _json_form(rows, comparisons, settings)

    @property
    def answers(self) -> dict[str, dict[str, Any]]:
        """Each method's metrics at answer level."""
        return dict(self._stored["answers"])

    @property
    def claims(self) -> dict[str, dict[str, Any]]:
        """Each method's metrics at claim level."""
        return dict(self._stored["claims"])

    def to_dict(self) -> dict[str, Any]:
        """What `samesay evaluate --json` prints."""
        return dict(self._stored)

    def to_markdown(self) -> str:
        return formats.as_markdown(self._stored)

    def to_csv(self) -> str:
        return formats.as_csv(self._stored)

    def plot(self, folder: str | os.PathLike[str], *, overwrite: bool = False) -> list[Path]:
        """Write into the folder each plot that the rows allow, as PNG."""
        check_type("the folder", folder, str | os.PathLike, "a path")
        require_extra("plot", "plotting", "matplotlib")
        from samesay._evaluation.plots import write_plots

        return write_plots(self._comparisons, Path(folder), overwrite)

    def __repr__(self) -> str:
        return formats.as_text(self._stored)

    def _repr_markdown_(self) -> str:
        return self.to_markdown()


def evaluate(
    rows: Any,
    *,
    methods: str | Sequence[str] | None = None,
    refusals: str = "skip",
    against: str = "response",
    draws: int = 1000,
    confidence: float = 0.95,
    seed: int = 0,
) -> Evaluation:
    """Compare the methods of scored, labelled rows: dicts, a data frame, or one or more paths.

    `refusals="riskiest"` ranks rows without a risk last instead of skipping them.
    `against="samples"` measures AUARC and PRR by the mean of `sample_correct`.
    `draws` is the size of the bootstrap, and 0 gives no intervals.
    """
    check_type("methods", methods, Iterable | None, "a name or a list of names")
    _check(refusals, against, draws, confidence, seed)
    scored = ScoredRuns(scored_rows(rows))
    names = _known_methods(methods, scored) if scored.counts["labelled"] else None
    tables = list(build_tables(scored.runs, names, refusals, against))
    if not tables:
        raise SetupError(_why_nothing(scored), "no-labels")
    entries = (entry for run in scored.runs for entry in run.entries.values())
    of_samples = (entry.answer.sample_accuracy for entry in entries if entry.answer)
    if against == "samples" and all(accuracy is None for accuracy in of_samples):
        raise SetupError("--against samples needs `sample_correct`, which no row has", "no-labels")
    comparisons = [Comparison(table, draws, confidence, seed) for table in tables]
    if not any(comparison.best for comparison in comparisons):
        causes = [*comparisons[0].notes, *scored.notes[:1]]
        raise SetupError(f"nothing to compare: {'; '.join(causes)}", "one-class")
    settings = {"refusals": refusals, "against": against, "draws": draws}
    return Evaluation(scored, comparisons, {**settings, "confidence": confidence, "seed": seed})


def _check(refusals: str, against: str, draws: object, confidence: object, seed: object) -> None:
    for name, value, known in (("refusals", refusals, REFUSALS), ("against", against, AGAINST)):
        if value not in known:
            raise unknown(f"value of {name}", value, known)
    check_number("draws", draws, 0, 100_000, whole=True)
    check_number("seed", seed, 0, 2**63, whole=True)
    if not isinstance(confidence, float) or not 0 < confidence < 1:
        raise SetupError(f"confidence must be between 0 and 1, not {confidence!r}", "bad-option")


def _known_methods(methods: str | Sequence[str] | None, rows: ScoredRuns) -> list[str] | None:
    if methods is None or methods == "all":
        return None
    entries = (entry for run in rows.runs for entry in run.entries.values())
    items = (item for entry in entries for item in (entry.answer, *entry.claims.values()) if item)
    scored = dict.fromkeys(name for item in items for name in item.names)
    return scored_methods(methods, scored)


def _why_nothing(rows: ScoredRuns) -> str:
    counts = rows.counts
    if not counts["rows"]:
        cause = "there are no rows"
    elif counts["unscored"] == counts["rows"]:
        cause = "no row has scores: run `samesay score` first"
    elif counts["unusable"] and not counts["unlabelled"]:
        cause = "no row is usable"
    else:
        cause = (
            "no scored row has labels: add `correct`, `factuality`, or `claims` with "
            "`claim_labels`, by `samesay label` or otherwise"
        )
    return "; ".join([f"{cause} ({formats.count_line(counts)})", *rows.notes])


def _json_form(
    rows: ScoredRuns, comparisons: list[Comparison], settings: dict[str, Any]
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
    """Each method's estimates from the largest table that has it, for one run or for all."""
    levels: dict[str, dict[str, Any]] = {"answers": {}, "claims": {}}
    for comparison in sorted(comparisons, key=lambda c: (c.best is None, -c.items)):
        for column in comparison.columns:
            name = column.method if run else column.name
            if (run is None or run is column.run) and name not in levels[comparison.table.level]:
                levels[comparison.table.level][name] = _estimates(comparison, column)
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
        "methods": {column.name: _estimates(comparison, column) for column in comparison.shown},
        "notes": comparison.notes,
    }


def _estimates(comparison: Comparison, column: Column) -> dict[str, Any]:
    estimates = {metric: comparison.estimate(column, metric) for metric in METRICS}
    gap = comparison.versus_best(column)
    return {
        **{metric: estimate.value for metric, estimate in estimates.items()},
        "intervals": {m: list(f.interval) for m, f in estimates.items() if f.interval},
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
