"""Static word vectors, distilled from a sentence embedder, so that scoring runs no network.

The embedder is run once on each token of its vocabulary alone, as in Model2Vec, and the vectors
are kept as a table beside the built graphs.
"""

import logging
import re
from collections.abc import Sequence
from functools import lru_cache

from samesay._arrays import Bools, Floats, np, unit
from samesay._models.embedder import EmbeddingModel
from samesay._models.graph_files import load_graph
from samesay._models.runtime import Runtime

log = logging.getLogger("samesay")

PREFIX = "words:"
_FILE = "words.npy"
_WORD = re.compile(r"\w+")
_TOKENS_PER_CALL = 2048
_CACHED_WORDS = 16_384
# The embedder puts a word of several pieces this much further from the mean than a piece.
_RARE_WORD = 1.25


class WordVectors(EmbeddingModel):
    def __init__(self, source: str, runtime: Runtime) -> None:
        super().__init__(source, runtime, is_embedder=True)
        self._own_part = lru_cache(_CACHED_WORDS)(self._sum_pieces)

    @property
    def name(self) -> str:
        return PREFIX + super().name

    def load(self) -> None:
        _ = self._table, self._tokeniser

    def word_vectors(self, words: Sequence[str]) -> Floats:
        """Unit vectors like those that the embedder gives for each word alone."""
        common = self._common
        own = np.array([self._own_part(word) for word in words], np.float32)
        return unit(own.reshape(-1, len(common)) + common)

    def embed(self, texts: Sequence[str]) -> Floats:
        """The sum of each text's words, without function words or what all words have in common."""
        from samesay._reading.words import _STOP

        vectors = np.empty((len(texts), len(self._common)), np.float32)
        for i, text in enumerate(texts):
            words = _WORD.findall(text)
            words = [word for word in words if word.lower() not in _STOP] or words or text.split()
            total = sum(map(self._own_part, words))
            vectors[i] = total if np.any(total) else self._common
        return unit(vectors)

    def _sum_pieces(self, word: str) -> Floats:
        """A word's vector less the common one. A word outside the vocabulary sums its pieces."""
        tokeniser = self._tokeniser
        ids = tokeniser.encode_word(word)
        if not ids:
            return np.zeros_like(self._common)
        if len(ids) == 1:
            return np.array(self._table[ids[0]], np.float32)
        pieces = self._table.take(ids, axis=0).astype(np.float32)
        sizes = np.array([[tokeniser.characters(token)] for token in ids], np.float32)
        total = (pieces * sizes).sum(axis=0, keepdims=True)
        return np.asarray(unit(total)[0] * np.linalg.norm(pieces, axis=1).mean() * _RARE_WORD)

    @property
    def _common(self) -> Floats:
        return self._once("common", lambda: np.asarray(self._table[-1], np.float32))

    @property
    def _table(self) -> Floats:
        """Each token's vector less the mean of its kind, and last the mean of whole words."""
        return self._once("table", self._load_table)

    def _load_table(self) -> Floats:
        return load_graph(
            f"{self._checkpoint.fingerprint[:40]}-words-{self.precision}",
            lambda path: np.save(path.with_name(_FILE), self._distil()),
            lambda path: np.asarray(np.load(path.with_name(_FILE), mmap_mode="r")),
        )

    def _distil(self) -> Floats:
        log.info("building the word vectors of %s, once", self._checkpoint.name)
        starts_word = np.array(self._tokeniser.word_starts())
        tokens = np.arange(len(starts_word))[:, None]
        calls = np.array_split(tokens, len(tokens) // _TOKENS_PER_CALL + 1)
        table = np.concatenate([unit(self._pooled(list(ids))).astype(np.float16) for ids in calls])
        del self._parts["network"]
        common = _centre(table, starts_word)
        # The later pieces of words resemble each other, which would make all rare words alike.
        _centre(table, ~starts_word)
        return np.concatenate([table, common])


def open_embedder(source: str, runtime: Runtime) -> EmbeddingModel:
    """`words:MODEL` names the word vectors of a sentence embedder, and `MODEL` the embedder."""
    source = str(source)
    if source.startswith(PREFIX):
        return WordVectors(source.removeprefix(PREFIX), runtime)
    return EmbeddingModel(source, runtime, is_embedder=True)


def _centre(table: Floats, rows: Bools) -> Floats:
    """Subtracts from these rows their mean, and gives it."""
    total = table[rows].sum(axis=0, keepdims=True, dtype=np.float64)
    mean: Floats = (total / max(rows.sum(), 1)).astype(table.dtype)
    table[rows] -= mean
    return mean
