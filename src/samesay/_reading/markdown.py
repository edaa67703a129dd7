"""Markdown, as models write it, to blocks with exact positions.

markdown-it finds the blocks. It is given each line without its margin, and lists are nested by
indent afterwards, because models indent sub-lists and fences in ways that CommonMark rejects.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from samesay._reading.blocks import (
    _FENCE,
    _HEADING,
    _MARKER,
    _MATH_ENDS,
    _MOST_JSON_ATTEMPTS,
    _PROSE_FENCES,
    Block,
    Kind,
    _is_bare_code,
    _is_underlined,
    _is_wrapped,
    _Line,
    split_lines,
)
from samesay._reading.leaves import json_end

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

_CELL = re.compile(r"(?:^\||(?<=\|)|^)((?:\\.|`[^`|]{0,80}\|[^`]{0,80}`|[^|])*+)(?:\||$)")
_LETTER_MARKER = re.compile(r"\(?[a-h][.)] +(?=\S)")
_LONGEST_FORMULA = 40


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["table", "fence", "heading", "lheading", "hr"])
    parser.block.ruler.before("table", "verbatim", _verbatim_rule, {"alt": ["paragraph"]})
    parser.core.ruler.enableOnly(["block"])
    return parser


def _verbatim_rule(state: "StateBlock", first: int, limit: int, silent: bool) -> bool:
    """A markdown-it rule for display mathematics and for JSON without a fence."""
    start = state.bMarks[first]
    if state.src[start : start + 1] not in ("{", "[", "$", "\\"):
        return False
    last, kind = None, "math"
    if closer := _MATH_ENDS.get(state.src[start : state.eMarks[first]]):
        ahead = range(first + 1, min(first + _LONGEST_FORMULA, limit))
        last = next(
            (i for i in ahead if state.src[state.bMarks[i] : state.eMarks[i]] == closer), None
        )
    elif state.src[start] in "{[" and state.env["json_failures"] < _MOST_JSON_ATTEMPTS:
        end = json_end(state.src, start, state.env["max_depth"])
        if end is not None and state.src[end : end + 1] in ("", "\n"):
            last, kind = first + state.src.count("\n", start, end), "json"
        state.env["json_failures"] += last is None
    if last is not None and not silent:
        state.push(kind, "", 0).map = [first, last + 1]
        state.line = last + 1
    return last is not None


def parse_blocks(source: str, max_depth: int) -> list[Block]:
    lines = list(split_lines(source, 0, len(source)))
    filled = [line for line in lines if line.text]
    if _is_bare_code(filled):
        return [_enclosed("code", filled, filled)]
    blocks: list[Block] = []
    env = {"max_depth": max_depth, "json_failures": 0}
    for token in _parser().parse("\n".join(_without_prose_fences(lines)), env):
        if token.map is None or token.type == "inline":
            continue
        own = lines[token.map[0] : token.map[1]]
        if token.type in ("fence", "math", "json"):
            is_closed = len(own) > 1 and (token.type == "math" or not own[-1].text.strip("`~"))
            inside = own if token.type == "json" else own[1 : len(own) - is_closed]
            if inside := [line for line in inside if line.text]:
                blocks.append(_enclosed("math" if token.type == "math" else "code", inside, own))
        elif token.type == "table_open":
            blocks += _cells("header", own[0], own[1].end)
            for line in own[2:]:
                if "|" in line.text:
                    blocks += _cells("cell", line, line.end)
                else:
                    _add_lines(blocks, [line])
        elif token.type == "heading_open" and len(own) == 1:
            blocks += _heading(own[0])
        elif token.type == "heading_open":
            _add_lines(blocks, own[:-1])
            if blocks[-1].kind == "text" and _is_underlined(blocks[-1], own[-1]):
                blocks[-1].kind, blocks[-1].depth = "heading", int(token.tag[1])
                blocks[-1].outer_end = own[-1].end
        elif token.type == "paragraph_open":
            _add_lines(blocks, own)
    _nest_bullets_under_numbers(source, blocks)
    return blocks


def _without_prose_fences(lines: list[_Line]) -> list[str]:
    """Blanks the fences round prose, and a last one that closes a block which the prompt opened."""
    texts = [line.text for line in lines]
    opened: list[tuple[int, str, bool]] = []
    for i, text in enumerate(texts):
        fence = _FENCE.match(text)
        if fence is None:
            continue
        if opened and not fence[2] and fence[1].startswith(opened[-1][1]):
            texts[i] = "" if opened.pop()[2] else text
        elif not opened or opened[-1][2]:
            opened.append((i, fence[1], fence[2].lower() in _PROSE_FENCES))
            texts[i] = "" if opened[-1][2] else text
    if opened and texts[opened[-1][0]] == opened[-1][1] and any(texts[: opened[-1][0]]):
        texts[opened[-1][0]] = ""
    return texts


def _enclosed(kind: Kind, inside: list[_Line], outer: list[_Line]) -> Block:
    first, end = outer[0], max(outer[-1].end if outer[-1].text else 0, inside[-1].end)
    return Block(kind, inside[0].start, inside[-1].end, first.outer_start, end, first.indent)


def _heading(line: _Line) -> Iterator[Block]:
    if marks := _HEADING.match(line.text):
        block = line.block("heading", marks.end(), len(marks[1]))
        bare = line.text.rstrip("#")
        if bare.endswith(" ") and len(bare) > marks.end():
            block.end = line.start + len(bare.rstrip())
        yield block


def _cells(kind: Kind, line: _Line, outer_end: int) -> Iterator[Block]:
    for column, cell in enumerate(_CELL.finditer(line.text)):
        if cell[0]:
            start = line.start + cell.end(1) - len(cell[1].lstrip())
            yield Block(
                kind, start, start + len(cell[1].strip()), line.outer_start, outer_end, column
            )


def _add_lines(blocks: list[Block], lines: list[_Line]) -> None:
    """A model means the lines of a paragraph as separate, unless a sentence runs on."""
    for i, line in enumerate(lines):
        marker = _MARKER.match(line.text)
        # An answer that opens with "12. " opens with a number, not with a list.
        if marker and not blocks and int(marker[1] or 1) > 1:
            marker = None
        if marker := marker or (_LETTER_MARKER.match(line.text) if line.indent else None):
            blocks.append(line.block("item", marker.end()))
        elif i and _is_wrapped(lines[i - 1], line):
            blocks[-1].end = blocks[-1].outer_end = line.end
        else:
            blocks.append(line.block("text"))


def _nest_bullets_under_numbers(source: str, blocks: list[Block]) -> None:
    """Bullets straight after "1. **Title**" belong to it, even if they are not indented."""
    indent: int | None = None
    for block in blocks:
        if block.kind != "item":
            indent = None
        elif source[block.outer_start : block.start].strip()[:1].isdigit():
            indent = block.depth if source.endswith((":", "**"), 0, block.end) else None
        elif indent is not None and block.depth >= indent:
            block.depth += 2
