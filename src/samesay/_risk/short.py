"""The risk of a short answer."""

import numpy as np

from samesay._evidence.agreement import Comparer
from samesay._evidence.answers import Answers
from samesay._evidence.inference import Inference
from samesay._options import Options
from samesay._risk.assessment import WholeAssessment
from samesay._risk.shares import share
from samesay._weights import Weights


def assess_whole(
    answers: Answers, inference: Inference, options: Options, weights: Weights
) -> WholeAssessment:
    comparer = Comparer(answers.question, inference, options)
    meaning, overlap = comparer.agreement(answers.response, answers.samples)
    groups = comparer.groups(answers, meaning)
    agreeing = float(share(meaning, answers.drawn))
    features = {
        "words_differ": 1 - float(share(np.maximum(overlap, meaning), answers.drawn)),
        "meaning_differs": 1 - agreeing,
        "meaning_rare": float(-np.log(agreeing)),
    }
    return WholeAssessment(float(weights.answer.probability(features)), groups, features)
