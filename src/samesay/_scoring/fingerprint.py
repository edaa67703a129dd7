"""Names a user's function by what it does, so that two never share a signature."""

import hashlib
import re
from collections.abc import Mapping
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

_CONSTANTS = (str, bytes, int, float, complex, type(None))


def fingerprint(function: Any) -> str:
    """Its `name` attribute if it has one; or else its own name, and a hash of its code and data."""
    if name := getattr(function, "name", None):
        return str(name)
    name = getattr(function, "__qualname__", type(function).__qualname__)
    digest = hashlib.sha256(ascii(_content(function, set())).encode()).hexdigest()
    return f"{name}@{digest[:12]}"


def _content(value: Any, seen: set[int]) -> object:
    """Nested lists of constants, free of addresses, file names and line numbers."""
    if isinstance(value, _CONSTANTS):
        return value
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, set | frozenset):
        return sorted(ascii(_content(item, seen)) for item in value)
    if id(value) in seen:
        return "..."
    return [_content(part, seen | {id(value)}) for part in _parts(value)]


def _parts(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, CodeType):
        return [value.co_code, value.co_consts, value.co_names]
    if isinstance(value, FunctionType):
        # A variable that is not yet bound has an empty cell.
        cells = [cell.cell_contents for cell in value.__closure__ or () if cell != CellType()]
        return [value.__code__, value.__defaults__, value.__kwdefaults__, cells, _globals(value)]
    if isinstance(value, MethodType):
        return [value.__func__, _attributes(value.__self__)]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if isinstance(value, type | ModuleType):
        return [value.__name__]
    if hasattr(value, "__wrapped__"):
        return [value.__wrapped__]
    if hasattr(value, "__qualname__"):
        return [value.__qualname__, getattr(value, "__self__", None)]
    if callable(value) and isinstance(type(value).__call__, FunctionType):
        return [type(value).__call__, _attributes(value)]
    # The functions of `operator` print their arguments, and no address.
    return [repr(value) if type(value).__module__ == "operator" else type(value).__qualname__]


def _globals(function: FunctionType) -> list[Any]:
    """The constants and the functions of its own module that it reads. Other state may change."""
    codes, names = [function.__code__], set[str]()
    for code in codes:
        names.update(code.co_names)
        codes += (inner for inner in code.co_consts if isinstance(inner, CodeType))
    found = (function.__globals__.get(name) for name in sorted(names))
    return [
        value
        for value in found
        if isinstance(value, (*_CONSTANTS, tuple, frozenset, re.Pattern))
        or (isinstance(value, FunctionType) and value.__module__ == function.__module__)
    ]


def _attributes(instance: object) -> list[Any]:
    return [type(instance).__qualname__, getattr(instance, "__dict__", None)]
