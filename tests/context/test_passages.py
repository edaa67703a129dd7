"""Documents read into passages, and claims read for what they assert."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._reading.asking import as_statement, given_facts, with_questions_answered
from samesay._reading.attribution import asserted
from samesay._reading.hours import stated_hours
from samesay._reading.passages import read_passages

RECORD = {"name": "Kiln", "OutdoorSeating": False, "wifi": None, "tags": ["tea", "cake"]}


def read(text):
    return [(p.heading, p.text, text[p.start : p.end]) for p in read_passages(text)]


def test_markdown_gives_sentences_under_their_headings():
    assert read("# Returns\n\nYou have **30 days**. Keep the box.") == [
        ("", "Returns", "Returns"),
        ("Returns", "You have 30 days.", "You have **30 days**."),
        ("Returns", "Keep the box.", "Keep the box."),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "| Plan | Price | SSO |\n|---|---|---|\n| Pro | $25 | No |",
        "Plan,Price,SSO\nPro,$25,No",
        'Plan\tPrice\tSSO\r\nPro\t"$25"\tNo\r\n',
    ],
)
def test_a_cell_has_its_row_and_its_column(text):
    assert read(text)[-2:] == [("Pro", "price: $25", "$25"), ("Pro", "sso: no", "No")]


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(RECORD),
        json.dumps(RECORD, indent=2),
        str(RECORD),
        json.dumps({"content": json.dumps(RECORD)}),
        f"```json\n{json.dumps([RECORD])}\n```",
    ],
)
def test_a_record_reads_the_same_however_it_is_written(text):
    found = [own for own in read(text) if own[0]]
    assert [own[:2] for own in found] == [
        ("Kiln", "outdoor seating: no"),
        ("Kiln", "wifi: unknown"),
        ("Kiln", "tags: tea, cake"),
    ]
    assert "OutdoorSeating" in found[0][2]
    assert found[0][2].lower().endswith("false")


def test_a_long_string_keeps_its_places_through_escapes():
    text = json.dumps({"review": 'Café "Kiln" 😀 is fine.\n' + "So so. " * 30 + "The end."})
    found = read(text)
    assert found[0][1:] == ('Café "Kiln" 😀 is fine.', json.dumps('Café "Kiln" 😀 is fine.')[1:-1])
    assert found[-1][1:] == ("The end.", "The end.")


def test_days_with_equal_hours_are_named_together():
    hours = {"Mon": "9:0-17:30", "Tue": {"open": "09:00", "close": "17:30"}, "Sun": "closed"}
    assert [text for _, text, _ in read(json.dumps({"hours": hours}))] == [
        "hours: Monday to Tuesday 9:00 AM to 5:30 PM, Sunday closed"
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It is open Friday to Monday from 5-9 pm.", [({4, 5, 6, 0}, (17 * 60, 21 * 60))]),
        ("Open noon to midnight on weekends, closed Mondays.", [({5, 6}, (720, 0)), ({0}, ())]),
        ("It is open daily except Sunday.", [({0, 1, 2, 3, 4, 5}, (None, None))]),
        ("It closes at 6 pm on Mondays.", [({0}, (None, 18 * 60))]),
        ("It opens at 8 am and closes at 2 pm.", [(set(), (8 * 60, 14 * 60))]),
        ("We went on Sunday, and waited 2-3 hours.", []),
        ("She sat down in the open sun.", []),
    ],
)
def test_hours_in_a_sentence(text, expected):
    assert [(set(own.days), own.hours) for own in stated_hours(text)] == expected


@given(st.text(alphabet="{}[]\"':,\\|-#\n \t`aAu1.", max_size=80))
def test_any_text_gives_spans_within_it(text):
    assert all(0 <= own.start <= own.end <= len(text) for own in read_passages(text))


@pytest.mark.parametrize(
    "text", ['{"a":' * 5000, "word " * 5000, '[{"' * 5000, "a,b\n" + "x" * 5000]
)
def test_no_passage_outgrows_the_judge(text):
    assert max((len(own.text) for own in read_passages(text)), default=0) <= 500


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        ("Tea is free [1][2].", "Tea is free."),
        ("Tea is free (Passage 2, step 4).", "Tea is free."),
        ("Tea is free (Source: menu.pdf).", "Tea is free."),
        ("According to the provided context, tea is free.", "Tea is free."),
        ("Document 3 states that tea is free.", "Tea is free."),
        ("Tea is free, but the passages do not say why.", "Tea is free"),
        ("The documents do not mention coffee.", ""),
        ("Unable to answer based on the given passages.", ""),
        ("Drinks: (Passage 1)", ""),
        ("The source of the Nile is Lake Victoria.", None),
        ("Article 5 states that an attack on one is an attack on all.", None),
        ("The form asks for no information about income.", None),
        ("The contract does not specify a deadline.", None),
        ("The list starts at items[0] and ends at items[9].", None),
    ],
)
def test_what_a_claim_asserts(claim, expected):
    assert asserted(claim) == (claim if expected is None else expected)


@pytest.mark.parametrize(
    ("question", "facts"),
    [
        ("I bought it in May. Can I return it?", ["You bought it in May."]),
        ("Can I return the lamp that I bought in May?", ["You bought in May"]),
        ("Is the refund period 60 days?", []),
        ("Write a summary. You should be brief.", []),
    ],
)
def test_a_question_gives_what_it_states_and_not_what_it_asks(question, facts):
    assert [own.text for own in given_facts(question)] == facts


@pytest.mark.parametrize(
    ("document", "said"),
    [
        ("Can I pay by card? Yes.", ["You can pay by card."]),
        (
            "Do you ship to Peru? No, only to Chile.",
            ["You do not ship to Peru.", "No, only to Chile."],
        ),
        ("Q1: How long is delivery?\nA1: Five days.", ["How long is delivery? Five days."]),
        ("Is parking free? No charge applies on Sundays.", ["No charge applies on Sundays."]),
        ("It opens at nine. Why? Who knows?", ["It opens at nine."]),
        ("Sales fell in May, but why?", ["Sales fell in May, but why?"]),
    ],
)
def test_a_documents_question_is_read_only_with_its_answer(document, said):
    assert [own.text for own in with_questions_answered(read_passages(document))] == said


def test_a_bare_answer_is_read_with_its_question():
    assert as_statement("Yes", "Question: Is it red?") == ("It is red.", False)
    assert as_statement("No.", "Hi. Is the pool heated?") == ("The pool is heated.", True)
    assert as_statement("Paris", "Where is it?") == ("Where is it? Paris", False)
    assert as_statement("It is in Paris.", "Where is it?") == ("It is in Paris.", False)
