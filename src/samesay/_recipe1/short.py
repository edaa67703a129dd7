"""The risk of a short answer, as release 0.1.0 gave it."""

import numpy as np

from samesay._evidence.answers import Answers
from samesay._evidence.inference import Inference
from samesay._options import Options
from samesay._recipe1.agreement import meaning_groups, weigh_whole
from samesay._risk.assessment import WholeAssessment
from samesay._risk.shares import share
from samesay._weights import Weights


def assess_whole(
    answers: Answers, inference: Inference, options: Options, weights: Weights
) -> WholeAssessment:
    response = answers.response
    grid = weigh_whole(response, answers.samples, answers.question, inference, options.gate)
    meaning = float(share(grid.entails[0], answers.drawn))
    # Inside a sentence, so that a capital at the start of the answer counts.
    own = inference.terms(f"It is {response.text}")
    names = own.specifics - own.values - inference.terms(answers.question).all
    features = {
        "words_differ": 1 - float(share(grid.overlap[0], answers.drawn)),
        "meaning_differs": 1 - meaning,
        "meaning_rare": float(-np.log(meaning)),
        "names_nothing": float(not names),
    }
    risk = float(weights.answer.probability(features))
    return WholeAssessment(risk, meaning_groups(answers, grid, inference))
