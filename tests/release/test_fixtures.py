"""What each release stored opens, whole, in a later one. make_fixtures.py made the files."""

import json
import logging
import shutil
from pathlib import Path

import pytest
from release.make_fixtures import APIS, ENDPOINT, scored
from support import read_jsonl
from typer.testing import CliRunner

import samesay
from samesay._cli import build_app
from samesay._files import read_scored
from samesay._files.cells import CONTEXT_IS_LIST
from samesay._signature import parse_signature

LATER = "99.0.0"
RELEASES = sorted((Path(__file__).parent / "fixtures").iterdir())
SCORE = "score rows.jsonl --policy policy.json"
MODEL = f"--model m --base-url {ENDPOINT}"
SOME_ROWS_FAILED = 1


def from_releases(folders):
    return pytest.mark.parametrize("release", folders, ids=lambda path: path.name, indirect=True)


since_0_2 = from_releases([folder for folder in RELEASES if folder.name != "0.1.0"])


@pytest.fixture(autouse=True, params=RELEASES, ids=lambda folder: folder.name)
def release(request, tmp_path, monkeypatch):
    """Works in a copy of a release's files, as a later version."""
    monkeypatch.chdir(shutil.copytree(request.param, tmp_path / "files"))
    monkeypatch.setenv("SAMESAY_STORE", str(Path("store").resolve()))
    monkeypatch.setattr("samesay._scoring.setup.__version__", LATER)
    return request.param.name


def run(line):
    return CliRunner().invoke(build_app(), line.split(), catch_exceptions=False).exit_code


def holds(now, then):
    """Whether every stored value is still there. Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def versions(path):
    return [parse_signature(row["samesay"]["signature"])["version"] for row in read_jsonl(path)]


def results(path):
    """What was found, without the version that found it."""
    return [row["samesay"] | {"signature": None} for row in read_jsonl(path)]


def decisions(path):
    return [row["samesay"]["decision"] for row in read_jsonl(path)]


@pytest.mark.parametrize("name", ["scored.jsonl", "scored.csv", "detailed.jsonl"])
def test_a_scored_file_opens_whole(name):
    stored = read_jsonl(Path(name).with_suffix(".jsonl"))
    for row, then in zip(read_scored(name), stored, strict=True):
        result = samesay.Result.from_row(row.fields)
        assert holds(result.to_dict(), then["samesay"]), then["id"]
        assert (result.response, list(result.samples)) == (then["response"], then["samples"])


@pytest.mark.parametrize("name", ["scored.jsonl", "scored.csv"])
def test_a_scored_file_is_evaluated_and_reported(name):
    wrong, right = [], []
    for row in read_jsonl("scored.jsonl"):
        if labels := [row["correct"]] if "correct" in row else row.get("claim_labels"):
            (right if all(labels) else wrong).append(row["samesay"]["risk"])
    wins = [(w > r) + (w == r) / 2 for w in wrong for r in right]
    auroc = samesay.evaluate(name, draws=0).answers["risk"]["auroc"]
    assert auroc == pytest.approx(sum(wins) / len(wins))
    assert run(f"report {name} -o page.html") == 0


def test_the_report_accepts_stored_detail():
    [row] = read_jsonl("detailed.jsonl")
    assert [bool(sample["plan"]) for sample in row["samesay"]["detail"]["samples"]] == [True] * 2
    assert run("report detailed.jsonl -o page.html") == 0


def test_a_policy_opens_whole_and_decides_as_it_did():
    policy, stored = samesay.Policy.load("policy.json"), read_jsonl("scored.jsonl")
    policy.save("again.json")
    again, first = (json.loads(Path(name).read_bytes()) for name in ("again.json", "policy.json"))
    assert holds(again, first | {"format": again["format"]})
    assert {then["action"] for then in decisions("scored.jsonl")} == {"answer", "trim", "abstain"}
    checker = samesay.Checker(policy="policy.json")
    for row in stored:
        then, fresh = row["samesay"], checker.score_row(row)
        assert holds(vars(policy.decide(samesay.Result.from_row(row))), then["decision"])
        assert holds(vars(fresh.decision), then["decision"])
        assert fresh.risk == pytest.approx(then["risk"], abs=1e-4)


def test_an_unfinished_run_goes_on_without_scoring_its_rows_again(release):
    assert run(f"{SCORE} -o resumed.jsonl") == SOME_ROWS_FAILED
    assert versions("resumed.jsonl") == [release] * 7 + [LATER] * 4
    assert decisions("resumed.jsonl") == decisions("scored.jsonl")
    assert not Path("resumed.jsonl.partial").exists()


def test_an_earlier_output_is_still_known_as_the_jobs_own():
    assert run(f"{SCORE} -o scored.jsonl") == SOME_ROWS_FAILED
    assert set(versions("scored.jsonl")) == {LATER}


def test_rows_of_two_versions_are_one_set_up():
    run(f"{SCORE} -o resumed.jsonl")
    mixed, whole = (samesay.evaluate(name, draws=0) for name in ("resumed.jsonl", "scored.jsonl"))
    assert (mixed.answers, mixed.claims) == (whole.answers, whole.claims)
    mixed, whole = (
        samesay.calibrate(read_jsonl(name) * 20, 0.99) for name in ("resumed.jsonl", "scored.jsonl")
    )
    assert mixed == whole


def test_a_rerun_on_stored_replies_pays_for_nothing(caplog):
    caplog.set_level(logging.INFO, "samesay")
    assert run(f"sample prompts.jsonl -o again.jsonl -n 3 {MODEL}") == 0
    assert holds(read_jsonl("again.jsonl"), read_jsonl("sampled.jsonl"))
    assert "m: 0 requests" in caplog.text
    assert "replies from the store: 7" in caplog.text


@since_0_2
@pytest.mark.parametrize("api", APIS)
def test_stored_tool_calls_of_each_api_are_not_paid_for_again(api):
    assert (
        run(f"sample prompts.jsonl -o again.jsonl -n 2 --api {api} --tools tools.json {MODEL}") == 0
    )
    assert "tool_calls" in Path(f"{api}.jsonl").read_text(encoding="utf-8")
    assert holds(read_jsonl("again.jsonl"), read_jsonl(f"{api}.jsonl"))


@since_0_2
@pytest.mark.parametrize("name", ["varied.jsonl", "varied.csv", "varied.parquet", "traffic.jsonl"])
def test_contexts_tool_calls_and_best_samples_open_whole(name):
    if name.endswith("parquet"):
        pytest.importorskip("pyarrow")
    stored = read_jsonl(Path(name).with_suffix(".jsonl"))
    for row, then in zip(read_scored(name), stored, strict=True):
        result, plain = samesay.Result.from_row(row.fields), samesay.Result.from_row(then)
        then["samesay"].pop(CONTEXT_IS_LIST, None)
        assert holds(result.to_dict(), then["samesay"]), then["id"]
        assert result == plain, then["id"]
    assert run(f"report {name} -o page.html") == 0


@since_0_2
def test_stored_spans_still_point_at_their_words():
    """They index texts that are made on opening: of a tool call, and of a record in a context."""
    opened = {row["id"]: samesay.Result.from_row(row) for row in read_jsonl("varied.jsonl")}
    calls, records = opened["tool-calls"], opened["context-records"]
    doubts = [doubt for claim in calls.claims for doubt in claim.doubts]
    assert "500" in [calls.response[doubt.start : doubt.end] for doubt in doubts]
    sources = [source for claim in records.claims for source in claim.sources]
    assert '"stars": 4.5' in [records.context[s.document][s.start : s.end] for s in sources]


@since_0_2
def test_the_proxys_log_is_scored_again_as_it_was():
    assert [row["basis"] for row in results("traffic.jsonl")] == ["samples", "both"]
    assert run("score traffic.jsonl --preset fast --recipe 2 -o again.jsonl") == 0
    now, then = ([row["risk"] for row in results(f"{name}.jsonl")] for name in ("again", "traffic"))
    assert now == pytest.approx(then, abs=1e-9)


@since_0_2
@pytest.mark.parametrize(
    ("flags", "name"),
    [
        ("--preset fast --weights weights.json", "fitted.jsonl"),
        ("--policy carrying.policy.json", "carrying.jsonl"),
    ],
)
def test_fitted_weights_score_and_decide_as_they_did(flags, name):
    assert run(f"score rows.jsonl {flags} -o again.jsonl") == SOME_ROWS_FAILED
    assert holds(results("again.jsonl"), results(name))
    risks, shipped = ([row["risk"] for row in results(path)] for path in (name, "scored.jsonl"))
    assert risks != shipped


@since_0_2
def test_a_weights_file_still_knows_the_rows_that_it_was_fitted_on():
    rows = scored(read_jsonl("fitted-on.jsonl"), preset="fast", weights="weights.json")
    with pytest.raises(samesay.SamesayError, match="were fitted on 3 of these 3"):
        samesay.calibrate(rows, 0.3, weights="weights.json")
