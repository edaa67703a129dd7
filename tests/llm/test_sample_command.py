"""`samesay sample`, from file to file."""

import logging
import sqlite3
import subprocess
import threading
import time
from contextlib import closing

import pytest
from mock_chat import Failure, MockChat
from support import SAMESAY, data_file, read_jsonl, run_samesay, write_jsonl

from samesay._cli import build_app
from samesay._errors import SetupError
from samesay._store.replies import ReplyStore


def echo(request, draw):
    return f"{request.prompt} #{draw}"


def prompts(count):
    return [{"prompt": f"q{i}"} for i in range(count)]


@pytest.fixture
def server():
    with MockChat(echo) as server:
        yield server


@pytest.fixture
def sample(server, tmp_path, caplog):
    """Runs the command in this process, on rows or a file. Gives its status and its rows."""
    caplog.set_level(logging.INFO, "samesay")

    def run(rows, *flags):
        source = write_jsonl(tmp_path / "in.jsonl", rows) if isinstance(rows, list) else rows
        out = tmp_path / "out.jsonl"
        call = ["sample", source, "-o", out, "--model", "m", "--base-url", server.url, *flags]
        status = build_app(("sample",))([*map(str, call)], standalone_mode=False)
        return status or 0, read_jsonl(out) if out.exists() else None

    return run


def error_codes(rows):
    return [row["samesay"]["error"]["code"] if "samesay" in row else None for row in rows]


def test_a_logged_row_keeps_everything_and_gains_only_what_it_lacks(sample, server):
    logged = {
        "id": 7,
        "prompt": "q",
        "response": "logged",
        "samples": ["a", None, "b"],
        "sample_correct": [1, 0, 0],
        "logprobs": {"response": [-1.0], "samples": [[-2.0], None, [-3.0]]},
        "references": "x",
        "mine": {"any": "thing"},
    }
    full = {"prompt": "p", "response": "r", "samples": list("abcde")}
    status, (row, untouched) = sample([logged, full], "-n", 4)
    assert (status, untouched) == (0, full)
    infos = row.pop("sample_info")
    assert [info and info["model"] for info in infos] == [None, "m", None, "m"]
    assert row == {
        **logged,
        "samples": ["a", "q #0", "b", "q #1"],
        "sample_correct": [1, None, 0, None],
        "logprobs": {"response": [-1.0], "samples": [[-2.0], None, [-3.0], None]},
    }
    assert [request.body["n"] for request in server.requests] == [2]


def test_a_response_is_drawn_unless_the_labels_are_of_the_first_sample(sample):
    bare = {"prompt": "q", "samples": ["a"]}
    _, (drawn, labelled) = sample([bare, {**bare, "correct": 1}], "-n", 2)
    assert drawn["response"].startswith("q #")
    assert len(drawn["samples"]) == 2
    assert "response" not in labelled
    assert len(labelled["samples"]) == 3


def test_a_spreadsheet_is_read_as_score_reads_it(sample, tmp_path):
    table = tmp_path / "log.csv"
    table.write_text("Asked,Answer\nq1,logged\nq2,\n")
    _, (kept, drawn) = sample(table, "-n", 1, "--column", "prompt=Asked", "--system", "Be brief.")
    assert (kept["Answer"], kept["response"], drawn["response"][:2]) == ("logged", "logged", "q2")
    assert [message["content"] for message in kept["prompt"]] == ["Be brief.", "q1"]


@pytest.mark.parametrize(("model", "warns"), [("m-mini", True), ("m-2026-01-31", False)])
def test_a_row_from_another_model_is_warned_of(sample, caplog, model, warns):
    sample([{"prompt": "q", "response": "r", "model": model}])
    assert (f"names the model {model}" in caplog.text) == warns


def test_a_labelled_sample_goes_on_serving_after_a_failed_draw(sample):
    _, (row,) = sample([{"prompt": "q", "samples": [None, "Paris", "Lyon"], "correct": 1}], "-n", 2)
    assert "response" not in row and row["samples"] == [None, "Paris", "Lyon", "q #0"]


def test_no_answer_moves_when_replies_come_out_of_order_or_fail(sample, server):
    server.n, server.latency = "ignore", lambda request: int(request.prompt[1:]) % 3 * 0.02
    server.reply = lambda r, draw: Failure(400, "No.") if r.prompt == "q4" else echo(r, draw)
    bad = [{"id": "none"}, {"prompt": "q", "samples": "text"}, {"prompt": ["hello"]}]
    status, rows = sample([*prompts(12), *bad], "-n", 2)
    assert status == 1
    assert error_codes(rows) == [
        *["llm-refused" if i == 4 else None for i in range(12)],
        *["no-prompt", "bad-row", "bad-row"],
    ]
    for i in set(range(12)) - {4}:
        assert [text.split()[0] for text in (rows[i]["response"], *rows[i]["samples"])] == [
            f"q{i}"
        ] * 3


def test_a_rerun_pays_only_for_what_is_new_wherever_the_rows_stand(sample, server, caplog):
    _, first = sample(prompts(3), "-n", 2)
    assert sample(prompts(3), "-n", 2) == (0, first)
    assert (
        "0 requests, 0 prompt tokens, 0 completion tokens; replies from the store: 9" in caplog.text
    )
    _, more = sample(prompts(3)[::-1], "-n", 3, "--overwrite")
    assert [row["samples"][:2] for row in more[::-1]] == [row["samples"] for row in first]
    assert [request.body.get("n", 1) for request in server.requests] == [3, 3, 3, 1, 1, 1]


@pytest.mark.parametrize("flags", [("--temperature", 0.5), ("--model", "other"), ("--no-store",)])
def test_other_settings_get_other_draws(sample, server, flags):
    sample(prompts(1))
    sample(prompts(1), "--overwrite", *flags)
    assert len(server.requests) == 2


def test_another_models_output_is_not_replaced_unasked(sample):
    sample(prompts(1))
    with pytest.raises(SetupError, match="--overwrite"):
        sample(prompts(1), "--model", "other")


@pytest.mark.parametrize("flags", [(), ("--seed", 1), ("--seed", 1, "--mix", "m")])
def test_a_repeated_prompt_gets_draws_of_its_own(sample, flags):
    _, rows = sample([{"prompt": "q"}] * 3, "-n", 4, *flags)
    assert len({text for row in rows for text in row["samples"]}) == 12


def test_a_stored_draw_is_not_added_to_a_row_that_holds_it(sample):
    _, (row,) = sample(prompts(1), "-n", 3)
    thinned = {"prompt": row["prompt"], "samples": row["samples"][:2]}
    _, (row,) = sample([thinned], "-n", 3, "--overwrite")
    assert len(set(row["samples"])) == 3


def test_a_dry_run_counts_what_a_run_then_sends(sample, server, store, capsys):
    rows = [{"prompt": "x" * 40}, {"prompt": "y" * 40, "response": "r"}, {"id": 3}]
    flags = ["-n", 4, "--max-tokens", 10]
    assert sample(rows, *flags, "--dry-run") == (0, None)
    assert capsys.readouterr().out.splitlines() == [
        "rows: 3 (1 unusable)",
        "replies to draw: 9 (0 more are stored)",
        "requests: 2, or 9 if the server gives one choice at a time",
        "prompt tokens: about 28, or 126",
        "completion tokens: at most 90",
    ]
    assert not server.requests
    assert not store.exists()
    sample(rows, *flags)
    assert len(server.requests) == 2
    sample(rows, *flags, "--dry-run")
    assert "replies to draw: 0 (9 more are stored)\nrequests: 0\n" in capsys.readouterr().out


def test_a_cap_ends_the_spending_and_the_next_run_goes_on(sample, server):
    status, rows = sample(prompts(5), "--max-requests", 3)
    assert (status, error_codes(rows)) == (1, [None] * 3 + ["request-cap"] * 2)
    status, rows = sample(prompts(5), "--max-requests", 3)
    assert (status, error_codes(rows), len(server.requests)) == (0, [None] * 5, 5)


def test_a_second_server_shares_the_cap_and_not_the_key(sample, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "first-servers-key")
    with MockChat() as other:
        sample(prompts(1), "--mix", "b", "--mix-url", other.url)
        assert "authorization" not in other.requests[0].headers
        sample(prompts(5), "--mix", "b", "--mix-url", other.url, "--max-requests", 3)
    assert len(server.requests) + len(other.requests) == 2 + 3


def test_a_spent_quota_stops_the_run_and_keeps_what_was_paid_for(sample, server):
    spent = Failure(429, "You exceeded your quota.", "insufficient_quota")
    server.reply = lambda request, draw: spent if len(server.requests) > 3 else "Paris"
    with pytest.raises(SetupError, match="quota is spent"):
        sample(prompts(200), "-n", 1, "--concurrency", 1)
    assert (len(server.requests), ReplyStore().count()) == (4, 6)


def test_a_call_that_fails_every_row_is_stopped(sample, server):
    server.refuse = ["top_k"]
    with pytest.raises(SetupError, match=r"first 20 rows all failed.*top_k"):
        sample(prompts(40), "--extra-body", '{"top_k": 5}')
    with pytest.raises(SetupError, match="--column prompt=NAME"):
        sample([{"words": "q"}])


def test_reasoning_that_uses_up_the_tokens_is_an_error_that_says_so(sample, server):
    server.reply = "<think> one two three"
    status, (row,) = sample(prompts(1), "--max-tokens", 2)
    assert status == 1
    assert "raise --max-tokens" in row["samesay"]["error"]["message"]


def test_short_answers_that_never_vary_on_any_row_are_warned_of(sample, server, caplog):
    server.reply = lambda request, draw: request.prompt
    sample(prompts(20), "-n", 2)
    assert "seems not to be sampling" in caplog.text


def test_a_newer_or_damaged_store_is_refused_before_anything_is_paid(sample, server, store):
    store.mkdir()
    with closing(sqlite3.connect(store / "replies.sqlite")) as database:
        database.execute("PRAGMA user_version = 2")
    with pytest.raises(SetupError, match="format 2"):
        sample(prompts(1))
    (store / "replies.sqlite").write_text("not a database " * 100)
    with pytest.raises(SetupError, match="move it away"):
        sample(prompts(1))
    assert not server.requests


@pytest.mark.parametrize(
    ("name", "has_references"),
    [
        ("triviaqa_web-train.json", True),
        ("coqa-dev-v1.0.json", True),
        ("NQ-open.dev.jsonl", True),
        ("factscore_prompt_entities.txt", False),
        ("longfact-objects_history.jsonl", False),
    ],
)
def test_the_papers_benchmarks_are_sampled_from_their_own_files(sample, name, has_references):
    status, rows = sample(data_file(f"native/{name}"), "-n", 1)
    assert status == 0
    assert {bool(row.get("references")) for row in rows} == {has_references}
    assert all(row["response"].startswith(row["prompt"].strip()) for row in rows)


def test_a_killed_run_repeats_only_the_requests_in_flight(server, store, tmp_path):
    source, out = write_jsonl(tmp_path / "in.jsonl", prompts(40)), tmp_path / "out.jsonl"
    call = ["sample", source, "-o", out, "--model", "m", "--base-url", server.url]
    call += ["--concurrency", "4"]
    killed = threading.Event()
    server.latency = lambda request: 0 * (int(request.prompt[1:]) >= 20 and killed.wait(120))
    with subprocess.Popen([*SAMESAY, *call]) as process:
        while len(server.requests) < 24 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    killed.set()
    key = "sk-never-written-down"
    rerun = run_samesay(*call, env={"OPENAI_API_KEY": key})
    assert rerun.returncode == 0, rerun.stderr
    assert len(server.requests) == 44
    assert [row["samples"][-1].split()[0] for row in read_jsonl(out)] == [
        f"q{i}" for i in range(40)
    ]
    assert not any(key.encode() in file.read_bytes() for file in (out, *store.iterdir()))
