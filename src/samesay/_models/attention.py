"""Attention over the tokens of several texts that lie end to end, without padding or masks."""

from dataclasses import dataclass

from samesay._arrays import Floats, Ints
from samesay._models.graph import Graph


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


def attention(
    graph: Graph,
    packed: str,
    spans: str,
    shape: tuple[int, int],
    positions: RelativePositions | None,
    *,
    first_only: bool,
) -> str:
    """One text at a time, so that a text's sums are the same whatever lies beside it.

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
