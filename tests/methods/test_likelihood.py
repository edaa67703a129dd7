"""The scorers of the response against its samples, and of token probabilities, on paper."""

import math

import pytest
from toy_models import toy_checker

REFUSAL = "I'm sorry, I don't have any information about that."
# WordNli against "red fox", as the mean of both directions: "fox" is (0.45, 0.475, 0.075),
# and "owl" is (0.1, 0.2, 0.7).
SAMPLES = ["fox", "owl", "red fox", "owl"]
PROBABILITIES = {
    "response": [0.8, 0.2],
    "samples": [[0.5], [0.1], [0.8, 0.2], [0.1]],
}


def score(method, samples=SAMPLES, probabilities=PROBABILITIES):
    logprobs = {
        "response": [math.log(p) for p in probabilities["response"]],
        "samples": [each and [math.log(p) for p in each] for each in probabilities["samples"]],
    }
    return toy_checker(method=method, form="short").score("red fox", samples, logprobs=logprobs)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("exact-match", 3 / 4),
        ("non-contradiction", (0.075 + 0.7 + 0 + 0.7) / 4),
        ("min-token-probability", -math.log(0.2)),
        ("sequence-probability", -math.log(0.16)),
        ("monte-carlo-probability", 1 - (0.4 + 0.5 + 0.1 + 0.4 + 0.1) / 5),
        # The two owls are one reference.
        ("semantic-density", 1 - (0.5 * 0.6875 + 0.1 * 0.2 + 0.4 * 1) / (0.5 + 0.1 + 0.4)),
        ("cocoa", -math.log(0.16) * (0.55 + 0.9 + 0 + 0.9) / 4),
    ],
)
def test_the_definitions(method, expected):
    assert score(method).scores[method] == pytest.approx(expected)


def test_exact_match_ignores_case_and_punctuation_and_keeps_signs():
    checker = toy_checker(method="exact-match", form="short")
    assert checker.score("The Nile", ["nile.", "NILE", "Niger", "Blue Nile"]).scores == {
        "exact-match": 0.5
    }
    assert checker.score("-8", ["8", "-8"]).scores == {"exact-match": 0.5}


def test_a_refusal_never_reads_as_agreement():
    probabilities = {"response": [0.5], "samples": [[0.9]]}
    result = score("exact-match,non-contradiction,semantic-density,cocoa", [REFUSAL], probabilities)
    assert list(result.scores.values()) == pytest.approx([1, 1, 1, math.log(2)])


def test_answers_without_logprobs_are_left_out_with_a_warning():
    probabilities = {"response": [0.4], "samples": [[0.5], None]}
    result = score("monte-carlo-probability,semantic-density", ["fox", "owl"], probabilities)
    assert list(result.scores.values()) == pytest.approx([0.55, 0.3125])
    assert [notice.code for notice in result.warnings].count("missing-logprobs") == 2


def test_the_sentinel_for_an_impossible_token_gives_finite_scores():
    logprobs = {"response": [-9999.0], "samples": [[-9999.0], [-9999.0]]}
    checker = toy_checker(method="semantic-density,monte-carlo-probability,cocoa", form="short")
    scores = checker.score("red fox", ["fox", "owl"], logprobs=logprobs).scores
    assert list(scores.values()) == pytest.approx([1 - (0.6875 + 0.2) / 2, 1, 9999 * 0.725])
