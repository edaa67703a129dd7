"""`risk`: a logistic model over a few features of the shared facts.

No feature rises when a sample that agrees is added, and no weight is negative.
"""

from samesay._arrays import Floats
from samesay._evidence import Facts
from samesay._methods.risk.answer import answer_features
from samesay._methods.risk.claim import claim_features, risk_bounds


def claim_risks(facts: Facts) -> Floats:
    support = facts.evidence()
    fitted = facts.weights.claim.probability(claim_features(facts, support))
    return fitted.clip(*risk_bounds(facts, support))


def answer_risk(facts: Facts) -> float:
    return float(facts.weights.answer.probability(answer_features(facts)))
