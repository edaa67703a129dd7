"""The pool for code that has no event loop: it runs on a thread of its own."""

import asyncio
import logging
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from samesay._workers.pool import Pool

T = TypeVar("T")


class ThreadedPool:
    def __init__(self, start: bytes, answer: Callable[[Any], object] | None = None) -> None:
        self._start = start
        self._pool = Pool(depth=2, answer=answer)
        self._count = 0
        self._has_failed = False
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def ready(self) -> int:
        return self._pool.ready

    def grow(self, count: int) -> None:
        """Returns at once. The new workers are `ready` later, or never."""
        while self._count < count and not self._has_failed:
            self._count += 1
            asyncio.run_coroutine_threadsafe(self._add(), self._loop)

    def submit(self, function: Callable[..., T], *arguments: Any) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self._pool.run(function, *arguments), self._loop)

    def close(self) -> None:
        # At the interpreter's exit, or after a fork, the thread no longer runs.
        if sys.is_finalizing() or not self._thread.is_alive():
            return
        self._loop.call_soon_threadsafe(self._closing.set)
        # The garbage collector may close an abandoned map on any thread, even this one.
        if threading.current_thread() is not self._thread:
            self._thread.join()

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._close_when_asked())

    async def _add(self) -> None:
        try:
            await self._pool.add_process(self._start)
        except Exception as error:
            if not self._has_failed:
                cause = str(error).splitlines()[-1]
                logging.getLogger("samesay").warning(
                    "cannot start a worker (%s): scoring goes on without it", cause
                )
            self._has_failed = True

    async def _close_when_asked(self) -> None:
        await self._closing.wait()
        await self._pool.close()
