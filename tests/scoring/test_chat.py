"""Wrong words are marked in a chat answer, and right ones left alone. Rows are model-written."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import DATA
from toy_models import WordNli, toy_checker

import samesay

PROMPT = "How do I look after a sourdough starter?"
ANSWER = """Great question! Here's what you need to know.

## Feeding
- **Ratio:** equal weights of starter, flour and water
- Feed it every {interval} at room temperature.
- Cold {effect} fermentation.

| Sign | Meaning |
|---|---|
| Grey liquid on top | It is hungry |
| Pink streaks | Throw it away |

The sour taste comes from {acid}. Rye flour ferments quickly.{extra}

Happy baking! Would you like a bread recipe?"""
TRUE = {"interval": "12 hours", "effect": "slows", "acid": "lactic acid", "extra": ""}
SAMPLES = [
    "On the counter, a starter needs feeding every 12 hours. Use equal weights of starter, flour "
    "and water. The cold of a fridge slows fermentation down. Its sourness comes from lactic acid.",
    "- Feed it once every twelve hours if kept at room temperature\n- Low temperatures slow "
    "fermentation\n- A grey liquid means that it is hungry\n- Discard it if you see pink streaks",
    "Bacteria make lactic acid, which gives the sour taste. Feed it every 12 hours, with the same "
    "weight of flour and water as starter. Cold makes it ferment more slowly.",
    "Keep it in a jar with a loose lid, and feed it every 12 hours. The tang is lactic acid. "
    "Pink streaks mean spoilage, so throw it out. Fermentation is slower in the cold.",
]


def score(checker, **changes):
    return checker.score(ANSWER.format(**TRUE | changes), SAMPLES, prompt=PROMPT)


def doubted(result):
    doubts = (doubt for claim in result.claims for doubt in claim.doubts)
    return [(result.response[doubt.start : doubt.end], doubt.instead) for doubt in doubts]


def riskiest(result):
    return max(result.claims, key=lambda claim: claim.risk)


@pytest.fixture(params=["checker", "fast_checker"])
def each(request):
    return request.getfixturevalue(request.param)


def test_a_true_answer_is_left_alone_even_where_the_samples_are_silent(checker):
    result = score(checker)
    assert [claim.text for claim in result.claims if claim.risk >= 0.5] == []
    assert doubted(result) == []
    assert result.claims[-1].text == "Rye flour ferments quickly."
    assert result.claims[-1].status == "unverified"
    assert result.risk_any < 0.5


@pytest.mark.parametrize(
    ("change", "words", "instead"),
    [
        ({"interval": "48 hours"}, "48 hours", "12 hours"),
        ({"interval": "12 days"}, "12 days", "12 hours"),
        ({"acid": "vinegar"}, "vinegar", "lactic acid"),
        ({"effect": "accelerates"}, "accelerates", "slow"),
    ],
)
def test_the_wrong_words_are_marked(checker, change, words, instead):
    result = score(checker, **change)
    [(marked, said)] = doubted(result)
    assert marked == words
    assert said.startswith(instead)
    assert [claim.status for claim in result.claims if claim.risk >= 0.5] == ["contradicted"]
    assert result.risk_any >= 0.5 > result.risk


def test_an_invented_study_is_riskier_than_an_unmentioned_truth(checker):
    study = " A 2017 study at Halden University found that 83% of starters prefer rainwater."
    result = score(checker, extra=study)
    claim = riskiest(result)
    assert (claim.text, claim.status) == (study.strip(), "unverified")
    assert claim.risk >= 0.5
    assert claim.doubts
    assert all(doubt.instead is None and doubt.start >= claim.start for doubt in claim.doubts)


@pytest.mark.parametrize(
    ("own", "theirs"),
    [("$1,250", "$900"), ("4 May 1921", "9 June 1921"), ("35%", "20%"), ("Ana de Mora", "Li Wen")],
)
def test_a_name_or_a_value_is_doubted_whole(each, own, theirs):
    template = "🙂 The ledger is bound in green. Its first entry reads **{}**."
    result = each.score(template.format(own), [template.format(theirs)] * 4)
    assert doubted(result) == [(own, theirs)]


@pytest.mark.parametrize(
    ("own", "same", "other"),
    [("4 g", "4,000 mg", "4 mg"), ("9 pm", "21:00", "9 am"), ("$20", "20 dollars", "€20")],
)
def test_values_in_long_answers_are_compared_by_meaning(each, own, same, other):
    template = "The ledger is bound in green. Its first entry reads {}."
    agreed = each.score(template.format(own), [template.format(same)] * 4)
    assert (agreed.claims[1].status, doubted(agreed)) == ("supported", [])
    disputed = each.score(template.format(own), [template.format(other)] * 4)
    assert (disputed.claims[1].status, doubted(disputed)) == ("contradicted", [(own, other)])


def test_a_supported_claim_is_not_condemned_by_its_neighbours(each):
    template = "Ola Berg was a painter. She was born in {} in {}. She studied under {}."
    others = [("Oslo", 1880, "Jon Ek"), ("Lund", 1902, "Eva Rud"), ("Kiel", 1874, "Per Dahl")] * 2
    result = each.score(
        template.format("Bern", 1911, "Max Roth"), [template.format(*o) for o in others]
    )
    first, *rest = result.claims
    assert (first.status, first.risk < 0.3) == ("supported", True)
    assert min(claim.risk for claim in rest) > 0.7


def test_a_contradiction_quotes_the_passage_on_the_same_point(checker):
    sample = "The Tarn Valley Bridge, in Velden, opened in 1958. Its designer was Paul Eder."
    response = "The Tarn Valley Bridge opened in 1958. It was designed by Ilse Brandt."
    [evidence] = checker.score(response, [sample]).claims[1].evidence
    assert evidence.verdict == "contradicts"
    assert sample[evidence.start : evidence.end].endswith("Paul Eder.")


def test_only_a_judged_or_plain_contradiction_is_quoted():
    seen = set()

    class Contrary(WordNli):
        def classify(self, pairs):
            seen.update(premise for premise, _ in pairs)
            return [(0.0, 0.0, 1.0)] * len(pairs)

    samples = [f"People say the old tower has {n} worn steps, more or less." for n in range(40, 80)]
    checker = toy_checker(nli=Contrary(), form="long")
    [claim] = checker.score("The tower has 12 steps.", samples).claims
    quoted = {samples[e.sample] for e in claim.evidence if e.verdict == "contradicts"}
    assert quoted == seen
    assert 0 < len(seen) < len(samples)


def test_risk_any_is_the_risk_of_a_short_answer_and_absent_from_recipe_1(each):
    result = each.score("Bern", ["Bern", "Basel"])
    assert result.risk_any == result.risk
    old = score(samesay.Checker(preset="fast", recipe=1))
    assert (old.risk_any, {claim.status for claim in old.claims}) == (None, {None})


sentences = st.lists(
    st.sampled_from(
        ["It", "Ada", "cost", "not", "$5", "7 kg", "**May 2**", "é", "和", ".", "\n- "]
    ),
    max_size=14,
).map(" ".join)


@given(sentences, st.lists(sentences, min_size=1, max_size=3))
def test_doubts_lie_inside_their_claims_and_risk_any_covers_each(response, samples):
    result = samesay.Checker(preset="fast", form="long").score(response, samples)
    for claim in result.claims:
        assert claim.risk <= result.risk_any <= 1
        assert all(claim.start <= d.start < d.end <= claim.end for d in claim.doubts)
        assert (claim.status == "contradicted") <= any(
            evidence.verdict == "contradicts" for evidence in claim.evidence
        )


def verdicts(result):
    return {evidence.verdict for claim in result.claims for evidence in claim.evidence}


CASES = {
    "samples-refuse": lambda r: r.risk > 0.6,
    "late-evidence": lambda r: (
        verdicts(r) == {"supports"}
        and min(e.start for claim in r.claims for e in claim.evidence) > 3000
    ),
    "initials": lambda r: [r.response[: c.end][-6:] for c in r.claims] == [" 1998.", "words."],
    "markdown": lambda r: len(r.claims) == 3 and "Brandt" in riskiest(r).text,
    "chinese": lambda r: r.claims.index(riskiest(r)) == 2 and r.warnings[0].code == "language",
    "json-leaf": lambda r: [c.status for c in r.claims] == ["supported"] * 2 + ["contradicted"],
    "paraphrase-supports": lambda r: verdicts(r) == {"supports"},
    "loose-paraphrase": lambda r: verdicts(r) == {"supports"},
    "transposed-table": lambda r: r.risk < 0.5,
    "unit-differs": lambda r: r.claims[0].status == "contradicted" and r.risk > 0.5,
    "filler-is-no-claim": lambda r: [c.text[:9] for c in r.claims] == ["Ibuprofen"] * 2,
    "one-leaf-of-many": lambda r: (
        r.risk_any > 0.6 and [c.text[:5] for c in r.claims if c.status != "supported"] == ["total"]
    ),
    "pronoun-invents-a-claim": lambda r: not any("adults work" in c.text for c in r.claims),
    "german-ordinal": lambda r: len(r.claims) == 2 and "3. Werktag" in r.claims[0].text,
    "wrong-heading": lambda r: (
        doubted(r) == [("35", "33")] and [c.status for c in r.claims[1:]] == ["supported"] * 3
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_the_long_cases_of_the_development_data(checker, name):
    path = DATA.parent / "cases.jsonl"
    if not path.exists():
        pytest.skip("needs cases.jsonl, beside the development data: set SAMESAY_DATA")
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    result = checker.score_row(next(row for row in rows if row["id"] == name))
    assert CASES[name](result), result
