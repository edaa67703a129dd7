"""Finds data in a document, with exact positions: JSON, Python's printed form of it, and CSV.

The json and csv modules give no positions, and tool results are often `str(result)`.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from samesay._lazy import regex
from samesay._reading.inline import Plain
from samesay._reading.spans import Span

_OPENING = regex(r"""(?:\[\s{0,200}+){0,8}\{\s{0,200}+["']|^\[\s{0,200}+["']""", re.MULTILINE)
_TOKEN = regex(
    r"""\s*+("(?:[^"\\]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|[\[\]{},:]"""
    r"|-?\d[\d.eE+-]*+|true|false|null|True|False|None|NaN|nan)",
    re.DOTALL,
)
_ESCAPE = regex(
    r"\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\.", re.DOTALL
)
_ESCAPED = {"n": "\n", "r": "\n", "t": " ", "b": " ", "f": " "}
_CLOSERS = {"{": "}", "[": "]"}
_DEEPEST = 64
_LINE = regex(r"\S[^\r\n]*+")
# Prose has a space after its commas.
_HEADER = regex(r""""?\w[^,;\t.!?]{0,60}+([,;\t])(?:[^\s,;][^,;\t!?]{0,60}+(?:\1|$))++""")
_LONGEST_CELL = 500


@dataclass
class Datum:
    """An object or a list with its `members`, or a scalar. `start` takes in the key."""

    key: str
    start: int
    value_start: int
    end: int
    members: "list[Datum] | None" = None


def find_data(text: str) -> Iterator[Datum]:
    """Each object or list. What does not parse is left to be read as prose."""
    position = 0
    while opening := _OPENING.search(text, position):
        datum, position = _parse(text, opening.start())
        if datum:
            yield datum


def delimited_rows(text: str, start: int, end: int) -> list[list[Span]]:
    """The header and the rows, if that part of the text is all CSV or TSV."""
    first = _LINE.search(text, start, end)
    if not (header := first and _HEADER.fullmatch(first[0])):
        return []
    cell = re.compile(rf'(?:"((?:[^"]|"")*+)"|([^{header[1]}]*+))({header[1]}|$)')
    rows: list[list[Span]] = []
    for line in _LINE.finditer(text, start, end):
        row = []
        for found in cell.finditer(text, *line.span()):
            own = 2 if found[1] is None else 1
            row.append(Span(found[own].replace('""', '"').strip(), *found.span(own)))
            if not found[3]:
                break
        if (rows and len(row) != len(rows[0])) or any(len(c.text) > _LONGEST_CELL for c in row):
            return []
        rows.append(row)
    return rows if len(rows) > 1 else []


def string_at(text: str, start: int, end: int) -> Plain:
    """The string whose quotes are at `start` and before `end`, without its escapes."""
    position, end = start + 1, end - 1
    if text.find("\\", position, end) < 0:
        return Plain(text[position:end], range(position, end), range(position + 1, end + 1))
    pieces: list[str] = []
    starts: list[int] = []
    for found in _ESCAPE.finditer(text, position, end):
        pieces += [text[position : found.start()], _unescaped(found[0])]
        starts += range(position, found.start() + 1)
        position = found.end()
    starts += range(position, end)
    return Plain("".join([*pieces, text[position:end]]), starts, [*starts[1:], end])


def _unescaped(escape: str) -> str:
    if len(escape) == 2:
        return _ESCAPED.get(escape[1], escape[1])
    return bytes.fromhex(escape.replace("\\u", "")).decode("utf-16-be", errors="replace")


def _parse(text: str, position: int) -> tuple[Datum | None, int]:
    """The datum, and where to look for the next."""
    stack: list[Datum] = []
    key: re.Match[str] | None = None
    while token := _TOKEN.match(text, position):
        raw, start, position = token[1], token.start(1), token.end()
        if raw in (",", ":"):
            continue
        if raw in ("}", "]"):
            closed = stack.pop()
            if raw != _CLOSERS[text[closed.value_start]] or key:
                return None, position
            closed.end = position
            if not stack:
                return closed, position
        elif stack and text[stack[-1].value_start] == "{" and key is None:
            if raw in _CLOSERS:
                return None, position
            key = token
        elif len(stack) == _DEEPEST:
            return None, position
        else:
            name = key[1] if key else ""
            if key and name[0] in "\"'":
                name = string_at(text, *key.span(1)).text
            datum = Datum(name, key.start(1) if key else start, start, position)
            key = None
            if stack and stack[-1].members is not None:
                stack[-1].members.append(datum)
            if raw in _CLOSERS:
                datum.members = []
                stack.append(datum)
    return None, position
