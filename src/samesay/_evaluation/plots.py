"""The plots of an evaluation. Figures are made directly, so pyplot's state is left alone."""

import logging
import math
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from samesay._arrays import Floats
from samesay._evaluation.comparison import METRICS, Comparison
from samesay._evaluation.metrics import measure
from samesay._evaluation.runs import Run
from samesay._evaluation.tables import Column
from samesay._files import check_output
from samesay._options import Options
from samesay._printable import printable
from samesay._signature import parse_signature

_MOST_METHODS = 6
_MOST_POINTS = 2000
_GUIDE = {"color": "0.45", "linewidth": 1}


def write_plots(comparisons: list[Comparison], folder: Path, overwrite: bool) -> list[Path]:
    figures: dict[Path, Any] = {}
    names: Counter[str] = Counter()
    for kind, (draw, need) in _PLOTS.items():
        drawn = [(c.table, figure) for c in comparisons if c.best and (figure := draw(c))]
        if not drawn:
            logging.getLogger("samesay").info("no %s plot: it needs %s", kind, need)
        for table, figure in drawn:
            figure.suptitle(table.title.capitalize())
            name = f"{kind}-{table.form}-{table.level}"
            names[name] += 1
            figures[folder / f"{name}{f'-{names[name]}' * (names[name] > 1)}.png"] = figure
    folder.mkdir(parents=True, exist_ok=True)
    for path in figures:
        check_output(path, (), overwrite)
    for path, figure in figures.items():
        figure.savefig(path, dpi=130)
    return list(figures)


def _rejection(comparison: Comparison) -> Any:
    if comparison.accuracy is None:
        return None
    figure, axes = _canvas("share rejected, riskiest first", "accuracy of the rest")
    for column in _leading(comparison.shown):
        scores, truth = _labelled(comparison, column, "accuracy")
        label = f"{_name(column.name)} ({comparison.estimate(column, 'auarc').value:.3f})"
        axes.plot(*measure(scores, truth).accuracy_rejection(), label=label, linewidth=1.4)
    oracle = f"Oracle ({comparison.oracle:.3f})"
    axes.plot(*measure(-truth, truth).accuracy_rejection(), "k--", label=oracle, linewidth=1.2)
    axes.axhline(comparison.accuracy, ls=":", label=f"base ({comparison.accuracy:.3f})", **_GUIDE)
    axes.set_xlim(0, 1)
    return _with_legend(figure, "AUARC")


def _reliability(comparison: Comparison) -> Any:
    risks = [column for column in comparison.shown if column.predicts]
    if not risks:
        return None
    figure, axes = _canvas("mean risk in the bin (area: its share of the items)", "share false")
    axes.plot([0, 1], [0, 1], ":", label="calibrated", **_GUIDE)
    for column in risks[:_MOST_METHODS]:
        truth = METRICS["ece"].truth_for(column)
        bins = measure(*_labelled(comparison, column, truth)).reliability()
        label = f"{_name(column.name)} ({comparison.estimate(column, 'ece').value:.3f})"
        (line,) = axes.plot(bins.risk, bins.error, label=label)
        sizes = 10 + 500 * bins.count / bins.count.sum()
        axes.scatter(bins.risk, bins.error, sizes, color=line.get_color(), alpha=0.6)
    return _with_legend(figure, "ECE")


def _factuality(comparison: Comparison) -> Any:
    shares = comparison.table.truths["share"]
    if not ((shares > 0) & (shares < 1)).any():
        return None
    columns = _leading(comparison.shown)
    across = min(3, len(columns)) if len(columns) != 4 else 2
    down = math.ceil(len(columns) / across)
    figure = Figure(figsize=(3.6 * across, 3 * down + 0.4), layout="constrained")
    for place, column in enumerate(columns, 1):
        axes = figure.add_subplot(down, across, place)
        scores, truth = _labelled(comparison, column, "share")
        step = math.ceil(len(scores) / _MOST_POINTS)
        axes.scatter(scores[::step], truth[::step], 12, alpha=0.5, linewidths=0)
        spearman = comparison.estimate(column, "spearman").value
        axes.set(xlabel=_name(column.name), ylabel="factuality", ylim=(-0.05, 1.05))
        axes.set_title("constant" if spearman is None else f"Spearman {spearman:.2f}", fontsize=10)
    return figure


def _alpha(comparison: Comparison) -> Any:
    def alpha(run: Run) -> float:
        try:
            return float(parse_signature(run.signature).get("alpha", Options.alpha))
        except ValueError:
            return math.nan

    columns = [c for c in comparison.columns if c.method in ("gauss", "gauss-atomic")]
    if comparison.table.level == "answers" and any(c.method == "gauss" for c in columns):
        columns = [column for column in columns if column.method == "gauss"]
    return _sweep(comparison, columns, "alpha", alpha, "α, the weight of structure")


def _samples(comparison: Comparison) -> Any:
    def samples(run: Run) -> float:
        return float(np.median([entry.samples for entry in run.entries.values() if entry.form]))

    columns = [column for column in comparison.columns if column.method != "length"]
    return _sweep(comparison, columns, "max-samples", samples, "samples a row (median)")


def _sweep(
    comparison: Comparison,
    columns: list[Column],
    part: str,
    position: Callable[[Run], float],
    across: str,
) -> Any:
    """One line for each method whose runs differ in this part of the signature alone."""
    metric = comparison.ranked_by or "auroc"
    lines: dict[tuple[str, str], list[Column]] = {}
    for column in columns:
        if comparison.estimate(column, metric).value is not None:
            rest = {k: v for k, v in parse_signature(column.run.signature).items() if k != part}
            lines.setdefault((column.method, str(sorted(rest.items()))), []).append(column)
    swept = [line for line in lines.values() if len(line) > 1][:_MOST_METHODS]
    if not swept:
        return None
    better = "higher" if METRICS[metric].sign > 0 else "lower"
    figure, axes = _canvas(across, f"{METRICS[metric].heading} ({better} is better)")
    for line in swept:
        x, y, low, high = np.array(sorted(_points(comparison, line, metric, position))).T
        shared = [word for word in line[0].run.label.split() if not word.startswith(f"{part}:")]
        label = " ".join([line[0].method, *(word for word in shared if word != "default")])
        (drawn,) = axes.plot(x, y, "o-", label=_name(label))
        axes.fill_between(x, low, high, color=drawn.get_color(), alpha=0.12, linewidth=0)
        axes.set_xticks(x)
    return _with_legend(figure, None)


def _points(
    comparison: Comparison, line: list[Column], metric: str, position: Callable[[Run], float]
) -> Iterator[tuple[float, float, float, float]]:
    for column in line:
        estimate = comparison.estimate(column, metric)
        value = estimate.value or 0.0
        yield position(column.run), value, *(estimate.interval or (value, value))


def _leading(columns: list[Column]) -> list[Column]:
    """The best few methods, with the best `risk` and the control among them."""
    fixed = [next((c for c in columns if c.method == name), None) for name in ("risk", "length")]
    others = [c for c in columns if c not in fixed and c.method != "length"]
    chosen = [*fixed, *others[: _MOST_METHODS - len(fixed)]]
    return [column for column in columns if column in chosen]


def _labelled(comparison: Comparison, column: Column, truth: str) -> tuple[Floats, Floats]:
    known = ~np.isnan(comparison.table.truths[truth])
    return column.scores[known], comparison.table.truths[truth][known]


def _canvas(across: str, up: str) -> tuple[Any, Any]:
    figure = Figure(figsize=(7, 5.4), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up)
    axes.grid(alpha=0.25)
    return figure, axes


def _with_legend(figure: Any, title: str | None) -> Any:
    figure.legend(loc="outside lower center", ncols=2, title=title, fontsize=9, frameon=False)
    return figure


def _name(name: str) -> str:
    """Matplotlib reads $...$ as mathematics, and hides a label that starts with an underscore."""
    short = name if len(name) <= 44 else f"{name[:24]}…{name[-19:]}"
    return printable(short).replace("$", r"\$").lstrip("_")


_PLOTS: dict[str, tuple[Callable[[Comparison], Any], str]] = {
    "rejection": (_rejection, "labels"),
    "reliability": (_reliability, "`risk`"),
    "factuality": (_factuality, "`factuality` or `claim_labels`"),
    "alpha": (_alpha, "the same rows scored by gauss with two or more values of --alpha"),
    "samples": (_samples, "the same rows scored with two or more values of --max-samples"),
}
