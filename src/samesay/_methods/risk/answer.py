"""The features of a short answer. Higher is worse."""

import numpy as np

from samesay._evidence import Facts
from samesay._methods.risk.shares import share


def answer_features(facts: Facts) -> dict[str, float]:
    samples, agreement = len(facts.samples), facts.agreement
    words = float(share(agreement.overlap, samples))
    meaning = float(share(agreement.meaning, samples))
    own, asked = facts.terms(facts.response.text), facts.terms(facts.question).all
    return {
        "words_differ": 1 - words,
        "words_rare": float(-np.log(words)),
        "meaning_differs": 1 - meaning,
        "meaning_rare": float(-np.log(meaning)),
        "never_repeated": 1 - float(agreement.meaning.max(initial=0.0)),
        "is_value": float(bool(own.values - asked)),
        "echoes_question": float(bool(own.all) and own.all <= asked),
    }
