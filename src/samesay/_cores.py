"""This process's share of the cores, which shrinks while other workers are busy."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager


class Cores:
    """`share` is None where no pool sets one. `rows` are those that are being scored."""

    def __init__(self) -> None:
        self.share: int | None = None
        self.rows = self._taken = 0
        self._changed = threading.Condition()

    def limit(self, share: int) -> None:
        with self._changed:
            self.share = share
            self._changed.notify_all()

    @contextmanager
    def shared_by(self, rows: int) -> Iterator[None]:
        with self._changed:
            self.rows += rows
        try:
            yield
        finally:
            with self._changed:
                self.rows -= rows

    @contextmanager
    def one(self) -> Iterator[None]:
        """Holds a core for one inference on this thread."""
        with self._changed:
            self._changed.wait_for(lambda: self.share is None or self._taken < self.share)
            self._taken += 1
        try:
            yield
        finally:
            with self._changed:
                self._taken -= 1
                self._changed.notify()


CORES = Cores()
