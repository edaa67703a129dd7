"""A base model does not stop at its answer: it invents the next question, and answers that too."""

import re

from samesay._lazy import regex
from samesay._reading.reasoning import hide_other_reasoning, hide_reasoning

_END_OF_TURN = regex(
    r"(?<!`)(?:<\|(?:endoftext|end_of_text|im_end|eot_id|user)\|>|<\|im_start\|>user"
    r"|<end_of_turn>|</s>\s*+<s>|\[INST\])(?!`)"
)
_LINE_LABEL = regex(
    r"^[ \t]*+(?:#{1,4} |\*\*|\[)?([^\W\d_]{1,12}+(?: [^\W\d_]{1,12}+)?)(?: ?\d{1,3})?"
    r"(?:[:：]|\]$)",
    re.MULTILINE,
)
_INLINE_TURN = regex(r"(?:(?<=\S) Q|(?<=[.!]) ?(?:Question|Human|User)): (?=[^\n?]{1,300}+\?)")
_SPEAKERS = frozenset({"human", "user"})
_QUESTIONS = frozenset({"q", "question", "问题", "问", "frage", "pregunta", "вопрос"})
_OPENERS = frozenset({"problem", "instruction", "input", "passage", "context", "exercise"})
_ANSWERS = frozenset({"a", "answer", "solution", "output", "response", "assistant", "答案", "答"})
_WANTS_TURNS = regex(
    r"\b(?:faqs?|quiz\w*|q ?& ?a|interview|dialog\w*|conversation|transcript|flash ?cards?|script"
    r"|role-?play|(?:write|generate|create|make|give|suggest|ask|list)\b[^.?\n]{0,60}"
    r"\b(?:questions|an? (?:\w+ )?question|problems|exercises|examples))\b",
    re.IGNORECASE,
)
_PROMPT_END = 4000


def own_answer(text: str, prompt: str) -> str:
    """The text up to any invented turn. What is left keeps its positions."""
    text = hide_other_reasoning(text)
    if ":" not in text and "：" not in text and "<" not in text and "[" not in text:
        return text
    visible = hide_reasoning(text)
    start = len(visible) - len(visible.lstrip())
    if stop := _END_OF_TURN.search(text, start + 1):
        is_in_code = visible.count("```", 0, stop.start()) % 2
        visible = visible if is_in_code else visible[: stop.start()]
    return text[: _next_turn(visible, start, prompt[-_PROMPT_END:])]


def _next_turn(text: str, start: int, prompt: str) -> int:
    labels = list(_LINE_LABEL.finditer(text))
    inline = _INLINE_TURN.search(text, start) if "?" in text else None
    if not labels and not inline:
        return len(text)
    given = list(_LINE_LABEL.finditer(prompt))
    names = [label[1].lower() for label in given]
    # A prompt that ends in a bare "Answer:" is a template, which the model may start again.
    is_template = len(given) > 1 and not prompt[given[-1].end() :].strip("* \n")
    if not is_template and _WANTS_TURNS.search(prompt):
        return len(text)
    turns = _SPEAKERS | _QUESTIONS | _OPENERS.intersection(names)
    if is_template and names[0] != names[-1]:
        turns |= {names[0]}
    has_answered = not labels or labels[0].end() <= start or _has_text(text, start, labels[0])
    has_answered = has_answered or labels[0][1].lower() not in turns
    end = inline.start() if inline else len(text)
    for label in labels:
        name = label[1].lower()
        if name not in turns:
            # Until then, the model was only repeating the question.
            has_answered = has_answered or name in _ANSWERS or name in names[-1:]
        elif has_answered and label.start() < end and _is_new(text, label, prompt):
            return label.start()
    return end


def _has_text(text: str, start: int, label: re.Match[str]) -> bool:
    return bool(text[start : label.start()].strip())


def _is_new(text: str, label: re.Match[str], prompt: str) -> bool:
    """Whether the turn is neither quoted from the prompt, nor an example in the answer."""
    said = text[label.end() : label.end() + 200].lstrip("* ").partition("\n")[0].strip()
    before = text[: label.start()].rstrip()
    is_quoted = len(said) > 10 and said in prompt and "\n\n" not in text[len(before) : label.end()]
    return not (is_quoted or before.endswith((":", ":**")) or before.count("```") % 2)
