"""Short-form methods that rest on NLI between whole answers."""

from collections.abc import Sequence

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, NEUTRAL, Floats, Ints, unit
from samesay._evidence.answers import Answer
from samesay._methods.distinct import distinct_answers
from samesay._methods.facts import Facts
from samesay._methods.spectral import heat_kernel

_KLE_TIME = 0.3


def nli_affinity(facts: Facts) -> Floats:
    entails = facts.answer_nli[:, :, ENTAILS].astype(float)
    affinity: Floats = (entails + entails.T) / 2
    return affinity


def nli_feature_affinity(facts: Facts) -> Floats:
    def compute() -> Floats:
        answers = distinct_answers(facts)
        texts = [facts.with_question(text) for text in answers.texts]
        closeness = np.ones((len(texts), len(texts)))
        for i, premise in enumerate(texts if len(texts) > 1 else ()):
            features = unit(facts.nli_features([(premise, text) for text in texts]).astype(float))
            closeness[i] = np.clip(features @ features[i], 0, 1)
        return answers.spread((closeness + closeness.T) / 2)

    return facts.once("nli-feature-affinity", compute)


def non_contradiction(facts: Facts) -> float:
    return float(against_response(facts, facts.answers[1:])[:, CONTRADICTS].mean())


def against_response(facts: Facts, samples: Sequence[Answer]) -> Floats:
    """Each sample's verdict on the response, as the mean of both directions.

    A copy entails it. A refusal contradicts it, so that declining never reads as agreement.
    """
    own = facts.with_question(facts.response.text)
    verdicts = np.zeros((len(samples), 3))
    asked = {}
    for i, sample in enumerate(samples):
        if sample.refuses or sample.text == facts.response.text:
            verdicts[i, CONTRADICTS if sample.refuses else ENTAILS] = 1
        else:
            asked[i] = facts.with_question(sample.text)
    pairs = [pair for text in asked.values() for pair in ((own, text), (text, own))]
    verdicts[list(asked)] = facts.classify(pairs).reshape(-1, 2, 3).mean(axis=1)
    return verdicts


def response_pairs(facts: Facts) -> int:
    return 2 * (len(distinct_answers(facts).texts) - 1)


def semantic_sets(facts: Facts) -> float:
    return len(np.unique(meanings(facts)))


def semantic_entropy(facts: Facts) -> float:
    shares = np.unique(meanings(facts), return_counts=True)[1] / len(facts.answers)
    return float(-(shares * np.log(shares)).sum())


def kernel_language_entropy(facts: Facts) -> float:
    verdicts = facts.answer_nli.argmax(axis=2)
    weights = (verdicts == ENTAILS) + 0.5 * (verdicts == NEUTRAL)
    answered = np.array([not answer.refuses for answer in facts.answers])
    graph = (weights + weights.T) * np.outer(answered, answered)
    values = np.linalg.eigvalsh(heat_kernel(graph, "unnormalised", _KLE_TIME) / len(graph))
    values = values[values > 1e-15]
    return max(0.0, float(-(values * np.log(values)).sum()))


def meanings(facts: Facts) -> Ints:
    """Connected components under entailment both ways, which no order of the answers changes."""
    entails = facts.answer_nli.argmax(axis=2) == ENTAILS
    groups = np.arange(len(entails))
    for i, j in np.argwhere(np.triu(entails & entails.T, 1)):
        groups[groups == groups[j]] = groups[i]
    return groups
