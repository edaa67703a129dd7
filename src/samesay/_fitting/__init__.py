"""Refits the risk weights to a user's labels."""

from samesay._fitting.fit import fit

__all__ = ["fit"]
