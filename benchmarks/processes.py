"""Runs the processes that benchmarks.speed times, each with a result cache that starts empty."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from benchmarks.data import ROOT
from benchmarks.scale import Watcher
from benchmarks.usage import peak_megabytes

Row = dict[str, Any]


@dataclass(frozen=True)
class Run:
    """`tokens` are those that an NLI model read, and `operations` those of all weight matrices."""

    seconds: float
    megabytes: float = 0.0
    tokens: int = 0
    operations: float = 0.0
    scores: dict[str, list[Any]] = field(default_factory=dict)


def total(runs: Iterable[Run]) -> Run:
    runs = list(runs)
    return Run(
        sum(run.seconds for run in runs),
        max(run.megabytes for run in runs),
        sum(run.tokens for run in runs),
        sum(run.operations for run in runs),
    )


class Process:
    """A command under way. Leaving the block ends its input and waits for it."""

    def __init__(self, command: list[str], cache: Path) -> None:
        self.about: dict[str, Any] = {}
        self.largest_megabytes = 0.0
        self._errors = cache / "errors.txt"
        with self._errors.open("w") as errors:
            self.popen = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
                text=True,
                cwd=ROOT,
                env={**os.environ, "SAMESAY_CACHE": str(cache)},
            )

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.popen.stdin.close()
        self.popen.stdout.read()
        _, self.popen.returncode, usage = os.wait4(self.popen.pid, 0)
        self.largest_megabytes = peak_megabytes(usage)
        if self.popen.returncode:
            raise SystemExit(f"{' '.join(self.popen.args)} failed:\n{self._errors.read_text()}")

    def ask(self, message: object) -> Any:
        print(json.dumps(message), file=self.popen.stdin, flush=True)
        return json.loads(self.popen.stdout.readline())

    def score(self, rows: list[Row]) -> Run:
        with Watcher(self.popen.pid) as watcher:
            reply = self.ask(rows)
        return Run(megabytes=watcher.megabytes, **reply)


class Bench:
    """The graphs are built once, by the first run, and shared by all later ones."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        (folder / "graphs").mkdir()

    def empty_cache(self) -> Path:
        cache = Path(tempfile.mkdtemp(dir=self._folder))
        (cache / "graphs").symlink_to(self._folder / "graphs")
        return cache

    @contextmanager
    def worker(self, command: list[str], **job: object) -> Iterator[Process]:
        """Loaded and warmed up. Between calls it is idle, so that tools can take turns."""
        with Process(command, self.empty_cache()) as process:
            process.about = process.ask(job)
            yield process

    def checker(self, options: dict[str, Any], warm_up: list[Row]) -> Any:
        command = [sys.executable, "-m", "benchmarks.speed_worker"]
        return self.worker(command, options=options, warm_up=warm_up)

    def score(self, rows: list[Row], options: dict[str, Any], warm_up: list[Row]) -> Run:
        """Scoring alone, in a fresh process, so that nothing of these rows is remembered."""
        with self.checker(options, warm_up) as process:
            run = process.score(rows)
        return replace(run, megabytes=max(run.megabytes, process.largest_megabytes))

    def command(self, *arguments: str, cache: Path | None = None) -> Run:
        """A whole `samesay` process, from its start to its exit."""
        start = time.perf_counter()
        process = Process(
            [sys.executable, "-m", "samesay", *arguments], cache or self.empty_cache()
        )
        with Watcher(process.popen.pid) as watcher, process:
            pass
        return Run(time.perf_counter() - start, max(watcher.megabytes, process.largest_megabytes))

    def file_of(self, rows: list[Row]) -> str:
        path = self._folder / f"{len(rows)}.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
        return str(path)
