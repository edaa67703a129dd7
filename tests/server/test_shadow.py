"""`--shadow` and `--log`, and the way from their rows to a policy."""

import json
import random
import threading

import pytest
from callers import APIS, BOTH_WAYS, EACH_API, PATHS, PROMPT, Caller, answer_then, body, is_sample
from mock_chat import Failure
from support import read_jsonl, run_samesay, write_jsonl

from samesay import Checker
from samesay._errors import SetupError

serving = pytest.importorskip("serving").serving
wait_until = pytest.importorskip("serving").wait_until
ProxySettings = pytest.importorskip("samesay._server.checking").ProxySettings
Metrics = pytest.importorskip("samesay._server.metrics").Metrics
RowLog = pytest.importorskip("samesay._server.row_log").RowLog

PLACES = 8
CITIES = ["Oslo", "Lima", "Quito", "Bern", "Riga", "Cairo", "Hanoi", "Perth"]


@pytest.fixture(scope="module")
def log_path(tmp_path_factory):
    return tmp_path_factory.mktemp("shadow") / "traffic.jsonl"


@pytest.fixture(scope="module")
def server(upstream, log_path):
    flags = ("--upstream", upstream.url, "-n", 4, "--shadow", "--log", log_path, "--queue", PLACES)
    with serving("--preset", "fast", *flags) as started:
        yield started


@pytest.fixture
def logged(server, log_path):
    """Gives the test's rows, once there are so many. The file is taken away, as in a rotation."""
    wait_until(lambda: server.metric("samesay_shadow_pending") == 0)
    log_path.unlink(missing_ok=True)

    def rows(count):
        wait_until(lambda: log_path.exists() and log_path.read_bytes().count(b"\n") >= count)
        return read_jsonl(log_path)

    return rows


@EACH_API
@BOTH_WAYS
def test_the_reply_is_the_upstreams_own_and_its_check_follows(
    server, mock, logged, fast_checker, api, stream
):
    def sent(root):
        # The mock numbers its replies by the requests so far.
        mock.requests.clear()
        reply = server.client.post(root + PATHS[api], json=request, headers=headers)
        return reply.status_code, reply.headers["content-type"], reply.content

    request, is_in = {**body(api), "stream": stream}, threading.Event()
    headers = {"anthropic-version": "2023-06-01", "traceparent": "00-01-02-01", "x-api-key": "k3y"}
    mock.reply = answer_then("Lyon, señor.", "Paris")
    mock.latency = lambda request: 0 if not is_sample(request) or is_in.wait(30) else 1 / 0
    direct = sent(mock.root)
    assert sent(server.url) == direct
    is_in.set()
    [row] = logged(1)
    expected = fast_checker.score("Lyon, señor.", ["Paris"] * 4, prompt=PROMPT).to_dict()
    assert row["samesay"] == {**expected, "usage": row["samesay"]["usage"]}
    assert row["samesay"]["usage"]["completion_tokens"] == 4
    assert (row["prompt"], row["api"], row["traceparent"]) == (PROMPT, api, "00-01-02-01")
    assert row["id"].encode() in direct[2] and "k3y" not in repr(row)


@EACH_API
def test_a_client_that_hangs_up_at_the_last_event_is_still_checked(caller, mock, logged, api):
    seen = caller.ask(api, stream=True, extra_body={"samesay": {"context": "Paris", "n": 0}})
    assert (seen.text, seen.field) == ("Paris", None)
    [row] = logged(1)
    assert (row["id"], row["context"], len(mock.requests)) == (seen.final.id, ["Paris"], 1)


def test_a_reply_that_is_no_answer_is_passed_on_and_costs_no_sample(server, mock, logged):
    before = server.metric("samesay_unchecked_total", reason="unreadable")
    for failure in (Failure(500, body=b"Down."), Failure(200, body=b"<html>")):
        mock.reply = failure
        reply = server.client.post(PATHS["chat"], json=body("chat"))
        assert (reply.status_code, reply.content) == (failure.status, failure.body)
    wait_until(lambda: server.metric("samesay_unchecked_total", reason="unreadable") == before + 1)
    assert len(mock.requests) == 2


def test_under_overload_checks_are_dropped_and_no_reply_is(server, caller, mock, logged):
    may_go, before = threading.Event(), server.metric("samesay_shadow_dropped_total")
    mock.latency = lambda request: 0 if not is_sample(request) or may_go.wait(60) else 1 / 0
    assert [caller.ask("chat").text for _ in range(PLACES + 5)] == ["Paris"] * (PLACES + 5)
    wait_until(lambda: server.metric("samesay_shadow_dropped_total") == before + 5)
    may_go.set()
    assert [row["samesay"]["samples_used"] for row in logged(PLACES)] == [4] * PLACES
    assert sum(map(is_sample, mock.requests)) == PLACES


def test_the_log_is_private_and_outlasts_a_torn_line_and_a_failed_write(server, logged, log_path):
    row = {"id": 7, "response": "Paris", "samples": ["Paris"]}
    scored = server.score(row).json()
    assert (logged(1), log_path.stat().st_mode & 0o077) == ([scored], 0)
    log_path.write_text('{"id": 6, "resp')
    server.score([row])
    assert json.loads(log_path.read_text().splitlines()[1]) == scored
    log_path.unlink()
    log_path.mkdir()
    try:
        assert [server.score(row).json() for _ in range(2)] == [scored] * 2
    finally:
        log_path.rmdir()
    assert server.metric("samesay_log_failures_total") == 2
    assert server.log.count("cannot write the log") == 1


@pytest.mark.parametrize(
    ("name", "cause"),
    [("a.csv", "JSON Lines"), ("no/a.jsonl", "cannot write"), ("notes.txt", "not JSON Lines")],
)
def test_a_log_that_cannot_serve_stops_the_start(tmp_path, name, cause):
    (tmp_path / "notes.txt").write_text("Buy milk.")
    with pytest.raises(SetupError, match=cause):
        RowLog(tmp_path / name, Metrics())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Buy milk."]


@pytest.mark.parametrize(
    ("flags", "cause"), [({"share": 10}, "--share"), ({"shadow": True}, "--best would do nothing")]
)
def test_flags_that_make_no_sense_stop_the_start(mock, flags, cause):
    with pytest.raises(SetupError, match=cause):
        ProxySettings(mock.url, 2, 1, {}, **flags).check_against(Checker(preset="fast", best=True))


def test_from_shadow_traffic_to_a_policy(server, caller, mock, logged, log_path, tmp_path):
    def reply(request, draw):
        """The model knows two questions of three, and guesses at the rest."""
        number = int(request.prompt.split()[-1].strip("?"))
        return CITIES[number % 8 if number % 3 else random.Random(draw).randrange(8)]

    def run(*arguments):
        finished = run_samesay(*arguments, cwd=tmp_path)
        assert finished.returncode == 0, finished.stderr
        return finished.stdout + finished.stderr

    mock.reply, is_right = reply, {}
    for number in range(45):
        api, question = APIS[number % 4 % 3], f"Where is shop {number}?"
        seen = caller.ask(api, **body(api, question=question))
        is_right[seen.final.id] = seen.text == CITIES[number % 8]
        rows = logged(number + 1)
    run("report", log_path, "-o", "report.html")
    assert (tmp_path / "report.html").stat().st_size
    write_jsonl(tmp_path / "labels.jsonl", [{**r, "correct": is_right[r["id"]]} for r in rows])
    assert "Brier" in run("fit", "labels.jsonl", "-o", "weights.json")
    run("calibrate", "labels.jsonl", "--max-error", 0.3, "-o", "policy.json")

    # A dry run: the policy decides as it would in front of callers, and they see none of it.
    mock.reply = answer_then("Zanzibar", *CITIES)
    flags = ("--upstream", mock.url, "--policy", tmp_path / "policy.json", "--shadow")
    with serving(*flags, "--log", tmp_path / "dry.jsonl") as dry, Caller(dry.url) as second:
        assert second.ask("chat", n=2).text == "Zanzibar"
        assert "change no reply" in dry.log
    # The server was stopped at once, and finished the check first.
    [row] = read_jsonl(tmp_path / "dry.jsonl")
    assert (row["samesay"]["decision"]["action"], row["samesay"]["error"]) == ("abstain", None)
    assert not any(notice["code"].startswith("policy") for notice in row["samesay"]["warnings"])
