"""A rule labels the final answer where scoring would compare it. The rows are model-written."""

import pytest

from samesay._labels.rows import AnswerLabeller, ClaimLabeller
from samesay._labels.rules import make_rule
from samesay._limits import Limits
from samesay._reading import extractor

SUM = "A baker makes 14 trays of 12 rolls and sells 150 rolls. How many rolls are left?"
CHOICE = "Which is a mammal?\nA. Whale\nB. Shark"
CAPITAL = "What is the capital of Australia?"


def label(by, prompt, response, reference, **options):
    rule = make_rule(by)
    labeller = AnswerLabeller(by, rule.grade, Limits(), **options)
    return labeller({"prompt": prompt, "response": response, "references": [reference]}).labels[0]


@pytest.mark.parametrize(
    ("by", "prompt", "response", "reference", "before", "now"),
    [
        ("contains", SUM, "168 − 150 = 18. Doubling it, the answer is 36.", "18", 1, 0),
        ("exact", SUM, "He bakes 168. So 18 rolls are left.", "168 - 150 = 18\n#### 18", 0, 1),
        ("contains", SUM, "He bakes 168. So 18 rolls are left.", "18 rolls", 1, 1),
        ("exact", CHOICE, "It's the whale. A shark is a fish.", "A", 0, 1),
        ("contains", CHOICE, "A whale is no fish, I think. The answer is B.", "Whale", 1, 0),
        ("contains", CAPITAL, "It's Sydney, although some think it is Canberra.", "Canberra", 1, 0),
        ("contains", CAPITAL, "It's Canberra. It lies in the ACT.", "the ACT", 1, 1),
        ("exact", CAPITAL, "It is Canberra.", "Canberra", 0, 0),
    ],
)
def test_the_final_answer_corrects_a_label(by, prompt, response, reference, before, now):
    assert label(by, prompt, response, reference) == before
    assert label(by, prompt, response, reference, finds_final=True) == now


@pytest.mark.parametrize("reference", ["18", r"168 - 150, so \boxed{18}"])
def test_extract_reduces_a_reference_that_has_a_final_answer(reference):
    assert label("exact", SUM, r"It is \boxed{18}", reference, extract=extractor("boxed")) == 1


def test_an_invented_further_answer_is_not_labelled():
    response = "Sydney\n\nQ: And which city is in the ACT?\nA: Canberra"
    assert label("contains", CAPITAL, response, "Canberra") == 0


def test_claims_are_held_against_the_context_where_there_are_no_references():
    def judge(claims, passages, question):
        return [int(claim in passages) for claim in claims]

    labeller = ClaimLabeller("rule", lambda response, _: response.split("|"), judge, Limits())
    row = {"response": "It is red.|It is tall.", "context": [{"text": "It is red."}]}
    assert labeller(row).labels == [1, 0]
    assert labeller({**row, "references": ["It is tall."]}).labels == [0, 1]
