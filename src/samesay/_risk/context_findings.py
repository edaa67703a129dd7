"""A claim's status against a context, the words at fault, and the passages that decide it."""

from collections.abc import Iterator
from typing import cast

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.answers import Answer
from samesay._evidence.context import Case, Cases
from samesay._evidence.grid import WordSupport
from samesay._evidence.inference import Inference
from samesay._evidence.weighing import rival_passage
from samesay._reading.passages import Passage
from samesay._results import Doubt, Source, Status, Verdict
from samesay._risk.doubts import Phrase, Rivals, doubted_phrases, located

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
        status, shown = "contradicted", [cast(Passage, rival_passage(words, premise, inference))]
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
            rivals: Rivals = {0: (shown[0], 1.0)} if shown else {}
            doubted = doubted_phrases(claim, support, rivals, asked, inference)
        doubts = located(doubted, claim, response.raw)
        # A bare "Yes" has none of the words that it stands for.
        if not doubts and claim.start is not None and claim.end is not None:
            doubts = (Doubt(claim.start, claim.end, None),)
    said: Verdict = "supports" if status == "supported" else "contradicts"
    verdicts = [(passage, said) for passage in shown]
    if status == "supported" and not case.hypothesis.is_denied:
        verdicts += [(passage, "contradicts") for passage in _dissent(case, cases, inference)]
    places = {
        (cases.documents[id(passage)], passage.start, passage.end): own
        for passage, own in verdicts
        if id(passage) in cases.documents
    }
    return status, doubts, tuple(Source(*place, places[place]) for place in sorted(places))


def _dissent(case: Case, cases: Cases, inference: Inference) -> Iterator[Passage]:
    """Other documents' passages that are the supporting one with another value, or negated."""
    if case.premise is None:
        return
    best = case.premise.best
    claimed = {word.term for word in inference.words(case.hypothesis.span.text)}
    own = {word.term: word.rivalry for word in inference.words(best.text)}
    home = cases.documents.get(id(best))
    for passage in cases.passages:
        is_same_matter = passage.heading == best.heading or not (passage.heading and best.heading)
        if is_same_matter and cases.documents.get(id(passage), home) != home:
            theirs = {word.term: word.rivalry for word in inference.words(passage.text)}
            lost, new = own.keys() - theirs.keys(), theirs.keys() - own.keys()
            kinds = {own[term] for term in lost}
            is_changed = kinds == {theirs[term] for term in new} and not kinds & {"plain", "name"}
            is_claimed = len(lost) == 1 and lost <= claimed and len(own) > 2
            if (is_changed and is_claimed) or lost | new == {"not"}:
                yield passage


def _supporting(case: Case, inference: Inference) -> Iterator[Passage]:
    """The closest passage, and each other that holds a word of the claim which those lack."""
    yield from (finding.passage for finding in case.findings)
    if case.premise is None:
        return
    lacking = {word.term for word in inference.words(case.hypothesis.span.text)}
    specifics = {
        word.term for word in inference.words(case.hypothesis.span.text) if word.kind != "plain"
    }
    best = case.premise.best
    for passage in (cast(Passage, best), *case.passages, *case.wider):
        held = {word.term for word in inference.words(passage.text)}
        # Beyond the premise, one plain word in common is chance.
        is_near = passage in case.passages or len(lacking & held) > 1
        if passage is best or (lacking & held and (is_near or lacking & held & specifics)):
            yield passage
            lacking -= held
