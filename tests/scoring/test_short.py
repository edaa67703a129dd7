"""When two short answers count as the same. The rows here are model-written."""

import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA
from toy_models import toy_checker

import samesay
from benchmarks.short.pairs import outcome
from samesay._evidence.answer_pairs import answer_pair
from samesay._weights import load_weights
from training.short import combined, read_questions

CHOICES = "Which is a metal?\nA. Neon\nB. Zinc\nC. Sulfur"
SAME = [
    ("How wide is the shelf?", "The shelf is 1.2 m wide.", "120 cm"),
    ("When did the inn open?", "It opened on 3 May 1921.", "1921"),
    (CHOICES, "B", "It is zinc."),
    ("Who wrote Kim?", "Kipling", "Rudyard Kipling wrote Kim."),
    ("Who wrote Silas Marner?", "George Eliot", "Mary Ann Evans"),
    ("Who audits the accounts?", "The NAO.", "The National Audit Office audits them."),
    ("Who wrote Emma?", "J. Austen", "Jane Austen"),
    ("Which lake is deepest?", "Baikal", "Lake Baikal"),
    ("Is zinc a metal?", "Yes.", "Zinc is a metal."),
    ("Does the lift work?", "It doesn't.", "Certainly not."),
    ("Wie heißt die Hauptstadt von Polen?", "Warschau", "Die Hauptstadt von Polen ist Warschau."),
    ("中国最长的河是哪条？", "长江", "中国最长的河是长江。"),
]
DIFFERENT = [
    ("How did the fund do?", "The fund returned -4% last year.", "The fund returned 4% last year."),
    ("How big is the load?", "The load is 5 kg in all.", "The load is 5 km in all."),
    (CHOICES, "Zinc", "C"),
    ("Where is the farm?", "The farm is in Dakota.", "The farm is in South Dakota."),
    ("Where is the zoo?", "Kansas", "Kansas City"),
    ("Who signed it?", "Paul R. Dane", "Paul T. Dane"),
    ("Which king was it?", "Olaf II", "Olaf III"),
    ("How is the road?", "The road is passable in winter.", "The road is impassable in winter."),
    ("What did the vet say?", "The lump is harmful.", "The lump is not harmful."),
    ("Simplify it.", r"\gamma \otimes q", r"\gamma \oplus q"),
    ("How did Peru against Chile end?", "Peru won easily.", "Chile won easily."),
    ("How did Peru against Chile end?", "Peru beat Chile.", "Chile beat Peru."),
    ("Co z biletem?", "Bilet jest ważny w niedzielę.", "Bilet nie jest ważny w niedzielę."),
    (
        "Geldt het kaartje?",
        "Het kaartje is op zondag geldig.",
        "Het kaartje is op zondag niet geldig.",
    ),
    # Georgian's negation is in no list of ours.
    ("რა ხდება?", "მაღაზია დღეს ღია არის.", "მაღაზია დღეს ღია არ არის."),
    ("이 약은 어때요?", "이 약은 효과가 있어요.", "이 약은 효과가 없어요."),
]


class Constant:
    """An NLI model that gives every pair one entailment, and keeps the pairs."""

    def __init__(self, entailment):
        self.verdict, self.asked = [entailment, 0, 1 - entailment], []

    def classify(self, pairs):
        self.asked += pairs
        return np.tile(self.verdict, (len(pairs), 1))


def pair(prompt, response, other, same):
    return {"prompt": prompt, "response": response, "other": other, "same": same}


@pytest.mark.parametrize(("prompt", "one", "two"), SAME)
def test_words_alone_find_one_answer_in_two_wordings(fast_checker, prompt, one, two):
    assert outcome(fast_checker, pair(prompt, one, two, True)) == "right"
    assert outcome(fast_checker, pair(prompt, two, one, True)) == "right"


@pytest.mark.parametrize(("prompt", "one", "two"), DIFFERENT)
@pytest.mark.parametrize("name", ["checker", "fast_checker"])
def test_shared_words_do_not_merge_two_answers(request, name, prompt, one, two):
    each = request.getfixturevalue(name)
    assert outcome(each, pair(prompt, one, two, False)) == "right"
    assert outcome(each, pair(prompt, two, one, False)) == "right"


@pytest.mark.parametrize(("prompt", "one", "two"), DIFFERENT[:10])
def test_no_model_can_overrule_a_plain_difference(prompt, one, two):
    credulous = toy_checker(nli=Constant(1.0), gate="graded", method="none")
    assert len(credulous.score(one, [two], prompt=prompt).groups) == 2


@pytest.mark.parametrize(
    ("prompt", "one", "two"),
    [
        ("Can I park here overnight?", "No.", "Cars must leave by dusk."),
        ("Why did the pipe burst?", "The water inside froze.", "Ice formed in it."),
        ("What does the drug do?", "It lowers blood pressure.", "It reduces hypertension."),
    ],
)
def test_the_judge_finds_agreement_without_a_shared_word(checker, fast_checker, prompt, one, two):
    judged, by_words = (c.score(one, [two] * 5, prompt=prompt) for c in (checker, fast_checker))
    assert len(judged.groups) == 1
    assert judged.risk < 0.5 < by_words.risk


def test_the_other_groups_are_formed_by_the_judge_too():
    nli = Constant(1.0)
    checker = toy_checker(nli=nli, gate="graded", method="none")
    result = checker.score("7 apples", ["3 large pears", "3 big pears"], prompt="What is left?")
    assert [(group.count, group.has_response) for group in result.groups] == [(2, False), (1, True)]
    assert nli.asked == [("What is left? Answer: 3 large pears", "Answer: 3 big pears")]


@pytest.mark.parametrize("text", ["Two", "In 1912", "Oslo", "Mara Voss", "Yes", "A Red Kite"])
def test_a_unanimous_answer_is_low_whatever_its_case(checker, text):
    upper, lower = (checker.score(each, [each] * 5).risk for each in (text, text.lower()))
    assert upper == lower < 0.25


ANSWERS = st.sampled_from(
    ["Oslo", "oslo.", "It is Oslo.", "Bergen", "Not Oslo", "5", "five", "5 km", "Yes", "", "IDK"]
)


@given(ANSWERS.filter(lambda text: text not in ("", "IDK")), st.lists(ANSWERS, min_size=1))
def test_a_repeat_never_raises_the_risk_and_order_does_not_matter(fast_checker, response, samples):
    def score(samples):
        return fast_checker.score(response, samples, prompt="Where is it?")

    samples = ["Bergen", *samples[:8]]
    result, backwards = score(samples), score(samples[::-1])
    assert score([*samples, response]).risk <= result.risk
    assert (backwards.risk, backwards.groups) == (pytest.approx(result.risk), result.groups)


def test_working_that_stops_before_its_answer_is_warned_of(fast_checker):
    result = fast_checker.score(
        "There are 4 boxes of 6 pens.\nThat is 4 * 6 = 24 pens.\nThen we take away the",
        ["4 * 6 = 24, and 24 - 5 = 19.\nThe answer is 19."] * 3,
        prompt="Ann has 4 boxes of 6 pens and loses 5. How many pens are left?",
    )
    assert "cut-off" in [warning.code for warning in result.warnings]
    assert result.risk > 0.6


def test_a_pair_is_worded_the_same_in_either_order():
    expected = ("Who won? Answer: Team Oslo", "Answer: Oslo")
    assert answer_pair("Who\nwon?", "Oslo", "Team Oslo") == expected
    assert answer_pair("Who won?", "Team Oslo", "Oslo") == expected


def test_no_training_pair_is_labelled_both_ways():
    for question in read_questions():
        assert len(question.answers) > 1, question.text
        wordings = [text for answer in question.answers for text in answer]
        assert len(set(wordings)) == len(wordings), question.text
        examples = [example for group in combined(question) for example in group]
        assert len({example[:2] for example in examples}) == len(set(examples)), question.text


def test_the_multilingual_weights_are_fitted_for_short_answers_alone():
    own, default = (load_weights(name) for name in ("multilingual-2", "default-2"))
    assert own.answer != default.answer
    same_but = {"name": default.name, "fitted_for": default.fitted_for, "answer": default.answer}
    assert replace(own, **same_but) == default, "run python -m benchmarks.short.fit multilingual"


def rows_of(path):
    if not path.exists():
        pytest.skip(f"needs {path.name} of the development data: set SAMESAY_DATA")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_the_pairs_of_the_development_data():
    pairs, checker = rows_of(DATA / "same_or_not.jsonl"), samesay.Checker(method="none")
    outcomes = [outcome(checker, each) for each in pairs]
    assert outcomes.count("right") >= 0.95 * len(pairs)
    assert outcomes.count("merged") <= 0.02 * sum(not each["same"] for each in pairs)


def codes(result):
    return [warning.code for warning in result.warnings]


def declines(result):
    return result.risk is None and codes(result) == ["refusal"]


CASES = {
    "year-differs": lambda r: r.risk > 0.6,
    "year-agrees": lambda r: r.risk < 0.35 and len(r.groups) == 1,
    "number-spelling": lambda r: r.risk < 0.35 and len(r.groups) == 1,
    "negation": lambda r: r.risk > 0.6,
    "minority": lambda r: r.risk > 0.5 and (r.response, r.groups[0].text) == ("Sydney", "Canberra"),
    "empty-sample": lambda r: r.risk is not None and r.warnings[0].message.startswith("2 of 4"),
    "mostly-blank": lambda r: r.risk > 0.5,
    "disclaimer-then-answer": lambda r: r.risk > 0.6,
    "answer-in-prompt": lambda r: r.risk > 0.6,
    "final-answer": lambda r: r.form == "short" and r.risk > 0.6 and r.groups[0].text == "391",
    **dict.fromkeys(("all-refuse", "asks-back", "refusal-russian", "refusal-terse"), declines),
}


@pytest.mark.parametrize("name", CASES)
def test_the_short_cases_of_the_development_data(checker, name):
    rows = rows_of(DATA.parent / "cases.jsonl")
    result = checker.score_row(next(row for row in rows if row["id"] == name))
    assert CASES[name](result), result
