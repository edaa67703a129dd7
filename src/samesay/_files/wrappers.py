"""Finds the rows in a JSON object that wraps them."""

from collections.abc import Mapping
from typing import Any

from samesay._errors import RowError
from samesay._files.names import is_known

_ROW_KEYS = {"data", "rows", "records", "items", "results", "examples", "instances"}


def holds_rows(key: str, earlier: Mapping[str, Any]) -> bool:
    """Whether the list of objects under `key` is the file's rows, judged by the keys before it."""
    if key == "samples":
        return "eval" in earlier  # An Inspect log.
    return key.lower() in _ROW_KEYS and not any(is_known(name) for name in earlier if name != "id")


def unwrap(whole: dict[str, Any]) -> list[Any] | None:
    """The rows that the object holds, or None if it is itself a row."""
    if {"columns", "data"} <= whole.keys() <= {"columns", "index", "data"}:
        return _from_split(whole["columns"], whole["data"])
    if whole.keys() <= {"data", "metadata"} and isinstance(whole.get("data"), dict):
        return _from_columns(whole["data"])  # A UQLM result.
    tables = {key: value for key, value in whole.items() if _are_objects(value)}
    for key, rows in tables.items():
        if holds_rows(key, whole):
            return list(rows)
    if not any(is_known(key) for key in whole.keys() - tables.keys()):
        tables = {key: rows for key, rows in tables.items() if _is_row(rows[0])}
        if len(tables) == 1:
            return list(tables.popitem()[1])
        if whole and all(_is_row(row) for row in whole.values()) and not any(map(is_known, whole)):
            return [{"id": key, **row} for key, row in whole.items()]
    return _from_columns(whole) if _has_columns(whole) else None


def _is_row(value: object) -> bool:
    return isinstance(value, dict) and any(is_known(key) for key in value.keys() - {"id"})


def _are_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)


def _has_columns(whole: dict[str, Any]) -> bool:
    """A frame saved by column, in which some column holds a list for each row."""
    columns = list(whole.values())
    if all(isinstance(column, dict) for column in columns):
        if len(columns) < 2 or any(column.keys() != columns[0].keys() for column in columns):
            return False
        return any(map(is_known, whole))
    return all(isinstance(column, list) for column in columns) and any(
        is_known(name) and column and isinstance(column[0], list) for name, column in whole.items()
    )


def _from_columns(columns: dict[str, Any]) -> list[Any] | None:
    cells = [list(c.values()) if isinstance(c, dict) else c for c in columns.values()]
    if not all(isinstance(column, list) for column in cells):
        return None
    if len({len(column) for column in cells}) > 1:
        sizes = ", ".join(f"`{n}` {len(c)}" for n, c in zip(columns, cells, strict=True))
        raise RowError(f"the columns differ in length: {sizes}")
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]


def _from_split(names: object, rows: object) -> list[Any] | None:
    if not (isinstance(names, list) and isinstance(rows, list)):
        return None
    return [
        dict(zip(map(str, names), row, strict=True))
        if isinstance(row, list) and len(row) == len(names)
        else row
        for row in rows
    ]
