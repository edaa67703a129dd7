"""Reads an answer as release 0.1.0 did. Its output must never change."""

import re
from collections.abc import Iterator

from samesay._reading.blocks import (
    FENCE,
    HEADING,
    MARKER,
    MATH_ENDS,
    MOST_JSON_ATTEMPTS,
    PROSE_FENCES,
    Block,
    Kind,
    Line,
    is_bare_code,
    is_underlined,
    is_wrapped,
    split_lines,
)
from samesay._reading.calls import without_calls
from samesay._reading.chatter import classify, is_title
from samesay._reading.clauses import Piece, Split, capitalised, split_sentence
from samesay._reading.document import read_with
from samesay._reading.grammar import parse_sentence
from samesay._reading.inline import Plain
from samesay._reading.leaves import json_end
from samesay._reading.outline import (
    PRESENTING,
    Node,
    Statement,
    arrange,
    content_of,
    promote_bold_lines,
    verbatim,
)
from samesay._reading.referents import Referents
from samesay._reading.sentences import masked, sentence_ranges
from samesay._reading.spans import Document, Span

_RULE = re.compile(r"([-*_=])(?: ?\1){2,}+$")
_DIVIDER = re.compile(r"(?=.*\|)\|?(?:\s*+:?-++:?\s*+(?:\||$))++$")
_CELL = re.compile(r"(?:\\.|`[^`|]{0,80}\|[^`]{0,80}`|[^|])++")
_LABEL = re.compile(r"([^:：.!?]{1,60})(?:: |：| [-–—] (?=[A-Z]))(?=\S)")
_GENERIC_HEADING = re.compile(
    r"(?:(?:key|main|quick|basic|brief|final|short|some|the|general|important) )*"
    r"(?:overview|summary|introduction|conclusion|facts|details|points|answer|information|notes?"
    r"|background|biography|solution|explanation|response|steps|what i (?:know|found))",
    re.IGNORECASE,
)
_ASSENT = ("Sure! ", "Certainly! ", "Absolutely! ")
_LONGEST_TITLE = 12
_NUMBERING = re.compile(r"^(?:\d{1,2}[.)]|Step \d+[:.]|[^\w\"“(]+) *")
_ENDS_WITH_VERB = re.compile(
    r"\b(?:includes?|included|including|are|is|were|was|as|to|of|for|by|in)$"
)
_LONGEST_LABEL = 100
_MOST_LABELS = 3


def read_answer(text: str, question: str = "", max_depth: int = 64) -> Document:
    """The `question` only tells what a leading "it" or "she" stands for."""
    return read_with(outline, without_calls(text, max_depth), question, max_depth)


def outline(source: str, question: str, max_depth: int) -> list[Node]:
    nodes = [Node(block, content_of(source, block)) for block in _blocks_of(source, max_depth)]
    promote_bold_lines(source, nodes, question)
    arrange(nodes)
    referents = Referents(source, question)
    parents = {node.parent for node in nodes}
    for node in nodes:
        _read(node, referents, node in parents)
    return nodes


def _blocks_of(source: str, max_depth: int) -> list[Block]:
    lines = list(split_lines(source, 0, len(source)))
    filled = [line for line in lines if line.text]
    if is_bare_code(filled):
        first, last = filled[0], filled[-1]
        return [Block("code", first.start, last.end, first.outer_start, last.end)]
    return _Scanner(source, lines, max_depth).scan()


class _Scanner:
    """Each `_take_*` reads from line `i` and gives the next line, or None if not its kind."""

    def __init__(self, source: str, lines: list[Line], max_depth: int) -> None:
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
        fence = FENCE.match(self.lines[i].text)
        if not fence:
            return None
        if fence[2].lower() in PROSE_FENCES or (self.in_prose_fence and not fence[2]):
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
        closer = MATH_ENDS.get(self.lines[i].text)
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
        if line.text[0] not in "{[" or self.json_failures >= MOST_JSON_ATTEMPTS:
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

    def _add_cells(self, kind: Kind, line: Line, outer_end: int) -> None:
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
            if follows and follows.kind == "text" and is_underlined(follows, line):
                follows.kind, follows.outer_end = "heading", line.end
                follows.depth = 1 if line.text[0] == "=" else 2
        elif heading := HEADING.match(line.text):
            block = line.block("heading", heading.end(), len(heading[1]))
            if line.text.endswith(" " + heading[1]) and len(line.text) > 2 * heading.end():
                block.end -= len(heading[1]) + 1
            self.blocks.append(block)
        elif (marker := MARKER.match(line.text)) and (last or int(marker[1] or 1) <= 1):
            self.blocks.append(line.block("item", marker.end()))
        elif follows and follows.kind in ("text", "item") and above and is_wrapped(above, line):
            follows.end = follows.outer_end = line.end
        else:
            self.blocks.append(line.block("text"))
        return i + 1


def _read(node: Node, referents: Referents, has_children: bool) -> None:
    kind, text = node.block.kind, node.plain.text.strip()
    if kind == "header" or not text:
        return
    if kind in ("code", "math"):
        node.statements.append(verbatim(text, node.block.start, node.block.end))
        return
    node.context = _context(node)
    is_parent = has_children and kind == "item"
    if kind == "heading" or (has_children and kind == "cell") or (is_parent and _is_label(node)):
        node.title = _as_title(text)
        if node.title and kind == "heading" and node.parent is None:
            referents.introduce(node.title)
        return
    above = node.parent
    referents.focus(above.title if above and not above.is_lead_in else "")
    if kind == "cell" and not text.strip("-–— "):
        return
    node.statements = [
        statement._replace(
            sentence=_in_context(node, statement, statement.whole),
            claims=tuple(_in_context(node, statement, clause) for clause in statement.clauses),
        )
        for statement in _statements_of(node.plain, referents, kind == "item")
    ]
    if text.endswith((":", "：")) and node.statements:
        last = node.statements[-1]
        introduces = node.is_lead_in or is_parent or PRESENTING.match(last.said)
        if introduces and last.remark.role != "refusal":
            node.lead = node.statements.pop()
            node.title = _as_title(last.whole.text) if last.remark.role != "courtesy" else ""
    elif is_parent and node.statements:
        node.title = node.statements[0].label


def _in_context(node: Node, statement: Statement, span: Span) -> Span:
    """The span with the headings above it, and its own label, in front."""
    titles = [title for title in node.context if title.lower() not in span.text.lower()]
    text = span.text
    if statement.label and not text.startswith(statement.label):
        text = f"{statement.label}: {text}"
    if titles:
        joint = " " if _ENDS_WITH_VERB.search(titles[-1]) else ", " if statement.label else ": "
        text = ", ".join(titles[-1:] if joint == " " else titles) + joint + text
    return span if text is span.text else Span(text, span.start, span.end)


def _context(node: Node) -> tuple[str, ...]:
    """Prose needs no heading to make sense; a list item, a cell or a "Label: value" line does."""
    parent = node.parent
    is_listed = node.block.kind in ("item", "cell") or (parent and parent.block.kind == "item")
    is_short = len(node.plain.text) < _LONGEST_LABEL
    completes = parent and parent.is_lead_in and is_short and not parse_sentence(node.plain.text, 0)
    label = _LABEL.match(node.plain.text) if is_short else None
    if not (is_listed or completes or (label and not _GENERIC_HEADING.fullmatch(label[1]))):
        return ()
    titles = [above.title for above in node.ancestors() if above.title][::-1]
    if node.block.kind == "cell" and node.title:
        titles.append(node.title[:_LONGEST_LABEL])
    return tuple(
        titles if len(titles) <= _MOST_LABELS else [titles[0], *titles[1 - _MOST_LABELS :]]
    )


def _is_label(node: Node) -> bool:
    text = node.plain.text
    is_short = text.count(" ") < 8 and not text.endswith((".", "。")) and not _LABEL.match(text)
    parse = parse_sentence(masked(node.plain), 0) if is_short else None
    # In "Lifestyle changes" the last word is no verb.
    return is_short and (parse is None or " " not in text[parse.verb :])


def _as_title(text: str) -> str:
    presenting = PRESENTING.match(text)
    title = _NUMBERING.sub("", text[presenting.end() if presenting else 0 :]).rstrip(":： ")
    title = re.sub(r",? (?:as follows|the following)$", "", title)
    if len(title) > 2 * _LONGEST_LABEL:
        title = title[-2 * _LONGEST_LABEL :].partition(" ")[2]
    if _GENERIC_HEADING.fullmatch(title) or title in ("him", "her", "it", "them"):
        return ""
    return capitalised(title) if presenting else title


def _statements_of(plain: Plain, referents: Referents, is_item: bool) -> Iterator[Statement]:
    text, mask = plain.text, masked(plain)
    is_one_title = text.count(" ") < _LONGEST_TITLE and is_title(text) and ". " not in text
    is_one_title = is_one_title and not text.startswith(_ASSENT)
    ranges = [(0, len(text.rstrip()))] if is_one_title else sentence_ranges(plain)
    label = ""
    for number, (first, last) in enumerate(ranges):
        remark = classify(text[first:last])
        start = body = first + remark.start
        if number == 0 and (found := _label(plain, mask, start, last, is_item)):
            label, first = text[start : found.end(1)], found.end()
            remark = classify(text[first:last])
            body = first + remark.start
            if _GENERIC_HEADING.fullmatch(label):
                label, start = "", body
            referents.focus(label)
        end = last - remark.tail
        if remark.role in ("answer", "aside") and not is_one_title:
            split = split_sentence(text[body:end], mask[body:end], referents)
        else:
            split = Split(text[body:end], [Piece(text[body:end], 0, end - body)])
        # What follows a preamble begins the sentence now.
        shown = capitalised if remark.start else str
        clauses = tuple(
            Span(
                shown(piece.text),
                plain.starts[body + piece.start if piece.start else start],
                plain.ends[body + piece.end - 1],
            )
            for piece in split.pieces
        )
        whole = clauses[0]
        if len(clauses) > 1:
            whole = Span(shown(split.whole), whole.start, clauses[-1].end)
        written = Span(text[first:last], plain.starts[first], plain.ends[last - 1])
        said = shown(text[start:end])
        yield Statement(
            written, said, whole, clauses, remark, whole, clauses, label, referents.person
        )


def _label(plain: Plain, mask: str, start: int, end: int, is_item: bool) -> re.Match[str] | None:
    """The "Opened" of "Opened: 1958"; not the start of "It has three parts: a, b and c"."""
    found = _LABEL.match(mask, start, end)
    if found is None or found[1].count(" ") > 5 or parse_sentence(found[1] + " x", 0):
        return None
    is_marked = is_item or plain.starts[0] < plain.ends[0] - 1
    return found if is_marked or _GENERIC_HEADING.fullmatch(found[1]) else None
