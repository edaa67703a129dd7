"""No reply is paid for twice, and none that was paid for is replaced unasked."""

import shutil
import subprocess
import threading
import time

import pytest
from mock_chat import MockChat
from support import ROOT, SAMESAY, read_jsonl, write_jsonl

from samesay._cli import build_app
from samesay._errors import SetupError

ROWS = [{"id": n, "prompt": f"q{n}"} for n in range(4)]


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_jsonl(tmp_path / "in.jsonl", ROWS)
    with MockChat(lambda request, draw: f"Yes, número {draw}") as server:
        yield server


def call(server, line):
    return [*line.split(), "--model", "m", "--base-url", server.url]


def run(server, line):
    return build_app(("sample",))(call(server, line), standalone_mode=False) or 0


@pytest.mark.parametrize(
    ("line", "is_killed"),
    [
        ("sample in.jsonl -n 2", False),
        ("sample in.jsonl -n 2", True),
        ("label l.jsonl --by llm", False),
    ],
)
def test_a_second_run_waits_for_the_first_unless_that_is_killed(server, tmp_path, line, is_killed):
    write_jsonl(tmp_path / "l.jsonl", [{**row, "response": "a", "references": "b"} for row in ROWS])
    gate = threading.Event()
    server.reply = "1" if line.startswith("label") else server.reply
    server.latency = lambda request: 0 * gate.wait(120)
    first = subprocess.Popen([*SAMESAY, *call(server, f"{line} -o a.jsonl")])
    while len(server.requests) < len(ROWS) and first.poll() is None:
        time.sleep(0.01)
    command = [*SAMESAY, *call(server, f"{line} -o b.jsonl")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as second:
        assert any("waiting for another run" in message for message in second.stderr)
        if is_killed:
            first.kill()
            first.wait()
        gate.set()
        second.communicate()
    assert (first.wait() != 0, second.returncode) == (is_killed, 0)
    assert len(server.requests) == len(ROWS) * (1 + is_killed)
    if is_killed:
        assert run(server, f"{line} -o a.jsonl") == 0
        assert len(server.requests) == 2 * len(ROWS)
    assert read_jsonl("a.jsonl") == read_jsonl("b.jsonl")


@pytest.mark.parametrize("suffix", ["jsonl", "csv", "parquet"])
def test_a_rerun_that_only_adds_needs_no_overwrite(server, tmp_path, suffix):
    line = f"sample in.jsonl -o out.{suffix} --logprobs --system Hi --mix other"
    assert run(server, f"{line} -n 2 --max-requests 3") == 1
    assert run(server, f"{line} -n 2") == 0
    write_jsonl(tmp_path / "in.jsonl", [*ROWS, {"prompt": "new"}, {"id": "no prompt"}])
    assert run(server, f"{line} -n 3") == run(server, f"{line} -n 3") == 1
    assert sum(request.body.get("n", 1) for request in server.requests) == 5 * (1 + 3)


@pytest.mark.parametrize("suffix", ["jsonl", "csv"])
@pytest.mark.parametrize(
    "flags",
    ["--temperature 0.5", "--max-tokens 9", "--seed 1", "--no-store", "-n 1", "--system Hi"],
)
def test_a_rerun_that_would_draw_other_answers_is_refused(server, tmp_path, flags, suffix):
    line, output = f"sample in.jsonl -o out.{suffix} -n 2", tmp_path / f"out.{suffix}"
    run(server, line)
    paid = output.read_bytes()
    with pytest.raises(SetupError, match="--overwrite"):
        run(server, f"{line} {flags}")
    assert (output.read_bytes(), len(server.requests)) == (paid, len(ROWS))


def test_answers_that_the_store_lacks_and_added_labels_are_not_replaced(server, tmp_path):
    line = "sample in.jsonl -o out.jsonl -n 2"
    run(server, f"{line} --no-store")
    with pytest.raises(SetupError, match="--overwrite"):
        run(server, line)
    run(server, f"{line} --overwrite")
    write_jsonl(tmp_path / "out.jsonl", [{**row, "correct": 0} for row in read_jsonl("out.jsonl")])
    with pytest.raises(SetupError, match="--overwrite"):
        run(server, line)


def test_a_row_with_a_part_of_its_prompt_is_not_sampled(server, tmp_path):
    write_jsonl(tmp_path / "in.jsonl", [{"prompt": "And then?", "partial_prompt": True}, ROWS[0]])
    assert run(server, "sample in.jsonl -o out.jsonl -n 1") == 1
    assert read_jsonl("out.jsonl")[0]["samesay"]["error"]["code"] == "partial-prompt"
    assert [request.body["messages"][0]["content"] for request in server.requests] == ["q0"]


def test_the_first_releases_output_is_known_from_its_store(server, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "tests/release/fixtures/0.1.0", tmp_path / "then"))
    monkeypatch.setenv("SAMESAY_STORE", "store")
    server.url = "http://127.0.0.1:0/v1"
    assert run(server, "sample prompts.jsonl -o sampled.jsonl -n 3") == 0


def test_replies_stored_without_a_rows_stops_are_used_up_to_them(server, tmp_path):
    assert run(server, "sample in.jsonl -o then.jsonl -n 1") == 0
    write_jsonl(tmp_path / "in.jsonl", [{**row, "stop": [","]} for row in ROWS])
    assert run(server, "sample in.jsonl -o now.jsonl -n 1") == 0
    assert [row["samples"] for row in read_jsonl("now.jsonl")] == [["Yes"]] * len(ROWS)
    assert len(server.requests) == len(ROWS)


def test_replies_stored_without_a_rows_format_are_not_passed_over_silently(
    server, tmp_path, caplog
):
    run(server, "sample in.jsonl -o then.jsonl -n 1")
    form = {"response_format": {"type": "json_object"}}
    write_jsonl(tmp_path / "in.jsonl", [{**row, **form} for row in ROWS])
    run(server, "sample in.jsonl -n 1 --dry-run")
    advice = """--extra-body '{"response_format": null}"""
    assert caplog.text.count(advice) == 1
    run(server, 'sample in.jsonl -o same.jsonl -n 1 --extra-body {"response_format":null}')
    assert len(server.requests) == len(ROWS)
    run(server, "sample in.jsonl -o now.jsonl -n 1")
    assert len(server.requests) == 2 * len(ROWS)
