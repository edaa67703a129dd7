"""Splits text into words: `tokens` for overlap, `normalised_answer` for exact match, and
`terms_of` for the stemmed words, names, values and operators that carry its meaning.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from operator import itemgetter
from typing import Literal, NamedTuple

from Stemmer import Stemmer

from samesay._lazy import regex
from samesay._reading.verbs import runs_of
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
_NEGATION = regex(
    r"\b(?:not(?! (?:only|just)\b)|no one|no(?!\.? ?\d)|never|neither|nor|cannot|without"
    r"|[a-z]{1,6}n['’]t)\b|[不没未]",
    re.IGNORECASE,
)
# Searching for one letter is many times faster than for a word boundary.
_MAY_NEGATE = regex(r"n(?:o[tr]|o\b|ever|e[iı]|['’]t)")
_DOTTED = regex(r"\b(?:[A-Z]\.){2,}")
_CONTRACTION = regex(r"['’](?:s|re|ve|ll|d|m)\b")
_OPENING = regex(r"(?:[^A-Z][.!?]|:) $")
_PARTICLES = r"(?:d[aeiu]|de[lnr]|v[ao]n|l[ae]|al|bin|ibn)"
_PARTICLE = regex(rf"(?<=[a-z] ){_PARTICLES}(?=[ -][A-Z])")
_IS_PARTICLE = regex(_PARTICLES)
_ACCENT = regex("[\u0300-\u036f]")
# Punctuation inside a word or a number: O'Neill, 1,000 and U.S.
_INNER_MARK = regex(r"(?<=\w)['’](?!s\b)|(?<=\d),(?=\d{3}\b)|(?<=\b[a-z])\.(?=[a-z]\b)")
# pandas saves a column of whole numbers with a gap in it as 1958.0.
_ZERO_FRACTION = regex(r"^(-?\d+)\.0+$")
_ARTICLES = ("a", "an", "the")


def _word(
    unspaced: str = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff",
    marks: str = "[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0980-\u0dff]",
    breaks: str = "_",
) -> str:
    """The pattern of a word: a run of letters, digits and combining `marks`, up to any of `breaks`.

    In the scripts that are written without spaces, each character is a word.
    """
    return rf"[{unspaced}]|(?:[^\W{breaks}{unspaced}]++|{marks})++"


_TOKEN = regex(_word())
_ASCII_TOKENS = runs_of("abcdefghijklmnopqrstuvwxyz0123456789")
# Recipe 1's risks depend on these narrower ranges. C++, C# and operators are terms too.
_TERM = regex(
    _word("\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff", "[\u0300-\u036f\u0900-\u0963\u0980-\u0dff]")
    + r"(?:\+\+|#)?|[<>!=]=|[<>+*^≤≥≠√]"
)
# The same tokens, found twice as fast in the usual text.
_ASCII_TERM = regex(r"[A-Za-z0-9]+(?:\+\+|#|)|[<>!=]=|[<>+*^]")
# For exact match, a number keeps its sign, decimals and suffix, and an emoji counts.
_ANSWER_WORD = regex(
    r"(?:(?<![\w.)])-)?\d+(?:\.\d+)*[a-z]*|\b[a-z](?:\+\+|#)|"
    + _word(marks="[^\x00-\u02ff\u2000-\u3003]", breaks=r"\d")
)


@lru_cache(maxsize=256)
def tokens(text: str) -> tuple[str, ...]:
    """Lower-case words, unstemmed. A text with none, such as "*", is its own token."""
    folded = unicodedata.normalize("NFKC", text).casefold()
    return tuple((_ASCII_TOKENS if folded.isascii() else _TOKEN.findall)(folded) or folded.split())


@lru_cache(maxsize=256)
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


WordsOf = Callable[[str], tuple[Word, ...]]


def words_of(text: str) -> tuple[Word, ...]:
    """The terms of a text with their places, in reading order."""
    words = []
    if _may_negate(text):
        words = [Word("not", *found.span(), "negation") for found in _NEGATION.finditer(text)]
    for value in read_values(text):
        words += _value_words(value)
    taken: list[tuple[int, int]] = [word[1:3] for word in words]
    if "'" in text or "’" in text:
        taken += [found.span() for found in _CONTRACTION.finditer(text)]
    rest = blanked(text, taken) if taken else text
    for found in (_ASCII_TERM if rest.isascii() else _TERM).finditer(rest):
        if (word := _read_token(found[0])) is None:
            continue
        (term, kind, name_if), (start, end) = word, found.span()
        # Any word that opens a sentence, or follows a label, has a capital.
        if name_if == "inside":
            may_open = text[start - 2] in ".!?: " if start > 1 else False
            if start and not (may_open and _OPENING.search(text, start - 4, start)):
                kind = "name"
            elif not term_of(found[0]):
                continue
        elif name_if and _PARTICLE.match(text, start):
            kind = "name"
        words.append(_new_word((term, start, end, kind, "", None)))
    return tuple(sorted(words, key=_START) if taken else words)


_START = itemgetter(1)
# Twice as fast as calling the class, and a row has a thousand words.
_new_word: Callable[[tuple[object, ...]], Word] = partial(tuple.__new__, Word)


@lru_cache(maxsize=20_000)
def _read_token(token: str) -> tuple[str, str, str] | None:
    """Its term, its kind, and where else it is a name. None for a function word."""
    if not (term := term_of(token) or (token.lower() if token.isupper() else "")):
        return None
    if any(map(str.isupper, token[1:])):
        return term, "name", ""
    name_if = "inside" if token[0].isupper() else "before" if _IS_PARTICLE.fullmatch(token) else ""
    return term, "plain", name_if


def _may_negate(text: str) -> bool:
    lower = text.lower()
    is_english = _MAY_NEGATE.search(lower) or "thout" in lower
    return bool(is_english) or "不" in text or "没" in text or "未" in text


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """With spaces in the place of each span."""
    pieces, position = [], 0
    for start, end in sorted(spans):
        if end > position:
            pieces += [text[position:start], " " * (end - max(start, position))]
            position = end
    return "".join([*pieces, text[position:]])


def _value_words(value: Value) -> Iterator[Word]:
    if value.ends:
        for end in value.ends:
            yield from _value_words(end)
    elif value.kind == "date":
        for term in (value.term, *value.parts):
            if (kind := value_kind(term)) in ("year", "month", "day"):
                yield _new_word((term, value.start, value.end, "value", kind, None))
    else:
        yield _new_word((value.term, value.start, value.end, "value", value.kind, value))


@dataclass(frozen=True)
class Terms:
    """`order` has each term where it first stands. `specifics` are the names and the values."""

    order: tuple[str, ...]
    all: frozenset[str]
    specifics: frozenset[str]
    values: frozenset[str]
    negated: bool


@lru_cache(maxsize=256)
def terms_of(text: str) -> Terms:
    if text.count(".") > 1:
        text = _DOTTED.sub(lambda found: found[0].replace(".", "") + " ", text)
    text = _CONTRACTION.sub("", text)
    text, negations = _NEGATION.subn(" ", text) if _may_negate(text) else (text, 0)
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
