"""What an object must do to stand in for one of samesay's parts.

A part may also have a `name` attribute, which goes into the signature.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, runtime_checkable

if TYPE_CHECKING:
    from numpy.typing import ArrayLike


@runtime_checkable
class Embedder(Protocol):
    def embed(self, texts: Sequence[str]) -> "ArrayLike":
        """One vector for each text, of any length."""


@runtime_checkable
class Nli(Protocol):
    def classify(self, pairs: Sequence[tuple[str, str]]) -> "ArrayLike":
        """For each (premise, hypothesis): P(entailment), P(neutral), P(contradiction)."""


@runtime_checkable
class Judge(Protocol):
    def judge(self, claims: Sequence[str], passage: str) -> Sequence[float | None]:
        """For each claim, whether the passage supports it: 1 or 0, or None for no verdict."""


@runtime_checkable
class Splitter(Protocol):
    def split(self, text: str) -> Sequence[str]:
        """The claims of the text, each able to stand alone."""
