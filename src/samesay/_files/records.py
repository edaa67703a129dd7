"""A row on its way from a file: first as it was written, then under samesay's names."""

from collections.abc import Sized
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from samesay._errors import RowError
from samesay._files.columns import FIELDS
from samesay._results import Notice

_ITEMS_KEPT, _CHARACTERS_KEPT = 20, 200


@dataclass
class Record:
    """One line, array item or table row. In a table, lists and objects are text in a cell."""

    values: dict[str, Any]
    where: str
    error: RowError | None = None
    in_cells: bool = False


@dataclass
class SourceRow:
    """`original` is written back as it is. `fields` is the same, with samesay's names added.

    `columns` are the --column settings without which `original` would be read differently.
    """

    original: dict[str, Any]
    fields: dict[str, Any]
    where: str
    error: Notice | None = None
    columns: dict[str, str] = field(default_factory=dict)

    @property
    def own_fields(self) -> dict[str, Any]:
        """`fields` without the other columns, so that nothing maps their names a second time."""
        return {name: self.fields[name] for name in FIELDS if name in self.fields}


def size_of(value: object) -> int:
    """About the bytes that a row, or a value in it, takes as text."""
    if isinstance(value, str):
        return len(value) if value.isascii() else len(value.encode(errors="replace"))
    if isinstance(value, dict):
        return sum(map(size_of, value)) + sum(map(size_of, value.values()))
    if isinstance(value, list | tuple):
        return sum(map(size_of, value)) + len(value)
    return len(value) if isinstance(value, Sized) else 8


def excerpt(value: object) -> object:
    """As much of a row past the limit as tells which row it is."""
    if isinstance(value, dict):
        return {name: excerpt(item) for name, item in islice(value.items(), _ITEMS_KEPT)}
    if isinstance(value, list):
        return [excerpt(item) for item in value[:_ITEMS_KEPT]]
    return value[:_CHARACTERS_KEPT] if isinstance(value, str) else value


def unreadable(raw: object, where: str, error: RowError) -> Record:
    """Keeps what could not be read, so that the output loses nothing."""
    return Record({"raw": raw}, where, error)
