"""Emphasis, code, links and entities within one block."""

from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

from samesay._lazy import regex
from samesay._reading.inline import markup_edits

Node: TypeAlias = list[Any]

_EMPHASIS = {"*": "em", "_": "em", "**": "b", "__": "b", "***": "bem", "___": "bem", "~~": "s"}
_MARK = regex(r"[*_`~$\\\[]")
_ENTITY = regex(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z][a-zA-Z\d]{1,31});")
_BREAK_TAG = regex(r"<br ?/?>")
_MARGIN = regex(r"(?:\r\n?|\n)[ \t]*+(?:> ?(?![\d=>]))*+[ \t]*+")


class _Mark(NamedTuple):
    """`start:end` is all of it, and `first:last` what it shows, unless it has a `shown`."""

    start: int
    first: int
    last: int
    end: int
    kind: str = ""
    shown: str | None = None


def inline_nodes(
    text: str, start: int, end: int, *, is_cell: bool = False, has_margin: bool = False
) -> list[Node]:
    marks = [*_markup(text, start, end), *_entities(text, start, end)]
    for wanted, pattern in ((is_cell, _BREAK_TAG), (has_margin, _MARGIN)):
        if wanted:
            marks += (
                _replaced(*found.span(), "\n") for found in pattern.finditer(text, start, end)
            )
    marks.sort(key=lambda mark: (mark.start, -mark.end))
    return _nested(marks[::-1], start, end)


def _nested(waiting: list[_Mark], position: int, end: int) -> list[Node]:
    """Takes the marks before `end` off the end of `waiting`. One that crosses it stays text."""
    nodes: list[Node] = []
    while waiting and waiting[-1].start < end:
        mark = waiting.pop()
        if mark.start < position or mark.end > end:
            continue
        if position < mark.start:
            nodes.append([position, mark.start])
        if mark.shown:
            nodes.append([mark.start, mark.end, mark.shown])
        elif mark.kind in ("tt", "tex"):
            nodes.append([mark.kind, [mark.first, mark.last]])
        elif mark.kind:
            nodes.append([mark.kind, *_nested(waiting, mark.first, mark.last)])
        position = mark.end
    return [*nodes, [position, end]] if position < end else nodes


def _markup(text: str, start: int, end: int) -> Iterator[_Mark]:
    """What scoring takes out of a claim. Citations, HTML tags and images stay as written."""
    edits = iter(markup_edits(text, start, end) if _MARK.search(text, start, end) else ())
    for opener in edits:
        written = text[opener.start : opener.end]
        if opener.kind != "opens":
            continue
        if written == "\\":
            yield _replaced(opener.start, opener.end + 1, text[opener.end])
            continue
        closer = next(edits)
        closer = next(edits) if closer.kind == "literal" else closer
        mark = _Mark(opener.start, opener.end, closer.start, closer.end)
        if written[0] == "`":
            yield mark._replace(kind="tt")
        elif written[0] in "$\\":
            # A formula keeps its delimiters, since "$5 or 6$" may be none.
            yield _Mark(mark.start, mark.start, mark.end, mark.end, "tex")
        elif written == "[":
            yield _replaced(mark.start, mark.first, "")
            yield _replaced(mark.last, mark.last + 1, " ")
            yield _Mark(mark.last + 1, mark.last + 1, mark.end, mark.end, "url")
        elif written in _EMPHASIS and _is_emphasis(text, mark):
            yield mark._replace(kind=_EMPHASIS[written])


def _is_emphasis(text: str, mark: _Mark) -> bool:
    """Not the stars of `COUNT(*)`, `src/*/x/*` or `a[0]**2`, nor the subscripts of `{x}_1`."""
    before = text[mark.start - 1] if mark.start else " "
    if mark.first - mark.start > 1:
        return before not in "]}^/"
    after = text[mark.end : mark.end + 1]
    # Chinese has no spaces round its stars.
    is_apart = before.isspace() or before in "([\"'*_~|:>-"
    opens = is_apart or (text[mark.start] == "*" and not before.isascii())
    return opens and text[mark.first] not in ").,;/" and not (after.isascii() and after.isalnum())


def _entities(text: str, start: int, end: int) -> Iterator[_Mark]:
    for found in _ENTITY.finditer(text, start, end):
        from markdown_it.common.utils import unescapeAll

        shown = unescapeAll(found[0])
        if shown != found[0] and (shown.isprintable() or shown.isspace()):
            yield _replaced(*found.span(), shown)


def _replaced(start: int, end: int, shown: str) -> _Mark:
    return _Mark(start, start, end, end, shown=shown)
