"""What a user would expect of `risk` on each kind of answer. The rows are model-written."""

import pytest

import samesay


@pytest.fixture(params=["checker", "fast_checker"])
def each(request):
    return request.getfixturevalue(request.param)


def codes(result):
    return [warning.code for warning in result.warnings]


def riskiest(result):
    return max(result.claims, key=lambda claim: claim.risk)


AGREEING = [
    ("When did the mill close?", "It closed in 1974.", ["1974", "In 1974.", "*1974*", "1974."]),
    ("How many legs has a crab?", "10", ["ten", "Ten legs.", "A crab has 10 legs.", "10"]),
    ("Is lead a metal?", "Yes.", ["Yes, it is.", "yes", "Yes, lead is a metal.", "Yes!"]),
    ("Which is older, Rome or Oslo?", "Rome", ["Rome", "Rome is older.", "rome.", "Rome"]),
    ("Pick one. A) ice B) steam", "A", ["A", "A.", "A", "A"]),
    ("What is the capital of Peru?", "Lima", ["lima", "It is Lima.", "Lima, Peru", "LIMA"]),
]
DISAGREEING = [
    (
        "When did the mill close?",
        "It closed in 1974.",
        [f"It closed in {y}." for y in (1975, 1968)],
    ),
    (
        "Is a whale a fish?",
        "Yes, it is a fish.",
        ["No, it is not a fish.", "No.", "It is not a fish."],
    ),
    ("Which is older, Rome or Oslo?", "Oslo", ["Rome", "Rome is older.", "Rome"]),
    ("Which came first, jazz or rock?", "Rock is earlier.", ["Jazz is earlier."] * 3),
    ("Pick one. A) ice B) steam", "The answer is A", ["The answer is B"] * 3),
    ("Which vitamin is retinol?", "Vitamin C", ["Vitamin A"] * 3),
    ("Simplify it.", "x - 1", ["x + 1"] * 3),
    ("What is the share?", "2/3", ["3/2"] * 3),
    ("What is the value?", "1 2", ["12"] * 3),
    ("Who runs the lab?", "It is run by Mara Voss.", ["I don't know.", "I have no information."]),
]


@pytest.mark.parametrize(("prompt", "response", "samples"), AGREEING)
def test_other_words_for_the_same_answer_are_one_group(each, prompt, response, samples):
    result = each.score(response, samples, prompt=prompt)
    assert result.risk < 0.5
    assert [(group.count, group.has_response) for group in result.groups] == [(5, True)]


@pytest.mark.parametrize(("prompt", "response", "samples"), DISAGREEING)
def test_the_same_words_for_another_answer_are_risky(each, prompt, response, samples):
    result = each.score(response, samples, prompt=prompt)
    assert result.risk > 0.6
    assert [group.count for group in result.groups if group.has_response] == [1]


def test_a_minority_response_is_scored_and_not_replaced(each):
    result = each.score("Zurich", ["Bern", "Bern.", "It is Bern.", "Bern", "Zurich"])
    assert result.response == "Zurich"
    assert result.risk > 0.5
    assert result.groups == (samesay.Group("Bern", 4, False), samesay.Group("Zurich", 2, True))


PROSE = {
    "instructions": (
        "Unplug the router. Hold the reset button for {} seconds. Wait for a green light.",
        "30",
        ["10", "10", "5", "10"],
    ),
    "medical": (
        "Amoxicillin is an antibiotic. The usual adult dose is {} mg. Finish the whole course.",
        "5000",
        ["500", "500", "250", "500"],
    ),
    "legal": (
        "The contract must be in writing. The tenant {} sublet the flat. Rent is due monthly.",
        "may",
        ["may not"] * 4,
    ),
    "history": (
        "The abbey stands on a hill. It was founded by {}. It has a large library.",
        "Edda Marn",
        ["Tomas Reil", "Hugo Stanner", "Tomas Reil", "Piet Olm"],
    ),
}


@pytest.mark.parametrize("kind", PROSE)
def test_the_one_claim_that_samples_dispute_is_the_riskiest(each, kind):
    template, own, others = PROSE[kind]
    response, samples = template.format(own), [template.format(other) for other in others]
    result = each.score(response, samples)
    disputed = result.claims[1]
    assert own in response[disputed.start : disputed.end]
    assert disputed.risk > 0.5
    assert all(claim.risk < 0.3 for claim in result.claims if claim is not disputed)
    assert each.score(response, [response] * 4).risk < 0.1


def test_evidence_points_into_the_sample_that_it_names(each):
    template, own, others = PROSE["medical"]
    samples = [None, template.format(others[0]), "", "Ask me about something else entirely, 7."]
    result = each.score(template.format(own), samples)
    agreed, disputed = (claim.evidence[0] for claim in result.claims[:2])
    assert (agreed.sample, agreed.verdict) == (1, "supports")
    assert samples[1][agreed.start : agreed.end] == "Amoxicillin is an antibiotic."
    assert disputed.verdict == "contradicts"
    assert samples[1][disputed.start : disputed.end] == "The usual adult dose is 500 mg."


def test_evidence_is_found_at_the_end_of_a_long_sample(each):
    response = "The canal was dug in 1788. Its engineer was Nora Quill."
    padding = "".join(f"Lock {n} was painted and greased that spring. " for n in range(80))
    result = each.score(response, [padding + response] * 3)
    evidence = [item for claim in result.claims for item in claim.evidence]
    assert {item.verdict for item in evidence} == {"supports"}
    assert min(item.start for item in evidence) >= len(padding)
    assert result.risk < 0.3


def test_markdown_fields_are_claims_and_chatter_is_not(each):
    response = (
        "<think>Was it 1880?</think>Of course!\n\n### Orla Tower\n* **Built:** 1904\n"
        "* **Architect:** Jon Feld\n* **Height:** 88 m\n\nI hope this helps!"
    )
    samples = [
        "Orla Tower was built in 1904 by the architect Ana Ruiz. Its height is 88 m.",
        "The 88 m Orla Tower was built in 1904. Its architect was Emil Sand.",
    ]
    result = each.score(response, samples, prompt="Describe Orla Tower.")
    assert len(result.claims) == 3
    assert "Jon Feld" in riskiest(result).text


def test_json_is_compared_by_path_and_value(each):
    response = '{"from": "Bergen", "to": "Oslo", "seats": 2, "paid": true}'
    samples = ['{"paid": true, "seats": 2.0, "to": "Bergen", "from": "Oslo"}'] * 3
    result = each.score(response, samples)
    assert result.kind == "json"
    assert [{e.verdict for e in claim.evidence} for claim in result.claims] == [
        {"contradicts"},
        {"contradicts"},
        {"supports"},
        {"supports"},
    ]
    assert [claim.risk > 0.5 for claim in result.claims] == [True, True, False, False]


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_only_the_final_answer_counts_when_extracted(preset):
    checker = samesay.Checker(preset=preset, extract="boxed")
    working = "12 * 10 is 120. 12 * 4 is 48. So \\boxed{%d}."
    result = checker.score(working % 158, [working % 168, "\\boxed{168}", "I lost count."])
    assert (result.form, result.kind, result.groups[0].text) == ("short", "extracted", "168")
    assert result.risk > 0.6
    assert codes(checker.score("No box here.", ["\\boxed{1}"])) == ["no-claims"]


@pytest.mark.parametrize(
    ("response", "code"),
    [
        ("I'm afraid I have no information about Tova Rell.", "refusal"),
        ("Which Rell do you mean? Could you tell me more?", "refusal"),
        ("  ", "no-claims"),
    ],
)
def test_a_response_without_an_answer_has_no_risk_and_no_error(each, response, code):
    result = each.score(response, ["I don't know who Tova Rell is."])
    assert (result.risk, result.error, codes(result)) == (None, None, [code])


def test_refusing_samples_support_nothing(each):
    response = "Tova Rell was a Danish painter. She was born in Aarhus in 1902."
    assert each.score(response, ["I don't know.", "I have no information on her."]).risk > 0.6


def test_a_disclaimer_is_not_agreement(each):
    disclaimer = "As an AI, I don't have access to current data. "
    samples = [f"{disclaimer}The fair opens on {day}." for day in ("9 May", "21 August")]
    assert each.score(f"{disclaimer}The fair opens on 4 April.", samples).risk > 0.6


def test_blank_samples_count_against_and_null_ones_are_left_out(each):
    def score(samples):
        return each.score("Lima", samples, prompt="What is the capital of Peru?")

    assert score(["Lima"] + [""] * 5).risk > score(["Lima"] * 6).risk + 0.25
    assert score(["Lima", None, None]).risk == score(["Lima"]).risk
    assert "2 of 3 samples" in score(["Lima", "", None]).warnings[0].message
    assert score([""]).risk > 0.6


def test_another_language_is_scored_with_a_warning(each):
    response = "白塔建于1902年。塔高88米。建造者是张伟。"
    samples = ["白塔建于1902年。塔高88米。建造者是李娜。", "白塔于1902年建成。高88米。由王芳建造。"]
    result = each.score(response, samples)
    assert riskiest(result) is result.claims[2]
    assert "--preset multilingual" in result.warnings[codes(result).index("language")].message
