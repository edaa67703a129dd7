"""The fitted parts of `risk`, as JSON files. A released one never changes: policies name it."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from samesay._arrays import Floats, np
from samesay._errors import SetupError, unknown
from samesay._options import PRESETS, RECIPE1_THOROUGH_NLI, Options
from samesay._recipe import WeightsFile

WEIGHTS_FORMAT = 2
FOLDER = Path(__file__).parent
_CONTEXT_PARTS = ("context_claim", "context_any")


@dataclass(frozen=True)
class Linear:
    """Log-odds as a bias plus a weighted sum of named features."""

    bias: float
    weights: Mapping[str, float]

    def log_odds(self, features: Mapping[str, Any]) -> Floats:
        if missing := self.weights.keys() - features.keys():
            raise SetupError(
                f"the risk weights use {', '.join(sorted(missing))}, which this set-up does not "
                "compute: choose the preset that they were fitted for",
                "bad-weights",
            )
        total = np.full(np.shape(next(iter(features.values()))), self.bias)
        for name, weight in self.weights.items():
            total += weight * features[name]
        return total

    def probability(self, features: Mapping[str, Any]) -> Floats:
        return 0.5 + 0.5 * np.tanh(self.log_odds(features) / 2)

    def to_dict(self) -> dict[str, float]:
        """As a part of a weights file."""
        return {"bias": self.bias, **self.weights}


@dataclass(frozen=True)
class Weights:
    """`entails` and `contradicts` estimate NLI's verdict, against neutral, where NLI is skipped."""

    name: str
    recipe: int
    fitted_for: Mapping[str, str | None]
    entails: Linear
    contradicts: Linear
    claim: Linear
    answer: Linear
    any_claim: Linear
    context_claim: Linear | None = None
    context_any: Linear | None = None
    file: WeightsFile | None = field(default=None, compare=False)  # Unless they are shipped.


def weights_for(options: Options) -> Weights:
    weights = load_weights(options.weights or _usual_name(options))
    if options.weights and weights.recipe != options.recipe:
        raise SetupError(
            f"the weights {weights.name} were fitted for recipe {weights.recipe}, not for recipe "
            f"{options.recipe}: leave out --recipe, or choose other weights",
            "bad-weights",
        )
    return weights


def load_weights(given: str | WeightsFile) -> Weights:
    if isinstance(given, WeightsFile):
        return replace(_parse(given.content, given.name), file=given)
    shipped = sorted(path.stem for path in FOLDER.glob("*.json"))
    if given in shipped:
        return _parse((FOLDER / f"{given}.json").read_bytes(), given)
    path = Path(given)
    if not path.is_file():
        raise unknown("weights (neither a shipped name nor a file)", str(given), shipped)
    return load_weights(WeightsFile(path.stem, path.read_bytes()))


def _usual_name(options: Options) -> str:
    if options.gate == "words":
        return f"fast-{options.recipe}"
    if (options.recipe, options.nli) == (1, RECIPE1_THOROUGH_NLI):
        return "thorough-1"
    if (options.recipe, options.nli) == (2, PRESETS["multilingual"]["nli"]):
        return "multilingual-2"
    return f"default-{options.recipe}"


def _parse(content: bytes, name: str) -> Weights:
    try:
        stored = json.loads(content)
        if stored["format"] not in range(1, WEIGHTS_FORMAT + 1):
            raise SetupError(
                f"the weights {name} have format {stored['format']!r}, and this release reads "
                f"format {WEIGHTS_FORMAT}: upgrade samesay",
                "newer-format",
            )
        models = [_linear(stored[part]) for part in ("entails", "contradicts", "claim", "answer")]
        recipe = 1 if stored["format"] == 1 else int(stored["recipe"])
        any_claim = Linear(0.0, {}) if recipe == 1 else _linear(stored["any_claim"])
        entails, contradicts, claim, answer = models
        fitted_for = dict(stored["fitted_for"])
        context: dict[str, Any] = {p: _linear(stored[p]) for p in _CONTEXT_PARTS if p in stored}
        return Weights(
            name, recipe, fitted_for, entails, contradicts, claim, answer, any_claim, **context
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error)
        raise SetupError(f"the weights {name} are damaged: {cause}", "bad-weights") from None


def _linear(stored: Mapping[str, Any]) -> Linear:
    numbers = {name: float(value) for name, value in stored.items()}
    if not all(map(math.isfinite, numbers.values())):
        raise ValueError("a weight is not a finite number")
    return Linear(numbers.pop("bias"), numbers)
