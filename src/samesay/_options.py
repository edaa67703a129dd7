"""The options of a `Checker`, which are also the scoring flags of every command."""

import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any

from samesay._errors import SetupError, check_number, check_type, unknown
from samesay._protocols import Embedder, Nli
from samesay._recipe import LATEST_RECIPE, WeightsFile

DEFAULT_NLI = "samesay-judge-1"
STOCK_NLI = "cross-encoder/nli-deberta-v3-xsmall"
RECIPE1_THOROUGH_NLI = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
ENGLISH_NLI = (DEFAULT_NLI, STOCK_NLI)
STOCK_EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
DEFAULT_EMBEDDER = f"words:{STOCK_EMBEDDER}"
SINCE_RECIPE_2 = ("context_from", "best")

PRESETS: dict[str, dict[str, Any]] = {
    "fast": {"nli": None, "embedder": None, "gate": "words"},
    "default": {},
    "thorough": {"gate": "graded"},
    "multilingual": {
        "nli": "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli",
        "embedder": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    },
    "gauss-paper": {"embedder": "sentence-transformers/all-mpnet-base-v2", "gate": "binary"},
    "css-paper": {"encoder": "openai/clip-vit-base-patch32", "gate": "graded"},
}


def _option(
    default: Any,
    help: str,
    *,
    choices: Sequence[str] = (),
    between: tuple[float, float] | None = None,
    flag: type | None = str,
    metavar: str | None = None,
    takes: tuple[Any, str] | None = None,
) -> Any:
    """`flag` is the type on the command line; None marks an option with flags of its own.

    `takes` is the types that Python callers may give, and their description.
    """
    takes = (bool, "True or False") if flag is bool else takes
    about = {"help": help, "choices": choices, "between": between, "flag": flag}
    return field(default=default, metadata={**about, "metavar": metavar, "takes": takes})


def _count(default: int | None, help: str) -> Any:
    return _option(default, help, between=(1, math.inf), flag=int, metavar="N")


@dataclass(frozen=True, kw_only=True)
class Options:
    preset: str = _option("default", "A named set-up; other options change it.", choices=[*PRESETS])
    recipe: int = _option(
        LATEST_RECIPE,
        "How answers are read and judged. 1 gives the numbers of release 0.1.0.",
        between=(1, LATEST_RECIPE),
        flag=int,
        metavar="1|2",
    )
    method: Any = _option(
        None, "Methods to run, `all` or `none`. See `samesay methods`.", metavar="A,B|all|none"
    )
    form: str = _option(
        "auto", "Judge the answer whole, or claim by claim.", choices=["auto", "short", "long"]
    )
    max_samples: int | None = _count(None, "Use only the first N samples of a row.")
    extract: str | Callable[[str], str | None] | None = _option(
        None,
        "Where the final answer stands: `boxed`, `json:PATH`, a pattern, or `none`.",
        metavar="RULE",
    )
    detail: bool = _option(False, "Keep the claim graphs and transport plans.", flag=bool)
    policy: Any = _option(None, "Answer, abstain or trim by this policy file.", metavar="FILE")

    nli: str | Nli | None = _option(DEFAULT_NLI, "NLI model: hub name or folder.", metavar="MODEL")
    embedder: str | Embedder | None = _option(
        DEFAULT_EMBEDDER, "Sentence embedder: hub name or folder.", metavar="MODEL"
    )
    precision: str = _option(
        "auto",
        "auto is int8 for checkpoints known to keep their verdicts, and fp16 on CUDA.",
        choices=["auto", "fp32", "fp16", "int8"],
    )
    device: str = _option("auto", "Where models run.", choices=["auto", "cpu", "cuda", "mps"])
    threads: int | None = _count(None, "Cores to use. Default: all that the process may use.")
    cache: bool = _option(True, "Keep results on disk, with no readable text.", flag=bool)
    weights: str | WeightsFile | None = _option(
        None,
        "Risk weights: a shipped name, or a file from `samesay fit`.",
        metavar="NAME",
        takes=(str | os.PathLike | WeightsFile, "a name or a path"),
    )

    alpha: float = _option(
        0.5, "GAUSS: the weight of structure.", between=(0, 1), flag=float, metavar="0..1"
    )
    loss: str = _option("absolute", "GAUSS: structural loss.", choices=["absolute", "squared"])
    gate: str = _option(
        "cascade",
        "What decides support: words alone; NLI on some pairs; NLI on every pair; or that, "
        "as 0 or 1.",
        choices=["words", "cascade", "graded", "binary"],
    )
    structure: str = _option(
        "cosine", "GAUSS: how claims relate in an answer.", choices=["cosine", "heat", "nli"]
    )
    anchor: str = _option(
        "response", "GAUSS: the response, or each answer in turn.", choices=["response", "each"]
    )

    encoder: str | Embedder | None = _option(
        None, "CSS: the text encoder. Default: the embedder.", metavar="MODEL"
    )
    reduction: str = _option(
        "pca", "CSS: how features are reduced.", choices=["pca", "umap", "none"]
    )
    dimensions: int = _count(64, "CSS: dimensions after reduction.")
    laplacian: str = _option(
        "normalised", "The graph Laplacian.", choices=["normalised", "unnormalised"]
    )
    sharpen: float = _option(
        1.0, "CSS: raise affinities to this power.", between=(0.01, 100), flag=float, metavar="P"
    )

    splitter: Any = _option(None, "An LLM or a `Splitter` that makes the claims.", flag=None)
    judge: Any = _option(None, "An LLM or a `Judge` that decides support.", flag=None)
    llm: Any = _option(None, "The generating model, for methods that question it.", flag=None)
    limit: Mapping[str, int] | None = _option(
        None,
        "Limits to raise, by name.",
        flag=None,
        takes=(Mapping, 'a dict such as {"samples": 500}'),
    )

    context_from: str | None = _option(
        None,
        "Take the documents from the prompt: its system, tool and user text.",
        choices=["prompt"],
    )
    best: bool = _option(False, "Find the least risky of the response and its samples.", flag=bool)

    @classmethod
    def resolve(cls, given: Mapping[str, Any]) -> "Options":
        """The preset's options, changed by those `given`. None means not given."""
        known = {option.name: option.metadata for option in fields(cls)}
        for name, value in given.items():
            if name not in known:
                raise unknown("option", name, known)
            if value is not None:
                _check(name, value, known[name])
        chosen = {name: value for name, value in given.items() if value is not None}
        preset = chosen.get("preset", "default")
        earlier: dict[str, Any] = {}
        if chosen.get("recipe") == 1:
            for name in (name for name in SINCE_RECIPE_2 if chosen.get(name)):
                raise SetupError(
                    f"--{name.replace('_', '-')} needs recipe 2, and this set-up has recipe 1 (a "
                    "policy or weights of release 0.1.0 select it too)",
                    "bad-option",
                )
            earlier["nli"] = RECIPE1_THOROUGH_NLI if preset == "thorough" else STOCK_NLI
            earlier["embedder"] = STOCK_EMBEDDER
        return cls(**{**earlier, **PRESETS[preset], **chosen})


def _check(name: str, value: Any, about: Mapping[str, Any]) -> None:
    if about["takes"]:
        check_type(name, value, *about["takes"])
    if about["choices"] and not (isinstance(value, str) and value in about["choices"]):
        raise unknown(name, value, about["choices"])
    if about["between"]:
        check_number(name, value, *about["between"], whole=about["flag"] is int)
