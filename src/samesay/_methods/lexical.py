"""Methods that need words alone."""

import math
from collections import Counter
from itertools import combinations

import numpy as np

from samesay._arrays import Floats
from samesay._methods.distinct import distinct_answers
from samesay._methods.facts import Facts
from samesay._reading.rouge import rouge_l
from samesay._reading.words import normalised_answer, tokens

_SNNE_TEMPERATURE = 1.0


def jaccard_affinity(facts: Facts) -> Floats:
    def compute() -> Floats:
        answers = distinct_answers(facts)
        words = [set(tokens(text)) for text in answers.texts]
        overlap = np.eye(len(words))
        for (i, first), (j, second) in combinations(enumerate(words), 2):
            shared = len(first & second)
            overlap[i, j] = overlap[j, i] = shared / max(len(first) + len(second) - shared, 1)
        return answers.spread(overlap)

    return facts.once("jaccard-affinity", compute)


def exact_match(facts: Facts) -> float:
    own, samples = normalised_answer(facts.response.text), facts.answers[1:]
    return 1 - sum(not s.refuses and normalised_answer(s.text) == own for s in samples) / len(
        samples
    )


def lexical_similarity(facts: Facts) -> float:
    affinity = _rouge_affinity(facts)
    return float(1 - affinity[np.triu_indices(len(affinity), 1)].mean())


def nearest_neighbour_entropy(facts: Facts) -> float:
    return float(-np.log(np.exp(_rouge_affinity(facts) / _SNNE_TEMPERATURE).sum(axis=1)).mean())


def selfcheck_unigram(facts: Facts) -> list[float]:
    counts: Counter[str] = Counter()
    for answer in facts.answers:
        if not answer.refuses:
            counts.update(tokens(answer.text))
    # A refusal stands for an answer as long as the response that shares no word with it.
    refusals = sum(answer.refuses for answer in facts.answers)
    total = max(counts.total() + refusals * len(tokens(facts.response.text)), 1)
    # A rewritten claim may hold a word that no answer has. It counts as seen once.
    rarest = (min((counts[w] for w in tokens(claim.text)), default=0) for claim in facts.claims)
    return [math.log(total / max(count, 1)) for count in rarest]


def length(facts: Facts) -> float:
    return len(facts.response.raw)


def _rouge_affinity(facts: Facts) -> Floats:
    def compute() -> Floats:
        answers = distinct_answers(facts)
        overlap = np.eye(len(answers.texts))
        for (i, first), (j, second) in combinations(enumerate(answers.texts), 2):
            overlap[i, j] = overlap[j, i] = rouge_l(first, second)
        return answers.spread(overlap)

    return facts.once("rouge-affinity", compute)
