"""The features of a claim. Each lies between 0 and 1, and higher is worse."""

from collections import Counter

import numpy as np

from samesay._arrays import Floats
from samesay._evidence import Facts
from samesay._evidence.support import Support
from samesay._methods.risk.shares import share

# A sample that declines to answer casts more doubt than one that only leaves the claim out.
_REFUSAL_DOUBT = 0.5
# Even a claim that every sample supports may be false, so its ceiling stays above zero.
_MOST_TRUST = 0.8


def claim_features(facts: Facts, support: Support) -> dict[str, Floats]:
    samples = len(facts.samples)
    doubts = np.where(support.found.refuses, _REFUSAL_DOUBT, support.contradicts)
    entailed = share(support.entails, samples)
    contradicted = share(doubts, samples, absent=_REFUSAL_DOUBT)
    everywhere = np.ones(len(entailed))
    return {
        "contradicted_over_supported": contradicted / (contradicted + entailed),
        "leaning_against": share(support.leaning, samples, absent=1.0),
        "lone_value": _lone_values(facts),
        "answer_contradicted": everywhere * np.sqrt(contradicted.mean()),
        "answer_scatter": everywhere * _scatter(facts) * np.sqrt(1 - entailed.mean()),
    }


def risk_bounds(facts: Facts, support: Support) -> tuple[Floats, Floats]:
    """What the samples say of a claim itself limits how far the rest of the answer can move it."""
    samples = len(facts.samples)
    least = share(support.contradicts, samples) ** 2
    return least, 1 - _MOST_TRUST * share(support.entails, samples) ** 2


def _lone_values(facts: Facts) -> Floats:
    """How rarely the samples repeat the rarest number or date of each claim."""
    asked = facts.terms(facts.question).all
    counts = Counter(term for sample in facts.answers[1:] for term in facts.terms_in(sample).all)

    def rarity(terms: frozenset[str]) -> float:
        fewest = min((counts[term] for term in terms - asked), default=len(facts.samples))
        return (1 - fewest / len(facts.samples)) ** 3

    return np.array([rarity(facts.terms(claim.text).values) for claim in facts.claims])


def _scatter(facts: Facts) -> float:
    """Names and values that the samples bring in anew, against those of the response they repeat.

    A model that knows its subject draws on one stock of facts. One that does not invents a new
    stock each time.
    """
    asked = facts.terms(facts.question).all
    own = facts.terms_in(facts.response)
    said = [facts.terms_in(sample) for sample in facts.answers[1:]]
    new = len(frozenset().union(*(terms.specifics for terms in said)) - own.all - asked)
    repeated = sum(len(own.specifics & terms.all - asked) for terms in said)
    return (new + 1) / (new + repeated + 2)
