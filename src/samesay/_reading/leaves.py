"""A JSON answer as its leaves, each with a path, a value and a span."""

import json
import math
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from samesay._lazy import regex
from samesay._limits import Limits
from samesay._reading.spans import Leaf, Span

_TOKEN = regex(r'"(?:[^"\\]|\\.)*+"|\[\s*+\]|\{\s*+\}|[\[\]{},:]|[^\s\[\]{},:"]+', re.DOTALL)
_PLAIN_KEY = regex(r'[^.\[\]"]+')
_LONGEST_PATH = 300
# Checks syntax only. Models put real line breaks in strings, which `strict` would refuse.
_SYNTAX = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_DEEPEST_NESTING = 64

Nested: TypeAlias = "Leaf | list[Nested] | dict[str, Nested]"


@dataclass
class _Container:
    path: str
    index: int | None
    key: str | None = None
    key_start: int = 0

    def member_path(self) -> str:
        if self.key is None:
            path = f"{self.path}[{self.index}]"
        elif _PLAIN_KEY.fullmatch(self.key):
            path = f"{self.path}.{self.key}" if self.path else self.key
        else:
            path = f"{self.path}[{json.dumps(self.key, ensure_ascii=False)}]"
        if len(path) <= _LONGEST_PATH:
            return path
        # Every leaf repeats its path, so one huge key would otherwise cost quadratic memory.
        return f"{path[:80]}…{zlib.crc32(path.encode(errors='replace')):08x}…{path[-80:]}"


def json_end(text: str, start: int, max_depth: int) -> int | None:
    """Where the object or array at `start` ends, or None if there is none."""
    if not text.startswith(("{", "["), start):
        return None
    try:
        return _SYNTAX.raw_decode(text, start)[1]
    except ValueError:
        return None
    except RecursionError:
        _walk(text, start, len(text), max_depth)
        return None


def json_leaves(text: str, start: int, end: int, max_depth: int) -> tuple[Leaf, ...]:
    """The leaves of the valid JSON between `start` and `end`. Of repeated keys the last counts."""
    return tuple({leaf.path: leaf for leaf in _walk(text, start, end, max_depth)}.values())


def nested_leaves(text: str, leaves: Mapping[str, Leaf]) -> Nested:
    """The `leaves` of the JSON `text`, by path, back in their objects and arrays."""

    def nested(value: Any, path: str, depth: int) -> Nested:
        if depth > _DEEPEST_NESTING:
            raise RecursionError
        if value and isinstance(value, dict):
            paths = {key: _Container(path, None, key).member_path() for key in value}
            return {key: nested(value[key], paths[key], depth + 1) for key in value}
        if value and isinstance(value, list):
            places = (_Container(path, i).member_path() for i in range(len(value)))
            return [nested(*member, depth + 1) for member in zip(value, places, strict=True)]
        return leaves[path]

    try:
        return nested(_SYNTAX.decode(text), "", 0)
    except RecursionError:
        # Only with a raised limit. Paths alone then say which leaves belong together.
        return dict(leaves)


def leaf_value_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return value if isinstance(value, str) else json.dumps(value)


def _walk(text: str, start: int, end: int, max_depth: int) -> list[Leaf]:
    leaves: list[Leaf] = []
    stack: list[_Container] = []
    for token in _TOKEN.finditer(text, start, end):
        raw = token[0]
        if raw in ("[", "{"):
            path = stack[-1].member_path() if stack else ""
            stack.append(_Container(path, 0 if raw == "[" else None))
            if len(stack) > max_depth:
                what = "a JSON answer is nested at least {} levels deep"
                Limits(depth=max_depth).check("depth", len(stack), what)
        elif not stack or raw == ":":
            continue
        elif raw in ("]", "}"):
            stack.pop()
        elif raw == ",":
            stack[-1].key = None
            if stack[-1].index is not None:
                stack[-1].index += 1
        elif stack[-1].index is None and stack[-1].key is None:
            stack[-1].key, stack[-1].key_start = str(_value(raw)), token.start()
        else:
            leaves.append(_leaf(stack[-1], token))
    return leaves


def _leaf(container: _Container, token: re.Match[str]) -> Leaf:
    path, value = container.member_path(), _value(token[0])
    start = token.start() if container.key is None else container.key_start
    shown = leaf_value_text(value).strip() or '""'
    return Leaf(path, value, Span(f"{path} is {shown}", start, token.end()))


def _value(raw: str) -> object:
    """Numbers that Python cannot hold, or that strict JSON cannot, stay text."""
    try:
        value = json.loads(raw, strict=False)
    except ValueError:
        return raw
    return raw if isinstance(value, float) and not math.isfinite(value) else value
