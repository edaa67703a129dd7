"""An answer's blocks with their places under headings, and the statements in each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading.blocks import Block
from samesay._reading.chatter import PLAIN_ANSWER, Remark, classify
from samesay._reading.inline import Plain, plain_text
from samesay._reading.spans import Span

_BOLD_LINE = regex(r"(\*\*|__)[^*_]{1,100}\1:?")
_AWAITS_ANSWER = regex(r"\b(?:is|was|are|were|answer):$", re.IGNORECASE)
PRESENTING = regex(
    r"(?:here(?:['’]s| is| are)|below (?:is|are)|the following (?:is|are)|these are)"
    r" (?:an? |the |some |\d+ |a few )?(?:(?:\w+ ){0,2}(?:overview|summary|list|bio|biography"
    r"|breakdown|facts|information|details|points|answers?|table|comparison|methods?|ways?|tips"
    r"|steps|guide|examples?|instructions)\b(?: (?:of|about|on|for) )?)?",
    re.IGNORECASE,
)
BOLD_HEADING_LEVEL = 7


class Statement(NamedTuple):
    """One sentence. `whole` and `clauses` stand alone, but for the headings and the `label`."""

    written: Span  # as plain text, without the label
    said: str  # with the label, and without any preamble or disclaimer
    whole: Span
    clauses: tuple[Span, ...]
    remark: Remark
    sentence: Span  # `whole` with its label or heading
    claims: tuple[Span, ...]  # `clauses` with theirs
    label: str = ""
    person: str | None = None  # who "he" or "she" is at this point


def verbatim(text: str, start: int, end: int) -> Statement:
    whole = Span(text, start, end)
    return Statement(whole, text, whole, (whole,), PLAIN_ANSWER, whole, (whole,))


@dataclass(eq=False)
class Node:
    """`title` is what a heading, a lead-in or a row's first cell gives to the nodes under it."""

    block: Block
    plain: Plain
    parent: "Node | None" = None
    title: str = ""
    context: tuple[str, ...] = ()
    statements: list[Statement] = field(default_factory=list)
    is_lead_in: bool = False
    lead: Statement | None = None  # a last sentence such as "Her books include:"
    # Where a title or label is part of a claim: that claim's span, and what to show without it.
    safe_title: Span | None = None

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


def content_of(source: str, block: Block) -> Plain:
    start, end = block.start, block.end
    if block.kind in ("code", "math"):
        return Plain(source[start:end], range(start, end), range(start + 1, end + 1))
    return plain_text(source, start, end)


def promote_bold_lines(source: str, nodes: list[Node], question: str) -> None:
    """A bold line is a heading, unless it is the answer itself, with an explanation below."""
    bold = [
        i
        for i, node in enumerate(nodes[:-1])
        if node.block.kind == "text"
        and _BOLD_LINE.fullmatch(source, node.block.start, node.block.end)
        and not node.plain.text.endswith((".", "!"))
        and ": " not in node.plain.text
    ]
    if len(bold) == 1 and _is_framed_answer(nodes, bold[0]):
        bold = []
    for i in bold:
        text, below = nodes[i].plain.text, nodes[i + 1]
        is_echoed = text in question or text in below.plain.text or text.endswith(":")
        if i or len(bold) > 1 or is_echoed or below.block.kind != "text":
            nodes[i].block.kind, nodes[i].block.depth = "heading", BOLD_HEADING_LEVEL
    # A heading with nothing under it is all that the answer has to say.
    if all(node.block.kind == "heading" for node in nodes):
        for node in nodes:
            node.block.kind, node.block.depth = "text", 0


def _is_framed_answer(nodes: list[Node], position: int) -> bool:
    """Whether a bold line follows "The capital is:", or has only a sign-off below it."""
    line, below = nodes[position : position + 2]
    if position == 0 or below.block.kind != "text" or line.plain.text.endswith(":"):
        return False
    is_signed_off = below is nodes[-1] and classify(below.plain.text).role == "courtesy"
    return is_signed_off or bool(_AWAITS_ANSWER.search(nodes[position - 1].plain.text[-10:]))


def arrange(nodes: list[Node]) -> None:
    headings: list[Node] = []
    items: list[Node] = []
    lead_in: Node | None = None
    previous: Node | None = None
    for node in nodes:
        kind, depth = node.block.kind, node.block.depth
        if kind == "heading":
            if previous and previous.block.kind == "text" and previous.plain.text.endswith(":"):
                previous.is_lead_in = True
            while headings and headings[-1].block.depth >= depth:
                headings.pop()
            node.parent = headings[-1] if headings else None
            headings.append(node)
            items, lead_in = [], None
            previous = node
            continue
        indent = 0 if kind in ("header", "cell") else depth
        while items and items[-1].block.depth + (kind == "item") >= indent:
            items.pop()
        introduces = (
            previous and previous.block.kind == "text" and previous.plain.text.endswith((":", "："))
        )
        if introduces and previous and not items:
            lead_in, previous.is_lead_in = previous, True
        elif kind == "text" and not items:
            lead_in = None
        node.parent = items[-1] if items else lead_in or (headings[-1] if headings else None)
        if kind == "item" and len(items) < 20:
            items.append(node)
        if kind == "text" and node.parent is lead_in and lead_in and node.plain.text.endswith(":"):
            node.parent = headings[-1] if headings else None
        previous = node
    _arrange_tables(nodes)


def _arrange_tables(nodes: list[Node]) -> None:
    """A cell goes under the first cell of its row, and takes its column's name as its label."""
    columns: dict[int, str] = {}
    first: Node | None = None
    for node in nodes:
        kind, column = node.block.kind, node.block.depth
        if kind == "header":
            columns = {column: node.plain.text} if column == 0 else columns
            columns[column] = node.plain.text
        elif kind == "cell" and (column == 0 or first is None):
            first = node
        elif kind == "cell":
            node.parent, node.title = first, columns.get(column, "")
