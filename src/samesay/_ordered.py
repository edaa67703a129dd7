"""Works on several rows at once, and gives the results in the order of the rows."""

from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Event
from typing import Protocol, TypeVar


class _Future(Protocol):
    def done(self) -> bool: ...

    def cancel(self) -> bool: ...


Item = TypeVar("Item")
Output = TypeVar("Output")
Started = TypeVar("Started", bound=_Future)


def in_order(futures: Iterable[Started], window: int) -> Generator[Started, None, None]:
    """The futures, taken up to `window` ahead of the caller, who waits for each in turn.

    `futures` should be lazy, so that taking one starts its work. Closing cancels the unfinished.
    """
    waiting: deque[Started] = deque()

    def release(keep: int) -> Iterator[Started]:
        while waiting and (len(waiting) > keep or waiting[0].done()):
            yield waiting[0]
            waiting.popleft()

    try:
        for future in futures:
            waiting.append(future)
            yield from release(window - 1)
        yield from release(0)
    except Exception:
        # The rows read before the source failed are still owed to the caller.
        yield from release(0)
        raise
    finally:
        # The last first, so that no waiting row is started by the end of one before it.
        for future in reversed(waiting):
            future.cancel()


def map_in_order(
    work: Callable[[Item, Callable[[], bool]], Output], items: Iterable[Item], workers: int
) -> Generator[Output, None, None]:
    """`map` on threads, or for one worker on the caller's. `work` may poll its second argument,
    which turns true once the results are no longer wanted.
    """
    abandoned = Event()
    if workers == 1:
        yield from (work(item, abandoned.is_set) for item in items)
        return
    with ThreadPoolExecutor(workers, thread_name_prefix="samesay-row") as pool:
        started = (pool.submit(work, item, abandoned.is_set) for item in items)
        with closing(in_order(started, 2 * workers)) as futures:
            try:
                yield from (future.result() for future in futures)
            finally:
                abandoned.set()
