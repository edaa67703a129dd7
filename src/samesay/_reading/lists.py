"""An answer that is a list of short items, and what a question asks of a list."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from samesay._lazy import regex
from samesay._reading.blocks import MARKER, split_lines
from samesay._reading.inline import plain_text
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.spans import Document, Span
from samesay._reading.verbs import is_finite, is_past
from samesay._reading.words import terms_of

_MOST_WORDS = 6
_PARTICLES = frozenset(["the", "of", "de", "da", "van", "von", "der", "la", "le"])
_LONGEST_INLINE = 2000
_MONTH = r"(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}+\.?"
# A comma separates, unless it stands in brackets, quotes, a number, a date, or before "Jr.".
_SEPARATOR = regex(
    rf"\([^()]*+\)|\[[^\[\]]*+\]|\{{[^{{}}]*+\}}|\"[^\"]*+\""
    r"|“[^“”]*+”|„[^„“]*+“|«[^«»]*+»|《[^《》]*+》"
    rf"|(?<![\d,])\d{{1,3}}(?:,\d{{3}})++(?![\d,]\d)"
    rf"|\b{_MONTH}(?: \d\d?(?:st|nd|rd|th)?)?, ?\d{{4}}\b|, (?:[JS]r|Inc|Ltd|D\.C)\b"
    r"|(?P<joint>(?:[,;] *+| )(?:and|&|und|et|и|as well as) (?:then |finally )?|,? then "
    r"| *+(?:→|->) *+|(?<=[a-z]{2}) > (?=[a-z]{2})|,? \(?[2-9][.)] (?=\w))"
    r"|(?P<comma>[,;、，] *+)",
    re.IGNORECASE,
)
# Every separator has one of these, and they are much quicker to find.
_MAY_SEPARATE = regex(r"[,;、，&→>2-9]| (?i:and|und|et|и|as|then) ")
_LEAD_IN = regex(
    r".*(?:: |\b(?:are|were|is|was|includes?|namely|comprises?|contains?"
    r"|(?:consists?|made|made up|composed) of):? )"
)
_AND = regex(r" (?:and|&) ")
_FIRST_NUMBER = regex(r"\A\(?1[.)] ")
_TAIL = regex(r" (?:are|were) .*|,? (?:respectively|in that order)$")
# These are one value, or a choice, or a sentence.
_NO_LIST = regex(
    r"\b(?:between|or|not|but|which|who|because|and a half)\b|(?:hundred|thousand|million) and\b"
    r"|^(?:yes|no)\b|[a-z]{4}[.!?] ",
    re.IGNORECASE,
)
_ASKS_FOR_LIST = regex(
    r"\b(?:list|sort|rank|arrange|enumerate|all the|(?:what|which|who) (?:are|were)"
    r"|(?:name|which|what)(?: the| all)?(?: \w+){0,2}? "
    r"(?!(?:is|was|has|does|its|this)\b)\w+[^\Wsu]s"
    r"|(?:name|which|what|give)(?: the)? (?:two|three|four|five|six|seven|eight|nine|ten))\b",
    re.IGNORECASE,
)
_ASKS_FOR_ORDER = regex(
    r"\b(?:in (?!any\b|no\b)(?:\w+ ){0,2}order\b(?! to\b)|order (?:of|the|these|them|by|from)\b"
    r"|(?<!what )(?<!this )(?<!a )sort(?:ed)?\b(?! of)|rank(?:ed|ing)?\b"
    r"|ordered\b(?! (?:a|an|the)\b)"
    r"|arrange|reverse|ascending|descending|chronological|alphabetical|respectively|sequence"
    r"|steps\b|stages\b|route\b|coordinates|\w+est (?:to|first)\b|(?:most|least) (?:\w+ )?to\b"
    r"|first to last|(?:north|south|east|west|left|top) to \w|starting (?:with|from)"
    r"|output of|what (?:does|will) .{1,80}? (?:print|return|output))",
    re.IGNORECASE,
)
_ASKS_FOR_JSON = regex(r"\b(?:json|array)\b", re.IGNORECASE)
_PAIR = regex(r"\[ ?-?[\d.]++, ?-?[\d.]++ ?\]")
_ANY_ORDER = regex(r"\b(?:any|no particular) order|order (?:does ?n.t|does not)", re.I)
_ASKS_FOR_EXAMPLES = regex(
    r"\b(?:some|a few|several|examples?|suggest\w*|recommend\w*|ideas?|tips|brainstorm)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Listing:
    """`is_marked` by bullets or by "and". Commas alone may be those of "Paris, France"."""

    items: tuple[Span, ...]
    is_marked: bool


@lru_cache(maxsize=16)
def asks_for_list(question: str) -> bool:
    return bool(_ASKS_FOR_LIST.search(question))


@lru_cache(maxsize=16)
def asks_for_order(question: str) -> bool:
    return bool(_ASKS_FOR_ORDER.search(question)) and not _ANY_ORDER.search(question)


def asks_for_examples(question: str) -> bool:
    """Whether any few items will do, so that two lists may differ and both be right."""
    return bool(_ASKS_FOR_EXAMPLES.search(question))


def is_bare(item: str, is_asked: bool) -> bool:
    """A name, a value or a noun, as opposed to a piece of a sentence."""
    plain = [word for word in item.split() if word.islower() and word not in _PARTICLES]
    return len(plain) <= 3 if is_asked else not plain or " " not in item


def is_interval(answer: str, question: str) -> bool:
    """ "[0, 1]" is JSON too, but only if an array was asked for."""
    return bool(_PAIR.fullmatch(answer.strip())) and not (
        asks_for_list(question) or _ASKS_FOR_JSON.search(question)
    )


def is_list(answer: str, reading: Document, question: str) -> bool:
    """Whether it is plainly one, so that no single item can stand for it."""
    listing = may_have_items(reading.text, reading.claims) and read_list(answer, reading, question)
    return bool(listing and listing.items[1:] and (listing.is_marked or asks_for_list(question)))


def may_have_items(text: str, claims: Sequence[Span]) -> bool:
    """False if `read_list` would find one item at most in the reading that has these."""
    return len(claims) > 1 or bool(_MAY_SEPARATE.search(text))


def read_list(answer: str, reading: Document, question: str) -> Listing | None:
    """The items, if they are all that the answer says. A lone phrase is a list of one."""
    if len(reading.claims) > 1 and (items := tuple(_lines(answer, reading))):
        return Listing(items, True)
    if len(reading.sentences) != 1 or len(reading.text) > _LONGEST_INLINE:
        return None
    return _inline(reading.text, reading.sentences[0], question)


def _lines(answer: str, reading: Document) -> list[Span]:
    source = hide_reasoning(answer)
    starts = [claim.start or 0 for claim in reading.claims]
    first, last = min(starts), max(starts)
    lines = [line for line in split_lines(source, first, len(source)) if line.text]
    lines = [line for line in lines if line.start <= last]
    if lines and lines[0].text.rstrip("*").endswith(":"):
        del lines[0]
    items = []
    for line in lines:
        marker = MARKER.match(line.text)
        start = line.start + (marker.end() if marker else 0)
        text = plain_text(source, start, line.end).text.strip()
        is_sentence = text.endswith(".") and _has_verb(text)
        if not _is_item(text) or is_sentence or line.text[0] in "#|" or ": " in text:
            return []
        # In a sentence, nothing shows that "Bosnia and Herzegovina" is one item.
        items += [Span(part, start, line.end) for part in _AND.split(text.rstrip(".,;"))]
    return items if len(lines) > 1 else []


@lru_cache(maxsize=64)
def _inline(text: str, sentence: Span, question: str) -> Listing | None:
    text = text.strip().rstrip(".。!")
    if text.startswith("[") and text.endswith("]") and text.count("[") == 1 and "'" in text:
        text = text[1:-1]
    asked = terms_of(question).all
    lead, tail = _LEAD_IN.match(text), _TAIL.search(text)
    if lead and _adds_little(lead[0], asked) and not (tail and _adds_nothing(tail[0], asked)):
        text = text[lead.end() :]
    if (tail := _TAIL.search(text)) and _adds_little(tail[0], asked):
        text = text[: tail.start()]
    text = _FIRST_NUMBER.sub("", text)
    if _NO_LIST.search(text):
        return None
    parts = list(_split(text))
    is_marked = any(joint for _, joint in parts)
    texts = [part.strip(" \"'“”") for part, _ in parts]
    texts[0] = _without_echo(texts[0], asked)
    texts[-1] = _without_echo(texts[-1], asked, at_end=True)
    if not all(_is_item(item) and not _has_verb(item) for item in texts):
        return None
    return Listing(tuple(Span(item, sentence.start, sentence.end) for item in texts), is_marked)


def _split(text: str) -> Iterator[tuple[str, bool]]:
    """Each item, and whether a word such as "and" follows it."""
    found = [mark for mark in _SEPARATOR.finditer(text) if mark.lastgroup]
    start = 0
    for mark in found:
        yield text[start : mark.start()], mark.lastgroup == "joint"
        start = mark.end()
    yield text[start:], False


def _adds_little(words: str, asked: frozenset[str]) -> bool:
    """Whether words around a list only say again what was asked."""
    said = terms_of(words)
    return (
        not said.negated and len(said.all - asked) <= 2 and not said.specifics - said.values - asked
    )


def _adds_nothing(words: str, asked: frozenset[str]) -> bool:
    return terms_of(words).all <= asked and not _SEPARATOR.search(words)


def _without_echo(item: str, asked: frozenset[str], *, at_end: bool = False) -> str:
    """ "Germany borders France" is "France", where the question has the other words."""
    words = item.split()
    for size in range(1, min(len(words) - 1, _MOST_WORDS + 1)):
        kept, rest = (words[:size], words[size:]) if at_end else (words[-size:], words[:-size])
        is_echo = any(map(str.islower, rest)) and terms_of(" ".join(rest)).all <= asked
        if is_echo and terms_of(" ".join(rest)).all and terms_of(" ".join(kept)).all - asked:
            return " ".join(kept)
    return item


def _is_item(text: str) -> bool:
    return 0 < len(text.split()) <= _MOST_WORDS


def _has_verb(text: str) -> bool:
    words = [word for word in text.split()[1:] if word.islower()]
    # Many a plural is spelled like a verb, so at the end only a past counts.
    return any(map(is_finite, words[:-1])) or any(map(is_past, words))
