"""Builds the graph of a BERT, RoBERTa or DeBERTa-v3 checkpoint from its weights.

Inputs: `words`, the word vectors of several texts end to end; `spans`, where each text starts
and ends; and, except for DeBERTa, each token's `positions` and `types`. The output is every
token's last state or, for a classifier, each text's logits followed by its features.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from samesay._arrays import Floats, Ints
from samesay._models.families import family_of
from samesay._models.graph import Graph
from samesay._models.quantisation import Int8Product, Product
from samesay._models.weights import Weights

# A weight and a bias.
Dense = tuple[Floats, Floats]

# A classifier's hidden layer, its activation and its output layer.
_CLASSIFIERS = {
    "bert": ("pooler.dense", "Tanh", "classifier"),
    "roberta": ("classifier.dense", "Tanh", "classifier.out_proj"),
    "deberta": ("pooler.dense", "Gelu", "classifier"),
}


@dataclass(frozen=True)
class RelativePositions:
    """DeBERTa's position vectors, as (heads, buckets, size), and each distance's bucket.

    The distances run from -reach to +reach.
    """

    queries: Floats
    keys: Floats
    buckets: Ints

    @property
    def reach(self) -> int:
        return len(self.buckets) // 2


class Encoder:
    def __init__(
        self, graph: Graph, config: Mapping[str, Any], weights: Weights, product: Product
    ) -> None:
        self.graph, self.config, self.weights, self.product = graph, config, weights, product
        # GELU by tanh is faster, and its error of 5e-4 is far below that of int8.
        self.gelu = "FastGelu" if isinstance(product, Int8Product) else "BiasGelu"
        self.family = family_of(config) or ""
        self.heads: int = config["num_attention_heads"]
        self.size: int = config["hidden_size"] // self.heads
        self.epsilon = float(config["layer_norm_eps"])
        self.spans = graph.input("spans", np.int64, [None, 2])

    def build(self, classifier: bool) -> str:
        graph = self.graph
        states = self._embeddings()
        depth = self.config["num_hidden_layers"]
        for number in range(depth):
            layer = f"encoder.layer.{number}"
            # The classifier reads only each text's first token.
            first_only = classifier and number == depth - 1
            mixed = self._attention(states, f"{layer}.attention.self", first_only)
            if first_only:
                states = graph.op("Gather", states, graph.op("Gather", self.spans, 0, axis=1))
            states = self._add_and_norm(states, mixed, f"{layer}.attention.output")
            weight, bias = self._parameters(f"{layer}.intermediate.dense")
            inner = graph.op(self.gelu, self._multiply(states, weight), bias)
            states = self._add_and_norm(states, inner, f"{layer}.output")
        return self._classifier(states) if classifier else states

    def _embeddings(self) -> str:
        graph = self.graph
        states = graph.input("words", np.float32, [None, self.config["hidden_size"]])
        if self.family != "deberta":
            for name, table in (("types", "token_type"), ("positions", "position")):
                rows = self.weights[f"embeddings.{table}_embeddings.weight"]
                looked_up = graph.op("Gather", rows, graph.input(name, np.int64, [None]))
                states = graph.op("Add", states, looked_up)
        return self._norm(states, "embeddings.LayerNorm")

    def _attention(self, states: str, name: str, first_only: bool) -> str:
        query, key, value = self._projections(name)
        weight, bias = (np.concatenate(parts) for parts in zip(query, key, value, strict=True))
        packed = self.graph.op("Add", self._multiply(states, weight), bias)
        positions = self._relative_positions(query, key) if self.family == "deberta" else None
        shape = (self.heads, self.size)
        return packed_attention(
            self.graph, packed, self.spans, shape, positions, first_only=first_only
        )

    def _projections(self, name: str) -> tuple[Dense, Dense, Dense]:
        """The query, already scaled for the softmax, the key and the value."""
        is_deberta = self.family == "deberta"
        suffix = "_proj" if is_deberta else ""
        query, key, value = (
            self._parameters(f"{name}.{part}{suffix}") for part in ("query", "key", "value")
        )
        scale = np.float32((self.size * (3 if is_deberta else 1)) ** -0.5)
        return (query[0] * scale, query[1] * scale), key, value

    def _relative_positions(self, query: Dense, key: Dense) -> RelativePositions:
        """The position vectors do not depend on the text, so they are projected here, once."""
        table = self.weights["encoder.rel_embeddings.weight"].astype(np.float64)
        gain, shift = self._parameters("encoder.LayerNorm")
        deviation = np.sqrt(table.var(axis=1, keepdims=True) + self.epsilon)
        table = (table - table.mean(axis=1, keepdims=True)) / deviation * gain + shift

        def project(weight: Floats, bias: Floats) -> Floats:
            projected = (table @ weight.T + bias).reshape(-1, self.heads, self.size)
            return np.asarray(projected.transpose(1, 0, 2), np.float32)

        return RelativePositions(project(*query), project(*key), _distance_buckets(self.config))

    def _add_and_norm(self, residual: str, x: str, name: str) -> str:
        # Three nodes: the fused SkipLayerNormalization takes five times as long on a CPU.
        weight, bias = self._parameters(f"{name}.dense")
        dense = self.graph.op("Add", self._multiply(x, weight), bias)
        return self._norm(self.graph.op("Add", dense, residual), f"{name}.LayerNorm")

    def _norm(self, x: str, name: str) -> str:
        return self.graph.op("LayerNormalization", x, *self._parameters(name), epsilon=self.epsilon)

    def _classifier(self, firsts: str) -> str:
        graph = self.graph
        hidden, activation, output = _CLASSIFIERS[self.family]
        weight, bias = self._parameters(hidden)
        product = graph.op("MatMul", firsts, weight.T)
        if activation == "Gelu":
            features = graph.op("BiasGelu", product, bias)
        else:
            features = graph.op(activation, graph.op("Add", product, bias))
        weight, bias = self._parameters(output)
        logits = graph.op("Add", graph.op("MatMul", features, weight.T), bias)
        return graph.op("Concat", logits, features, axis=1)

    def _multiply(self, x: str, weight: Floats) -> str:
        return self.product(self.graph, x, weight)

    def _parameters(self, name: str) -> Dense:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]


def packed_attention(
    graph: Graph,
    packed: str,
    spans: str,
    shape: tuple[int, int],
    positions: RelativePositions | None,
    *,
    first_only: bool,
) -> str:
    """Attention within each of several texts that lie end to end, without padding or masks.

    It loops over the texts, so that a text's sums are the same whatever lies beside it.
    `packed` holds each token's scaled query, key and value, `spans` each text's start and end,
    and `shape` the heads and their size. With `first_only`, only each text's first token attends.
    """
    heads, size = shape
    by_token = graph.op("Reshape", packed, [-1, 3 * heads, size])
    by_head = graph.op("Transpose", by_token, perm=[1, 0, 2])

    def one_text(index: str) -> str:
        span = graph.op("Gather", spans, index)
        start, end = graph.op("Gather", span, [0]), graph.op("Gather", span, [1])

        def part(number: int, stop: str) -> str:
            begins = graph.op("Concat", [number * heads], start, axis=0)
            ends = graph.op("Concat", [(number + 1) * heads], stop, axis=0)
            return graph.op("Slice", by_head, begins, ends)

        query = part(0, graph.op("Add", start, [1]) if first_only else end)
        key, value = part(1, end), part(2, end)
        scores = graph.op("FusedMatMul", query, key, transB=1)
        if positions:
            terms = _first_position_terms if first_only else _position_terms
            for term in terms(graph, positions, query, key, graph.op("Sub", end, start)):
                scores = graph.op("Add", scores, term)
        mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), value)
        return graph.op("Transpose", mixed, perm=[1, 0, 2])

    texts = graph.op("Gather", graph.op("Shape", spans), 0)
    return graph.op("Reshape", graph.for_each(texts, one_text), [-1, heads * size])


def _position_terms(
    graph: Graph, positions: RelativePositions, query: str, key: str, n: str
) -> tuple[str, str]:
    """Content to position, and position to content. A text of n tokens needs 2n distances."""
    heads = len(positions.keys)
    first, stop = (graph.op(kind, [positions.reach + 1], n) for kind in ("Sub", "Add"))
    last_column = graph.op("Sub", n, [1])
    narrower = graph.op("Concat", [heads], n, graph.op("Add", n, last_column), axis=0)

    def by_distance(content: str, table: Floats, buckets: Ints) -> str:
        near = graph.op("Gather", table, graph.op("Slice", buckets, first, stop), axis=1)
        wide = graph.op("FusedMatMul", content, near, transB=1)
        # Row i needs n columns from n - 1 - i on. Reading the rows one column narrower lines
        # those up, with two copies in place of a gather of single numbers.
        flat = graph.op("Reshape", wide, [heads, -1])
        shifted = graph.op("Reshape", graph.op("Slice", flat, last_column, [-1], [1]), narrower)
        return graph.op("Slice", shifted, [0], n, [2])

    to_position = by_distance(query, positions.keys, positions.buckets[::-1])
    from_position = by_distance(key, positions.queries, positions.buckets)
    return to_position, graph.op("Transpose", from_position, perm=[0, 2, 1])


def _first_position_terms(
    graph: Graph, positions: RelativePositions, query: str, key: str, n: str
) -> tuple[str, str]:
    """The same for the first token alone, whose distance from token j is -j."""
    buckets = graph.op("Slice", positions.buckets[positions.reach :: -1], [0], n)
    keys, queries = (
        graph.op("Gather", table, buckets, axis=1) for table in (positions.keys, positions.queries)
    )
    from_position = graph.op("ReduceSum", graph.op("Mul", key, queries), [2], keepdims=0)
    return graph.op("FusedMatMul", query, keys, transB=1), graph.op("Unsqueeze", from_position, [1])


def _distance_buckets(config: Mapping[str, Any]) -> Ints:
    """DeBERTa's row of the position table for each distance: exact near by, logarithmic beyond."""
    reach, buckets = config["max_position_embeddings"], config["position_buckets"]
    furthest = config.get("max_relative_positions", -1)
    furthest = furthest if furthest > 0 else reach
    near = buckets // 2
    distance = np.arange(-reach, reach + 1)
    ratio = np.log(np.maximum(np.abs(distance), near) / near) / np.log((furthest - 1) / near)
    far = np.sign(distance) * (np.ceil(ratio * (near - 1)) + near)
    bucket = np.where(np.abs(distance) <= near, distance, far)
    return np.asarray(np.clip(bucket + buckets, 0, 2 * buckets - 1), np.int64)
