"""An embedder and an NLI model whose every output can be worked out on paper."""

import zlib

import numpy as np

import samesay

ENTAIL, NEUTRAL, CONTRADICT = (0.8, 0.15, 0.05), (0.1, 0.8, 0.1), (0.1, 0.2, 0.7)


class TableEmbedder:
    """Listed texts get their vector, and any other a random one that depends on the text alone."""

    def __init__(self, vectors=None, width=24):
        self.vectors = vectors or {}
        self.width = len(next(iter(vectors.values()))) if vectors else width

    def embed(self, texts):
        return [self.vectors.get(text) or self._random(text) for text in texts]

    def _random(self, text):
        return np.random.default_rng(zlib.crc32(text.encode())).normal(0.5, 1, self.width)


class WordNli:
    """Entails what repeats the premise's words; contradicts what shares none; else is neutral."""

    def __init__(self):
        self.calls = 0

    def classify(self, pairs):
        self.calls += len(pairs)
        return [self._verdict(_words(premise), _words(hypothesis)) for premise, hypothesis in pairs]

    def features(self, pairs):
        return self.classify(pairs)

    @staticmethod
    def _verdict(premise, hypothesis):
        return ENTAIL if hypothesis <= premise else NEUTRAL if hypothesis & premise else CONTRADICT


class WordJudge:
    def judge(self, claims, passage):
        return [float(_words(claim) <= _words(passage)) for claim in claims]


def toy_checker(**options):
    return samesay.Checker(**{"embedder": TableEmbedder(), "nli": WordNli(), **options})


def _words(text):
    return set(text.lower().replace(".", " ").split())
