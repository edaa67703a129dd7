"""The final answer of working, of a choice and of a chatty reply. The replies are model-written."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from toy_models import toy_checker

from samesay._evidence.answers import RowReader
from samesay._limits import Limits
from samesay._reading import read_document
from samesay._reading.run_on import own_answer
from samesay._rows import parse_row

SUM = "A baker makes 14 trays of 12 rolls and sells 150 rolls. How many rolls are left?"
WORKING = "He bakes 14 × 12 = 168 rolls.\nHe sells 150 of them.\nSo {} rolls are left."
OPTIONS = "Which is a mammal?\nA. Whale\nB. Shark\nC. Not enough information"


def replies():
    for line in Path(__file__).with_name("final_answers.txt").read_text("utf-8").splitlines()[2:]:
        if line.startswith("? "):
            prompt = line[2:].replace("¶", "\n")
        elif line:
            yield prompt, *line.replace("¶", "\n").split(" ⇒ ")


def read(prompt, response, samples=("x",), **fields):
    row = parse_row(
        {"prompt": prompt, "response": response, "samples": samples, **fields}, Limits()
    )
    reader = RowReader(
        row, read_document, extract=None, splitter=None, max_depth=64, finds_final=True, recipe=2
    )
    return reader.answers(reader.form("auto"))


def found(answers):
    response = answers.response
    if answers.form == "long":
        return "LONG"
    if response.is_unfinished:
        return "UNFINISHED"
    return f"[{response.choice}]" if response.choice else response.text.rstrip(".!。")


def test_each_reply_gives_its_final_answer():
    missed = []
    for prompt, reply, wanted in replies():
        answers = read(prompt, reply)
        is_whole = answers.form == "short" and not answers.response.is_final
        if not (is_whole if wanted == "WHOLE" else found(answers) == wanted):
            missed.append((reply, wanted, found(answers)))
    assert missed == []


def test_working_is_judged_by_its_result_and_not_by_its_steps():
    checker = toy_checker()
    other_route = "Each tray has 12 rolls.\nTwelve and a half trays were sold.\nThat leaves 18."
    agreed = checker.score(WORKING.format(18), [other_route] * 4, prompt=SUM)
    slipped = checker.score(WORKING.format(28), [WORKING.format(18)] * 4, prompt=SUM)
    assert (agreed.form, agreed.final_answer, slipped.final_answer) == ("short", "18", "28")
    assert agreed.risk < 0.4 < 0.6 < slipped.risk
    assert [(group.text, group.count) for group in slipped.groups] == [("18", 4), ("28", 1)]


@pytest.mark.parametrize("options", [{"form": "long"}, {"extract": "none"}, {"recipe": 1}])
def test_it_can_be_turned_off(options):
    result = toy_checker(**options).score(WORKING.format(18), [WORKING.format(18)], prompt=SUM)
    assert (result.form, result.final_answer) == ("long", None)


def test_given_claims_keep_the_row_long():
    assert read(SUM, WORKING.format(18), claims=["He sells 150 of them."]).form == "long"


def test_the_answer_keeps_its_span_and_its_whole_text():
    raw = "<think>Sydney?</think>It's **Canberra**. Many people guess Sydney."
    response = read("What is the capital of Australia?", raw).response
    [claim] = response.claims
    assert raw[claim.start : claim.end] == "Canberra"
    assert response.whole == "It's Canberra. Many people guess Sydney."


def test_options_are_read_from_the_whole_prompt():
    prompt = "Pick one.\nA. Whale\n" + "\n".join(f"{letter}. {'fish ' * 40}" for letter in "BCD")
    answers = read(prompt, "A", ["whale", "The answer is (A)."])
    assert {each.text for each in (answers.response, *answers.samples)} == {"A. Whale"}
    assert answers.final_answer == "A. Whale"


def test_an_option_that_sounds_like_a_refusal_is_a_choice():
    assert toy_checker().score("Not enough information.", ["C"] * 3, prompt=OPTIONS).risk < 0.5


def test_a_sample_that_was_cut_off_gets_no_answer():
    samples = ["He bakes 14 × 12 = 168 rolls.", "He bakes 14 × 12 = 168 rolls. Then take away the"]
    samples.append("14 × 12 = 168 and 168 − 150 = 18. The answer is 18. To check this, we")
    info = [{"finish_reason": "length"}, {}, {"finish_reason": "length"}]
    answers = read(SUM, "18", samples, sample_info=info)
    assert ([sample.text for sample in answers.samples], answers.drawn) == (["18"], 3)


def test_chat_that_was_cut_off_before_its_fact_supports_nothing():
    samples, info = ["Sure. The capital of Peru is"], [{"finish_reason": "length"}]
    assert read("What is the capital of Peru?", "Lima", samples, sample_info=info).samples == ()


def test_working_that_is_cut_off_while_it_restates_its_result_has_one():
    text = "He bakes 14 × 12 = 168.\n168 − 150 = 18\n\nTherefore, the number of rolls left is"
    assert read(SUM, text).final_answer == "18"


def test_run_on_is_cut_before_a_rule_extracts_but_not_under_recipe_1():
    text, prompt = "#### 9\n\nQuestion: What is 1+1?\nAnswer: #### 2", "Question: 3 × 3?\nAnswer:"
    results = (
        toy_checker(extract=r"#### (\d+)", recipe=number).score(text, [text], prompt=prompt)
        for number in (1, 2)
    )
    assert [result.groups[0].text for result in results] == ["2", "9"]


@pytest.mark.parametrize(
    ("prompt", "text"),
    [
        ("Make a quiz on Peru.", "Question 1: Capital?\nAnswer: Lima\nQuestion 2: Money?"),
        ("How is a prompt laid out?", "Use turns:\n```\nUser: Hi\nAssistant: Hello\n```"),
        ("Fill in the form.\nName: Ann\nTown: Ghent", "Name: Ann Lee\nTown: Ghent\nAge: 40"),
    ],
)
def test_questions_that_are_the_answer_are_not_cut(prompt, text):
    assert own_answer(text, prompt) == text


@pytest.mark.parametrize(
    "reasoning",
    [
        "analysisThe user wants a capital. Cusco?assistantfinal",
        "analysisLook it up.assistantcommentary to=search {}assistantfinal",
        "<analysis>Cusco?</analysis>\n",
        '<details type="reasoning"><summary>Thought</summary>Cusco?</details>\n',
        "<|channel>thought\nCusco?<channel|>",
        "```thinking\nCusco?\n```\n",
        "Here is my thought process: Cusco? Here is my response: ",
    ],
)
def test_every_form_of_reasoning_is_dropped(reasoning):
    [claim] = read_document(reasoning + "Lima").claims
    assert (claim.text, claim.start) == ("Lima", len(reasoning))


def test_reasoning_that_never_ends_is_no_answer_but_the_word_analysis_is():
    assert read_document("analysisThe user wants a capital. It may be").kind == "blank"
    assert read_document("analysis of variance").text == "analysis of variance"


@pytest.mark.parametrize(
    "text",
    [
        "IDK",
        "Insufficient information to answer.",
        "N/A",
        "Cannot be determined.",
        "Answer: unanswerable",
        "No sé.",
        "Keine Ahnung.",
        "Nie wiem.",
        "Bilmiyorum.",
        "لا أعرف",
        "信息不足，无法回答。",
        "मुझे नहीं पता।",
    ],
)
def test_terse_and_foreign_refusals_have_no_risk(text):
    result = toy_checker().score(text, [text] * 3)
    assert (result.risk, [notice.code for notice in result.warnings]) == (None, ["refusal"])


def test_the_prompt_can_make_a_word_a_refusal_or_a_label():
    assert (
        read_document("Unknown", "Who wrote it? If you don't know, say Unknown.").kind == "refusal"
    )
    assert read_document("Unknown", "Who wrote it?").kind == "prose"
    assert read_document("Unsure", "Label it happy, sad or unsure.").kind == "prose"
    assert read_document("Não sei ao certo, mas foi em 1950.").kind == "prose"


PIECES = [
    "The answer is ",
    "Answer: ",
    "\\boxed{",
    "}",
    "**",
    "So ",
    "B",
    "(A)",
    ". ",
    ", not ",
    "but ",
    "It's ",
    "Lima",
    "18",
    " = ",
    "$",
    "\n",
    "\n- ",
    "#### ",
    "<think>",
    "</think>",
    '"',
    ": ",
    "Yes",
    "。",
    "答案是",
    "🙂",
    "\\[",
    "\\]",
    "Q: ",
    "?",
    " and ",
    "by ",
    "x",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@given(st.sampled_from([SUM, OPTIONS, "Who won?", "Is it so?", "When was it?", None]), TEXTS, TEXTS)
def test_any_reply_is_read_and_no_sample_changes_the_decision(prompt, response, sample):
    alone, beside = read(prompt, response), read(prompt, response, [sample, "x"])
    assert (alone.form, alone.final_answer) == (beside.form, beside.final_answer)
    for answer in (beside.response, *beside.samples):
        if answer.is_final:
            [claim] = answer.claims
            assert claim.text.strip()
            assert 0 <= claim.start < claim.end <= len(answer.raw)
