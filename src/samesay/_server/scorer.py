"""Scores rows on threads of their own, so that the event loop stays free."""

import asyncio
import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from functools import partial
from threading import Event

from samesay._checker import Checker, score_round
from samesay._errors import SetupError
from samesay._models import available_cores
from samesay._options import Options
from samesay._ordered import in_order
from samesay._results import Notice, Result
from samesay._server.metrics import Metrics

# The drift test is too slow to run on the event loop for every row.
_DRIFT_EVERY = 20
# How far a list's other rows may get ahead of a slow one.
_ROWS_AHEAD = 100


class Scorer:
    def __init__(self, checker: Checker, metrics: Metrics) -> None:
        self.checker = checker
        self._metrics = metrics
        self._workers = _workers(checker.options)
        self._pool = ThreadPoolExecutor(self._workers, thread_name_prefix="samesay-row")
        # Backpressure: a row starts only once the event loop has taken an earlier one's result.
        self._turns = asyncio.Semaphore(self._workers)
        self._watcher = checker.policy.watch_drift() if checker.policy else None
        self._watched = 0
        self._drift: Notice | None = None

    async def score_round(self, fields: object, is_best: bool) -> Result:
        """For the proxy, which draws the policy's rounds itself."""
        checker = self.checker
        return await self._in_pool(partial(score_round, checker, checker.policy, fields, is_best))

    async def score_all(self, rows: Sequence[object]) -> list[Result]:
        """Only a few rows wait at a time, so that a long list takes turns with other requests."""
        slots = asyncio.Semaphore(self._workers)

        async def score(fields: object) -> Result:
            async with slots:
                return await self._in_pool(partial(self.checker.score_row, fields))

        started = (asyncio.create_task(score(fields)) for fields in rows)
        with closing(in_order(started, _ROWS_AHEAD)) as tasks:
            return [self.record(await task) for task in tasks]

    def record(self, result: Result) -> Result:
        """Count a final result, and add the drift warning if one stands."""
        self._metrics.count(result)
        if self._watcher:
            self._watcher.add(result)
            self._watched += 1
            if self._watched % _DRIFT_EVERY == 0:
                self._note_drift(self._watcher.notice())
        if self._drift:
            return replace(result, warnings=(*result.warnings, self._drift))
        return result

    def crashed(self, cause: str = "") -> Result:
        """The result for a `cause`, or the exception being handled. Only the log sees either."""
        # Uvicorn's logger keeps the traceback, as it does for a failed route.
        logging.getLogger("uvicorn.error").error("Scoring failed. %s", cause, exc_info=not cause)
        return self.checker.failed(Notice("internal", "scoring failed: see the server's log"))

    async def _in_pool(self, score: Callable[..., Result]) -> Result:
        """Cancelling this also stops the row's thread, at its next step."""
        abandoned = Event()
        try:
            async with self._turns:
                return await asyncio.wrap_future(self._pool.submit(self._score, score, abandoned))
        finally:
            abandoned.set()

    def _score(self, score: Callable[..., Result], abandoned: Event) -> Result:
        try:
            with self._metrics.running.track_inprogress():
                result = score(cancelled=abandoned.is_set)
        except SetupError:
            raise
        except Exception:
            return self.crashed()
        if result.error and result.error.code == "unexpected":
            return self.crashed(result.error.message)
        return result

    def _note_drift(self, notice: Notice | None) -> None:
        if notice and not self._drift:
            logging.getLogger("samesay").warning("%s", notice.message)
        self._drift = notice
        self._metrics.drift.set(notice is not None)


def _workers(options: Options) -> int:
    """One more than can be busy, so that a slow row never holds up all the others.

    Without a model, scoring is all Python and uses one core. More threads would only keep the
    interpreter lock from the event loop.
    """
    parts = ("nli", "embedder", "encoder", "splitter", "judge", "llm")
    has_model = any(getattr(options, part) is not None for part in parts)
    return 1 + ((options.threads or available_cores()) if has_model else 1)
