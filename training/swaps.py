"""Minimal edits of pairs that agree: one name or number is swapped in the claim, or in both texts.

Each wording appears with opposite targets, so neither text alone can give the verdict away.
"""

import random
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from samesay._evidence.lexicon import Lexicon
from samesay._evidence.retrieval import Query
from samesay._reading import Span
from samesay._reading.words import words_of
from training.chat import claims_of
from training.examples import NEUTRAL, Example, Group, Verdict, at_least
from training.public import grouped, read_rows
from training.topics import Topic

# Where the name was one of a list, its rival is only unmentioned.
_SWAPPED = Verdict(0.02, 0.14, 0.84)
_NAME = re.compile(r"\b[A-Z][\w’'-]*[a-z]\b(?: (?:[A-Z]\. )?[A-Z][\w-]*[a-z]\b)*")
_NUMBER = re.compile(r"(?<![\w.,:/-])\d{1,4}(?![\w:/]|[.,]\d)")
_LEAST_COVERAGE = 0.5
# A premise with under this share of the words of a claim says nothing of it.
_OFF_TOPIC = 0.15
_LONGEST_PAIR = 400
_OFF_TOPIC_SHARE = 0.5
_NEIGHBOURS = 12


class Agreeing(NamedTuple):
    premise: str
    claim: str
    coverage: float


def topic_swaps(topic: Topic, lexicon: Lexicon) -> Iterator[Group]:
    answers = [answer.text for answer in topic.answers]
    yield from _among(answers, answers, topic.question, lexicon, most=18)


def public_swaps(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    """Encyclopaedic text, from claims that their evidence supports."""
    for name in ("fm2", "factcg"):
        rows = [row for row in read_rows(data / f"support/{name}.jsonl") if row["correct"]]
        for same in grouped(rows, "source_id" if name == "fm2" else "response"):
            subject = same[0]["source_id"] if name == "fm2" else ""
            evidence = "\n\n".join(dict.fromkeys(row["context"][0] for row in same))
            claims = [row["response"] for row in same]
            yield from _among(claims, [evidence], subject, lexicon, most=2 * len(claims) - 1)


def with_asides(groups: Sequence[Group]) -> Iterator[Group]:
    """Adds to some contradicted claims a neighbour's premise, which is about something else."""
    draw = random.Random(0)
    for at, group in enumerate(groups):
        _, claim, target = group[0]
        terms = {word.term for word in words_of(claim)}
        asides = [
            premise
            for (premise, _, _), *_ in groups[max(at - _NEIGHBOURS, 0) : at]
            if len(terms & {word.term for word in words_of(premise)}) < _OFF_TOPIC * len(terms)
        ]
        is_chosen = asides and target.contradiction > 0.5 and draw.random() < _OFF_TOPIC_SHARE
        yield [*group, Example(draw.choice(asides), claim, NEUTRAL)] if is_chosen else group


def _among(
    answers: Sequence[str], sources: Sequence[str], subject: str, lexicon: Lexicon, most: int
) -> Iterator[Group]:
    """A swapped subject would make a claim about something else, which is no contradiction."""
    draw = random.Random(answers[0])
    text = "\n".join([*answers, *sources])
    # A word that also stands in lower case has its capital only from its place.
    names = [n for n in dict.fromkeys(_NAME.findall(text)) if _is_name(n, text, subject)]
    pairs = [
        pair
        for answer in answers
        for source in sources
        if source != answer
        for pair in _agreeing(
            claims_of(answer, subject), claims_of(source, subject), subject, lexicon
        )
    ]
    draw.shuffle(pairs)
    groups = {pair.claim: group for pair in pairs if (group := _swapped(pair, names, draw))}
    yield from list(groups.values())[:most]


def _is_name(name: str, text: str, subject: str) -> bool:
    first = name.split()[0]
    return (
        not any(word.lower() in subject.lower() for word in re.findall(r"\w{2,}", name))
        and not re.search(rf"\b{re.escape(first.lower())}\b", text)
        and bool(re.search(rf"[a-z,] {re.escape(name)}", text))
    )


def _agreeing(
    claims: Sequence[Span], passages: Sequence[Span], question: str, lexicon: Lexicon
) -> Iterator[Agreeing]:
    if not claims or not passages:
        return
    premises = Query(claims, question, lexicon).premises(passages)
    for claim, premise in zip(claims, premises, strict=True):
        is_short = len(premise.text) + len(claim.text) <= _LONGEST_PAIR
        if premise.coverage >= _LEAST_COVERAGE and is_short:
            yield Agreeing(premise.text, claim.text, premise.coverage)


def _swapped(pair: Agreeing, names: Sequence[str], draw: random.Random) -> Group | None:
    premise, claim = pair.premise, pair.claim
    own = [name for name in _NAME.findall(claim) if name in names and name in premise]
    numbers = [number for number in _NUMBER.findall(claim) if number in _NUMBER.findall(premise)]
    said = set(re.findall(r"\w+", f"{premise} {claim}"))
    if own and (not numbers or draw.random() < 0.75):
        old = draw.choice(own)
        rivals = [name for name in names if said.isdisjoint(re.findall(r"\w+", name))]
        rivals = [name for name in rivals if name.count(" ") == old.count(" ")] or rivals
    elif numbers:
        old = draw.choice(numbers)
        steps = range(-12, 13) if len(old) == 4 else range(-int(old) // 2, int(old) + 3)
        rivals = [str(int(old) + step) for step in steps if int(old) + step > 1]
        rivals = [rival for rival in rivals if rival not in said]
    else:
        return None
    if not rivals:
        return None
    new = draw.choice(rivals)
    other_premise, other_claim = (
        re.sub(rf"\b{re.escape(old)}\b", new, text) for text in (premise, claim)
    )
    if draw.random() < 0.5:
        premise, other_premise, claim, other_claim = other_premise, premise, other_claim, claim
    return [
        Example(other_premise, claim, _SWAPPED),
        Example(premise, claim, at_least(pair.coverage**2)),
    ]
