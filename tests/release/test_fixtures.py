"""What each release stored opens, whole, in a later one. make_fixtures.py made the files."""

import json
import logging
import shutil
from pathlib import Path

import pytest
from support import read_jsonl
from typer.testing import CliRunner

import samesay
from samesay._cli import build_app
from samesay._files import read_scored
from samesay._signature import parse_signature

LATER = "99.0.0"
RELEASES = sorted((Path(__file__).parent / "fixtures").iterdir())
SCORE = "score rows.jsonl --policy policy.json"
SOME_ROWS_FAILED = 1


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
    short = [row for row in read_jsonl("scored.jsonl") if "correct" in row]
    wrong, right = ([r["samesay"]["risk"] for r in short if r["correct"] == c] for c in (0, 1))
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
        samesay.calibrate(read_jsonl(name) * 20, 0.6) for name in ("resumed.jsonl", "scored.jsonl")
    )
    assert mixed == whole


def test_a_rerun_on_stored_replies_pays_for_nothing(caplog):
    caplog.set_level(logging.INFO, "samesay")
    model = "--model m --base-url http://127.0.0.1:0/v1"
    assert run(f"sample prompts.jsonl -o again.jsonl -n 3 {model}") == 0
    assert holds(read_jsonl("again.jsonl"), read_jsonl("sampled.jsonl"))
    assert "m: 0 requests" in caplog.text
    assert "replies from the store: 7" in caplog.text
