"""Lists, JSON, tool calls and code. All examples are model-written and model-labelled."""

from pathlib import Path

import pytest
from support import read_jsonl

from samesay._evidence.answers import Answer
from samesay._evidence.structured import compare_structured
from samesay._reading import read_document

PAIRS = read_jsonl(Path(__file__).with_name("structured_pairs.jsonl"))


def compare(question, *texts):
    first, second = (Answer(text, read_document(text, question), index=None) for text in texts)
    return compare_structured(first, second, question, lambda a, b: 0.0)


@pytest.mark.parametrize("pair", PAIRS)
def test_pairs_are_told_apart_from_either_side(pair):
    question, first, second, same = map(pair.get, ("prompt", "response", "other", "same"))
    there, back = compare(question, first, second), compare(question, second, first)
    assert there.meaning == back.meaning == same
    assert (there.overlap == 1) == same


@pytest.mark.parametrize(
    ("question", "first", "second"),
    [
        ("Where is the Louvre?", "Paris, France", "Paris"),
        ("Where was he born?", "Austin, Texas, USA", "Austin, Texas"),
        ("When was it signed?", "July 4, 1776", "4 July 1776"),
        ("How many came?", "1,200", "one thousand and two hundred"),
        ("How long is it?", "Between 3 and 5 days", "3 to 5 days"),
        ("Who gave the speech?", "Martin Luther King, Jr.", "Martin Luther King"),
        ("What happened?", "The dam broke and the town flooded.", "The town flooded."),
        ("What should I do?", "Select one from the list", "Pick one"),
    ],
)
def test_other_answers_are_left_alone(question, first, second):
    assert compare(question, first, second) is None
