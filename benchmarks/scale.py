"""Memory and time of whole `samesay score` runs: large files, workers, warm reruns, and Ray."""

import json
import math
import os
import platform
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any, Self

import psutil

from benchmarks.data import LONG_FILES, SHORT_FILES, load
from benchmarks.pages import page_parser, show, table

PLANNED_ROWS = 100_000_000
PLANNED_CORES = 64
Rows = list[dict[str, Any]]


@dataclass
class Run:
    """`arrivals` are the seconds at which each row was done."""

    arrivals: list[float]
    seconds: float
    megabytes: float

    @property
    def steady_rate(self) -> float:
        """Rows a second once started: over all but the first quarter of the rows."""
        skipped = len(self.arrivals) // 4
        return (len(self.arrivals) - 1 - skipped) / (self.arrivals[-1] - self.arrivals[skipped])


class Watcher:
    """The peak memory of a process and its descendants, while it is entered.

    Memory is the proportional set size where the system has it, so a shared page counts once.
    """

    def __init__(self, pid: int) -> None:
        self.megabytes = 0.0
        self._root = psutil.Process(pid)
        self._ended = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()
        self._look()

    def _watch(self) -> None:
        pause = 0.25
        while not self._ended.wait(pause):
            started = time.thread_time()
            self._look()
            # Looking takes from the cores that are being measured: at most a fiftieth of one.
            pause = max(0.25, 50 * (time.thread_time() - started))

    def _look(self) -> None:
        total = 0
        with suppress(psutil.Error):
            for process in (self._root, *self._root.children(recursive=True)):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
        self.megabytes = max(self.megabytes, total / 1e6)


def score(rows: Iterable[dict[str, Any]], folder: Path, *flags: str) -> Run:
    """Only a run that uses the result cache gets a new one, where the graphs are built again."""
    source = folder / "rows.jsonl"
    with source.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps({**row, "id": n}) + "\n" for n, row in enumerate(rows))
    command = [sys.executable, "-m", "samesay", "score", str(source), *flags]
    cache = {} if "--no-cache" in flags else {"SAMESAY_CACHE": str(folder / "cache")}
    environment = {**os.environ, **cache, "RAY_ADDRESS": "local"}
    started = time.perf_counter()
    with (
        (folder / "log").open("wb") as log,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, env=environment) as process,
        Watcher(process.pid) as watcher,
    ):
        arrivals = [time.perf_counter() - started for _ in process.stdout or ()]
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed:\n{(folder / 'log').read_text('utf-8')}")
    return Run(arrivals, time.perf_counter() - started, watcher.megabytes)


def distinct_rows(files: Iterable[str]) -> Rows:
    """Shuffled, with 10 samples each, and without given claims, so that the splitter works."""
    rows = [
        {"prompt": row.get("prompt"), "response": row["response"], "samples": row["samples"][:10]}
        for name in files
        for row in load(name)
    ]
    random.Random(0).shuffle(rows)
    return rows


def repeated(rows: Rows, count: int) -> Iterator[dict[str, Any]]:
    return islice(cycle(rows), count)


def growth(short: Rows, count: int, folder: Path) -> str:
    """Each size in one process too, to show where workers pay."""
    flags, lines = ("--preset", "fast", "-o", str(folder / "out.jsonl"), "--overwrite"), []
    for size in (count // 100, count // 10, count):
        alone = score(repeated(short, size), folder, *flags, "--threads", "1")
        run = score(repeated(short, size), folder, *flags)
        times = (f"{alone.seconds:.1f} s", f"{run.seconds:.1f} s")
        gain = f"{alone.seconds / run.seconds:.2f}×"
        lines.append((f"{size:,}", *times, gain, *(f"{r.megabytes:.0f} MB" for r in (alone, run))))
    header = ("One process", "With workers", "Gain", "Memory, one process", "With workers")
    return table(("Rows", *header), lines)


def long_run(long: Rows, repeats: int, folder: Path) -> str:
    cold, warm = score(long, folder), score(long, folder)
    many = long * repeats
    runs = [
        ("cold cache", cold),
        ("warm cache", warm),
        ("warm cache, one process", score(many, folder, "--threads", "1")),
        ("warm cache, with workers", score(many, folder)),
    ]
    lines = [
        (
            name,
            f"{len(run.arrivals):,}",
            f"{run.seconds:.1f} s",
            f"{len(run.arrivals) / run.seconds / (len(long) / cold.seconds):,.0f}×",
            f"{run.megabytes:.0f} MB",
        )
        for name, run in runs
    ]
    return table(("Run", "Rows", "Time", "Rate against cold", "Peak memory"), lines)


def engines(jobs: dict[str, tuple[Rows, str]], folder: Path) -> tuple[str, str]:
    """Local against Ray, and the estimate that follows from Ray's rate on each core."""
    from samesay._models import available_cores

    measured, planned = [], []
    for name, (rows, preset) in jobs.items():
        local, ray = (
            score(rows, folder, "--preset", preset, "--no-cache", "--engine", engine)
            for engine in ("local", "ray")
        )
        rates = (f"{run.steady_rate:,.1f}" for run in (local, ray))
        share = f"{ray.steady_rate / local.steady_rate:.0%}"
        measured.append((name, f"{len(rows):,}", *rates, share, f"{ray.arrivals[0]:.0f} s"))
        core_hours = PLANNED_ROWS / (ray.steady_rate / available_cores()) / 3600
        hours = core_hours / PLANNED_CORES
        planned.append((name, f"{core_hours:,.0f}", f"{hours:,.1f}", math.ceil(hours / 24)))
    header = ("Job", "Rows", "Local, rows/s", "Ray, rows/s", "Ray / local", "Ray's first row")
    machine = f"{available_cores()} cores, {platform.machine()}, Python {platform.python_version()}"
    plan = ("Job", "Core-hours", f"Hours on one {PLANNED_CORES}-core machine", "Machines for 24 h")
    return f"{table(header, measured)}\n\n{machine}.", table(plan, planned)


def main() -> None:
    parser = page_parser(__doc__)
    parser.add_argument("--short", type=int, default=4000, help="rows of the largest fast run")
    parser.add_argument("--long", type=int, default=80, help="rows of the cold run")
    parser.add_argument("--ray", type=int, default=24, help="long rows on Ray. 0 skips any part")
    arguments = parser.parse_args()
    short, long = distinct_rows(SHORT_FILES), distinct_rows((*LONG_FILES, "long_bios_unlabelled"))
    report = partial(show, "scale", write=arguments.publish)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.short:
            report({"growth": growth(short, arguments.short, folder)})
        if arguments.long:
            score(short[:1], folder)  # Builds the model graphs, which happens once.
            report({"long": long_run(long[: arguments.long], 20, folder)})
        if count := arguments.ray:
            jobs = {
                "short, `fast`": (list(repeated(short, 100 * count)), "fast"),
                "short, `default`": (short[: 15 * count], "default"),
                "long, `default`": (long[:count], "default"),
            }
            measured, planned = engines(jobs, folder)
            report({"ray": measured, "estimate": planned})


if __name__ == "__main__":
    main()
