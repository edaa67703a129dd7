"""Reasoning blocks and chat-template tokens, which are no part of an answer."""

import re

_NAMES = r"think|thinking|thought|thoughts|reasoning|scratchpad|reflection|seed:think"
_TAG = re.compile(
    rf"(?<!`)(?:(?P<open><(?:{_NAMES})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis<\|message\|>)"
    rf"|(?P<close></(?:{_NAMES})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>"
    r"|<\|channel\|>final<\|message\|>))(?!`)",
    re.IGNORECASE,
)
_WRAPPER = re.compile(r"(?<!`)(?:</?(?:final_)?answer>|<\|\w{1,30}\|>|</s>\s*\Z|\[/INST\])(?!`)")


def hide_reasoning(text: str) -> str:
    """The text with its reasoning turned to spaces, so that positions stay as they were."""
    if "<" not in text and "[" not in text and "◁" not in text:
        return text
    pieces, position = [], 0
    for start, end in reasoning_spans(text):
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return _WRAPPER.sub(lambda token: " " * len(token[0]), "".join([*pieces, text[position:]]))


def reasoning_spans(text: str) -> list[tuple[int, int]]:
    """Where each block of reasoning starts and ends, with its tags, in order."""
    hidden: list[tuple[int, int]] = []
    opened: int | None = None
    depth = 0
    for tag in _TAG.finditer(text):
        if tag["open"]:
            opened, depth = tag.start() if opened is None else opened, depth + 1
        elif opened is not None and depth > 1:
            depth -= 1
        elif opened is not None:
            hidden.append((opened, tag.end()))
            opened, depth = None, 0
        elif not hidden:
            # The chat template supplied the opening tag.
            hidden.append((0, tag.end()))
        last = tag
    if opened is not None and last["close"]:
        hidden.append((opened, last.end()))
    elif opened is not None and not text[text.rfind("\n", 0, opened) + 1 : opened].strip():
        # The model ran out of tokens. In mid-line the tag is more likely being talked about.
        hidden.append((opened, len(text)))
    return hidden
