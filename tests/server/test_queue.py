import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from gated_method import FLAGS, WORKERS, waiting_for
from support import ROOT, importing_from

serving = pytest.importorskip("serving").serving
wait_until = pytest.importorskip("serving").wait_until

ENV = importing_from(ROOT / "tests")
QUEUE = 10
LIMIT = 10_000
STRANGE = ("Host", "Origin")
ROW = {"response": "Paris", "samples": ["Paris"]}


@pytest.fixture(scope="module")
def server():
    with serving(
        *FLAGS, "--queue", QUEUE, "--limit", f"bytes={LIMIT}", env=ENV, workers=WORKERS
    ) as started:
        yield started


@pytest.fixture(scope="module")
def hasty(upstream):
    with serving(*FLAGS, "--deadline", 2, "--upstream", upstream.url, env=ENV) as started:
        # The first row pays for imports, which on a slow machine take longer than the deadline.
        wait_until(lambda: started.score(ROW).status_code == 200)
        yield started


@contextmanager
def posting(server, body, length=None):
    """An open connection that has sent `body`."""
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        head = (
            f"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length or len(body)}"
        )
        connection.sendall(f"{head}\r\n\r\n{body}".encode())
        yield connection


def wait_for_load(server, accepted, running):
    names = ("samesay_requests_accepted", "samesay_rows_running")
    wait_until(lambda: [server.metric(name) for name in names] == [accepted, running], 20)


def test_a_full_queue_refuses_and_then_finishes_what_it_took(server, tmp_path):
    gate = tmp_path / "gate"
    with ThreadPoolExecutor(QUEUE) as pool:
        taken = [pool.submit(server.score, {**waiting_for(gate), "id": i}) for i in range(QUEUE)]
        wait_for_load(server, QUEUE, WORKERS)
        refused, health = server.score(ROW), server.client.get("/healthz")
        strangers = [server.score(ROW, headers={name: "other.example"}) for name in STRANGE]
        # Far more than the socket's buffers hold, all sent before the reply is read.
        large = server.client.post("/v1/score", content=b" " * 20_000_000)
        gate.touch()
    assert (refused.status_code, refused.json()["error"]["code"]) == (503, "queue-full")
    assert 1 <= int(refused.headers["Retry-After"]) <= 60
    assert large.json()["error"]["code"] == "queue-full"
    assert server.metric("samesay_requests_total", route="/v1/score", status="503") == 2
    assert health.status_code == 200
    assert [reply.json()["error"]["code"] for reply in strangers] == ["bad-host", "bad-origin"]
    assert [reply.result().json()["id"] for reply in taken] == list(range(QUEUE))
    assert server.score(ROW).status_code == 200


def test_as_many_callers_as_places_are_never_refused(server):
    with ThreadPoolExecutor(QUEUE) as pool:
        statuses = {reply.status_code for reply in pool.map(server.score, [ROW] * 200)}
    assert statuses == {200}


def test_large_bodies_fill_the_queue_sooner(server, tmp_path):
    gate = tmp_path / "gate"
    body = json.dumps(waiting_for(gate)).ljust(LIMIT)
    with ThreadPoolExecutor(8) as pool:
        taken = [pool.submit(server.client.post, "/v1/score", content=body) for _ in range(8)]
        wait_for_load(server, 8, WORKERS)
        refused = server.score(ROW)
        gate.touch()
    assert refused.status_code == 503
    assert [reply.result().status_code for reply in taken] == [200] * 8


def test_a_long_list_takes_turns_with_other_requests(server, tmp_path):
    first, rest = tmp_path / "first", tmp_path / "rest"
    with ThreadPoolExecutor(2) as pool:
        long = pool.submit(server.score, [waiting_for(first)] * WORKERS + [waiting_for(rest)] * 9)
        wait_for_load(server, 1, WORKERS)
        short = pool.submit(server.score, ROW)
        wait_for_load(server, 2, WORKERS)
        server.client.get("/healthz")
        first.touch()
        assert short.result(20).status_code == 200
        assert not long.done()
        rest.touch()
    assert len(long.result().json()) == WORKERS + 9


def test_work_stops_when_its_caller_leaves(server, tmp_path):
    with posting(server, json.dumps([waiting_for(tmp_path / "never")] * 5)):
        wait_for_load(server, 1, WORKERS)
    wait_for_load(server, 0, 0)
    assert server.metric("samesay_requests_total", status="499") == 1
    assert "Traceback" not in server.log


def test_the_deadline_cancels_the_work(hasty, tmp_path):
    reply = hasty.score([waiting_for(tmp_path / "never")] * 5)
    assert (reply.status_code, reply.json()["error"]["code"]) == (504, "deadline")
    wait_for_load(hasty, 0, 0)


def test_a_body_that_never_arrives_gives_up_its_place(hasty):
    with posting(hasty, "[", length=100) as connection:
        assert connection.recv(100).startswith(b"HTTP/1.1 408")
        wait_for_load(hasty, 0, 0)


def chat(server, prompt, **more):
    body = {"model": "m", "messages": [{"role": "user", "content": prompt}], **more}
    return server.client.post("/v1/chat/completions", json=body)


def test_an_answer_outlives_a_deadline_in_its_scoring(hasty, mock, tmp_path):
    reply = chat(hasty, f"wait for {tmp_path / 'never'}").json()
    assert reply["choices"][0]["message"]["content"] == "Paris"
    assert (reply["samesay"]["risk"], reply["samesay"]["error"]["code"]) == (None, "deadline")
    wait_for_load(hasty, 0, 0)


def test_an_upstream_slower_than_the_deadline(hasty, mock):
    mock.latency = 4
    assert chat(hasty, "Capital?").status_code == 504
    mock.latency, mock.chunk_delay, mock.reply = 0, 0.5, "word " * 20
    *_, last = chat(hasty, "Capital?", stream=True).text.split("data: ")
    assert json.loads(last)["error"]["code"] == "deadline"


def test_an_answer_outlives_a_crash_in_its_scoring(hasty, mock):
    reply = chat(hasty, "crash").json()
    assert reply["choices"][0]["message"]["content"] == "Paris"
    assert reply["samesay"]["risk"] is None and reply["samesay"]["error"]
    crashed, fine = hasty.score([{**ROW, "prompt": "crash"}, ROW]).json()
    assert crashed["samesay"]["error"] and not fine["samesay"]["error"]


def test_shutdown_finishes_accepted_requests(tmp_path):
    gate = tmp_path / "gate"
    with serving(*FLAGS, env=ENV, workers=WORKERS) as server, ThreadPoolExecutor(4) as pool:
        taken = [pool.submit(server.score, waiting_for(gate)) for _ in range(4)]
        wait_for_load(server, 4, WORKERS)
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "Finishing" in server.log)
        assert server.process.poll() is None
        gate.touch()
        assert [reply.result().status_code for reply in taken] == [200] * 4
        assert server.process.wait(60) == 0
        assert "Traceback" not in server.log


def test_a_caller_that_stops_reading_does_not_hold_up_the_shutdown():
    # Far more than the socket's buffers hold comes back.
    body = json.dumps({**ROW, "padding": "x" * 20_000_000})
    with serving("--preset", "fast") as server, posting(server, body) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(120) == 0


def test_a_second_interrupt_stops_at_once(tmp_path):
    body = json.dumps(waiting_for(tmp_path / "never"))
    with serving(*FLAGS, env=ENV) as server, posting(server, body):
        wait_for_load(server, 1, 1)
        server.process.send_signal(signal.SIGINT)
        wait_until(lambda: "Finishing" in server.log)
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(30) == 130
        assert "Traceback" not in server.log
