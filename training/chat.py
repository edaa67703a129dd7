"""Examples from the topics, labelled by construction where that is possible.

Claims are read, and premises chosen, by the code that does so when an answer is scored.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from samesay._evidence.lexicon import Lexicon
from samesay._evidence.retrieval import Premise, Query
from samesay._reading import Span, read_document
from training.examples import (
    CONTRADICTED,
    ENTAILED,
    NEUTRAL,
    Draft,
    Example,
    Group,
    Unlabelled,
    Verdict,
    at_least,
    uncontradicted,
)
from training.topics import INVENTED, Answer, Spot, Topic

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"

# Two answers may state one fact so differently that changing it in one is no plain conflict.
_REFUTED = Verdict(0.02, 0.1, 0.88)
# The premise may still bear on the fact, in words that have no mark.
_FALSE_BUT_UNMENTIONED = Verdict(0.02, 0.88, 0.1)
_UNRELATED_COVERAGE = 0.25

# The shares of spots, or of true claims, that give each further kind of example.
_FALSE_PREMISE_SHARE = 0.5
_VERBATIM_SHARE = 0.6
_UNMENTIONED_SHARE = 0.2
_TRUE_CLAIM_SHARE = 0.2
# The last stage takes an error only where the premise holds this share of its true twin.
_CLEAR_COVERAGE = 0.45
_CLOSE_CALL_SHARE = 0.3


@dataclass(frozen=True)
class Pair:
    """`keys` are the claim's marked facts, and `stated` the premise's spots for the same facts."""

    claim: Span
    premise: Premise
    keys: frozenset[str]
    stated: tuple[Spot, ...]

    @property
    def texts(self) -> tuple[str, str]:
        return self.premise.text, self.claim.text

    @property
    def stated_share(self) -> float:
        return len({spot.key for spot in self.stated}) / max(len(self.keys), 1)


class Pairs:
    """The claims of one topic's answers, each with the premise that another answer gives it."""

    def __init__(self, topic: Topic, lexicon: Lexicon) -> None:
        self._question = topic.question
        self._lexicon = lexicon
        self._claims = {answer: self._read(answer.text) for answer in topic.answers}

    def true(self, answer: Answer, source: Answer) -> list[Pair]:
        claims = self._claims[answer]
        premises = Query(claims, self._question, self._lexicon).premises(self._claims[source])
        return [
            _pair(claim, premise, _keys(answer, claim), source)
            for claim, premise in zip(claims, premises, strict=True)
        ]

    def false(
        self, answer: Answer, spot: Spot, sources: Sequence[Answer]
    ) -> Iterator[tuple[Pair, Pair]]:
        """For each source, the claim with this error, and its true twin on the same premise."""
        claims = self._read(answer.planted(spot))
        true = {claim.text: claim for claim in self._claims[answer]}
        wrong = [c for c in claims if overlaps(c, spot.false_span) and c.text not in true]
        if not wrong:
            return
        claim = max(wrong, key=lambda claim: len(claim.text))
        twin = true[most_alike(claim.text, list(true))]
        query = Query(claims, self._question, self._lexicon)
        for source in sources:
            premise = query.premises(self._claims[source])[claims.index(claim)]
            yield (
                _pair(claim, premise, frozenset({spot.key} - {INVENTED}), source),
                _pair(twin, premise, _keys(answer, twin), source),
            )

    def _read(self, text: str) -> tuple[Span, ...]:
        return claims_of(text, self._question)


def chat_drafts(topic: Topic, lexicon: Lexicon) -> Iterator[Draft]:
    pairs = Pairs(topic, lexicon)
    for number, answer in enumerate(topic.answers):
        others = [other for other in topic.answers if other is not answer]
        for spot in answer.spots:
            draw = random.Random(f"{topic.name} {number} {spot.start}")
            sources = draw.sample(others, len(others))
            if spot.key == INVENTED:
                yield from _invented(pairs, answer, spot, sources)
            else:
                yield from _planted(pairs, answer, spot, sources, draw)
        for source in others:
            for pair in pairs.true(answer, source):
                # A true claim whose facts the premise states comes as a twin already.
                if pair.stated_share < 1 and random.Random(str(pair.texts)).random() < (
                    _TRUE_CLAIM_SHARE
                ):
                    yield [_true(pair)]


def clear_cases(topic: Topic, lexicon: Lexicon, draw: str = "") -> Iterator[Group]:
    """Errors that a premise plainly refutes, and true claims beside premises on the same matter.

    A conflict in wholly other words teaches a small model to guess. These teach it to look.
    Another `draw` chooses other pairs.
    """
    pairs = Pairs(topic, lexicon)
    for number, answer in enumerate(topic.answers):
        others = [other for other in topic.answers if other is not answer]
        for spot in (spot for spot in answer.spots if spot.key != INVENTED):
            with_key = [other for other in others if any(s.key == spot.key for s in other.spots)]
            clear = [
                (false, twin)
                for false, twin in (pairs.false(answer, spot, with_key) if with_key else ())
                if false.stated and twin.premise.coverage >= _CLEAR_COVERAGE
            ]
            if clear:
                false, twin = random.Random(f"{topic.name} {number} {spot.key}{draw}").choice(clear)
                least = twin.stated_share * (0.6 + 0.3 * twin.premise.coverage)
                yield [Example(*false.texts, CONTRADICTED), Example(*twin.texts, at_least(least))]
        for pair in (pair for source in others for pair in pairs.true(answer, source)):
            is_close = not pair.stated and pair.premise.coverage >= _UNRELATED_COVERAGE
            if is_close and random.Random(f"close {pair.texts}{draw}").random() < _CLOSE_CALL_SHARE:
                yield [Example(*pair.texts, at_least(NEUTRAL.entailment))]


def claims_of(text: str, question: str = "") -> tuple[Span, ...]:
    return read_document(text, question).claims


def overlaps(span: Span, other: tuple[int, int]) -> bool:
    if span.start is None or span.end is None:
        return False
    return span.start < other[1] and other[0] < span.end


def most_alike(text: str, others: Sequence[str]) -> str:
    words = text.split()
    return max(others, key=lambda other: SequenceMatcher(None, words, other.split()).ratio())


def _planted(
    pairs: Pairs, answer: Answer, spot: Spot, sources: Sequence[Answer], draw: random.Random
) -> Iterator[Draft]:
    with_key = [source for source in sources if any(s.key == spot.key for s in source.spots)]
    refuted = next((two for two in pairs.false(answer, spot, with_key) if two[0].stated), None)
    if refuted:
        false, twin = refuted
        group = [Example(*false.texts, _REFUTED), _true(twin)]
        said, premise = false.stated[0], false.premise.text
        can_swap = premise.count(said.true) == 1 and spot.key in twin.keys
        if can_swap and draw.random() < _FALSE_PREMISE_SHARE:
            group.append(Example(premise.replace(said.true, said.false), twin.claim.text, _REFUTED))
        yield group
    elif draw.random() < _VERBATIM_SHARE:
        # Samples of one model often repeat a sentence but for one word.
        for false, twin in pairs.false(answer, spot, [answer]):
            if false.stated:
                yield [Example(*false.texts, CONTRADICTED), Example(*twin.texts, ENTAILED)]
    if draw.random() < _UNMENTIONED_SHARE:
        silent = [
            s for s in sources if s not in with_key and spot.true.lower() not in s.text.lower()
        ]
        for false, _ in pairs.false(answer, spot, silent[:1]):
            yield [Example(*false.texts, _FALSE_BUT_UNMENTIONED)]


def _invented(
    pairs: Pairs, answer: Answer, spot: Spot, sources: Sequence[Answer]
) -> Iterator[Draft]:
    """Against the premise that looks most like support."""
    if found := [false for false, _ in pairs.false(answer, spot, sources)]:
        yield [Example(*max(found, key=lambda pair: pair.premise.coverage).texts, NEUTRAL)]


def _true(pair: Pair) -> Example | Unlabelled:
    """One true answer never contradicts another, and stating a claim's facts is much support.

    The teacher finds the rest: it entails only where the premise says all that the claim does.
    """
    coverage = pair.premise.coverage
    if not pair.stated and coverage < _UNRELATED_COVERAGE:
        return Example(*pair.texts, NEUTRAL)
    least = pair.stated_share * (0.35 + 0.45 * coverage)
    return Unlabelled(
        *pair.texts, lambda verdict: uncontradicted(least + (1 - least) * verdict.entailment)
    )


def _keys(answer: Answer, claim: Span) -> frozenset[str]:
    return frozenset(s.key for s in answer.spots if s.true and overlaps(claim, s.true_span))


def _pair(claim: Span, premise: Premise, keys: frozenset[str], source: Answer) -> Pair:
    stated = tuple(
        spot
        for spot in source.spots
        if spot.key in keys and any(overlaps(p, spot.true_span) for p in premise.passages)
    )
    return Pair(claim, premise, keys, stated)
