"""The set-ups under which each recipe's outputs are recorded, and how outputs are compared."""

from pathlib import Path

from support import read_jsonl
from toy_models import TableEmbedder, WordNli

RECIPES = Path(__file__).parent / "recipes"
# int8 kernels round differently from one processor to the next, enough to flip a verdict.
_EXACT = {"precision": "fp32"}
_FAST = {"preset": "fast"}
_STAND_INS = {"nli": WordNli(), "embedder": TableEmbedder()}

# Each is scored under a stored policy, which shows risks up to 0.35.
UNDER_A_POLICY = {
    1: {"fast": _FAST, "default": _EXACT},
    2: {"fast": _FAST, "default": _EXACT, "fast-best": {**_FAST, "best": True}},
}
VARIANTS = {
    1: {
        "fast-boxed": {**_FAST, "extract": "boxed"},
        "fast-short": {**_FAST, "form": "short", "max_samples": 3},
        "fast-long": {**_FAST, "form": "long"},
        "graded": {"gate": "graded", "method": "all", **_EXACT},
        "binary": {"gate": "binary", **_EXACT},
    },
    2: {
        "fast-fitted": {**_FAST, "weights": RECIPES / "2" / "fitted.weights.json"},
        "fast-short": {**_FAST, "form": "short", "max_samples": 3, "extract": "boxed"},
        "fast-long": {**_FAST, "form": "long", "context_from": "prompt"},
        # These presets' own weights and stages, without the cost of their models.
        "thorough": {"preset": "thorough", "method": "none", **_STAND_INS},
        "multilingual": {"preset": "multilingual", "method": "none", **_STAND_INS},
    },
}


def recorded(recipe, name):
    return read_jsonl(RECIPES / str(recipe) / f"{name}.jsonl")


def then_and_now(recipe, name, checker):
    """For each row its id, the recorded values by their paths, and the values there today."""
    for row, stored in zip(recorded(recipe, "rows"), recorded(recipe, name), strict=True):
        then, now = dict(_leaves(stored)), dict(_leaves(checker.score_row(row).to_dict()))
        # Later releases may add fields.
        yield row["id"], then, {path: now.get(path, "absent") for path in then}


def _leaves(value, path=""):
    if isinstance(value, dict):
        for key, part in value.items():
            yield from _leaves(part, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}.length", len(value)
        for i, part in enumerate(value):
            yield from _leaves(part, f"{path}[{i}]")
    else:
        yield path, value.rpartition("|version:")[0] if path == ".signature" else value
