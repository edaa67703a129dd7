"""Scores rows with UQLM 0.6.7, and stores its scores and its time as JSON.

It runs in UQLM's own environment, and so imports nothing of samesay:

    UQLM_PYTHON -P benchmarks/uqlm_driver.py ROWS.jsonl --form long --rows 20 -o OUT.json

Long rows go to UQLM's unit-response scorer with their given claims, and short rows to BlackBoxUQ
with its default scorers. The scores are UQLM's own: higher means more confident.
"""

import argparse
import json
import random
import time
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Scorer = Callable[[list[Row]], dict[str, list[Any]]]


def long_scorer(checkpoint: str) -> tuple[Scorer, Any]:
    from uqlm.longform.luq import UnitResponseScorer

    scorer = UnitResponseScorer(nli_model_name=checkpoint, device="cpu")

    def score(rows: list[Row]) -> dict[str, list[Any]]:
        claims, samples = ([row[key] for row in rows] for key in ("claims", "samples"))
        return dict(scorer.evaluate(claims, samples).to_dict())

    return score, scorer.nli


def short_scorer(checkpoint: str) -> tuple[Scorer, Any]:
    from uqlm import BlackBoxUQ

    # Its defaults, which it needs spelled out.
    names = ["semantic_negentropy", "noncontradiction", "exact_match", "cosine_sim"]
    # With use_best, UQLM would score another answer than the response.
    scorer = BlackBoxUQ(scorers=names, nli_model_name=checkpoint, device="cpu", use_best=False)

    def score(rows: list[Row]) -> dict[str, list[Any]]:
        responses, samples = ([row[key] for row in rows] for key in ("response", "samples"))
        data = scorer.score(responses, samples, show_progress_bars=False).data
        return {name: [float(value) for value in data[name]] for name in names}

    return score, scorer.scorer_objects["consistency"].nli


def put_labels_in_order(nli: Any) -> None:
    """UQLM assumes contradiction, neutral, entailment, whatever the checkpoint's config says."""
    order = [nli.model.config.label2id[label] for label in nli.label_mapping]
    layer = nli.model.classifier
    layer.weight.data, layer.bias.data = layer.weight.data[order], layer.bias.data[order]


def timed(score: Scorer, nli: Any, rows: list[Row], batch_size: int) -> tuple[float, Any]:
    nli.batch_size = batch_size
    nli.probabilities.clear()
    start = time.perf_counter()
    scores = score(rows)
    return time.perf_counter() - start, scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("file", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--form", choices=["long", "short"], required=True)
    parser.add_argument("--rows", type=int, help="a seeded draw of this many; default: all")
    parser.add_argument("--samples", type=int, default=10)
    parser.add_argument("--nli", default="cross-encoder/nli-deberta-v3-xsmall")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 2, 4, 8, 32])
    arguments = parser.parse_args()

    with arguments.file.open(encoding="utf-8") as lines:
        everything = [json.loads(line) for line in lines]
    count = min(arguments.rows or len(everything), len(everything))
    indices = sorted(random.Random(0).sample(range(len(everything)), count))
    rows = [everything[index] for index in indices]
    for row in rows:
        row["samples"] = [sample or "" for sample in row["samples"][: arguments.samples]]

    is_long = arguments.form == "long"
    score, nli = (long_scorer if is_long else short_scorer)(arguments.nli)
    put_labels_in_order(nli)
    trial = [{**rows[0], "claims": rows[0]["claims"][:2]}] if is_long else rows[:6]
    sizes = arguments.batch_sizes
    timed(score, nli, trial[:1], sizes[0])  # the first call is slow for torch's own reasons
    trials = {size: timed(score, nli, trial, size)[0] for size in sizes if len(sizes) > 1}
    best = min(trials, key=trials.__getitem__, default=sizes[0])
    seconds, scores = timed(score, nli, rows, best)
    result = {
        "uqlm": version("uqlm"),
        "nli": arguments.nli,
        "batch_size": best,
        "trial_seconds": trials,
        "seconds": seconds,
        "indices": indices,
        "scores": scores,
    }
    arguments.output.write_text(json.dumps(result), encoding="utf-8")


if __name__ == "__main__":
    main()
