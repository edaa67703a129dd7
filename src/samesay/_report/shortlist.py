"""Keeps the first items of some order, from a stream too large to hold."""

import heapq
import math
from collections.abc import Callable
from typing import Generic, Protocol, TypeVar


class Weighed(Protocol):
    @property
    def size(self) -> int: ...


T = TypeVar("T", bound=Weighed)


class Shortlist(Generic[T]):
    """The items of highest priority that fit a count and a total size. Ties go to the earlier."""

    def __init__(self, most_items: int, most_size: float) -> None:
        self._most_items = most_items
        self._most_size = most_size
        self._heap: list[tuple[float, int, T]] = []
        self._size = 0
        self._offered = 0
        self._best_dropped = -math.inf

    def offer(self, priority: float, make: Callable[[], T]) -> None:
        """`make` is called only if the item stands a chance."""
        self._offered += 1
        # A small item must not slip in beneath a larger one that was dropped.
        if priority <= self._best_dropped:
            return
        item = make()
        heapq.heappush(self._heap, (priority, -self._offered, item))
        self._size += item.size
        while len(self._heap) > 1 and (
            len(self._heap) > self._most_items or self._size > self._most_size
        ):
            self._best_dropped, _, dropped = heapq.heappop(self._heap)
            self._size -= dropped.size

    def items(self) -> list[T]:
        return [item for _, _, item in sorted(self._heap, reverse=True)]
