"""A recipe names everything that moves a score. Its printed form is the signature."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import lru_cache

from samesay._signature import format_signature, parse_signature

LATEST_RECIPE = 2

# The other parts move only `scores`, so a policy does not depend on them.
_RISK_PARTS = frozenset(
    ["recipe", "preset", "nli", "embedder", "precision", "gate", "judge", "splitter", "weights"]
) | {"form", "extract", "max-samples", "context-from", "best"}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """`number` is the generation of the stages: reading, weighing evidence, and risk.

    Models and weights are named with their revisions. `options` holds the remaining options that
    are not at their defaults, as (flag, value).
    """

    number: int = 1
    preset: str | None = None
    nli: str | None = None
    embedder: str | None = None
    encoder: str | None = None
    judge: str | None = None
    llm: str | None = None
    precision: str | None = None
    gate: str | None = None
    splitter: str | None = None
    weights: str | None = None
    options: tuple[tuple[str, str], ...] = ()

    def parts(self) -> dict[str, str]:
        """As stored in policies and unfinished runs. Recipe 1 was released without a number."""
        parts = {} if self.number == 1 else {"recipe": str(self.number)}
        for name in _NAMED:
            if (value := getattr(self, name)) is not None:
                parts[name] = value
            if (name, value) == ("gate", "binary"):
                parts.setdefault("judge", "nli")
        return parts | dict(self.options)

    def risk_parts(self) -> dict[str, str]:
        return {name: value for name, value in self.parts().items() if name in _RISK_PARTS}

    def signature(self, version: str) -> str:
        return format_signature({**self.parts(), "version": version})

    @classmethod
    def from_parts(cls, parts: Mapping[str, str]) -> "Recipe":
        rest = dict(parts)
        number = rest.pop("recipe", "1")
        named = {name: rest.pop(name, None) for name in _NAMED}
        if (named["gate"], named["judge"]) == ("binary", "nli"):
            named["judge"] = None
        return cls(
            number=int(number) if number.isdecimal() else 0, options=(*rest.items(),), **named
        )


_NAMED = [part.name for part in fields(Recipe)][1:-1]


@dataclass(frozen=True)
class WeightsFile:
    """A weights file held in memory, as a policy carries it. `stem` begins the weights' name."""

    stem: str
    content: bytes = field(repr=False)

    @property
    def name(self) -> str:
        return f"{self.stem}@{hashlib.sha256(self.content).hexdigest()[:7]}"


@lru_cache(maxsize=64)
def stored_recipe(signature: str) -> Recipe:
    """The recipe of a scored row, which stores it as its signature, whatever the release."""
    parts = parse_signature(signature)
    parts.pop("version", None)
    return Recipe.from_parts(parts)
