"""Progress, warnings and errors, which all go to standard error."""

import logging
import sys

from samesay._printable import printable


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)


class Messages(logging.Handler):
    """Prints what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage())
