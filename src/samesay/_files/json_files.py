"""JSON Lines, JSON documents read a row at a time, and Inspect's archives of JSON files."""

import json
import re
import zipfile
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files.columns import is_known
from samesay._files.layouts import find_layout
from samesay._files.records import Record, unreadable
from samesay._files.strict_json import DECODER, check_depth, loads, too_deep
from samesay._files.text import Text, size_fault
from samesay._limits import Limits

_NOT_BLANK = re.compile(r"\S")

_ROW_KEYS = {"data", "rows", "records", "items", "results", "examples", "instances"}


def line_records(text: Text, limits: Limits) -> Iterator[Record]:
    is_one_line = not re.search(r"[\r\n]", text.head.strip())
    for number, (line, fault) in enumerate(text.lines(limits), 1):
        line = line.rstrip("\r\n")
        if not line.strip():
            continue
        where = f"{text.name} line {number}"
        try:
            if fault:
                raise fault
            _refuse_byte_order_mark(line)
            value = loads(line, limits.depth)
        except RowError as error:
            yield unreadable(line, where, error)
            continue
        rows = _unwrap(value) if is_one_line and number == 1 and isinstance(value, dict) else None
        if rows is None:
            yield _record(value, where)
        else:
            yield from (_record(row, f"{text.name} row {n}") for n, row in enumerate(rows, 1))


def document_records(text: Text, limits: Limits) -> Iterator[Record]:
    for number, (value, fault) in enumerate(_Document(text, limits).rows(), 1):
        where = f"{text.name} row {number}"
        yield unreadable(value, where, fault) if fault else _record(value, where)


def _refuse_byte_order_mark(text: str) -> None:
    if text.startswith("\ufeff"):
        raise RowError(
            "a byte-order mark (BOM) stands inside the file, as when files are joined with `cat`: "
            "pass those files side by side instead",
            "bad-json",
        )


def _record(value: object, where: str) -> Record:
    if isinstance(value, dict):
        return Record(value, where)
    return unreadable(value, where, RowError("a row must be a JSON object, in braces"))


class _Document:
    """Walks the outer array or object, and leaves each value in it to the JSON library."""

    # Not ijson: its C backend rejects NaN and integers past 64 bits, and turns a lone surrogate
    # into "?". Its Python backend rejects NaN too, and is nine times slower than this.

    def __init__(self, text: Text, limits: Limits) -> None:
        self._text, self._limits = text, limits
        self._buffer, self._at, self._lines_before = "", 0, 0

    def rows(self) -> Iterator[tuple[Any, RowError | None]]:
        """Several documents may follow one another, as `jq` prints them."""
        try:
            while first := self._peek():
                _refuse_byte_order_mark(first)
                yield from self._array() if first == "[" else self._object()
        except RowError as error:
            raise self._unusable(error.message, self._at) from None

    def _array(self) -> Iterator[tuple[Any, RowError | None]]:
        for _ in self._members("[", "]"):
            value, source = self._value()
            fault = self._text.fault(source, self._limits)
            try:
                check_depth(value, self._limits.depth)
            except RowError as error:
                fault = error
            yield (source, fault) if fault else (value, None)

    def _object(self) -> Iterator[tuple[Any, RowError | None]]:
        members: dict[str, Any] = {}
        has_rows, fault = False, None
        for _ in self._members("{", "}"):
            key = str(self._value()[0])
            self._expect(":")
            if _holds_rows(key, members) and self._peek() == "[" and self._peek(1) == "{":
                has_rows = True
                yield from self._array()
            else:
                members[key], source = self._value()
                fault = fault or self._text.fault(source, self._limits)
        if fault:
            raise fault
        if not has_rows:
            check_depth(members, self._limits.depth)
            rows = _unwrap(members)
            yield from ((row, None) for row in ([members] if rows is None else rows))

    def _members(self, opening: str, closing: str) -> Iterator[int]:
        self._expect(opening)
        for index in count():
            if index and self._peek() != closing:
                self._expect(",")
            if self._peek() == closing:
                break
            yield index
        self._at += 1

    def _value(self) -> tuple[Any, str]:
        """The next value and its source. One that reaches the buffer's end may go on past it."""
        self._peek()
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except RecursionError:
                raise too_deep(self._limits.depth) from None
            except json.JSONDecodeError as error:
                is_cut = error.msg.startswith("Unterminated") or self._is_near_end(error.pos)
                position = error.pos - self._at
                if not (is_cut and self._read_more()):
                    cause = f"not valid JSON: {error.msg.removesuffix(' at')}"
                    raise self._unusable(cause, self._at + position) from None
            except ValueError as error:
                raise RowError(str(error).partition(";")[0]) from None
            else:
                source = self._buffer[self._at : end]
                if not (self._is_near_end(end) and self._read_more()):
                    self._at += len(source)
                    return value, source

    def _is_near_end(self, position: int) -> bool:
        return len(self._buffer) - position < len("-Infinity") + 3

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._at
        if held > self._limits.bytes + 100 and (fault := size_fault(held, self._limits)):
            raise fault
        more = self._text.stream.read(max(1 << 16, held))
        self._lines_before += self._buffer.count("\n", 0, self._at)
        self._buffer, self._at = self._buffer[self._at :] + more, 0
        return bool(more)

    def _peek(self, skip: int = 0) -> str:
        """The next character that is not blank, after `skip` characters. Empty at the end."""
        while not (found := _NOT_BLANK.search(self._buffer, self._at + skip)):
            if not self._read_more():
                return ""
        if not skip:
            self._at = found.start()
        return found[0]

    def _expect(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            shown = repr(found) if found else "the end of the file"
            raise RowError(f"not valid JSON: {shown} stands where {mark!r} should")
        self._at += 1

    def _unusable(self, cause: str, position: int) -> SetupError:
        line = self._lines_before + self._buffer.count("\n", 0, position) + 1
        return SetupError(f"{self._text.name} line {line}: {cause}", "bad-file")


def _holds_rows(key: str, earlier: Mapping[str, Any]) -> bool:
    """Whether the list of objects under `key` is the file's rows, judged by the keys before it."""
    if key == "samples":
        return "eval" in earlier  # An Inspect log.
    return key.lower() in _ROW_KEYS and not any(is_known(name) for name in earlier if name != "id")


def _unwrap(whole: dict[str, Any]) -> list[Any] | None:
    """The rows that the object holds, or None if it is itself a row."""
    if find_layout(whole):
        return None
    if {"columns", "data"} <= whole.keys() <= {"columns", "index", "data"}:
        return _from_split(whole["columns"], whole["data"])
    if whole.keys() <= {"data", "metadata"} and isinstance(whole.get("data"), dict):
        return _from_columns(whole["data"])  # A UQLM result.
    tables = {key: value for key, value in whole.items() if _are_objects(value)}
    for key, rows in tables.items():
        if _holds_rows(key, whole):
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
    """A frame as pandas saves it with orient="split"."""
    if not (isinstance(names, list) and isinstance(rows, list)):
        return None
    return [
        dict(zip(map(str, names), row, strict=True))
        if isinstance(row, list) and len(row) == len(names)
        else row
        for row in rows
    ]


def inspect_records(archive: zipfile.ZipFile, name: str, limits: Limits) -> Iterator[Record]:
    # A retried sample is written again under the same name, and the last one counts.
    members = {m for m in archive.namelist() if m.startswith("samples/") and m.endswith(".json")}
    for member in sorted(members, key=_natural_order):
        where = f"{name} {member}"
        try:
            limits.check("bytes", archive.getinfo(member).file_size, "the row has {} bytes")
            sample = loads(archive.read(member), limits.depth)
            if not isinstance(sample, dict):
                raise RowError("a sample must be a JSON object")
        except RowError as error:
            yield unreadable(member, where, error)
        except NotImplementedError:
            raise SetupError(
                f"{name} is compressed in a way that this Python cannot read: run "
                f"`inspect log dump {name} > log.json` and pass that file",
                "bad-file",
            ) from None
        else:
            sample.pop("events", None)  # The bulk of a log, and of no use in scoring.
            yield Record(sample, where)


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
