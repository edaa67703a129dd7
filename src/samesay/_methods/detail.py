"""The `detail` of a result: GAUSS's graphs and plans, thinned for storing and drawing."""

from typing import Any

import numpy as np

from samesay._methods.facts import Facts
from samesay._methods.gauss import ClaimGraph, alignments, claim_graph, gauss_pairs, has_graph
from samesay._methods.transport import Alignment
from samesay._results import DETAIL_FORMAT

_NEIGHBOURS = 3
_DIGITS = 6


def detail(facts: Facts) -> dict[str, Any]:
    facts.limits.check("pairs", gauss_pairs(facts), "--detail needs {} pairs of texts")
    return {
        "format": DETAIL_FORMAT,
        "edges": _edges(claim_graph(facts, 0)),
        "samples": [_sample(facts, at, found) for at, found in alignments(facts, 0).items()],
    }


def _sample(facts: Facts, position: int, found: Alignment) -> dict[str, Any]:
    stored = {"sample": facts.answers[position].index, "cost": round(found.cost, _DIGITS)}
    if not has_graph(facts, position):
        return {**stored, "claims": [], "edges": [], "plan": []}
    first, second = claim_graph(facts, 0), claim_graph(facts, position)
    plan = found.plan.round(2 * _DIGITS)
    return {
        **stored,
        "claims": [{"text": c.text, "start": c.start, "end": c.end} for c in second.claims],
        "edges": _edges(second),
        "plan": sorted(
            [int(first.order[i]), int(second.order[j]), float(plan[i, j])]
            for i, j in np.argwhere(plan)
        ),
    }


def _edges(graph: ClaimGraph) -> list[list[float]]:
    """Each node's nearest few. An undirected edge is given once."""
    directed = not np.array_equal(graph.structure, graph.structure.T)
    edges = {}
    for i, costs in enumerate(graph.structure):
        nearest = [k for k in np.argsort(costs, kind="stable")[: _NEIGHBOURS + 1] if k != i]
        for k in nearest[:_NEIGHBOURS]:
            ends = (int(graph.order[i]), int(graph.order[k]))
            edges[ends if directed else (min(ends), max(ends))] = round(float(costs[k]), _DIGITS)
    return [[*ends, cost] for ends, cost in sorted(edges.items())]
