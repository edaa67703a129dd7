"""Progress, warnings and errors, which all go to standard error."""

import logging
import os
import sys
from contextlib import suppress
from typing import Any, TextIO

from samesay._printable import printable


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


def forgive_stderr() -> None:
    """Let a run go on when its messages have nowhere to go, whichever library writes them."""
    if sys.stderr is None:
        # Left closed, descriptor 2 would go to the next file that is opened, such as the output.
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
        os.set_inheritable(2, True)
        sys.stderr = os.fdopen(2, "w", errors="replace", closefd=False)
    sys.stderr = _Forgiving(sys.stderr)


class _Forgiving:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


class Messages(logging.Handler):
    """Prints what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage())
