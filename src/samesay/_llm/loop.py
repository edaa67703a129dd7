"""The one event loop on which every request runs.

Threads, notebooks and other loops all hand their work to it, so they share one connection pool
and one set of limits, and there is one implementation for sync and async callers.
"""

import asyncio
import os
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any, TypeVar

from samesay._errors import SetupError

T = TypeVar("T")

_THREAD_NAME = "samesay-llm"
_lock = threading.Lock()
_loops: dict[int, asyncio.AbstractEventLoop] = {}  # by process: a fork copies no threads
_caller: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("caller", default=None)


def submit(
    work: Coroutine[Any, Any, T], caller: asyncio.AbstractEventLoop | None = None
) -> Future[T]:
    context = copy_context()
    context.run(_caller.set, caller)
    return context.run(asyncio.run_coroutine_threadsafe, work, _loop())


def run(work: Coroutine[Any, Any, T]) -> T:
    """Do the work and wait for it."""
    if threading.current_thread().name == _THREAD_NAME:
        work.close()
        raise SetupError("an async model or search function must await ask_async, not call ask")
    future = submit(work)
    try:
        return future.result()
    finally:
        future.cancel()


async def run_async(work: Coroutine[Any, Any, T]) -> T:
    """Await the work from any loop. Cancelling the caller cancels it."""
    current = asyncio.get_running_loop()
    return await (work if current is _loop() else asyncio.wrap_future(submit(work, current)))


async def together(works: Iterable[Awaitable[T]]) -> list[T]:
    """Like `asyncio.gather`, but a failure cancels the rest."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        return await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()


async def in_thread(function: Callable[..., T], *arguments: Any) -> T:
    """Call on a thread of its own: a pool could fill with calls that wait for one another."""
    future: Future[T] = Future()

    def call() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function(*arguments))
            except StopIteration:
                # A future cannot carry this one, and its waiter would hang.
                future.set_exception(RuntimeError("StopIteration"))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(call,), daemon=True).start()
    return await asyncio.wrap_future(future)


async def on_disk(function: Callable[..., T], *arguments: Any) -> T:
    """Call on the store's one thread, so that calls run in the order in which they were made."""
    disk = _disk_thread(os.getpid())
    return await asyncio.get_running_loop().run_in_executor(disk, function, *arguments)


def on_disk_later(function: Callable[..., object], *arguments: Any) -> None:
    """Like `on_disk`, with no wait for the call to end."""
    _disk_thread(os.getpid()).submit(function, *arguments)


async def call_users(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call a user's function, sync or async.

    An async one runs on the loop that its user awaits us from, where its own clients live.
    """
    value = await in_thread(function, *arguments)
    if not isinstance(value, Awaitable):
        return value

    async def finish() -> Any:
        return await value

    home = _caller.get()
    if home is None:
        return await value
    return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(finish(), home))


@cache
def _disk_thread(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "samesay-store")


def _loop() -> asyncio.AbstractEventLoop:
    with _lock:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name=_THREAD_NAME, daemon=True).start()
        return _loops[os.getpid()]
