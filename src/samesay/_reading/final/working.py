"""The result of working that does not mark it, and working that stops before it has one."""

import re
from collections.abc import Sequence

from samesay._lazy import regex
from samesay._reading.final.question import Question
from samesay._reading.final.sentence import CONCLUDES, Sentence
from samesay._reading.spans import Span

_CALCULATION = regex(
    r"(?:[=≈]|\\approx|\d equals|\d gives) ?\W{0,3}(?:\d|frac|sqrt)"
    r"|\d ?(?:[×÷*+]|\\times|\\div|\\cdot| [-−/x] |times|plus|minus|divided by) ?\W{0,2}\d"
)
_EQUALS = regex(r"(?<![<>!=])=(?!=)|≈|\\approx\b")
_CHECK = regex(
    r"\W*+(?:(?:let's |let me |let us |to |we can |you can |quick |double-|sanity )*+(?:check|verif"
    r"|confirm)|note\b|indeed\b|this (?:matches|checks|makes sense|confirms|assumes)|if |tip\b"
    r"|(?:substituting|plugging) (?:\w+ )?back|for (?:comparison|reference))",
    re.IGNORECASE,
)
_REASON = regex(
    r",? (?:because|since|which|as there|given that|assuming)\b|: (?=[^=]*$)| \((?=[a-z\d])"
)
_OPENING_VALUE = regex(r"\s*+\W{0,3}\d[\d,./]*+%?(?:(?<=\.)|!| [–—-]) (?=[A-Z])")
_BOLD_RESULT = regex(r"[^\s=≈:\d]*+\d[^\s=≈:]*+(?: [^\s=≈]+){0,2}")
_PLANS = regex(r"(?:to|first|let|we|step|given|start|\w+ing|find|calculate)\b", re.IGNORECASE)
_NEXT_CLAUSE = regex(r", (?:so|and|or|it|he|she|they|we|you|the|there)\b|，")
_STATED = regex(r"(?:\b(?:is|are|be|was|of|equals)|:)(?: (?:about|approximately))? $")
_UNKNOWNS = regex(
    r"\b[a-z](?:_?\d)? ?=[^=,]{1,30}?(?:,? (?:or|and)|,) [a-z](?:_?\d)? ?=(?![^=]*=.*=)"
)
_BARE_FORMULA = regex(
    r"(?:[\d()^√π²³/*+−-]|\.\d|\b(?:sqrt|pi|sin|cos|tan|ln|log)\b|(?<![a-zA-Z'’])[b-z](?![a-z])"
    r"| (?=[-−+*/] )|(?<= [-−+*/]) )++"
)
_ALGEBRA = regex(
    r"\\(?!text|mathrm|%|\$|,)[a-z]|[\^√π]|sqrt|\d[abck-z]\b(?<![msl])|\b[a-z] ?[-−+] ?\d|^[a-z]$"
)
_ENDS_WELL = regex(r"(?:[.!?。！？][\"”')*_]*|\\[])]|\S\*\*|\S\$|[^\w\s\\:：,=+({\[*$×-])$")
_ENDS_IN_RESULT = regex(
    r"(?:[=≈:]|\b(?:is|are|be|get|gets|gives|equals|has|have))\s?\W{0,3}\d(?:[\d,./]*\d)?"
    r"(?: ?[^\W\d]+){0,2}$"
)
_DANGLES = regex(r"\b(?:the|an?|of|to|and|or|is|are|in|for|by|per|with|we|times|plus|that)$")
_ONLY_A_TITLE = regex(r"#+ \D.*|\d+\.|(?:\d+\. |- )\*\*\D*\*\*|\*\*Step.*\*\*|.*:\*\*")
_CLOSING = regex(r"^(?:Therefore|Thus|So|Hence|(?:\W*|The )(?i:final answer))\b", re.MULTILINE)
_GOES_ON = regex(r":\s*\S|\b(?:we|find|calculate\w*|by|need)\b|\d\W*$")
_LONGEST_CLOSING = 250
_LAST_SENTENCES = 6


def has_calculation(text: str) -> bool:
    return bool(_CALCULATION.search(text))


def stops_short(visible: str) -> bool:
    """Whether working stops in the middle of a sentence or a formula."""
    text = visible.rstrip()
    line = text.rpartition("\n")[2].strip()[-200:]
    is_open = text.count("\\[") > text.count("\\]") or text.count("$$") % 2
    if is_open or line.count("\\(") > line.count("\\)") or _ONLY_A_TITLE.fullmatch(line):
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


def before_closing(visible: str, question: Question) -> int | None:
    """Where the closing words start, if working was cut off only while it restated its result."""
    start = max(len(visible.rstrip()) - _LONGEST_CLOSING, 0)
    for found in _CLOSING.finditer(visible, start):
        rest = visible[found.start() :]
        said = question.terms_in(rest)
        restates = 2 * len(said & question.terms) > len(question.terms) > 1
        is_last = "answer" in rest.lower() or (restates and not _GOES_ON.search(rest))
        if is_last and not has_calculation(rest):
            return found.start()
    return None


def result(sentences: Sequence[Sentence], question: Question) -> Span | None:
    """The value that the working ends on, or that it opens with and then explains."""
    ending = list(sentences[-_LAST_SENTENCES:])
    checks = [i for i, sentence in enumerate(ending) if i and _is_check(sentence)]
    if checks and not (CONCLUDES.match(ending[-1].text) and checks[-1] < len(ending) - 1):
        ending = ending[: checks[0]]
    if not CONCLUDES.match(ending[-1].text):
        is_open = len(sentences) > 1 and not any(CONCLUDES.match(each.text) for each in ending)
        if is_open and (opening := _opening(sentences[0], ending[-1], question)):
            return opening
        # What follows a bold result or a conclusion, and works nothing out, is a remark.
        for i, sentence in enumerate(ending[-3:-1], len(ending) - len(ending[-3:])):
            stands_out = sentence.bold(question) or CONCLUDES.match(sentence.text)
            rest = ending[i + 1 :]
            goes_on = any(has_calculation(s.text) or s.bold(question) for s in rest)
            if stands_out and not goes_on and _fit(sentence, question) >= _fit(rest[-1], question):
                ending = ending[: i + 1] if sentence.values() else ending
                break
    if len(sentences) == 1 and (found := _OPENING_VALUE.match(ending[0].text)):
        return ending[0].part(0, found.end())
    return next(filter(None, (value_in(each, question) for each in reversed(ending[-3:]))), None)


def value_in(sentence: Sentence, question: Question) -> Span | None:
    """A bold value, the right side of the last equation, or the one value that is news."""
    text = sentence.text
    bold = sentence.bold(question)
    if bold and _BOLD_RESULT.fullmatch(bold.text):
        return bold
    end = len(text)
    reason = _REASON.search(text)
    if (
        reason
        and not all(map(question.gives, sentence.values(0, reason.start())))
        and not text.startswith("Step")
    ):
        is_term = reason[0] == " (" and _EQUALS.search(text, text.find(")", reason.end()) + 1)
        end = end if is_term else reason.start()
    if unknowns := _UNKNOWNS.search(text, 0, end):
        return sentence.part(unknowns.start(), end)
    signs = list(_EQUALS.finditer(text, 0, end))
    start = signs[-1].end() if signs else 0
    found = sentence.values(start, end)
    new = [value for value in found if not question.gives(value)]
    stated = [v for v in found if _STATED.search(text, max(v.start - 24, 0), v.start)]
    goes_on = _NEXT_CLAUSE.search(text, start, end)
    if signs and not (goes_on and any(value.start > goes_on.start() for value in new)):
        best = found[:1]
    elif len(new) == 1 or len(found) == 1:
        best = new or found
    else:
        best = [value for value in stated if value in new] or stated or new
        best = best or (found if question.wants == "number" else [])
    place = best[-1].start if best else start + 1 if signs else None
    if place is not None and (formula := _formula(sentence, place)):
        return formula
    return sentence.part(*sentence.around(best[-1], found)) if best else None


def _is_check(sentence: Sentence) -> bool:
    """The reader takes "Note that" for a preamble, so it may lie before the sentence."""
    before = sentence.source[max(sentence.start - 12, 0) : sentence.start].lower()
    return bool(_CHECK.match(sentence.text)) or before.endswith(("note that ", "note: "))


def _fit(sentence: Sentence, question: Question) -> int:
    return len(question.terms_in(sentence.text) & question.terms)


def _opening(first: Sentence, last: Sentence, question: Question) -> Span | None:
    """A first sentence that gives one new value, and speaks more to the question than the last."""
    if found := _OPENING_VALUE.match(first.text):
        return first.part(0, found.end())
    new = [value for value in first.values() if not question.gives(value)]
    # An answer that is read off a passage is a value of the prompt.
    new = new or ([] if has_calculation(first.source) else first.values())
    if len(new) != 1 or has_calculation(first.text) or _PLANS.match(first.text):
        return None
    is_bare = first.text.count(" ") < 2 or (first.bold(question) and not last.bold(question))
    fit, least = _fit(first, question), max(2, len(question.terms) // 2, _fit(last, question) + 1)
    is_closer = fit >= least and not has_calculation(last.text) and last.text.count(" ") > 2
    return value_in(first, question) if is_bare or is_closer else None


def _formula(sentence: Sentence, place: int) -> Span | None:
    """The formula at that place, if any: a value inside it is only a part of the answer."""
    text = sentence.text
    runs = [*sentence.plain.literals, *(run.span() for run in _BARE_FORMULA.finditer(text))]
    if sentence.source.endswith(("\\[", "$$"), 0, len(sentence.source[: sentence.start].rstrip())):
        runs = [(0, len(text))]
    for start, end in runs:
        if start <= place < end:
            signs = list(_EQUALS.finditer(text, start, end))
            part = sentence.part(signs[-1].end() if signs else start, end)
            return part if _ALGEBRA.search(part.text) else None
    return None
