"""Real worker processes, and connections that only hold a descriptor."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import psutil
import pytest
from gated_method import FLAGS, waiting_for
from support import ROOT, importing_from, is_running

serving = pytest.importorskip("serving").serving
wait_until = pytest.importorskip("serving").wait_until
resource = pytest.importorskip("resource")

ENV = importing_from(ROOT / "tests")
ROW = {"response": "Paris", "samples": ["Paris"]}
DEADLINE = 3


@pytest.fixture(scope="module")
def started():
    def few_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    flags = (*FLAGS, "--deadline", DEADLINE)
    with serving(*flags, env=ENV, workers=2, preexec_fn=few_descriptors) as server:
        yield server


@pytest.fixture
def server(started):
    def is_ready():
        # A worker's first row pays for imports, which on a slow machine may pass the deadline.
        is_whole = started.metric("samesay_workers") == 2
        return is_whole and started.score([ROW] * 8).status_code == 200

    wait_until(is_ready)
    yield started
    assert "Traceback" not in started.log


def workers_of(server):
    return psutil.Process(server.process.pid).children()


def connect(server):
    return socket.create_connection(("127.0.0.1", server.port), timeout=30)


def test_a_frozen_row_holds_up_nothing_and_its_worker_is_replaced(server):
    before, restarts = workers_of(server), server.metric("samesay_worker_restarts_total")
    with ThreadPoolExecutor(1) as pool:
        frozen = pool.submit(server.score, {**ROW, "prompt": "freeze"})
        wait_until(lambda: server.metric("samesay_rows_running") == 1)
        assert server.client.get("/healthz").status_code == 200
        assert server.score(ROW).json()["samesay"]["risk"] is not None
    assert frozen.result().status_code == 504
    wait_until(lambda: sum(map(is_running, before)) == 1)
    wait_until(lambda: server.metric("samesay_worker_restarts_total") == restarts + 1)


def test_a_dead_worker_fails_only_its_own_row(server):
    rows = [{**ROW, "id": n, "prompt": "die" if n == 3 else "Capital?"} for n in range(8)]
    scored = server.score(rows).json()
    assert [row["id"] for row in scored] == list(range(8))
    errors = {row["id"]: row["samesay"]["error"] for row in scored if row["samesay"]["error"]}
    assert errors == {
        3: {"code": "worker-lost", "message": "the worker was killed by signal 9 on this row"}
    }


def test_silent_connections_keep_nobody_out_and_are_closed(server):
    with ExitStack() as stack:
        silent = [stack.enter_context(connect(server)) for _ in range(140)]
        silent[-1].sendall(b"POST /v1/score HTTP/1.1\r\nHost: loc")
        with connect(server) as probe:
            probe.sendall(b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert probe.recv(12) == b"HTTP/1.1 200"
        assert {connection.recv(1) for connection in silent} == {b""}
    assert server.log.count("out of file descriptors") == 1


def test_no_worker_outlives_a_killed_server(tmp_path):
    body = json.dumps({**ROW, "prompt": "freeze"})
    with serving(*FLAGS, env=ENV, workers=1) as server, connect(server) as caller:
        head = f"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        caller.sendall((head + body).encode())
        wait_until(lambda: server.metric("samesay_rows_running") == 1)
        [worker] = workers_of(server)
        server.process.kill()
        wait_until(lambda: not is_running(worker), 20)


def test_a_signal_to_every_process_loses_no_accepted_row(tmp_path):
    gate = tmp_path / "gate"
    with serving(*FLAGS, env=ENV, workers=1) as server, ThreadPoolExecutor(3) as pool:
        taken = [pool.submit(server.score, waiting_for(gate)) for _ in range(3)]
        wait_until(lambda: server.metric("samesay_requests_accepted") == 3)
        [worker] = workers_of(server)
        worker.send_signal(signal.SIGTERM)
        server.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "Finishing" in server.log)
        gate.touch()
        assert [reply.result().status_code for reply in taken] == [200] * 3
        assert server.process.wait(60) == 0
        assert "Traceback" not in server.log
