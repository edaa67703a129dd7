"""Methods that read the generating model's token probabilities."""

import math
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, NEUTRAL
from samesay._evidence.answers import Answer
from samesay._methods.entailment import against_response, meanings
from samesay._methods.facts import Facts

_LARGEST_EXPONENT = 700


def perplexity(facts: Facts) -> float:
    return math.exp(min(-_mean_logprob(facts.response), _LARGEST_EXPONENT))


def min_token_probability(facts: Facts) -> float:
    return -min(_logprobs(facts.response))


def sequence_probability(facts: Facts) -> float:
    """As a logarithm, since the probability of any long answer rounds to 0."""
    return -math.fsum(_logprobs(facts.response))


def monte_carlo_probability(facts: Facts) -> float:
    answers = _with_logprobs(facts, facts.answers, "monte-carlo-probability")
    return 1 - fmean(math.exp(_mean_logprob(answer)) for answer in answers)


def semantic_density(facts: Facts) -> float:
    copies: dict[str, list[Answer]] = {}
    for sample in _with_logprobs(facts, facts.answers[1:], "semantic-density"):
        copies.setdefault(sample.text, []).append(sample)
    likelihoods = np.array([fmean(map(_mean_logprob, same)) for same in copies.values()])
    verdicts = against_response(facts, [same[0] for same in copies.values()])
    kernel = 1 - verdicts[:, CONTRADICTS] - verdicts[:, NEUTRAL] / 2
    return 1 - float(np.average(kernel, weights=np.exp(likelihoods - likelihoods.max())))


def cocoa(facts: Facts) -> float:
    similarities = against_response(facts, facts.answers[1:])[:, ENTAILS]
    return sequence_probability(facts) * float(1 - similarities.mean())


def weighted_semantic_entropy(facts: Facts) -> float:
    groups = dict(zip(facts.answers, meanings(facts), strict=True))
    by_group: dict[int, list[float]] = {}
    for answer in _with_logprobs(facts, facts.answers, "semantic-entropy-weighted"):
        by_group.setdefault(groups[answer], []).append(_mean_logprob(answer))
    masses = np.array([np.logaddexp.reduce(logprobs) for logprobs in by_group.values()])
    # Length-normalised likelihoods can sum past 1, so each group takes its share of their total.
    return float(np.logaddexp.reduce(masses) - masses.mean())


def _with_logprobs(facts: Facts, answers: Sequence[Answer], method: str) -> list[Answer]:
    if missing := sum(not answer.logprobs for answer in answers):
        facts.warn("missing-logprobs", f"{method} leaves out answers without `logprobs`: {missing}")
    return [answer for answer in answers if answer.logprobs]


def _logprobs(answer: Answer) -> Sequence[float]:
    assert answer.logprobs
    return answer.logprobs


def _mean_logprob(answer: Answer) -> float:
    return float(np.mean(_logprobs(answer)))
