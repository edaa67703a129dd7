"""Runs models on ONNX Runtime: one thread an inference, and as many inferences as cores."""

import heapq
import logging
import math
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from samesay._arrays import Floats, np
from samesay._cores import CORES
from samesay._models.checkpoint import Checkpoint
from samesay._models.families import family_of, first_position
from samesay._models.graph_files import load_graph
from samesay._models.runtime import Head, Tokens
from samesay._models.tokens import Tokeniser

log = logging.getLogger("samesay")

# Tokens in one inference: enough to amortise reading the weights, few enough for the CPU cache.
_MAX_PACK_TOKENS = 384
_MIN_PACK_TOKENS = 32
# In order of preference: CLIP's projection, then the states to pool.
_VECTOR_OUTPUTS = ["text_embeds", "last_hidden_state", "token_embeddings"]


class BuiltGraph:
    """A graph that samesay built from the checkpoint's safetensors."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        head: Head,
        precision: str,
        threads: int,
        tokeniser: Tokeniser,
    ) -> None:
        self._checkpoint, self._head, self._threads = checkpoint, head, threads
        self._callers: set[int] = set()
        self._word = checkpoint.weights().row_reader("embeddings.word_embeddings.weight")
        name = f"{checkpoint.fingerprint[:40]}-{'nli' if head == 'classifier' else 'encoder'}"
        self._session = load_graph(
            f"{name}-{precision}",
            lambda path: self._write(path, precision, tokeniser),
            lambda path: open_session(path, optimise=False),
        )

    def run(self, inputs: Sequence[Tokens]) -> Floats:
        self._callers.add(caller := threading.get_ident())
        try:
            # Small packs are slower, so a caller spreads only over its own part of the cores.
            cores = min(self._threads, CORES.share or self._threads)
            own = math.ceil(cores / max(len(self._callers), CORES.rows))
            packs = _packs([len(tokens.ids) for tokens in inputs], own)
            work = ([inputs[index] for index in pack] for pack in packs)
            outputs = list(_executor(self._threads, os.getpid()).map(self._run_pack, work))
        finally:
            self._callers.remove(caller)
        return np.concatenate(outputs)[np.argsort(np.concatenate(packs))]

    def _run_pack(self, pack: Sequence[Tokens]) -> Floats:
        with CORES.one():
            [output] = self._infer(self._session, pack)
        if self._head == "classifier":
            return output
        ends = np.cumsum([len(tokens.ids) for tokens in pack])
        return np.stack([_pool(states, self._head) for states in np.split(output, ends[:-1])])

    def _infer(self, session: Any, pack: Sequence[Tokens]) -> list[Floats]:
        config = self._checkpoint.config
        lengths = np.array([len(tokens.ids) for tokens in pack], np.int64)
        ends = lengths.cumsum()
        starts = ends - lengths
        ids = np.concatenate([tokens.ids for tokens in pack])
        feed = {
            "words": np.array([self._word(token) for token in ids.tolist()]),
            "spans": np.stack([starts, ends], axis=1),
        }
        if kinds := config.get("type_vocab_size", 2 if family_of(config) != "deberta" else 0):
            feed["types"] = np.minimum(np.concatenate([tokens.types for tokens in pack]), kinds - 1)
            feed["positions"] = (
                np.arange(len(ids)) - starts.repeat(lengths) + first_position(config)
            )
        return list(session.run(None, feed))

    def _write(self, path: Path, precision: str, tokeniser: Tokeniser) -> None:
        from samesay._models import quantisation
        from samesay._models.architectures import Encoder
        from samesay._models.folded_deberta import FoldedDeberta
        from samesay._models.graph import Graph, write_graph

        checkpoint, classifier = self._checkpoint, self._head == "classifier"
        config = checkpoint.config
        log.info("building the %s graph of %s, once", precision, checkpoint.name)

        def plain(graph: Graph, product: quantisation.Product) -> str:
            # Opened afresh, so that the pages read while building are freed afterwards.
            return Encoder(graph, config, checkpoint.weights(), product).build(classifier)

        def calibrating(graph: Graph) -> list[str]:
            product = quantisation.CalibratingProduct()
            plain(graph, product)
            return product.outputs

        if precision != "int8":
            write_graph(path, lambda graph: [plain(graph, quantisation.exact_product)])
            return
        write_graph(path, calibrating)
        pairs = quantisation.CALIBRATION_PAIRS
        texts = pairs if classifier else [(text,) for pair in pairs for text in pair]
        room = tokeniser.room(2) // 2
        inputs = [tokeniser.join(*(tokeniser.encode(text)[:room] for text in one)) for one in texts]
        # Folding changes the rounding, and a checkpoint without an adapter may serve recipe 1.
        is_folded = bool(checkpoint.adapter) and classifier and checkpoint.record.folds
        measured = self._infer(open_session(path, optimise=False, prepack=not is_folded), inputs)
        channels = (quantisation.Channels(*rows) for rows in measured)

        def quantised(graph: Graph) -> list[str]:
            if is_folded:
                return [FoldedDeberta(graph, config, checkpoint.weights()).classifier(channels)]
            return [plain(graph, quantisation.Int8Product(channels))]

        write_graph(path, quantised)


class PublishedGraph:
    """The ONNX file that a repository ships. It takes one text a call, so nothing is padded."""

    def __init__(self, checkpoint: Checkpoint, head: Head, threads: int) -> None:
        self._head, self._threads = head, threads
        paths = (checkpoint.folder / name for name in ("onnx/model.onnx", "model.onnx"))
        self._session = open_session(next(path for path in paths if path.exists()), optimise=True)
        self._types = {
            entry.name: np.int32 if "int32" in entry.type else np.int64
            for entry in self._session.get_inputs()
        }
        if unknown := self._types.keys() - {"input_ids", "attention_mask", "token_type_ids"}:
            raise ValueError(f"its ONNX file wants inputs that are not text: {sorted(unknown)}")
        wanted = ["logits"] if head == "classifier" else _VECTOR_OUTPUTS
        offered = [entry.name for entry in self._session.get_outputs()]
        self._output = next((name for name in wanted if name in offered), None)
        if self._output is None:
            raise ValueError(f"its ONNX file gives {offered}, and none of {wanted}")

    def run(self, inputs: Sequence[Tokens]) -> Floats:
        return np.stack(list(_executor(self._threads, os.getpid()).map(self._run_one, inputs)))

    def _run_one(self, tokens: Tokens) -> Floats:
        values = {
            "input_ids": tokens.ids,
            "attention_mask": np.ones_like(tokens.ids),
            "token_type_ids": tokens.types,
        }
        feed = {name: values[name].astype(kind)[None] for name, kind in self._types.items()}
        with CORES.one():
            output: Floats = self._session.run([self._output], feed)[0][0].astype(np.float32)
        return output if output.ndim == 1 else _pool(output, self._head)


def open_session(path: Path, *, optimise: bool, prepack: bool = True) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    # With one thread a session has no pool of its own, so nothing spins between calls.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape ever seen
    options.log_severity_level = 4
    if not prepack:  # a second copy of the weights, which pays only over many calls
        options.add_session_config_entry("session.disable_prepacking", "1")
    if not optimise:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(
        str(path), options, providers=["CPUExecutionProvider"], enable_fallback=False
    )


@cache
def _executor(threads: int, process: int) -> ThreadPoolExecutor:
    """Shared by all models, so that no more than `threads` inferences run at once.

    There is one for each process, since a forked child inherits no threads.
    """
    return ThreadPoolExecutor(threads, thread_name_prefix=f"samesay-model-{process}")


def _packs(lengths: Sequence[int], threads: int) -> list[list[int]]:
    """The inputs' indices in packs of about equal size, so many that the threads end together."""
    total = sum(lengths)
    needed = math.ceil(total / _MAX_PACK_TOKENS)
    even = math.ceil(needed / threads) * threads
    count = min(max(needed, min(even, total // _MIN_PACK_TOKENS)), len(lengths))
    packs: list[tuple[int, list[int]]] = [(0, []) for _ in range(count)]
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        size, smallest = packs[0]
        heapq.heapreplace(packs, (size + lengths[index], [*smallest, index]))
    return [pack for _, pack in sorted(packs, reverse=True)]


def _pool(states: Floats, head: Head) -> Floats:
    if head in ("mean", "max"):
        return np.asarray(states.mean(axis=0) if head == "mean" else states.max(axis=0))
    return np.asarray(states[0 if head == "first" else -1])
