import json
import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import importing_from, run_samesay, write_jsonl
from toy_models import WordJudge, WordNli, toy_checker

import samesay
from samesay._methods.catalogue import METHODS

LONG = ("Ada paints walls. Bo sails boats.", ["Ada paints walls.", "Cy bakes bread."])
SHORT = ("fox", ["fox", "owl"])
REFUSAL = "I'm sorry, I don't have any information about that."
WITHOUT_LLM = [name for name, method in METHODS.items() if "llm" not in method.needs]
SENTENCES = [
    f"{who} {does}."
    for who in ("Ada", "Bo", "Cy")
    for does in ("paints walls", "paints red walls", "sails boats in 1912")
]
PLUGIN = """
import samesay
def words(facts):
    return len(facts.response.text.split())
letters = samesay.Method("letters", lambda f: [len(c.text) for c in f.claims], per_claim=True)
"""


def warning(result, code):
    (message,) = [notice.message for notice in result.warnings if notice.code == code]
    return message


@settings(max_examples=15)
@given(
    claims=st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=5),
    samples=st.lists(
        st.just(REFUSAL)
        | st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4).map(" ".join),
        min_size=1,
        max_size=6,
    ),
    options=st.sampled_from(
        [{}, {"gate": "binary"}, {"structure": "nli"}, {"structure": "heat"}, {"anchor": "each"}]
    ),
    random=st.randoms(use_true_random=False),
)
def test_no_method_changes_when_samples_and_claims_are_reordered(claims, samples, options, random):
    methods = [name for name in WITHOUT_LLM if name != "gen-binary"]
    checker = toy_checker(method=methods, dimensions=3, **options)

    def score(claims_now, samples_now):
        logprobs = {"response": [-1.0], "samples": [[-len(text) / 50] for text in samples_now]}
        result = checker.score(" ".join(claims), samples_now, claims=claims_now, logprobs=logprobs)
        assert list(result.scores) == methods
        of_claims = {(c.text, name): x for c in result.claims for name, x in c.scores.items()}
        return result.scores | of_claims

    before = score(claims, samples)
    assert all(math.isfinite(value) for value in before.values())
    after = score(random.sample(claims, len(claims)), random.sample(samples, len(samples)))
    assert after == pytest.approx(before, abs=1e-7)


def test_defaults_follow_the_form_and_the_preset(fast_checker):
    gauss = {"gauss", "gauss-semantic", "gauss-structural", "gauss-atomic"}
    assert set(toy_checker().score(*LONG).scores) == gauss
    assert set(toy_checker().score(*SHORT).scores) == {"css-deg", "css-eigv", "css-ecc"}
    assert set(fast_checker.score(*LONG).scores) == {"selfcheck-unigram"}
    assert set(fast_checker.score(*SHORT).scores) == {"jaccard-deg", "jaccard-eigv", "jaccard-ecc"}


def test_a_named_method_runs_whatever_the_form():
    checker = toy_checker(method=" gauss, kle,gauss")
    assert (
        list(checker.score(*LONG).scores) == list(checker.score(*SHORT).scores) == ["gauss", "kle"]
    )


@pytest.mark.parametrize(("row", "form"), [(LONG, "long"), (SHORT, "short")])
def test_all_accounts_for_every_method_of_the_form(row, form):
    result = toy_checker(method="all", judge=WordJudge()).score(*row)
    said = warning(result, "methods-left-out")
    for name, method in METHODS.items():
        if method.form in (form, "any"):
            assert (name in result.scores) != any(f" {name}{end}" in said for end in ":,")
    assert re.search(r"perplexity[^;]*: needs `logprobs`", said)
    assert "--generator" in said


def test_all_shares_model_work():
    def calls(method):
        nli = WordNli()
        toy_checker(method=method, nli=nli).score("fox", ["red fox", "owl", "hen", "owl"])
        return nli.calls

    assert calls("nli-deg,nli-eigv,nli-ecc,num-sem,semantic-entropy,kle") == calls("nli-deg")


def test_past_the_pair_limit_all_leaves_out_and_a_name_refuses():
    row, limit, nli = ("fox", ["owl", "hen", "elk"]), {"pairs": 11}, WordNli()
    with pytest.raises(samesay.SamesayError, match=r"kle needs 12 pairs.*--limit pairs"):
        toy_checker(method="css-deg,kle", limit=limit, nli=nli).score(*row)
    assert nli.calls == 0
    result = toy_checker(method="all", limit=limit).score(*row)
    assert "css-deg" in result.scores and "kle" not in result.scores
    assert "kle: needs 12 pairs" in warning(result, "methods-left-out")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "gaus"}, "did you mean 'gauss'"),
        ({"method": " , "}, "names no method"),
        ({"method": 3}, "not int"),
        ({"method": "gauss", "preset": "fast"}, "gauss needs an embedder"),
        ({"method": "luq", "preset": "fast"}, "luq needs an NLI model"),
        ({"method": "gen-binary"}, "--judge"),
        ({"method": "p-true"}, "--generator"),
        ({"method": "no_such_module:thing"}, "cannot import the method"),
        ({"method": "math:pi"}, "not float"),
        ({"method": samesay.Method("gauss", len)}, "two methods are named gauss"),
        ({"detail": True, "preset": "fast"}, "--detail needs an embedder"),
    ],
)
def test_a_bad_choice_is_refused_at_the_start(options, message):
    with pytest.raises(samesay.SamesayError, match=message):
        samesay.Checker(**options)


def test_a_named_method_names_the_field_that_a_row_lacks():
    with pytest.raises(samesay.SamesayError, match="perplexity needs `logprobs`"):
        toy_checker(method="perplexity").score(*SHORT)


def test_a_users_method_may_withhold_a_verdict():
    mine = samesay.Method("mine", lambda facts: [None, np.float32(0.5)], per_claim=True)
    result = toy_checker(method=[mine, samesay.Method("mute", lambda facts: None)]).score(*LONG)
    assert result.scores == {"mine": 0.5}
    assert [claim.scores for claim in result.claims] == [{}, {"mine": 0.5}]
    assert "mute: no verdict" in warning(result, "methods-left-out")


@pytest.mark.parametrize(
    ("function", "per_claim", "message"),
    [
        (lambda facts: math.nan, False, "gave nan"),
        (lambda facts: "high", False, "gave a str"),
        (lambda facts: [1.0], True, "1 values for 2 claims"),
        (lambda facts: 1 / 0, False, "raised ZeroDivisionError"),
    ],
)
def test_a_faulty_method_fails_its_row_by_name(function, per_claim, message):
    checker = toy_checker(method=samesay.Method("mine", function, per_claim=per_claim))
    (result,) = checker.score_many([{"response": LONG[0], "samples": LONG[1]}])
    assert result.error.code == "method-failed"
    assert "mine" in result.error.message and message in result.error.message


def test_methods_come_from_a_module_and_from_an_entry_point(tmp_path):
    (tmp_path / "plugin.py").write_text(PLUGIN)
    (info := tmp_path / "site" / "plugin-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[samesay.methods]\nletters = plugin:letters\n")
    where = {"cwd": tmp_path, "env": importing_from(info.parent)}
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"response": LONG[0], "samples": LONG[1]}])
    done = run_samesay(
        "score", rows, "--preset", "fast", "--method", "plugin:words,letters", **where
    )
    assert json.loads(done.stdout)["samesay"]["scores"] == {"words": 6, "letters": 16}
    listed = [
        line.split()[0] for line in run_samesay("methods", **where).stdout.splitlines() if line
    ]
    assert listed[1 : len(METHODS) + 2] == [*METHODS, "letters"]


@pytest.mark.parametrize("others", [[], ["all"]])
def test_a_users_method_keeps_a_name_that_we_took_after_the_first_release(others):
    for value in (7, 8):
        mine = samesay.Method("exact-match", lambda facts, value=value: value)
        checker = samesay.Checker(preset="fast", method=[mine, *others])
        assert checker.score(*SHORT).scores["exact-match"] == value
