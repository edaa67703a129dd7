"""The layers of an encoder, over the tokens of several texts laid end to end without padding."""

from collections.abc import Callable

import numpy as np

from samesay._arrays import Floats
from samesay._models.graph import Graph

# AVX2 adds two u8 x s8 products in 16 bits, which holds 2 * 255 * 64 and no more.
_WEIGHT_STEPS = 64
_ACTIVATION_STEPS = 127


def multiply(graph: Graph, x: str, weight: Floats, *, int8: bool) -> str:
    """x @ weight.T. In int8 each token has its own scale, so no text affects another."""
    if not int8:
        return graph.op("MatMul", x, weight.T)
    weight_scale = np.maximum(np.abs(weight).max(axis=1), 1e-12) / np.float32(_WEIGHT_STEPS)
    steps = np.rint(weight / weight_scale[:, None]).astype(np.int8)
    largest = graph.op("ReduceMax", graph.op("Abs", x), [1], keepdims=1)
    scale = graph.op(
        "Mul", graph.op("Max", largest, _number(1e-12)), _number(1 / _ACTIVATION_STEPS)
    )
    middle = np.array(128, np.uint8)
    quantised = graph.op("QuantizeLinear", graph.op("Div", x, scale), _number(1), middle)
    product = graph.op("MatMulIntegerToFloat", quantised, steps.T, _number(1), weight_scale, middle)
    return graph.op("Mul", product, scale)


def attention(
    graph: Graph,
    packed: str,
    spans: str,
    heads: int,
    size: int,
    position_scores: Callable[[str, str, str], str] | None,
) -> str:
    """Attention within each text, one text at a time, so that a text's sums never vary.

    `packed` holds each token's scaled query, key and value; `spans` each text's start and end.
    """
    by_head = graph.op(
        "Transpose", graph.op("Reshape", packed, [-1, 3 * heads, size]), perm=[1, 0, 2]
    )

    def one_text(index: str) -> str:
        span = graph.op("Gather", spans, index)
        start, end = graph.op("Gather", span, [0]), graph.op("Gather", span, [1])
        tokens = graph.op("Slice", by_head, start, end, [1])
        query, key, value = (
            graph.op("Slice", tokens, [part * heads], [(part + 1) * heads]) for part in range(3)
        )
        scores = graph.op("FusedMatMul", query, key, transB=1)
        if position_scores:
            scores = graph.op(
                "Add", scores, position_scores(query, key, graph.op("Sub", end, start))
            )
        mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), value)
        return graph.op("Transpose", mixed, perm=[1, 0, 2])

    texts = graph.op("Gather", graph.op("Shape", spans), 0)
    return graph.op("Reshape", graph.for_each(texts, one_text), [-1, heads * size])


def relative_scores(
    graph: Graph, position_queries: Floats, position_keys: Floats, buckets: np.ndarray
) -> Callable[[str, str, str], str]:
    """DeBERTa's content-to-position and position-to-content terms.

    The two tables are (heads, buckets, size). `buckets` gives the bucket of each distance from
    -reach to +reach. A text of n tokens needs only 2n of them.
    """
    heads, reach = len(position_keys), len(buckets) // 2

    def scores(query: str, key: str, n: str) -> str:
        first, stop = graph.op("Sub", [reach + 1], n), graph.op("Add", [reach + 1], n)
        last_column = graph.op("Sub", n, [1])
        narrower = graph.op("Concat", [heads], n, graph.op("Add", n, last_column), axis=0)

        def by_distance(content: str, table: Floats, order: np.ndarray) -> str:
            near = graph.op("Gather", table, graph.op("Slice", order, first, stop), axis=1)
            wide = graph.op("FusedMatMul", content, near, transB=1)
            # Row i needs n columns from n - 1 - i on. Reading the rows one column narrower
            # lines those up, with two copies in place of a gather of single numbers.
            flat = graph.op("Reshape", wide, [heads, -1])
            shifted = graph.op("Reshape", graph.op("Slice", flat, last_column, [-1], [1]), narrower)
            return graph.op("Slice", shifted, [0], n, [2])

        to_position = by_distance(query, position_keys, buckets[::-1])
        from_position = by_distance(key, position_queries, buckets)
        return graph.op("Add", to_position, graph.op("Transpose", from_position, perm=[0, 2, 1]))

    return scores


def _number(value: float) -> Floats:
    return np.array(value, np.float32)
