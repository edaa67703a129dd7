"""Runs rows side by side, since one short row cannot keep every core busy."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Event
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


def map_in_order(
    work: Callable[[Item, Callable[[], bool]], Output], items: Iterable[Item], workers: int
) -> Iterator[Output]:
    """Reads only a few items ahead. `work` is told, by its second argument, when to give up."""
    abandoned = Event()
    waiting: deque[Future[Output]] = deque()
    pool = ThreadPoolExecutor(workers, thread_name_prefix="samesay-row")
    source = iter(items)
    try:
        while True:
            try:
                item = next(source)
            except StopIteration:
                break
            except Exception:
                # The rows read before the source failed are still owed to the caller.
                yield from (future.result() for future in waiting)
                raise
            waiting.append(pool.submit(work, item, abandoned.is_set))
            while waiting and (len(waiting) >= 2 * workers or waiting[0].done()):
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)
