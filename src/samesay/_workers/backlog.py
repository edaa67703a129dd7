"""The items that are still to do, and whether they are worth starting workers for."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import TypeVar

Item = TypeVar("Item")

# About what the start of a worker costs.
PATIENCE_SECONDS = 1.0
# The pace of the first items is trusted after this share of it.
_FIRST_SHARE = 0.1
# A worker is no use until it has started, so the items ahead must outlast that.
_MARGIN = 1.5
_MOST_ITEMS = 512
_MOST_BYTES = 4 << 20


class Backlog(Iterator[Item]):
    """Looks a little way ahead. If the source fails there, the error waits for its turn."""

    def __init__(self, items: Iterator[Item], size: Callable[[Item], int]) -> None:
        self._items, self._size = items, size
        self._ahead: deque[tuple[Item, int]] = deque()
        self._bytes = 0
        self._ending: Exception | None = None

    def __next__(self) -> Item:
        if self._ahead:
            item, size = self._ahead.popleft()
            self._bytes -= size
            return item
        if self._ending:
            raise self._ending
        return next(self._items)

    def has_more(self) -> bool:
        """Raises if the source has failed here."""
        if not self._ahead:
            self._ahead.extend((item, 0) for item in islice(self, 1))
        return bool(self._ahead)

    def repays_workers(self, saved: float, count: int) -> bool:
        """`saved` is the seconds that they would have saved on the `count` items so far."""
        if saved >= PATIENCE_SECONDS:
            return True
        if saved < _FIRST_SHARE * PATIENCE_SECONDS:
            return False
        wanted = _MARGIN * PATIENCE_SECONDS * count / saved
        if wanted > _MOST_ITEMS:
            return False
        while len(self._ahead) < wanted and self._bytes < _MOST_BYTES and not self._ending:
            try:
                item = next(self._items)
            except Exception as error:
                self._ending = error
            else:
                self._ahead.append((item, size := self._size(item)))
                self._bytes += size
        return len(self._ahead) >= wanted
