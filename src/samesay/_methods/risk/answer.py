"""The features of a short answer. Higher is worse."""

import numpy as np

from samesay._evidence import Facts
from samesay._methods.risk.shares import share


def answer_features(facts: Facts) -> dict[str, float]:
    samples, agreement = len(facts.samples), facts.agreement
    meaning = float(share(agreement.meaning, samples))
    return {
        "words_differ": 1 - float(share(agreement.overlap, samples)),
        "meaning_differs": 1 - meaning,
        "meaning_rare": float(-np.log(meaning)),
        "names_nothing": float(not _new_names(facts)),
    }


def _new_names(facts: Facts) -> frozenset[str]:
    """At equal agreement, a name is right more often than a number or a description."""
    # Inside a sentence, so that a capital at the start of the answer counts.
    own = facts.terms(f"It is {facts.response.text}")
    return own.specifics - own.values - facts.terms(facts.question).all
