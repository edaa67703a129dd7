"""What the risk stage gives for a response."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from samesay._arrays import Floats
from samesay._results import Doubt, Group, Status


@dataclass(frozen=True)
class Assessment:
    """`findings` holds each claim's status and doubts. Recipe 1 gives only `risks`."""

    risks: Floats
    risk_any: float | None = None
    findings: tuple[tuple[Status, tuple[Doubt, ...]], ...] = ()
    features: Mapping[str, Floats] = field(default_factory=dict)


@dataclass(frozen=True)
class WholeAssessment:
    """Of a short answer. Recipe 1 gives no `features`."""

    risk: float
    groups: tuple[Group, ...]
    features: Mapping[str, float] = field(default_factory=dict)
