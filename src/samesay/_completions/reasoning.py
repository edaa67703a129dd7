"""Where a model's reasoning stands in the text of its reply."""

import re

_NAMES = r"think|thinking|thought|thoughts|reasoning|scratchpad|reflection|seed:think"
_TAG = re.compile(
    rf"(?<!`)(?:(?P<open><(?:{_NAMES})>|\[THINK\]|◁think▷|<\|begin_of_thought\|>"
    r"|<\|channel\|>analysis<\|message\|>)"
    rf"|(?P<close></(?:{_NAMES})>|\[/THINK\]|◁/think▷|<\|end_of_thought\|>"
    r"|<\|channel\|>final<\|message\|>))(?!`)",
    re.IGNORECASE,
)
# `in` is twenty times as quick as a search, and rules out most texts.
_SIGNS_OF_OTHER = ("<", "[", "assistant", "analysis", "hinking", "hought")
_MAYBE_OTHER = re.compile(r"[<\[]|assistant[fc]|analysis[A-Z]|[Tt]h(?:inking|ought)")
_OTHER_NAMES = r"analysis|reason|rationale|(?:inner|internal)[_ ]\w{1,12}|\w{1,12}:?think(?:ing)?"
# Each is tried from the start of the text alone, so its time is linear.
_OTHER_FORMS = tuple(
    re.compile(pattern, re.DOTALL)
    for pattern in (
        # gpt-oss, where the server has stripped its special tokens.
        r"\A\s*+(?:(?:assistant)?(?:analysis|commentary).*assistant ?final|.*assistantfinal"
        r"|(?:assistant)?analysis[A-Z][a-z ].*)",
        r"\A\s*+(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>",
        rf"\A\s*+<((?i:{_OTHER_NAMES}))>.*?(?:</\1>|\Z)",
        r"\A\s*+<(think|thinking|details)\b(?=[^>]{0,200}(?i:think|thought|reason|time|dur))"
        r" [^>]{1,200}>.*?(?:</\1>|\Z)",
        r"\A\s*+(?:<\|(?:START_THINKING|inner_prefix|think|thinking|startofthought)\|>"
        r"|<\|channel>thought|<unused94>).*?(?:<\|(?:END_THINKING|inner_suffix|/think|/thinking"
        r"|endofthought)\|>|<channel\|>|<unused95>|\Z)",
        r"\A\s*+(?:```(?:think|thinking|thought|reasoning)\n.*?\n```"
        r"|Thinking\.\.\.\n.*?\.\.\.done thinking\."
        r"|Here is my thought process:.*?Here is my response:"
        r"|#+ Thinking\n.*?\n#+ Final Response)",
        r"\A.*\[BEGIN FINAL RESPONSE\]",
        r"\[END FINAL RESPONSE\]",
    )
)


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


def hide_other_reasoning(text: str) -> str:
    """Turns to spaces the forms of reasoning that recipe 1, and so `hide_reasoning`, leaves."""
    if not (any(sign in text for sign in _SIGNS_OF_OTHER) and _MAYBE_OTHER.search(text)):
        return text
    for pattern in _OTHER_FORMS:
        text = pattern.sub(lambda found: " " * len(found[0]), text)
    return text


def answer_start(text: str, *, cut_off: bool = False) -> int:
    """Where the reasoning before the answer ends. Any within the answer is left to scoring."""
    visible = hide_other_reasoning(text)
    # The rarer forms may be what the user asked for, if the model ended with nothing after them.
    visible = visible if cut_off or visible.strip() else text
    position = 0 if visible == text else len(text) - len(visible.lstrip())
    for start, end in reasoning_spans(visible):
        if visible[position:start].strip():
            break
        position = len(text) - len(visible[end:].lstrip())
    return position
