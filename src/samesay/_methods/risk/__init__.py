"""The fitted `risk`."""

from collections import Counter

from samesay._arrays import Floats
from samesay._evidence import Facts
from samesay._results import Group
from samesay._text.words import terms_of


def claim_risks(facts: Facts) -> Floats:
    risks: Floats = 1 - (facts.evidence().entails.sum(axis=1) + 0.5) / (len(facts.samples) + 1)
    return risks


def answer_risk(facts: Facts) -> float:
    asked = terms_of(facts.question).all
    own, *others = (terms_of(a.text).all - asked or {a.text.casefold()} for a in facts.answers)
    agreement = sum(len(own & other) / len(own | other) for other in others)
    return 1 - (agreement + 0.5) / (len(facts.samples) + 1)


def groups(facts: Facts) -> tuple[Group, ...]:
    counts = Counter(answer.text for answer in facts.answers if not answer.refuses)
    return tuple(Group(t, n, t == facts.response.text) for t, n in counts.most_common())
