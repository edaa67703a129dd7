"""Paragraphs, headings, lists, tables, quotations and code."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from samesay._lazy import regex
from samesay._limits import Limits
from samesay._reading.blocks import FENCE, Block, Line, parse_blocks, split_lines
from samesay._report.layout.inline import Node, inline_nodes

_RULE = regex(r"([-*_])(?:[ \t]*+\1){2,}+")
_QUOTED = regex(r"\s*+>(?!>>)")
_BULLET = regex(r"[-*•◦▪‣–][ \t]*+")
_NUMBER = regex(r"(\d{1,3})[.)][ \t]++")
_WORD = regex(r"[^\W\d_]{2}")
_TEXT_FENCE = regex(r"(?<=```|~~~)(?i:text|txt|plaintext)\b")
_BARE_FENCE = regex(r"(?:`{3,}+|~{3,}+)[ \t]*+(?i:markdown|md)?")
_DEEPEST_LIST = 8


@dataclass
class _Part:
    """Whole lines that make one element: a paragraph, an item, a table."""

    kind: str
    lines: list[Line]
    blocks: list[Block]


def markdown_nodes(text: str, start: int) -> list[Node]:
    """The layout of `text`, which is blank before `start`. Empty if it has no markup."""
    parts = _parts(text, start)
    nodes: list[Node] = []
    for is_quoted, run in groupby(parts, lambda part: _is_quoted(text, part.lines[0])):
        inside = _with_lists(text, list(run), is_quoted)
        nodes += [["quote", *inside]] if is_quoted else inside
    is_plain = all(node[0] == "p" and not any(map(_is_markup, node[1:])) for node in nodes)
    return [] if is_plain or all(part.kind == "hr" for part in parts) else nodes


def _is_markup(node: Node) -> bool:
    """An entity or a backslash alone does not make a text Markdown."""
    return isinstance(node[0], str) and node[0] != "tex"


def _is_quoted(text: str, line: Line) -> bool:
    return bool(_QUOTED.match(text, line.outer_start, line.start))


def _parts(text: str, start: int) -> list[_Part]:
    # Scoring reads what such a fence holds as prose, but it may be a drawing.
    masked = _TEXT_FENCE.sub(lambda found: "x" * len(found[0]), text)
    lines = list(split_lines(text, start, len(text)))
    starts = [line.outer_start for line in lines]
    parts: list[_Part] = []
    taken = 0
    for _, found in groupby(parse_blocks(masked, Limits().depth), lambda block: block.outer_start):
        blocks = list(found)
        first = bisect_left(starts, blocks[0].outer_start)
        parts += _skipped(text, lines, taken, first)
        taken = bisect_left(starts, blocks[0].outer_end)
        parts.append(_Part(blocks[0].kind, lines[first:taken], blocks))
    parts += _skipped(text, lines, taken, len(lines))
    return _joined(text, parts)


def _skipped(text: str, lines: list[Line], first: int, last: int) -> Iterator[_Part]:
    """Scoring passes over some lines. All but blank ones and fences are shown."""
    for index in range(first, last):
        line = lines[index]
        if _RULE.fullmatch(line.text):
            yield _Part("hr", [line], [])
        elif line.text and not _BARE_FENCE.fullmatch(line.text):
            yield _Part("text", [line], [])
        elif not line.text and (signs := text[line.outer_start : line.start].strip()):
            # Within a quotation ">" is a blank line.
            if index and lines[index - 1].text and _is_quoted(text, lines[index - 1]):
                continue
            start = text.index(signs, line.outer_start)
            yield _Part("text", [Line(line.outer_start, start, start + len(signs), signs, 0)], [])


def _joined(text: str, parts: list[_Part]) -> list[_Part]:
    """Rows are joined into tables, and lines into paragraphs."""
    joined: list[_Part] = []
    for index, part in enumerate(parts):
        line = part.lines[0]
        if ">>>" in text[line.outer_start : line.start] and part.kind in ("text", "item"):
            # Python's prompt, which scoring takes for a margin.
            sign = text.index(">", line.outer_start)
            part.kind, part.lines[0] = "text", line._replace(start=sign)
        if part.kind == "item" and _is_lone_sign(text, parts, index):
            part.kind = "text"
        above = joined[-1] if joined else _Part("", [], [])
        if (above.kind, part.kind) == ("header", "cell") or (
            above.kind == part.kind == "text" and _are_adjacent(text, above.lines[-1], line)
        ):
            above.lines += part.lines
            above.blocks += part.blocks
        else:
            joined.append(part)
    return joined


def _is_lone_sign(text: str, parts: list[_Part], index: int) -> bool:
    """A line such as "- 30" in no list is more likely arithmetic."""
    around = parts[max(0, index - 1) : index + 2]
    is_alone = sum(part.kind == "item" for part in around) == 1
    line = parts[index].lines[0]
    return is_alone and line.text[0] in "-+*–" and not _WORD.search(line.text)


def _are_adjacent(text: str, above: Line, line: Line) -> bool:
    between = text[above.end : line.outer_start].replace("\r\n", "\n")
    is_next = between.count("\n") + between.count("\r") == 1
    return is_next and _is_quoted(text, above) == _is_quoted(text, line)


def _with_lists(text: str, parts: list[_Part], is_quoted: bool) -> list[Node]:
    """Whatever is indented under an item belongs to it."""
    root: Node = [""]
    items: list[tuple[int, Node]] = []
    for part in parts:
        is_item = part.kind == "item"
        indent = part.blocks[0].depth if is_item else part.lines[0].indent
        # One space is a slip, and no indent.
        while items and (indent < items[-1][0] + 2 or (is_item and len(items) >= _DEEPEST_LIST)):
            items.pop()
        parent = items[-1][1] if items else root
        if is_item:
            items.append((indent, _add_item(text, part, parent)))
        else:
            parent.append(_block_node(text, part, has_margin=is_quoted or bool(items)))
    return root[1:]


def _add_item(text: str, part: _Part, parent: Node) -> Node:
    """A number is never changed, and an unusual marker, such as "(a)" or "+", stays as it is."""
    start, above = part.lines[0].start, parent[-1]
    if marker := _NUMBER.match(text, start):
        number = int(marker[1])
        if above[:1] != ["ol"] or above[1]["start"] + len(above) - 2 != number:
            parent.append(["ol", {"start": number}])
    else:
        marker = _BULLET.match(text, start)
        if above[:1] != [kind := "ul" if marker else "items"]:
            parent.append([kind])
    start = marker.end() if marker else start
    item = ["li", *inline_nodes(text, start, part.lines[-1].end, has_margin=True)]
    parent[-1].append(item)
    return item


def _block_node(text: str, part: _Part, *, has_margin: bool) -> Node:
    first, end = part.lines[0], part.lines[-1].end
    match part.kind:
        case "hr":
            return ["hr"]
        case "heading":
            title = part.blocks[0]
            kind = "title" if title.depth <= 2 else "subtitle"
            return [kind, *inline_nodes(text, title.start, title.end, has_margin=True)]
        case "header":
            rows = groupby(part.blocks, lambda cell: cell.outer_start)
            return ["table", *(["tr", *(_cell(text, cell) for cell in row)] for _, row in rows)]
        case "code":
            return code_node(text, part.lines)
        case "math":
            return ["math", *_verbatim(text, part.lines, text[first.outer_start : first.start])]
    start = first.start if has_margin else first.outer_start
    return ["p", *inline_nodes(text, start, end, has_margin=has_margin)]


def _cell(text: str, cell: Block) -> Node:
    kind = "th" if cell.kind == "header" else "td"
    return [kind, *inline_nodes(text, cell.start, cell.end, is_cell=True)]


def code_node(text: str, lines: list[Line]) -> Node:
    """Code scrolls. JSON, and a single line, wrap: they have no columns to keep."""
    first, margin, label = lines[0], "", []
    if fence := FENCE.match(first.text):
        margin = text[first.outer_start : first.start]
        if fence.start(2) < fence.end():
            label = [["language", [first.start + fence.start(2), first.end]]]
        is_closed = len(lines) > 1 and lines[-1].text and not lines[-1].text.strip("`~")
        lines = lines[1:-1] if is_closed else lines[1:]
    filled = [line for line in lines if line.text]
    wraps = len(filled) <= 1 or filled[0].text.startswith(("{", '["', "[{"))
    return ["code", *label, ["wrapped" if wraps else "pre", *_verbatim(text, lines, margin)]]


def _verbatim(text: str, lines: list[Line], margin: str) -> list[Node]:
    """The lines as they are, less the margin of the list or quotation that they stand in."""
    if not margin:
        return [[lines[0].outer_start, lines[-1].end]] if lines else []
    nodes: list[Node] = []
    for line, below in zip(lines, [*lines[1:], None], strict=True):
        has_margin = text.startswith(margin, line.outer_start)
        start = line.outer_start + len(margin) * has_margin
        if not line.text and not has_margin:
            start += len(text[start : line.end]) - len(text[start : line.end].lstrip(" >"))
        nodes.append([start, below.outer_start if below else line.end])
    return nodes
