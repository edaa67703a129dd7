"""Memory and time of whole `samesay score` runs: large files, warm reruns, and Ray."""

import argparse
import json
import math
import os
import platform
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from benchmarks.data import LONG_FILES, SHORT_FILES, load
from benchmarks.pages import show, table

PLANNED_ROWS = 100_000_000
PLANNED_CORES = 64
Rows = list[dict[str, Any]]


@dataclass
class Run:
    """`arrivals` are the seconds at which each row reached standard output."""

    seconds: float
    megabytes: float
    arrivals: list[float]

    @property
    def steady_rate(self) -> float:
        """Rows a second once started: over all but the first quarter of the rows."""
        skipped = len(self.arrivals) // 4
        return (len(self.arrivals) - 1 - skipped) / (self.arrivals[-1] - self.arrivals[skipped])


def score(rows: Iterable[dict[str, Any]], folder: Path, *flags: str) -> Run:
    source = folder / "rows.jsonl"
    with source.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps({**row, "id": n}) + "\n" for n, row in enumerate(rows))
    command = [sys.executable, "-m", "samesay", "score", str(source), *flags]
    environment = {**os.environ, "SAMESAY_CACHE": str(folder / "cache"), "RAY_ADDRESS": "local"}
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=environment) as process:
        arrivals = [time.perf_counter() - started for _ in process.stdout or ()]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Run(time.perf_counter() - started, usage.ru_maxrss * unit / 1e6, arrivals)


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
    flags = ("--preset", "fast", "-o", str(folder / "out.jsonl"), "--overwrite")
    small, large = (score(repeated(short, n), folder, *flags) for n in (count // 10, count))
    rows = [
        (f"{count // 10:,}", f"{small.seconds:.1f} s", f"{small.megabytes:.0f} MB"),
        (f"{count:,}", f"{large.seconds:.1f} s", f"{large.megabytes:.0f} MB"),
        (
            "ratio",
            f"{large.seconds / small.seconds:.1f}",
            f"{large.megabytes / small.megabytes:.2f}",
        ),
    ]
    return table((f"Rows ({min(count, len(short)):,} distinct)", "Time", "Peak memory"), rows)


def long_run(long: Rows, count: int, has_cache: bool, folder: Path) -> str:
    """With the cache on, the rows before the first repeat are the cold run."""
    distinct = long[:count]
    whole = cold = score(repeated(long, count), folder, "--cache" if has_cache else "--no-cache")
    if not has_cache:
        cold = score(distinct, folder)
    cold_seconds, warm = cold.arrivals[len(distinct) - 1], score(distinct, folder)
    work = "repeats found in the cache" if has_cache else "every row through the models"
    rows = [
        (
            f"{count:,} rows, {len(distinct):,} distinct, {work}",
            f"{whole.seconds:.0f} s",
            f"{whole.megabytes:.0f} MB",
        ),
        (f"the {len(distinct):,} distinct rows, cold cache", f"{cold_seconds:.0f} s", ""),
        ("the same rows again, warm cache", f"{warm.seconds:.1f} s", f"{warm.megabytes:.0f} MB"),
        ("cold / warm", f"{cold_seconds / warm.seconds:.1f}", ""),
    ]
    return table(("Run", "Time", "Peak memory"), rows)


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--short", type=int, default=100_000, help="rows of the large fast run")
    parser.add_argument("--long", type=int, default=2000, help="rows of the long run")
    parser.add_argument("--ray", type=int, default=48, help="long rows on Ray. 0 skips any part")
    parser.add_argument("--no-cache", action="store_true", help="pay for repeated long rows too")
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()
    short, long = distinct_rows(SHORT_FILES), distinct_rows((*LONG_FILES, "long_bios_unlabelled"))
    report = partial(show, "scale", write=arguments.publish)

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if arguments.short:
            report({"growth": growth(short, arguments.short, folder)})
        if arguments.long or arguments.ray:
            score(short[:1], folder, "--no-cache")  # Builds the model graphs, which happens once.
        if arguments.long:
            report({"long": long_run(long, arguments.long, not arguments.no_cache, folder)})
        if count := arguments.ray:
            jobs = {
                "short, `fast`": (list(repeated(short, 150 * count)), "fast"),
                "short, `default`": (short[: 25 * count], "default"),
                "long, `default`": (long[:count], "default"),
            }
            measured, planned = engines(jobs, folder)
            report({"ray": measured, "estimate": planned})


if __name__ == "__main__":
    main()
