"""The errors that users see. Each message is one line that names the cause and, if any, the fix."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec
from typing import Any


class SamesayError(Exception):
    """Something that samesay cannot do. `code` is stable; the message is for people."""

    def __init__(self, message: str, code: str = "error") -> None:
        super().__init__(message)
        self.message = message
        self.code = code


class SetupError(SamesayError):
    """The call or the file as a whole is unusable: the run stops, with status 2."""

    def __init__(self, message: str, code: str = "setup") -> None:
        super().__init__(message, code)


class RowError(SamesayError):
    """One row is unusable: it becomes an error row and the run goes on."""

    def __init__(self, message: str, code: str = "bad-row") -> None:
        super().__init__(message, code)


# Error codes of rows that may succeed on another try; a resumed run retries them.
PASSING_CODES = frozenset({"llm-unavailable", "out-of-memory", "worker-lost"})


def unknown(what: str, value: object, known: Iterable[str]) -> SetupError:
    """The error for a name that is not among the `known` ones."""
    names = list(known)
    close = get_close_matches(str(value), names, n=1)
    hint = f"did you mean {close[0]!r}? " if close else ""
    return SetupError(
        f"unknown {what} {value!r}: {hint}Choose from {', '.join(names)}", "bad-option"
    )


def first_line(error: BaseException) -> str:
    """What a message quotes of another library's error."""
    return str(error).strip().partition("\n")[0] or type(error).__name__


def check_type(name: str, value: object, kind: Any, wanted: str) -> None:
    """The message leaves the value out, since it may be a key."""
    if not isinstance(value, kind):
        raise SetupError(f"{name} must be {wanted}, not {type(value).__name__}", "bad-option")


def check_number(
    name: str, value: Any, low: float, high: float = math.inf, *, whole: bool = False
) -> None:
    is_number = isinstance(value, int if whole else int | float) and not isinstance(value, bool)
    if not is_number or not low <= value <= high or value == math.inf:
        span = f"from {low}" + ("" if high == math.inf else f" to {high:,}")
        kind = "a whole number" if whole else "a number"
        raise SetupError(f"{name} must be {kind} {span}, not {value!r}", "bad-option")


def require_extra(extra: str, purpose: str, *modules: str) -> None:
    """Stop with the install command unless every one of `modules` is installed."""
    if any(find_spec(module) is None for module in modules):
        raise SetupError(
            f'{purpose} needs the {extra} extra: run pip install ".[{extra}]" in the samesay '
            "checkout",
            "missing-extra",
        )
