"""Recipe 1's risk of a claim. No feature rises when a sample that agrees is added."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from samesay._arrays import Floats
from samesay._evidence.answers import Answers
from samesay._evidence.grid import Grid
from samesay._evidence.inference import Inference
from samesay._reading.words import Terms, merged
from samesay._risk.assessment import Assessment
from samesay._risk.shares import REFUSAL_DOUBT, share
from samesay._weights import Weights

# Even a claim that every sample supports may be false, so its ceiling stays above zero.
_MOST_TRUST = 0.8


def assess(answers: Answers, grid: Grid, inference: Inference, weights: Weights) -> Assessment:
    terms, drawn = inference.terms, answers.drawn
    asked = terms(answers.question).all
    own, *said = (
        merged(terms(clause.text) for clause in answer.clauses)
        for answer in (answers.response, *answers.samples)
    )
    doubts = np.where(grid.refuses, REFUSAL_DOUBT, grid.contradicts)
    entailed = share(grid.entails, drawn)
    contradicted = share(doubts, drawn, absent=REFUSAL_DOUBT)
    everywhere = np.ones(len(entailed))
    values = [terms(claim.text).values - asked for claim in answers.response.claims]
    features = {
        "contradicted_over_supported": contradicted / (contradicted + entailed),
        "leaning_against": share(grid.leaning, drawn, absent=1.0),
        "lone_value": _lone_values(values, said, drawn),
        "answer_contradicted": everywhere * np.sqrt(contradicted.mean()),
        "answer_scatter": everywhere * _scatter(own, said, asked) * np.sqrt(1 - entailed.mean()),
    }
    # What the samples say of a claim itself limits how far the rest of the answer can move it.
    bounds = share(grid.contradicts, drawn) ** 2, 1 - _MOST_TRUST * entailed**2
    return Assessment(weights.claim.probability(features).clip(*bounds))


def _lone_values(values: Sequence[frozenset[str]], said: Sequence[Terms], drawn: int) -> Floats:
    """How rarely the samples repeat the rarest number or date of each claim."""
    counts = Counter(term for terms in said for term in terms.all)
    fewest = (min((counts[term] for term in own), default=drawn) for own in values)
    return np.array([(1 - count / drawn) ** 3 for count in fewest])


def _scatter(own: Terms, said: Sequence[Terms], asked: frozenset[str]) -> float:
    """Names and values that the samples bring in anew, against those that they repeat."""
    new = len(frozenset().union(*(terms.specifics for terms in said)) - own.all - asked)
    repeated = sum(len(own.specifics & terms.all - asked) for terms in said)
    return (new + 1) / (new + repeated + 2)
