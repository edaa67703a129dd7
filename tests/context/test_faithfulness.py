"""Risks, statuses and sources against a context, with the real models and without any."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import samesay
from samesay._errors import SetupError
from samesay._evidence import index
from samesay._weights import FOLDER

POLICY = [
    "# Returns\n\nRefunds are given within 30 days. Sale items cannot be returned.",
    "Standard shipping costs $4.99. We ship to Canada.",
]
CURIE = ["Marie Curie was born in Warsaw.", "In 1903 Curie won the Nobel Prize in Physics."]
UNRELATED = [
    "Tomatoes need sun for 60 days.",
    "The violin has four strings. It is played with a bow.",
]
CAFE = json.dumps(
    {
        "name": "Blue Door",
        "hours": {"Monday": "9:0-17:0", "Saturday": "10:0-14:0"},
        "wifi": None,
        "outdoor_seating": False,
        "TakeOut": True,
        "parking": {"street": True, "garage": False},
    }
)
PLANS = "| Plan | Price | SSO |\n|---|---|---|\n| Basic | $10 | No |\n| Pro | $25 | Yes |"


@pytest.fixture(params=["checker", "fast_checker"])
def either(request):
    return request.getfixturevalue(request.param)


def quoted(claim, documents):
    return [(s.document, documents[s.document][s.start : s.end], s.verdict) for s in claim.sources]


def test_a_wrong_value_is_marked_with_what_the_document_says(either):
    response = "Standard shipping costs $4.99. Refunds are given within 60 days."
    true, false = either.score(response, context=POLICY).claims
    assert (true.status, false.status) == ("supported", "contradicted")
    assert [(response[d.start : d.end], d.instead) for d in false.doubts] == [
        ("60 days", "30 days")
    ]
    assert quoted(true, POLICY) == [(1, "Standard shipping costs $4.99.", "supports")]
    assert quoted(false, POLICY) == [(0, "Refunds are given within 30 days.", "contradicts")]


def test_what_no_document_says_is_unverified_and_risky(either):
    response = "Refunds are given within 30 days. Members receive a birthday voucher."
    true, invented = either.score(response, context=POLICY).claims
    assert (invented.status, invented.sources) == ("unverified", ())
    assert true.risk < 0.2 < 0.5 < invented.risk


def test_a_claim_may_need_two_documents(either):
    response = "Warsaw-born Marie Curie won the 1903 Nobel Prize in Physics."
    (claim,) = either.score(response, context=CURIE).claims
    assert (claim.status, [source.document for source in claim.sources]) == ("supported", [0, 1])


def test_a_document_that_dissents_is_shown(either):
    documents = ["Refunds are given within 14 days.", *POLICY]
    (claim,) = either.score("Refunds are given within 30 days.", context=documents).claims
    assert [(s.document, s.verdict) for s in claim.sources] == [(0, "contradicts"), (1, "supports")]


def test_order_and_unrelated_documents_move_nothing(either):
    response = "Refunds are given within 60 days. Standard shipping is cheap."
    contexts = POLICY, POLICY[::-1], [*UNRELATED, *POLICY, POLICY[0]]
    risks = [[c.risk for c in either.score(response, context=own).claims] for own in contexts]
    assert risks[0] == risks[1] == risks[2]


@pytest.mark.parametrize(
    ("context", "response", "status"),
    [
        (CAFE, "It offers take-out, but no outdoor seating.", "supported"),
        (CAFE, "While it has no garage, street parking is available.", "supported"),
        (CAFE, "It has outdoor seating.", "contradicted"),
        (CAFE, "There is no parking.", "contradicted"),
        (CAFE, "It has Wi-Fi.", "unverified"),
        (CAFE, "It has no WiFi.", "unverified"),
        (CAFE, "It is open on Monday from 9 am to 5 pm.", "supported"),
        (CAFE, "It is open on Saturday from 9 am to 5 pm.", "contradicted"),
        ("city,population\nBergen,291000", "Bergen has a population of 291,000.", "supported"),
        (PLANS, "Pro costs $25.", "supported"),
        (PLANS, "Basic costs $25.", "contradicted"),
        (PLANS, "Basic includes SSO.", "contradicted"),
    ],
)
def test_records_and_tables(either, context, response, status):
    (claim,) = either.score(response, context=context).claims
    assert (claim.status, claim.risk >= 0.5) == (status, status != "supported")


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("Within how long are refunds given?", "30 days", "60 days"),
        ("Can sale items be returned?", "No", "Yes"),
        ("Do you ship to Canada?", "Yes.", "No."),
        ("Where was Curie born?", "Warsaw", "Krakow"),
    ],
)
def test_a_bare_answer_is_judged_with_its_question(either, question, right, wrong):
    results = (either.score(own, context=POLICY + CURIE, prompt=question) for own in (right, wrong))
    assert [result.claims[0].status for result in results] == ["supported", "contradicted"]


def test_a_json_answer_is_judged_by_field(either):
    response = json.dumps({"shipping_cost": "$9.99", "refund_days": 30, "coupon": None})
    cost, days = either.score(response, context=POLICY).claims
    assert days.risk < 0.5 < cost.risk


def test_the_question_gives_what_it_states_and_not_what_it_asks(either):
    def risk(response, question):
        return either.score(response, context=POLICY, prompt=question).risk

    told = "You bought the lamp 12 days ago."
    assert risk(told, "I bought the lamp 12 days ago. What now?") < 0.3 < 0.5 < risk(told, "")
    assert risk("The warranty is 2 years.", "Is the warranty 2 years?") > 0.5


@pytest.mark.parametrize(
    "context",
    [
        "Q: Is the pool heated?\nA: No, it is not.\n\nQ: Is there a gym?\nA: Yes.",
        "## Is the pool heated?\n\nNo. Bring a towel.",
        "Is the pool heated?\n\nThe pool is not heated.",
    ],
)
def test_a_documents_question_supports_nothing(either, context):
    def claim(response):
        return either.score(response, context=context, prompt="Is the pool heated?").claims[0]

    assert [claim(text).status for text in ("No", "Yes")] == ["supported", "contradicted"]
    assert claim("The pool is heated.").risk > 0.5


@pytest.mark.parametrize("layout", ["Use this.\n\n{0}\n\nQuestion: {1}", "{1}\n\n{0}"])
def test_documents_in_the_users_message_are_sources_and_its_question_is_none(layout):
    checker = samesay.Checker(preset="fast", context_from="prompt")
    refunds = "Refunds are given within 30 days."

    def found(question, response):
        prompt = layout.format(f"Hats are red. {refunds} The pool is not heated.", question)
        claim = checker.score_row({"prompt": prompt, "response": response}).claims[0]
        return claim.status, [prompt[source.start : source.end] for source in claim.sources]

    assert found("How long?", refunds) == ("supported", [refunds])
    assert found("How long?", refunds.replace("30", "60")) == ("contradicted", [refunds])
    assert found("Is the pool heated?", "Yes") == ("contradicted", ["The pool is not heated."])
    assert found("Is the warranty 2 years?", "The warranty is 2 years.") == ("unverified", [])


def test_samples_can_raise_a_risk_and_never_lower_it(fast_checker):
    def risk(response, samples):
        return fast_checker.score(response, samples, context=POLICY).risk

    true, false = "Refunds are given within 30 days.", "Refunds are given within 60 days."
    assert risk(false, [false] * 5) == risk(false, None) > 0.5
    assert risk(true, None) < risk(true, [false] * 5) < 0.5


def test_one_record_is_found_among_thousands(fast_checker):
    stock = json.dumps([{"name": f"Item {k}", "price": k % 50} for k in range(3000)])
    true, false = fast_checker.score(
        "Item 2712 has a price of 12. Item 940 has a price of 12.", context=stock
    ).claims
    assert (true.status, false.status) == ("supported", "contradicted")
    assert quoted(false, [stock]) == [(0, '"price": 40', "contradicts")]
    assert stock[: false.sources[0].start].endswith('"Item 940", ')


def test_an_llm_judge_decides_support():
    class Sceptic:
        def judge(self, claims, passage):
            return [float("Canada" in claim and "Canada" in passage) for claim in claims]

    checker = samesay.Checker(preset="fast", judge=Sceptic())
    result = checker.score("We ship to Canada. Shipping costs $4.99.", context=POLICY)
    assert [claim.status for claim in result.claims] == ["supported", "unverified"]


def test_weights_without_the_parts_fail_only_on_a_context(tmp_path):
    stored = json.loads((FOLDER / "fast-2.json").read_text())
    path = tmp_path / "old.json"
    path.write_text(json.dumps({k: v for k, v in stored.items() if not k.startswith("context")}))
    checker = samesay.Checker(preset="fast", weights=str(path))
    assert checker.score("Paris", ["Paris"]).risk < 0.5
    with pytest.raises(SetupError, match="no part for a context"):
        checker.score("Paris", context="Paris is big.")


def test_a_document_is_indexed_once_and_the_oldest_is_let_go(monkeypatch):
    monkeypatch.setattr(index, "_HELD_CHARACTERS", 100)
    indexes = index.Indexes()
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(indexes, ["Tea is hot."] * 8)
    assert all(other is first for other in others)
    assert pickle.loads(pickle.dumps(indexes))("Tea is hot.") is not first
    indexes("Ice is cold and hard.")
    assert indexes("Tea is hot.") is not first
