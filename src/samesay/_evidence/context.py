"""Chooses the passages of a context that bear on each claim, and asks the judge about them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import cast

import numpy as np

from samesay._arrays import Floats
from samesay._evidence.answers import Answer
from samesay._evidence.fields import Finding, about_own_records, check_fields
from samesay._evidence.index import Indexes, relevant
from samesay._evidence.inference import Inference
from samesay._evidence.retrieval import Lexicon, Premise, Query
from samesay._evidence.verdicts import SILENT, in_other_script
from samesay._evidence.weighing import SIGNALS, pair_signals
from samesay._options import ENGLISH_NLI, Options
from samesay._reading import Span
from samesay._reading.asking import as_statement, given_facts
from samesay._reading.attribution import asserted
from samesay._reading.passages import Passage
from samesay._reading.words import Word

_MOST_FIELDS = 6


@dataclass(frozen=True)
class Hypothesis:
    """What claim number `place` asserts. A bare "No" asserts that `span` is false."""

    place: int
    span: Span
    is_denied: bool = False


@dataclass(frozen=True)
class Case:
    """A claim with its evidence. `text` is the premise as the judge reads it."""

    hypothesis: Hypothesis
    premise: Premise | None = None
    findings: tuple[Finding, ...] = ()
    text: str = ""

    @property
    def passages(self) -> tuple[Passage, ...]:
        return cast("tuple[Passage, ...]", self.premise.passages if self.premise else ())

    def held(self, words: Sequence[Word], asked: set[str]) -> tuple[Floats, Floats]:
        """For each word of the claim, how far the premise holds it, and the sections read."""
        near = self.premise.near if self.premise else np.zeros(len(words))
        anywhere = self.premise.anywhere if self.premise else near
        agreed = [(f.start, f.end) for f in self.findings if f.outcome == "agrees"]
        is_agreed = [any(start <= word.start < end for start, end in agreed) for word in words]
        is_asked = [word.term in asked for word in words]
        return np.maximum(near, is_agreed), np.maximum(anywhere, np.logical_or(is_agreed, is_asked))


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
    places = [place for place, text in enumerate(texts) if text]
    found = []
    for place in places:
        text, is_denied = texts[place], False
        if place == places[0]:
            statement = as_statement(text, question)
            if len(places) == 1 or statement[1] or text.rstrip(".!").lower() == "yes":
                text, is_denied = statement
        span = replace(claims[place], text=text, before=asserted(claims[place].before))
        found.append(Hypothesis(place, span, is_denied))
    return found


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
    passages = (*given_facts(question), *(passage for _, passage in found))
    numbers = {id(passage): number for number, passage in found}
    if not passages or not claims:
        return Cases(tuple(map(Case, claims)), passages, numbers)
    lexicon.load([*spans, *passages])
    query = Query(spans, question, lexicon)
    chosen = cache(lambda places: query.premises([passages[k] for k in places]))
    cases = []
    for i, claim in enumerate(claims):
        premise = chosen(about_own_records(claim.span.text, passages))[i]
        about = f"{claim.span.heading} {claim.span.before} {question}"
        findings = tuple(check_fields(claim.span.text, about, passages))
        cases.append(Case(claim, premise, findings, _written(premise, findings)))
    return Cases(tuple(cases), passages, numbers)


def judge_cases(cases: Cases, inference: Inference, options: Options) -> Floats:
    """Claims × (entailment, neutral, contradiction). Words decide where no model can."""
    verdicts = np.array([_by_words(case, inference) for case in cases.cases])
    pairs = {
        i: (case.text, case.hypothesis.span.text)
        for i, case in enumerate(cases.cases)
        if case.text
        and options.gate != "words"
        and not (options.nli in ENGLISH_NLI and in_other_script(case.hypothesis.span.text))
    }
    if pairs:
        verdicts[list(pairs)] = inference.classify(list(pairs.values()))
    is_denied = [case.hypothesis.is_denied for case in cases.cases]
    verdicts[is_denied] = verdicts[is_denied, ::-1]
    return verdicts


def _by_words(case: Case, inference: Inference) -> tuple[float, float, float]:
    if case.premise is None:
        return SILENT
    premise, words = case.premise, inference.words(case.hypothesis.span.text)
    signals = dict(
        zip(SIGNALS, pair_signals(words, premise, inference.words(premise.best.text)), strict=True)
    )
    rival = max(signals["rival_value"], signals["rival_name"] / 2, signals["negation_differs"])
    differs = max((f.strength for f in case.findings if f.outcome == "differs"), default=0.0)
    contradicts = 0.9 * max(min(1.5 * rival, 1.0) ** 2, differs)
    entails = (0.95 - contradicts) * premise.coverage**2
    return entails, 1 - entails - contradicts, contradicts


def _written(premise: Premise, findings: Sequence[Finding]) -> str:
    """A claim may list more fields than a premise has passages."""
    further = dict.fromkeys(f.passage for f in findings if f.passage not in premise.passages)
    lines = [
        f"{passage.field.group}: {passage.text}." if passage.field.group else f"{passage.text}."
        for passage in list(further)[:_MOST_FIELDS]
        if passage.field
    ]
    return " ".join([premise.text, *lines])
