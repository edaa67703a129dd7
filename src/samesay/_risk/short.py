"""The risk of a short answer."""

import numpy as np

from samesay._evidence.agreement import meaning_groups, weigh_whole
from samesay._evidence.answers import Answers
from samesay._evidence.grid import Grid
from samesay._evidence.inference import Inference
from samesay._options import Options
from samesay._risk.assessment import WholeAssessment
from samesay._risk.shares import share
from samesay._weights import Weights


def assess_whole(
    answers: Answers, inference: Inference, options: Options, weights: Weights
) -> WholeAssessment:
    grid = weigh_whole(answers.response, answers.samples, answers.question, inference, options.gate)
    features = answer_features(answers, grid, inference)
    risk = float(weights.answer.probability(features))
    return WholeAssessment(risk, meaning_groups(answers, grid, inference), features)


def answer_features(answers: Answers, grid: Grid, inference: Inference) -> dict[str, float]:
    meaning = float(share(grid.entails[0], answers.drawn))
    # Inside a sentence, so that a capital at the start of the answer counts.
    own = inference.terms(f"It is {answers.response.text}")
    names = own.specifics - own.values - inference.terms(answers.question).all
    return {
        "words_differ": 1 - float(share(grid.overlap[0], answers.drawn)),
        "meaning_differs": 1 - meaning,
        "meaning_rare": float(-np.log(meaning)),
        # At equal agreement, a name is right more often than a number or a description.
        "names_nothing": float(not names),
    }
