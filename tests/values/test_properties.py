"""What holds for any input, and for numbers worked out independently."""

import datetime
from fractions import Fraction
from unittest.mock import patch

from hypothesis import given, settings
from hypothesis import strategies as st

from samesay._values import compare, compare_answers, read_values
from samesay._values.languages import SPELLED_LANGUAGES
from samesay._values.reading import may_have_value_abroad

quick = settings(max_examples=80, deadline=None, derandomize=True, database=None)
PIECES = (
    "0|1|7|12|1990|000|99999999999999999999|.|,|:|/|-|^|!|=|<|(|)|{|}| | to |$|%|°|e|x|m|kg|pm|May"
    "|one|half|million|about |\\frac|\\sqrt|\\pm|½|²|万|三|年|acht|IV|İ"
)
ABROAD = "Zwölf|vingt|tres|duemila|dois|twee|fyrre|Пять|eine|mars|sin x|x + y|Oslo|the"
texts = st.lists(st.sampled_from(PIECES.split("|")), max_size=9).map("".join) | st.text(max_size=20)
whole = st.integers(-(10**24), 10**24)


@quick
@given(texts, st.sampled_from([None, "en", "de", "fr", "ru"]))
def test_values_are_in_order_and_equal_themselves(text, language):
    taken = 0
    for value in read_values(text, language=language):
        assert taken <= value.start < value.end <= len(text)
        assert compare(value, value) == "same"
        taken = value.end


@settings(quick, max_examples=400)
@given(st.lists(st.sampled_from([*PIECES.split("|"), *ABROAD.split("|")]), max_size=3))
def test_the_quick_test_for_foreign_values_misses_none(pieces):
    text = " ".join(pieces)
    if any(read_values(text, language=language) for language in SPELLED_LANGUAGES):
        assert may_have_value_abroad(text)
    assert not may_have_value_abroad("Léopoldville, the Belgian Congo")


@quick
@given(texts, texts)
def test_the_order_of_two_answers_does_not_count(a, b):
    assert compare_answers(a, b) == compare_answers(b, a)


@quick
@given(whole)
def test_a_whole_number_is_exact_at_any_size(number):
    assert compare_answers(f"{number}", f"{number:,}") == "same"
    assert compare_answers(f"{number:,}", f"{number + 1}") == "different"


@quick
@given(*[st.integers(1, 30)] * 4)
def test_fractions_agree_with_the_standard_library(a, b, c, d):
    expected = "same" if Fraction(a, b) == Fraction(c, d) else "different"
    assert compare_answers(f"\\frac{{{a}}}{{{b}}}", f"{c}/{d}") == expected


@quick
@given(*[st.integers(-20, 20)] * 2)
def test_a_product_is_its_expansion(p, q):
    product = f"(x{p:+})(x{q:+})"
    assert compare_answers(product, f"x^2{p + q:+}x{p * q:+}") == "same"
    assert compare_answers(product, f"x^2{p + q:+}x{p * q + 1:+}") == "different"


@quick
@given(st.dates(datetime.date(1100, 1, 1), datetime.date(2090, 1, 1)))
def test_a_date_is_itself_in_any_format_and_not_the_next_day(day):
    for layout in ("%d %B %Y", "%b %d, %Y", "%d.%m.%Y", "%m/%d/%Y"):
        assert compare_answers(day.strftime(layout), day.isoformat()) == "same"
        after = day + datetime.timedelta(days=1)
        assert compare_answers(day.strftime(layout), after.isoformat()) == "different"


@quick
@given(st.times())
def test_a_time_is_itself_on_either_clock(time):
    other_half = time.replace(hour=(time.hour + 12) % 24)
    assert compare_answers(f"{time:%I:%M %p}", f"{time:%H:%M}") == "same"
    assert compare_answers(f"{time:%I:%M %p}", f"{other_half:%I:%M %p}") == "different"


@settings(quick, max_examples=300)
@given(
    st.sampled_from(["", "from ", "to ", "up to ", "the river ", "no less than ", "minus ", "AD "]),
    st.sampled_from(["9", "300", "1995", "2500", "12345"]),
    st.sampled_from(["", ".", " men", " to 2004", " and 1993", "–1999", " and a half", " or more"]),
)
def test_the_quick_reading_of_plain_numbers_changes_no_value(before, number, after):
    text = before + number + after
    with patch("samesay._values.reading._plain_number", return_value=None):
        thorough = read_values(text)
    assert read_values(text) == thorough
