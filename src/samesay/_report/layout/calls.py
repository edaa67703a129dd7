"""Tool calls, each as its name and a table of its arguments."""

import json
from collections.abc import Iterator

from samesay._completions import CALLS_OPENING
from samesay._lazy import regex
from samesay._limits import Limits
from samesay._reading.calls import without_calls
from samesay._report.layout.inline import Node

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_BETWEEN = regex(r"[\s,:]*+")

_Span = tuple[int, int]


def call_nodes(text: str) -> tuple[int, list[Node]]:
    """Where the text before the calls ends, and the calls."""
    end = len(without_calls(text, Limits().depth))
    if end == len(text):
        return end, []
    _, listed, *others = _members(text, text.index(CALLS_OPENING, end))
    calls = [_call(text, start) for start, _ in _members(text, listed[0])]
    # Anything else was written to look like calls, and is shown as JSON.
    return (len(text), []) if others or not all(calls) else (end, calls)


def _call(text: str, start: int) -> Node:
    members = list(_members(text, start)) if text[start] == "{" else []
    if [text[first:last] for first, last in members[::2]] != ['"name"', '"arguments"']:
        return []
    name, (first, last) = members[1], members[3]
    if text[name[0]] != '"':
        return []
    if text[first] == "{":
        parts = list(_members(text, first))
        pairs = zip(parts[::2], parts[1::2], strict=True)
        rows = [["tr", ["key", _unquoted(key)], ["td", list(value)]] for key, value in pairs]
    else:
        rows = [["tr", ["td", [first, last]]]]
    return ["call", ["tool", _unquoted(name)], *([["arguments", *rows]] if rows else [])]


def _unquoted(span: _Span) -> Node:
    return [span[0] + 1, span[1] - 1]


def _members(text: str, start: int) -> Iterator[_Span]:
    """The values of the valid array at `start`, or an object's keys and values in turn."""
    end = start + 1
    while (gap := _BETWEEN.match(text, end)) and text[gap.end()] not in "]}":
        end = _DECODER.raw_decode(text, gap.end())[1]
        yield gap.end(), end
