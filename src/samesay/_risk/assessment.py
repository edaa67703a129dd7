"""What the risk stage gives for a response's claims."""

from dataclasses import dataclass

from samesay._arrays import Floats


@dataclass(frozen=True)
class Assessment:
    risks: Floats
