"""What the command says when it is called wrongly."""

import json
import os
import subprocess

import pytest
from support import ROOT, SAMESAY, run_samesay, write_jsonl

ANSWERS = ROOT / "examples" / "answers.jsonl"


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (["score", ANSWERS, "--max-samples", "few"], "--max-samples"),
        (["score", ANSWERS, "--bogus"], "--bogus"),
        (["score"], "FILE"),
        (["scor"], "'score'"),
        (["calibrate", ANSWERS], "--max-error"),
        (["report", ANSWERS, "-o", "report.pdf"], ".html"),
    ],
)
def test_a_wrong_call_gets_one_line_and_status_2(call, named, tmp_path):
    run = run_samesay(*call, cwd=tmp_path)
    [line] = run.stderr.splitlines()
    assert (run.returncode, run.stdout) == (2, "")
    assert line.startswith("error: ")
    assert named in line


def test_no_arguments_give_the_help_with_every_summary_whole():
    run = run_samesay(env={"COLUMNS": "100"})
    commands = run.stdout.partition("Commands:")[2]
    assert run.returncode == 0
    assert "calibrate" in commands
    assert "..." not in commands


@pytest.mark.parametrize(
    ("more", "flags", "is_told"),
    [
        ({"text": "Bergen"}, [], True),
        ({"text": "Bergen"}, ["--column", "response="], False),
        ({"id": "q1", "prompt": "Capital of Norway?"}, [], False),
    ],
)
def test_a_column_that_may_be_the_response_is_named(more, flags, is_told, tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", [{**more, "samples": ["Oslo", "Oslo"]}])
    run = run_samesay("score", rows, "--preset", "fast", *flags)
    assert json.loads(run.stdout)["samesay"]["response_index"] == 0
    assert ("(text), pass --column response=NAME" in run.stderr) == is_told


@pytest.mark.parametrize("redirection", ["2>&-", "2>&{unread}"])
def test_a_run_goes_on_when_its_messages_have_nowhere_to_go(redirection, tmp_path):
    row = {"answer": "Oslo", "gold": "Oslo"}
    call = [*SAMESAY, "label", write_jsonl(tmp_path / "rows.jsonl", [row]), "--by", "exact"]
    reader, unread = os.pipe()
    os.close(reader)
    script = f'"$@" {redirection.format(unread=unread)}'
    run = subprocess.run(["bash", "-c", script, "-", *call], capture_output=True, pass_fds=[unread])
    os.close(unread)
    assert (run.returncode, json.loads(run.stdout)["correct"]) == (0, 1)


def test_a_reader_that_leaves_is_not_taken_for_failed_rows():
    call = [*SAMESAY, "score", str(ROOT / "examples" / "labelled.jsonl"), "--preset", "fast"]
    with subprocess.Popen(call, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141
