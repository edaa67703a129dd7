"""NLI models and sentence embedders: their files, their tokens and the engines that run them."""

from samesay._models.embedder import EmbeddingModel
from samesay._models.nli import NliModel, open_nli
from samesay._models.runtime import Runtime, available_cores
from samesay._models.word_vectors import open_embedder

__all__ = ["EmbeddingModel", "NliModel", "Runtime", "available_cores", "open_embedder", "open_nli"]
