"""The terms of some texts, and how alike they are to those of others."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from samesay._arrays import Floats
from samesay._lazy import lazy
from samesay._reading import Span
from samesay._reading.words import WordsOf, words_of
from samesay._values import Value, compare
from samesay._values.value import Amount, Clock

# Two words are unrelated up to the first cosine, and as good as equal from the second.
_UNRELATED, _SYNONYMS = 0.28, 0.9
# A value is compared with this many of its kind on either side, in order of size.
_NEIGHBOURS = 16


class Lexicon:
    """The words of one row's texts, and their vectors. Without `embed`, only equal stems match."""

    def __init__(
        self,
        embed: Callable[[Sequence[str]], Floats] | None,
        words: WordsOf | None = None,
    ) -> None:
        self._embed = embed
        self.words = words or cache(words_of)

    def load(self, spans: Sequence[Span]) -> None:
        """Embeds their words in one call, which every core can share."""
        if self._embed and (spellings := self._spellings(spans)):
            self._embed(list(spellings.values()))

    def vocabulary(self, spans: Sequence[Span]) -> "Vocabulary":
        """Of the spans' texts, their headings and the sentences before them."""
        words = [word for text in _distinct_texts(spans) for word in self.words(text)]
        kinds: dict[str, str] = {}
        values: dict[str, Value] = {}
        for term, _, _, _, kind, value in [word for word in words if word.value_kind]:
            kinds[term] = min(kinds.get(term, kind), kind)
            if value:
                values.setdefault(term, value)
        index = {term: i for i, term in enumerate(sorted({word.term for word in words}))}
        vectors = np.zeros((len(index), 0), np.float32)
        if self._embed and (spellings := self._spellings(spans)):
            embedded = self._embed(list(spellings.values()))
            vectors = np.zeros((len(index), embedded.shape[1]), np.float32)
            vectors[[index[term] for term in spellings]] = embedded
        return Vocabulary(index, vectors, kinds, values)

    def _spellings(self, spans: Sequence[Span]) -> dict[str, str]:
        """For each term but the values, the first in the alphabet of the words that have it."""
        written = {
            (text[start:end].lower(), term)
            for text in _distinct_texts(spans)
            for term, start, end, kind, _, _ in self.words(text)
            if kind != "value"
        }
        return {term: spelling for spelling, term in sorted(written, reverse=True)}


@dataclass(frozen=True)
class Vocabulary:
    """Each term's row of `vectors`. A value's vector is zero: it is compared by meaning."""

    index: dict[str, int]
    vectors: Floats
    value_kinds: dict[str, str]
    values: dict[str, Value]

    def similarity(self, other: "Vocabulary") -> Floats:
        """Own terms × the other's, from 0 for unrelated to 1 for the same."""
        if self.vectors.size and other.vectors.size:
            cosines = self.vectors @ other.vectors.T
            similar: Floats = ((cosines - _UNRELATED) / (_SYNONYMS - _UNRELATED)).clip(0, 0.99)
        else:
            similar = np.zeros((len(self.index), len(other.index)), np.float32)
        for term in self.index.keys() & other.index.keys():
            similar[self.index[term], other.index[term]] = 1
        for theirs, said in other.values.items():
            for term in self._same_as(said):
                similar[self.index[term], other.index[theirs]] = 1
        return similar

    def _same_as(self, said: Value) -> Iterator[str]:
        """The terms of the values that it is: rounded or converted, or with a unit left out."""
        if own := self._by_kind.get(said.kind):
            at = bisect_left(own, (_size(said),))
            for _, term in own[max(at - _NEIGHBOURS, 0) : at + _NEIGHBOURS]:
                if compare(self.values[term], said) == "same":
                    yield term
        for term in (*said.parts, *self._wholes.get(said.term, ())):
            if term in self.values and self.values[term].kind != said.kind:
                yield term

    @lazy
    def _by_kind(self) -> dict[str, list[tuple[float, str]]]:
        found = defaultdict(list)
        for size, term in sorted((_size(value), term) for term, value in self.values.items()):
            found[self.values[term].kind].append((size, term))
        return found

    @lazy
    def _wholes(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for term, value in self.values.items():
            for part in value.parts:
                found[part].append(term)
        return found


def _size(value: Value) -> float:
    meaning = value.meaning
    if isinstance(meaning, Clock):
        return meaning.seconds % 43200
    return meaning.in_base if isinstance(meaning, Amount) else 0


def _distinct_texts(spans: Sequence[Span]) -> dict[str, None]:
    return {text: None for span in spans for text in (span.text, span.heading, span.before)}
