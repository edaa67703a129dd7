"""Final answers that say so: a box, "#### 72", "The answer is ...", an answer tag."""

import re

from samesay._reading.extract import boxes
from samesay._reading.inline import plain_text
from samesay._reading.spans import Span

_TAGGED = re.compile(
    r"<(?:final_)?answer>([^<]{1,300})</|<\|begin_of_box\|>([^<]{1,300})<", re.IGNORECASE
)
_MARK = re.compile(
    r"(?:^|(?<=[ :]))####(?= ?[-$(]?\d(?![.)] )| \S+ *$)"
    r"|\b(?:answer|(?:correct|right|best) (?:option|choice))(?: (?:to|for) [^.:\n]{1,60}?"
    r"| here)?\**"
    r"(?: (?:is|would be|must be|should be|will be)\b(?:,? (?:therefore|thus|then|indeed|clearly"
    r"|most likely|likely|probably)\b,?)?\**:?|[ ]?:)"
    r"|^[#* ]*+(?:final )?answer\**$"
    r"|(?:答案|正确选项)(?:应该?)?\**(?:[是为][:：]?|[:：])|故选|(?:答え|正解)は|정답은|^答[:：]"
    r"|\b(?:antwort|réponse|respuesta|risposta|resposta|antwoord|ответ)(?: (?:finale?"
    r"|corre\w+))?\**"
    r"(?: (?:ist|lautet|est|es|è|é|is)\b\**:?| ?:| —)",
    re.IGNORECASE | re.MULTILINE,
)
# What may stand between a mark and its answer, and the answer: the rest of the sentence.
_GAP = re.compile(r"(?:[\s:#]|\*\*(?=[\s:])|\\\[|\$\$)*+")
_SENTENCE = re.compile(
    r"(?:[^.!?。！\n]|[.!?](?![\s*]|$)|(?<=\b[A-Z])\.(?= )|(?<=\b[DMS][rt])\.|"
    r"(?<=\b[ap]\.m)\.){1,300}+"
    r"(?:[.!]\*\*)?"
)
_NO_ANSWER = re.compile(
    r"\W*(?:not\b|that\b|in the\b|to\b|an? (?:bit|little)\b|given\b|based\b|as follows|below"
    r"|correct"
    r"|wrong|incorrect|let's|let me|step \d|first,|we \w)|\W*$",
    re.IGNORECASE,
)
_SUPPOSED = re.compile(
    r"\b(?:if|whether|think|assume|suppose|say|long|longer)(?: that)? (?:the )?$", re.I
)
_CLOSING_MARKUP = re.compile(r"\s*(?:\\\]|\$\$)$")
_TEXT_COMMAND = re.compile(r"\\(?:text|textbf|mathrm|mathbf|mbox)\s*\{([^{}]*)\}")
_SPACING = re.compile(r"\\[,;: ]|~")
_MOST_MARKS = 20


def marked(raw: str, visible: str) -> list[Span]:
    """The marked answers in order. `visible` is `raw` with its reasoning and tags as spaces."""
    found = [Span(readable(visible[a:b]), a, b) for a, b in boxes(visible)[-_MOST_MARKS:]]
    tags = (tag.span(tag.lastindex or 0) for tag in _TAGGED.finditer(raw)) if "<" in raw else ()
    pieces = list(tags)[-_MOST_MARKS:]
    for mark in list(_MARK.finditer(visible))[-_MOST_MARKS:]:
        gap = _GAP.match(visible, mark.end())
        said = _SENTENCE.match(visible, gap.end()) if gap else None
        before = visible[max(mark.start() - 24, 0) : mark.start()]
        if said and not _NO_ANSWER.match(said[0]) and not _SUPPOSED.search(before):
            pieces.append(said.span())
    # "Final answer: the answer is 5" is one answer, and so is "The answer is \boxed{5}".
    for start, end in sorted(pieces, reverse=True):
        is_new = not any(start <= (other.start or 0) < end for other in found)
        if is_new and (span := plain_span(visible, start, end)):
            found.append(span)
    return sorted((span for span in found if span.text), key=lambda span: span.start or 0)


def plain_span(source: str, start: int, end: int) -> Span | None:
    part = _CLOSING_MARKUP.sub("", source[start:end].rstrip())
    end = start + len(part)
    start = end - len(part.lstrip())
    text = readable(plain_text(source, start, end).text.replace("**", "")).rstrip(".。")
    return Span(text, start, end) if text else None


def readable(formula: str) -> str:
    """Without the LaTeX that only sets type."""
    if "\\" not in formula and "{" not in formula:
        return formula.strip()
    text = _SPACING.sub(" ", _TEXT_COMMAND.sub(r" \1 ", formula.replace("\\\\", "\0")))
    for written, meant in (("{,}", ","), ("\\!", ""), ("\\$", "$"), ("\\%", "%"), ("\0", "\\\\")):
        text = text.replace(written, meant)
    return " ".join(text.replace("\\dfrac", "\\frac").replace("\\tfrac", "\\frac").split())
