"""Writes the risk page's tables and plot from the figures that `quality` and `speed` stored."""

import argparse
import json
from typing import Any

import numpy as np

from benchmarks.data import LONG_FILES, OUT, ROOT, SHORT_FILES, load
from benchmarks.pages import publish, table
from benchmarks.risk.fit import FEWER_SAMPLES
from benchmarks.risk.held_out import Figure, pooled_auroc, with_interval
from benchmarks.speed import FILES, places

PRESETS = ("fast", "default", "thorough")
TARGETS = dict(zip(LONG_FILES + SHORT_FILES, (84, 87, 84, 79, 92, 83, 76, 83), strict=True))
SPEARMAN_TARGETS = {"long_wikibio_gpt3": -0.72, "long_bios_gpt35": -0.72}

Figures = dict[str, dict[str, Any]]


def shown(figure: Figure) -> str:
    return "{:.3f} ({:.2f} to {:.2f})".format(*figure).replace("-", "−")


def against(value: float, target: float | None) -> str:
    if target is None:
        return ""
    outcome = "met" if round(abs(value), 3) >= abs(target) else "**missed**"
    return f"{target:.2f}, {outcome}".replace("-", "−")


def auroc_table(figures: dict[str, Figures], files: tuple[str, ...]) -> str:
    lines = [
        [
            f"`{file}`",
            *(shown(found[file]["auroc"]) for found in figures.values()),
            against(figures["default"][file]["auroc"][0], TARGETS[file] / 100),
            f"{figures['default'][file]['mean_error']:+.2f}".replace("-", "−"),
        ]
        for file in files
    ]
    presets = [f"`{preset}`" for preset in figures]
    return table(["File", *presets, "Target for `default`", "Mean risk less share wrong"], lines)


def spearman_table(figures: dict[str, Figures]) -> str:
    default = figures["default"]
    rows = {f"`risk`, `{preset}`": (found, "spearman_split") for preset, found in figures.items()}
    rows["`risk`, `default`, the file's claims"] = default, "spearman_given"
    rows["`gauss`"] = default, "gauss_split"
    rows["`gauss`, the file's claims"] = default, "gauss_given"
    lines = [[n, *(shown(found[f][key]) for f in LONG_FILES)] for n, (found, key) in rows.items()]
    met = [against(default[f]["spearman_split"][0], SPEARMAN_TARGETS.get(f)) for f in LONG_FILES]
    header = ["Score", *(f"`{file}`" for file in LONG_FILES)]
    return table(header, [*lines, ["Target for `risk`, `default`", *met]])


def ablation_table(default: Figures, files: tuple[str, ...]) -> str:
    lines = []
    for change in default[files[0]]["ablation"]:
        deltas = [default[file]["ablation"][change] for file in files]
        cells = (f"{round(delta, 3) + 0:+.3f}" for delta in [*deltas, np.mean(deltas)])
        lines.append([change, *(cell.replace("-", "−") for cell in cells)])
    return table(["Change", *(f"`{file.partition('_')[2]}`" for file in files), "Mean"], lines)


def samples_table(default: Figures) -> str:
    lines = [
        [f"`{file}`", *(f"{v:.3f}" for v in [*default[file]["fewer"], default[file]["auroc"][0]])]
        for file in SHORT_FILES
    ]
    return table(["File", *(f"{count} samples" for count in (*FEWER_SAMPLES, 10))], lines)


def rivals(figures: dict[str, Figures], speed: Any, form: str) -> dict[str, tuple[float, Figure]]:
    """Seconds a row and AUROC of each preset and of UQLM's best scorer, on the same rows."""
    uqlm, rows = speed["uqlm"][form], load(FILES[form])
    drawn = places(form, uqlm["rows"])
    labels = (rows[place].get("claim_labels") or [rows[place]["correct"]] for place in drawn)
    wrong = [1 - np.array(own, dtype=float) for own in labels]

    def figure(risks: list[Any]) -> Figure:
        return with_interval(list(zip(map(np.atleast_1d, risks), wrong, strict=True)), pooled_auroc)

    points = {}
    for timing in speed["presets"]:
        if timing["form"] == form and timing["claims_given"] and timing["preset"] in figures:
            risks = figures[timing["preset"]][FILES[form]]["risks"]
            quality = figure([risks[str(place)] for place in drawn])
            points[timing["preset"]] = timing["seconds_a_row"], quality
    scorers = {name: figure([-np.array(s) for s in own]) for name, own in uqlm["scores"].items()}
    best = max(scorers, key=scorers.__getitem__)
    return points | {f"UQLM, {best}": (uqlm["seconds_a_row"], scorers[best])}


def plot(points: dict[str, dict[str, tuple[float, Figure]]]) -> None:
    from matplotlib.figure import Figure as Canvas

    canvas = Canvas(figsize=(9, 3.8), layout="constrained")
    titles = {"long": "Long answers: claims", "short": "Short answers"}
    for axes, (form, own) in zip(canvas.subplots(1, 2), points.items(), strict=True):
        for name, (seconds, (value, low, high)) in own.items():
            style = {"color": "#b45309", "fmt": "s"} if "UQLM" in name else {"fmt": "oC0"}
            axes.errorbar(seconds, value, [[value - low], [high - value]], capsize=3, **style)
            label = name.partition(",")[0]
            axes.annotate(label, (seconds, high), (0, 4), textcoords="offset points", ha="center")
        axes.set(title=titles[form], xscale="log", xlabel="Seconds a row", ylabel="AUROC")
        axes.margins(0.15)
        axes.grid(alpha=0.25)
    canvas.savefig(ROOT / "docs" / "images" / "quality-time.png", dpi=110)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    paths = {preset: OUT / f"quality-{preset}.json" for preset in PRESETS}
    figures = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    default, speed = figures["default"], json.loads((OUT / "speed.json").read_text())
    points = {form: rivals(figures, speed, form) for form in FILES}
    names = [name for own in points.values() for name in own]
    compared = [
        [name, *(shown(own[name][1]) if name in own else "" for own in points.values())]
        for name in dict.fromkeys(names)
    ]
    counts = [f"{speed['uqlm'][form]['rows']} {form} rows" for form in points]
    blocks = {
        "claims": auroc_table(figures, LONG_FILES),
        "answers": auroc_table(figures, SHORT_FILES),
        "passages": spearman_table(figures),
        "samples": samples_table(default),
        "claim-features": ablation_table(default, LONG_FILES),
        "answer-features": ablation_table(default, SHORT_FILES),
        "uqlm": table(["AUROC", *counts], compared),
    }
    for block, markdown in blocks.items():
        publish("risk", block, markdown)
    plot(points)


if __name__ == "__main__":
    main()
