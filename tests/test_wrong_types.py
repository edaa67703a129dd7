"""An argument of the wrong type is named in a `SamesayError`, in every public call."""

import pytest
from synthetic_scores import answer_policy, clean_rows

from samesay import (
    LLM,
    Checker,
    Method,
    Policy,
    Result,
    SamesayError,
    calibrate,
    evaluate,
    gauss_interval,
    gauss_samples_needed,
)

ROWS = clean_rows()
CALLS = {
    "logprobs must be True or False": lambda: LLM("m", logprobs=5),
    "store must be True or False": lambda: LLM("m", store="no"),
    "api_key must be text, not bytes$": lambda: LLM("m", api_key=b"secret"),
    "must be a samesay.LLM": lambda: Checker(preset="fast", splitter=b"m"),
    "samples limit must be a whole number": lambda: Checker(limit={"samples": "9"}),
    "score_many takes rows": lambda: Checker(preset="fast").score_many(5),
    "cancelled must be a function": lambda: Checker(preset="fast").score_row({}, cancelled=True),
    "adaptive must be True or False": lambda: calibrate(ROWS, 0.1, adaptive="no"),
    "abstain_text must be text, not NoneType": lambda: calibrate(ROWS, 0.1, abstain_text=None),
    "checker must be a samesay.Checker": lambda: calibrate(ROWS, 0.1, checker="fast"),
    "abstain_text must be text, not int": lambda: Policy.load("policy.json", abstain_text=5),
    "path must be a path": lambda: answer_policy().save(5),
    "methods must be a name": lambda: evaluate(ROWS, methods=5),
    "unknown scored method '5'": lambda: evaluate(ROWS, methods=[5]),
    "draws must be a whole number": lambda: evaluate(ROWS, draws=True),
    "folder must be a path": lambda: evaluate(ROWS, draws=0).plot(5),
    "a row must be an object": lambda: Result.from_row("{}"),
    "needs must be": lambda: Method("mine", len, needs=None),
    "per_claim must be": lambda: Method("mine", len, per_claim="no"),
    "pairs must be": lambda: Method("mine", len, pairs=10),
    "samples must be a number": lambda: gauss_interval(0.5, ["a", "b"]),
    "confidence must be a number": lambda: gauss_samples_needed(0.1, "90%"),
}


@pytest.mark.parametrize("message", CALLS)
def test_a_wrong_type_is_named(message):
    with pytest.raises(SamesayError, match=message):
        CALLS[message]()
