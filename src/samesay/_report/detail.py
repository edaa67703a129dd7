"""What the page needs of a stored `detail` in order to draw GAUSS's picture."""

from dataclasses import dataclass
from typing import Any

from samesay._errors import SetupError
from samesay._stored import validate

_DRAWN_FORMAT = 1

_Links = list[tuple[int, int, float]]


@dataclass
class _Node:
    text: str


@dataclass
class _Match:
    sample: int
    cost: float
    claims: list[_Node]
    edges: _Links
    plan: _Links


@dataclass
class _Detail:
    edges: _Links
    samples: list[_Match]


@dataclass
class _Scores:
    detail: _Detail


def check_detail(detail: dict[str, Any]) -> None:
    if detail.get("format") != _DRAWN_FORMAT:
        raise SetupError(
            f"`samesay.detail` has format {detail.get('format')!r}, and this release reads format "
            f"{_DRAWN_FORMAT}: upgrade samesay",
            "newer-format",
        )
    validate(_Scores, {"detail": detail})
