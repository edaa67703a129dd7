"""Markdown, as models write it, to blocks with exact positions.

CommonMark parsers report lines at best, and join what a model means as separate lines.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from samesay._reading.leaves import json_end

Kind = Literal["text", "item", "heading", "header", "cell", "code", "math"]

_LINE = re.compile(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_MARGIN = re.compile(r"[\s\ufeff\u200b]*+(?:>++[ \t]*+(?![\d=]))*+")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[ \t]*+([\w+#.-]*+)[^`]*+$")
_HEADING = re.compile(r"(#{1,6})[ \t]+(?=\S)")
_RULE = re.compile(r"([-*_=])(?: ?\1){2,}+$")
_MARKER = re.compile(
    r"(?:[-*+•◦▪‣–][ \t]+|•|\(?(\d{1,3})(?:[.)][ \t]+|[、．]))(?:\[[ xX]\] )?(?=\S)"
)
_BOLD_NUMBER = re.compile(r"\*\*\d{1,3}[.)] ")
_DIVIDER = re.compile(r"(?=.*\|)\|?(?:\s*+:?-++:?\s*+(?:\||$))++$")
_CELL = re.compile(r"(?:\\.|`[^`|]{0,80}\|[^`]{0,80}`|[^|])++")
_MATH_ENDS = {"$$": "$$", "\\[": "\\]"}
_PROSE_FENCES = frozenset({"markdown", "md", "text", "txt", "plaintext"})
_SURE_CODE = re.compile(
    r"(?:async )?def \w+\(|class \w+[(:]|(?:from [\w.]+ )?import [\w.]+(?:$|[,;]| as )|#include\b"
    r"|(?:function|func|fn) \w*\(|(?:const|let|var) \w+ =|(?:public|private) (?:static|class"
    r"|void)\b|#!/"
    r"|SELECT\b|(?:INSERT INTO|CREATE TABLE|DELETE FROM) |(?:print|console\.log)\(|for \w+ in \S+:"
)
_LIKELY_CODE = re.compile(r"\w[(\[]| [-+*:=]?= |[{}]|^(?:return|else|#|//|@|[A-Z]{2,}\b)")
_WRAPPED_LINE = 60
_MOST_JSON_ATTEMPTS = 5


@dataclass
class Block:
    """`start:end` is the content; `outer_start:outer_end` its whole lines, markers included."""

    kind: Kind
    start: int
    end: int
    outer_start: int
    outer_end: int
    depth: int = 0  # a heading's level, a cell's column, or else the indent


class _Line(NamedTuple):
    outer_start: int
    start: int
    end: int
    text: str
    indent: int

    def block(self, kind: Kind, skip: int = 0, depth: int | None = None) -> Block:
        depth = self.indent if depth is None else depth
        return Block(kind, self.start + skip, self.end, self.outer_start, self.end, depth)


def blocks_of(source: str, max_depth: int) -> list[Block]:
    lines = list(split_lines(source, 0, len(source)))
    filled = [line for line in lines if line.text]
    if _is_bare_code(filled):
        first, last = filled[0], filled[-1]
        return [Block("code", first.start, last.end, first.outer_start, last.end)]
    return _Scanner(source, lines, max_depth).scan()


def split_lines(source: str, start: int, end: int) -> Iterator[_Line]:
    for found in _LINE.finditer(source, start, end):
        margin = _MARGIN.match(found[0])
        skip = margin.end() if margin else 0
        text = found[0][skip:].rstrip()
        # The marks of a quotation are no indent.
        indent = len(found[0][:skip].replace("> ", "").strip(">\ufeff").expandtabs(4))
        first = found.start() + skip
        yield _Line(found.start(), first, first + len(text), text, indent)


def _is_bare_code(lines: list[_Line]) -> bool:
    if not any(_SURE_CODE.match(line.text) for line in lines):
        return False
    if any(line.text.startswith(("```", "~~~")) for line in lines):
        return False
    like_code = sum(
        bool(line.indent or _SURE_CODE.match(line.text) or _LIKELY_CODE.search(line.text))
        for line in lines
    )
    return like_code >= 0.7 * len(lines)


class _Scanner:
    """Each `_take_*` reads from line `i` and gives the next line, or None if not its kind."""

    def __init__(self, source: str, lines: list[_Line], max_depth: int) -> None:
        self.source, self.lines, self.max_depth = source, lines, max_depth
        self.blocks: list[Block] = []
        self.json_failures = 0
        self.in_prose_fence = False

    def scan(self) -> list[Block]:
        i = 0
        while i < len(self.lines):
            if not self.lines[i].text:
                i += 1
                continue
            i = (
                self._take_fence(i)
                or self._take_math(i)
                or self._take_json(i)
                or self._take_table(i)
                or self._take_line(i)
            )
        return self.blocks

    def _take_fence(self, i: int) -> int | None:
        fence = _FENCE.match(self.lines[i].text)
        if not fence:
            return None
        if fence[2].lower() in _PROSE_FENCES or (self.in_prose_fence and not fence[2]):
            self.in_prose_fence = bool(fence[2])
            return i + 1
        j = i + 1
        while j < len(self.lines) and not self.lines[j].text.startswith(fence[1]):
            j += 1
        if j == len(self.lines) and self.blocks and not fence[2]:
            # It closes a block that the prompt opened.
            return i + 1
        return self._add_enclosed("code", i, j)

    def _take_math(self, i: int) -> int | None:
        closer = _MATH_ENDS.get(self.lines[i].text)
        if closer is None:
            return None
        ahead = range(i + 1, min(i + 40, len(self.lines)))
        j = next((j for j in ahead if self.lines[j].text == closer), None)
        return None if j is None else self._add_enclosed("math", i, j)

    def _add_enclosed(self, kind: Kind, i: int, j: int) -> int:
        inside = [line for line in self.lines[i + 1 : j] if line.text]
        if inside:
            first, last = self.lines[i], self.lines[j] if j < len(self.lines) else inside[-1]
            content = inside[0].start, inside[-1].end
            self.blocks.append(Block(kind, *content, first.outer_start, last.end, first.indent))
        return j + 1

    def _take_json(self, i: int) -> int | None:
        line = self.lines[i]
        if line.text[0] not in "{[" or self.json_failures >= _MOST_JSON_ATTEMPTS:
            return None
        end = json_end(self.source, line.start, self.max_depth)
        while end is not None and self.lines[i].end < end:
            i += 1
        if end != self.lines[i].end:
            self.json_failures += 1
            return None
        self.blocks.append(Block("code", line.start, end, line.outer_start, end, line.indent))
        return i + 1

    def _take_table(self, i: int) -> int | None:
        header = self.lines[i]
        if "|" not in header.text or i + 1 == len(self.lines):
            return None
        if not _DIVIDER.match(self.lines[i + 1].text):
            return None
        self._add_cells("header", header, self.lines[i + 1].end)
        i += 2
        while i < len(self.lines) and "|" in self.lines[i].text:
            self._add_cells("cell", self.lines[i], self.lines[i].end)
            i += 1
        return i

    def _add_cells(self, kind: Kind, line: _Line, outer_end: int) -> None:
        for column, cell in enumerate(_CELL.finditer(self.source, line.start, line.end)):
            start = cell.end() - len(cell[0].lstrip())
            end = start + len(cell[0].strip())
            self.blocks.append(Block(kind, start, end, line.outer_start, outer_end, column))

    def _take_line(self, i: int) -> int:
        line = self.lines[i]
        above = self.lines[i - 1] if i else None
        last = self.blocks[-1] if self.blocks else None
        follows = last if last and above and above.text and last.end == above.end else None
        if _RULE.match(line.text):
            if follows and follows.kind == "text" and _is_underlined(follows, line):
                follows.kind, follows.outer_end = "heading", line.end
                follows.depth = 1 if line.text[0] == "=" else 2
        elif heading := _HEADING.match(line.text):
            block = line.block("heading", heading.end(), len(heading[1]))
            if line.text.endswith(" " + heading[1]) and len(line.text) > 2 * heading.end():
                block.end -= len(heading[1]) + 1
            self.blocks.append(block)
        elif (marker := _MARKER.match(line.text)) and (last or int(marker[1] or 1) <= 1):
            self.blocks.append(line.block("item", marker.end()))
        elif follows and follows.kind in ("text", "item") and above and _is_wrapped(above, line):
            follows.end = follows.outer_end = line.end
        else:
            self.blocks.append(line.block("text"))
        return i + 1


def _is_underlined(block: Block, rule: _Line) -> bool:
    return rule.text[0] in "=-" and rule.end - rule.start >= block.end - block.start - 2


def _is_wrapped(above: _Line, line: _Line) -> bool:
    """Whether `line` goes on with the sentence of the line above it."""
    if above.text[-1] in ".!?:。！？：*" or _BOLD_NUMBER.match(line.text):
        return False
    if len(above.text) >= _WRAPPED_LINE:
        return line.text[0] not in "*_" and ": " not in line.text[:30]
    return line.text[0].islower() and (above.text.count(" ") >= 3 or above.text[-1] == ",")
