"""Values in running text."""

import pytest

from samesay._values import compare, read_values


def found(text, **options):
    return [(text[value.start : value.end], value.kind) for value in read_values(text, **options)]


def only(text):
    (value,) = read_values(text)
    return value


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It lost about -$4.5 million in 2019.", [("-$4.5 million", "money"), ("2019", "year")]),
        ("Give 5 mg/kg for ten days.", [("5 mg/kg", "mass/mass"), ("ten days", "duration")]),
        ("Born on May 4, 1921, he was 5'11\".", [("May 4, 1921", "date"), ("5'11\"", "length")]),
        ('{"Monday": "9:0-17:30"}', [("9:0-17:30", "range")]),
        (
            "In the 1960s, Henry VIII had 6 in all.",
            [("1960s", "decade"), ("VIII", "ordinal"), ("6", "number")],
        ),
        ("Python 3.10 runs on an A320.", [("3.10", "version"), ("A320", "identifier")]),
        ("So 40 - 10 = 30.", [("40", "number"), ("10", "number"), ("30", "number")]),
        ("It takes \\(3 \\text{ hours}\\).", [("3 \\text{ hours}", "duration")]),
        ("She gets \\frac{S}{4} of them.", [("\\frac{S}{4}", "formula")]),
        ("It is $-\\sin x$, not 3x^2 + 1.", [("-\\sin x", "formula"), ("3x^2 + 1", "formula")]),
        (
            "Of $5$ ways, 6! are 2x faster per km².",
            [("5", "number"), ("6!", "number"), ("2", "number")],
        ),
        (
            "Open at 9:00\u202fPM in May. May help.",
            [("9:00\u202fPM", "clock time"), ("May", "date")],
        ),
        ("Go to 35 W Haley St now.", [("35", "number")]),
        ("COVID-19 has 2 phases.", [("19", "number"), ("2", "number")]),
        ("Eine Spinne hat acht Beine.", [("acht", "number")]),
        ("Tiene ocho patas y pesa 2,5 kg.", [("ocho", "number"), ("2,5 kg", "mass")]),
        ("它高632米，于 2015 年竣工，十分有名。", [("632米", "length"), ("2015 年", "year")]),
        ("First, one of them may march, and no one is due once more.", []),
        ("May I see the second half?", [("second", "ordinal")]),
    ],
)
def test_spans_and_kinds(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("4 g", "4,000 mg"),
        ("9 pm", "21:00"),
        ("100 °C", "212 °F"),
        ("25%", "a quarter"),
        ("1500", "1,500"),
        ("It is (x+1)(x-1).", "So $x^2 - 1$ it is."),
        ("The side is sqrt(4).", "2"),
        ("The chance is one in a thousand.", "0.1%"),
        ("1939-45", "1939 to 1945"),
        ("9:0-17:30", "9 am to 5:30 pm"),
    ],
)
def test_equal_meanings_have_one_term(a, b):
    assert only(a).term == only(b).term


@pytest.mark.parametrize(
    ("full", "vague"),
    [("4 May 1921", "May 1921"), ("4 May 1921", "1921"), ("34 cm", "34"), ("1914-18", "1918")],
)
def test_a_value_bears_out_vaguer_ones(full, vague):
    assert only(vague).term in only(full).parts
    assert only(full).term not in only(vague).parts


@pytest.mark.parametrize(
    ("a", "b", "verdict"),
    [
        ("over 300", "312", "same"),
        ("over 300", "250", "different"),
        ("over 300", "9,000", None),
        ("5 kg", "5 km", None),
        ("5 to 10 km", "7,000 m", None),
        ("5 to 10 km", "12 km", "different"),
        ("the 1920s", "1925", None),
        ("the 1920s", "1935", "different"),
        ("4 May", "1921", None),
        ("1999", "5 km", None),
    ],
)
def test_what_bears_on_what(a, b, verdict):
    assert compare(only(a), only(b)) == compare(only(b), only(a)) == verdict


def test_the_language_decides_what_a_mark_means():
    assert read_values("1.500", language="de")[0].term == only("1500").term
    assert read_values("1,500", language="de")[0].term == only("1.5").term
    # A name's particles do not make a text foreign.
    assert only("Rio de la Plata: 1,500 km").term == only("1500 km").term
