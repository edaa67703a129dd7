"""The risk of each claim of a long answer, and of the answer holding anything false.

No feature rises when a sample that repeats the response is added, and no weight is negative.
"""

from collections import Counter

import numpy as np

from samesay._arrays import Bools, Floats
from samesay._evidence.answers import Answers
from samesay._evidence.grid import Grid, WordSupport
from samesay._evidence.inference import Inference
from samesay._evidence.parts import omission
from samesay._risk.assessment import Assessment
from samesay._risk.doubts import findings
from samesay._risk.shares import REFUSAL_DOUBT, share
from samesay._weights import Weights

# Even a claim that every sample supports may be false, so its ceiling stays above zero.
_MOST_TRUST = 0.8
# Scatter counts in full from this many other answers: a few may differ by chance.
_ENOUGH_ANSWERS = 10


def assess(answers: Answers, grid: Grid, inference: Inference, weights: Weights) -> Assessment:
    features = claim_features(answers, grid, inference)
    lowest, highest = risk_bounds(answers, grid)
    risks = weights.claim.probability(features).clip(lowest, highest)
    risk_any = max(float(weights.any_claim.probability(any_features(risks))), float(risks.max()))
    if lacking := omission(answers):
        risk_any = max(risk_any, lacking.risk)
        features["lowest_risk_any"] = np.full(len(risks), lacking.risk)
    features |= {"lowest_risk": lowest, "highest_risk": highest}
    return Assessment(risks, risk_any, findings(answers, grid, risks, inference), features)


def claim_features(answers: Answers, grid: Grid, inference: Inference) -> dict[str, Floats]:
    drawn, asked = answers.drawn, {word.term for word in inference.words(answers.question)}
    against = np.where(grid.refuses, REFUSAL_DOUBT, grid.contradicts)
    entailed = share(grid.entails, drawn)
    contradicted = share(against, drawn, absent=REFUSAL_DOUBT)
    # The judge errs mostly where it is unsure, or where the premise is about something else.
    firm = (against**2 * np.sqrt(grid.overlap) * ~grid.estimated).sum(axis=1)
    firm += REFUSAL_DOUBT**2 * (drawn - len(answers.samples))
    confirmed = grid.entails * np.array([_literal_support(own, asked) for own in grid.words])
    scatter = _scatter(answers, asked, inference) * np.sqrt(1 - entailed.mean())
    return {
        "firmly_contradicted": firm / (firm + grid.entails.sum(axis=1) + 0.5),
        "contradicted": contradicted,
        "lone_value": np.array([_lone_value(own, asked, drawn) for own in grid.words]),
        "unseen_specifics": np.array([_unseen_specifics(own, asked) for own in grid.words]),
        "unconfirmed_in_scatter": scatter * (1 - np.log(share(confirmed, drawn)) / 2),
    }


def risk_bounds(answers: Answers, grid: Grid) -> tuple[Floats, Floats]:
    """What the samples say of a claim itself limits how far the rest of the answer can move it."""
    contradicted, entailed = (share(v, answers.drawn) for v in (grid.contradicts, grid.entails))
    return contradicted**2, 1 - _MOST_TRUST * entailed**2


def any_features(risks: Floats) -> dict[str, float]:
    """Claims fail together, so their chances cannot simply be multiplied."""
    worst = float(np.clip(risks.max(), 1e-6, 1 - 1e-6))
    return {
        "worst_claim": float(np.log(worst / (1 - worst))),
        "expected_false": float(np.log1p(risks.sum())),
        "share_false": float(risks.mean()),
    }


def _literal_support(support: WordSupport, asked: set[str]) -> Floats:
    """For each sample, how far it has the claim's own words. The judge forgives too much."""
    is_asked = np.array([word.term in asked for word in support.words], bool)
    is_specific = _is_specific(support, asked)
    weights = np.where(is_asked, 0.1, np.where(is_specific, 3.0, 1.0))
    held = (weights @ support.near**2 + 1e-9) / (weights.sum() + 1e-9)
    literal: Floats = held * np.where((support.anywhere[is_specific] >= 1).all(axis=0), 1, 0.3)
    return literal


def _is_specific(support: WordSupport, asked: set[str]) -> Bools:
    own = (word.kind in ("name", "value") and word.term not in asked for word in support.words)
    return np.fromiter(own, bool)


def _lone_value(support: WordSupport, asked: set[str], drawn: int) -> float:
    """How rarely the samples repeat the claim's rarest number or date."""
    values = [word.kind == "value" and word.term not in asked for word in support.words]
    fewest = (support.anywhere[np.array(values, bool)] >= 1).sum(axis=1).min(initial=drawn)
    return float(1 - fewest / drawn) ** 3


def _unseen_specifics(support: WordSupport, asked: set[str]) -> float:
    """The names and values that no sample has. Silence is suspect only for a specific claim."""
    seen = support.anywhere[_is_specific(support, asked)].max(axis=1, initial=0)
    return float(np.log1p((1 - seen).sum()))


def _scatter(answers: Answers, asked: set[str], inference: Inference) -> float:
    """The chance that a name or value of one distinct answer is missing from another.

    A model that knows its subject draws on the same facts each time. One that does not invents
    new ones.
    """
    distinct = {answer.raw: answer for answer in (answers.response, *answers.samples)}
    said: Counter[str] = Counter()
    specifics: Counter[str] = Counter()
    for answer in distinct.values():
        words = [word for clause in answer.clauses for word in inference.words(clause.text)]
        said.update({word.term for word in words})
        specifics.update({word.term for word in words if word.kind in ("name", "value")} - asked)
    others = len(distinct) - 1
    repeated = sum(count * (said[term] - 1) for term, count in specifics.items()) / max(others, 1)
    return (1 - (repeated + 0.5) / (specifics.total() + 1)) * min(others / _ENOUGH_ANSWERS, 1)
