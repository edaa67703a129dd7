"""The terms that carry a text's meaning: stemmed words, names, and values."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from snowballstemmer.english_stemmer import EnglishStemmer

from samesay._text.values import take_values

_FUNCTION_WORDS = """
    a about above across after again against all along also although am among an and another any
    are around as at be because been before being below between both but by can could did do does
    doing during each either etc for from further had has have having he her here hers herself him
    himself his how however i if in including into is it its itself just may me might more most
    much must my of on once onto or other others our out over own s same several shall she should
    since so some such than that the their theirs them themselves then there these they this those
    though through throughout thus to too under until up upon various very via was we well were
    what when where whether which while who whom whose why will with within would yet you your
"""
_STOP = frozenset(_FUNCTION_WORDS.split())
_NEGATION = re.compile(
    r"\b(?:not(?! (?:only|just)\b)|no(?!\.? ?\d)|never|neither|nor|cannot|without)\b|n['’]t\b"
    r"|[不没未]",
    re.IGNORECASE,
)
_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0900-\u0963\u0980-\u0dff"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]|[{_MARKS}])+(?:\+\+|#)?")
_DOTTED = re.compile(r"\b(?:[A-Z]\.){2,}")
_CONTRACTION = re.compile(r"['’](?:s|re|ve|ll|d|m)\b")
_ACCENT = re.compile("[\u0300-\u036f]")


@dataclass(frozen=True)
class Terms:
    """`names` and `values` are among `all`."""

    all: frozenset[str]
    names: frozenset[str]
    values: frozenset[str]
    negated: bool


def terms_of(text: str) -> Terms:
    text = _DOTTED.sub(lambda found: found[0].replace(".", "") + " ", text)
    text, negations = _NEGATION.subn(" ", _CONTRACTION.sub("", text))
    rest, values = take_values(text)
    words, names = set(values), set()
    for token in _TOKEN.findall(rest):
        if term := _term(token):
            words.add(term)
            if token[0].isupper():
                names.add(term)
    return Terms(frozenset(words), frozenset(names), frozenset(values), negations > 0)


@lru_cache(maxsize=30_000)
def _term(token: str) -> str:
    word = token.casefold()
    if not word.isascii():
        word = _ACCENT.sub("", unicodedata.normalize("NFKD", word))
    if word in _STOP:
        return ""
    # A stemmer keeps state, so threads cannot share one.
    return str(EnglishStemmer().stemWord(word)) if len(word) < 40 else word
