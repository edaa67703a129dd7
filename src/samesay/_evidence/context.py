"""Chooses the passages of a context that bear on each claim, and writes them as a premise."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from samesay._arrays import Floats
from samesay._evidence.answers import Answer
from samesay._evidence.fields import Finding, about_own_records, check_fields
from samesay._evidence.index import Indexes, relevant, stems
from samesay._evidence.lexicon import Lexicon
from samesay._evidence.retrieval import Premise, Query
from samesay._reading import Span
from samesay._reading.asking import as_statement, given_facts
from samesay._reading.attribution import asserted
from samesay._reading.passages import Passage, read_passages
from samesay._reading.words import Word

# Words with which any answer links, reports and frames. No document needs to have them.
_FRAMING = stems(
    """
    according additionally allow appear article author based become cause certain consider continue
    crucial describe despite different due emphasize ensure especially essential example experience
    express factor feature finally follow furthermore generally get help highlight important
    include indicate involve key known lead like located main make mention method moreover need
    next note offer option overall particularly people person possible praise provide range reason
    remain report result say seem situated specific state step suggest summary sure take therefore
    typically use usually variety way
    """
)
_MOST_FIELDS = 6
_MOST_ADDED = 4
# In characters. With the claim, that fits the judge.
_WIDEST = 1600


@dataclass(frozen=True)
class Hypothesis:
    """What claim number `place` asserts. A bare "No" asserts that `span` is false."""

    place: int
    span: Span
    is_denied: bool = False
    answer_start: int = 0  # in the text, where a bare answer follows its question


@dataclass(frozen=True)
class Case:
    """A claim with its evidence. `text` is the premise as the judge reads it.

    `wider` has more passages, for a second look at a claim that the premise does not settle.
    """

    hypothesis: Hypothesis
    premise: Premise | None = None
    findings: tuple[Finding, ...] = ()
    text: str = ""
    wider: tuple[Passage, ...] = ()

    @property
    def passages(self) -> tuple[Passage, ...]:
        return cast("tuple[Passage, ...]", self.premise.passages if self.premise else ())

    def strength(self, outcome: str) -> float:
        return max((f.strength for f in self.findings if f.outcome == outcome), default=0.0)

    def held(self, words: Sequence[Word], asked: set[str]) -> tuple[Floats, Floats]:
        """For each word of the claim, how far the premise holds it, and the sections read."""
        near = self.premise.near if self.premise else np.zeros(len(words))
        anywhere = self.premise.anywhere if self.premise else near
        agreed = [(f.start, f.end) for f in self.findings if f.outcome == "agrees"]
        is_agreed = [any(start <= word.start < end for start, end in agreed) for word in words]
        is_asked = np.array([word.term in asked for word in words], bool)
        # A claim made of the question's words alone is the very thing that was asked.
        is_asked &= not is_asked.all()
        is_framing = [word.kind == "plain" and word.term in _FRAMING for word in words]
        is_given = np.logical_or(is_asked, is_framing)
        return np.maximum(near, is_agreed), np.maximum(anywhere, np.logical_or(is_agreed, is_given))


@dataclass(frozen=True)
class Cases:
    """`documents` has each passage's document, by the passage's id. The question's have none."""

    cases: tuple[Case, ...]
    passages: tuple[Passage, ...]
    documents: dict[int, int]


def hypotheses(response: Answer, question: str) -> list[Hypothesis]:
    """The claims that count. Claims that the user gave all do, since their labels are in order."""
    claims, keep_all = response.claims, response._given is not None
    texts = [asserted(claim.text) or (claim.text if keep_all else "") for claim in claims]
    if response.kind == "json" and not keep_all:
        texts = _as_fields(response) or texts
    places = [place for place, text in enumerate(texts) if text]
    found = []
    for place in places:
        text, is_denied = texts[place], False
        if place == places[0]:
            statement = as_statement(text, question)
            if len(places) == 1 or statement[1] or text.rstrip(".!").lower() == "yes":
                text, is_denied = statement
        span = replace(claims[place], text=text, before=asserted(claims[place].before))
        start = len(text) - len(texts[place]) if text.endswith(f" {texts[place]}") else 0
        found.append(Hypothesis(place, span, is_denied, start))
    return found


def _as_fields(response: Answer) -> list[str]:
    """The claims of a JSON answer, worded as the fields of a context are. A null claims nothing."""
    passages = read_passages(response.raw)
    starts = [passage.start for passage in passages]
    texts = []
    for claim in response.claims:
        start, end = claim.start or 0, claim.end or 0
        own = passages[bisect_left(starts, start) : bisect_left(starts, end)]
        if len(own) != 1 or not own[0].field:
            texts.append(" ".join(passage.text for passage in own) or claim.text)
        elif own[0].field.state == "unknown":
            texts.append("")
        else:
            texts.append(": ".join(filter(None, [own[0].heading, own[0].text])))
    return texts


def build_cases(
    claims: Sequence[Hypothesis],
    documents: Sequence[str],
    question: str,
    lexicon: Lexicon,
    indexes: Indexes,
    cancelled: Callable[[], bool] | None = None,
) -> Cases:
    spans = [claim.span for claim in claims]
    texts = [span.text for span in spans]
    found = relevant([*texts, question], documents, indexes, cancelled)
    # Where the user's message holds the documents, a fact of it is theirs, and has a source.
    stated = {passage.text for _, passage in found}
    given = (fact for fact in given_facts(question) if fact.text not in stated)
    passages = (*given, *(passage for _, passage in found))
    numbers = {id(passage): number for number, passage in found}
    if not passages or not claims:
        return Cases(tuple(map(Case, claims)), passages, numbers)
    lexicon.load([*spans, *passages])
    alike = defaultdict(list)
    for claim in claims:
        alike[about_own_records(claim.span.text, passages)].append(claim)
    cases = []
    for places, own in alike.items():
        query = Query([claim.span for claim in own], question, lexicon)
        for claim, premise in zip(own, query.premises([passages[k] for k in places]), strict=True):
            about = f"{claim.span.heading} {claim.span.before} {question}"
            findings = check_fields(claim.span.text, about, passages)
            findings = [finding.denied() if claim.is_denied else finding for finding in findings]
            case = Case(claim, premise, tuple(findings), _written(premise, findings))
            cases.append(replace(case, wider=_wider(case, found)))
    return Cases(tuple(sorted(cases, key=lambda case: case.hypothesis.place)), passages, numbers)


def _wider(case: Case, found: Sequence[tuple[int, Passage]]) -> tuple[Passage, ...]:
    """The premise, the passages with the words that it lacks, and those beside the closest one.

    A summary's sentence draws on a whole article. Fields gain nothing from their neighbours.
    """
    places = {id(passage): k for k, (_, passage) in enumerate(found)}
    best = places.get(id(case.premise.best)) if case.premise else None
    if best is None or case.findings or any(passage.field for passage in case.passages):
        return ()
    own, held = stems(case.hypothesis.span.text), [stems(passage.text) for _, passage in found]
    chosen = [places[id(passage)] for passage in case.passages if id(passage) in places]
    beside = [k for k in range(len(found)) if abs(k - best) <= 2 and found[k][0] == found[best][0]]
    first = len(chosen)
    for _ in range(_MOST_ADDED):
        lacking = own.difference(*(held[k] for k in chosen))
        gains = [
            (len(lacking & said) * (1.5 if k in beside else 1) + len(own & said) / 10, k)
            for k, said in enumerate(held)
            if lacking & said and not found[k][1].field
        ]
        chosen += [max(gains)[1]] if gains else []
    chosen += [
        k for k in beside if abs(k - best) == 1 and k not in chosen and not found[k][1].field
    ]
    while sum(len(found[k][1].text) for k in chosen) > _WIDEST and len(chosen) > first:
        chosen.pop()
    if len(chosen) == first:
        return ()
    given = [passage for passage in case.passages if id(passage) not in places]
    return (*given, *(found[k][1] for k in sorted(chosen)))


def _written(premise: Premise, findings: Sequence[Finding]) -> str:
    """A claim may list more fields than a premise has passages."""
    further = dict.fromkeys(f.passage for f in findings if f.passage not in premise.passages)
    lines = [
        f"{passage.field.group}: {passage.text}." if passage.field.group else f"{passage.text}."
        for passage in list(further)[:_MOST_FIELDS]
        if passage.field
    ]
    return " ".join([premise.text, *lines])
