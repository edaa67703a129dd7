import json
import logging
import os
import shlex
import subprocess
import sys

import pytest
from run_rows import names_in
from support import SAMESAY, read_jsonl, run_samesay, write_jsonl
from typer.testing import CliRunner

from samesay._cli import build_app
from samesay._files import read_scored
from samesay._results import Result

ROWS = [
    {"id": 1, "response": "Oslo", "samples": ["Oslo", "Oslo"], "note": {"kept": [1.5, "é"]}},
    {"id": 2, "response": "Oslo", "samples": ["Bergen", "Tromsø"]},
]
LINES = "".join(json.dumps(row) + "\n" for row in ROWS)


def score(*arguments, **options):
    return run_samesay("score", "--preset", "fast", *arguments, **options)


@pytest.fixture
def source(tmp_path):
    return write_jsonl(tmp_path / "in.jsonl", ROWS)


def test_a_pipe_gets_each_row_unchanged_plus_the_librarys_result(fast_checker):
    stale = json.dumps({**ROWS[0], "samesay": {"risk": 9}})
    run = score("-", stdin=LINES + stale, env={"PYTHONIOENCODING": "ascii"})
    expected = [{**row, "samesay": fast_checker.score_row(row).to_dict()} for row in ROWS]
    assert [json.loads(line) for line in run.stdout.splitlines()] == [*expected, expected[0]]
    assert (run.returncode, run.stderr[:16]) == (0, "scored 3 rows in")


def test_bad_rows_are_written_in_place_and_summed_up(tmp_path):
    lines = ['{"id": "cut', '{"id": 3, "samples": [], "x": NaN}', '{"samples": [" ", "a"]}']
    (tmp_path / "in.jsonl").write_text(LINES + "\n" + "\n".join(lines))
    run = score("in.jsonl", "-o", "out.jsonl", cwd=tmp_path)
    *good, cut, empty, blank = read_jsonl(tmp_path / "out.jsonl")
    assert (run.returncode, run.stdout, len(good)) == (1, "", 2)
    assert (cut["raw"], cut["samesay"]["risk"], empty["x"]) == (lines[0], None, None)
    assert cut["samesay"]["error"]["message"].startswith("in.jsonl line 4: not valid JSON")
    assert blank["samesay"]["error"] is None
    assert "error no-samples on 1 row, at in.jsonl line 5: " in run.stderr
    assert "warning no-claims on 1 row, at in.jsonl line 6: " in run.stderr
    assert names_in(tmp_path) == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("\n", [], "there are no rows in in.jsonl"),
        ("<html>\n", [], "no row can be read; in.jsonl line 1"),
        ('{"id": 1, "answer": "a"}\n' * 2, [], "pass --group-by id"),
        (LINES, ["--engine", "rey"], "did you mean 'ray'"),
        (LINES, ["--column", "response"], "FIELD=NAME"),
        (LINES, ["--fail-above", "50"], "from 0 to 1"),
        (LINES, ["--fail-on", "any"], "Choose from risk, risk_any"),
        (LINES, ["--fail-on", "risk_any"], "add --fail-above"),
        (LINES, ["--recipe=1", "--fail-on=risk_any", "--fail-above=0.5"], "needs recipe 2"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_an_unusable_call_gives_one_line_and_status_2(tmp_path, content, flags, message):
    (tmp_path / "in.jsonl").write_text(content)
    run = score("in.jsonl", "-o", "out.csv", *flags, cwd=tmp_path)
    assert (run.returncode, names_in(tmp_path)) == (2, ["in.jsonl"])
    assert message in run.stderr.splitlines()[-1]
    assert "Traceback" not in run.stderr


def test_a_file_without_samples_prints_a_command_that_draws_them(tmp_path):
    from mock_chat import MockChat

    (tmp_path / "my log.csv").write_text("asked,answer\nCapital of Norway?,Oslo\n")
    refusal = score("my log.csv", "--column", "prompt=asked", cwd=tmp_path)
    assert refusal.returncode == 2
    _, *command = shlex.split(refusal.stderr.rpartition("run: ")[2])
    with MockChat("Bergen") as server:
        assert (
            run_samesay(*command, env={"OPENAI_BASE_URL": server.url}, cwd=tmp_path).returncode == 0
        )
    row = json.loads(score("my log.sampled.jsonl", cwd=tmp_path).stdout)
    assert (row["response"], row["samples"][0]) == ("Oslo", "Bergen")


def test_fail_above_has_a_status_of_its_own(source, fast_checker):
    highest = fast_checker.score_row(ROWS[1]).risk
    assert score(source, "--fail-above", highest, "-o", os.devnull).returncode == 0
    run = score(source, "--fail-above", highest - 0.001)
    assert (run.returncode, len(run.stdout.splitlines())) == (3, 2)
    assert run.stderr.endswith("on 1 row\n")


@pytest.mark.parametrize(("field", "status"), [("risk", 0), ("risk_any", 3)])
def test_fail_on_chooses_the_risk(source, monkeypatch, caplog, field, status):
    result = Result(form="long", risk=0.1, risk_any=0.9)
    monkeypatch.setattr("samesay._scoring.pipeline.score", lambda *_: result)
    caplog.set_level(logging.INFO, "samesay")
    flags = ["--preset=fast", "--no-cache", "--fail-above=0.5", f"--fail-on={field}"]
    run = CliRunner().invoke(build_app(("score",)), ["score", str(source), *flags])
    assert run.exit_code == status
    assert ("risk_any is above 0.5 on 2 rows" in caplog.text) == bool(status)


def test_chosen_columns_need_not_be_named_again(tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [{"bot": "a", "t1": "b", "t2": "c", "ok": 0}])
    flags = [f"--column={setting}" for setting in ("response=bot", "samples=t*", "correct=ok")]
    score(source, *flags, "-o", tmp_path / "out.csv")
    (row,) = read_scored([tmp_path / "out.csv"])
    result = Result.from_row(row.fields)
    assert (result.response, result.samples, row.fields["correct"]) == ("a", ("b", "c"), 0)
    assert list(row.original) == ["bot", "t1", "t2", "ok", "samesay"]


def test_a_job_replaces_its_own_output_and_no_other(source, tmp_path):
    output = tmp_path / "out.csv"
    assert score(source, "-o", output).returncode == 0
    write_jsonl(source, ROWS * 2)
    assert score(source, "-o", output, "--method", "lexi-sim").returncode == 0
    assert [[*row.fields["samesay"]["scores"]] for row in read_scored([output])] == [
        ["lexi-sim"]
    ] * 4
    assert "--overwrite" in score(source, "-o", output, "--max-samples", 1).stderr
    other = write_jsonl(tmp_path / "other.jsonl", ROWS * 2 + ROWS[::-1])
    assert score(other, "-o", output).returncode == 0
    assert "--overwrite" in score(source, "-o", output).stderr


def test_an_output_that_someone_has_labelled_is_no_longer_the_jobs(source, tmp_path):
    output = tmp_path / "out.jsonl"
    score(source, "-o", output)
    labelled = [{**row, "correct": 0} for row in read_jsonl(output)]
    assert "--overwrite" in score(source, "-o", write_jsonl(output, labelled)).stderr
    assert read_jsonl(output) == labelled


def test_redirected_input_is_not_overwritten(source):
    with source.open() as stdin:
        command = [*SAMESAY, "score", "-", "--preset", "fast", "-o", source, "--overwrite"]
        run = subprocess.run(command, stdin=stdin, capture_output=True, text=True)
    assert "is an input" in run.stderr
    assert read_jsonl(source) == ROWS


def test_a_terminal_gets_the_readable_view(source):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    subprocess.run([*SAMESAY, "score", source, "--preset", "fast"], stdout=theirs, check=True)
    shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    for text in (shown, score(source, "--view").stdout):
        assert "Oslo" in text
        assert '"samesay"' not in text


def test_plain_scoring_imports_nothing_heavy(source, tmp_path):
    command = [sys.executable, "-X", "importtime", *SAMESAY[1:], "score", "--preset", "fast"]
    run = subprocess.run(
        [*command, source, "-o", tmp_path / "out.jsonl"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "samesay._files" in imported
    assert not imported & {"pyarrow", "openpyxl", "pandas", "ray", "openai"}
