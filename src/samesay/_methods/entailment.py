"""Short-form methods that rest on NLI between whole answers."""

import numpy as np

from samesay._arrays import ENTAILS, NEUTRAL, Floats, Ints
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
            features = facts.nli_features([(premise, text) for text in texts]).astype(float)
            features /= np.maximum(np.linalg.norm(features, axis=1, keepdims=True), 1e-12)
            closeness[i] = np.clip(features @ features[i], 0, 1)
        return answers.spread((closeness + closeness.T) / 2)

    return facts.once("nli-feature-affinity", compute)


def semantic_sets(facts: Facts) -> float:
    return len(np.unique(_groups(facts)))


def semantic_entropy(facts: Facts) -> float:
    shares = np.unique(_groups(facts), return_counts=True)[1] / len(facts.answers)
    return float(-(shares * np.log(shares)).sum())


def weighted_semantic_entropy(facts: Facts) -> float:
    by_group: dict[int, list[float]] = {}
    for group, answer in zip(_groups(facts), facts.answers, strict=True):
        if answer.logprobs:
            by_group.setdefault(group, []).append(float(np.mean(answer.logprobs)))
    if missing := sum(not answer.logprobs for answer in facts.answers):
        message = f"semantic-entropy-weighted leaves out answers without `logprobs`: {missing}"
        facts.warn("missing-logprobs", message)
    masses = np.array([np.logaddexp.reduce(logprobs) for logprobs in by_group.values()])
    # Length-normalised likelihoods can sum past 1, so each group takes its share of their total.
    return float(np.logaddexp.reduce(masses) - masses.mean())


def kernel_language_entropy(facts: Facts) -> float:
    verdicts = facts.answer_nli.argmax(axis=2)
    weights = (verdicts == ENTAILS) + 0.5 * (verdicts == NEUTRAL)
    answered = np.array([not answer.refuses for answer in facts.answers])
    graph = (weights + weights.T) * np.outer(answered, answered)
    values = np.linalg.eigvalsh(heat_kernel(graph, "unnormalised", _KLE_TIME) / len(graph))
    values = values[values > 1e-15]
    return max(0.0, float(-(values * np.log(values)).sum()))


def _groups(facts: Facts) -> Ints:
    """Connected components under entailment both ways, which no order of the answers changes."""
    entails = facts.answer_nli.argmax(axis=2) == ENTAILS
    groups = np.arange(len(entails))
    for i, j in np.argwhere(np.triu(entails & entails.T, 1)):
        groups[groups == groups[j]] = groups[i]
    return groups
