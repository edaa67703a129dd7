"""Parses Python text, beside other threads that do the same."""

import ast
from contextlib import suppress
from typing import Any

_MORE_TRIES = 3


def parsed(source: str, name: str = "<unknown>", mode: str = "exec") -> Any:
    """Other code takes no lock of ours, and a parse that another interrupts fails in 3.11."""
    for _ in range(_MORE_TRIES):
        with suppress(SystemError):
            return ast.parse(source, name, mode)
    return ast.parse(source, name, mode)


def literal(source: str) -> Any:
    return ast.literal_eval(parsed(source, mode="eval"))
