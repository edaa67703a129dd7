"""Lets a worker score rows with the networks of its parent, so that they are held only once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from samesay._arrays import Floats
from samesay._cores import CORES
from samesay._errors import SetupError
from samesay._scoring.setup import Setup
from samesay._workers.worker import PARENT


class _Borrowed:
    def __init__(self, model: Any, place: int) -> None:
        self.name, self.precision, self._place = model.name, model.precision, place

    def load(self) -> None:
        pass

    def classify(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self._ask("classify", pairs)

    def features(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return self._ask("features", pairs)

    def embed(self, texts: Sequence[str]) -> Floats:
        return self._ask("embed", texts)

    def _ask(self, method: str, inputs: Sequence[object]) -> Floats:
        output: Floats | None = PARENT.ask((self._place, method, inputs))
        if output is None:
            # This fails the batch, so the parent scores its rows, and meets the error itself.
            raise SetupError("the model failed")
        return output


def borrowing(setup: Setup) -> Setup:
    """In a worker. Word vectors stay its own: they are small, and asked for word by word."""
    borrowed: dict[Any, Any] = {
        model: _Borrowed(model, place)
        for place, model in enumerate(setup.models)
        if not hasattr(model, "word_vectors")
    }
    parts: dict[str, Any] = {role: getattr(setup, role) for role in ("nli", "embedder", "encoder")}
    return replace(setup, **{role: borrowed.get(part, part) for role, part in parts.items()})


def lend(setup: Setup, workers: int, question: tuple[int, str, Sequence[object]]) -> Floats | None:
    """In the parent."""
    place, method, inputs = question
    try:
        with CORES.shared_by(workers):
            output: Floats = getattr(setup.models[place], method)(inputs)
    except Exception:
        return None
    return output
