"""Compares JSON answers by path and value."""

from typing import TYPE_CHECKING

from samesay._evidence.answers import Answer
from samesay._reading.leaves import leaf_value_text

if TYPE_CHECKING:
    from samesay._evidence.facts import Facts

# A string with this many terms is free text, which is never the same to the letter.
_FREE_TEXT = 5


def leaf_agreement(facts: "Facts", value: object, other: object) -> float:
    first, second = (" ".join(leaf_value_text(v).casefold().split()) for v in (value, other))
    if first == second:
        return 1.0
    own, said = facts.terms(first), facts.terms(second)
    if len(own.all) < _FREE_TEXT or own.negated != said.negated or own.values - said.values:
        return 0.0
    return len(own.all & said.all) / len(own.all)


def leaves_agreement(facts: "Facts", first: Answer, second: Answer) -> list[float]:
    """One value for each path that either answer has."""
    shared = sorted(first.leaves.keys() & second.leaves.keys())
    lone = len(first.leaves.keys() ^ second.leaves.keys())
    values = ((first.leaves[path].value, second.leaves[path].value) for path in shared)
    return [leaf_agreement(facts, *pair) for pair in values] + [0.0] * lone
