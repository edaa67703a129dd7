"""Scores from the bipartite graph of all answers and the claims that they support."""

import numpy as np

from samesay._arrays import ENTAILS, Bools, Floats, Ints
from samesay._methods.facts import Facts
from samesay._methods.spectral import cosines

# Claims further apart are never the same fact, and asking NLI about all pairs takes minutes.
_MERGE_COSINE = 0.8


def closeness(edges: Bools) -> Floats:
    """Wasserman and Faust's closeness of each claim, given edges as answers × claims."""
    from scipy.sparse import bmat, csr_array
    from scipy.sparse.csgraph import shortest_path

    answers, claims = edges.shape
    # Paths between claims run through answers, so the answers' distances give all the others.
    links = csr_array(edges.astype(float))
    graph = bmat([[None, links], [links.T, None]], format="csr")
    from_answers = shortest_path(graph, unweighted=True, indices=np.arange(answers))
    values = np.zeros(claims)
    for claim in np.flatnonzero(edges.any(axis=0)):
        distances = np.delete(from_answers[edges[:, claim]].min(axis=0) + 1, answers + claim)
        reached = distances[np.isfinite(distances)]
        values[claim] = len(reached) ** 2 / reached.sum() / (answers + claims - 1)
    return values


def frequency(edges: Bools) -> Floats:
    shares: Floats = edges.mean(axis=0)
    return shares


def claim_frequency(facts: Facts) -> Floats:
    return 1 - frequency(_supports(facts).T)


def claim_centrality(facts: Facts) -> Floats:
    said = [set() if a.refuses else {claim.text for claim in a.claims} for a in facts.answers]
    texts = sorted(set().union(*said))
    roots, nodes = np.unique(_merge(facts, texts), return_inverse=True)
    node_of = dict(zip(texts, nodes, strict=True))
    own = [node_of[claim.text] for claim in facts.claims]

    edges = np.zeros((len(said), len(roots)), dtype=bool)
    for node, supports in zip(own, _supports(facts), strict=True):
        edges[:, node] |= supports
    others = sorted(set(range(len(roots))) - set(own))
    for position, answer in enumerate(facts.answers):
        edges[position, [node_of[text] for text in said[position]]] = True
        unsaid = [node for node in others if not edges[position, node]]
        if unsaid and not answer.refuses:
            gates = facts.support([texts[roots[node]] for node in unsaid], position)
            edges[position, unsaid] = gates >= (1 + facts.evidence().silence) / 2
    return -closeness(edges)[own]


def centrality_pairs(facts: Facts) -> int:
    pooled = {claim.text for answer in facts.answers for claim in answer.claims}
    return len(pooled) * (len(facts.answers) - 1)


def _supports(facts: Facts) -> Bools:
    """The response's claims × answers."""
    return np.insert(facts.evidence().supports, 0, True, axis=1)


def _merge(facts: Facts, texts: list[str]) -> Ints:
    """For each text, the first text of its component under entailment both ways."""
    vectors = facts.embed(texts)
    candidates: list[tuple[float, int, int]] = []
    for i in range(len(texts)):
        near = cosines(vectors[i : i + 1], vectors[i + 1 :])[0]
        close = np.flatnonzero(near >= _MERGE_COSINE).tolist()
        candidates.extend((-near[k], i, i + 1 + k) for k in close)
        facts.limits.check("pairs", len(candidates), "centrality must compare {} or more claims")

    def entails(i: int, j: int) -> bool:
        return bool(facts.classify([(texts[i], texts[j])])[0].argmax() == ENTAILS)

    roots = np.arange(len(texts))
    for _, i, j in sorted(candidates):
        if roots[i] != roots[j] and entails(i, j) and entails(j, i):
            first, last = sorted((roots[i], roots[j]))
            roots[roots == last] = first
    return roots
