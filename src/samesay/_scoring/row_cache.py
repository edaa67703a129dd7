"""Keeps each row's whole result, so that a rerun neither reads the row nor loads a model."""

import json
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from samesay import _results
from samesay._methods import Choice
from samesay._results import Result
from samesay._rows import Row
from samesay._scoring.setup import Setup
from samesay._store.cache import key_of, result_cache

# `method` and `weights` count as they were resolved, and a policy decides afterwards.
_UNKEYED = {"method", "weights", "policy", "threads"}
_CLASSES = {name: kind for name, kind in vars(_results).items() if is_dataclass(kind)}


def _installed() -> Iterator[str]:
    """Changes with any edit to samesay's files, and with any version of a library."""
    package = Path(_results.__file__).parent
    for folder, inner, names in os.walk(package):
        inner[:] = sorted(set(inner) - {"__pycache__"})
        for name in sorted(name for name in names if not name.startswith(".")):
            # Not pathlib, which takes three times as long here.
            found = os.stat(path := f"{folder}{os.sep}{name}")  # noqa: PTH116
            yield f"{path} {found.st_size} {found.st_mtime_ns} {found.st_ctime_ns}"
    yield sys.version
    for folder in dict.fromkeys(path for path in sys.path if path.endswith("-packages")):
        yield from sorted(path.name for path in Path(folder).glob("*.dist-info"))


# Taken on import: a file that is edited later no longer tells which code this process runs.
_CODE = key_of(*_installed()).hex()


class RowCache:
    """Off without a model, where reading is cheap, and with any part that it cannot identify."""

    def __init__(self, setup: Setup, choice: Choice) -> None:
        self._setup = _identity(setup, choice) if setup.options.cache and setup.models else None
        self._store = result_cache() if self._setup else None

    def result(self, row: Row, score: Callable[[], Result]) -> Result:
        if not (self._store and self._setup and (content := _content(row))):
            return score()
        secret = key_of(self._setup, content)
        if (stored := self._store.get_sealed(secret)) is None:
            result = score()
            bare = replace(result, response=None, samples=(), context=())
            text = json.dumps(bare, default=_tagged, ensure_ascii=False)
            self._store.put_sealed(secret, text.encode("utf-8", "surrogatepass"))
            return result
        found: Result = json.loads(stored, object_hook=_untagged)
        return replace(found, response=row.response, samples=row.samples, context=row.context or ())


def _identity(setup: Setup, choice: Choice) -> str | None:
    options = setup.options
    methods = (choice.named, choice.by_form, setup.fitted.methods)
    if not setup.is_self_contained(choice):
        return None
    given = [getattr(options, each.name) for each in fields(options) if each.name not in _UNKEYED]
    names = [[(method.name, method.form) for method in each] for each in methods]
    models = [(model.name, model.precision) for model in setup.models]
    return key_of(_CODE, repr((given, names, models, setup.limits, setup.weights))).hex()


def _content(row: Row) -> str | None:
    """None if a chat message or a sample's record holds an object that is not JSON."""
    try:
        return json.dumps(vars(row), ensure_ascii=False)
    except (TypeError, ValueError, RecursionError):
        return None


def _tagged(part: Any) -> dict[str, Any]:
    return {"@": type(part).__name__, **vars(part)}


def _untagged(stored: dict[str, Any]) -> Any:
    if "@" not in stored:
        return stored
    # As pickle does it. A frozen class's `__init__` is slow, and a row has a hundred parts.
    kind: Any = _CLASSES[stored.pop("@")]
    part = object.__new__(kind)
    if list in map(type, stored.values()):
        stored = {k: tuple(v) if isinstance(v, list) else v for k, v in stored.items()}
    vars(part).update(stored)
    return part
