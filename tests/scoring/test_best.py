from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mock_chat import MockChat
from shop import DOCUMENTS, FAITHFUL, WRONG
from toy_models import toy_checker

import samesay

PROMPT = "Tell me about the Tarn bridge."
BRIDGE = "The Tarn bridge is in Velden. It opened in {}. It is {} metres long. {} designed it."
FULL = [
    BRIDGE.format(1961, 412, "Brandt"),
    BRIDGE.format(1958, 412, "Keller"),
    BRIDGE.format(1958, 412, "Moser"),
    BRIDGE.format(1958, 398, "Keller"),
]
EMPTIER = [
    "The Tarn bridge is in Velden.",
    "The Tarn bridge is in Velden. It is a bridge in Velden. Velden has the Tarn bridge.",
    "I'm sorry, I don't know anything about that.",
    "",
]


@pytest.fixture(scope="module")
def chooser():
    return samesay.Checker(preset="fast", best=True)


def test_the_best_is_scored_as_if_it_were_the_response(chooser, fast_checker):
    result = chooser.score("Sydney", [None, "Canberra", "Perth", "Canberra"])
    swapped = fast_checker.score("Canberra", ["Sydney", "Perth", "Canberra"])
    assert (result.best, result.best_answer) == (samesay.Best(1, swapped.risk), "Canberra")
    plain = fast_checker.score("Sydney", result.samples)
    assert replace(result, best=None, signature=plain.signature) == plain
    assert result.to_dict()["best"] == {"sample": 1, "risk": swapped.risk}


def test_a_tie_goes_to_the_response(chooser):
    result = chooser.score("Sydney", ["Canberra", "Canberra", "Sydney"])
    assert result.best == samesay.Best(None, result.risk)


@pytest.mark.parametrize("emptier", EMPTIER)
def test_saying_less_does_not_win(chooser, emptier):
    assert chooser.score(FULL[0], [emptier, *FULL[1:]], prompt=PROMPT).best_answer == FULL[1]
    assert chooser.score(emptier, FULL, prompt=PROMPT).best_answer == FULL[1]
    assert chooser.score(FULL[1], [emptier] * 4 + FULL, prompt=PROMPT).best_answer in FULL


def test_a_vaguer_short_answer_does_not_win():
    chooser = samesay.Checker(best=True, method="none")
    samples = ["In Europe.", "In Paris, France.", "In Paris, France.", "In Lyon, France.", "France"]
    result = chooser.score("In Nice, France.", samples, prompt="In which city was she born?")
    assert result.best_answer == "In Paris, France."


def test_an_answer_that_was_cut_off_does_not_win(chooser):
    info = [{"finish_reason": "length"}, None, None]
    assert chooser.score(FULL[0], FULL[1:], sample_info=info).best.sample in (1, 2)
    row = {"response": FULL[1], "response_info": info[0], "samples": FULL[2:]}
    assert chooser.score_row(row).best.sample is not None


def test_refusals_alone_have_no_best(chooser):
    assert chooser.score(EMPTIER[2], [EMPTIER[2], ""]).best is None


def test_the_context_outweighs_a_majority(chooser):
    assert chooser.score(WRONG, [WRONG, FAITHFUL, WRONG], context=DOCUMENTS).best.sample == 1
    assert chooser.score(WRONG, context=DOCUMENTS).best.sample is None


@given(st.permutations([*FULL[1:], FULL[2].replace("Moser", "Lenz"), EMPTIER[0], None]))
def test_the_order_of_the_samples_plays_no_part(chooser, samples):
    assert chooser.score(FULL[0], samples).best_answer == FULL[1]


@given(st.permutations(["Perth", "Hobart", "Perth", "Hobart"]))
def test_a_tie_among_samples_goes_by_their_text(chooser, samples):
    assert chooser.score("Sydney", samples).best_answer == "Hobart"


def test_no_pair_goes_to_the_model_twice():
    checker, pairs = toy_checker(best=True, method="none"), []
    classify = checker.options.nli.classify
    checker.options.nli.classify = lambda asked: pairs.extend(asked) or classify(asked)
    checker.score(FULL[0], FULL[1:])
    assert len(pairs) == len(set(pairs)) > 0


def test_the_work_is_bounded():
    checker = samesay.Checker(preset="fast", best=True, limit={"pairs": 20})
    assert "--best takes 48" in checker.score_row({"samples": FULL}).error.message


def test_ask_returns_the_best_answer_with_its_own_evidence(chooser, fast_checker):
    with MockChat(FULL[1:]) as server:
        llm = samesay.LLM("m", server.url, concurrency=1)
        result = chooser.ask(PROMPT, llm=llm, n=3, response=FULL[0])
    assert (result.response, result.samples) == (FULL[1], (FULL[0], *FULL[2:]))
    assert result.best == samesay.Best(None, result.risk)
    assert result.claims == fast_checker.score(FULL[1], result.samples, prompt=PROMPT).claims


def test_working_is_chosen_by_its_final_answer_and_must_reach_one(chooser):
    steps = "Each box holds 6 eggs.\nThere are 7 boxes.\n"
    endings = ["So 6 × 7 = 48.\nThe answer is 48.", "Now we multiply 6 by", "Now we take the"]
    endings += ["So 6 × 7 = 42.\nThe answer is 42.", "That makes 7 × 6 = 42.\nAnswer: 42 eggs"]
    response, *samples = (steps + ending for ending in endings)
    result = chooser.score(response, samples, prompt="How many eggs are in 7 boxes of 6?")
    assert result.best.sample in (2, 3)
