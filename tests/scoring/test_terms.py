import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._reading.verbs import runs_of
from samesay._reading.words import terms_of, values_clash


@pytest.mark.parametrize(
    "spellings",
    [
        ["7", "seven", "Seven", "7.0", "07", "7th", "seventh", "٧"],
        ["42", "forty-two", "forty two", "42nd"],
        ["2,500,000", "2.5 million", "two million five hundred thousand"],
        ["105", "a hundred and five", "one hundred five"],
        ["3 March 1921", "March 3, 1921", "3rd of March 1921", "Mar. 3rd, 1921", "1921-03-03"],
        ["1914-18", "1914–1918"],
        ["0.5", ".5", "0.50"],
        ["Zürich", "zurich", "ZURICH"],
        ["the U.S. Navy", "US navy"],
        ["opened bridges", "The bridge opens"],
    ],
)
def test_spellings_of_one_thing_have_the_same_terms(spellings):
    terms = {terms_of(text).all for text in spellings}
    assert len(terms) == 1
    assert terms != {frozenset()}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("1912", "1913"),
        ("-5", "5"),
        ("3.5", "35"),
        ("3 March", "4 March"),
        ("123456789012345678901234567890123", "123456789012345678901234567890124"),
    ],
)
def test_different_values_clash(first, second):
    assert values_clash(terms_of(first).values, terms_of(second).values)


def test_values_of_different_kinds_or_precision_do_not_clash():
    assert not values_clash(terms_of("in 1912").values, terms_of("12 people").values)
    assert not values_clash(terms_of("1921").values, terms_of("3 March 1921").values)


@pytest.mark.parametrize(
    ("first", "second"),
    [("vitamin A", "vitamin"), ("before meals", "after meals"), ("a < b", "a > b"), ("C", "C++")],
)
def test_small_words_that_change_the_claim_are_terms(first, second):
    assert terms_of(first).all != terms_of(second).all


def test_names_and_values_are_specific_and_an_opening_capital_is_not():
    assert terms_of("Take 2 tablets in Oslo.").specifics == {"number:2", "oslo"}
    assert terms_of("It is one of the best.").values == set()


@pytest.mark.parametrize(
    ("text", "negated"),
    [("It isn't red", True), ("It can’t fly", True), ("not only red", False), ("No. 5", False)],
)
def test_negation(text, negated):
    assert terms_of(text).negated is negated


@given(st.text() | st.text(alphabet="0123456789.,- ſİKıstndMay"))
def test_any_text_has_terms(text):
    terms = terms_of(text)
    assert terms.values <= terms.specifics <= terms.all == set(terms.order)


@given(st.text("abé'è?A \x85\xa0\n東\ud800", max_size=12))
def test_runs_of_letters_are_those_that_a_pattern_finds(text):
    assert runs_of("abé'")(text) == re.findall("[abé']+", text)
