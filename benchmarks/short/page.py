"""Writes the figures of docs/benchmarks/short.md, from the rows that `score` stored."""

import re
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import binomtest

import samesay
from benchmarks.data import SHORT_FILES, load
from benchmarks.pages import estimate, page_parser, show, table
from benchmarks.short.fit import fit_without
from benchmarks.short.pairs import Pair, fresh_pairs, held_out_pairs, outcome
from benchmarks.short.score import (
    CHINESE,
    FEWER_SAMPLES,
    FILES,
    MIXED_FILES,
    SAMPLES,
    SETUPS,
    Scored,
    labelled,
    stored,
)
from samesay._arrays import Floats
from samesay._evaluation.metrics import auroc
from samesay._reading.words import normalised_answer
from samesay._weights import Linear

_DRAWS = 500
# The first rows of a run pay for loading the models.
_WARM_UP = 10
_PAIR_SETUPS = {"recipe1": "Recipe 1", "fast": "`fast`", "default": "`default`"}
_STATED = re.compile(r"answer is (.*)")


def rows_of(rows: Sequence[Scored], file: str, samples: int = SAMPLES) -> list[Scored]:
    return [row for row in rows if (row.file, row.samples) == (file, samples)]


def risks(rows: Sequence[Scored], model: Linear | None = None) -> Floats:
    """With `model`, short rows are weighed again. A row without a risk is riskiest."""
    return np.array(
        [
            model.probability(row.features) if model and row.features else row.risk or 1.0
            for row in rows
        ]
    )


def ranking(rows: Sequence[Scored], scores: Floats) -> float:
    return auroc(scores, [not row.wrong for row in rows]) or np.nan


def resampled(rows: Sequence[Scored], scores: Floats) -> Floats:
    """The draws are the same for any scores of these rows, so their differences are paired."""
    right = np.array([not row.wrong for row in rows])
    draws = np.random.default_rng(0).integers(len(rows), size=(_DRAWS, len(rows)))
    return np.array([auroc(scores[draw], right[draw]) or np.nan for draw in draws])


def interval(value: float, draws: Floats, sign: str = "") -> str:
    low, high = np.nanpercentile(draws, [2.5, 97.5])
    return estimate(value, low, high, sign)


def vote(row: dict[str, Any], file: str) -> float:
    """The share of samples whose answer is not the response's, by a plain rule."""
    answers = row.get("source_final_answers")
    if answers is None:
        texts = [row["response"], *(sample or "" for sample in row["samples"])]
        if file.startswith("worked_"):
            texts = [(_STATED.findall(text) or [""])[-1] for text in texts]
        answers = [normalised_answer(text) for text in texts]
    return float(np.mean([not it or it != answers[0] for it in answers[1 : SAMPLES + 1]]))


def answer_blocks() -> dict[str, str]:
    first, fast, default = (stored(setup) for setup in _PAIR_SETUPS)
    names = list(next(row.features for row in default if row.features))
    main, ablation, other = [], [], []
    for file in FILES:
        label = f"`{file}`" + " †" * (file in MIXED_FILES)
        own, old, quick = (rows_of(rows, file) for rows in (default, first, fast))
        model = fit_without(file, default)
        new, earlier = risks(own, model), risks(old)
        figure, draws = ranking(own, new), resampled(own, new)
        before = ["not run", ""]
        if old:
            change = figure - ranking(old, earlier), draws - resampled(old, earlier)
            before = [f"{ranking(old, earlier):.3f}", interval(*change, "+")]
        votes = np.array([vote(row, file) for row in labelled(file)])
        main.append(
            [
                label,
                before[0],
                f"{ranking(quick, risks(quick, fit_without(file, fast))):.3f}",
                interval(figure, draws),
                before[1],
                f"{ranking(own, votes):.3f}" if file.startswith(("short_", "worked_")) else "",
            ]
        )
        lesser = (fit_without(file, default, [n for n in names if n != name]) for name in names)
        ablation.append([ranking(own, risks(own, each)) - figure for each in lesser])
        few = rows_of(default, file, FEWER_SAMPLES)
        other.append(
            [
                label,
                f"{np.mean([not row.features for row in own]):.0%}",
                f"{np.mean(new - [row.wrong for row in own]):+.2f}".replace("-", "−"),
                f"{ranking(few, risks(few, model)):.3f}" if file in SHORT_FILES else "",
            ]
        )
    changes = zip(names, np.transpose(ablation), strict=True)
    return {
        "answers": table(["File", *_PAIR_SETUPS.values(), "Less recipe 1", "Plain vote"], main),
        "calibration": table(
            ["File", "Not short", "Mean risk less share wrong", f"AUROC, {FEWER_SAMPLES} samples"],
            other,
        ),
        "ablation": table(
            ["Without", "Mean change in AUROC", "Worst file"],
            (
                [f"`{n}`", *(f"{v:+.3f}".replace("-", "−") for v in (c.mean(), c.min()))]
                for n, c in changes
            ),
        ),
    }


def chinese_blocks() -> dict[str, str]:
    lines = []
    for setup in ("multilingual", "fast"):
        label, rows = f"`{setup}`", stored(setup)
        if not (own := rows_of(rows, CHINESE)):
            lines.append([label, "", "", "not run"])
            continue
        scores = risks(own, fit_without(CHINESE, rows))
        figure = interval(ranking(own, scores), resampled(own, scores))
        lines.append([label, len(own), sum(bool(row.features) for row in own), figure])
    return {"chinese": table(["Preset", "Rows", "Of them short", "AUROC"], lines)}


def speed_blocks() -> dict[str, str]:
    """Without the cache, and on one thread."""
    lines = []
    for file in SHORT_FILES:
        rows, cells = labelled(file)[::5][: 50 + _WARM_UP], []
        # The libraries that a row needs are imported when it first comes.
        list(samesay.Checker(preset="fast", method="none").score_many(rows))
        for setup in _PAIR_SETUPS:
            checker = samesay.Checker(method="none", threads=1, cache=False, **SETUPS[setup])
            times = []
            for row in rows:
                started = time.process_time()
                checker.score(row["response"], row["samples"][:SAMPLES], prompt=row["prompt"])
                times.append(time.process_time() - started)
            cells.append(f"{1000 * np.mean(times[_WARM_UP:]):.0f}")
        lines.append([f"`{file}`", *cells])
    return {"speed": table(["Milliseconds a row", *_PAIR_SETUPS.values()], lines)}


def pair_table(pairs: Sequence[Pair], setups: Sequence[str]) -> str:
    kinds = Counter(pair["kind"] for pair in pairs)
    different = sum(not pair["same"] for pair in pairs)
    columns = []
    for setup in setups:
        checker = samesay.Checker(method="none", **SETUPS[setup])
        found = Counter((pair["kind"], outcome(checker, pair)) for pair in pairs)
        right, merged = (sum(found[kind, name] for kind in kinds) for name in ("right", "merged"))
        columns.append(
            [
                *(f"{found[kind, 'right']}" for kind in kinds),
                _share(right, len(pairs)),
                _share(merged, different),
            ]
        )
    labels = [*kinds, "**Right**", "**Merged**, of those that differ"]
    sizes = [*kinds.values(), len(pairs), different]
    header = ["Kind", "Pairs", *(_PAIR_SETUPS[setup] for setup in setups)]
    return table(header, zip(labels, sizes, *columns, strict=True))


def _share(count: int, total: int) -> str:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count / total:.1%} ({100 * low:.0f} to {100 * high:.0f})"


def pair_blocks() -> dict[str, str]:
    return {
        "same_or_not": pair_table(load("same_or_not"), list(_PAIR_SETUPS)),
        "fresh": pair_table(fresh_pairs(), list(_PAIR_SETUPS)),
        "held_out": pair_table(list(held_out_pairs()), ["fast", "default"]),
    }


PARTS = {
    "answers": answer_blocks,
    "pairs": pair_blocks,
    "chinese": chinese_blocks,
    "speed": speed_blocks,
}


def main() -> None:
    parser = page_parser(__doc__)
    parser.add_argument("--only", choices=PARTS)
    given = parser.parse_args()
    for name in [given.only] if given.only else PARTS:
        show("short", PARTS[name](), write=given.publish)


if __name__ == "__main__":
    main()
