"""Final answers that say so: a box, "#### 72", "The answer is ...", an answer tag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading.extract import boxes
from samesay._reading.final.sentence import Sentence, readable
from samesay._reading.spans import Span

_TAGGED = regex(
    r"<(?:final_)?answer>([^<]{1,300})</|<\|begin_of_box\|>([^<]{1,300})<", re.IGNORECASE
)
_MARK = regex(
    r"(?<![^\s:*'\"($])####(?= ?[-$(]?\d(?![.)] )| \S+ *$)"
    r"|\b(?:answer|(?:correct|right|best|my|final) (?:option|choice))"
    r"(?: (?:to|for) [^.:\n]{1,60}?| here)?\**"
    r"(?: (?:is|would be|must be|should be|will be)\b(?:,? (?:therefore|thus|then|indeed|clearly"
    r"|actually|most likely|likely|probably)\b,?)?\**:?| ?:)"
    r"|^[#* ]*+(?:final )?answer\**$"
    r"|(?:答案|正确选项)(?:应该?)?\**(?:[是为][:：]?|[:：])|故选|(?:答え|正解)は|정답은|^答[:：]"
    r"|\b(?:antwort|réponse|respuesta|risposta|resposta|antwoord|ответ)"
    r"(?: (?:finale?|corre\w+))?\**(?: (?:ist|lautet|est|es|è|é|is)\b\**:?| ?:| —)",
    re.IGNORECASE | re.MULTILINE,
)
# Most lines have none of these, and the search for a mark is slow.
_ASCII_SIGN = regex("answer|option|choice|antwo|respuesta|sposta|####")
_SIGN = regex(rf"(?i:{_ASCII_SIGN.pattern}|réponse|ответ)|[答选正정]")
# What may stand between a mark and its answer, and the answer: the rest of the sentence.
_GAP = regex(r"(?:[\s:#>}]|\*\*(?=[\s:])|\\\[|\$\$|```\w*+)*+")
_SENTENCE = regex(
    r"(?:[^.!?。！\n]|[.!?](?![\s*]|$)|(?<=\b[A-Za-e])\.(?= )|(?<=\b[DMS][rt])\.|(?<=\b[ap]\.m)\.)"
    r"{1,300}+(?:[.!]\*\*)?"
)
_NO_ANSWER = regex(
    r"\W*+(?:not (?!enough)|that\b|in the\b|to\b|an? (?:bit|little)\b|given\b|based\b|as follows"
    r"|below\W*$|(?:in)?correct\b|wrong\b|let's|let me|step \d|first,|we \w|it depends)|[\W_]*$",
    re.IGNORECASE,
)
_SUPPOSED = regex(
    r"(?:\b(?:if|whether|assume|suppose|(?<!I )think|(?<!I'd )say)(?: that)? (?:the )?"
    r"|\b(?:long|longer|wrong|common|tempting|intuitive) )$",
    re.IGNORECASE,
)
_OPENS_FORMULA = regex(r"\\[(\[]|\$\$.")
_CLOSING = regex(r"(?:\\[])]|\$\$|(?<=\d)'\**)$")
_ONLY_A_MARK = regex(r"\.?\s++The answer is ")
_BETWEEN_BOXES = regex(r"\}[\s$\\()]*+(?:,|,? ?(?:and|or|\\text\{[ a-z]+\}))[\s$\\()]*+boxed\{")
_MOST_MARKS = 20


class Mark(NamedTuple):
    """`sentence` is None for a box, which holds the answer and nothing else."""

    span: Span
    sentence: Sentence | None = None


def find_marks(raw: str, visible: str) -> list[Mark]:
    """The marked answers in order. `visible` is `raw` with its reasoning and tags as spaces."""
    found = _boxed(visible)
    tags = _TAGGED.finditer(raw) if "<" in raw else ()
    places = [tag.span(tag.lastindex or 0) for tag in tags][-_MOST_MARKS:]
    for mark in list(_marks_in(visible))[-_MOST_MARKS:]:
        gap = _GAP.match(visible, mark.end())
        said = _SENTENCE.match(visible, gap.end()) if gap else None
        is_supposed = _SUPPOSED.search(visible, max(mark.start() - 24, 0), mark.start())
        if said and not _NO_ANSWER.match(said[0]) and not is_supposed:
            places.append(said.span())
    # "Final answer: the answer is 5" is one answer, and so is "The answer is \boxed{5}".
    for start, end in sorted(places, reverse=True):
        said_there = visible[start:end].rstrip()
        if not _OPENS_FORMULA.search(said_there):
            said_there = _CLOSING.sub("", said_there)
        sentence = Sentence(visible, start, start + len(said_there))
        if not any(start <= (other.span.start or 0) < end for other in found):
            found.append(Mark(sentence.whole, sentence))
    found = sorted((m for m in found if m.span.text.strip("*_$ ")), key=lambda m: m.span.start or 0)
    # A string of verdicts with nothing between them answers questions that nobody asked.
    while len(found) > 1 and _ONLY_A_MARK.fullmatch(
        visible, found[-2].span.end or 0, found[-1].span.start or 0
    ):
        found.pop()
    return found


def _marks_in(visible: str) -> Iterator[re.Match[str]]:
    """No mark runs over the end of a line."""
    # In ASCII, lower case keeps the positions, and is searched several times faster.
    sign, text = (_ASCII_SIGN, visible.lower()) if visible.isascii() else (_SIGN, visible)
    end = 0
    while found := sign.search(text, end):
        start, end = text.rfind("\n", 0, found.start()) + 1, text.find("\n", found.end())
        end = len(text) if end < 0 else end
        yield from _MARK.finditer(visible, start, end)


def _boxed(visible: str) -> list[Mark]:
    """Boxes side by side, such as the two roots of an equation, are one answer."""
    spans: list[Span] = []
    for start, end in boxes(visible)[-_MOST_MARKS:]:
        span = Span(readable(visible[start:end]), start, end)
        if spans and _BETWEEN_BOXES.fullmatch(visible, spans[-1].end or 0, start):
            last = spans.pop()
            span = Span(f"{last.text}, {span.text}", last.start, end)
        spans.append(span)
    return [Mark(span) for span in spans]
