"""Chooses, in one source, the passages that bear on each claim, and writes them as a premise.

Words are matched softly, by the cosine of their vectors, so that a paraphrase is found although
no sentence is embedded:

    query = Query(claims, question, Lexicon(embed))
    for claim, premise in zip(claims, query.premises(source.claims)):
        pair = premise.text, claim.text

`embed` gives unit vectors for a list of words, as `open_embedder(...).embed` does.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from samesay._arrays import Floats, Ints
from samesay._reading import Span
from samesay._reading.words import Word, words_of
from samesay._values import Value, compare

_SPECIFIC_WEIGHT = 1.5
# Every answer repeats the question's words, so they tell little.
_ASKED_WEIGHT = 0.6
_CONTEXT_WEIGHT = 0.3
_OWN_HEADING_BEFORE = (1.0, 0.8, 0.4)
# Two words are unrelated up to the first cosine, and as good as equal from the second.
_UNRELATED, _SYNONYMS = 0.28, 0.9
# A rival value marks the passage that contradicts a claim, as the same one marks its support.
_RIVAL_VALUE = 0.3
_PRECISION_WEIGHT = 0.5
_COSINE_WEIGHT = 0.6
# A further passage joins the premise if it holds this share of the claim that the others lack,
# or if it scores near the best, while the claim is not yet covered and the premise is short.
_WORTH_ADDING = 0.15
_RUNNER_UP = 0.55
_PREMISE_CHARACTERS = 240
_COVERED = 0.9
_MOST_PASSAGES = 3
_DIGITS = re.compile(r"\d+")


WordsOf = Callable[[str], tuple[Word, ...]]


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
        if self._embed:
            self.vocabulary([text for span in spans for text in _texts(span)])

    def vocabulary(self, texts: Sequence[str]) -> "Vocabulary":
        spellings: dict[str, str] = {}
        kinds: dict[str, str] = {}
        values: dict[str, Value] = {}
        for text in texts:
            for word in self.words(text):
                spelling = "" if word.kind == "value" else text[word.start : word.end].lower()
                kinds[word.term] = min(kinds.get(word.term, word.value_kind), word.value_kind)
                spellings[word.term] = min(spellings.get(word.term, spelling), spelling)
                if word.value:
                    values.setdefault(word.term, word.value)
        terms = sorted(spellings)
        spelled = [i for i, term in enumerate(terms) if spellings[term]]
        vectors = np.zeros((len(terms), 0), np.float32)
        if self._embed and spelled:
            embedded = self._embed([spellings[terms[i]] for i in spelled])
            vectors = np.zeros((len(terms), embedded.shape[1]), np.float32)
            vectors[spelled] = embedded
        index = {term: i for i, term in enumerate(terms)}
        return Vocabulary(index, vectors, tuple(kinds[term] for term in terms), values)


@dataclass(frozen=True)
class Vocabulary:
    """Each term's row of `vectors`. A value's vector is zero: it is compared by meaning."""

    index: dict[str, int]
    vectors: Floats
    value_kinds: tuple[str, ...]
    values: dict[str, Value]

    def similarity(self, other: "Vocabulary") -> Floats:
        """Own terms × the other's, from 0 for unrelated to 1 for the same."""
        similar = np.zeros((len(self.index), len(other.index)), np.float32)
        if self.vectors.size and other.vectors.size:
            cosines = self.vectors @ other.vectors.T
            similar = ((cosines - _UNRELATED) / (_SYNONYMS - _UNRELATED)).clip(0, 0.99)
        for term in self.index.keys() & other.index.keys():
            similar[self.index[term], other.index[term]] = 1
        for (term, value), (theirs, said) in product(self.values.items(), other.values.items()):
            if _is_same(value, said):
                similar[self.index[term], other.index[theirs]] = 1
        return similar


@dataclass(frozen=True)
class Premise:
    """What one source says that bears on one claim.

    `passages` are in reading order, and `best` is the closest of them. `coverage` is the share of
    the claim's words that they hold, and `relevance` ranks the premises of one claim. For each of
    the claim's words, `near` is how far the passages hold it, and `anywhere` the whole source.
    """

    text: str
    passages: tuple[Span, ...]
    best: Span
    coverage: float
    relevance: float
    near: Floats
    anywhere: Floats


class Query:
    """A list of claims, to be held against one source after another."""

    def __init__(self, claims: Sequence[Span], question: str, lexicon: Lexicon) -> None:
        self.claims = claims
        self.lexicon = lexicon
        self.asked = frozenset(word.term for word in lexicon.words(question))
        self.vocabulary = lexicon.vocabulary([t for claim in claims for t in _texts(claim)])
        index = self.vocabulary.index
        # A term in many claims, such as the subject's name, tells little about any one of them.
        own = [lexicon.words(claim.text) for claim in claims]
        uses = Counter(term for words in set(own) for term in {word.term for word in words})
        self._rows = [np.array([index[word.term] for word in words], dtype=int) for words in own]
        self.weights = np.zeros((len(claims), len(index)))
        self._context = np.zeros_like(self.weights)
        for i, claim in enumerate(claims):
            for word in own[i]:
                weight = _SPECIFIC_WEIGHT if word.kind in ("name", "value") else 1.0
                weight *= _ASKED_WEIGHT if word.term in self.asked else 1.0
                self.weights[i, index[word.term]] = weight / uses[word.term] ** 0.25
            around = {word.term for text in _texts(claim)[1:] for word in lexicon.words(text)}
            self._context[i, [index[term] for term in around]] = 1
        for shares in (self.weights, self._context):
            shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)

    def premises(self, passages: Sequence[Span]) -> list[Premise]:
        """One for each claim. There must be a passage."""
        source = self.lexicon.vocabulary([t for passage in passages for t in _texts(passage)])
        similar = self.vocabulary.similarity(source)
        rivals = np.maximum(similar, _RIVAL_VALUE * _same_kind(self.vocabulary, source))
        # For each term of the claims, how far each passage holds it, and holds it or its rival.
        holds, nearly = np.zeros((2, len(self.vocabulary.index), len(passages)))
        counts = np.zeros((len(passages), len(source.index)))
        for k, passage in enumerate(passages):
            for text, weight in zip(_texts(passage), _OWN_HEADING_BEFORE, strict=True):
                if said := [source.index[word.term] for word in self.lexicon.words(text)]:
                    holds[:, k] = np.maximum(holds[:, k], weight * similar[:, said].max(axis=1))
                    nearly[:, k] = np.maximum(nearly[:, k], weight * rivals[:, said].max(axis=1))
                    counts[k, said] = np.maximum(counts[k, said], weight**2)
        recall = (self.weights + _CONTEXT_WEIGHT * self._context) @ nearly
        echoed = np.array([similar[own > 0].max(axis=0, initial=0) for own in self.weights])
        precision = echoed @ counts.T / np.maximum(counts.sum(axis=1), 1e-9)
        scores = recall + _PRECISION_WEIGHT * precision
        # Rounded, so that the order of a sum never decides a tie.
        scores = (scores + _COSINE_WEIGHT * self._cosines(counts, source)).round(5)
        sizes = np.array([len(passage.text) for passage in passages])
        anywhere = similar.max(axis=1, initial=0)
        return [
            self._premise(i, passages, sizes, own, holds, anywhere) for i, own in enumerate(scores)
        ]

    def _cosines(self, counts: Floats, source: Vocabulary) -> Floats:
        """Claims × passages: the cosine of their summed word vectors, centred on the source's."""
        if not (source.vectors.size and self.vocabulary.vectors.size):
            return np.zeros((len(self.claims), len(counts)))
        centre = source.vectors.mean(axis=0)

        def summed(weights: Floats, vectors: Floats) -> Floats:
            total = weights @ (vectors - centre * vectors.any(axis=1, keepdims=True))
            unit: Floats = total / np.maximum(np.linalg.norm(total, axis=1, keepdims=True), 1e-9)
            return unit

        return summed(self.weights, self.vocabulary.vectors) @ summed(counts, source.vectors).T

    def _premise(
        self,
        i: int,
        passages: Sequence[Span],
        sizes: Ints,
        scores: Floats,
        holds: Floats,
        anywhere: Floats,
    ) -> Premise:
        own, places = np.unique(self._rows[i], return_inverse=True)
        weights, holds = self.weights[i, own], holds[own]
        chosen = [int(scores.argmax())]
        held = holds[:, chosen[0]]
        while len(chosen) < min(_MOST_PASSAGES, len(passages)):
            gains = (weights @ np.maximum(holds - held[:, None], 0)).round(5)
            worth = gains >= _WORTH_ADDING
            if weights @ held < _COVERED:
                room = _PREMISE_CHARACTERS - sizes[chosen].sum()
                worth |= (scores >= _RUNNER_UP * scores[chosen[0]]) & (sizes <= room)
            worth[chosen] = False
            if not worth.any():
                break
            chosen.append(int(np.where(worth, scores + gains, -np.inf).argmax()))
            held = np.maximum(held, holds[:, chosen[-1]])
        best, ordered = passages[chosen[0]], tuple(passages[k] for k in sorted(chosen))
        text = written_premise(self.claims[i], ordered, best, self.lexicon.words)
        coverage, relevance = float(weights @ held), float(scores[chosen[0]])
        return Premise(
            text, ordered, best, coverage, relevance, held[places], anywhere[own][places]
        )


def _texts(span: Span) -> tuple[str, str, str]:
    return span.text, span.heading, span.before


def _is_same(value: Value, other: Value) -> bool:
    """Rounded or converted, or with its unit left out."""
    if value.kind == other.kind:
        return compare(value, other) == "same"
    return value.term in other.parts or other.term in value.parts


def _same_kind(first: Vocabulary, second: Vocabulary) -> Floats:
    """1 where both terms are values of one kind."""
    kinds = [np.array(side.value_kinds, dtype=str) for side in (first, second)]
    same: Floats = ((kinds[0][:, None] == kinds[1]) & (kinds[1] != "")).astype(np.float32)
    return same


def _in_units_of(claim: str, text: str, words: WordsOf) -> str:
    """The judge cannot convert, so an equal amount or time is worded as the claim words it."""
    wordings = {
        word.term: claim[word.start : word.end]
        for word in words(claim)
        if word.value and (word.value.parts or word.value_kind == "clock time")
    }
    for word in reversed(words(text)) if wordings else ():
        own, said = wordings.get(word.term), text[word.start : word.end]
        if own and word.value and _DIGITS.findall(own) != _DIGITS.findall(said):
            text = text[: word.start] + own + text[word.end :]
    return text


def written_premise(claim: Span, passages: Sequence[Span], best: Span, words: WordsOf) -> str:
    """The passages under their headings, after any sentence that a pronoun points back to."""
    lines: list[str] = []
    heading = ""
    for passage in passages:
        text, above, before = _texts(passage)
        text = _in_units_of(claim.text, text, words)
        if passage is best and before and not lines:
            lines.append(before)
        lines.append(f"{above}: {text}" if above not in ("", heading) else text)
        heading = above
    if before := _texts(claim)[2]:
        lines.insert(0, before)
    return " ".join(line if line[-1] in '.!?。"”' else f"{line}." for line in lines)
