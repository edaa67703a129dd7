"""What every view marks in a result: levels of risk, weak claims, their doubts and evidence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from samesay._lazy import regex
from samesay._results import Best, Claim, Doubt, Result, Source

# The least risk of each level, highest first. The pages' scripts are given the same table.
LEVELS = {"high": 0.5, "medium": 0.25, "low": 0.0}

_CALL_CLAIM = regex(
    r"tool_calls\[(?P<index>[0-9]{1,9})\]\."
    r"(?:name is (?P<name>.+)|(?=arguments)(?:arguments\.)?(?P<argument>.+))",
    re.DOTALL,
)


@dataclass(frozen=True)
class Segment:
    """A piece of the response. Claims may overlap, and are given by their index in the result."""

    text: str
    start: int
    end: int
    claims: tuple[int, ...]  # Those that cover it.
    doubted: tuple[int, ...]  # The weak ones whose doubts cover it.


def level(risk: float) -> str:
    return next((name for name, least in LEVELS.items() if risk >= least), "low")


def risk_figure(risk: float) -> str:
    """To two places, but never rounded up into the next level, as "0.25 low" would be."""
    rounded = round(risk, 2)
    return f"{rounded if level(rounded) == level(risk) else rounded - 0.01:.2f}"


def claim_words(result: Result, claim: Claim) -> str:
    """A claim on a tool call is stored by its JSON path, and shown by the tool's name."""
    found = _CALL_CLAIM.fullmatch(claim.text)
    if not found:
        return claim.text
    calls = filter(None, (_CALL_CLAIM.fullmatch(other.text) for other in result.claims))
    names = {call["index"]: call["name"] for call in calls if call["name"]}
    number = int(found["index"]) + 1
    tool = names.get(found["index"], f"call {number}")
    if [*names.values()].count(tool) > 1:
        tool += f" (call {number})"
    return f"The model calls {tool}" if found["name"] else f"{tool}: {found['argument']}"


def weak_claims(result: Result) -> list[int]:
    """The indexes of the trimmed claims or, failing that, of those of high risk; worst first."""
    # An abstention drops every claim, which says nothing of any one.
    trimmed = result.decision is not None and result.decision.action == "trim"
    weak = (
        index
        for index, claim in enumerate(result.claims)
        if (claim.keep is False if trimmed else level(claim.risk) == "high")
    )
    return sorted(weak, key=lambda index: -result.claims[index].risk)


def doubted_words(result: Result, claim: Claim) -> list[tuple[str, str | None]]:
    """The words of each of a claim's doubts, and what the samples or documents say instead."""
    text = result.response or ""
    return [(_as_read(text, d), d.instead) for d in claim.doubts if _is_span(text, d)]


def _as_read(text: str, doubt: Doubt) -> str:
    """A doubt may end outside the emphasis that it starts in, as in "60** days"."""
    words = text[doubt.start : doubt.end]
    if set(words).isdisjoint("*_`~\\&"):
        return words
    from samesay._report.layout import shown_text

    return shown_text(text, doubt.start, doubt.end) or words


def segments(result: Result) -> Iterator[Segment]:
    """The whole response, cut at both ends of each claim and of each doubt of a weak claim."""
    text = result.response or ""
    spans: list[tuple[int, Claim | Doubt]] = list(enumerate(result.claims))
    spans += [(i, doubt) for i in weak_claims(result) for doubt in result.claims[i].doubts]
    edges: dict[int, set[int]] = defaultdict(set, {0: set(), len(text): set()})
    for number, (_, span) in enumerate(spans):
        if _is_span(text, span):
            edges[span.start or 0].add(number)
            edges[span.end or 0].add(number)
    open_spans: set[int] = set()
    for start, end in pairwise(sorted(edges)):
        open_spans ^= edges[start]
        here = [spans[number] for number in sorted(open_spans)]
        claims = tuple(index for index, span in here if isinstance(span, Claim))
        doubted = tuple(index for index, span in here if isinstance(span, Doubt))
        yield Segment(text[start:end], start, end, claims, doubted)


def _is_span(text: str, span: Claim | Doubt) -> bool:
    return span.start is not None and 0 <= span.start < (span.end or 0) <= len(text)


def risk_any_words(result: Result) -> str:
    """Never 0% or 100%, which would claim a certainty that an estimate does not have."""
    risk_any = result.risk_any or 0.0
    chance = "under 1%" if risk_any < 0.01 else "over 99%" if risk_any > 0.99 else f"{risk_any:.0%}"
    fault = "false" if result.basis == "samples" else "unfaithful"
    return f"{chance} chance that something is {fault}"


def held_against(result: Result) -> str:
    """As in "2 documents and 5 samples"."""
    counts = {"document": sum(bool(text.strip()) for text in result.context)}
    counts["sample"] = result.samples_used
    used = {"samples": ["sample"], "context": ["document"], "both": [*counts]}[result.basis]
    return " and ".join(f"{counts[noun]} {noun}{'s' * (counts[noun] != 1)}" for noun in used)


def passages(result: Result, claim: Claim) -> list[tuple[Source, str]]:
    """The passages that bear on a claim, with their text. Those that contradict it come first."""
    documents = dict(enumerate(result.context))
    quoted = (
        (source, " ".join(documents.get(source.document, "")[source.start : source.end].split()))
        for source in sorted(claim.sources, key=lambda source: source.verdict != "contradicts")
    )
    return [(source, quote) for source, quote in quoted if quote]


def best_words(best: Best) -> str:
    """Samples are numbered from 1 for people."""
    name = "this answer" if best.sample is None else f"sample {best.sample + 1}"
    return f"{name}, with risk {risk_figure(best.risk)}"


def verdict_counts(claim: Claim) -> str:
    """How the samples divide on a claim, as in "2 support, 5 contradict, 3 silent"."""
    counts = Counter(evidence.verdict for evidence in claim.evidence)
    words = {"supports": "support", "contradicts": "contradict", "silent": "silent"}
    return ", ".join(
        f"{count} {verdict if count == 1 else words[verdict]}"
        for verdict in ("supports", "contradicts", "silent")
        if (count := counts[verdict])
    )


def unsaid(result: Result, claim: Claim) -> str:
    """What to say of doubted words that have no `instead`."""
    if result.basis != "samples":
        verdicts = {source.verdict for source in claim.sources}
        if "contradicts" in verdicts:
            return "the context says otherwise"
        if result.basis == "context" or "supports" not in verdicts:
            return "the context does not say this"
    if claim.status == "contradicted":
        return "the samples say otherwise"
    return "few or no samples mention this"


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
