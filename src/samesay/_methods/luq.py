"""LUQ and SelfCheck: NLI with a whole sample as the premise."""

from collections.abc import Sequence

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._methods.facts import Facts
from samesay._reading import Span


def luq(facts: Facts) -> float:
    doubts = []
    for anchor, answer in enumerate(facts.answers):
        sentences = () if answer.refuses else answer.sentences or answer.claims
        doubts.append(_doubt(facts, sentences, anchor).mean() if sentences else 1.0)
    return float(np.mean(doubts))


def luq_pairs(facts: Facts) -> int:
    return sum(len(answer.sentences) for answer in facts.answers) * (len(facts.answers) - 1)


def claim_doubt(facts: Facts) -> Floats:
    return _doubt(facts, facts.claims, 0)


def claim_pairs(facts: Facts) -> int:
    return len(facts.claims) * (len(facts.answers) - 1)


def _doubt(facts: Facts, hypotheses: Sequence[Span], anchor: int) -> Floats:
    """For each hypothesis, the mean over the other answers of c / (c + e). A refusal gives 1."""
    texts = [span.text for span in hypotheses]
    doubts = []
    for other, answer in enumerate(facts.answers):
        if other == anchor:
            continue
        doubt = np.full(len(texts), 1.0 if answer.refuses else 0.5)
        if not answer.refuses:
            verdicts = facts.whole_nli(texts, other).astype(float)
            decided = verdicts[:, ENTAILS] + verdicts[:, CONTRADICTS]
            np.divide(verdicts[:, CONTRADICTS], decided, out=doubt, where=decided > 0)
        doubts.append(doubt)
    mean: Floats = np.mean(doubts, axis=0)
    return mean
