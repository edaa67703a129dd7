"""The tool calls at the end of an answer's text, as `message_text` writes them."""

from samesay._completions import CALLS_OPENING
from samesay._reading.leaves import json_end, json_leaves
from samesay._reading.spans import Document


def read_calls(text: str, max_depth: int) -> Document | None:
    """The calls are the answer. Any text before them only announces them."""
    start = _start(text, max_depth)
    if start is None:
        return None
    leaves = json_leaves(text, start, len(text), max_depth)
    spans = tuple(leaf.span for leaf in leaves)
    return Document("json", text[start:], spans, spans, leaves)


def without_calls(text: str, max_depth: int) -> str:
    start = _start(text, max_depth)
    return text if start is None else text[:start].removesuffix("\n\n")


def _start(text: str, max_depth: int) -> int | None:
    start = text.rfind(CALLS_OPENING)
    return start if start >= 0 and json_end(text, start, max_depth) == len(text) else None
