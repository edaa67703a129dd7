"""Lets a pairwise method work on each distinct answer once, in an order of its own."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from samesay._arrays import Floats, Ints
from samesay._methods.facts import Facts


@dataclass(frozen=True)
class Distinct:
    """The sorted texts of the answers that do not refuse. A refusal's `places` entry is -1."""

    texts: list[str]
    counts: Ints
    places: Ints

    def spread(self, affinity: Floats) -> Floats:
        """From texts to answers: equal ones agree, and a refusal agrees only with itself."""
        padded = np.zeros((len(self.texts) + 1,) * 2)
        padded[:-1, :-1] = affinity
        np.fill_diagonal(padded[:-1, :-1], 1)
        spread: Floats = padded[np.ix_(self.places, self.places)]
        np.fill_diagonal(spread, 1)
        return spread


def distinct_answers(facts: Facts) -> Distinct:
    def count() -> Distinct:
        counts = Counter(answer.text for answer in facts.answers if not answer.refuses)
        texts = sorted(counts)
        place = {text: i for i, text in enumerate(texts)}
        places = [-1 if answer.refuses else place[answer.text] for answer in facts.answers]
        return Distinct(texts, np.array([counts[text] for text in texts]), np.array(places))

    return facts.once("distinct-answers", count)


def answer_pairs(facts: Facts) -> int:
    count = len(distinct_answers(facts).texts)
    return count * (count - 1)
