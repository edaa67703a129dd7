"""What reading an answer gives: pieces of text that stand alone, and where each came from."""

from dataclasses import dataclass
from typing import Literal

from samesay._lazy import regex


# Never changed. It is not frozen because that takes four times as long to make.
@dataclass(unsafe_hash=True)
class Span:
    """`text` stands alone, so it may differ from the original between `start` and `end`."""

    text: str
    start: int | None
    end: int | None
    heading: str = ""  # the headings and labels above it that `text` lacks, nearest last
    before: str = ""  # the preceding sentence, if a pronoun in `text` needs it


@dataclass(frozen=True)
class Leaf:
    """One value of a JSON answer."""

    path: str
    value: object
    span: Span


@dataclass(frozen=True)
class Document:
    """`text` is the answer itself, without reasoning, pleasantries, disclaimers or markup."""

    kind: Literal["prose", "json", "code", "refusal", "blank"]
    text: str = ""
    sentences: tuple[Span, ...] = ()
    claims: tuple[Span, ...] = ()
    leaves: tuple[Leaf, ...] = ()


_SAME_LENGTH_FOLDS = str.maketrans('‘’“”"–—İ', "'''''--i")
_WORD = regex(r"[^\s*`]+")


def locate(claim: str, text: str) -> Span:
    """Find a given claim in the text, whatever its case, spacing, quotes and emphasis."""
    wanted = claim.strip()
    start = _find_whole(wanted, text)
    if start >= 0:
        return Span(claim, start, start + len(wanted))
    wanted, _ = _fold(wanted.rstrip(".。"))
    folded, origin = _fold(text)
    start = _find_whole(wanted, folded)
    if start < 0:
        return Span(claim, None, None)
    return Span(claim, origin[start], origin[start + len(wanted) - 1] + 1)


def _find_whole(wanted: str, text: str) -> int:
    """Like `str.find`, but "in 19" is not found in "in 1912", nor "he won" in "she won"."""
    start = text.find(wanted) if wanted else -1
    for _ in range(50):
        if start < 0 or not (_inside_word(text, start) or _inside_word(text, start + len(wanted))):
            return start
        start = text.find(wanted, start + 1)
    return -1


def _inside_word(text: str, position: int) -> bool:
    pair = text[position - 1 : position + 1] if position else ""
    return len(pair) == 2 and pair.isalnum() and max(pair) < "\u0e00"


def _fold(text: str) -> tuple[str, list[int]]:
    """The text in one spelling, and the original position of each of its characters."""
    pieces: list[str] = []
    origin: list[int] = []
    end = 0
    for word in _WORD.finditer(text.translate(_SAME_LENGTH_FOLDS).lower()):
        if pieces and text[end : word.start()].strip("*`"):
            pieces.append(" ")
            origin.append(end)
        pieces.append(word[0])
        origin.extend(range(*word.span()))
        end = word.end()
    return "".join(pieces), origin
