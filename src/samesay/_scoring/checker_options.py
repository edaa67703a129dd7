"""The options as a caller gives them to `Checker`, and the `Options` that they come to."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from samesay._errors import SetupError
from samesay._methods import Method
from samesay._options import Options
from samesay._policy import Policy
from samesay._protocols import Embedder, Judge, Nli, Splitter
from samesay._recipe import WeightsFile
from samesay._weights import load_weights

if TYPE_CHECKING:
    from samesay._llm import LLM
    from samesay._methods.facts import Facts

_Path = str | os.PathLike[str]
_Method = str | Method | Callable[["Facts"], Any]


class CheckerOptions(TypedDict, total=False):
    """The options of `Checker`, for editors and type checkers. None means the default."""

    preset: (
        Literal["fast", "default", "thorough", "multilingual", "gauss-paper", "css-paper"] | None
    )
    recipe: int | None
    method: _Method | Sequence[_Method] | None
    form: Literal["auto", "short", "long"] | None
    max_samples: int | None
    extract: str | Callable[[str], str | None] | None
    detail: bool | None
    policy: Policy | _Path | None
    nli: _Path | Nli | None
    embedder: _Path | Embedder | None
    precision: Literal["auto", "fp32", "fp16", "int8"] | None
    device: Literal["auto", "cpu", "cuda", "mps"] | None
    threads: int | None
    cache: bool | None
    weights: _Path | WeightsFile | None
    alpha: float | None
    loss: Literal["absolute", "squared"] | None
    gate: Literal["words", "cascade", "graded", "binary"] | None
    structure: Literal["cosine", "heat", "nli"] | None
    anchor: Literal["response", "each"] | None
    encoder: _Path | Embedder | None
    reduction: Literal["pca", "umap", "none"] | None
    dimensions: int | None
    laplacian: Literal["normalised", "unnormalised"] | None
    sharpen: float | None
    splitter: "LLM | Splitter | Callable[..., Any] | str | None"
    judge: "LLM | Judge | Callable[..., Any] | str | None"
    llm: "LLM | Callable[..., Any] | str | None"
    limit: Mapping[str, int] | None
    context_from: Literal["prompt"] | None
    best: bool | None


def resolve_options(options: Mapping[str, Any], policy: Policy | None) -> Options:
    """A policy selects its own recipe, preset and weights, and weights select their recipe."""
    given = {name: value for name, value in options.items() if value is not None}
    given = {**options, **(policy.checker_options if policy else {}), **given}
    if policy and given["recipe"] != policy.setup.recipe.number:
        raise SetupError(
            f"the policy was calibrated under recipe {policy.setup.recipe.number}, not recipe "
            f"{given['recipe']!r}: leave out --recipe, or score the labelled rows again and "
            "calibrate",
            "policy-setup",
        )
    resolved = Options.resolve(given)
    if resolved.weights and given.get("recipe") is None:
        return Options.resolve({**given, "recipe": load_weights(resolved.weights).recipe})
    return resolved
