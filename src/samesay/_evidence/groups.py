"""The distinct meanings among short answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from samesay._evidence.agreement import agreement
from samesay._evidence.answers import Answer
from samesay._results import Group

if TYPE_CHECKING:
    from samesay._evidence.facts import Facts


def meaning_groups(facts: "Facts") -> tuple[Group, ...]:
    """Largest first. The response's group is the one that `risk` counts; a refusal is in none."""
    own, rest = _split(facts.answers[1:], facts.agreement.meaning > 0.5)
    groups = [_group([facts.response, *own], has_response=True)]
    counts = Counter(answer.text for answer in rest)
    rest.sort(key=lambda answer: (-counts[answer.text], len(answer.text), answer.text))
    while rest:
        leader = rest.pop(0)
        members, rest = _split(rest, agreement(facts, leader, rest, ask=False).meaning > 0.5)
        groups.append(_group([leader, *members], has_response=False))
    return tuple(sorted(groups, key=lambda group: -group.count))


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
