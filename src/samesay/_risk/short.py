"""The risk of a short answer."""

import numpy as np

from samesay._evidence.agreement import Agreement, Comparer
from samesay._evidence.answers import Answers
from samesay._evidence.inference import Inference
from samesay._evidence.structured import code_of
from samesay._evidence.wording import Wording
from samesay._options import Options
from samesay._reading.aliases import is_known
from samesay._reading.final.working import has_calculation
from samesay._risk.assessment import WholeAssessment
from samesay._risk.shares import share
from samesay._weights import Weights


def assess_whole(
    answers: Answers, inference: Inference, options: Options, weights: Weights
) -> WholeAssessment:
    comparer = Comparer(answers.question, inference, options)
    agreement = comparer.agreement(answers.response, answers.samples)
    groups = comparer.groups(answers, agreement.meaning)
    features = agreement_features(agreement, answers.drawn)
    answering = sum(not sample.refuses for sample in answers.samples)
    features["unanswered"] = (answers.drawn - answering) / (answers.drawn + 1)
    features |= _kind_features(answers, comparer.wording)
    return WholeAssessment(float(weights.answer.probability(features)), groups, features)


def agreement_features(agreement: Agreement, drawn: int) -> dict[str, float]:
    """No feature rises when a sample repeats the response."""
    meaning, mention = (float(share(it, drawn)) for it in (agreement.meaning, agreement.mention))
    # The same answer in other words says less than a copy does, but half as much at least.
    wording = float(share(np.maximum(agreement.wording, agreement.meaning / 2), drawn))
    return {
        "meaning_differs": 1 - meaning,
        "meaning_rare": float(-np.log(meaning)),
        "unmentioned": 1 - mention,
        "words_differ": 1 - wording,
    }


def _kind_features(answers: Answers, wording: Wording) -> dict[str, float]:
    """At equal agreement, a model recalls people and well-known things best, and figures worst."""
    response = answers.response
    is_made = response.choice or response.leaves or code_of(response, answers.question)
    if is_made or wording.asks_yes_or_no or has_calculation(response.whole):
        return {"recalls_obscure": 0.0, "recalls_figure": 0.0}
    is_named = wording.wants == "person" or is_known(wording.gist(response.text))
    is_figure = wording.gives_only_values(response.text)
    return {"recalls_obscure": float(is_figure or not is_named), "recalls_figure": float(is_figure)}
