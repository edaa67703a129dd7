"""JSON Lines, and JSON documents read a row at a time."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files.records import Record, unreadable
from samesay._files.strict_json import DECODER, check_depth, loads, too_deep
from samesay._files.text import Text, size_fault
from samesay._files.wrappers import holds_rows, unwrap
from samesay._limits import Limits

_BLANK = re.compile(r"\s*")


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
            value = loads(line, limits.depth)
        except RowError as error:
            yield unreadable(line, where, error)
            continue
        rows = unwrap(value) if is_one_line and number == 1 and isinstance(value, dict) else None
        if rows is None:
            yield _record(value, where)
        else:
            yield from (_record(row, f"{text.name} row {n}") for n, row in enumerate(rows, 1))


def document_records(text: Text, limits: Limits) -> Iterator[Record]:
    for number, (value, fault) in enumerate(_Document(text, limits).rows(), 1):
        where = f"{text.name} row {number}"
        yield unreadable(value, where, fault) if fault else _record(value, where)


def _record(value: object, where: str) -> Record:
    if isinstance(value, dict):
        return Record(value, where)
    return unreadable(value, where, RowError("a row must be a JSON object, in braces"))


class _Document:
    """Walks the outer array or object, and leaves each value in it to the JSON library."""

    def __init__(self, text: Text, limits: Limits) -> None:
        self._text, self._limits = text, limits
        self._buffer, self._at, self._lines_before = "", 0, 0

    def rows(self) -> Iterator[tuple[Any, RowError | None]]:
        """Several documents may follow one another, as `jq` prints them."""
        try:
            while first := self._peek():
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
        gathered: dict[str, Any] = {}
        has_rows, fault = False, None
        for _ in self._members("{", "}"):
            key = str(self._value()[0])
            self._expect(":")
            if holds_rows(key, gathered) and self._peek() == "[" and self._second() == "{":
                has_rows = True
                yield from self._array()
            else:
                gathered[key], source = self._value()
                fault = fault or self._text.fault(source, self._limits)
        if fault:
            raise fault
        if not has_rows:
            check_depth(gathered, self._limits.depth)
            rows = unwrap(gathered)
            yield from ((row, None) for row in ([gathered] if rows is None else rows))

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

    def _peek(self) -> str:
        """The next character that is not blank, or nothing at the end."""
        while (at := self._skip_blank(self._at)) == len(self._buffer):
            if not self._read_more():
                return ""
        self._at = at
        return self._buffer[at]

    def _second(self) -> str:
        while (at := self._skip_blank(self._at + 1)) == len(self._buffer):
            if not self._read_more():
                return ""
        return self._buffer[at]

    def _skip_blank(self, at: int) -> int:
        return blank.end() if (blank := _BLANK.match(self._buffer, at)) else at

    def _expect(self, mark: str) -> None:
        if (found := self._peek()) != mark:
            shown = repr(found) if found else "the end of the file"
            raise RowError(f"not valid JSON: {shown} stands where {mark!r} should")
        self._at += 1

    def _unusable(self, cause: str, position: int) -> SetupError:
        line = self._lines_before + self._buffer.count("\n", 0, position) + 1
        return SetupError(f"{self._text.name} line {line}: {cause}", "bad-file")
