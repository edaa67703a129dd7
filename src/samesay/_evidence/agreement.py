"""Whether two short answers mean the same: by their words where that is plain, else by NLI."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from samesay._arrays import ENTAILS, Floats
from samesay._evidence.answers import Answer
from samesay._evidence.data import leaves_agreement
from samesay._evidence.matching import SPECIFIC_WEIGHT
from samesay._reading.words import Terms, values_clash
from samesay._values import value_kind

if TYPE_CHECKING:
    from samesay._evidence.facts import Facts

# Answers with no word in common are worth asking NLI about from this cosine up.
_MAYBE_SYNONYMS = 0.62
_STANCE = re.compile(r"(?:(yes|true)|no|false)(?:$|[,.!;:]| [-–—])", re.IGNORECASE)
_OFFERS_CHOICE = re.compile(r"\b(?:or|vs|versus|choose|classify|options?|select)\b|\bB[).:]", re.I)
# Spacing and LaTeX's decoration. A space between two words or digits does mean something.
_LAYOUT = re.compile(r"(?<!\w)\s|\s(?!\w)|\$(?![\d.,]+$)|\\[,!]|\\(?:left|right)\b|\.$")
_OPERATOR = re.compile(r"[=^\\+*<>]|(?<![^\W\d_]{2})(?<!\d{4})[-/](?![^\W\d_]{2})")
_LONGEST_FORMULA = 40


@dataclass(frozen=True)
class Likeness:
    """`overlap` is in words and `meaning` in sense. `is_plain` if no model could tell more."""

    overlap: float
    meaning: float
    is_plain: bool


@dataclass(frozen=True)
class Agreement:
    """One value from 0 to 1 for each other answer."""

    overlap: Floats
    meaning: Floats


_SAME, _DIFFERENT = Likeness(1.0, 1.0, True), Likeness(0.0, 0.0, True)


def agreement(facts: "Facts", anchor: Answer, others: Sequence[Answer], *, ask: bool) -> Agreement:
    """How far each of the others agrees with the anchor. NLI is used only if `ask` allows it.

    Each value depends on its own pair of answers alone, so the order of samples cannot matter.
    """
    distinct = {other.text: other for other in others if not other.refuses}
    alike = {text: _compare(facts, anchor, other) for text, other in distinct.items()}
    meanings = {text: likeness.meaning for text, likeness in alike.items()}
    if ask and facts.options.gate != "words":
        unsure = _worth_asking(facts, anchor.text, alike)
        # The longer answer is the premise: adding detail is not disagreeing.
        pairs = [sorted((anchor.text, text), key=lambda t: (-len(t), t)) for text in unsure]
        asked = [(facts.with_question(long), facts.with_question(short)) for long, short in pairs]
        meanings.update(zip(unsure, facts.classify(asked)[:, ENTAILS], strict=True))
    return Agreement(
        overlap=np.array([0.0 if o.refuses else alike[o.text].overlap for o in others]),
        meaning=np.array([0.0 if o.refuses else meanings[o.text] for o in others]),
    )


def _worth_asking(facts: "Facts", anchor: str, alike: dict[str, Likeness]) -> list[str]:
    if facts.options.gate != "cascade":
        # Every pair, but for those that are the same, or that differ in a value, a sign or a leaf.
        return [
            text
            for text, likeness in alike.items()
            if not likeness.is_plain or likeness.overlap < likeness.meaning == 1
        ]
    unsure = [text for text, likeness in alike.items() if not likeness.is_plain]
    if not unsure:
        return []
    vectors = facts.embed([anchor, *unsure])
    stance = _stance(anchor) is not None
    return [
        text
        for text, cosine in zip(unsure, vectors[1:] @ vectors[0], strict=True)
        if cosine >= _MAYBE_SYNONYMS or stance != (_stance(text) is not None)
    ]


def _compare(facts: "Facts", first: Answer, second: Answer) -> Likeness:
    if first.leaves and second.leaves:
        leaves = leaves_agreement(facts, first, second)
        return _SAME if min(leaves) == 1 else Likeness(float(np.mean(leaves)), min(leaves), True)
    if _bare(first.text) == _bare(second.text):
        return _SAME
    stances = _stance(first.text), _stance(second.text)
    if None not in stances:
        return _SAME if stances[0] == stances[1] else _DIFFERENT
    one, two = facts.terms(first.text), facts.terms(second.text)
    if one.negated != two.negated or not one.all or not two.all:
        return Likeness(0.0, 0.0, False)
    # NLI can neither do algebra nor read code, so there any difference counts.
    signs = _signs(first.text), _signs(second.text)
    if all(signs) and (signs[0] != signs[1] or not _in_order(one, two, one.all & two.all)):
        return _DIFFERENT
    likeness = _compare_terms(facts, one, two)
    if "code" in (first.kind, second.kind):
        return Likeness(likeness.overlap, 0.0, True)
    return likeness


def _compare_terms(facts: "Facts", one: Terms, two: Terms) -> Likeness:
    asked = facts.terms(facts.question).all
    own, said = one.all - asked, two.all - asked
    # The question's words are the answer when it offers a choice, or when there are no others.
    is_choice = bool(one.all & asked - two.all and two.all & asked - one.all)
    is_echo = not own or not said
    if is_echo or (is_choice and _OFFERS_CHOICE.search(facts.question)):
        own, said = one.all, two.all

    def size(terms: frozenset[str]) -> float:
        return len(terms) + (SPECIFIC_WEIGHT - 1) * len(terms & (one.values | two.values))

    shared = size(own & said)
    contained = shared / min(size(own), size(said))
    overlap = shared / size(own | said)
    if values_clash(own & one.values, said & two.values):
        return Likeness(overlap, 0.0, True)
    in_order = _in_order(one, two, own & said)
    if own == said and in_order:
        return _SAME
    if contained == 1:
        return Likeness(overlap, 1.0 if in_order else 0.75, in_order and not is_echo)
    has_rival_names = bool(own & one.specifics - said and said & two.specifics - own)
    return Likeness(overlap, contained**2 / (2 if has_rival_names else 1), False)


def _in_order(one: Terms, two: Terms, shared: frozenset[str]) -> bool:
    """Order tells "A beat B" from "B beat A". The parts of a date may stand in any order."""
    ordered = {term for term in shared if value_kind(term) not in ("year", "month", "day")}
    return [t for t in one.order if t in ordered] == [t for t in two.order if t in ordered]


def _bare(text: str) -> str:
    return _LAYOUT.sub("", text.casefold())


def _stance(text: str) -> bool | None:
    """True for an answer that opens with yes, False for no."""
    found = _STANCE.match(text)
    return None if found is None else bool(found[1])


def _signs(text: str) -> list[str]:
    """The operators of a short formula, such as "x - 1" or "1/2". Terms leave some of them out."""
    return _OPERATOR.findall(_bare(text)) if len(text) < _LONGEST_FORMULA else []
