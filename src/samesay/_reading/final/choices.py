"""Which of the prompt's options a reply chooses, by label or by text."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading.final.facts import is_distractor
from samesay._reading.final.options import Option
from samesay._reading.final.question import Question
from samesay._reading.final.sentence import CONCLUDES
from samesay._reading.spans import Span
from samesay._reading.words import normalised_answer, terms_of
from samesay._values import compare_answers

_STARS = r"\*{0,3}"
_CLOSERS = r"[*)]{0,4}"
# "A whale" and "I think" open with words, and "B-cell" or "3.5" with no label either.
_LABEL = (
    rf"(?:[(\[（]{_STARS}(?P<enclosed>[A-Za-z\d]){_STARS}[)\]）]|(?<![A-Za-z\d'’.-])"
    r"(?P<bare>[B-HJ-Z]|[AI](?! (?!(?:is|and|or|because|since|as)\b)[a-z])"
    r"|[a-z\d](?=\)|\.?\W{0,9}$|\. )|(?<=ption )\d)(?![A-Za-z\d'’+/=^]|[-.,]\w))"
)
_NAMED = r"(?:(?i:option|choice|letter|answer|statement) |选项)"
_OPENING = regex(rf"[\s*_#>\"'`$-]*+{_NAMED}?{_STARS}{_LABEL}")
_ANOTHER = regex(rf"{_STARS}(?:,? (?:and|&) |, ?|、){_STARS}{_LABEL}")
_ALTERNATIVE = regex(rf"{_STARS} or {_STARS}{_LABEL}")
_AFTER_LABEL = regex(rf"{_STARS}(?:[.):：、,，。]|\s*$| *\n| [-–—(]| because\b| since\b)")
_RIGHT = r"(?:the )?(?:only )?(?:correct|right|best|true|answer|most (?:accurate|appropriate))\b"
_CHOSEN = (
    # "I'd go with B"
    regex(
        r"(?:\b(?i:(?<!not )(?<!n't )(?:choose|pick|select|go with|going with|say|it's|it is|that's"
        r"|(?:corresponds? to|matches|matching|closest to|is|be)"
        r"(?= \W{0,3}(?:option|choice|answer|[A-J]\)))|(?:option|choice) is|(?:to|must|would) be"
        r"|leaves|leaving|so|thus|therefore|hence)),? |选择?)"
        rf"{_STARS}{_NAMED}?{_STARS}{_LABEL}(?!{_CLOSERS} (?:is|are|was|can|does|has|would)\b)"
    ),
    # "B is correct", but not "vitamin B is correct"
    regex(
        rf"(?:{_NAMED}|(?<![A-Za-z] )|(?<=so |ly )|(?<=but |and )|(?<=that |Thus )|(?<=think ))"
        rf"{_STARS}{_LABEL}{_CLOSERS}(?: \([^()\n]{{1,80}}\)|, [^,\n]{{1,80}},)?"
        rf"(?: is {_RIGHT}|正确)"
    ),
    # "B) Mercury - correct", in a walk through the options
    regex(
        rf"^[ *-]*+{_NAMED}?{_LABEL}[^\n]{{0,200}}?"
        rf"(?:[-–—:(.] ?{_STARS}(?i:correct\b(?! \w)|this is correct)|[✅✓✔])",
        re.MULTILINE,
    ),
)
_CLOSING = regex(rf"(?:(?:\b(?:with|but|is|was)|[:→]) |^)[*\"']*{_LABEL}[*\"'.!\s]*$")
_LONGEST_OPTION = 1000
_LONGEST_VALUE = 40
_LINE = regex(r"^[^\n]*\S", re.MULTILINE)
_CLAUSE = regex(r"(?:(?!,? (?:but|while|whereas|although|though|because|since) |, not )[^;])++")
_REJECTED = regex(r"\b(?:not|never|wrong|incorrect|neither|rather than|unlike)\b|n't\b")
_NEGATIVE_QUESTION = regex(r"\b(?:not|except|incorrect|false)\b|n't\b")


class Chosen(NamedTuple):
    options: tuple[Option, ...]
    start: int | None
    end: int | None


def by_mark(mark: Span, options: Sequence[Option]) -> Chosen | None:
    """The options that a marked or a short answer names: "B", "(B) Shark", "A and C" or "shark"."""
    labelled = _labelled(mark.text, options)
    said = _by_text(mark.text, options)
    if labelled and (options[0].label != "1" or not said):
        found, end = labelled
        # "B. Whale", where the whale is A, is no choice of either.
        other = _by_text(mark.text[end:], options) if mark.text[end:].strip(".) ") else None
        if _ALTERNATIVE.match(mark.text, end) or (other and other not in found):
            return None
        if not said or len(mark.text) < 4:
            return Chosen(found, mark.start, mark.end)
    return Chosen((said,), mark.start, mark.end) if said else None


def by_value(said: Span, question: Question) -> Chosen | None:
    """The option whose text or value is all that was said. A lone letter is a label first."""
    bare = said.text.strip(".()* ")
    if (len(bare) == 1 and bare.isalpha()) or len(bare) > _LONGEST_OPTION:
        return None
    found = [option] if (option := _by_text(said.text, question.options)) else []
    if not found and len(bare) < _LONGEST_VALUE and any(map(str.isdigit, bare)):
        found = [each for each in question.options if compare_answers(bare, each.text) == "same"]
    return Chosen((found[0],), said.start, said.end) if len(found) == 1 else None


def by_wording(said: Span, question: Question) -> Chosen | None:
    """The one option of several words whose every term the sentence has, in the same order."""
    terms = terms_of(said.text)
    found = []
    for option in question.options:
        own = terms_of(option.text)
        in_order = tuple(term for term in terms.order if term in own.all) == own.order
        if len(own.all) > 2 and in_order and own.negated == terms.negated:
            found.append(option)
    return Chosen((found[0],), said.start, said.end) if len(found) == 1 else None


def by_label(visible: str, options: Sequence[Option], *, is_unfinished: bool) -> Chosen | None:
    """A label that the reply calls right, or that stands at its start or its end."""
    known = {option.label: option for option in options}
    called = [
        (found.start(found.lastgroup or 0), known[name])
        for pattern in _CHOSEN
        for found in pattern.finditer(visible)
        if (name := _name(found)) in known and (name.isalpha() or "ption" in found[0])
    ]
    lines = [(line, _labelled(line[0], options)) for line in _LINE.finditer(visible)]
    opening = [
        (line, found[0])
        for line, found in lines
        if found and (_AFTER_LABEL.match(line[0], found[1]) or line[0][found[1] - 1] in ")]")
    ]
    # A reply that goes through the options in turn opens with A, whichever it chooses.
    walk = [found for _, found in opening]
    if opening and opening[0][0] is lines[0][0] and walk[:2] != [(o,) for o in options[:2]]:
        line = opening[0][0]
        if len(opening) == 1 and not called and not by_mark(Span(line[0], 0, 0), options):
            return None
        if not _REJECTED.search(line[0][:60]) or not called:
            return Chosen(walk[0], *line.span())
    if called:
        start, option = max(called)
        return Chosen((option,), start, start + 1)
    if is_unfinished:
        return None
    if opening and (len(opening) == 1 or walk[-1] in walk[:-1]):
        return Chosen(walk[-1], *opening[-1][0].span())
    bold = [(line, found) for line, found in opening if line[0].strip().startswith("**")]
    if len(bold) == 1:
        return Chosen(bold[0][1], *bold[0][0].span())
    last = _CLOSING.search(visible, max(len(visible.rstrip()) - 20, 0))
    if last and not opening and _name(last) in known and _name(last).isalpha():
        return Chosen((known[_name(last)],), *last.span(last.lastgroup or 0))
    return None


def by_mention(sentences: Sequence[Span], question: Question) -> Chosen | None:
    """The option that a clause names alone. Of several, a conclusion, or the most to the point."""
    candidates = []
    is_negative = bool(_NEGATIVE_QUESTION.search(question.asked or question.text.lower()))
    for place, sentence in enumerate(sentences):
        for clause in _CLAUSE.findall(sentence.text.replace("’", "'")):
            named = list(_mentioned(clause, question.options))
            if len(named) != 1 or is_distractor(clause):
                continue
            rest = clause.lower().replace(named[0].text.lower().rstrip("."), "")
            if _REJECTED.search(rest) and (not is_negative or rest.strip().startswith("not")):
                continue
            terms = terms_of(rest).all
            fit = len(terms & question.terms) - len(terms - question.terms) / 4 if terms else 9
            rank = (bool(CONCLUDES.match(sentence.text)), fit, -place)
            candidates.append((rank, Chosen((named[0],), sentence.start, sentence.end)))
    return max(candidates, key=lambda each: each[0])[1] if candidates else None


def _name(found: re.Match[str]) -> str:
    return (found["enclosed"] or found["bare"]).upper()


def _labelled(text: str, options: Sequence[Option]) -> tuple[tuple[Option, ...], int] | None:
    """The options whose labels open the text, and where those labels end."""
    known = {option.label for option in options}
    names, end = set(), 0
    found = _OPENING.match(text)
    while found and _name(found) in known:
        names.add(_name(found))
        end = found.end()
        found = _ANOTHER.match(text, end)
    return (tuple(option for option in options if option.label in names), end) if names else None


@lru_cache(maxsize=256)
def _key(text: str) -> str:
    """Words are compared loosely, and formulas sign for sign."""
    text = text.strip(" .:)*\"'-–—" if text[:1] in ".:)" else " .*\"'")
    signs = "".join(re.findall(r"[+^/<>=%√]|\\[a-z]+|(?<![a-z]{2})-", text))
    return f"{normalised_answer(text)}{signs}"


def _by_text(text: str, options: Sequence[Option]) -> Option | None:
    key = _key(text)
    found = [option for option in options if _key(option.text) == key]
    return found[0] if len(found) == 1 else None


def _mentioned(clause: str, options: Sequence[Option]) -> Iterator[Option]:
    said = f" {normalised_answer(clause)} "
    for option in sorted(options, key=lambda option: -len(option.text)):
        if (wanted := f" {normalised_answer(option.text)} ") in said:
            said = said.replace(wanted, " | ")
            yield option
