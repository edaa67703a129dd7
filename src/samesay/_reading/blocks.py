"""Markdown, as models write it, to blocks with exact positions.

markdown-it finds the blocks. It is given each line without its margin, and lists are nested by
indent afterwards, because models indent sub-lists and fences in ways that CommonMark rejects.
"""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import TYPE_CHECKING, Literal, NamedTuple

from samesay._lazy import regex
from samesay._reading.leaves import json_end

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock

Kind = Literal["text", "item", "heading", "header", "cell", "code", "math"]
_LINE = regex(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++")
_MARGIN = regex(r"[\s\ufeff\u200b]*+(?:>++[ \t]*+(?![\d=]))*+")
FENCE = regex(r"(`{3,}+|~{3,}+)[ \t]*+([\w+#.-]*+)[^`]*+$")
HEADING = regex(r"(#{1,6})[ \t]+(?=\S)")
MARKER = regex(r"(?:[-*+•◦▪‣–][ \t]+|•|\(?(\d{1,3})(?:[.)][ \t]+|[、．]))(?:\[[ xX]\] )?(?=\S)")
_BOLD_NUMBER = regex(r"\*\*\d{1,3}[.)] ")
MATH_ENDS = {"$$": "$$", "\\[": "\\]"}
PROSE_FENCES = frozenset({"markdown", "md", "text", "txt", "plaintext"})
_SURE_CODE = regex(
    r"(?:async )?def \w+\(|class \w+[(:]|(?:from [\w.]+ )?import [\w.]+(?:$|[,;]| as )|#include\b"
    r"|(?:function|func|fn) \w*\(|(?:const|let|var) \w+ =|(?:public|private) (?:static|class"
    r"|void)\b|#!/"
    r"|SELECT\b|(?:INSERT INTO|CREATE TABLE|DELETE FROM) |(?:print|console\.log)\(|for \w+ in \S+:"
)
_LIKELY_CODE = regex(r"\w[(\[]| [-+*:=]?= |[{}]|^(?:return|else|#|//|@|[A-Z]{2,}\b)")
_WRAPPED_LINE = 60
MOST_JSON_ATTEMPTS = 5
_CELL = regex(r"(?:^\||(?<=\|)|^)((?:\\.|`[^`|]{0,80}\|[^`]{0,80}`|[^|])*+)(?:\||$)")
_LETTER_MARKER = regex(r"\(?[a-h][.)] +(?=\S)")
_LINE_START = regex(r"[^\w`~]{0,20}+[^\W_]")
_PROSE_START = regex(rf"(?![#{{\[$\\]){_LINE_START.pattern}")
_LONGEST_FORMULA = 40  # lines


@dataclass
class Block:
    """`start:end` is the content; `outer_start:outer_end` its whole lines, markers included."""

    kind: Kind
    start: int
    end: int
    outer_start: int
    outer_end: int
    depth: int = 0  # a heading's level, a cell's column, or else the indent


class Line(NamedTuple):
    outer_start: int
    start: int
    end: int
    text: str
    indent: int

    def block(self, kind: Kind, skip: int = 0, depth: int | None = None) -> Block:
        depth = self.indent if depth is None else depth
        return Block(kind, self.start + skip, self.end, self.outer_start, self.end, depth)


def parse_blocks(source: str, max_depth: int) -> list[Block]:
    lines = list(split_lines(source, 0, len(source)))
    filled = [line for line in lines if line.text]
    if is_bare_code(filled):
        return [_enclosed("code", filled, filled)]
    blocks: list[Block] = []
    if "|" not in source and all(_PROSE_START.match(line.text) for line in filled):
        for is_filled, paragraph in groupby(lines, lambda line: bool(line.text)):
            _add_lines(blocks, list(paragraph) if is_filled else [])
    else:
        _add_markdown(blocks, source, lines, max_depth)
    _nest_bullets_under_numbers(source, blocks)
    return blocks


def _add_markdown(blocks: list[Block], source: str, lines: list[Line], max_depth: int) -> None:
    env = {"source": source, "lines": lines, "max_depth": max_depth, "json_failures": 0}
    # markdown-it takes time for each character, and outside tables a line's start tells its kind.
    texts = (
        start[0] if "|" not in text and (start := _LINE_START.match(text)) else text
        for text in _without_prose_fences(lines)
    )
    for token in _parser().parse("\n".join(texts), env):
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
            if blocks[-1].kind == "text" and is_underlined(blocks[-1], own[-1]):
                blocks[-1].kind, blocks[-1].depth = "heading", int(token.tag[1])
                blocks[-1].outer_end = own[-1].end
        elif token.type == "paragraph_open":
            _add_lines(blocks, own)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("zero").enable(["table", "fence", "heading", "lheading", "hr"])
    parser.block.ruler.before("table", "verbatim", _verbatim_rule, {"alt": ["paragraph"]})
    parser.core.ruler.enableOnly(["block"])
    return parser


def _verbatim_rule(state: "StateBlock", first: int, limit: int, silent: bool) -> bool:
    """A markdown-it rule for display mathematics, and for JSON without a fence."""
    env = state.env
    lines: list[Line] = env["lines"]
    last, kind = None, "math"
    if closer := MATH_ENDS.get(lines[first].text):
        ahead = range(first + 1, min(first + _LONGEST_FORMULA, limit))
        last = next((i for i in ahead if lines[i].text == closer), None)
    elif lines[first].text.startswith(("{", "[")) and env["json_failures"] < MOST_JSON_ATTEMPTS:
        end = json_end(env["source"], lines[first].start, env["max_depth"]) or 0
        found = bisect_left(lines, end, first, key=lambda line: line.end)
        last, kind = found if end and lines[found].end == end else None, "json"
        env["json_failures"] += last is None
    if last is not None and not silent:
        state.push(kind, "", 0).map = [first, last + 1]
        state.line = last + 1
    return last is not None


def _without_prose_fences(lines: list[Line]) -> list[str]:
    """Blanks the fences round prose, and a last one that closes a block which the prompt opened."""
    texts = [line.text for line in lines]
    opened: list[tuple[int, str, bool]] = []
    for i, text in enumerate(texts):
        fence = FENCE.match(text)
        if fence is None:
            continue
        if opened and not fence[2] and fence[1].startswith(opened[-1][1]):
            texts[i] = "" if opened.pop()[2] else text
        elif not opened or opened[-1][2]:
            opened.append((i, fence[1], fence[2].lower() in PROSE_FENCES))
            texts[i] = "" if opened[-1][2] else text
    if opened and texts[opened[-1][0]] == opened[-1][1] and any(texts[: opened[-1][0]]):
        texts[opened[-1][0]] = ""
    return texts


def _enclosed(kind: Kind, inside: list[Line], outer: list[Line]) -> Block:
    first, end = outer[0], max(outer[-1].end if outer[-1].text else 0, inside[-1].end)
    return Block(kind, inside[0].start, inside[-1].end, first.outer_start, end, first.indent)


def _heading(line: Line) -> Iterator[Block]:
    if marks := HEADING.match(line.text):
        block = line.block("heading", marks.end(), len(marks[1]))
        bare = line.text.rstrip("#")
        if bare.endswith(" ") and len(bare) > marks.end():
            block.end = line.start + len(bare.rstrip())
        yield block


def _cells(kind: Kind, line: Line, outer_end: int) -> Iterator[Block]:
    for column, cell in enumerate(_CELL.finditer(line.text)):
        if cell[0]:
            start = line.start + cell.end(1) - len(cell[1].lstrip())
            yield Block(
                kind, start, start + len(cell[1].strip()), line.outer_start, outer_end, column
            )


def _add_lines(blocks: list[Block], lines: list[Line]) -> None:
    """A model means the lines of a paragraph as separate, unless a sentence runs on."""
    for i, line in enumerate(lines):
        marker = MARKER.match(line.text)
        # An answer that opens with "12. " opens with a number, not with a list.
        if marker and not blocks and int(marker[1] or 1) > 1:
            marker = None
        if marker := marker or (_LETTER_MARKER.match(line.text) if line.indent else None):
            blocks.append(line.block("item", marker.end()))
        elif i and is_wrapped(lines[i - 1], line):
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


def split_lines(source: str, start: int, end: int) -> Iterator[Line]:
    for found in _LINE.finditer(source, start, end):
        margin = _MARGIN.match(found[0])
        skip = margin.end() if margin else 0
        text = found[0][skip:].rstrip()
        # The marks of a quotation are no indent.
        indent = len(found[0][:skip].replace("> ", "").strip(">\ufeff").expandtabs(4))
        first = found.start() + skip
        yield Line(found.start(), first, first + len(text), text, indent)


def is_bare_code(lines: list[Line]) -> bool:
    if not any(_SURE_CODE.match(line.text) for line in lines):
        return False
    if any(line.text.startswith(("```", "~~~")) for line in lines):
        return False
    like_code = sum(
        bool(line.indent or _SURE_CODE.match(line.text) or _LIKELY_CODE.search(line.text))
        for line in lines
    )
    return like_code >= 0.7 * len(lines)


def is_underlined(block: Block, rule: Line) -> bool:
    return rule.text[0] in "=-" and rule.end - rule.start >= block.end - block.start - 2


def is_wrapped(above: Line, line: Line) -> bool:
    """Whether `line` goes on with the sentence of the line above it."""
    if above.text[-1] in ".!?:。！？：*" or _BOLD_NUMBER.match(line.text):
        return False
    if len(above.text) >= _WRAPPED_LINE:
        return line.text[0] not in "*_" and ": " not in line.text[:30]
    return line.text[0].islower() and (above.text.count(" ") >= 3 or above.text[-1] == ",")
