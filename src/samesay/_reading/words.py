"""The terms that carry a text's meaning: stemmed words, names, values and operators."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from Stemmer import Stemmer

from samesay._reading.values import split_values, value_kind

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
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"
_TOKEN = re.compile(
    rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+(?:\+\+|#)?|[<>!=]=|[<>+*^≤≥≠√]"
)
# The same tokens, found twice as fast in the usual text.
_ASCII_TOKEN = re.compile(r"[A-Za-z0-9]+(?:\+\+|#)?|[<>!=]=|[<>+*^]")
_DOTTED = re.compile(r"\b(?:[A-Z]\.){2,}")
_CONTRACTION = re.compile(r"['’](?:s|re|ve|ll|d|m)\b")
_ACCENT = re.compile("[\u0300-\u036f]")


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
    tokens = (_ASCII_TOKEN if text.isascii() else _TOKEN).findall
    is_opening = True
    for words, found in split_values(text):
        for token in tokens(words):
            # Any word that opens a text has a capital, and "A" is then only the article.
            is_name = token[0].isupper() and (not is_opening or token[1:].isupper())
            is_label = is_name and token.isupper()
            if term := _term(token) or (token.lower() if is_label else ""):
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
def _term(token: str) -> str:
    word = token.casefold()
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFKD", word)) or word
    if word in _STOP:
        return ""
    # A stemmer keeps state, so threads cannot share one.
    return str(Stemmer("english", 0).stemWord(word))
