"""Writes what is left of an answer as Markdown, keeping its own markup where that is safe."""

import re
import textwrap
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import groupby, takewhile

from samesay._reading.inline import plain_text
from samesay._reading.outline import Node
from samesay._reading.spans import Span

_SPECIAL = re.compile(r"[*_`$~]")
_BLOCK_START = re.compile(r"\A(?:(?=#+ |[-+*] |>)|\d{1,3}(?=[.)] ))")
_BARE_BAR = re.compile(r"(?<!\\)\|")


def escaped(text: str) -> str:
    """Markdown that reads as `text`."""
    if plain_text(text, 0, len(text)).text != text:
        text = _SPECIAL.sub(r"\\\g<0>", text)
    return _BLOCK_START.sub(r"\g<0>\\", text)


def with_markup(source: str, node: Node, piece: Span) -> str:
    """The piece's text, with the emphasis, links and code marks that it had in the source."""
    plain = node.plain
    stop = min(bisect_left(plain.ends, piece.end or 0) + 1, len(plain.text))
    tail = "" if plain.text.endswith(piece.text[-1:], 0, stop) else piece.text[-1:]
    text = piece.text.removesuffix(tail)
    before = plain.text[max(0, stop - len(text)) : stop]
    shared = len(list(takewhile(bool, map(str.__eq__, reversed(text), reversed(before)))))
    if shared:
        raw = source[plain.starts[stop - shared] : plain.ends[stop - 1]]
        marked = text[: len(text) - shared] + re.sub(r"[\r\n][>\s]*", " ", raw) + tail
        # A cut through emphasis or a link would leave half of its marks.
        if plain_text(marked, 0, len(marked)).text == piece.text:
            return _BLOCK_START.sub(r"\g<0>\\", marked)
    return escaped(piece.text)


def write_nodes(
    source: str, nodes: Sequence[Node], bodies: Mapping[Node, str], leads: Mapping[Node, str]
) -> str:
    """A heading, a lead-in or a table stays only while something is left under it."""
    needed = {above for node in nodes if bodies[node] for above in node.ancestors()}
    indents: dict[Node | None, str] = {None: ""}
    parts: list[str] = []
    header, last_kind = "", ""
    for _, group in groupby(nodes, key=lambda node: node.block.outer_start):
        line = list(group)
        node, block = line[0], line[0].block
        indent = indents[node] = indents.get(node.parent, "")
        outer = source[block.outer_start : block.outer_end]
        if block.kind == "header":
            header, last_kind = outer, last_kind.replace("cell", "")
            continue
        if block.kind == "cell":
            text = _row(source, line, bodies) if any(bodies[cell] for cell in line) else ""
            if text and header:
                text, header = "\n".join([*map(str.strip, header.splitlines()), text]), ""
        elif block.kind in ("code", "math"):
            lines = "\n".join(outer.splitlines())
            text = textwrap.indent(textwrap.dedent(lines), indent) if bodies[node] else ""
        elif block.kind == "heading":
            text = outer.strip() if node in needed else ""
        elif text := _prose(source, node, bodies[node], leads.get(node, ""), node in needed):
            marker = source[block.outer_start : block.start].lstrip().lstrip("\ufeff")
            text = indent + marker + text
            indents[node] = indent + " " * len(marker) if block.kind == "item" else indent
        if text:
            is_tight = block.kind == last_kind and block.kind in ("item", "cell")
            parts += ["\n" if is_tight else "\n\n", text]
            last_kind = block.kind
    return "".join(parts[1:])


def _prose(source: str, node: Node, body: str, lead: str, is_needed: bool) -> str:
    if is_needed and not node.statements and not node.lead:
        return source[node.block.start : node.block.end]
    text = " ".join(filter(None, [body, lead if is_needed else ""]))
    first = node.statements[0] if node.statements else node.lead
    if first is None or not first.label or not (text or is_needed):
        return text
    stop = node.plain.text.find(first.label) + len(first.label)
    stop += node.plain.text.startswith(":", stop)
    label = Span(f"{first.label}:", None, node.plain.ends[stop - 1])
    return f"{with_markup(source, node, label)} {text}".rstrip()


def _row(source: str, cells: Sequence[Node], bodies: Mapping[Node, str]) -> str:
    """Cells that made no claim, such as the row's name, stay as they were."""
    texts = [
        _prose(source, cell, _BARE_BAR.sub(r"\\|", bodies[cell]), "", is_needed=not cell.statements)
        for cell in cells
    ]
    return f"| {' | '.join(texts)} |"
