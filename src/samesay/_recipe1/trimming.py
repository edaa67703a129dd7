"""Trims an answer whose claims release 0.1.0's reader made."""

from collections.abc import Sequence

from samesay._reading.spans import Span
from samesay._reading.trimming import rebuild_with
from samesay._recipe1.reading import outline


def rebuild_without(response: str, claims: Sequence[Span], keep: Sequence[bool]) -> str:
    return rebuild_with(outline, response, claims, keep)
