"""`samesay fit` on half of each labelled file, measured on the other half."""

import argparse
import random
from statistics import fmean

import numpy as np

import samesay
from benchmarks.data import LONG_FILES, SHORT_FILES
from benchmarks.pages import show, table
from benchmarks.policies import CONTEXT_FILES, scored_file
from samesay._evaluation.labels import answer_label, claim_labels
from samesay._evaluation.metrics import measure
from samesay._evaluation.repeats import topic_key
from samesay._risk.reweighing import reweighed
from samesay._weights import load_weights
from samesay._weights.additions import Additions

FILES = [
    *SHORT_FILES,
    "short_wordmath_gemma3_12b",
    "chatty_evouna_nq",
    "chatty_chinese",
    "worked_gsm8k_qwen25",
    "worked_math_qwen",
    "worked_letters_gpt35",
    "worked_mmlupro",
    "code_humaneval_gpt35",
    "code_sql",
    *LONG_FILES,
    "long_phd_gpt35",
    *CONTEXT_FILES,
]
FEW = 50
HEADER = ["File", "Of", "Brier", "Change", "AUROC", "Change", "Worst", "Gain found"]
HEADER += [f"{FEW} labels: Brier", "AUROC", "Worst"]


def halves(scored, splits):
    """Answers to one prompt stay on one side."""
    by_topic = {}
    for row in scored:
        by_topic.setdefault(topic_key(row, row["samesay"]), []).append(row)
    rng = random.Random(0)
    for _ in range(splits):
        order = rng.sample(list(by_topic.values()), len(by_topic))
        middle = len(order) // 2
        yield order[:middle], [row for rows in order[middle:] for row in rows]


def quality(rows, results, level):
    """The Brier score and AUROC of the claims' `risk`, or of the answers' `risk_any`."""
    if level == "claims":
        pairs = [
            (claim.risk, label)
            for row, result in zip(rows, results, strict=True)
            for claim, label in zip(result.claims, claim_labels(row, result) or (), strict=False)
        ]
    else:
        pairs = [(r.risk_any, answer_label(row)) for row, r in zip(rows, results, strict=True)]
    metrics = measure(*zip(*(pair for pair in pairs if pair[1] is not None), strict=True))
    return np.array([metrics.brier(), metrics.auroc()], dtype=float)


def refitted(rows, held_out):
    """The held-out results under weights fitted on `rows`, and whether `fit` found a gain."""
    results = [row["samesay"] for row in held_out]
    try:
        fitted = samesay.fit(rows)
    except samesay.SamesayError as error:
        if error.code != "too-few-labels":
            raise
        return results, False
    weights = load_weights(fitted)
    results = [reweighed(result, None, weights, Additions()) for result in results]
    return results, not fitted.summary[0].startswith("No gain")


def measure_file(name, scored, splits):
    """For each level that the file labels: its line of the table, and its mean changes."""
    scored = [row for row in scored if row["samesay"].risk is not None]
    levels = ["claims"] if name in LONG_FILES else ["answers"]
    levels += ["claims"] * (name in CONTEXT_FILES)
    seen, gains = {level: [] for level in levels}, []
    for topics, held_out in halves(scored, splits):
        half, gain = refitted([row for rows in topics for row in rows], held_out)
        few = refitted([rows[0] for rows in topics[:FEW]], held_out)[0]
        gains.append(gain)
        for level in levels:
            shipped = [row["samesay"] for row in held_out]
            seen[level].append([quality(held_out, each, level) for each in (shipped, half, few)])
    for level, figures in seen.items():
        before, half, few = np.moveaxis(figures, 1, 0)
        brier, auroc = np.nanmean(before, axis=0)
        half, few = (
            [*np.nanmean(after - before, axis=0), np.nanmin((after - before)[:, 1])]
            for after in (half, few)
        )
        line = [f"`{name}`", level, f"{brier:.3f}", signed(half[0]), f"{auroc:.3f}"]
        line += [*map(signed, half[1:]), f"{fmean(gains):.0%}", *map(signed, few)]
        yield line, [*half, *few]


def signed(change):
    return f"{round(change, 3) + 0:+.3f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument(
        "--rows", type=int, default=500, help="a seeded draw of each file; 0 for all"
    )
    parser.add_argument("--files", nargs="+", default=FILES)
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()

    checker = samesay.Checker(preset=arguments.preset, max_samples=10, method="none")
    lines, changes = [], []
    for name in arguments.files:
        scored = scored_file(name, checker, arguments.rows)
        for line, change in measure_file(name, scored, arguments.splits):
            lines.append(line)
            changes.append(change)
    mean, worst = (list(map(signed, of(changes, axis=0))) for of in (np.mean, np.min))
    lines.append(["All", "", "", mean[0], "", mean[1], worst[2], "", *mean[3:5], worst[5]])
    rows = f", at most {arguments.rows} rows" if arguments.rows else ""
    setup = f"Preset `{arguments.preset}`{rows}, {arguments.splits} splits of each file."
    show("policies", {"fit": f"{setup}\n\n{table(HEADER, lines)}"}, write=arguments.publish)


if __name__ == "__main__":
    main()
