"""NLI models and sentence embedders: their files, their tokens and the engines that run them."""

from samesay._models.embedder import EmbeddingModel, open_embedder
from samesay._models.nli import NliModel, open_nli
from samesay._models.runtime import Runtime, available_cores

__all__ = ["EmbeddingModel", "NliModel", "Runtime", "available_cores", "open_embedder", "open_nli"]
