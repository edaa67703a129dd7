"""`fit` on the example rows, scored for real, with labels whose law each test chooses."""

import json
import math
import pickle
import random
import re
from dataclasses import replace
from statistics import fmean

import pytest
from support import ROOT, read_jsonl, run_samesay, write_jsonl

import samesay
from samesay import Checker, Method, Policy, SamesayError, calibrate, fit
from samesay._fitting.parts import Reach
from samesay._risk.reweighing import reweighed
from samesay._weights import FOLDER, load_weights
from samesay._weights.additions import Additions

EXAMPLES = read_jsonl(ROOT / "examples" / "labelled.jsonl")
SHORT, LONG = EXAMPLES[:300], EXAMPLES[300:]


def scored(rows, checker=None, **options):
    checker = checker or Checker(**{"preset": "fast", "method": "none", **options})
    return [{**row, "samesay": r} for row, r in zip(rows, checker.score_many(rows), strict=True)]


def stored(rows):
    return [{**row, "samesay": row["samesay"].to_dict()} for row in rows]


def relabelled(rows, chance, seed=0):
    rng = random.Random(seed)
    return [{**row, "correct": int(rng.random() >= chance(row["samesay"].risk))} for row in rows]


def brier(rows):
    return fmean((row["samesay"].risk - 1 + row["correct"]) ** 2 for row in rows)


def codes(result):
    return [warning.code for warning in result.warnings]


@pytest.fixture(scope="module")
def easier():
    """A domain with far fewer errors than the shipped weights expect."""
    return relabelled(scored(SHORT), lambda risk: 0.5 * risk**3)


@pytest.fixture(scope="module")
def fitted(easier):
    return fit(easier[:150])


def test_it_gains_on_other_rows_about_what_it_printed(easier, fitted):
    before, after = brier(easier[150:]), brier(scored(easier[150:], weights=fitted))
    printed = re.search(r"Brier score ([\d.]+) to ([\d.]+), AUROC", str(fitted))
    assert float(printed[1]) == pytest.approx(brier(easier[:150]), abs=0.001)
    assert after < 0.7 * before
    assert float(printed[2]) == pytest.approx(after, abs=0.05)


def test_it_says_when_there_is_no_gain_and_changes_no_risk(easier):
    # Each row is wrong in just the share of its copies that its risk says.
    rows = [
        {**row, "id": f"{row['id']}-{k}", "correct": int((k + 0.5) / 20 > row["samesay"].risk)}
        for row in easier[:40]
        for k in range(20)
    ]
    unchanged = fit(rows)
    assert str(unchanged).startswith("No gain") and "no gain, so not used" in str(unchanged)
    again = scored(easier[:40], weights=unchanged)
    assert [r["samesay"].risk for r in again] == [r["samesay"].risk for r in easier[:40]]


def test_the_order_and_the_form_of_the_rows_do_not_matter(easier, fitted, tmp_path):
    shuffled = random.Random(0).sample(easier[:150], 150)
    assert fit(write_jsonl(tmp_path / "scored.jsonl", stored(shuffled) * 2)) == fitted


def test_fitting_again_starts_from_the_shipped_weights(easier, fitted):
    assert fit(scored(easier[:150], weights=fitted)) == fitted


def test_calibrating_on_the_fitted_rows_is_refused(easier, fitted):
    rows = scored(easier[140:], weights=fitted)
    with pytest.raises(SamesayError, match=r"fitted on 10 of these 160 .*first: row 1\)") as raised:
        calibrate(rows, 0.2)
    assert raised.value.code == "fitted-rows"
    assert "150 labelled" in str(calibrate(rows[10:], 0.2))
    renumbered = [{**row, "id": f"new-{i}"} for i, row in enumerate(easier[:150])]
    with pytest.raises(SamesayError, match="fitted on 150 of these 150"):
        calibrate(renumbered, 0.2, weights=fitted)


def test_calibrating_under_weights_needs_no_second_scoring(easier, fitted):
    direct = calibrate(easier[150:], 0.2, weights=fitted)
    rescored = calibrate(scored(easier[150:], weights=fitted), 0.2)
    assert (direct.setup, direct.summary) == (rescored.setup, rescored.summary)


def test_stored_features_give_the_risks_that_scoring_gives_for_every_kind_of_row(fitted):
    record, fuller = (
        '{"name": "Ida", "born": 1901}',
        '{"name": "Ida", "born": 1901, "town": "Kiel"}',
    )
    text = "Ida was born in Kiel. She built bridges in 1930."
    rows = [
        *read_jsonl(ROOT / "examples" / "answers.jsonl"),
        {"response": record, "samples": [fuller] * 5},
        {"response": "Kiel", "samples": ["Bonn"] * 5, "context": text},
        {"response": text, "samples": ["Ida was born in Bonn."] * 5, "context": text},
    ]
    stated = json.loads((FOLDER / "fast-2.json").read_bytes())
    moved = {
        k: {**v, "bias": v["bias"] - 1} for k, v in stated.items() if "context" in k or "any" in k
    }
    weights = replace(fitted, content=json.dumps(stated | moved).encode())

    def risks(result):
        return [result.risk, result.risk_any, *(claim.risk for claim in result.claims)]

    for before, after in zip(scored(rows), scored(rows, weights=weights), strict=True):
        found = reweighed(before["samesay"], None, load_weights(weights), Additions())
        assert risks(found) == pytest.approx(risks(after["samesay"]), abs=1e-4)


def test_a_policy_works_alone_on_another_machine(easier, fitted, tmp_path, monkeypatch):
    fitted.save(path := tmp_path / "mine.json")
    rows = scored(easier[150:], weights=path)
    calibrate(rows, 0.1).save(tmp_path / "policy.json")
    path.rename(renamed := tmp_path / "renamed.json")

    monkeypatch.setenv("SAMESAY_CACHE", str(tmp_path / "elsewhere"))
    with pytest.raises(SamesayError, match=r"mine@\w+, .* name that file with --weights"):
        calibrate(rows, 0.1)
    assert calibrate(rows, 0.1, weights=renamed) == Policy.load(tmp_path / "policy.json")
    checker = pickle.loads(pickle.dumps(Checker(policy=tmp_path / "policy.json")))
    decided = [row["samesay"] for row in scored(rows, checker)]
    assert [result.risk for result in decided] == [row["samesay"].risk for row in rows]
    assert {result.decision.action for result in decided} == {"answer", "abstain"}
    assert (
        Checker(policy=checker.policy, weights=renamed).score_row(rows[0]).risk == decided[0].risk
    )
    with pytest.raises(SamesayError, match="fitted on 150 of these"):
        calibrate(scored(easier[:150], checker), 0.2)


def test_a_policy_whose_weights_were_edited_is_refused(easier, fitted, tmp_path):
    text = calibrate(easier[150:], 0.2, weights=fitted).to_json()
    (tmp_path / "policy.json").write_text(text.replace('\\"bias\\": -', '\\"bias\\": '))
    with pytest.raises(SamesayError, match="not the file that the policy was calibrated with"):
        Policy.load(tmp_path / "policy.json")


@pytest.mark.parametrize("adaptive", [False, True])
def test_calibrate_splits_the_labels_itself_and_not_by_their_values(easier, adaptive):
    policy = calibrate(easier, 0.15, fit=True, adaptive=adaptive)
    assert "200 labelled: answer at" in str(policy) and "fitted on 100 other" in str(policy)
    flipped = [{**row, "correct": 1 - row["correct"]} for row in easier]
    hashes = [
        json.loads(each.setup.weights)["rows"]
        for each in (policy, calibrate(flipped, 0.99, fit=True))
    ]
    assert hashes[0] == hashes[1]
    assert Checker(policy=policy).score_row(SHORT[0]).risk != easier[0]["samesay"].risk


def test_claims_and_risk_any_are_refitted_and_scoring_agrees():
    """The labels forgive most false claims, so both risks must fall."""
    rng = random.Random(0)
    rows = [
        {**row, "claim_labels": [max(label, rng.random() < 0.7) for label in row["claim_labels"]]}
        for row in scored(LONG)
    ]
    weights = fit(rows[:30])
    assert "Claims of long answers, 120 labelled" in str(weights)
    assert "Long answers (risk_any), 30 labelled" in str(weights)
    again = scored(rows[30:], weights=weights)
    for name in ("risk", "risk_any"):
        before, after = (
            fmean(getattr(r["samesay"], name) for r in of) for of in (rows[30:], again)
        )
        assert after < before - 0.02
    direct, rescored = (
        calibrate(of, 0.3, level="claim", weights=weights) for of in (rows[30:], again)
    )
    assert direct.summary == rescored.summary


def test_labels_of_whole_answers_shift_the_claims_so_that_risk_any_can_fall():
    rows = [
        {**row, "claim_labels": None, "correct": i % 8 > 0} for i, row in enumerate(scored(LONG))
    ]
    weights = fit(rows)
    assert "shifted to suit the risk_any of whole answers, 60 labelled, 8 wrong" in str(weights)
    worst = fmean(max(claim.risk for claim in row["samesay"].claims) for row in rows)
    assert fmean(row["samesay"].risk_any for row in scored(rows, weights=weights)) < worst - 0.1


def test_rows_with_a_context_are_refitted():
    """These labels call a wrong year faithful, and a wrong town not."""

    def context_row(i):
        town, year = ("Graz" if i % 3 == 0 else "Velden"), 1900 + i + i % 2
        response = f"Bridge {i} stands in {town}. Bridge {i} opened in {year}."
        start = response.index(town)
        return {
            "context": f"Bridge {i} stands in Velden. It opened in {1900 + i}.",
            "response": response,
            "false_spans": [[start, start + 4]] if town == "Graz" else [],
        }

    rows = scored([context_row(i) for i in range(90)])
    weights = fit(stored(rows[:60]))
    assert "Claims against a context, 120 labelled, 20 wrong" in str(weights)
    before, after = (
        samesay.evaluate(of, draws=0) for of in (rows[60:], scored(rows[60:], weights=weights))
    )
    assert after.claims["risk"]["brier"] < before.claims["risk"]["brier"]
    assert after.answers["risk_any"]["brier"] < before.answers["risk_any"]["brier"]


def test_a_refit_stops_short_of_letting_floors_spoil_the_ranking(easier, monkeypatch):
    """Some right answers have a floor, and much lower risks would put them above wrong ones."""
    shipped = load_weights("fast-2")

    def floored(i, row):
        floor = 0.15 * (row["correct"] and i % 4 == 0)
        result = replace(row["samesay"], features={**row["samesay"].features, "lowest_risk": floor})
        return {**row, "samesay": reweighed(result, None, shipped, Additions())}

    rows = [floored(i, row) for i, row in enumerate(relabelled(easier, lambda risk: 0.3 * risk))]

    def change(metric):
        weights = load_weights(fit(rows))
        new = [{**r, "samesay": reweighed(r["samesay"], None, weights, Additions())} for r in rows]
        before, after = (samesay.evaluate(of, draws=0).answers["risk"] for of in (rows, new))
        return after[metric] - before[metric]

    assert change("brier") < 0 and change("auroc") > -0.01
    monkeypatch.setattr("samesay._fitting.study.REACHES", [Reach()])
    assert change("auroc") < -0.01


def with_logprobs(rows):
    """Wrong answers have less likely tokens, which agreement knows nothing of."""
    rng = random.Random(0)
    rows = [{**row, "correct": int(rng.random() < 0.6)} for row in rows]
    return [
        {**row, "logprobs": {"response": [-0.01, -rng.random() - 2 * (1 - row["correct"])]}}
        for row in rows
    ]


@pytest.mark.parametrize("source", ["logprobs", "perplexity"])
def test_logprobs_and_methods_join_and_scoring_computes_them(source):
    rows = scored(with_logprobs(SHORT[:160]), method="perplexity,length")
    assert "may join as features: length, logprobs, perplexity" in str(fit(rows[:80]))
    weights = fit(rows[:80], methods=[source])
    assert re.search(
        rf"with {source}, on 80 of them: .* AUROC [\d.]+ to (0\.9|1\.0)\d+$", str(weights)
    )
    again = scored(rows[80:], weights=weights)
    assert samesay.evaluate(again, draws=0).answers["risk"]["auroc"] > 0.95

    policy = calibrate(rows[80:], 0.2, weights=weights)
    assert policy.summary == calibrate(again, 0.2).summary
    assert calibrate(again, 0.2, adaptive=True).rules["short"].threshold is not None
    lacking = Checker(policy=policy, method="none").score_row(SHORT[0])
    assert {"missing-feature", "policy-features"} <= set(codes(lacking))
    assert lacking.decision.action == "abstain"


def test_a_method_that_does_not_help_is_not_used(easier):
    weights = fit(scored(easier[:150], method="length"), methods="all")
    assert re.search(r"with length, .*no gain, so not used", str(weights))
    assert Checker(preset="fast", weights=weights, method="none").score_row(SHORT[0]).scores == {}


def test_a_users_own_method_of_claims_joins_and_must_be_given_again():
    false = {
        c
        for row in LONG
        for c, ok in zip(row["claims"], row["claim_labels"], strict=True)
        if not ok
    }
    rng = random.Random(0)
    false ^= {claim for row in LONG for claim in row["claims"] if rng.random() < 0.3}
    rows = [{**row, "claim_labels": [c not in false for c in row["claims"]]} for row in LONG]
    knows = Method("knows", lambda facts: [c.text in false for c in facts.claims], per_claim=True)
    weights = fit(scored(rows[:40], method=knows), methods="knows")
    again = scored(rows[40:], weights=weights, method=knows)
    assert samesay.evaluate(again, draws=0).claims["risk"]["auroc"] > 0.95
    assert again[0]["samesay"].claims[0].features["method:knows"] in (0, round(math.asinh(1), 6))
    with pytest.raises(SamesayError, match="your own method knows: pass it with --method"):
        Checker(preset="fast", weights=weights)
    with pytest.raises(SamesayError, match="scored with alpha not set"):
        Checker(preset="fast", weights=weights, method=knows, alpha=0.1)


def test_bad_input_is_named(easier, fitted):
    both = scored([{**row, "context": row["response"]} for row in SHORT[200:202]])
    other = replace(easier[1]["samesay"], risk=0.999)
    for call, message in [
        (lambda: calibrate(both, 0.2, weights=fitted), "row 1: .*samples give other features"),
        (lambda: fit([]), "nothing to fit on: no rows"),
        (lambda: fit(SHORT), "row 1: .*run `samesay score` first"),
        (lambda: fit(scored(SHORT[:30], recipe=1)), "scored under recipe 1.*score them again"),
        (lambda: calibrate(scored(SHORT[:50], recipe=1), 0.2, fit=True), "under recipe 1"),
        (lambda: fit([{**row, "correct": None} for row in easier]), "no labels"),
        (lambda: fit(easier[:19]), "takes 20 labelled prompts.* there are 19 prompts"),
        (lambda: fit([{**row, "correct": 1} for row in easier]), "0 of 300 labels wrong"),
        (lambda: calibrate(easier[:39], 0.2, fit=True), "needs 40 or more; there are 39"),
        (lambda: fit(easier, methods="gauss"), "unknown scored method 'gauss'"),
        (lambda: fit(easier, weights=5), "weights must be a path"),
        (lambda: calibrate(easier, 0.2, methods="all"), "--fit, which is not given"),
        (lambda: calibrate(easier, 0.2, weights="default-2"), "was not fitted from those"),
        (lambda: fit([easier[0], {**easier[1], "samesay": other}]), "row 2: .*do not follow"),
        (lambda: fit(easier + scored(LONG[:1], form="long")), "row 301: .*form is long"),
        (lambda: calibrate(scored(SHORT[200:205], best=True), 0.2, weights=fitted), "--best may"),
    ]:
        with pytest.raises(SamesayError, match=message):
            call()


def test_damaged_additions_are_named(fitted, tmp_path):
    damaged = {**json.loads(fitted.content), "with_methods": {"answer": {"bias": "high"}}}
    (tmp_path / "w.json").write_text(json.dumps(damaged))
    with pytest.raises(SamesayError, match=r"w@\w+ are unusable: `with_methods.answer.bias`"):
        Checker(preset="fast", weights=tmp_path / "w.json")


def test_the_command_writes_the_weights_and_replaces_only_its_own(easier, fitted, tmp_path):
    rows, out = write_jsonl(tmp_path / "s.jsonl", stored(easier[:150])), tmp_path / "mine.json"
    fit(easier[150:]).save(out)
    done = run_samesay("fit", rows, "-o", out)
    assert (done.returncode, done.stdout, out.read_bytes()) == (0, f"{fitted}\n", fitted.content)
    out.write_text("{}")
    assert (run_samesay("fit", rows, "-o", out).returncode, out.read_text()) == (2, "{}")
