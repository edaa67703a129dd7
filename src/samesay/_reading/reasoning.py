"""Reasoning blocks and chat-template tokens, which are no part of an answer."""

import re
from functools import lru_cache

from samesay._completions.reasoning import hide_other_reasoning, reasoning_spans

__all__ = ["hide_other_reasoning", "hide_reasoning"]

_WRAPPER = re.compile(r"(?<!`)(?:</?(?:final_)?answer>|<\|\w{1,30}\|>|</s>\s*\Z|\[/INST\])(?!`)")


# Several readers ask for each answer of a row in turn.
@lru_cache(maxsize=32)
def hide_reasoning(text: str) -> str:
    """The text with its reasoning turned to spaces, so that positions stay as they were."""
    if "<" not in text and "[" not in text and "◁" not in text:
        return text
    pieces, position = [], 0
    for start, end in reasoning_spans(text):
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return _WRAPPER.sub(lambda token: " " * len(token[0]), "".join([*pieces, text[position:]]))
