"""Compares methods on labelled, scored rows."""

from samesay._evaluation.evaluation import Evaluation, evaluate

__all__ = ["Evaluation", "evaluate"]
