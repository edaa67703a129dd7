"""What the judge learns from: a premise, a hypothesis and the verdict that it should give."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from samesay._arrays import Floats


class Verdict(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Example(NamedTuple):
    premise: str
    hypothesis: str
    target: Verdict


class Unlabelled(NamedTuple):
    """Its target is the teacher's verdict, after `correct` has added what we know."""

    premise: str
    hypothesis: str
    correct: Callable[[Verdict], Verdict]


# Examples that differ in one thing. They share a batch, so all else cancels in their gradient.
Group = Sequence[Example]
Draft = Sequence[Example | Unlabelled]

# No label is certain, and a judge that is trained towards certainty ranks its doubts badly.
ENTAILED = Verdict(0.94, 0.05, 0.01)
PARTLY_ENTAILED = Verdict(0.45, 0.53, 0.02)
NEUTRAL = Verdict(0.03, 0.95, 0.02)
CONTRADICTED = Verdict(0.01, 0.05, 0.94)
# A label for a whole document holds less surely for the passages that were chosen from it.
IN_CONFLICT = Verdict(0.04, 0.21, 0.75)


def at_least(entailment: float) -> Verdict:
    """A partial label: no contradiction, and this much entailment or what the student sees."""
    return Verdict(entailment, math.nan, 0.01)


def uncontradicted(entailment: float) -> Verdict:
    entailment = min(max(entailment, NEUTRAL.entailment), ENTAILED.entailment)
    return Verdict(entailment, 0.99 - entailment, 0.01)


def labelled(
    drafts: Iterable[Draft], teacher: Callable[[Sequence[tuple[str, str]]], Floats]
) -> list[Group]:
    """The teacher costs as much as training does, so it sees only what has no label."""
    drafts = list(drafts)
    pairs = [item[:2] for draft in drafts for item in draft if isinstance(item, Unlabelled)]
    verdicts = (Verdict(*row) for row in teacher(pairs).tolist())
    return [
        [
            item if isinstance(item, Example) else Example(*item[:2], item.correct(next(verdicts)))
            for item in draft
        ]
        for draft in drafts
    ]
