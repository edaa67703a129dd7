"""Finds the final answer of working, of a multiple-choice reply, or of a chatty one."""

from samesay._reading.final.finder import Final, Finder

__all__ = ["Final", "Finder"]
