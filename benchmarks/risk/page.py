"""Writes the risk page's tables and plot from the figures that `quality` and `speed` stored."""

import json
from typing import Any

import numpy as np

import samesay
from benchmarks.data import LONG_FILES, OUT, ROOT, load
from benchmarks.pages import estimate, page_parser, show, table
from benchmarks.risk.cases import TOPICS
from benchmarks.risk.held_out import Figure, pooled_auroc, with_interval
from benchmarks.speed import FILES, draw, places

PRESETS = ("fast", "default", "thorough")

_CHAT = {
    "True claims flagged": "flagged",
    "True claims with `doubts`": "doubted",
    "Errors caught": "caught",
    **{f"… {kind}": f"caught_{kind}" for kind in ("value", "name", "meaning", "invented")},
    "The false claim ranks first": "first",
    "`doubts` touch the wrong value or name": "touched",
}

Figures = dict[str, dict[str, Any]]


def percent(figure: Figure) -> str:
    return "{:.1f}% ({:.0f} to {:.0f})".format(*(100 * np.array(figure)))


def by_file(figures: dict[str, Figures], key: str, files: tuple[str, ...] = LONG_FILES) -> str:
    lines = [[f"`{f}`", *(estimate(*found[f][key]) for found in figures.values())] for f in files]
    return table(["File", *(f"`{preset}`" for preset in figures)], lines)


def chat_table(figures: dict[str, Figures]) -> str:
    lines = [
        [f"`{file}`", name, *(percent(found[file][key]) for found in figures.values())]
        for file in ("chat_planted", "chat_real", TOPICS)
        for name, key in _CHAT.items()
        if key in figures["default"][file]
    ]
    return table(["File", "Measure", *(f"`{preset}`" for preset in figures)], lines)


def spearman_table(figures: dict[str, Figures]) -> str:
    lines = [
        [f"`risk`, `{preset}`", *(estimate(*found[f]["spearman"]) for f in LONG_FILES)]
        for preset, found in figures.items()
    ]
    return table(["Score", *(f"`{file}`" for file in LONG_FILES)], lines)


def answers_table(figures: dict[str, Figures]) -> str:
    lines = [
        [
            f"`{file}`",
            f"`{name}`",
            *(estimate(*f[file][f"answers_{name}"]) for f in figures.values()),
        ]
        for file in ("long_phd_gpt35", "chat_planted", TOPICS)
        for name in ("risk", "risk_any")
    ]
    return table(["File", "Score", *(f"`{preset}`" for preset in figures)], lines)


def features_table(default: Figures) -> str:
    rows = {f"AUROC without `{name}`": name for name in default[LONG_FILES[0]]["ablation"]}
    lines = [[n, *(default[f]["ablation"][key] for f in LONG_FILES)] for n, key in rows.items()]
    lines.append(["Mean risk less share wrong", *(default[f]["mean_error"] for f in LONG_FILES)])
    return table(
        ["", *(f"`{file.partition('_')[2]}`" for file in LONG_FILES)],
        ([n, *(f"{round(v, 3) + 0:+.3f}".replace("-", "−") for v in own)] for n, *own in lines),
    )


def rivals(figures: dict[str, Figures], speed: Any, form: str) -> dict[str, tuple[float, Figure]]:
    """Seconds a row and AUROC of each preset and of UQLM's best scorer, on the same rows."""
    uqlm, rows = speed["uqlm"][form], load(FILES[form])
    drawn = places(form, uqlm["rows"])
    labels = (rows[place].get("claim_labels") or [rows[place]["correct"]] for place in drawn)
    wrong = [1 - np.array(own, dtype=float) for own in labels]

    def figure(risks: list[Any]) -> Figure:
        return with_interval(list(zip(map(np.atleast_1d, risks), wrong, strict=True)), pooled_auroc)

    def risks_of(preset: str) -> list[Any]:
        if form == "long":
            return [figures[preset][FILES[form]]["risks"][str(place)] for place in drawn]
        results = samesay.Checker(preset=preset, form=form).score_many(draw(form, len(drawn)))
        return [1.0 if result.risk is None else result.risk for result in results]

    points = {
        timing["preset"]: (timing["seconds_a_row"], figure(risks_of(timing["preset"])))
        for timing in speed["presets"]
        if timing["form"] == form and timing["claims_given"] and timing["preset"] in figures
    }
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


def against_time(figures: dict[str, Figures], speed: Any, *, publish: bool) -> None:
    points = {form: rivals(figures, speed, form) for form in FILES}
    names = [name for own in points.values() for name in own]
    compared = [
        [name, *(estimate(*own[name][1]) if name in own else "" for own in points.values())]
        for name in dict.fromkeys(names)
    ]
    counts = [f"{speed['uqlm'][form]['rows']} {form} rows" for form in points]
    show("risk", {"uqlm": table(["AUROC", *counts], compared)}, write=publish)
    if publish:
        plot(points)


def main() -> None:
    publish = page_parser(__doc__).parse_args().publish
    paths = {preset: OUT / f"quality-{preset}.json" for preset in PRESETS}
    figures = {name: json.loads(path.read_text()) for name, path in paths.items() if path.exists()}
    default, speed = figures["default"], OUT / "speed.json"
    blocks = {
        "chat": chat_table(figures),
        "claims": by_file(figures, "auroc"),
        "within": by_file(figures, "within"),
        "passages": spearman_table(figures),
        "answers": answers_table(figures),
        "features": features_table(default),
    }
    show("risk", blocks, write=publish)
    if speed.exists():
        against_time(figures, json.loads(speed.read_text()), publish=publish)
    else:
        print("the comparison with UQLM is left as it was: run `python -m benchmarks.speed` first")


if __name__ == "__main__":
    main()
