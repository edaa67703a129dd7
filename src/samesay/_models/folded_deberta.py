"""A DeBERTa-v3 classifier in int8, with most of the steps between its products folded away.

It takes and gives what `architectures.Encoder` does, and is as close to fp32. The differences:

- Each LayerNorm is done twice. One copy is the residual, with the next bias added. The other is
  centred and scaled to a byte's range, so the product that reads it needs no scale for each token.
- Smoothing the attention's output is folded into the values' weights.
- The two position terms of attention are one product, in int8, with a scale for each text.
"""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from samesay._arrays import Floats
from samesay._models.architectures import Dense, Encoder, RelativePositions, packed_attention
from samesay._models.graph import Graph
from samesay._models.quantisation import (
    INT8_MAX,
    Channels,
    exact_product,
    gelu_product,
    quantise,
    smoothing_factors,
    static_product,
    symmetric_product,
)
from samesay._models.weights import Weights

# Room for values beyond those of the calibration texts.
_HEADROOM = 1.1
# Most pairs of tokens lie within this distance.
_NEAR = 56


class FoldedDeberta(Encoder):
    def __init__(self, graph: Graph, config: Mapping[str, Any], weights: Weights) -> None:
        super().__init__(graph, config, weights, exact_product)
        self._bounds, self._bound_sizes = self._slice_bounds()

    def classifier(self, channels: Iterator[Channels]) -> str:
        """`channels` describes the input of each of a layer's four products, layer by layer."""
        graph = self.graph
        # The states are always `sums` before the LayerNorm called `norm`.
        sums = graph.input("words", np.float32, [None, self.config["hidden_size"]])
        norm = "embeddings.LayerNorm"
        depth = self.config["num_hidden_layers"]
        for number in range(depth):
            layer, is_last = f"encoder.layer.{number}", number == depth - 1
            states, mixed, attended, _ = (next(channels) for _ in range(4))

            weight, bias = self._parameters(f"{layer}.attention.output.dense")
            smoothing = smoothing_factors(np.sqrt(mixed.mean_square), weight)
            query, key, value = self._projections(f"{layer}.attention.self")
            query, key = _balanced(query, key, states)
            parts = zip(query, key, _scaled(value, 1 / smoothing), strict=True)
            stacked, biases = map(np.concatenate, parts)
            packed = self._normed_product(sums, norm, (stacked, biases), states)
            positions = self._relative_positions(query, key)
            if is_last:
                shape = (self.heads, self.size)
                x = packed_attention(graph, packed, self.spans, shape, positions, first_only=True)
                sums = graph.op("Gather", sums, graph.op("Gather", self.spans, 0, axis=1))
            else:
                x = self._attend(packed, positions)
            change = symmetric_product(graph, x, weight * smoothing)
            sums = graph.op("Add", change, self._residual(sums, norm, bias))
            norm = f"{layer}.attention.output.LayerNorm"

            widen = self._parameters(f"{layer}.intermediate.dense")
            x = graph.op("Gelu", self._normed_product(sums, norm, widen, attended))
            weight, bias = self._parameters(f"{layer}.output.dense")
            sums = graph.op("Add", gelu_product(graph, x, weight), self._residual(sums, norm, bias))
            norm = f"{layer}.output.LayerNorm"
        return self._classifier(self._norm(sums, norm))

    def _residual(self, sums: str, norm: str, bias: Floats) -> str:
        gain, shift = self._parameters(norm)
        return self.graph.op("LayerNormalization", sums, gain, shift + bias, epsilon=self.epsilon)

    def _normed_product(self, sums: str, norm: str, dense: Dense, channels: Channels) -> str:
        (weight, bias), (gain, shift) = dense, self._parameters(norm)
        centre = (channels.greatest + channels.least) / 2
        reach = channels.greatest - centre
        step = smoothing_factors(reach, weight)
        step *= max((reach / step).max() * _HEADROOM / INT8_MAX, 1e-12)
        x = self.graph.op(
            "LayerNormalization", sums, gain / step, (shift - centre) / step, epsilon=self.epsilon
        )
        return static_product(self.graph, x, weight * step, bias + weight @ centre)

    def _slice_bounds(self) -> tuple[str, list[int]]:
        """A row for each text of all that `_attend` slices by, worked out once for all layers."""
        graph, heads = self.graph, self.heads
        start, end = graph.split(self.spans, [1, 1], axis=1)
        n = graph.op("Sub", end, start)
        middle = [self.config["max_position_embeddings"] + 1]
        groups: list[list[str | int]] = [
            [0, start],
            [2 * heads, end],
            [2 * heads, start],
            [3 * heads, end],
            [graph.op("Sub", middle, n)],
            [graph.op("Add", middle, n)],
            [graph.op("Sub", n, [1])],
            [2 * heads, n, -1],
            [heads, n, n],
            [2 * heads, n, n],
        ]
        shape = graph.op("Shape", n)
        columns = (graph.op("Expand", entry, shape) for group in groups for entry in group)
        return graph.op("Concat", *columns, axis=1), [len(group) for group in groups]

    def _attend(self, packed: str, positions: RelativePositions) -> str:
        """As `packed_attention`, which explains the loop and the lining up of distances."""
        graph, heads, size = self.graph, self.heads, self.size
        table, scales = _position_table(positions)
        by_token = graph.op("Reshape", packed, [-1, 3 * heads, size])
        by_head = graph.op("Transpose", by_token, perm=[1, 0, 2])

        def one_text(index: str) -> str:
            bounds = graph.split(graph.op("Gather", self._bounds, index), self._bound_sizes)
            content, values, distances = bounds[0:2], bounds[2:4], bounds[4:6]
            last_column, narrower, end_of_queries, end_of_keys = bounds[6:]
            queries_and_keys = graph.op("Slice", by_head, *content)
            near = (graph.op("Slice", part, *distances, [2]) for part in (table, scales))
            wide = graph.op("DynamicQuantizeMatMul", queries_and_keys, *near)
            flat = graph.op("Reshape", wide, [2 * heads, -1])
            shifted = graph.op("Reshape", graph.op("Slice", flat, last_column, [-1], [1]), narrower)
            to_position = graph.op("Slice", shifted, [0, 0, 0], end_of_queries)
            from_position = graph.op("Slice", shifted, [heads, 0, 0], end_of_keys)
            query, key = graph.split(queries_and_keys, [heads, heads])
            scores = graph.op("Add", graph.op("FusedMatMul", query, key, transB=1), to_position)
            scores = graph.op("Add", scores, graph.op("Transpose", from_position, perm=[0, 2, 1]))
            shares = graph.op("Softmax", scores, axis=-1)
            mixed = graph.op("MatMul", shares, graph.op("Slice", by_head, *values))
            return graph.op("Transpose", mixed, perm=[1, 0, 2])

        texts = graph.op("Gather", graph.op("Shape", self.spans), 0)
        return graph.op("Reshape", graph.for_each(texts, one_text), [-1, heads * size])


def _position_table(positions: RelativePositions) -> tuple[np.ndarray, Floats]:
    """What the queries and then the keys meet at each distance, in int8, and its scales.

    The shapes are (2 * heads, size, distances) and (2 * heads, 1, distances).
    """
    keys = positions.keys[:, positions.buckets[::-1]]
    # What all distances share adds the same to each score of a query, and the softmax ignores it.
    near = slice(max(positions.reach - _NEAR, 0), positions.reach + _NEAR)
    keys = keys - keys[:, near].mean(axis=1, keepdims=True)
    table = np.concatenate([keys, positions.queries[:, positions.buckets]])
    int8_table, scales = quantise(table.reshape(-1, table.shape[2]))
    return int8_table.reshape(table.shape).transpose(0, 2, 1), scales.reshape(len(table), 1, -1)


def _balanced(query: Dense, key: Dense, states: Channels) -> tuple[Dense, Dense]:
    """The same scores from queries and keys of like size, since one int8 scale serves both."""
    variance = np.maximum(states.mean_square - np.square(states.mean), 0)
    query_square, key_square = (
        np.square(weight) @ variance + np.square(weight @ states.mean + bias) + 1e-12
        for weight, bias in (query, key)
    )
    factors = (key_square / query_square) ** 0.25
    return _scaled(query, factors), _scaled(key, 1 / factors)


def _scaled(dense: Dense, factors: Floats) -> Dense:
    return dense[0] * factors[:, None], dense[1] * factors
