import json
import random
import re
import runpy

import pytest
from support import ROOT, read_jsonl, run_samesay, write_jsonl
from synthetic_scores import SIGNATURE, clean_claim_rows, clean_rows, long, row, short

import samesay
from samesay import Group, Policy, SamesayError, calibrate


def threshold(policy, form="short"):
    return policy.rules[form].threshold


@pytest.mark.parametrize(
    ("options", "needed"),
    [
        ({"max_error": 0.2}, 11),
        ({"max_error": 0.05, "confidence": 0.95}, 59),
        ({"max_error": 0.1, "level": "claim"}, 22),
        ({"max_error": 0.1, "level": "claim", "bound": "expected"}, 9),
    ],
)
def test_too_few_labels_says_exactly_how_many_are_needed(options, needed):
    rows = [row(long([i / 100, 0.7]), claim_labels=[1, 1]) for i in range(needed)]
    assert calibrate(rows, **options).decide(long([0.0, 0.7])).action == "answer"
    with pytest.raises(SamesayError, match=f"at least {needed} labelled .* there are {needed - 1}"):
        calibrate(rows[1:], **options)


def test_tied_risks_stay_together_whatever_the_order_of_the_rows():
    rows = [row(short(0.1), correct=1)] * 60 + [row(short(0.5), correct=i < 50) for i in range(100)]
    policy = calibrate(rows, 0.2)
    assert threshold(policy) == 0.1
    assert calibrate(random.Random(0).sample(rows, len(rows)), 0.2) == policy


def test_a_long_answer_is_wrong_if_any_claim_is_false_unless_correct_says_otherwise():
    right = [row(long([0.2, 0.2]), claim_labels=[1, 1])] * 50
    flawed = row(long([0.6] * 10), claim_labels=[1] * 9 + [0])
    assert threshold(calibrate(right + [flawed] * 50, 0.2), "long") == 0.2
    forgiven = [{**flawed, "correct": 1}] * 50
    assert threshold(calibrate(right + forgiven, 0.2), "long") == pytest.approx(0.6)


def test_the_summary_gives_the_shares_answered_null_and_wrong_among_unanimous_rows():
    agreed = short(0.1, groups=(Group("a", 11, True),))
    rows = [row(agreed, correct=i >= 5) for i in range(100)]
    rows += [row(short(0.9), correct=0)] * 60 + [row(short(0.5), correct=None)] * 40
    printed = str(calibrate([*rows, row(short(None))], 0.2))
    assert printed.startswith("With 90% confidence, at most 20% of the answers shown are wrong, as")
    assert "answered: 62.5%, error among them: 5.0%" in printed
    assert "null labels, left out: 20.0% (40 of 200)" in printed
    assert re.search(r"unanimous rows.* 5.0% \(5 of 100\)", printed)
    assert printed.endswith("on which a policy abstains: 1")


@pytest.mark.parametrize("bound", ["confident", "expected"])
def test_a_claim_summary_gives_the_share_emptied_and_the_error_among_the_rest(bound):
    rows = clean_claim_rows(70) + [row(long([0.3, 0.3]), claim_labels=[1, 0])] * 5
    rows += [row(long([0.9, 0.9]), claim_labels=[0, 0])] * 25
    policy = calibrate(rows, 0.15, level="claim", bound=bound)
    assert "kept: 40.0%, answers emptied: 25.0%, error among the rest: 3.3%" in str(policy)
    assert ("an emptied answer counts as no error" in policy.promise) == (bound == "expected")


def test_an_answer_that_keeps_only_unlabelled_claims_does_not_pass_as_free_of_error():
    rows = [row(long([0.1, 0.1]), claim_labels=[1, 1])] * 20
    rows += [row(long([0.2, 0.2]), claim_labels=[1, 1])] * 20
    rows += [row(long([0.2, 0.8]), claim_labels=[None, 0])] * 20
    assert threshold(calibrate(rows, 0.2, level="claim", bound="expected"), "long") == 0.1


def test_json_answers_are_calibrated_as_they_are_decided_whole():
    rows = [row(long([0.1, 0.9], kind="json"), claim_labels=[1, 0])] * 60
    with pytest.raises(SamesayError, match="no threshold keeps"):
        calibrate(rows, 0.2, level="claim")


def test_a_form_with_too_few_labels_takes_none_of_the_confidence(caplog):
    policy = calibrate([row(short(0.1), correct=1)] * 11 + clean_claim_rows(3), 0.2)
    assert list(policy.rules) == ["short"]
    assert "Long answers, 3 labelled: too few (at least 14 are needed)" in str(policy)
    assert "abstains on every long answer" in caplog.text


def test_rows_on_which_the_policy_would_abstain_do_not_help_a_threshold_to_pass():
    rows = [row(short(0.1, samples_used=1), correct=1)] * 25 + [row(short(0.9), correct=0)] * 300
    with pytest.raises(SamesayError, match="no threshold keeps"):
        calibrate(rows, 0.3)


def test_the_probability_follows_the_labels():
    rng = random.Random(0)
    risks = [rng.random() for _ in range(4000)]
    policy = calibrate([row(short(r), correct=rng.random() > r**2) for r in risks], 0.2)
    asked = [0.0, 0.2, 0.4, 0.6, 0.8]
    found = [policy.decide(short(risk)).probability for risk in asked]
    assert found == pytest.approx([risk**2 for risk in asked], abs=0.06)
    assert found == sorted(found)


def test_the_advice_for_a_bound_out_of_reach_is_true():
    rows = [row(short(0.1), correct=i >= 17) for i in range(100)]
    with pytest.raises(SamesayError, match="same labels weakens") as raised:
        calibrate(rows, 0.2)
    reach = float(re.search(r"--max-error ([\d.]+) would pass", str(raised.value))[1])
    labels = int(re.search(r"about (\d+) labelled", str(raised.value))[1])
    assert threshold(calibrate(rows, reach)) == 0.1
    assert threshold(calibrate(rows * (labels // 100), 0.2)) == 0.1
    with pytest.raises(SamesayError):
        calibrate(rows, reach - 0.01)


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "no rows"),
        ([{"response": "a"}], {}, "row 1: .*run `samesay score` first"),
        ([short(0.1)], {}, "row 1: a row must be an object"),
        ([row(short(None))], {}, "none of the 1 rows has a risk"),
        ([row(short(0.1))], {}, "no labels: .*`correct`"),
        ([row(short(1.5), correct=1)], {}, "row 1: .*from 0 to 1"),
        ([row(short(0.1), correct="maybe")], {}, "row 1: `correct` must be"),
        (clean_rows(), {"level": "claim"}, "no labels: .*`claim_labels`"),
        (clean_rows(), {"level": "claims"}, "did you mean 'claim'"),
        (clean_rows(), {"max_error": 20}, "max-error must be a share"),
        (clean_rows(), {"max_error": float("nan")}, "max-error must be a share"),
        (clean_rows(), {"confidence": 1}, "confidence must be a share"),
        (clean_claim_rows(), {"level": "claim", "adaptive": True}, "needs --level answer"),
        (
            [*clean_rows(1), row(short(0.1, signature=SIGNATURE.replace("words", "graded")))],
            {},
            "row 3: .*gate is graded, not words",
        ),
    ],
)
def test_bad_input_is_named(rows, options, message):
    with pytest.raises(SamesayError, match=message):
        calibrate(rows, **{"max_error": 0.2, **options})


def test_a_data_frame_gives_the_same_policy_as_its_rows():
    pandas = pytest.importorskip("pandas")
    rows = clean_rows() + clean_claim_rows() + [row(short(0.5), correct=None)]
    assert calibrate(pandas.DataFrame(rows), 0.2) == calibrate(rows, 0.2)


def test_the_command_writes_the_policy_and_prints_the_promise(tmp_path):
    scored, out = write_jsonl(tmp_path / "s.jsonl", clean_rows()), tmp_path / "policy.json"
    calibrate(scored, 0.3).save(out)
    done = run_samesay("calibrate", scored, "--max-error", 0.1, "--abstain-text", "No.", "-o", out)
    policy = calibrate(clean_rows(), 0.1, abstain_text="No.")
    assert (done.returncode, done.stdout) == (0, f"{policy}\n")
    assert Policy.load(out) == policy

    piped = run_samesay("calibrate", "-", "--max-error", 0.1, stdin=scored.read_text())
    assert json.loads(piped.stdout)["rules"]["short"]["threshold"] == 0.3
    assert policy.promise in piped.stderr


def test_the_command_leaves_no_policy_and_no_damage_when_it_fails(tmp_path):
    scored = write_jsonl(tmp_path / "s.jsonl", [row(short(0.1), correct=i % 2) for i in range(99)])
    done = run_samesay("calibrate", scored, "--max-error", 0.1, "-o", tmp_path / "policy.json")
    assert done.returncode == 2
    assert "Within reach" in done.stderr
    assert list(tmp_path.iterdir()) == [scored]

    (notes := tmp_path / "notes.json").write_text("{}")
    done = run_samesay("calibrate", scored, "--max-error", 0.9, "-o", notes)
    assert (done.returncode, notes.read_text()) == (2, "{}")


def test_the_example_is_what_its_script_makes_and_can_be_calibrated(fast_checker):
    rows = read_jsonl(ROOT / "examples" / "labelled.jsonl")
    made = runpy.run_path(str(ROOT / "examples" / "make_labelled.py"))["rows"]()
    assert rows == json.loads(json.dumps(made))
    results = zip(rows, fast_checker.score_many(rows), strict=True)
    policy = calibrate([{**r, "samesay": s} for r, s in results], 0.3, level="claim")
    actions = {r.decision.action for r in samesay.Checker(policy=policy).score_many(rows[250:])}
    assert actions == {"answer", "trim", "abstain"}
