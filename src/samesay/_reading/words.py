"""Splits text into words: `tokens` for overlap, `normalised_answer` for exact match, and
`terms_of` for the stemmed words, names, values and operators that carry its meaning.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

from Stemmer import Stemmer

from samesay._values import Value, read_values, split_values, value_kind

# Words such as "before" and "more" are not here: swapping one for its opposite changes the claim.
_FUNCTION_WORDS = """
    a about across again along also although am among an and another any are around as at be
    because been being between both but by can could did do does doing during each either etc for
    from further had has have having he her here hers herself him himself his how however i if in
    including into is it its itself just may me might much must my of on once onto or other others
    our own s same several shall she should since so some such than that the their theirs them
    themselves then there these they this those though through throughout thus to too until upon
    various very via was we well were what when where whether which while who whom whose why will
    with within would yet you your
"""
_STOP = frozenset(_FUNCTION_WORDS.split())
_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just)\b)|no one|no(?!\.? ?\d)|never|neither|nor|cannot|without"
    r"|[a-z]{1,6}n['’]t)\b|[不没未]",
    re.IGNORECASE,
)
_DOTTED = re.compile(r"\b(?:[A-Z]\.){2,}")
_CONTRACTION = re.compile(r"['’](?:s|re|ve|ll|d|m)\b")
_OPENING = re.compile(r"(?:[^A-Z][.!?]|:) $")
_PARTICLE = re.compile(r"(?<=[a-z] )(?:d[aeiu]|de[lnr]|v[ao]n|l[ae]|al|bin|ibn)(?=[ -][A-Z])")
_ACCENT = re.compile("[\u0300-\u036f]")
# Punctuation inside a word or a number: O'Neill, 1,000 and U.S.
_INNER_MARK = re.compile(r"(?<=\w)['’](?!s\b)|(?<=\d),(?=\d{3}\b)|(?<=\b[a-z])\.(?=[a-z]\b)")
# pandas saves a column of whole numbers with a gap in it as 1958.0.
_ZERO_FRACTION = re.compile(r"^(-?\d+)\.0+$")
_ARTICLES = ("a", "an", "the")


def _word(
    unspaced: str = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff",
    marks: str = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff]",
    breaks: str = "_",
) -> str:
    """The pattern of a word: a run of letters, digits and combining `marks`, up to any of `breaks`.

    In the scripts that are written without spaces, each character is a word.
    """
    return rf"[{unspaced}]|(?:[^\W{breaks}{unspaced}]|{marks})+"


_TOKEN = re.compile(_word())
# Recipe 1's risks depend on these narrower ranges. C++, C# and operators are terms too.
_TERM = re.compile(
    _word("\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff", "[\u0300-\u036f\u0900-\u0963\u0980-\u0dff]")
    + r"(?:\+\+|#)?|[<>!=]=|[<>+*^≤≥≠√]"
)
# The same tokens, found twice as fast in the usual text.
_ASCII_TERM = re.compile(r"[A-Za-z0-9]+(?:\+\+|#)?|[<>!=]=|[<>+*^]")
# For exact match, a number keeps its sign, decimals and suffix, and an emoji counts.
_ANSWER_WORD = re.compile(
    r"(?:(?<![\w.)])-)?\d+(?:\.\d+)*[a-z]*|\b[a-z](?:\+\+|#)|"
    + _word(marks="[^\x00-\u02ff\u2000-\u3003]", breaks=r"\d")
)


@lru_cache(maxsize=256)
def tokens(text: str) -> tuple[str, ...]:
    """Lower-case words, unstemmed. A text with none, such as "*", is its own token."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return tuple(_TOKEN.findall(folded) or folded.split())


def normalised_answer(text: str) -> str:
    """Without case, accents, punctuation and articles; but "-5", "C++" and "vitamin A" stay."""
    folded = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("−", "-")
    words = _ANSWER_WORD.findall(_INNER_MARK.sub("", folded).replace("_", " ")) or folded.split()
    words = [_ZERO_FRACTION.sub(r"\1", word) for word in words]
    return " ".join([*(word for word in words[:-1] if word not in _ARTICLES), *words[-1:]])


class Word(NamedTuple):
    """A word that carries meaning, and where it stands. A date or range is several words."""

    term: str
    start: int
    end: int
    kind: Literal["plain", "name", "value", "negation"]
    value_kind: str = ""
    value: Value | None = None

    @property
    def rivalry(self) -> str:
        """Words compete within their kind: a year with a year, a name with a name."""
        return self.value_kind or self.kind


def words_of(text: str) -> tuple[Word, ...]:
    """The terms of a text with their places, in reading order."""
    words = [Word("not", *found.span(), "negation") for found in _NEGATION.finditer(text)]
    words += (word for value in read_values(text) for word in _value_words(value))
    rest = list(text)
    for start, end in [(word.start, word.end) for word in words] + [
        found.span() for found in _CONTRACTION.finditer(text)
    ]:
        rest[start:end] = " " * (end - start)
    for found in (_ASCII_TERM if text.isascii() else _TERM).finditer("".join(rest)):
        token, start = found[0], found.start()
        # Any word that opens a sentence, or follows a label, has a capital.
        is_opening = bool(_OPENING.search(text, max(start - 4, 0), start)) or not start
        is_name = any(map(str.isupper, token[is_opening:]))
        is_name = is_name or bool(_PARTICLE.match(text, start))
        if term := term_of(token) or (token.lower() if is_name and token.isupper() else ""):
            words.append(Word(term, *found.span(), "name" if is_name else "plain"))
    return tuple(sorted(words, key=lambda word: word.start))


def _value_words(value: Value) -> Iterator[Word]:
    if value.ends:
        for end in value.ends:
            yield from _value_words(end)
    elif value.kind == "date":
        for term in (value.term, *value.parts):
            if (kind := value_kind(term)) in ("year", "month", "day"):
                yield Word(term, value.start, value.end, "value", kind)
    else:
        yield Word(value.term, value.start, value.end, "value", value.kind, value)


@dataclass(frozen=True)
class Terms:
    """`order` has each term where it first stands. `specifics` are the names and the values."""

    order: tuple[str, ...]
    all: frozenset[str]
    specifics: frozenset[str]
    values: frozenset[str]
    negated: bool


def terms_of(text: str) -> Terms:
    text = _DOTTED.sub(lambda found: found[0].replace(".", "") + " ", text)
    text, negations = _NEGATION.subn(" ", _CONTRACTION.sub("", text))
    order: list[str] = []
    names: list[str] = []
    values: list[str] = []
    pattern = _ASCII_TERM if text.isascii() else _TERM
    is_opening = True
    for words, found in split_values(text):
        for token in pattern.findall(words):
            # Any word that opens a text has a capital, and "A" is then only the article.
            is_name = token[0].isupper() and (not is_opening or token[1:].isupper())
            is_label = is_name and token.isupper()
            if term := term_of(token) or (token.lower() if is_label else ""):
                order.append(term)
                if is_name:
                    names.append(term)
            is_opening = False
        order += found
        values += found
        is_opening = is_opening and not found
    unique = tuple(dict.fromkeys(order))
    specifics = frozenset(names + values)
    return Terms(unique, frozenset(unique), specifics, frozenset(values), negations > 0)


def merged(parts: Iterable[Terms]) -> Terms:
    texts = list(parts)
    order = tuple(dict.fromkeys(term for terms in texts for term in terms.order))
    specifics = frozenset(term for terms in texts for term in terms.specifics)
    values = frozenset(term for terms in texts for term in terms.values)
    return Terms(order, frozenset(order), specifics, values, any(t.negated for t in texts))


def values_clash(first: frozenset[str], second: frozenset[str]) -> bool:
    """Whether each has a value that the other lacks, and those are of one kind."""
    kinds = {value_kind(value) for value in first - second}
    return bool(kinds) and any(value_kind(value) in kinds for value in second - first)


@lru_cache(maxsize=20_000)
def term_of(token: str) -> str:
    word = token.casefold()
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFKD", word)) or word
    if word in _STOP:
        return ""
    # A stemmer keeps state, so threads cannot share one.
    return str(Stemmer("english", 0).stemWord(word))
