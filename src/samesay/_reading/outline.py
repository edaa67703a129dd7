"""An answer's blocks with their places under headings, and the statements in each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from samesay._reading.blocks import Block, blocks_of
from samesay._reading.chatter import classify
from samesay._reading.clauses import capitalised
from samesay._reading.grammar import parse_sentence
from samesay._reading.inline import Plain, plain_text
from samesay._reading.referents import Referents
from samesay._reading.sentences import masked
from samesay._reading.spans import Span
from samesay._reading.statements import GENERIC_HEADING, LABEL, Statement, statements_of, verbatim

_BOLD_LINE = re.compile(r"(\*\*|__)[^*_]{1,100}\1:?")
_AWAITS_ANSWER = re.compile(r"\b(?:is|was|are|were|answer):$", re.IGNORECASE)
_NUMBERING = re.compile(r"^(?:\d{1,2}[.)]|Step \d+[:.]|[^\w\"“(]+) *")
_PRESENTING = re.compile(
    r"(?:here(?:['’]s| is| are)|below (?:is|are)|the following (?:is|are)|these are)"
    r" (?:an? |the |some |\d+ |a few )?(?:(?:\w+ ){0,2}(?:overview|summary|list|bio|biography"
    r"|breakdown|facts|information|details|points|answers?|table|comparison|methods?|ways?|tips"
    r"|steps|guide|examples?|instructions)\b(?: (?:of|about|on|for) )?)?",
    re.IGNORECASE,
)
_ENDS_WITH_VERB = re.compile(
    r"\b(?:includes?|included|including|are|is|were|was|as|to|of|for|by|in)$"
)
_LONGEST_LABEL = 100
_MOST_LABELS = 3
_BOLD_HEADING_LEVEL = 7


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

    def ancestors(self) -> Iterator["Node"]:
        node = self.parent
        while node:
            yield node
            node = node.parent


def outline(source: str, question: str, max_depth: int) -> list[Node]:
    nodes = [Node(block, _content(source, block)) for block in blocks_of(source, max_depth)]
    _promote_bold_lines(source, nodes, question)
    _arrange(nodes)
    referents = Referents(source, question)
    parents = {node.parent for node in nodes}
    for node in nodes:
        _read(node, referents, node in parents)
    return nodes


def _content(source: str, block: Block) -> Plain:
    start, end = block.start, block.end
    if block.kind in ("code", "math"):
        return Plain(source[start:end], range(start, end), range(start + 1, end + 1))
    return plain_text(source, start, end)


def _promote_bold_lines(source: str, nodes: list[Node], question: str) -> None:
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
            nodes[i].block.kind, nodes[i].block.depth = "heading", _BOLD_HEADING_LEVEL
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


def _arrange(nodes: list[Node]) -> None:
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
            sentence=in_context(node, statement, statement.whole),
            claims=tuple(in_context(node, statement, clause) for clause in statement.clauses),
        )
        for statement in statements_of(node.plain, referents, kind == "item")
    ]
    if text.endswith((":", "：")) and node.statements:
        last = node.statements[-1]
        introduces = node.is_lead_in or is_parent or _PRESENTING.match(last.said)
        if introduces and last.remark.role != "refusal":
            node.lead = node.statements.pop()
            node.title = _as_title(last.whole.text) if last.remark.role != "courtesy" else ""
    elif is_parent and node.statements:
        node.title = node.statements[0].label


def in_context(node: Node, statement: Statement, span: Span) -> Span:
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
    label = LABEL.match(node.plain.text) if is_short else None
    if not (is_listed or completes or (label and not GENERIC_HEADING.fullmatch(label[1]))):
        return ()
    titles = [above.title for above in node.ancestors() if above.title][::-1]
    if node.block.kind == "cell" and node.title:
        titles.append(node.title[:_LONGEST_LABEL])
    return tuple(
        titles if len(titles) <= _MOST_LABELS else [titles[0], *titles[1 - _MOST_LABELS :]]
    )


def _is_label(node: Node) -> bool:
    text = node.plain.text
    is_short = text.count(" ") < 8 and not text.endswith((".", "。")) and not LABEL.match(text)
    parse = parse_sentence(masked(node.plain), 0) if is_short else None
    # In "Lifestyle changes" the last word is no verb.
    return is_short and (parse is None or " " not in text[parse.verb :])


def _as_title(text: str) -> str:
    presenting = _PRESENTING.match(text)
    title = _NUMBERING.sub("", text[presenting.end() if presenting else 0 :]).rstrip(":： ")
    title = re.sub(r",? (?:as follows|the following)$", "", title)
    if len(title) > 2 * _LONGEST_LABEL:
        title = title[-2 * _LONGEST_LABEL :].partition(" ")[2]
    if GENERIC_HEADING.fullmatch(title) or title in ("him", "her", "it", "them"):
        return ""
    return capitalised(title) if presenting else title
