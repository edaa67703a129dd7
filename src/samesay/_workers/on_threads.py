"""An ordered map over threads, which gives up once Python's one core is what holds it back."""

import time
from collections.abc import Callable, Generator, Iterator

from samesay._cores import CORES
from samesay._ordered import map_in_order
from samesay._workers.backlog import Backlog
from samesay._workers.spreading import Item, Output, Work

# What the same work costs once its items, questions and outputs go through pipes.
_PIPES = 1.1
# The first items compile patterns and read tables, so this much Python tells nothing of the rest.
_WARM_UP_SECONDS = 0.5
# For each thread, so that the unfinished items count for little.
_FEWEST_ITEMS = 4


class _Times:
    """The models run on threads of their own, so an item's own thread is in Python all its time."""

    def __init__(self) -> None:
        self.count, self._in_python = 0, 0.0
        self._started: float | None = None

    def add(self, seconds: float) -> None:
        self._in_python += seconds
        if self._started is not None:
            self.count += 1
        elif self._in_python >= _WARM_UP_SECONDS:
            self._in_python, self._started = 0.0, time.process_time()

    def saved_by(self, workers: int) -> float:
        """Threads take as long as all the Python, where workers share all the work."""
        return self._in_python - _PIPES * (time.process_time() - (self._started or 0)) / workers


def on_threads(
    work: Work[Item, Output], state: object, items: Backlog[Item], threads: int, workers: int
) -> Generator[tuple[Item, Output], None, None]:
    """If so many `workers` would be quicker, the rest stays in `items`."""
    times = _Times()

    def one(item: Item, cancelled: Callable[[], bool]) -> tuple[Item, Output]:
        started = time.thread_time()
        with CORES.shared_by(1):
            output = work.function(state, cancelled, work.argument(item))
        times.add(time.thread_time() - started)
        return item, output

    def while_quickest() -> Iterator[Item]:
        for item in items:
            yield item
            is_known = workers > 1 and times.count >= _FEWEST_ITEMS * threads
            if is_known and items.repays_workers(times.saved_by(workers), times.count):
                return

    return map_in_order(one, while_quickest(), threads)
