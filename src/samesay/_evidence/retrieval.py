"""Chooses, in one source, the passages that bear on each claim, and writes them as a premise.

Words are matched softly, by the cosine of their vectors, so that a paraphrase is found although
no sentence is embedded:

    query = Query(claims, question, Lexicon(embed))
    for claim, premise in zip(claims, query.premises(source.claims)):
        pair = premise.text, claim.text

`embed` gives unit vectors for a list of words, as `Inference.embed_words` does.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from samesay._arrays import Floats, unit
from samesay._evidence.lexicon import Lexicon, Vocabulary
from samesay._lazy import lazy
from samesay._reading import Span
from samesay._reading.words import WordsOf

_SPECIFIC_WEIGHT = 1.5
# Every answer repeats the question's words, so they tell little.
_ASKED_WEIGHT = 0.6
_CONTEXT_WEIGHT = 0.3
_BEFORE_HEADING_OWN = (0.4, 0.8, 1.0)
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
# Bounds the arrays of one step, in numbers.
_MOST_CELLS = 1 << 21


# Never changed. It is not frozen because that takes four times as long to make.
@dataclass
class Premise:
    """What one source says that bears on one claim.

    `passages` are in reading order, and `best` is the closest of them. `gains` has the share of
    the claim that each added when it was chosen, and 1 for `best`. `coverage` is the share of
    the claim's words that they hold, and `relevance` ranks the premises of one claim. For each of
    the claim's words, `near` is how far the passages hold it, and `anywhere` the whole source.
    """

    claim: Span
    passages: tuple[Span, ...]
    gains: tuple[float, ...]
    best: Span
    coverage: float
    relevance: float
    near: Floats
    anywhere: Floats
    words: WordsOf

    @lazy
    def text(self) -> str:
        return written_premise(self.claim, self.passages, self.best, self.words)


class _Groups:
    """Weighted rows of a matrix, in groups: the terms of each claim, or of each passage."""

    def __init__(self, groups: Sequence[Mapping[int, float]]) -> None:
        # `reduceat` cannot take an empty group.
        groups = [group or {0: 0.0} for group in groups]
        self.sizes = np.array([len(group) for group in groups])
        self.starts = self.sizes.cumsum() - self.sizes
        self.rows = np.array([row for group in groups for row in group])
        self.weights = np.array([weight for group in groups for weight in group.values()])

    def reduce(self, how: np.ufunc, matrix: Floats, weights: Floats) -> Floats:
        """Groups × columns. Unlike a matrix product, no column's rounding depends on its place."""
        step = max(_MOST_CELLS // len(self.rows), 1)
        parts = (matrix[self.rows, at : at + step] for at in range(0, matrix.shape[1], step))
        return np.hstack([how.reduceat(part * weights[:, None], self.starts) for part in parts])


class Query:
    """A list of claims, to be held against sources. No source moves the premises of another."""

    def __init__(self, claims: Sequence[Span], question: str, lexicon: Lexicon) -> None:
        self.claims = claims
        self.lexicon = lexicon
        self.vocabulary = lexicon.vocabulary(claims)
        asked, index = {word.term for word in lexicon.words(question)}, self.vocabulary.index
        # A term in many claims, such as the subject's name, tells little about any one of them.
        own = [lexicon.words(claim.text) for claim in claims]
        uses = Counter(term for words in set(own) for term in {word.term for word in words})
        shares, with_context = [], []
        self._places: list[int] = []  # of each claim's words, among the rows of `_own`
        self._ends = list(accumulate(map(len, own), initial=0))
        taken = 0
        for claim, words in zip(claims, own, strict=True):
            weights = {
                index[word.term]: (_SPECIFIC_WEIGHT if word.kind in ("name", "value") else 1.0)
                * (_ASKED_WEIGHT if word.term in asked else 1.0)
                / uses[word.term] ** 0.25
                for word in words
            }
            total = math.fsum(weights.values())
            shares.append({row: weights[row] / total for row in sorted(weights)})
            places = {row: taken + place for place, row in enumerate(shares[-1])}
            self._places += [places[index[word.term]] for word in words]
            taken += max(len(places), 1)
            around = {index[word.term] for t in _texts(claim)[1:] for word in lexicon.words(t)}
            with_context.append(dict(shares[-1]))
            for row in sorted(around):
                with_context[-1][row] = shares[-1].get(row, 0) + _CONTEXT_WEIGHT / len(around)
        self._own, self._with_context = _Groups(shares), _Groups(with_context)

    def premises(self, passages: Sequence[Span]) -> list[Premise]:
        """One for each claim. There must be a passage."""
        return self.premises_in([passages])[0]

    def premises_in(self, sources: Sequence[Sequence[Span]]) -> list[list[Premise]]:
        """`premises` for each source. The arrays are small, so many sources share each step."""
        if not self.claims:
            return [[] for _ in sources]
        longest = max(sum(len(passage.text) for passage in source) for source in sources)
        step = max(_MOST_CELLS // max(len(self._with_context.rows) * longest, 1), 1)
        batches = (sources[at : at + step] for at in range(0, len(sources), step))
        return [own for batch in batches for own in self._chosen(batch, *self._compared(batch))]

    def _compared(self, sources: Sequence[Sequence[Span]]) -> tuple[Floats, Floats, Floats]:
        """Claims × passages: the scores. Then, for each term, how far each passage holds it, and
        each source.
        """
        own, words = self.vocabulary, self.lexicon.words
        theirs = [self.lexicon.vocabulary(source) for source in sources]
        # A spare term on each side, like no other, keeps an array from being empty.
        firsts = list(accumulate((len(each.index) + 1 for each in theirs), initial=0))
        similar = np.zeros((len(own.index) + 1, firsts[-1]), np.float32)
        numbers = {kind: n for n, kind in enumerate(set(own.value_kinds.values()))}
        kinds = np.full(firsts[-1], -1)
        terms, cosines = [], []
        for source, vocabulary, first in zip(sources, theirs, firsts, strict=False):
            index = vocabulary.index
            similar[:-1, first : first + len(index)] = own.similarity(vocabulary)
            for term, kind in vocabulary.value_kinds.items():
                kinds[first + index[term]] = numbers.get(kind, -1)
            terms += [
                {
                    first + index[word.term]: weight
                    for text, weight in zip(_texts(passage)[::-1], _BEFORE_HEADING_OWN, strict=True)
                    if text
                    for word in words(text)
                }
                for passage in source
            ]
            cosines.append(self._cosines(terms[-len(source) :], first, vocabulary))

        said = _Groups(terms)
        weights = said.weights.astype(np.float32)
        holds = said.reduce(np.maximum, similar.T, weights).T
        # How far each passage holds each term or its rival.
        nearly = holds.copy()
        if valued := [own.index[term] for term in own.value_kinds]:
            is_kind = kinds[:, None] == np.arange(len(numbers))
            rivals = said.reduce(np.maximum, is_kind * np.float32(_RIVAL_VALUE), weights).T
            of_kind = [numbers[kind] for kind in own.value_kinds.values()]
            nearly[valued] = np.maximum(holds[valued], rivals[of_kind])
        recall = self._with_context.reduce(np.add, nearly, self._with_context.weights)
        echoed = self._own.reduce(np.maximum, similar, np.sign(self._own.weights, dtype=np.float32))
        counts = said.weights**2
        precision = said.reduce(np.add, echoed.T, counts).T
        precision /= np.maximum(np.add.reduceat(counts, said.starts), 1e-9)
        scores = recall + _PRECISION_WEIGHT * precision + _COSINE_WEIGHT * np.hstack(cosines)
        # Rounded, so that the order of a sum never decides a tie.
        return scores.round(5), holds, np.maximum.reduceat(similar, firsts[:-1], axis=1)

    def _cosines(
        self, passages: Sequence[Mapping[int, float]], first: int, source: Vocabulary
    ) -> Floats:
        """Claims × passages: the cosine of their summed word vectors, centred on the source's."""
        if not (source.vectors.size and self.vocabulary.vectors.size):
            return np.zeros((len(self.claims), len(passages)))
        centre = source.vectors.mean(axis=0)
        counts = np.zeros((len(passages), len(source.index)))
        for own, terms in zip(counts, passages, strict=True):
            for row, weight in terms.items():
                own[row - first] = weight**2

        def summed(weights: Floats, vectors: Floats) -> Floats:
            has_vector = vectors.any(axis=1, keepdims=True).astype(np.float32)
            return unit(weights @ (vectors - centre * has_vector), floor=1e-9)

        return summed(self._shares, self.vocabulary.vectors) @ summed(counts, source.vectors).T

    @lazy
    def _shares(self) -> Floats:
        """Claims × terms."""
        own, shares = self._own, np.zeros((len(self.claims), len(self.vocabulary.index)))
        shares[np.arange(len(shares)).repeat(own.sizes), own.rows] = own.weights
        return shares

    def _chosen(
        self, sources: Sequence[Sequence[Span]], scores: Floats, holds: Floats, anywhere: Floats
    ) -> Iterator[list[Premise]]:
        """Chooses greedily, for all claims × sources at once."""
        own, counts = self._own, np.array([len(source) for source in sources])
        # Sources × passages. A short source is filled up with its first, marked as taken.
        is_free = np.arange(counts.max()) < counts[:, None]
        grid = (counts.cumsum() - counts)[:, None] + is_free * np.arange(counts.max())
        sizes = np.array([len(passage.text) for source in sources for passage in source])[grid]
        scores, holds = scores[:, grid], holds[own.rows][:, grid].astype(float)
        is_free = np.tile(is_free, (len(scores), 1, 1))
        claim, source = np.ogrid[: len(scores), : len(sources)]
        term, weights = np.arange(len(own.rows))[:, None], own.weights[:, None]

        chosen = [scores.argmax(axis=2)]
        relevance, gained = scores.max(axis=2), [np.ones(chosen[0].shape)]
        is_close = scores >= _RUNNER_UP * relevance[..., None]
        held, room = np.zeros(holds.shape[:2]), _PREMISE_CHARACTERS
        while True:
            held = np.maximum(held, holds[term, source, chosen[-1].repeat(own.sizes, axis=0)])
            coverage = np.add.reduceat(weights * held, own.starts)
            if len(chosen) == _MOST_PASSAGES:
                break
            is_free[claim, source, chosen[-1]] = False
            room = room - sizes[source, chosen[-1]]
            lacking = np.maximum(holds - held[..., None], 0)
            gains = np.add.reduceat(weights[..., None] * lacking, own.starts).round(5)
            fits = (coverage < _COVERED)[..., None] & (sizes <= room[..., None])
            worth = is_free & ((gains >= _WORTH_ADDING) | (is_close & fits))
            further = np.where(worth, scores + gains, -np.inf).argmax(axis=2)
            # Where nothing is worth adding, the best is named again, which adds nothing.
            chosen.append(np.where(worth.any(axis=2), further, chosen[0]))
            gained.append(gains[claim, source, further])

        near, anywhere = held[self._places].T, anywhere[own.rows[self._places]].T
        # Each is now sources × claims.
        lists = [np.stack(each).transpose(2, 1, 0).tolist() for each in (chosen, gained)]
        lists += [coverage.T.tolist(), relevance.T.tolist()]
        for j, passages in enumerate(sources):
            yield [
                self._premise(i, passages, near[j], anywhere[j], *found)
                for i, found in enumerate(zip(*(each[j] for each in lists), strict=True))
            ]

    def _premise(
        self,
        i: int,
        passages: Sequence[Span],
        near: Floats,
        anywhere: Floats,
        chosen: list[int],
        gained: list[float],
        coverage: float,
        relevance: float,
    ) -> Premise:
        gains = dict(zip(chosen, gained, strict=True)) | {chosen[0]: 1.0}
        order, words = sorted(gains), slice(self._ends[i], self._ends[i + 1])
        return Premise(
            self.claims[i],
            tuple([passages[k] for k in order]),
            tuple([gains[k] for k in order]),
            passages[chosen[0]],
            coverage,
            relevance,
            near[words],
            anywhere[words],
            self.lexicon.words,
        )


def _texts(span: Span) -> tuple[str, str, str]:
    return span.text, span.heading, span.before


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
