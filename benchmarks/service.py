"""`samesay serve` on loopback: its throughput beside the command's, and how it takes overload."""

import http.client
import itertools
import json
import re
import selectors
import socket
import statistics
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.data import LONG_FILES, ROOT, SHORT_FILES
from benchmarks.pages import page_parser, show, table
from benchmarks.scale import Run, Watcher, distinct_rows, repeated, score
from benchmarks.speed import machine

sys.path.insert(0, str(ROOT / "tests"))
from serving import serving

CLIENTS = 8
QUEUE = 64
OVERLOAD = 10
# Name: the preset, the files, and rows enough for about ten seconds on two cores.
CASES = {
    "short": ("default", SHORT_FILES, 600),
    "long": ("default", LONG_FILES, 48),
    "fast-short": ("fast", SHORT_FILES, 2000),
    "fast-long": ("fast", LONG_FILES, 400),
}
_PATIENCE = 400


class Load:
    """The least that speaks HTTP/1.1, since the load shares the cores with the server.

    A request is "lost" unless its reply is its own row's score, or a proper refusal.
    """

    def __init__(self, port, rows):
        head = b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        bodies = (json.dumps({**row, "id": n}).encode() for n, row in enumerate(rows))
        self._requests = [head % len(body) + body for body in bodies]
        self._address = ("127.0.0.1", port)
        self._selector = selectors.DefaultSelector()
        self.outcomes, self.arrivals = Counter(), []

    def from_clients(self, clients):
        """Each client keeps its connection, and sends its next row when its last is answered."""
        numbers = iter(range(len(self._requests)))
        for number in itertools.islice(numbers, clients):
            self._send(socket.create_connection(self._address), number)
        while self._selector.get_map():
            for connection in self._answered(_PATIENCE):
                if (number := next(numbers, None)) is None:
                    connection.close()
                else:
                    self._send(connection, number)

    def arriving(self, count, rate):
        """Each on a new connection, whatever became of the others. Gives the rate reached."""
        started, sent, seconds = time.perf_counter(), 0, 0
        while sent < count or self._selector.get_map():
            wait = _PATIENCE
            if sent < count and (wait := started + sent / rate - time.perf_counter()) <= 0:
                self._send(socket.create_connection(self._address), sent % len(self._requests))
                sent, seconds = sent + 1, time.perf_counter() - started
            for connection in self._answered(max(0, wait)):
                connection.close()
        return count / seconds

    def _send(self, connection, number):
        connection.sendall(self._requests[number])
        self._selector.register(connection, selectors.EVENT_READ, (number, bytearray()))

    def _answered(self, wait):
        ready = self._selector.select(wait)
        assert ready or wait < _PATIENCE, "the server does not answer"
        for key, _ in ready:
            number, data = key.data
            try:
                data += (part := key.fileobj.recv(1 << 20))
            except OSError:
                part = b""
            head, gap, body = data.partition(b"\r\n\r\n")
            if part and not (gap and len(body) >= int(re.search(rb"-length: (\d+)", head)[1])):
                continue
            self._selector.unregister(key.fileobj)
            self.outcomes[_outcome(head, body, number) if part else "lost"] += 1
            self.arrivals.append(time.perf_counter())
            yield key.fileobj


def _outcome(head, body, number):
    if head.startswith(b"HTTP/1.1 200"):
        reply = json.loads(body)
        return "answered" if reply["id"] == number and not reply["samesay"]["error"] else "lost"
    return "refused" if head.startswith(b"HTTP/1.1 503") and b"retry-after" in head else "lost"


def probe_health(port, stop):
    """Milliseconds for each call of /healthz, until the file `stop` exists."""
    times = []
    stop.with_name("ready").touch()
    while not stop.exists() and stop.parent.exists():
        started = time.perf_counter()
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=_PATIENCE)
        connection.request("GET", "/healthz")
        assert connection.getresponse().status == 200
        connection.close()
        times.append(1000 * (time.perf_counter() - started))
        time.sleep(0.05)
    return times


def overload(server, rows, count, rate):
    load = Load(server.port, rows)
    # The probe has a process of its own, so that it never waits for the load.
    with ProcessPoolExecutor(1) as pool, tempfile.TemporaryDirectory() as folder:
        probe = pool.submit(probe_health, server.port, Path(folder, "stop"))
        while not Path(folder, "ready").exists():
            time.sleep(0.01)
        reached = load.arriving(count, rate)
        Path(folder, "stop").touch()
        times = probe.result()
    counts = [round(reached), count, *(load.outcomes[o] for o in ("answered", "refused", "lost"))]
    return [*(f"{n:,}" for n in counts), f"{statistics.median(times):.0f}", f"{max(times):.0f}"]


def measure(name, scale, seconds, folder):
    preset, files, size = CASES[name]
    rows = list(repeated(distinct_rows(files), max(2 * CLIENTS, round(size * scale))))
    flags, case = ["--preset", preset, "--no-cache"], f"{preset}, {name.rpartition('-')[2]}"
    command = score(rows, folder, *flags)
    with serving(*flags, "--queue", QUEUE, workers=None) as server:
        load = Load(server.port, rows)
        with Watcher(server.process.pid) as watcher:
            load.from_clients(CLIENTS)
        assert load.outcomes == {"answered": len(rows)}, load.outcomes
        runs = (command, served := Run(load.arrivals, 0, watcher.megabytes))
        rate = served.steady_rate
        steady = [
            case,
            f"{len(rows):,}",
            *(f"{run.steady_rate:.1f}" for run in runs),
            f"{rate / command.steady_rate:.0%}",
            *(f"{run.megabytes:.0f}" for run in runs),
        ]
        # Enough to fill the queue and go on, even where rows are slow.
        count = max(round(OVERLOAD * rate * seconds), 2 * QUEUE)
        loads = [[case, *overload(server, rows, count, OVERLOAD * rate)]]
        if name == "short":
            loads.append([f"{case}, all at once", *overload(server, rows, OVERLOAD * QUEUE, 1e9)])
    return steady, loads


def main():
    parser = page_parser(__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--seconds", type=float, default=4, help="how long the overload lasts")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = [measure(name, given.scale, given.seconds, Path(folder)) for name in given.cases]
    rates = ["Command, rows/s", "Server, rows/s", "Share"]
    outcomes = ["Sent", "Answered", "Refused", "Lost"]
    health = ["`/healthz` median, ms", "Slowest, ms"]
    blocks = {
        "throughput": table(
            ["Preset, answers", "Rows", *rates, "Command, MB", "Server, MB"],
            [steady for steady, _ in found],
        )
        + f"\n\n{machine()}",
        "overload": table(
            ["Preset, answers", "Arrivals/s", *outcomes, *health],
            [line for _, loads in found for line in loads],
        ),
    }
    show("service", blocks, write=given.publish)


if __name__ == "__main__":
    main()
