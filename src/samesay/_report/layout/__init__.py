"""How an answer is laid out for people: its Markdown, code, reasoning and tool calls.

A layout holds positions and no text. So a view can shade any span of the original string, and
nothing that a model wrote can become markup. It is a list of nodes, each one of:

    [start, end]                      the text between these code points
    [start, end, shown]               an entity or a line break, and what stands for it
    [kind, attributes?, *nodes]       an element; `scripts/layout.js` lists the kinds

The answer is read by the reader that found its claims, so both see the same lists and tables.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

from samesay._completions.reasoning import answer_start
from samesay._errors import RowError
from samesay._lazy import regex
from samesay._reading.blocks import split_lines
from samesay._report.layout.blocks import code_node, markdown_nodes
from samesay._report.layout.calls import call_nodes
from samesay._report.layout.inline import Node
from samesay._results import Result

__all__ = ["Answers", "Node", "layout_of", "shown_text"]

_MAYBE_MARKDOWN = regex(r"[*_`~|\[{<◁]|(?<![^\r\n])[ \t]*+(?:[-+#>=•◦▪‣–]|\$\$|\(?\d{1,3}[.)、．])")


class Answers(NamedTuple):
    """The answers that a page shows of one result."""

    response: str | None
    samples: tuple[str | None, ...]
    trimmed: str | None
    is_code: bool

    @classmethod
    def marked_up(cls, result: Result) -> "Answers | None":
        """None if it is plain at a glance that none needs a layout."""
        decision, is_code = result.decision, result.kind == "code"
        trimmed = decision.text if decision and decision.action == "trim" else None
        texts = filter(None, (result.response, *result.samples))
        if is_code or any(map(_MAYBE_MARKDOWN.search, texts)):
            return cls(result.response, result.samples, trimmed, is_code)
        return None

    def layouts(self) -> dict[str, Any] | None:
        """As the pages' scripts read them. None if all the answers are plain."""
        response, trimmed, *samples = found = [
            layout_of(text, is_code=self.is_code)
            for text in (self.response, self.trimmed, *self.samples)
        ]
        layouts = {"response": response, "trimmed": trimmed, "samples": samples}
        return layouts if any(found) else None


def shown_text(text: str, start: int, end: int) -> str:
    """A span within one block as it reads, without its markup."""
    pieces = (
        shown[0] if shown else text[max(first, start) : min(last, end)]
        for first, last, *shown in _runs(layout_of(text) or [[0, len(text)]])
        if first < end and start < last
    )
    return "".join(pieces)


def _runs(nodes: list[Node]) -> Iterator[Node]:
    for node in nodes:
        if isinstance(node, list):
            yield from [node] if isinstance(node[0], int) else _runs(node)


def layout_of(text: str | None, *, is_code: bool = False) -> list[Node] | None:
    """None for plain text, which is shown as it was written."""
    if not text or not (is_code or _MAYBE_MARKDOWN.search(text)):
        return None
    start = answer_start(text)
    # A blank line in the place of the reasoning keeps every later position.
    answer = "\n".rjust(start) + text[start:] if start else text
    reasoning = text[:start].rstrip()
    try:
        end, calls = call_nodes(answer)
        is_fenced = "```" in answer or "~~~" in answer
        if is_code and answer.strip() and not (calls or is_fenced):
            body = [code_node(answer, list(split_lines(answer, start, end)))]
        else:
            body = markdown_nodes(answer[:end], start)
    except RowError:  # JSON that is nested too deeply to read
        return None
    if not (body or calls or reasoning):
        return None
    if not body and text[start:end].strip():
        body = [["p", [start, end]]]
    return [*([["reasoning", [0, len(reasoning)]]] if reasoning else []), *body, *calls]
