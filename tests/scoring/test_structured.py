"""Lists, JSON, tool calls and code. All examples are model-written and model-labelled."""

import json
import logging
import warnings
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import read_jsonl

import samesay
from samesay._evidence.answers import Answer
from samesay._evidence.structured import compare_structured
from samesay._reading import read_document
from samesay._reading.lists import may_have_items, read_list

PAIRS = read_jsonl(Path(__file__).with_name("structured_pairs.jsonl"))
JOINTS = ", |;|、|，| AND | & | und | et | и | as well as | then |→| -> | > | 2) |\n"


def compare(question, *texts):
    first, second = (Answer(text, read_document(text, question), index=None) for text in texts)
    return compare_structured(first, second, question, lambda a, b: 0.0)


@pytest.mark.parametrize("joint", JOINTS.split("|"))
def test_the_quick_test_for_a_list_knows_every_separator(joint):
    reading = read_document(text := f"Oslo{joint}bergen")
    assert len(read_list(text, reading, "").items) == 2
    assert may_have_items(reading.text, reading.claims)
    assert not may_have_items("Oslo", reading.claims[:1])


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


RECORDS = st.lists(
    st.dictionaries(st.sampled_from("abc"), st.integers(0, 3), min_size=1), min_size=2, max_size=8
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(RECORDS, RECORDS, st.randoms())
def test_arrays_are_the_same_just_if_they_hold_the_same_records(records, others, random):
    def canonical(array):
        return sorted(sorted(record.items()) for record in array)

    for other in (random.sample(records, len(records)), others, records[1:]):
        found = compare("Extract them.", json.dumps(records), json.dumps(other))
        assert found.meaning == (canonical(records) == canonical(other))


def test_a_program_overlaps_less_the_more_it_is_changed():
    source = "def f(xs, k):\n    ys = sorted(xs)\n    return ys[k] {} ys[{}]"
    own = source.format("+", 0)
    changed = source.format("-", 0), source.format("-", "k - len(xs) // 2"), "def f():\n    g()"
    overlaps = [compare("", own, other).overlap for other in changed]
    assert 1 > overlaps[0] > overlaps[1] > overlaps[2]


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "x = " + "(" * 3000 + "1" + ")" * 3000),
        ("python", "x = " + "1 + " * 4000 + "1"),
        ("python", "def f(a):\n" + "    a = a + 1\n" * 3000 + "    return 1"),
        ("python", "x = '\\d' if 1else 0x" + "f" * 9000 + " + 1"),
        ("python", "# only a comment 1"),
        ("python", "raise SystemExit(1)"),
        ("sql", "SELECT " + "(" * 2000 + "1" + ")" * 2000),
        ("sql", "SELECT * FROM t " + "JOIN u " * 60 + "WHERE 1"),
        ("sql", "SELECT " + "(" * 25 + "a" + " IN (2, 3))" * 25 + ", 1"),
        ("sql", "SELECT " + "ARRAY[" * 40 + "1" + "]" * 40),
        ("sql", "VACUUM it 1"),
    ],
    ids=lambda value: value[:20],
)
def test_odd_code_is_compared_quietly_and_never_run(language, source, caplog):
    first, second = (f"```{language}\n{s}\n```" for s in (source, source.replace("1", "7")))
    with warnings.catch_warnings(record=True) as caught, caplog.at_level(logging.INFO):
        warnings.simplefilter("always")
        assert compare("", first, first).meaning == 1
        assert compare("", first, second).meaning == 0
    assert not caught and not caplog.records


@pytest.mark.parametrize("pair", PAIRS[::3])
def test_the_risk_follows_the_comparison(fast_checker, pair):
    def risk(sample):
        return fast_checker.score(pair["response"], [sample] * 5, prompt=pair["prompt"]).risk_any

    if pair["same"]:
        assert risk(pair["other"]) == pytest.approx(risk(pair["response"]), abs=0.1)
    else:
        assert risk(pair["other"]) > 0.6


def test_a_missing_record_is_named_and_leaves_the_claims_alone(fast_checker):
    tea, jam = {"item": "tea", "count": 2}, {"item": "jam", "count": 1}
    result = fast_checker.score(
        json.dumps([tea]), [json.dumps([jam, tea])] * 4 + [json.dumps([tea])]
    )
    assert [claim.status for claim in result.claims] == ["supported"] * 2
    assert result.risk < 0.2 and result.risk_any == pytest.approx((4 / 5.5) ** 2)
    (warning,) = result.warnings
    assert warning.code == "omission" and "4 of 5" in warning.message and "jam" in warning.message


def test_the_wrong_item_of_a_list_is_contradicted(fast_checker):
    prompt, samples = "Name the Baltic states.", ["Lithuania, Latvia and Estonia."] * 3
    result = fast_checker.score("- Estonia\n- Finland\n- Latvia", samples, prompt=prompt)
    assert [claim.status for claim in result.claims] == ["supported", "contradicted", "supported"]


def test_examples_may_differ(fast_checker):
    samples = ["- Plum\n- Pear\n- Fig\n- Lime"] * 3
    result = fast_checker.score("- Pear\n- Plum", samples, prompt="Suggest some fruits.")
    assert result.risk_any < 0.4 and not result.warnings


def test_code_is_judged_whole_unless_told_otherwise():
    own = "def f(a):\n    b = g(a)\n    return b * b"
    other = "def f(x):\n    y = g(x)\n    return y * y"
    whole, by_line = (samesay.Checker(preset="fast", form=form) for form in ("auto", "long"))
    assert [group.count for group in whole.score(own, [other] * 2).groups] == [3]
    assert [claim.status for claim in by_line.score(own, [other] * 2).claims] == ["supported"] * 3


def test_recipe_1_reads_the_text_of_a_message_and_not_its_calls():
    checker = samesay.Checker(preset="fast", recipe=1)
    call = {"function": {"name": "lookup", "arguments": "{}"}}
    message = {"role": "assistant", "content": "Oslo", "tool_calls": [call]}
    samples = ["Oslo", "Bergen"]
    assert checker.score(message, samples).risk == checker.score("Oslo", samples).risk
