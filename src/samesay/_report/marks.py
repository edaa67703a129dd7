"""What every view marks in a result: levels of risk, weak claims, and what was said instead."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from samesay._results import Claim, Result

# The least risk of each level, highest first. The pages' scripts are given the same table.
LEVELS = {"high": 0.5, "medium": 0.25, "low": 0.0}


@dataclass(frozen=True)
class Stretch:
    """A piece of the response, and the claims that cover it, by their place in the result."""

    text: str
    start: int
    end: int
    claims: tuple[int, ...]


def level(risk: float) -> str:
    return next((name for name, least in LEVELS.items() if risk >= least), "low")


def weak_claims(result: Result) -> list[int]:
    """The places of the trimmed claims or, failing that, of those of high risk; worst first."""
    # An abstention drops every claim, which says nothing of any one.
    trimmed = result.decision is not None and result.decision.action == "trim"
    weak = (
        index
        for index, claim in enumerate(result.claims)
        if (claim.keep is False if trimmed else level(claim.risk) == "high")
    )
    return sorted(weak, key=lambda index: -result.claims[index].risk)


def stretches(result: Result) -> Iterator[Stretch]:
    """The whole response, cut wherever a claim starts or ends. Claims may overlap."""
    text = result.response or ""
    edges: dict[int, set[int]] = defaultdict(set, {0: set(), len(text): set()})
    for index, claim in enumerate(result.claims):
        if claim.start is None or claim.end is None:
            continue
        if 0 <= claim.start < claim.end <= len(text):
            edges[claim.start].add(index)
            edges[claim.end].add(index)
    covering: set[int] = set()
    for start, end in pairwise(sorted(edges)):
        covering ^= edges[start]
        yield Stretch(text[start:end], start, end, tuple(sorted(covering)))


def tally(claim: Claim) -> str:
    """How the samples divide on a claim, as in "2 support, 5 contradict, 3 silent"."""
    counts = Counter(evidence.verdict for evidence in claim.evidence)
    words = {"supports": "support", "contradicts": "contradict", "silent": "silent"}
    return ", ".join(
        f"{count} {verdict if count == 1 else words[verdict]}"
        for verdict in ("supports", "contradicts", "silent")
        if (count := counts[verdict])
    )


def said_instead(result: Result, claim: Claim) -> list[tuple[str, int]]:
    """The sentences that contradict a claim, commonest first, with their counts."""
    quotes = Counter(
        " ".join((result.samples[evidence.sample] or "")[evidence.start : evidence.end].split())
        for evidence in claim.evidence
        if evidence.verdict == "contradicts"
        and evidence.start is not None
        and 0 <= evidence.sample < len(result.samples)
    )
    return [(quote, count) for quote, count in quotes.most_common() if quote]
