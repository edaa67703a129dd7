"""An ordered map that starts in this process, and adds workers once the work has proved long."""

import io
import math
import pickle
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import closing
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from samesay._workers import backlog
from samesay._workers.backlog import Backlog

if TYPE_CHECKING:
    from samesay._workers.threaded import ThreadedPool

Item = TypeVar("Item")
Output = TypeVar("Output")

_BATCH_SECONDS = 0.1
_BATCH_ITEMS = 64
_BATCH_BYTES = 1 << 20
_BATCHES_AHEAD = 4
# This many workers need this process's whole attention, to read and write for them.
_WORKERS_TO_FEED = 3
# A worker that loaded any other class would have to import the user's code.
_DATA_PACKAGES = {"builtins", "collections", "datetime", "decimal", "numpy", "uuid"}


@dataclass(frozen=True)
class Work(Generic[Item, Output]):
    """`function(state, is_stopped, argument(item))` for each item. Workers find it by its name.

    An argument of None stands for an item that takes no time. `size` is an item's, in bytes.
    """

    function: Callable[[Any, Callable[[], bool], Any], Output]
    argument: Callable[[Item], object] = lambda item: item
    size: Callable[[Item], int] = lambda _: 0


@dataclass(frozen=True)
class Plan:
    """How far the work may spread.

    Attributes:
        start: Gives the function and the arguments from which a worker builds its state.
        cores: Gives the number for all the processes together.
        is_over: Turns true once workers are of no more use.
        answer: Answers what workers ask. Work in this process would hold up the answers, so with
            this a worker starts at once for each core, and they do it all.
    """

    start: Callable[[], tuple[Callable[..., Any], tuple[Any, ...]]]
    cores: Callable[[], int]
    is_over: Callable[[], bool] = lambda: False
    answer: Callable[[Any], object] | None = None


@dataclass(frozen=True)
class _Batch(Generic[Item, Output]):
    """`outcome` holds the outputs, and the seconds that they took. None: not yet begun."""

    items: Sequence[Item]
    size: int
    outcome: Future[tuple[list[Output], float]] | None


def spread(
    work: Work[Item, Output], state: object, items: Backlog[Item], plan: Plan
) -> Generator[tuple[Item, Output], None, None]:
    """Never waits for a worker to start. Once the plan is over, the rest stays in `items`."""
    with closing(_Run(work, state, plan)) as run:
        while not plan.is_over() and run.take(items):
            yield from run.finished()
        yield from run.finished(is_last=True)
    if run.failure:
        raise run.failure


class _Run(Generic[Item, Output]):
    def __init__(self, work: Work[Item, Output], state: object, plan: Plan) -> None:
        self.failure: Exception | None = None
        self._work, self._state, self._plan = work, state, plan
        self._pool: ThreadedPool | None = None
        self._most_workers: int | None = None
        self._pending: deque[_Batch[Item, Output]] = deque()
        self._sent: list[Future[Any]] = []
        self._held_items = self._held_bytes = 0
        self._item_seconds: float | None = None
        self._spent, self._timed = 0.0, 0
        self._feeds_from = 2 if plan.answer else _WORKERS_TO_FEED

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.close()

    def take(self, items: Backlog[Item]) -> bool:
        """Sends a batch to a worker, or works on one item here. False after the last."""
        self._grow(items)
        count = 1
        if has_room := self._has_room():
            count = math.ceil(_BATCH_SECONDS / (self._item_seconds or _BATCH_SECONDS))
        taken, size = list[Item](), 0
        try:
            for item in items:
                taken.append(item)
                size += self._work.size(item) if self._pool else 0
                if len(taken) >= min(count, _BATCH_ITEMS) or size >= _BATCH_BYTES:
                    break
        except Exception as error:
            # The items read before the source failed are still owed to the caller.
            self.failure = error
        if not taken:
            return False
        outcome = self._send(taken) if has_room else self._begin_here(taken[0])
        self._pending.append(_Batch(taken, size, outcome))
        self._held_items += len(taken)
        self._held_bytes += size
        return not self.failure

    def finished(self, *, is_last: bool = False) -> Iterator[tuple[Item, Output]]:
        """What is ready, in order; and what must be finished before more can be taken."""
        while self._pending:
            batch = self._pending[0]
            if batch.outcome and not (batch.outcome.done() or is_last or self._is_full()):
                if self._has_room() or self._ready < self._feeds_from:
                    return
                self._wait_for_room()
                continue
            yield from zip(batch.items, self._outputs(batch), strict=True)
            self._pending.popleft()
            self._held_items -= len(batch.items)
            self._held_bytes -= batch.size

    def _outputs(self, batch: _Batch[Item, Output]) -> Iterator[Output]:
        """Rather than wait for a worker, this process races it. It stands in for a failed one."""
        outcome = batch.outcome
        for position, item in enumerate(batch.items):
            if outcome and outcome.done() and not (outcome.cancelled() or outcome.exception()):
                outputs, seconds = outcome.result()
                self._note(batch.items, seconds)
                yield from outputs[position:]
                return
            yield self._here(item)

    def _begin_here(self, item: Item) -> Future[tuple[list[Output], float]] | None:
        """Ahead of its turn. If it fails, it is left to fail again in its turn."""
        if not self._pending:
            return None
        outcome: Future[tuple[list[Output], float]] = Future()
        try:
            outcome.set_result(([self._here(item)], 0))
        except Exception:
            return None
        return outcome

    def _here(self, item: Item) -> Output:
        # By CPU time, since a machine that is busy with other work has no core for a worker.
        started = time.thread_time()
        output = self._work.function(self._state, _never, self._work.argument(item))
        seconds = time.thread_time() - started
        # The first is left out, since it imports what the others need.
        if self._item_seconds:
            self._spent, self._timed = self._spent + seconds, self._timed + 1
        self._note([item], seconds)
        if self._plan.is_over():
            self.close()
        return output

    def _send(self, items: Sequence[Item]) -> Future[tuple[list[Output], float]] | None:
        assert self._pool
        try:
            _OnlyData(pickled := io.BytesIO()).dump([*map(self._work.argument, items)])
        except Exception:
            return None
        self._sent.append(self._pool.submit(_work_through, self._work.function, pickled.getvalue()))
        return self._sent[-1]

    def _wait_for_room(self) -> None:
        started = time.perf_counter()
        wait(self._sent, return_when=FIRST_COMPLETED)
        self._spent += time.perf_counter() - started

    def _note(self, items: Sequence[Item], seconds: float) -> None:
        if seconds and (count := sum(self._work.argument(item) is not None for item in items)):
            usual = self._item_seconds or seconds / count
            self._item_seconds = usual + 0.2 * (seconds / count - usual)

    @property
    def _ready(self) -> int:
        return self._pool.ready if self._pool else 0

    def _has_room(self) -> bool:
        """Two batches each, so that a worker has its next one while this process is busy."""
        self._sent = [future for future in self._sent if not future.done()]
        return len(self._sent) < 2 * self._ready

    def _is_full(self) -> bool:
        batches = _BATCHES_AHEAD * (self._ready + 1)
        return self._held_items >= batches * _BATCH_ITEMS or (
            self._held_bytes >= batches * _BATCH_BYTES
        )

    def _grow(self, items: Backlog[Item]) -> None:
        """Time spent on reading and writing does not count, since workers cannot save it."""
        plan = self._plan
        if self._most_workers is None:
            if not (plan.answer or items.repays_workers(self._spent, self._timed)):
                return
            cores = plan.cores()
            self._most_workers = cores if plan.answer or cores > _WORKERS_TO_FEED else cores - 1
        if self._most_workers and not self._pool:
            from samesay._workers.threaded import ThreadedPool

            self._pool = ThreadedPool(pickle.dumps(plan.start()), plan.answer)
        if self._pool:
            most = self._most_workers
            doublings = min(max(int(self._spent / backlog.PATIENCE_SECONDS), 1), most)
            self._pool.grow(most if plan.answer else min(2**doublings, most))


class _OnlyData(pickle.Pickler):
    def reducer_override(self, part: Any) -> Any:
        module = getattr(part if callable(part) else type(part), "__module__", None) or "builtins"
        if module.partition(".")[0] not in _DATA_PACKAGES:
            raise pickle.PicklingError(module)
        return NotImplemented


def _never() -> bool:
    return False


def _work_through(
    state: object, cancelled: Callable[[], bool], function: Callable[..., Output], pickled: bytes
) -> tuple[list[Output], float]:
    started = time.thread_time()
    outputs = [function(state, cancelled, argument) for argument in pickle.loads(pickled)]
    return outputs, time.thread_time() - started
