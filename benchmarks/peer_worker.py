"""Scores rows with UQLM 0.6.7 or SelfCheckGPT 0.1.7, as a worker of benchmarks.speed.

It runs in the peers' own environment, and so imports nothing of samesay. The first line of input
is a job, and each later one a list of rows. Each gets one line of JSON in reply.

UQLM's unit-response scorer takes long rows with their given claims, and BlackBoxUQ, with its
default scorers, short rows. The scores are UQLM's own: higher means more confident.
"""

import json
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

Row = dict[str, Any]
Scorer = Callable[[list[Row]], dict[str, list[Any]]]

# Both peers default to far larger models. This is the one that samesay's judge adapts.
CHECKPOINT = "cross-encoder/nli-deberta-v3-xsmall"
BATCH_SIZES = (1, 2, 4, 8, 32)


def uqlm_long() -> tuple[Scorer, Any]:
    from uqlm.longform.luq import UnitResponseScorer

    scorer = UnitResponseScorer(nli_model_name=CHECKPOINT, device="cpu")

    def score(rows: list[Row]) -> dict[str, list[Any]]:
        claims, samples = ([row[key] for row in rows] for key in ("claims", "samples"))
        return dict(scorer.evaluate(claims, samples).to_dict())

    return score, scorer.nli


def uqlm_short() -> tuple[Scorer, Any]:
    from uqlm import BlackBoxUQ

    # Its defaults, which it needs spelled out.
    names = ["semantic_negentropy", "noncontradiction", "exact_match", "cosine_sim"]
    # With use_best, UQLM would score another answer than the response.
    scorer = BlackBoxUQ(scorers=names, nli_model_name=CHECKPOINT, device="cpu", use_best=False)

    def score(rows: list[Row]) -> dict[str, list[Any]]:
        responses, samples = ([row[key] for row in rows] for key in ("response", "samples"))
        data = scorer.score(responses, samples, show_progress_bars=False).data
        return {name: [float(value) for value in data[name]] for name in names}

    return score, scorer.scorer_objects["consistency"].nli


def selfcheck() -> tuple[Scorer, Any]:
    from selfcheckgpt import modeling_selfcheck
    from transformers import AutoTokenizer

    # Its slower tokenizer needs spm.model, which not every mirror of the checkpoint has.
    modeling_selfcheck.DebertaV2Tokenizer = AutoTokenizer
    scorer = modeling_selfcheck.SelfCheckNLI(CHECKPOINT)

    def score(rows: list[Row]) -> dict[str, list[Any]]:
        for row in rows:
            scorer.predict(row["claims"], row["samples"])
        # It expects its own checkpoint's two labels, so with this one only its time means anything.
        return {}

    return score, scorer


def put_labels_in_order(nli: Any) -> None:
    """UQLM assumes contradiction, neutral, entailment, whatever the checkpoint's config says."""
    order = [nli.model.config.label2id[label] for label in nli.label_mapping]
    layer = nli.model.classifier
    layer.weight.data, layer.bias.data = layer.weight.data[order], layer.bias.data[order]


def choose_batch_size(score: Scorer, nli: Any, rows: list[Row]) -> int:
    def seconds(size: int) -> float:
        nli.batch_size = size
        nli.probabilities.clear()
        start = time.perf_counter()
        score(rows)
        return time.perf_counter() - start

    nli.batch_size = min(BATCH_SIZES, key=seconds)
    nli.probabilities.clear()
    return nli.batch_size


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr  # the peers print
    job = json.loads(input())
    tool, trial = job["tool"], job["warm_up"]
    scorers = {"long": uqlm_long, "short": uqlm_short} if tool == "uqlm" else {"long": selfcheck}
    score, nli = scorers[job["form"]]()
    score(trial[:1])  # the first call is slow for torch's own reasons
    about: dict[str, Any] = {"version": version(tool)}
    if tool == "uqlm":
        put_labels_in_order(nli)
        about["batch_size"] = choose_batch_size(score, nli, trial)
    print(json.dumps(about), file=replies, flush=True)

    masks = []
    nli.model.register_forward_pre_hook(
        lambda _model, _args, inputs: masks.append(inputs["attention_mask"]), with_kwargs=True
    )
    named = nli.model.named_parameters()
    weights = sum(matrix.numel() for name, matrix in named if ".layer." in name and matrix.ndim > 1)
    for line in sys.stdin:
        rows = json.loads(line)
        masks.clear()
        start = time.perf_counter()
        scores = score(rows)
        seconds = time.perf_counter() - start
        tokens = sum(int(mask.sum()) for mask in masks)
        reply = {"seconds": seconds, "tokens": tokens, "operations": 2 * weights * tokens}
        print(json.dumps({**reply, "scores": scores}), file=replies, flush=True)


if __name__ == "__main__":
    main()
