"""Properties that `risk` has on any row, checked with the real models."""

import json
import random
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ROOT
from toy_models import WordNli, toy_checker

import samesay

NAMES = ["Ada Rook", "Ben Tarn", "Cleo Marsh", "Dov Lind", "Eva Holt"]
SENTENCES = [
    "The mill was built in {year}.",
    "Its first owner was {name}.",
    "The wheel is {size} metres across.",
    "A flood damaged the weir in {year}.",
    "The grain came from {name}'s farm.",
    "The loft holds {size} sacks.",
    "A painting of it was made by {name}.",
]


def essay(rng):
    def fill(sentence):
        year, size = rng.choice([1801, 1802, 1844]), rng.choice([4, 6, 9])
        return sentence.format(year=year, size=size, name=rng.choice(NAMES))

    return " ".join(map(fill, rng.sample(SENTENCES, rng.randint(5, 7))))


def row(seed, form, samples=10):
    rng = random.Random(seed)
    if form == "long":
        return essay(rng), [essay(rng) for _ in range(samples)]
    answers = [*NAMES, "Rook", "It was Ada Rook.", "Mrs Ada Holt", "I don't know.", ""]
    return "Ada Rook", rng.choices(answers, k=samples)


@pytest.fixture(scope="module", params=["checker", "fast_checker"])
def each(request):
    return request.getfixturevalue(request.param)


seeds, forms = st.integers(0, 10_000), st.sampled_from(["short", "long"])


@settings(max_examples=8)
@given(seeds, forms, st.randoms())
def test_the_order_of_samples_changes_nothing(each, seed, form, rng):
    response, samples = row(seed, form)
    first, second = each.score(response, samples), each.score(response, rng.sample(samples, 10))
    assert second.risk == pytest.approx(first.risk, abs=2e-6)
    assert second.scores == pytest.approx(first.scores, abs=1e-5)
    assert second.groups == first.groups


@settings(max_examples=8)
@given(seeds, forms)
def test_a_further_agreeing_sample_never_raises_any_risk(each, seed, form):
    response, samples = row(seed, form)
    results = [each.score(response, samples + [response] * k) for k in (0, 1, 2, 10, 190)]
    for before, after in pairwise(results):
        assert after.risk < before.risk
        assert all(a.risk <= b.risk for a, b in zip(after.claims, before.claims, strict=True))


@settings(max_examples=8)
@given(seeds, forms)
def test_risk_falls_as_samples_are_replaced_by_agreeing_ones(each, seed, form):
    response, samples = row(seed, form)
    risks = [each.score(response, [response] * k + samples[k:]).risk for k in range(11)]
    assert risks == sorted(risks, reverse=True)
    assert risks[0] > risks[-1]


def test_a_copy_of_the_response_supports_its_claims_however_they_are_worded(each):
    response = "Ada Rook put up the mill in 1801."
    result = each.score(response, [response], claims=["The building dates from the 19th century."])
    assert result.claims[0].evidence[0].verdict == "supports"


def test_position_is_not_evidence(each):
    response, samples = row(1, "long")
    claims = [claim.text for claim in each.score(response, samples).claims]
    forward, backward = (each.score(response, samples, claims=c) for c in (claims, claims[::-1]))
    assert [c.risk for c in forward.claims] == pytest.approx(
        [c.risk for c in backward.claims][::-1]
    )


def test_length_is_not_evidence(each):
    short = "The mill is old. The wheel is oak."
    long = " ".join(
        [short, *(f"The {part} is made of stone." for part in ("floor", "wall", "weir"))]
    )
    assert each.score(long, [long] * 5).risk == each.score(short, [short] * 5).risk


def test_labels_are_never_read(each):
    response, samples = row(2, "long")
    plain = {"response": response, "samples": samples}
    labels = {"correct": 0, "references": ["x"], "claim_labels": "junk", "factuality": 1.0}
    assert each.score_row({**plain, **labels}) == each.score_row(plain)


def test_the_cascade_judges_a_fraction_of_the_pairs():
    rng = random.Random(0)
    response, samples = essay(rng), [essay(rng).replace(".", f" too, {n}.") for n in range(40)]
    calls = {}
    for gate in ("cascade", "graded"):
        nli = WordNli()
        toy_checker(nli=nli, gate=gate).score(response, samples)
        calls[gate] = nli.calls
    assert 0 < calls["cascade"] <= calls["graded"] / 3


@pytest.mark.parametrize("path", sorted((ROOT / "src/samesay/_weights").glob("*.json")))
def test_no_shipped_weight_rewards_disagreement(path):
    stored = json.loads(path.read_text())
    weights = [w for part in ("claim", "answer") for n, w in stored[part].items() if n != "bias"]
    assert min(weights) > 0


@given(st.text(max_size=80), st.lists(st.text(max_size=80), min_size=1, max_size=4))
def test_any_text_gives_strict_json_that_reads_back(fast_checker, response, samples):
    result = fast_checker.score(response, samples)
    stored = json.loads(json.dumps(result.to_dict(), allow_nan=False))
    assert result.risk is None or 0 <= result.risk <= 1
    fields = {"response": response, "samples": samples, "samesay": stored}
    assert samesay.Result.from_row(fields) == result


class _Recording(WordNli):
    """Gives one verdict to a claim about the wheel, and firm support to the others."""

    def __init__(self, verdict):
        super().__init__()
        self.verdict, self.claims = verdict, []

    def classify(self, pairs):
        self.claims += [claim for _, claim in pairs]
        return [self.verdict if "wheel" in claim else (0.95, 0.05, 0.0) for _, claim in pairs]


@pytest.mark.parametrize(("verdict", "reads"), [((0.95, 0.05, 0.0), 1), ((0.0, 0.1, 0.9), 3)])
def test_the_cascade_reads_on_only_for_a_claim_in_doubt(verdict, reads):
    parts = ["wheel", "floor", "wall", "weir", *(f"{c}-beam" for c in "bcdfghjk")]
    claims = [f"The {part} is sound." for part in parts]
    samples = [
        " ".join(f"The {part} is {word} and sound." for part in parts)
        for word in ("fine", "old", "worn")
    ]
    nli = _Recording(verdict)
    toy_checker(nli=nli, form="long").score(" ".join(claims), samples * 2, claims=claims)
    assert [nli.claims.count(claim) for claim in claims] == [reads] + [1] * 11
