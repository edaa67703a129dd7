"""The facts of one row, each computed once, on demand, and shared by all methods."""

from samesay._evidence.answers import Answer
from samesay._evidence.facts import Facts

__all__ = ["Answer", "Facts"]
