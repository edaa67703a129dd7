import csv
import io
import json

import numpy as np
import pytest
import synthetic_scores as synthetic
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score
from support import run_samesay, write_jsonl

import samesay
from samesay import Claim, Notice, Result

SIGNATURE = "preset:default|{}version:1"


def row(number, risk, scores=(), form="short", claims=(), option="", used=5, **fields):
    result = Result(
        form=form if risk is not None else None,
        risk=risk,
        scores=dict(scores),
        claims=tuple(claims),
        samples_used=used,
        signature=SIGNATURE.format(option),
    )
    response = "x" * (1 + number * 7 % 11)
    return {"id": number, "response": response, **fields, "samesay": result.to_dict()}


def short_rows(count=80, **more):
    random = np.random.default_rng(0)
    for i in range(count):
        good = 1 - i % 2 + random.normal(0, 0.5)
        scores = {"good": good, "twin": good + random.normal(0, 0.02), "noise": random.random()}
        yield row(
            i, float(1 / (1 + np.exp(-good - random.normal()))), scores, correct=i % 2, **more
        )


def long_rows(count=30, blur=0.3, **more):
    random = np.random.default_rng(1)
    for i in range(1000, 1000 + count):
        labels = (random.random(4) < random.random()).astype(int)
        values = 1 - labels + random.normal(0, 1, 4) * blur
        claims = [
            Claim(f"Claim {'x' * k}", None, None, float(np.clip(v, 0, 1)), {"gauss-atomic": v})
            for k, v in enumerate(values.tolist())
        ]
        scored = row(i, claims[0].risk, {"gauss": float(values.mean())}, "long", claims, **more)
        yield scored | {"claims": [c.text for c in claims], "claim_labels": labels.tolist()}


def evaluate(rows, **options):
    return samesay.evaluate(rows, **{"draws": 60, **options})


def test_each_form_and_level_has_its_own_figures():
    short, long = list(short_rows()), list(long_rows())
    long[0]["claim_labels"][1] = None
    found = evaluate(short + long).to_dict()
    assert [(t["level"], t["form"], t["n"]) for t in found["tables"]] == [
        ("answers", "short", 80),
        ("answers", "long", 30),
        ("answers", "all", 110),
        ("claims", "long", 119),
    ]
    wrong = [1 - r["correct"] for r in short]
    good = [r["samesay"]["scores"]["good"] for r in short]
    assert found["answers"]["good"]["auroc"] == pytest.approx(roc_auc_score(wrong, good))
    lengths = [len(r["response"]) for r in short]
    assert found["answers"]["length"]["auroc"] == pytest.approx(roc_auc_score(wrong, lengths))
    shares = [np.nanmean(np.array(r["claim_labels"], dtype=float)) for r in long]
    gauss = [r["samesay"]["scores"]["gauss"] for r in long]
    assert found["answers"]["gauss"]["spearman"] == pytest.approx(spearmanr(gauss, shares)[0])
    pairs = [
        (1 - label, claim["risk"])
        for r in long
        for label, claim in zip(r["claim_labels"], r["samesay"]["claims"], strict=True)
        if label is not None
    ]
    assert found["claims"]["risk"]["auroc"] == pytest.approx(roc_auc_score(*np.array(pairs).T))
    assert found["counts"]["unlabelled_claims"] == 1
    assert found["answers"]["good"]["ece"] is None and found["answers"]["risk"]["ece"] > 0
    json.dumps(found, allow_nan=False)


def test_the_comparison_with_the_best_is_paired():
    answers = evaluate(short_rows(), draws=200).answers
    assert next(iter(answers)) in ("good", "twin")
    assert answers["noise"]["versus_best"]["worse"] is True
    own = np.ptp(answers["good"]["intervals"]["auroc"])
    for name in ("good", "twin"):
        assert answers[name]["versus_best"]["worse"] is False
        assert np.ptp(answers[name]["versus_best"]["interval"]) < own / 4


def test_the_bootstrap_draws_rows_so_repeated_claims_add_no_certainty():
    rows = list(long_rows(blur=1))
    once = evaluate(rows).claims["risk"]["intervals"]["auroc"]
    for scored in rows:
        scored["samesay"]["claims"] *= 9
        scored["claims"] *= 9
        scored["claim_labels"] *= 9
    repeated = evaluate(rows).claims["risk"]["intervals"]["auroc"]
    assert np.ptp(repeated) > np.ptp(once) * 0.6


def test_the_order_of_rows_changes_nothing():
    rows = list(short_rows())
    assert evaluate(rows).answers == evaluate(rows[::-1]).answers


def test_methods_are_compared_on_common_rows_only():
    rows = list(short_rows())
    for scored in rows[:20]:
        del scored["samesay"]["scores"]["noise"]
    found = evaluate(rows)
    assert found.answers == evaluate(rows[20:]).answers
    assert "20 labelled answers are left out for lack of noise" in str(found)
    chosen = evaluate(rows, methods="good").answers
    assert list(chosen) == ["good", "length"] and chosen["good"]["n"] == 80


def test_every_row_is_counted_and_refusals_can_rank_riskiest():
    failed = {"correct": 1, "samesay": Result(error=Notice("bad-row", "no")).to_dict()}
    rows = [row(0, 1.0, correct=1), row(1, 0.5, correct=0), row(2, None, correct=0), row(3, 0.1)]
    rows += [failed, {"correct": 1}, row(4, 0.3, correct="maybe")]
    skipped, ranked = evaluate(rows).to_dict(), evaluate(rows, refusals="riskiest").to_dict()
    counts = {
        "rows": 7,
        "labelled": 2,
        "unlabelled": 1,
        "refusals": 1,
        "unscored": 2,
        "unusable": 1,
    }
    assert counts.items() <= skipped["counts"].items() == ranked["counts"].items()
    assert skipped["warnings"] == ["row 7: `correct` must be 1, 0 or null, not 'maybe'"]
    assert (skipped["answers"]["risk"]["auroc"], ranked["answers"]["risk"]["auroc"]) == (0, 0.5)


def test_auarc_can_use_the_samples_labels():
    rows = [
        row(0, 0.1, correct=1, sample_correct=[1, 0]),
        row(1, 0.9, correct=0, sample_correct=[0]),
    ]
    assert evaluate(rows).answers["risk"]["auarc"] == 0.75
    assert evaluate(rows, against="samples").answers["risk"]["auarc"] == 0.375


def test_labels_as_spreadsheets_and_frames_hold_them():
    pandas = pytest.importorskip("pandas")
    rows = [*short_rows(20), row(99, 0.5, correct=None)]
    expected = evaluate(rows).answers
    assert evaluate(pandas.DataFrame(rows)).answers == expected
    for spelling in ({0: "FALSE", 1: " true", None: ""}, {0: False, 1: "1.0", None: np.nan}):
        assert evaluate([r | {"correct": spelling[r["correct"]]} for r in rows]).answers == expected


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        ([], {}, "there are no rows"),
        ([{"response": "x", "correct": 1}], {}, "run `samesay score` first"),
        ([row(0, 0.5)], {}, "no scored row has labels"),
        ([row(0, 0.5, claim_labels=[1])], {}, "without the row's own `claims` is ignored"),
        ([row(0, 0.5, correct=1), row(1, 0.2, correct=1)], {}, r"one class \(all 1\)"),
        ([row(0, 0.5, factuality=0.5), row(1, 0.2, factuality=0.5)], {}, "one class"),
        ([row(0, 0.5, factuality=80)], {}, "`factuality` must be a number from 0 to 1"),
        ([r | {"claim_labels": [1]} for r in long_rows(1)], {}, "row 1: .* 1 labels for 4 claims"),
        ([r | {"claims": r["claims"][::-1]} for r in long_rows(1)], {}, "score the file again"),
        (list(short_rows(4)), {"methods": "god"}, "did you mean 'good'"),
        (list(short_rows(4)), {"against": "samples"}, "needs `sample_correct`"),
        (list(short_rows(4)), {"confidence": 95}, "between 0 and 1"),
        (row(0, 0.5), {}, "not dict"),
    ],
)
def test_unusable_input_is_explained(rows, options, message):
    with pytest.raises(samesay.SamesayError, match=message):
        evaluate(rows, **options)


def test_files_are_told_apart_by_signature_and_share_their_rows(tmp_path):
    first = write_jsonl(tmp_path / "a.jsonl", long_rows(30))
    second = write_jsonl(tmp_path / "b.jsonl", long_rows(25, blur=2, option="alpha:1.0|"))
    found = evaluate([first, second]).to_dict()
    assert [(run["label"], run["files"]) for run in found["runs"]] == [
        ("default", [str(first)]),
        ("alpha:1.0", [str(second)]),
    ]
    blurred = found["answers"]["gauss [alpha:1.0]"]
    assert blurred == found["runs"][1]["answers"]["gauss"]
    assert blurred["versus_best"]["worse"] and found["answers"]["gauss [default]"]["n"] == 25
    assert "length [alpha:1.0]" not in found["tables"][0]["methods"]


def test_one_signature_pools_its_files_and_joins_their_methods(tmp_path):
    rows, files = list(short_rows()), []
    for part, name in ((rows[:50], "good"), (rows[50:], "good"), (rows, "noise")):
        kept = [
            r | {"samesay": r["samesay"] | {"scores": {name: r["samesay"]["scores"][name]}}}
            for r in part
        ]
        files.append(write_jsonl(tmp_path / f"{len(files)}.jsonl", kept))
    assert evaluate(files).answers == evaluate(rows, methods="risk,good,noise").answers


def test_names_stay_text_in_every_format():
    name = "=cmd|<b>\x1b[2J"
    found = evaluate([row(i, i / 4, {name: i}, correct=int(i < 2)) for i in range(4)])
    assert "\x1b" not in str(found) + found.to_markdown() + found.to_csv()
    assert r"=cmd\|\<b\>" in found.to_markdown()
    records = list(csv.DictReader(io.StringIO(found.to_csv())))
    assert records[1]["method"].startswith("'=cmd") and float(records[1]["auroc"]) == 1


def test_all_five_plots(tmp_path):
    pytest.importorskip("matplotlib")
    rows = [*long_rows(), *long_rows(blur=2, option="alpha:1.0|")]
    found = evaluate([*rows, *long_rows(blur=1, option="max-samples:2|", used=2)], draws=10)
    written = found.plot(tmp_path / "plots")
    kinds = {path.name.partition("-")[0] for path in written}
    assert kinds == {"rejection", "reliability", "factuality", "alpha", "samples"}
    assert all(path.read_bytes().startswith(b"\x89PNG") for path in written)
    with pytest.raises(samesay.SamesayError, match="--overwrite"):
        found.plot(tmp_path / "plots")


def test_the_command_prints_writes_and_reports_bad_rows(tmp_path):
    scored, page = write_jsonl(tmp_path / "s.jsonl", short_rows(20)), tmp_path / "table.md"
    done = run_samesay("evaluate", scored, "--draws", 60, "-o", page)
    assert (done.returncode, done.stdout) == (0, str(evaluate(scored)))
    assert page.read_text() == evaluate(scored).to_markdown()
    refused = run_samesay("evaluate", scored, "-o", page)
    assert refused.returncode == 2 and "--overwrite" in refused.stderr
    piped = run_samesay(
        "evaluate", "-", "--json", "--draws", 60, stdin=scored.read_text() + "{no\n"
    )
    assert piped.returncode == 1 and "line 21" in piped.stderr
    assert json.loads(piped.stdout)["answers"] == evaluate(scored).answers


@pytest.mark.parametrize("wrong", [1, 2, 4, 5])
def test_a_class_of_a_few_rows_gives_no_interval_and_no_verdict(wrong):
    rows = [r for r in short_rows() if r["correct"] or r["id"] < 2 * wrong]
    found, is_enough = evaluate(rows), wrong == 5
    noise = found.answers["noise"]
    scores = [r["samesay"]["scores"]["noise"] for r in rows]
    assert noise["auroc"] == pytest.approx(roc_auc_score([1 - r["correct"] for r in rows], scores))
    assert bool(noise["intervals"]) == is_enough
    assert (noise["versus_best"]["worse"] is not None) == is_enough
    assert (f"the rarer has {wrong}" in found.to_markdown()) != is_enough


def test_false_claims_of_one_row_count_as_one_row():
    rows = [r | {"claim_labels": [int(i > 0)] * 4} for i, r in enumerate(long_rows())]
    rows[1]["claim_labels"][:2] = [0, 0]
    assert evaluate(rows).claims["risk"]["intervals"] == {}


def test_versions_are_one_run_unless_they_scored_the_same_rows():
    old, new = list(short_rows()), list(short_rows())
    for later in new:
        later["samesay"]["signature"] += ".1"
    assert evaluate(old[:30] + new[30:]).answers == evaluate(old).answers
    labels = [run["label"] for run in evaluate(old + new).to_dict()["runs"]]
    assert labels == ["version:1", "version:1.1"]


def with_risk_any(rows, risk_any):
    return [r | {"samesay": r["samesay"] | {"risk_any": risk_any(r)}} for r in rows]


def test_risk_any_is_calibrated_against_whether_anything_is_false():
    rows = with_risk_any(long_rows(), lambda r: 0.2 if all(r["claim_labels"]) else 0.9)
    clean = np.mean([all(r["claim_labels"]) for r in rows])
    found = evaluate(rows)
    assert 0 < clean < 1
    assert found.answers["risk_any"]["brier"] == pytest.approx(clean * 0.04 + (1 - clean) * 0.01)
    assert found.answers["risk_any"]["ece"] == pytest.approx(clean * 0.2 + (1 - clean) * 0.1)
    assert found.answers["risk"]["brier"] == evaluate(list(long_rows())).answers["risk"]["brier"]
    assert "risk_any" not in found.claims
    assert set(evaluate(rows, methods="risk_any").answers) == {"risk_any", "length"}
    assert "risk_any" not in evaluate(rows, methods="risk").answers


def test_risk_any_is_left_out_where_it_equals_risk():
    rows = with_risk_any(short_rows(), lambda r: r["samesay"]["risk"])
    assert "risk_any" not in evaluate(rows, draws=0).answers


def test_a_users_method_named_risk_any_wins():
    own = [row(i, 0.5, {"risk_any": 7 - i % 2}, "long", correct=i % 2) for i in range(10)]
    found = evaluate(with_risk_any(own, lambda r: 0.6 + r["correct"] / 4), draws=0)
    assert (found.answers["risk_any"]["auroc"], found.answers["risk_any"]["ece"]) == (1, None)


def test_context_rows_are_evaluated_by_their_false_spans():
    def against_context(risks, spans):
        result = synthetic.long(risks, basis="context", samples=(), risk_any=max(risks))
        return synthetic.row(result, false_spans=spans)

    # The claims stand at 0 to 13 and 14 to 27.
    rows = [against_context([0.1, 0.6], []), against_context([0.2, 0.5], [[20, 22]])]
    found = samesay.evaluate(rows, draws=0)
    assert found.claims["risk"]["auroc"] == pytest.approx(2 / 3)
    assert found.answers["risk"]["brier"] == pytest.approx((0.35**2 + 0.15**2) / 2)
    assert found.answers["risk_any"]["brier"] == pytest.approx((0.6**2 + 0.5**2) / 2)


def test_an_answer_with_unjudged_claims_does_not_pass_as_wholly_true():
    labels = ([1, 1], [1, 0], [1, None])
    rows = [synthetic.row(synthetic.long([0.1, 0.3], risk_any=0.9), claim_labels=x) for x in labels]
    found = samesay.evaluate(rows, draws=0)
    assert found.answers["risk_any"]["brier"] == pytest.approx((0.9**2 + 0.1**2) / 2)
    assert "leave out 1 answers with null claim labels" in str(found)


def test_repeated_rows_draw_a_warning():
    rows = [synthetic.row(synthetic.short(i / 4), id=i, correct=i < 2) for i in range(4)]
    [warning] = samesay.evaluate(rows * 2, draws=0).to_dict()["warnings"]
    assert warning.startswith("4 rows repeat the id and content")
