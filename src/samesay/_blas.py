"""Keeps BLAS to one thread while any row is being scored.

A row's matrices are small, and BLAS's own threads spin against the models' after each product.
"""

import threading
from functools import cache
from typing import Any


class _OneThread:
    """The limit is process-wide, so the first user sets it and the last one lifts it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._users = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _libraries().limit(limits=1)
                _give_up_control()
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()
                _give_up_control()


def _give_up_control() -> None:
    """threadpoolctl 3.8 ignores other threads, until the one that set a limit leaves a block."""
    with _libraries().limit():
        pass


@cache
def _libraries() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


ONE_BLAS_THREAD = _OneThread()
