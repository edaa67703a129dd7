"""The evidence of one row, as plain data: what each source says of each claim."""

from dataclasses import dataclass, field

import numpy as np

from samesay._arrays import Bools, Floats
from samesay._reading import Span
from samesay._reading.words import Word
from samesay._results import Verdict


@dataclass(frozen=True)
class WordSupport:
    """A claim's words × sources: how far the premise holds each, and the whole source."""

    words: tuple[Word, ...]
    near: Floats
    anywhere: Floats


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Arrays of claims × sources, from 0 to 1. A short answer is a single claim.

    `leaning` is c / (e + c), which tells doubt from silence where both are small. `overlap` is
    the share of words in common, and `estimated` marks the verdicts that are guessed from words.
    `refuses` has one entry a source, and `words` one a claim. `quotes` holds what to show if a
    pair supports, and if it contradicts. `unreadable` says that an LLM judge left gaps.
    `silence` is the graded gate of a pair that is neither supported nor contradicted.
    """

    entails: Floats
    contradicts: Floats
    leaning: Floats
    overlap: Floats
    estimated: Bools
    refuses: Bools
    quotes: dict[tuple[int, int], tuple[Span, Span | None]] = field(default_factory=dict)
    words: tuple[WordSupport, ...] = ()
    is_binary: bool = False
    unreadable: bool = False
    silence: float = 0.5

    @property
    def gate(self) -> Floats:
        """GAUSS's gate: 1 for support, and 0 for a contradiction."""
        if self.is_binary:
            rest = np.maximum(self.contradicts, 1 - self.entails - self.contradicts)
            return np.where(self.entails > rest, 1.0, 0.0)
        graded = (1 + self.entails - self.contradicts) * self.silence
        return np.where(self.refuses, 0.0, graded + (1 - 2 * self.silence) * self.entails)

    @property
    def supports(self) -> Bools:
        """Where the gate is nearer to support than to silence."""
        return self.gate >= (1 + self.silence) / 2

    def verdict(self, claim: int, source: int) -> tuple[Verdict, Span | None]:
        best, rival = self.quotes.get((claim, source), (None, None))
        if best and self.entails[claim, source] > 0.5:
            return "supports", best
        if rival and self.contradicts[claim, source] > 0.5:
            return "contradicts", rival
        return "silent", None


def leaning(entails: Floats, contradicts: Floats) -> Floats:
    return (contradicts + 1e-9) / (entails + contradicts + 1e-9)
