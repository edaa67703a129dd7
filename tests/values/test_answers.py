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
