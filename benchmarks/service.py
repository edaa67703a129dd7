"""`samesay serve` on loopback: its throughput beside the command's, and how it takes overload."""

import argparse
import asyncio
import http.client
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.data import ROOT, load
from benchmarks.pages import show, table

sys.path.insert(0, str(ROOT / "tests"))
from serving import serving

CLIENTS = 32
QUEUE = 64
OVERLOAD = 10
# Name: the preset, the file, and rows enough for up to half a minute on two cores.
CASES = {
    "short": ("default", "short_triviaqa_llama13b", 1500),
    "long": ("default", "long_wikibio_gpt3", 64),
    "fast-short": ("fast", "short_triviaqa_llama13b", 3000),
    "fast-long": ("fast", "long_wikibio_gpt3", 200),
}
_MOST_ARRIVALS = 5000
_PATIENCE = 400


class Connection:
    """The least that speaks HTTP/1.1, since the load shares the cores with the server."""

    def __init__(self, port):
        self._port = port
        self._streams = None

    async def post(self, row):
        """The status, or "lost" unless the reply is this row's score or a proper refusal."""
        body = json.dumps(row).encode()
        start = b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        try:
            async with asyncio.timeout(_PATIENCE):
                self._streams = self._streams or await asyncio.open_connection(
                    "127.0.0.1", self._port
                )
                reader, writer = self._streams
                writer.write(start % len(body) + body)
                status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().splitlines()
                headers = dict(line.lower().split(": ", 1) for line in lines)
                reply = json.loads(await reader.readexactly(int(headers["content-length"])))
        except (OSError, EOFError):
            self.close()
            return "lost"
        if " 200 " in status and reply["id"] == row["id"] and not reply["samesay"]["error"]:
            return "answered"
        return "refused" if " 503 " in status and "retry-after" in headers else "lost"

    def close(self):
        if self._streams:
            self._streams[1].close()
        self._streams = None


def command_rate(rows, flags):
    """Rows a second, with the time of a one-row run taken off as the start."""

    def seconds(part):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "rows.jsonl")
            path.write_text("".join(json.dumps(row) + "\n" for row in part))
            command = [sys.executable, "-m", "samesay", "score", path, *flags]
            started = time.perf_counter()
            subprocess.run([*command, "-o", Path(folder, "out.jsonl")], check=True)
            return time.perf_counter() - started

    start = min(seconds(rows[:1]) for _ in range(2))
    return (len(rows) - 1) / (seconds(rows) - start)


async def from_clients(port, rows, clients):
    """Each client sends its next row when its last is answered."""
    outcomes, remaining = Counter(), iter(rows)

    async def client():
        connection = Connection(port)
        for row in remaining:
            outcomes.update([await connection.post(row)])
        connection.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return outcomes


async def arriving(port, rows, count, rate):
    """Requests arrive at a fixed rate, each on a new connection, whatever became of the others."""
    started, sent = time.perf_counter(), []
    for number, row in enumerate(itertools.islice(itertools.cycle(rows), count)):
        await asyncio.sleep(started + number / rate - time.perf_counter())
        sent.append(asyncio.create_task(from_clients(port, [row], 1)))
    reached = count / (time.perf_counter() - started)
    return sum(await asyncio.gather(*sent), Counter()), reached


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
    # The probe has a process of its own, so that it never waits for the load's event loop.
    with ProcessPoolExecutor(1) as pool, tempfile.TemporaryDirectory() as folder:
        probe = pool.submit(probe_health, server.port, Path(folder, "stop"))
        while not Path(folder, "ready").exists():
            time.sleep(0.01)
        outcomes, reached = asyncio.run(arriving(server.port, rows, count, rate))
        Path(folder, "stop").touch()
        times = probe.result()
    counts = [round(reached), count, *(outcomes[name] for name in ("answered", "refused", "lost"))]
    waits = [statistics.median(times), max(times)]
    return [*(f"{n:,}" for n in counts), *(f"{ms:.0f}" for ms in waits), megabytes(server)]


def megabytes(server):
    return f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f}"


def measure(name, scale, seconds):
    preset, file, size = CASES[name]
    chosen = itertools.islice(itertools.cycle(load(file)), max(2, round(size * scale)))
    rows = [{**row, "id": number} for number, row in enumerate(chosen)]
    flags, case = ["--preset", preset, "--no-cache"], f"{preset}, {file.partition('_')[0]}"
    command = command_rate(rows, flags)
    with serving(*flags, "--queue", QUEUE) as server:
        server.score(rows[0]).raise_for_status()
        memory, started = [], time.perf_counter()
        for _ in range(2):
            outcomes = asyncio.run(from_clients(server.port, rows, CLIENTS))
            assert outcomes == {"answered": len(rows)}, outcomes
            memory.append(megabytes(server))
        rate = 2 * len(rows) / (time.perf_counter() - started)
        steady = [
            case,
            len(rows),
            f"{command:.1f}",
            f"{rate:.1f}",
            f"{rate / command:.0%}",
            *memory,
        ]
        # Enough to fill the queue and go on, even where rows are slow.
        count = min(max(round(OVERLOAD * rate * seconds), 3 * QUEUE), _MOST_ARRIVALS)
        loads = [[case, *overload(server, rows, count, OVERLOAD * rate)]]
        if name == "short":
            loads.append([f"{case}, all at once", *overload(server, rows, OVERLOAD * QUEUE, 1e9)])
    return steady, loads


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of rows")
    parser.add_argument("--seconds", type=float, default=10, help="how long the overload lasts")
    parser.add_argument("--publish", action="store_true")
    given = parser.parse_args()
    found = [measure(name, given.scale, given.seconds) for name in given.cases]
    rates = ["Command, rows/s", "Server, rows/s", "Share"]
    outcomes = ["Sent", "Answered", "Refused", "Lost"]
    health = ["`/healthz` median, ms", "Slowest, ms"]
    blocks = {
        "throughput": table(
            ["Preset, answers", "Rows", *rates, "MB after pass 1", "MB after pass 2"],
            [steady for steady, _ in found],
        ),
        "overload": table(
            ["Preset, answers", "Arrivals/s", *outcomes, *health, "MB after"],
            [line for _, loads in found for line in loads],
        ),
    }
    show("service", blocks, write=given.publish)


if __name__ == "__main__":
    main()
