"""GAUSS: the cost of aligning the response's claim graph with each sample's."""

import math
from dataclasses import dataclass
from functools import partial
from numbers import Real

import numpy as np

from samesay._arrays import ENTAILS, Floats, Ints
from samesay._errors import RowError, SetupError, check_type
from samesay._methods.facts import Facts, node_vectors
from samesay._methods.simplex import best_vertex
from samesay._methods.spectral import cosines, heat_kernel
from samesay._methods.transport import Alignment, Transport, Vertex, free_vertex
from samesay._reading import Span

# A sample may be longer than a response, but its graph must fit in memory: 128 MB by default.
_NODES_PER_CLAIM = 8


@dataclass(frozen=True)
class ClaimGraph:
    """Node i is `claims[order[i]]`. Nodes are sorted by text, so ties break the same way always."""

    claims: tuple[Span, ...]
    order: Ints
    vectors: Floats
    structure: Floats


def gauss(facts: Facts) -> float:
    return float(np.mean([found.cost for found in _counted(facts)]))


def gauss_semantic(facts: Facts) -> float:
    return float(np.mean([found.semantic.mean() for found in _counted(facts)]))


def gauss_structural(facts: Facts) -> float:
    return float(np.mean([found.structural.mean() for found in _counted(facts)]))


def gauss_atomic(facts: Facts) -> list[float]:
    return _by_claim(facts, alignments(facts, 0))


def gauss_relaxed(facts: Facts) -> list[float]:
    """Balanced transport makes a true claim pay for whatever else a sample says. This does not."""
    return _by_claim(facts, alignments(facts, 0, free_vertex))


def _by_claim(facts: Facts, aligned: dict[int, Alignment]) -> list[float]:
    by_node = np.mean([found.node_costs for found in aligned.values()], axis=0)
    # A repeated claim's copies are interchangeable, so they share their cost.
    by_text: dict[str, list[float]] = {}
    for position, cost in zip(claim_graph(facts, 0).order, by_node, strict=True):
        by_text.setdefault(facts.claims[position].text, []).append(cost)
    return [float(np.mean(by_text[claim.text])) for claim in facts.claims]


def gauss_pairs(facts: Facts) -> int:
    sizes = [len(answer.claims) for answer in facts.answers]
    if max(sizes) > (most := _NODES_PER_CLAIM * facts.limits.claims):
        raise RowError(
            f"a sample has {max(sizes):,} claims, past the {most:,} that GAUSS aligns "
            f"({_NODES_PER_CLAIM} times the claims limit): raise it with --limit claims=N",
            "limit",
        )
    gated = sum(sizes[anchor] for anchor in _anchors(facts)) * (len(sizes) - 1)
    within = sum(size * (size - 1) for size in sizes) if facts.options.structure == "nli" else 0
    return gated + within


def alignments(facts: Facts, anchor: int, vertex: Vertex = best_vertex) -> dict[int, Alignment]:
    """The anchor's alignment with each other answer, by position in `facts.answers`."""

    def align_all() -> dict[int, Alignment]:
        graph = claim_graph(facts, anchor)
        others = (other for other in range(len(facts.answers)) if other != anchor)
        # Through `once`, so that a cancelled row stops between two samples.
        return {
            other: facts.once(
                ("gauss", anchor, other, vertex),
                partial(_align, facts, graph, anchor, other, vertex),
            )
            for other in others
        }

    return facts.once(("gauss", anchor, vertex), align_all)


def has_graph(facts: Facts, position: int) -> bool:
    answer = facts.answers[position]
    return bool(answer.claims) and not answer.refuses


def claim_graph(facts: Facts, position: int) -> ClaimGraph:
    # A copy of the response has the response's graph, also where the row gives the claims.
    if facts.answers[position].raw == facts.answers[0].raw:
        position = 0

    def build() -> ClaimGraph:
        claims = facts.answers[position].claims
        order = sorted(range(len(claims)), key=lambda i: claims[i].text)
        texts = [claims[i].text for i in order]
        vectors = node_vectors(facts, texts)
        return ClaimGraph(claims, np.array(order), vectors, _structure(facts, texts, vectors))

    # A graph's memory is quadratic, so the samples' are not kept. Their embeddings are.
    return build() if position else facts.once("gauss-response-graph", build)


def _anchors(facts: Facts) -> list[int]:
    if facts.options.anchor == "response":
        return [0]
    return [position for position in range(len(facts.answers)) if has_graph(facts, position)]


def _counted(facts: Facts) -> list[Alignment]:
    return [found for anchor in _anchors(facts) for found in alignments(facts, anchor).values()]


def _align(facts: Facts, first: ClaimGraph, anchor: int, other: int, vertex: Vertex) -> Alignment:
    options = facts.options
    if not has_graph(facts, other):
        # A copy of the anchor's graph with every gate closed, whose best plan is known.
        n = len(first.order)
        return Alignment(np.eye(n) / n, np.ones(n), np.zeros(n), options.alpha)
    second = claim_graph(facts, other)
    gate = facts.once(("gauss-gate", anchor), partial(facts.gate, anchor))[first.order, other]
    features = 1 - cosines(first.vectors, second.vectors) * gate[:, None]
    problem = Transport(
        features, first.structure, second.structure, options.alpha, options.loss, vertex
    )
    return problem.solve()


def _structure(facts: Facts, texts: list[str], vectors: Floats) -> Floats:
    n = len(texts)
    closeness = cosines(vectors, vectors)
    closeness = (closeness + closeness.T) / 2
    np.fill_diagonal(closeness, 1)
    if facts.options.structure == "heat":
        # Heat takes about ln n to spread, so this time keeps graphs of any size comparable.
        closeness = heat_kernel(np.maximum(closeness, 0), "normalised", math.log(n))
    elif facts.options.structure == "nli" and n > 1:
        apart = ~np.eye(n, dtype=bool)
        pairs = [(texts[i], texts[k]) for i, k in np.argwhere(apart)]
        closeness[apart] = facts.classify(pairs)[:, ENTAILS]
    distances: Floats = np.maximum(1 - closeness, 0)
    return distances


def gauss_interval(
    score: float, samples: int, confidence: float = 0.9, *, bound: float = 2.0
) -> tuple[float, float]:
    """Where the expected `gauss` of a fixed response lies, given its score on `samples` samples.

    `bound` is the largest cost that one sample can have: 2, or 2 + 2 * alpha under squared loss.
    The number of samples must be fixed beforehand, so this is no stopping rule.

    Each sample's cost must not depend on the others. That is so under the gates `graded`, `binary`
    and `words`. It is not under the default, `cascade`, nor with `anchor="each"`. With `cascade`,
    score the response against each sample alone, and pass the mean.
    """
    _require_numbers(score=score, samples=samples)
    spread = _spread(confidence, bound)
    _require(samples >= 1, f"samples must be 1 or more, not {samples!r}")
    _require(0 <= score <= bound, f"score must be from 0 to {bound}, not {score!r}")
    half_width = math.sqrt(spread / samples)
    return max(0.0, score - half_width), min(bound, score + half_width)


def gauss_samples_needed(half_width: float, confidence: float = 0.9, *, bound: float = 2.0) -> int:
    """The samples, besides the response, that bring `gauss_interval` down to this half-width."""
    _require_numbers(half_width=half_width)
    _require(1e-100 < half_width < math.inf, f"half_width must be above 0, not {half_width!r}")
    return max(1, math.ceil(_spread(confidence, bound) / half_width**2))


def _spread(confidence: float, bound: float) -> float:
    """Hoeffding's bound: the squared half-width times the number of samples."""
    _require_numbers(confidence=confidence, bound=bound)
    _require(0 < confidence < 1, f"confidence must be between 0 and 1, not {confidence!r}")
    _require(0 < bound < math.inf, f"bound must be above 0, not {bound!r}")
    return bound**2 * math.log(2 / (1 - confidence)) / 2


def _require_numbers(**arguments: object) -> None:
    for name, value in arguments.items():
        check_type(name, value, Real, "a number")


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise SetupError(message, "bad-option")
