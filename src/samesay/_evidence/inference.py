"""One row's use of the models: each input is sent once, and each output is checked."""

from collections.abc import Callable, Hashable, Sequence
from functools import cache
from typing import Any, Generic, TypeVar

import numpy as np

from samesay._arrays import Floats, unit
from samesay._errors import RowError, SetupError
from samesay._protocols import Embedder, Judge, Nli
from samesay._reading.words import Terms, Word, terms_of, words_of

Input = TypeVar("Input", bound=Hashable)

# Inputs a call. Small enough that a cancelled row stops soon.
_CHUNK = 128


class Inference:
    """`embed` and `encode` give unit vectors for texts, and `embed_words` for single words.

    `classify` and `features` take pairs of texts.
    """

    def __init__(
        self,
        nli: Nli | None,
        embedder: Embedder | None,
        encoder: Embedder | None,
        judge: Judge | None,
        cancelled: Callable[[], bool] | None = None,
    ) -> None:
        def remembered(role: str, model: object, method: str, **shape: Any) -> "_Remembered[Any]":
            return _Remembered(role, getattr(model, method, None), cancelled, **shape)

        self.embed = self.encode = remembered("an embedder", embedder, "embed", unit=True)
        if encoder is not embedder:
            self.encode = remembered("an encoder", encoder, "embed", unit=True)
        # A table of word vectors has nothing to compute, and so nothing to remember.
        table = getattr(embedder, "word_vectors", None)
        self.embed_words: Callable[[Sequence[str]], Floats] = table or self.embed
        self.sums_words = table is not None
        self.classify = remembered("an NLI model", nli, "classify", width=3)
        self.features = remembered("an NLI model with `features`", nli, "features")
        self.terms: Callable[[str], Terms] = cache(terms_of)
        self.words: Callable[[str], tuple[Word, ...]] = cache(words_of)
        self.judge = judge
        self.cancelled = cancelled


def stop_if(cancelled: Callable[[], bool] | None) -> None:
    if cancelled and cancelled():
        raise RowError("scoring was cancelled", "cancelled")


class _Remembered(Generic[Input]):
    def __init__(
        self,
        role: str,
        run: Callable[[Sequence[Input]], Any] | None,
        cancelled: Callable[[], bool] | None,
        *,
        width: int | None = None,
        unit: bool = False,
    ) -> None:
        self._role = role
        self._run = run
        self._cancelled = cancelled
        self._width = width
        self._unit = unit
        self._known: dict[Input, Floats] = {}

    def __call__(self, inputs: Sequence[Input]) -> Floats:
        if self._run is None:
            raise SetupError(f"this needs {self._role}, and the set-up has none", "missing-part")
        new = [item for item in dict.fromkeys(inputs) if item not in self._known]
        for start in range(0, len(new), _CHUNK):
            stop_if(self._cancelled)
            chunk = new[start : start + _CHUNK]
            self._known.update(zip(chunk, self._checked(self._run(chunk), len(chunk)), strict=True))
        if not inputs:
            return np.zeros((0, self._width or 0))
        return np.array([self._known[item] for item in inputs])

    def _checked(self, output: Any, count: int) -> Floats:
        values = np.asarray(output, dtype=np.float64)
        if values.ndim != 2 or values.shape != (count, self._width or values.shape[1]):
            raise SetupError(
                f"{self._role} gave shape {values.shape} for {count} inputs, not "
                f"({count}, {self._width or 'dimensions'})",
                "bad-model",
            )
        if not np.isfinite(values).all():
            raise RowError(f"{self._role} gave a value that is not a number", "bad-model")
        self._width = values.shape[1]
        return unit(values) if self._unit else values
