"""The result of working that does not mark it, and working that stops before it has one."""

import re
from collections.abc import Sequence

from samesay._reading.final.facts import CONCLUDES, Sentence, bold_answer, quantities, widened
from samesay._reading.final.question import Question
from samesay._reading.spans import Span

_CALCULATION = re.compile(
    r"[\d)}][^\n=≈]{0,24}(?:[=≈]|\\approx| equals| gives) ?\W{0,3}(?:\d|frac)|\b[a-z] ?= ?-?\d"
    r"|\d ?(?:[×÷*+]|\\times|\\div|\\cdot| [-−/x] |times|plus|minus|divided by) ?\W{0,2}\d"
)
_EQUALS = re.compile(r"(?<![<>!=])=(?!=)|≈|\\approx\b")
_CHECK = re.compile(
    r"\W*(?:(?:let's |let me |to |we can |you can |quick |double-|sanity )*(?:check|verif|confirm)"
    r"|note\b|indeed\b|this (?:matches|checks|makes sense|confirms|assumes)|substituting back|if )",
    re.IGNORECASE,
)
_REASON = re.compile(r",? (?:because|since|which|as there|given that|assuming)\b| \((?=[a-z\d])")
_ENDS_WELL = re.compile(
    r"(?:[.!?。！？][\"”')*_]*|\\\]|\$\$|\\\)|[^\w\s\\:：,=+({\[*$-]|\S\*\*|\S\$)$"
)
_ENDS_IN_RESULT = re.compile(
    r"(?:[=≈:]|\b(?:is|are|be|get|gets|gives|equals))\s\W{0,3}\d[\d,./]*(?<=\d)(?: ?[^\W\d]+){0,2}$"
)
_DANGLES = re.compile(
    r"\b(?:the|an?|of|to|and|or|is|are|in|for|by|per|with|we|times|plus|minus|that)$"
)
_LAST_SENTENCES = 6


def has_calculation(text: str) -> bool:
    return bool(_CALCULATION.search(text))


def is_cut_off(visible: str) -> bool:
    """Whether working stops in the middle of a sentence or a formula."""
    text = visible.rstrip()
    line = text.rpartition("\n")[2].strip()
    if text.count("\\[") > text.count("\\]") or text.count("$$") % 2 or line.count("**") % 2:
        return True
    if re.fullmatch(r"#+ .*|\d+\.|(?:\d+\. |- )?\*\*[^\d]*(?:\d+:.*)?\*\*|.*:\*\*", line):
        return True
    if _ENDS_WELL.search(line[-12:]) or (" " not in line and line[-1:].isdigit()):
        return False
    if _DANGLES.search(line[-12:]) or not line[-1:].isalnum():
        return True
    # Some writers end no line with a stop.
    return not _ENDS_IN_RESULT.search(line[-60:]) and bool(re.search(r"[.:]\s", text))


def last_line(visible: str) -> Span:
    text = visible.rstrip()
    start = len(text) - len(text.rpartition("\n")[2].lstrip())
    return Span(text[start:], start, len(text))


def result(sentences: Sequence[Sentence], question: Question) -> Span | None:
    """The value that the working ends on, or that it opens with and then explains."""
    first = sentences[0]
    if len(sentences) > 1 and not has_calculation(first.text):
        opening = bold_answer(first, question)
        if opening and quantities(opening.text) and not CONCLUDES.match(sentences[-1].text):
            return opening
    ending = sentences[-_LAST_SENTENCES:]
    checks = [i for i, sentence in enumerate(ending) if i and _CHECK.match(sentence.text)]
    if checks and not (CONCLUDES.match(ending[-1].text) and checks[-1] < len(ending) - 1):
        ending = ending[: checks[0]]
    for sentence in reversed(ending[-3:]):
        if found := value_in(sentence, question):
            return found
    return None


def value_in(sentence: Sentence, question: Question) -> Span | None:
    """A bold value, the right side of the last equation, or the one value that is news."""
    text = sentence.text
    if (bold := bold_answer(sentence, question)) and any(map(str.isdigit, bold.text)):
        sides = _EQUALS.split(bold.text)
        return Span(sides[-1].strip(), bold.start, bold.end) if len(sides) == 2 else bold
    reason = _REASON.search(text)
    end = reason.start() if reason and quantities(text[: reason.start()]) else len(text)
    end = len(text) if reason and _EQUALS.search(text, end) and reason[0] == " (" else end
    signs = list(_EQUALS.finditer(text, 0, end))
    start = signs[-1].end() if signs else 0
    found = quantities(text, start, end)
    if unknowns := _UNKNOWNS.search(text, 0, end):
        return sentence.part(unknowns.start(), end)
    if signs and (formula := _formula(sentence, start, end)):
        return formula
    new = [each for each in found if not question.has_value(text[each[0] : each[1]])]
    stated = [each for each in found if _STATED.search(text, max(each[0] - 24, 0), each[0])]
    if signs and not re.search(r", (?:so|and|or) ", text[start:end]):
        best = found[:1]
    elif len(new) == 1 or len(found) == 1:
        best = new or found
    else:
        best = [each for each in stated if each in new] or stated or new
        best = best or (found if question.wants == "number" else [])
    if not best:
        return None
    return _formula(sentence, *best[-1], alone=True) or sentence.part(
        *widened(text, best[-1], found)
    )


_UNKNOWNS = re.compile(
    r"\b[a-z](?:_?\d)? ?=[^=,]{1,30}?(?:,? (?:or|and)|,) [a-z](?:_?\d)? ?=(?![^=]*=.*=)"
)
_STATED = re.compile(r"(?:\b(?:is|are|be|was|of|equals)|:)(?: (?:about|approximately))? $")
_BARE_FORMULA = re.compile(
    r"(?:[\d.()^√π²³/*+−-]|\b(?:sqrt|pi|sin|cos|ln|log)\b|(?<![a-zA-Z'’])[b-z](?![a-z])| "
    r"(?=[-+*/] )"
    r"|(?<= [-+*/]) )++"
)
_ALGEBRA = re.compile(
    r"\\(?!text|%|\$|,)[a-z]|[\^√π²³]|sqrt|\d[a-z]\b(?<![msghx])|\b[a-z] ?[-+] ?\d|\dx"
)


def _formula(sentence: Sentence, start: int, end: int, *, alone: bool = False) -> Span | None:
    """A value inside a formula is only a part of the answer."""
    if alone:
        # Outside LaTeX, a formula is a run of signs, figures and lone letters.
        runs = (run.span() for run in _BARE_FORMULA.finditer(sentence.text))
        start, end = next(((a, b) for a, b in runs if a <= start < b), (start, end))
    for first, last in sentence.plain.literals:
        if first <= start < last:
            signs = list(_EQUALS.finditer(sentence.text, first, last))
            start, end = signs[-1].end() if signs else first, last
            break
    part = sentence.part(start, end)
    return part if _ALGEBRA.search(part.text) else None
