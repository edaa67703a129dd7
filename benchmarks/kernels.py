"""The model kernels: tokens a second against this CPU's peak, and what int8 changes."""

import json
import os
import random
import statistics
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from benchmarks.data import LONG_FILES, load
from benchmarks.pages import page_parser, show, table
from benchmarks.peak import PRECISIONS, operations_a_token, peak_meter
from benchmarks.speed import machine, spread
from samesay._models import Runtime, available_cores, open_embedder, open_nli
from samesay._models.placement import Placement
from samesay._options import DEFAULT_NLI, STOCK_EMBEDDER, STOCK_NLI
from samesay._recipe1.reading import read_answer

# A claim, and the sentences of one sample.
Case = tuple[str, list[str]]
Pair = tuple[str, str]

# Choosing evidence in fp32 costs more than judging it, so the embedder's check is smaller.
EMBEDDER_CASES = 1000


def draw_cases(count: int) -> list[Case]:
    chance = random.Random(0)
    rows = [row for name in LONG_FILES for row in load(name) if row["claims"]]
    cases: list[Case] = []
    while len(cases) < count:
        row = chance.choice(rows)
        sentences = [span.text for span in read_answer(chance.choice(row["samples"])).sentences]
        if sentences:
            claims = chance.sample(row["claims"], min(5, len(row["claims"])))
            cases += [(claim, sentences) for claim in claims]
    return cases[:count]


def evidence(cases: list[Case], precision: str) -> tuple[list[Pair], Any]:
    """Each claim with the sample's closest sentence, and the vectors that chose it."""
    texts = list(dict.fromkeys(text for claim, sentences in cases for text in (claim, *sentences)))
    vectors = open_embedder(STOCK_EMBEDDER, Runtime(precision, "cpu")).embed(texts)
    of = dict(zip(texts, vectors, strict=True))
    pairs = [(max(sentences, key=lambda s: of[s] @ of[claim]), claim) for claim, sentences in cases]
    return pairs, vectors


def agreement(cases: list[Case], checkpoints: list[str]) -> str:
    pairs, _ = evidence(cases, "int8")
    exact_pairs, vectors = evidence(cases[:EMBEDDER_CASES], "fp32")
    int8_pairs, int8_vectors = evidence(cases[:EMBEDDER_CASES], "int8")

    def judge(checkpoint: str, precision: str, judged: list[Pair]) -> Any:
        return open_nli(checkpoint, Runtime(precision, "cpu")).classify(judged)

    def line(name: str, exact: Any, quantised: Any) -> list[object]:
        kept = int((exact.argmax(axis=1) == quantised.argmax(axis=1)).sum())
        low, high = binomtest(kept, len(exact)).proportion_ci(method="wilson")
        share = f"{kept / len(exact):.1%} ({low:.1%} to {high:.1%})"
        return [f"`{name}`", len(exact), share, f"{np.abs(exact - quantised).mean():.4f}"]

    lines = [
        line(name, judge(name, "fp32", pairs), judge(name, "int8", pairs)) for name in checkpoints
    ]
    by_each_embedder = (judge(DEFAULT_NLI, "fp32", chosen) for chosen in (exact_pairs, int8_pairs))
    lines.append(line(STOCK_EMBEDDER, *by_each_embedder))
    header = ["In int8", "Pairs", "Verdicts kept (95% interval)", "Mean change in probability"]
    same = np.mean([one == other for one, other in zip(exact_pairs, int8_pairs, strict=True)])
    cosines = (vectors * int8_vectors).sum(axis=1)
    return (
        f"{table(header, lines)}\n\nThe int8 embedder picks the same sentence for {same:.1%} of "
        f"claims. Its vectors have a mean cosine of {cosines.mean():.4f} with fp32's, and a least "
        f"of {cosines.min():.4f}."
    )


def throughput(pairs: list[Pair], repeats: int, folder: Path) -> str:
    """The engines alone, on tokens made beforehand. Repeats alternate, so noise falls on all."""
    peaks = {precision: peak_meter(precision, folder) for precision in PRECISIONS}
    judge, exact, stock = (
        open_nli(name, Runtime(precision, "cpu", cache=False))
        for name, precision in ((DEFAULT_NLI, "int8"), (DEFAULT_NLI, "fp32"), (STOCK_NLI, "int8"))
    )
    checkpoint, tokeniser = judge._checkpoint, judge._tokeniser
    inputs = [tokeniser.join(*map(tokeniser.encode, pair)) for pair in pairs]
    tokens = sum(len(one.ids) for one in inputs)
    engines = {
        ("Folded graph", "int8"): judge._network,
        ("Plain graph", "int8"): stock._network,
        ("Plain graph", "fp32"): exact._network,
    }
    if find_spec("torch") and find_spec("transformers"):
        from samesay._models.torch_engine import TorchNetwork

        placement, cores = Placement("torch", "cpu", "fp32"), available_cores()
        engines["torch", "fp32"] = TorchNetwork(checkpoint, "classifier", placement, cores)
    rates: dict[tuple[str, str], list[float]] = {key: [] for key in engines}
    best = dict.fromkeys(peaks, 0.0)
    for _ in range(repeats):
        for (kind, precision), engine in engines.items():
            engine.run(inputs[:4])
            rates[kind, precision].append(tokens / seconds(partial(engine.run, inputs)))
            best[precision] = max(best[precision], peaks[precision]())
    lines = []
    for (kind, precision), measured in rates.items():
        each = operations_a_token(checkpoint.config, first_only=kind != "torch")
        share = statistics.median(measured) * each / best[precision]
        lines.append(
            [
                f"{kind}, {precision}",
                spread(measured),
                f"{share:.0%} of {best[precision] / 1e9:.0f}",
            ]
        )
    header = ["Engine", "Tokens a second", "Share of the peak, in 10⁹ operations a second"]
    return (
        f"{table(header, lines)}\n\nA pair has {tokens / len(inputs):.0f} tokens on average. "
        f"{machine()}\nBy ONNX Runtime's profiler, which overstates small steps, the folded "
        f"graph's time goes to: {profile(judge._network, inputs)}."
    )


def profile(engine: Any, inputs: list[Any]) -> str:
    import onnxruntime

    options = engine._session.get_session_options()
    with tempfile.TemporaryDirectory() as folder:
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        session = onnxruntime.InferenceSession(engine._session._model_path, options)
        for start in range(0, 24, 4):
            engine._infer(session, inputs[start : start + 4])
        events = json.loads(Path(session.end_profiling()).read_text(encoding="utf-8"))
    spent: Counter[str] = Counter()
    for event in events:
        spent[event.get("args", {}).get("op_name") or event["name"]] += event["dur"]
    parts = {"weight matrices": "MatMulIntegerToFloat", "attention": "Loop", "GELU": "Gelu"}
    shares = {part: spent[operator] / spent["model_run"] for part, operator in parts.items()}
    shares["quantising, normalising and the rest"] = 1 - sum(shares.values())
    return ", ".join(f"{part} {share:.0%}" for part, share in shares.items())


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def main() -> None:
    parser = page_parser(__doc__)
    parser.add_argument("--only", choices=["throughput", "int8"])
    parser.add_argument("--pairs", type=int, default=4000, help="pairs for the int8 check")
    parser.add_argument("--nli", nargs="+", default=[DEFAULT_NLI, STOCK_NLI], help="to check")
    parser.add_argument("--timed-pairs", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # as samesay sets it for torch
    blocks = {}
    if arguments.only != "int8":
        pairs, _ = evidence(draw_cases(arguments.timed_pairs), "int8")
        with tempfile.TemporaryDirectory() as folder:
            blocks["throughput"] = throughput(pairs, arguments.repeats, Path(folder))
    if arguments.only != "throughput":
        blocks["int8"] = agreement(draw_cases(arguments.pairs), arguments.nli)
    show("speed", blocks, write=arguments.publish)


if __name__ == "__main__":
    main()
