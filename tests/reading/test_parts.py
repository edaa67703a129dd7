"""Extraction, given claims, language and ROUGE-L."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samesay._errors import RowError, SetupError
from samesay._reading import detect_language, extractor, locate
from samesay._reading.rouge import rouge_l


@pytest.mark.parametrize(
    ("rule", "text", "expected", "source"),
    [
        ("boxed", r"First \boxed{1}, then \boxed{ \frac{1}{2} }.", r"\frac{1}{2}", r"\frac{1}{2}"),
        ("boxed", r"\boxed{\text{Oslo}} and \boxed{cut off", "Oslo", r"\text{Oslo}"),
        ("boxed", r"\boxed{\{1\}}", r"\{1\}", r"\{1\}"),
        ("json:total", 'So:\n```json\n{"n": 1, "total": 12.0}\n```', "12", '"total": 12.0'),
        ("json:$.items[1].name", '{"items": [{}, {"name": "Ek"}]}', "Ek", '"name": "Ek"'),
        ("json:a", '{"a": 1} then {"a": {"y": 2, "x": 1}}', '{"x": 1, "y": 2}', '"y": 2, "x": 1'),
        (r"Answer: (\w+)", "Answer: A. No, wait. Answer: B", "B", "B"),
        (r"\d+$", "3 and 4\nmake 7", "7", "7"),
        (lambda text: text.split()[-1], "It is Oslo", "Oslo", "Oslo"),
    ],
)
def test_the_final_answer_is_extracted_with_its_span(rule, text, expected, source):
    found = extractor(rule)(text)
    assert (found.text, text[found.start : found.end]) == (expected, source)


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("boxed", r"<think>\boxed{1}</think> I give up \boxed{}"),
        ("json:a", '{"b": 1} {"a": null} {"a": '),
        (r"\d+", "none"),
        (lambda text: None, "Oslo"),
    ],
)
def test_a_miss_is_none(rule, text):
    assert extractor(rule)(text) is None


@pytest.mark.parametrize("rule", ["", "(", "json:", "json:a[", 3])
def test_a_bad_rule_stops_the_call(rule):
    with pytest.raises(SetupError, match="cannot extract by"):
        extractor(rule)


def test_a_failing_function_fails_only_its_row():
    with pytest.raises(RowError, match="IndexError"):
        extractor(lambda text: text.split(":")[1])("no colon")


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("She won.", "She won."),
        ("he won", "He  won"),
        ("wrote 'Tides' in 1912.", "wrote “Tides” in\r\n**1912"),
        ("Tides in 19", None),
        ("She lost.", None),
    ],
)
def test_a_given_claim_is_located(claim, source):
    text = "İ 😀 She won. He  won, and wrote “Tides” in\r\n**1912**"
    found = locate(claim, text)
    assert found.text == claim
    assert (None if found.start is None else text[found.start : found.end]) == source


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("白河塔建于1931年。", "zh"),
        ("この塔は1931年に建てられた。", "ja"),
        ("Башня построена в 1931 году.", "ru"),
        ("La torre fue construida en 1931 por un arquitecto de Lima.", "es"),
        ("La tour a été construite en 1931 par un architecte de Lyon.", "fr"),
        ("Der Turm wurde 1931 von einem Architekten gebaut und ist hoch.", "de"),
        ("The tower, 白河塔 in Chinese, was built in 1931.", "en"),
        ("Juana de la Cruz y del Valle", "en"),
        ("La Vie en Rose", "en"),
        ("α = β + 1", "en"),
        ("1931", "en"),
        ("", "en"),
    ],
)
def test_language(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        # The example of Lin (2004).
        ("police killed the gunman", "police kill the gunman", 0.75),
        ("police killed the gunman", "the gunman kill police", 0.5),
        ("Oslo", "It is OSLO.", 0.5),
        ("白河塔", "白塔", 0.8),
        ("*", "*", 1),
        ("", "", 0),
    ],
)
def test_rouge_l(a, b, expected):
    assert rouge_l(a, b) == rouge_l(b, a) == pytest.approx(expected)


@settings(derandomize=True, deadline=None)
@given(st.text("abc", max_size=80), st.text("abc", max_size=80))
def test_the_common_subsequence_equals_the_textbook_table(a, b):
    row = [0] * (len(b) + 1)
    for x in a:
        above, row = row, [0]
        for j, y in enumerate(b):
            row.append(above[j] + 1 if x == y else max(above[j + 1], row[j]))
    assert rouge_l(" ".join(a), " ".join(b)) == 2 * row[-1] / max(len(a) + len(b), 1)
