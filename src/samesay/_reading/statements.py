"""The sentences of one block, each with its role and its clauses."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from samesay._reading.chatter import PLAIN_ANSWER, Remark, classify, is_title
from samesay._reading.clauses import Piece, Split, capitalised, split_sentence
from samesay._reading.grammar import parse_sentence
from samesay._reading.inline import Plain
from samesay._reading.referents import Referents
from samesay._reading.sentences import masked, sentence_ranges
from samesay._reading.spans import Span

LABEL = re.compile(r"([^:：.!?]{1,60})(?:: |：| [-–—] (?=[A-Z]))(?=\S)")
GENERIC_HEADING = re.compile(
    r"(?:(?:key|main|quick|basic|brief|final|short|some|the|general|important) )*"
    r"(?:overview|summary|introduction|conclusion|facts|details|points|answer|information|notes?"
    r"|background|biography|solution|explanation|response|steps|what i (?:know|found))",
    re.IGNORECASE,
)
_ASSENT = ("Sure! ", "Certainly! ", "Absolutely! ")
_LONGEST_TITLE = 12


class Statement(NamedTuple):
    """One sentence. `whole` and `clauses` stand alone, but for the headings and the `label`."""

    written: Span  # as plain text, without the label
    said: str  # with the label, and without any preamble or disclaimer
    whole: Span
    clauses: tuple[Span, ...]
    remark: Remark
    sentence: Span  # `whole` with its label or heading
    claims: tuple[Span, ...]  # `clauses` with theirs
    label: str = ""
    person: str | None = None  # who "he" or "she" is at this point


def verbatim(text: str, start: int, end: int) -> Statement:
    whole = Span(text, start, end)
    return Statement(whole, text, whole, (whole,), PLAIN_ANSWER, whole, (whole,))


def statements_of(plain: Plain, referents: Referents, is_item: bool) -> Iterator[Statement]:
    text, mask = plain.text, masked(plain)
    is_one_title = text.count(" ") < _LONGEST_TITLE and is_title(text) and ". " not in text
    is_one_title = is_one_title and not text.startswith(_ASSENT)
    ranges = [(0, len(text.rstrip()))] if is_one_title else sentence_ranges(plain)
    label = ""
    for number, (first, last) in enumerate(ranges):
        remark = classify(text[first:last])
        start = body = first + remark.start
        if number == 0 and (found := _label(plain, mask, start, last, is_item)):
            label, first = text[start : found.end(1)], found.end()
            remark = classify(text[first:last])
            body = first + remark.start
            if GENERIC_HEADING.fullmatch(label):
                label, start = "", body
            referents.focus(label)
        end = last - remark.tail
        if remark.role in ("answer", "aside") and not is_one_title:
            split = split_sentence(text[body:end], mask[body:end], referents)
        else:
            split = Split(text[body:end], [Piece(text[body:end], 0, end - body)])
        # What follows a preamble begins the sentence now.
        shown = capitalised if remark.start else str
        clauses = tuple(
            Span(
                shown(piece.text),
                plain.starts[body + piece.start if piece.start else start],
                plain.ends[body + piece.end - 1],
            )
            for piece in split.pieces
        )
        whole = clauses[0]
        if len(clauses) > 1:
            whole = Span(shown(split.whole), whole.start, clauses[-1].end)
        written = Span(text[first:last], plain.starts[first], plain.ends[last - 1])
        said = shown(text[start:end])
        yield Statement(
            written, said, whole, clauses, remark, whole, clauses, label, referents.person
        )


def _label(plain: Plain, mask: str, start: int, end: int, is_item: bool) -> re.Match[str] | None:
    """The "Opened" of "Opened: 1958"; not the start of "It has three parts: a, b and c"."""
    found = LABEL.match(mask, start, end)
    if found is None or found[1].count(" ") > 5 or parse_sentence(found[1] + " x", 0):
        return None
    is_marked = is_item or plain.starts[0] < plain.ends[0] - 1
    return found if is_marked or GENERIC_HEADING.fullmatch(found[1]) else None
