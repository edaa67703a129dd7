import json
import random
from dataclasses import replace

import pytest
from synthetic_scores import SIGNATURE, answer_policy, claim_policy, clean_rows, long, row, short

from samesay import Notice, Policy, Result, SamesayError, calibrate

ABSTAIN = "I am not sure enough to answer that."


@pytest.fixture(scope="module")
def policy():
    return answer_policy()


def codes(result):
    return [warning.code for warning in result.warnings]


def test_it_answers_up_to_the_threshold_and_no_further(policy):
    shown, withheld = policy.decide(short(0.3)), policy.decide(short(0.300001))
    assert (shown.action, shown.text) == ("answer", "a")
    assert (withheld.action, withheld.text) == ("abstain", ABSTAIN)


def test_it_abstains_where_there_is_no_risk(policy):
    assert policy.decide(Result(error=Notice("bad-row", "no samples"))).action == "abstain"


@pytest.mark.parametrize(
    ("result", "code"),
    [
        (short(0.0, samples_used=4), "policy-samples"),
        (short(0.0, language="de"), "policy-language"),
        (long([0.0, 0.0]), "policy-form"),
    ],
)
def test_a_row_that_the_bound_does_not_cover_abstains_with_one_warning(policy, result, code):
    decided = policy.apply(policy.apply(result))
    assert (decided.decision.action, codes(decided)) == ("abstain", [code])
    assert not any(claim.keep for claim in decided.claims)


def test_a_few_failed_draws_are_no_reason_to_abstain_and_extra_samples_warn(policy):
    fewer, more = (policy.apply(short(0.1, samples_used=used)) for used in (8, 20))
    assert (fewer.decision.action, codes(fewer)) == ("answer", [])
    assert (more.decision.action, codes(more)) == ("answer", ["policy-budget"])


def test_another_generating_model_or_temperature_warns():
    policy = calibrate(clean_rows(sample_info=[{"model": "m", "temperature": 1}] * 10), 0.1)
    assert codes(policy.apply(short(0.1), [{"model": "m", "temperature": 1.0}, {}])) == []
    other = policy.apply(short(0.1), [{"model": "other", "temperature": 0.7}])
    assert codes(other) == ["policy-model", "policy-temperature"]
    assert other.decision.action == "answer"


@pytest.mark.parametrize(
    ("signature", "difference"),
    [
        (SIGNATURE.replace("rules-1", "rules-2"), "splitter is rules-2, not rules-1"),
        (f"nli:other@abc|{SIGNATURE}", "nli is other@abc, and was not set"),
        (f"max-samples:3|{SIGNATURE}", "max-samples is 3, not 10"),
    ],
)
def test_another_set_up_is_refused_by_name(policy, signature, difference):
    with pytest.raises(SamesayError, match=difference):
        policy.decide(short(0.1, signature=signature))


def test_what_does_not_move_risk_is_neither_recorded_nor_refused(policy):
    later = f"alpha:0.9|max-samples:10|{SIGNATURE}".replace("version:0", "version:9")
    assert policy.decide(short(0.1, signature=later)).action == "answer"
    assert "version" not in policy.to_json()


def test_it_selects_its_own_preset_weights_and_budget(policy):
    selected = {"recipe": 1, "preset": "fast", "weights": "test", "max_samples": 10}
    assert policy.checker_options == selected
    assert policy.rounds(10) == policy.rounds(15) == [10]
    with pytest.raises(SamesayError, match="calibrated with 10 samples a row, not 5"):
        policy.rounds(5)


def test_risky_claims_are_trimmed_and_with_none_kept_it_abstains():
    policy = claim_policy()
    texts = ["Ida Brandt was born in Kiel.", "She died in 1950.", "Her father built ships."]
    trimmed = policy.apply(long([0.1, 0.8, 0.3], texts))
    assert [claim.keep for claim in trimmed.claims] == [True, False, True]
    assert trimmed.decision.action == "trim"
    assert "1950" not in trimmed.decision.text
    assert "Kiel" in trimmed.decision.text and "built ships" in trimmed.decision.text
    assert policy.decide(long([0.1, 0.1, 0.1], texts)).text == " ".join(texts)
    assert policy.decide(long([0.8, 0.8, 0.8], texts)).text == ABSTAIN


@pytest.mark.parametrize("kind", ["json", "code", "extracted"])
def test_only_prose_is_trimmed(kind):
    policy = claim_policy()
    assert policy.decide(long([0.1, 0.2], kind=kind)).action == "answer"
    withheld = policy.apply(long([0.1, 0.8], kind=kind))
    assert withheld.decision.action == "abstain"
    assert [claim.keep for claim in withheld.claims] == [False, False]


def test_a_saved_policy_is_small_and_loads_as_it_was(policy, tmp_path):
    path = tmp_path / "policy.json"
    awkward = replace(policy, abstain_text="Weiß nicht [\n1,\n2\n]")
    awkward.save(path)
    assert Policy.load(path) == awkward
    assert path.stat().st_size < 4000
    assert Policy.load(path, abstain_text="Pass.").decide(short(0.9)).text == "Pass."


def with_threshold(value):
    return lambda p: {**p, "rules": {"short": {**p["rules"]["short"], "threshold": value}}}


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda p: {**p, "format": 2}, "newer format 2.*upgrade"),
        (lambda p: [p], "no `format`"),
        (lambda p: {k: v for k, v in p.items() if k != "setup"}, "`setup`"),
        (lambda p: {**p, "rules": {}}, "`rules` is empty"),
        (lambda p: {**p, "stops": [{"samples": 2, "margin": -1}]}, "`stops.0`"),
        (with_threshold(7), "from 0 to 1"),
        (with_threshold(float("nan")), "from 0 to 1"),
        (with_threshold(True), "`rules.short.threshold`"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_by_name(policy, tmp_path, damage, message):
    path = tmp_path / "mine.json"
    path.write_text(json.dumps(damage(json.loads(policy.to_json()))))
    with pytest.raises(SamesayError, match=f"mine.json.*{message}"):
        Policy.load(path)


@pytest.mark.parametrize("content", [b"", b'{"format": 1, "pro', b"\xff\xfe\xfd", b"[" * 100_000])
def test_a_file_that_is_not_json_is_refused_by_name(tmp_path, content):
    (tmp_path / "mine.json").write_bytes(content)
    with pytest.raises(SamesayError, match=r"mine\.json is damaged"):
        Policy.load(tmp_path / "mine.json")


def drift(policy, risks):
    watcher = policy.watch_drift()
    for risk in risks:
        watcher.add(short(risk))
    return watcher.notice()


@pytest.fixture(scope="module")
def spread_policy():
    """Half of its risks were 0.1, and the rest spread evenly above that."""
    risks = usual(random.Random(0), 400)
    return calibrate([row(short(risk), correct=risk < 0.5) for risk in risks], 0.1)


def usual(rng, count):
    return [0.1 if rng.random() < 0.5 else rng.uniform(0.1, 1) for _ in range(count)]


@pytest.mark.parametrize("count", [0, 5, 50, 5000])
def test_the_usual_risks_raise_no_alarm(spread_policy, count):
    risks = usual(random.Random(1), count)
    assert drift(spread_policy, risks) is None
    assert drift(spread_policy, [risk - 1e-6 for risk in risks]) is None


def test_drift_is_noticed_in_either_direction_and_after_a_long_calm(spread_policy):
    calm = usual(random.Random(1), 20_000)
    assert "score higher" in drift(spread_policy, [risk**0.5 for risk in calm[:100]]).message
    assert "score lower" in drift(spread_policy, [min(risk, 0.05) for risk in calm[:100]]).message
    assert drift(spread_policy, calm + [0.9] * 300).code == "drift"
