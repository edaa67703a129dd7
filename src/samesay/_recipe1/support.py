"""Recipe 1's evidence: NLI judges a share of the pairs, and the rest are estimated from words."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from samesay._evidence.answers import Answer
from samesay._evidence.estimates import complete
from samesay._evidence.grid import Grid
from samesay._evidence.inference import Inference
from samesay._evidence.verdicts import SUPPORTS, Verdicts, in_other_script
from samesay._options import STOCK_NLI, Options
from samesay._reading import Span
from samesay._recipe1.agreement import leaf_agreement
from samesay._recipe1.matching import SIGNALS, Match, Matcher
from samesay._weights import Weights

# NLI judges one in this many of a claim's open pairs, and more where a row has few claims.
_ONE_IN = 4
_PAIRS_A_ROW = 24


def weigh(
    spans: Sequence[Span],
    samples: Sequence[Answer],
    owner: Answer | None,
    question: str,
    inference: Inference,
    options: Options,
    weights: Weights,
) -> Grid:
    claims = [span.text for span in spans]
    found = Verdicts(spans, samples, inference)
    _compare_by_path(found, owner, inference)
    signals = np.zeros((*found.judged.shape, len(SIGNALS)))
    if prose := found.prose:
        if options.gate != "words":
            # In one call, which every core can share.
            inference.embed([*claims, *(c.text for other in prose.values() for c in other.clauses)])
        matches = _match(Matcher(claims, question, inference, options.gate), prose, owner)
        for j, column in matches.items():
            signals[:, j] = [match.signals for match in column]
            found.estimated[:, j] = [not match.is_repeated for match in column]
            found.values[~found.estimated[:, j], j] = SUPPORTS
            found.quotes.update({(i, j): (m.best, m.rival) for i, m in enumerate(column)})
        if options.gate != "words":
            found.ask_nli(_pairs(claims, prose, matches, options))
        found.ask_judge()
    entails, contradicts, leans = complete(signals, SIGNALS, found, weights)
    overlap = signals[..., SIGNALS.index("words_in_premise")]
    return replace(found.grid(entails, contradicts, overlap, options.gate), leaning=leans)


def _compare_by_path(found: Verdicts, owner: Answer | None, inference: Inference) -> None:
    leaves = list(owner.leaves.values()) if owner and owner.claims == owner.clauses else []
    for j in [j for j, source in found.prose.items() if leaves and source.leaves]:
        theirs = found.prose.pop(j).leaves
        for i, leaf in enumerate(leaves):
            if other := theirs.get(leaf.path):
                agreement = leaf_agreement(leaf.value, other.value, inference.terms)
                found.values[i, j] = agreement, 0.0, 1 - agreement
                found.quotes[i, j] = other.span, other.span


def _match(
    matcher: Matcher, samples: dict[int, Answer], owner: Answer | None
) -> dict[int, list[Match]]:
    by_text = {sample.raw: sample for sample in samples.values()}
    matched = {raw: matcher.match(sample) for raw, sample in by_text.items()}
    if owner and owner.raw in matched:
        # A copy of an answer makes all its claims, however they were reworded.
        matched[owner.raw] = [replace(match, is_repeated=True) for match in matched[owner.raw]]
    return {j: matched[sample.raw] for j, sample in samples.items()}


def _pairs(
    claims: Sequence[str],
    samples: dict[int, Answer],
    matches: dict[int, list[Match]],
    options: Options,
) -> dict[tuple[int, int], str]:
    """The premise of each pair that NLI judges."""
    premises = {}
    for i, claim in enumerate(claims):
        row = {j: column[i] for j, column in matches.items()}
        if options.gate == "cascade":
            is_readable = options.nli != STOCK_NLI or not in_other_script(claim)
            chosen = _choose_premises(list(row.values()), len(claims)) if is_readable else set()
            row = {j: m for j, m in row.items() if m.premise in chosen and not m.is_repeated}
        for j, match in row.items():
            if match.best.text != claim:
                premises[i, j] = samples[j].text if options.gate == "binary" else match.premise
    return premises


def _choose_premises(matches: Sequence[Match], claims: int) -> set[str]:
    """The premises to judge for one claim, spread from the closest to the farthest.

    The choice depends on the texts alone, never on the order of the samples, and a sample that
    repeats the claim changes nothing in it.
    """
    ranked = sorted((-m.relevance, m.premise) for m in matches if not m.is_repeated)
    premises = [premise for _, premise in ranked]
    count = max(math.ceil(len(premises) / _ONE_IN), math.ceil(_PAIRS_A_ROW / claims))
    if len(set(premises)) <= count:
        return set(premises)
    return {premises[int((step + 0.5) * len(premises) / count)] for step in range(count)}
