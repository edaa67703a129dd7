"""Scores rows in worker processes, so that no row can hold up the event loop."""

import asyncio
import io
import logging
import os
import pickle
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from prometheus_client import Counter, Gauge

from samesay._checker import (
    Checker,
    blueprint,
    cores_of,
    is_self_contained,
    rebuilt,
    score_round,
    varied,
)
from samesay._errors import RowError, SamesayError, SetupError
from samesay._llm import LLM
from samesay._results import Notice, Result
from samesay._server.metrics import Metrics
from samesay._workers.pool import Pool

log = logging.getLogger("samesay")

# The drift test is too slow to run on the event loop for every row.
_DRIFT_EVERY = 20
# Each worker holds the models. More than this many would add memory, and little speed.
_MOST_WITH_MODELS = 8
# Of the machine's memory, this much is asked for each worker: twice what it takes.
_BYTES_WITH_MODELS, _BYTES_WITHOUT = 600_000_000, 150_000_000
_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_NICENESS = 5
_WAITING_A_WORKER = 4
_WARM_UP = (
    {"response": "12 km", "samples": ["About 12 km", "Oslo"]},
    {"response": "It opened in 1931. It is 12 km long.", "samples": ["It was built in 1930."] * 2},
)


class Scorer:
    """`workers` is how many processes to use: None for the usual number, 0 for none."""

    def __init__(self, checker: Checker, metrics: Metrics, workers: int | None = None) -> None:
        self.checker = checker
        self.drift: Notice | None = None
        self._metrics = metrics
        self._workers = workers
        self._cores = cores_of(checker)
        restarts = Counter(
            "samesay_worker_restarts", "Workers that were replaced.", registry=metrics.registry
        )
        has_shares = checker._setup.models and workers != 0
        self.pool = Pool(cores=self._cores if has_shares else None, on_restart=restarts.inc)
        self._watcher = checker.policy.watch_drift() if checker.policy else None
        self._watched = 0
        metrics.running.set_function(lambda: self.pool.busy)
        ready = Gauge("samesay_workers", "Workers that are ready.", registry=metrics.registry)
        ready.set_function(lambda: self.pool.ready)

    @property
    def is_overloaded(self) -> bool:
        """Whether a shadow check should be dropped, rather than wait."""
        return self.pool.waiting >= _WAITING_A_WORKER * self.pool.size

    @asynccontextmanager
    async def working(self) -> AsyncIterator[None]:
        """The workers, with their models loaded."""
        try:
            if self._workers == 0 or not await self._start_processes():
                self.checker.load()
                for _ in range(self._threads()):
                    self.pool.add_thread(self.checker)
            yield
        finally:
            await self.pool.close()

    async def score_round(
        self, fields: object, is_best: bool, form: str | None = None, *, shadow: bool = False
    ) -> Result:
        """For the proxy, which draws the policy's rounds itself.

        A `shadow` check waits behind all other rows, and leaves a worker free for them.
        """
        try:
            return await self.pool.run(_score_round, fields, is_best, form, background=shadow)
        except RowError as error:
            return self.checker.failed(Notice(error.code, error.message))

    def record(self, result: Result) -> Result:
        """Count a final result, and add the drift warning if one stands."""
        self._metrics.count(result)
        if self._watcher:
            self._watcher.add(result)
            self._watched += 1
            if self._watched % _DRIFT_EVERY == 0:
                self._note_drift(self._watcher.notice())
        return with_drift(result, self.drift)

    def crashed(self) -> Result:
        """The result for the exception being handled, which only the log sees."""
        return _crashed(self.checker)

    def _threads(self) -> int:
        """One more than can be busy, so that a slow row never holds up all the others.

        Without a model, scoring is all Python, and more would only keep the interpreter lock.
        """
        parts = ("nli", "embedder", "encoder", "splitter", "judge", "llm")
        has_model = any(getattr(self.checker.options, part) is not None for part in parts)
        return 1 + (self._cores if has_model else 1)

    def _usual_workers(self) -> int:
        """At least two, so that a slow row never holds up all the others."""
        models = self.checker._setup.models
        if self.checker.options.device in ("cuda", "mps") or "fp16" in (
            m.precision for m in models
        ):
            return 2
        fit = _memory() // (_BYTES_WITH_MODELS if models else _BYTES_WITHOUT)
        return max(2, min(self._cores, fit, _MOST_WITH_MODELS if models else fit))

    async def _start_processes(self) -> bool:
        """False if a part of the user's cannot be built a second time."""
        count = self._workers or self._usual_workers()
        try:
            _WithKeys(start := io.BytesIO()).dump((_start_worker, blueprint(self.checker)))
            await asyncio.gather(*(self.pool.add_process(start.getvalue()) for _ in range(count)))
        except Exception as error:
            await self.pool.close()
            # A model that cannot be loaded there cannot be loaded here.
            if isinstance(error, SamesayError) and error.code != "bad-option":
                raise
            log.warning(
                "cannot start a worker (%s). Rows are scored in the server's own process, where a "
                "slow one may delay /healthz and outlast its deadline",
                str(error).splitlines()[-1],
            )
            return False
        return True

    def _note_drift(self, notice: Notice | None) -> None:
        if notice and not self.drift:
            log.warning("%s", notice.message)
        self.drift = notice
        self._metrics.drift.set(notice is not None)


class _WithKeys(pickle.Pickler):
    """An LLM's own pickle leaves its key out. This one only ever goes down a worker's pipe."""

    def reducer_override(self, part: Any) -> Any:
        return (object.__new__, (LLM,), vars(copy(part))) if type(part) is LLM else NotImplemented


def _memory() -> int:
    """A container often sees all of its host's cores, and may use little of its memory."""
    sizes = [sys.maxsize]
    if sys.platform != "win32":
        sizes.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for path in _MEMORY_LIMITS:
        with suppress(OSError, ValueError):
            sizes.append(int(Path(path).read_bytes()))
    return min(sizes)


def _start_worker(*blueprint: Any) -> Checker:
    if sys.platform != "win32":
        # The server comes first: it relays replies and answers probes.
        os.nice(_NICENESS)
    checker = rebuilt(*blueprint)
    checker.load()
    # No caller's deadline should pay for imports. But a user's method or LLM sees only real rows.
    for row in _WARM_UP if is_self_contained(checker) else ():
        varied(checker, cache=False).score_row(row)
    return checker


def _score_round(
    checker: Checker, cancelled: Callable[[], bool], fields: object, is_best: bool, form: str | None
) -> Result:
    own = _with_form(checker, form) if form else checker
    return guarded(own, lambda: score_round(own, own.policy, fields, is_best, cancelled=cancelled))


@cache
def _with_form(checker: Checker, form: str) -> Checker:
    return varied(checker, form=form)


def guarded(checker: Checker, score: Callable[[], Result]) -> Result:
    """The cause of a fault goes to the log, and not to the caller."""
    try:
        result = score()
    except SetupError:
        raise
    except Exception:
        return _crashed(checker)
    if result.error and result.error.code == "unexpected":
        return _crashed(checker, result.error.message)
    return result


def with_drift(result: Result, drift: Notice | None) -> Result:
    return replace(result, warnings=(*result.warnings, drift)) if drift else result


def _crashed(checker: Checker, cause: str = "") -> Result:
    # Uvicorn's logger keeps the traceback, as it does for a failed route.
    logging.getLogger("uvicorn.error").error("Scoring failed. %s", cause, exc_info=not cause)
    return checker.failed(Notice("internal", "scoring failed: see the server's log"))
