"""Whether two short answers mean the same, as release 0.1.0 decided it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from samesay._arrays import ENTAILS
from samesay._evidence.answers import Answer, Answers, with_question
from samesay._evidence.grid import Grid
from samesay._evidence.inference import Inference
from samesay._reading.leaves import leaf_value_text
from samesay._reading.words import Terms, values_clash
from samesay._results import Group
from samesay._values import value_kind

TermsOf = Callable[[str], Terms]

_SPECIFIC_WEIGHT = 3.0
# A string with this many terms is free text, which is never the same to the letter.
_FREE_TEXT = 5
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


_SAME, _DIFFERENT = Likeness(1.0, 1.0, True), Likeness(0.0, 0.0, True)


def weigh_whole(
    anchor: Answer, others: Sequence[Answer], question: str, inference: Inference, gate: str
) -> Grid:
    """How far each of the others agrees with the anchor, taken as one claim.

    Each value depends on its own pair of answers alone, so the order of samples cannot matter.
    """
    distinct = {other.text: other for other in others if not other.refuses}
    alike = {t: _compare(anchor, other, question, inference.terms) for t, other in distinct.items()}
    meanings = {text: likeness.meaning for text, likeness in alike.items()}
    if gate != "words":
        unsure = _worth_asking(anchor.text, alike, inference, gate)
        # The longer answer is the premise: adding detail is not disagreeing.
        pairs = [sorted((anchor.text, text), key=lambda t: (-len(t), t)) for text in unsure]
        asked = [(with_question(question, a), with_question(question, b)) for a, b in pairs]
        meanings.update(zip(unsure, inference.classify(asked)[:, ENTAILS], strict=True))
    meaning = np.array([[0.0 if other.refuses else meanings[other.text] for other in others]])
    return Grid(
        entails=meaning,
        contradicts=1 - meaning,
        leaning=1 - meaning,
        overlap=np.array([[0.0 if o.refuses else alike[o.text].overlap for o in others]]),
        estimated=np.zeros(meaning.shape, dtype=bool),
        refuses=np.array([other.refuses for other in others], dtype=bool),
    )


def meaning_groups(answers: Answers, grid: Grid, inference: Inference) -> tuple[Group, ...]:
    """Largest first. The response's group is the one that `risk` counts; a refusal is in none."""
    own, rest = _split(answers.samples, grid.entails[0] > 0.5)
    groups = [_group([answers.response, *own], has_response=True)]
    counts = Counter(answer.text for answer in rest)
    rest.sort(key=lambda answer: (-counts[answer.text], len(answer.text), answer.text))
    while rest:
        leader = rest.pop(0)
        by_words = weigh_whole(leader, rest, answers.question, inference, "words")
        members, rest = _split(rest, by_words.entails[0] > 0.5)
        groups.append(_group([leader, *members], has_response=False))
    return tuple(sorted(groups, key=lambda group: -group.count))


def leaf_agreement(value: object, other: object, terms: TermsOf) -> float:
    """How far two values of JSON answers agree."""
    first, second = (" ".join(leaf_value_text(v).casefold().split()) for v in (value, other))
    if first == second:
        return 1.0
    own, said = terms(first), terms(second)
    if len(own.all) < _FREE_TEXT or own.negated != said.negated or own.values - said.values:
        return 0.0
    return len(own.all & said.all) / len(own.all)


def _split(answers: Sequence[Answer], agrees: Iterable[bool]) -> tuple[list[Answer], list[Answer]]:
    inside: list[Answer] = []
    outside: list[Answer] = []
    for answer, is_inside in zip(answers, agrees, strict=True):
        if not answer.refuses:
            (inside if is_inside else outside).append(answer)
    return inside, outside


def _group(members: Sequence[Answer], *, has_response: bool) -> Group:
    counts = Counter(member.text for member in members)
    text = min(counts, key=lambda text: (-counts[text], len(text), text))
    return Group(text, len(members), has_response)


def _worth_asking(
    anchor: str, alike: dict[str, Likeness], inference: Inference, gate: str
) -> list[str]:
    if gate != "cascade":
        # Every pair, but for those that are the same, or that differ in a value, a sign or a leaf.
        return [
            text
            for text, likeness in alike.items()
            if not likeness.is_plain or likeness.overlap < likeness.meaning == 1
        ]
    unsure = [text for text, likeness in alike.items() if not likeness.is_plain]
    if not unsure:
        return []
    vectors = inference.embed([anchor, *unsure])
    stance = _stance(anchor) is not None
    return [
        text
        for text, cosine in zip(unsure, vectors[1:] @ vectors[0], strict=True)
        if cosine >= _MAYBE_SYNONYMS or stance != (_stance(text) is not None)
    ]


def _compare(first: Answer, second: Answer, question: str, terms: TermsOf) -> Likeness:
    if first.leaves and second.leaves:
        shared = sorted(first.leaves.keys() & second.leaves.keys())
        values = ((first.leaves[path].value, second.leaves[path].value) for path in shared)
        leaves = [leaf_agreement(*pair, terms) for pair in values]
        leaves += [0.0] * len(first.leaves.keys() ^ second.leaves.keys())
        return _SAME if min(leaves) == 1 else Likeness(float(np.mean(leaves)), min(leaves), True)
    if _bare(first.text) == _bare(second.text):
        return _SAME
    stances = _stance(first.text), _stance(second.text)
    if None not in stances:
        return _SAME if stances[0] == stances[1] else _DIFFERENT
    one, two = terms(first.text), terms(second.text)
    if one.negated != two.negated or not one.all or not two.all:
        return Likeness(0.0, 0.0, False)
    # NLI can neither do algebra nor read code, so there any difference counts.
    signs = _signs(first.text), _signs(second.text)
    if all(signs) and (signs[0] != signs[1] or not _in_order(one, two, one.all & two.all)):
        return _DIFFERENT
    likeness = _compare_terms(one, two, question, terms(question).all)
    if "code" in (first.kind, second.kind):
        return Likeness(likeness.overlap, 0.0, True)
    return likeness


def _compare_terms(one: Terms, two: Terms, question: str, asked: frozenset[str]) -> Likeness:
    own, said = one.all - asked, two.all - asked
    # The question's words are the answer when it offers a choice, or when there are no others.
    is_choice = bool(one.all & asked - two.all and two.all & asked - one.all)
    is_echo = not own or not said
    if is_echo or (is_choice and _OFFERS_CHOICE.search(question)):
        own, said = one.all, two.all

    def size(terms: frozenset[str]) -> float:
        return len(terms) + (_SPECIFIC_WEIGHT - 1) * len(terms & (one.values | two.values))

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
