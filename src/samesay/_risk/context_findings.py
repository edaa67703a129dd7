"""A claim's status against a context, the words at fault, and the passages that decide it."""

from collections.abc import Iterator

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.answers import Answer
from samesay._evidence.context import Case, Cases
from samesay._evidence.grid import WordSupport
from samesay._evidence.inference import Inference
from samesay._evidence.weighing import rival_passage
from samesay._reading.passages import Passage
from samesay._results import Doubt, Source, Status, Verdict
from samesay._risk.doubts import Phrase, doubted_phrases, located

_RISKY = 0.5
# The judge's entailment is graded, so a claim of low risk needs less of it.
_SOME_SUPPORT = 0.3


def context_findings(
    case: Case,
    verdict: Floats,
    risk: float,
    cases: Cases,
    response: Answer,
    question: str,
    inference: Inference,
) -> tuple[Status, tuple[Doubt, ...], tuple[Source, ...]]:
    claim, premise = case.hypothesis.span, case.premise
    words, asked = inference.words(claim.text), {word.term for word in inference.words(question)}
    faults = [finding for finding in case.findings if finding.outcome != "agrees"]
    against = [finding.passage for finding in faults if finding.outcome == "differs"]
    status: Status = "unverified"
    shown: list[Passage] = []
    if risk >= _RISKY and against:
        status, shown = "contradicted", against
    elif risk >= _RISKY and premise and verdict[CONTRADICTS] > 0.5 and not faults:
        status, shown = "contradicted", [rival_passage(words, premise, inference)]  # type: ignore[list-item]
    elif risk < _RISKY and verdict[ENTAILS] >= _SOME_SUPPORT and not faults:
        status, shown = "supported", list(_supporting(case, inference))

    doubts: tuple[Doubt, ...] = ()
    if risk >= _RISKY:
        doubted = [
            (Phrase(claim.text[f.start : f.end], "plain", (), f.start), f.instead) for f in faults
        ]
        if not doubted:
            near, anywhere = case.held(words, asked)
            support = WordSupport(words, near[:, None], anywhere[:, None])
            rivals = {0: (shown[0], 1.0)} if shown else {}
            doubted = doubted_phrases(claim, support, rivals, asked, inference)  # type: ignore[arg-type]
        doubts = located(doubted, claim, response.raw)
    said: Verdict = "supports" if status == "supported" else "contradicts"
    places = {(cases.documents[id(p)], p.start, p.end) for p in shown if id(p) in cases.documents}
    return status, doubts, tuple(Source(*place, said) for place in sorted(places))


def _supporting(case: Case, inference: Inference) -> Iterator[Passage]:
    """The closest passage, and each other that holds a word of the claim which those lack."""
    yield from (finding.passage for finding in case.findings)
    if case.premise is None:
        return
    lacking = {word.term for word in inference.words(case.hypothesis.span.text)}
    best = case.premise.best
    for passage in sorted(case.passages, key=lambda passage: passage is not best):
        held = {word.term for word in inference.words(passage.text)}
        if passage is best or lacking & held:
            yield passage
        lacking -= held
