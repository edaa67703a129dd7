"""JSON Lines, and JSON documents read a row at a time."""

import json
import re
from collections.abc import Generator, Iterator, Mapping
from itertools import count
from typing import Any

from samesay._completions import field_at
from samesay._errors import RowError, SetupError
from samesay._files.columns import is_known
from samesay._files.layouts import find_layout
from samesay._files.records import Record, unreadable
from samesay._files.strict_json import DECODER, check_depth, loads, too_deep
from samesay._files.text import Text, size_fault
from samesay._limits import Limits

_NOT_BLANK = re.compile(r"\S")

_ROW_KEYS = {
    "data", "rows", "records", "items", "results", "examples", "instances",
    "testcases", "conversationaltestcases", "request_states", "resourcespans",
}  # fmt: skip
# promptfoo and deepeval keep their rows a level further in.
_WRAPPERS = {"results": ("results",), "testRunData": ("testCases", "conversationalTestCases")}

# A row, or what could not be read and why.
_Found = tuple[Any, RowError | None]


def line_records(text: Text, limits: Limits, path: str | None = None) -> Iterator[Record]:
    """`path` is that of --rows, and is followed in each line."""
    is_one_line = not re.search(r"[\r\n]", text.head.strip())
    has_rows = False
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
        if path is not None:
            yield from _numbered(_rows_at(value, _plain_path(path)), where, has_rows)
            has_rows = True
            continue
        rows = _unwrap(value) if is_one_line and number == 1 and isinstance(value, dict) else None
        if rows is None:
            yield _record(value, where)
        else:
            yield from _numbered(((row, None) for row in rows), text.name)


def document_records(text: Text, limits: Limits, path: str | None = None) -> Iterator[Record]:
    return _numbered(_Document(text, limits).rows(path), text.name)


def rows_path(whole: Mapping[str, Any], depth: int = 4) -> str | None:
    """The path to the longest list of objects within an object, as a hint for --rows."""

    def lists(value: Any, path: str, left: int) -> Iterator[tuple[int, str]]:
        if _are_objects(value):
            yield len(value), path[1:]
        elif isinstance(value, dict) and left:
            for key, each in value.items():
                yield from lists(each, f"{path}.{key}", left - 1)

    return max(lists(whole, "", depth), default=(0, None))[1]


def _numbered(found: Iterator[_Found], name: str, has_rows: bool = False) -> Iterator[Record]:
    for number, (value, fault) in enumerate(found, 1):
        # A path that fails at once is the wrong path, so the run stops.
        if fault and fault.code == "no-rows" and number == 1 and not has_rows:
            raise SetupError(f"{name}: {fault}", fault.code)
        where = f"{name} row {number}"
        yield unreadable(value, where, fault) if fault else _record(value, where)


def _plain_path(path: str) -> str:
    """jq's `.a[].b[0]` and JSONPath's `$.a[*].b[0]` are both `a.*.b.0`."""
    dotted = re.sub(r"\[(\d*|\*)\]", lambda step: f".{step[1] or '*'}", path.removeprefix("$"))
    return dotted.strip(".")


def _after(path: str, key: str) -> str | None:
    """What is left of a path that starts with `key`, which may hold dots itself."""
    return path[len(key) + 1 :] if f"{path}.".startswith(f"{key}.") else None


def _rows_at(value: Any, path: str, is_item: bool = False) -> Iterator[_Found]:
    """A list on the way is entered at each item, unless the path numbers one."""
    step, _, rest = path.partition(".")
    if isinstance(value, list) and not step.isdecimal():
        for item in value:
            yield from _rows_at(item, rest if step == "*" else path, is_item=True)
    elif isinstance(value, dict) and step == "*":
        for item in value.values():
            yield from _rows_at(item, rest, is_item=True)
    elif not path:
        rows = _unwrap(value) if isinstance(value, dict) and not is_item else None
        yield from ((row, None) for row in ([value] if rows is None else rows))
    else:
        members = dict(enumerate(value)) if isinstance(value, list) else value
        keys = list(members) if isinstance(members, dict) else []
        for key in keys:
            if (left := _after(path, str(key))) is not None:
                yield from _rows_at(members[key], left)
                return
        yield value, _no_such_key(step, keys)


def _no_such_key(step: str, keys: list[Any]) -> RowError:
    there = f"The keys there are {', '.join(map(str, keys[:40]))}" if keys else "Nothing is there"
    return RowError(f"--rows leads to no `{step}`. {there}", "no-rows")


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

    def rows(self, path: str | None) -> Iterator[_Found]:
        """Several documents may follow one another, as `jq` prints them."""
        try:
            while first := self._peek():
                _refuse_byte_order_mark(first)
                if path is not None:
                    yield from self._follow(_plain_path(path))
                elif first == "[":
                    yield from self._array()
                elif (whole := (yield from self._object())) is not None:
                    check_depth(whole, self._limits.depth)
                    rows = _unwrap(whole)
                    yield from ((row, None) for row in ([whole] if rows is None else rows))
        except RowError as error:
            raise self._unusable(error.message, self._at) from None

    def _follow(self, path: str) -> Iterator[_Found]:
        """As `_rows_at`, holding only one item of the first list at a time."""
        step, _, rest = path.partition(".")
        if self._peek() == "[" and not step.isdecimal():
            for item, fault in self._array():
                inner = rest if step == "*" else path
                yield from [(item, fault)] if fault else _rows_at(item, inner, is_item=True)
        elif self._peek() == "{" and step not in ("", "*"):
            keys = []
            for _ in self._members("{", "}"):
                keys.append(str(self._value()[0]))
                self._expect(":")
                if (left := _after(path, keys[-1])) is not None:
                    yield from self._follow(left)
                else:
                    self._skip()
            if all(_after(path, key) is None for key in keys):
                yield keys, _no_such_key(step, keys)
        else:
            value, source = self._value()
            check_depth(value, self._limits.depth)
            if fault := self._text.fault(source, self._limits):
                raise fault
            yield from _rows_at(value, path)

    def _skip(self) -> None:
        """A list beside the rows may be as long as they are."""
        for _ in self._members("[", "]") if self._peek() == "[" else [0]:
            self._value()

    def _array(self) -> Iterator[_Found]:
        for _ in self._members("[", "]"):
            value, source = self._value()
            fault = self._text.fault(source, self._limits)
            try:
                check_depth(value, self._limits.depth)
            except RowError as error:
                fault = error
            yield (source, fault) if fault else (value, None)

    def _object(self, keys: tuple[str, ...] = ()) -> Generator[_Found, None, dict[str, Any] | None]:
        """Yields the rows that it holds, under `keys` if given. Returns an object that has none."""
        members: dict[str, Any] = {}
        has_rows, fault = False, None
        for _ in self._members("{", "}"):
            key = str(self._value()[0])
            self._expect(":")
            holds_rows = key in keys if keys else _holds_rows(key, members)
            if holds_rows and self._peek() == "[" and self._peek(1) == "{":
                has_rows = True
                yield from self._array()
            elif not keys and _wraps_rows(key, members) and self._peek() == "{":
                members[key] = yield from self._object(_WRAPPERS[key])
                has_rows = has_rows or members[key] is None
            else:
                members[key], source = self._value()
                fault = fault or self._text.fault(source, self._limits)
        if fault:
            raise fault
        return None if has_rows else members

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
    # deepeval lists the prompts that a run tried beside its test cases.
    return key.lower() in _ROW_KEYS and not _is_row(dict.fromkeys(earlier.keys() - {"prompts"}))


def _wraps_rows(key: str, earlier: Mapping[str, Any]) -> bool:
    return key in _WRAPPERS and not _is_row(earlier)


def _unwrap(whole: dict[str, Any]) -> list[Any] | None:
    """The rows that the object holds, or None if it is itself a row."""
    if find_layout(whole):
        return None
    if {"columns", "data"} <= whole.keys() <= {"columns", "index", "data"}:
        return _from_split(whole["columns"], whole["data"])
    if whole.keys() <= {"data", "metadata"} and isinstance(whole.get("data"), dict):
        return _from_columns(whole["data"])  # A UQLM result.
    tables = {key: value for key, value in whole.items() if _are_objects(value)}
    found = [rows for key, rows in tables.items() if _holds_rows(key, whole)]
    for key in filter(lambda key: _wraps_rows(key, whole), whole):
        found += filter(_are_objects, (field_at(whole, key, name) for name in _WRAPPERS[key]))
    if found:
        return [row for rows in found for row in rows]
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
