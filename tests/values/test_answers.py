"""Whole short answers, against model-written pairs."""

import re
from pathlib import Path

import pytest

from samesay._values import compare_answers

LINES = (Path(__file__).parent / "pairs.txt").read_text(encoding="utf-8").splitlines()
PAIRS = [re.split(r" (==|!=|\?\?) ", line) for line in LINES if line and line[0] != "#"]


@pytest.mark.parametrize(
    ("sign", "allowed"), [("==", {"same"}), ("!=", {"different"}), ("??", {"different", None})]
)
def test_pairs_either_way_round(sign, allowed):
    verdicts = {
        (a, b): {compare_answers(a, b), compare_answers(b, a)} for a, s, b in PAIRS if s == sign
    }
    assert len(verdicts) > 20
    assert {pair: found for pair, found in verdicts.items() if not found <= allowed} == {}


def test_the_prompt_shows_a_version():
    assert compare_answers("3.10", "3.1") == "same"
    assert compare_answers("3.10", "3.1", prompt="Which version added `match`?") == "different"


def test_the_prompt_shows_what_a_point_means():
    assert compare_answers("8.849", "8849") == "different"
    assert compare_answers("8.849", "8849", prompt="Wie hoch ist der Berg?") == "same"
    assert compare_answers("Eight", "8", prompt="Wie viele Beine hat sie?") == "same"


@pytest.mark.parametrize("text", ["", ".", "x =", "$", "(" * 500, "-" * 500, "\\frac" * 100])
def test_what_is_no_value_is_left_open(text):
    assert compare_answers(text, "5") is None


@pytest.mark.parametrize("huge", ["9^9^9^9", "10000000!", "\\binom{10^9}{10^8}", "e^{e^{e^9}}"])
def test_what_is_too_large_to_work_out_equals_only_itself(huge):
    assert compare_answers(huge, f"${huge}$") == "same"
    assert compare_answers(huge, f"{huge} + 1") is None
