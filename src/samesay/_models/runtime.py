"""What the user asked of the hardware, and what every engine offers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol

from samesay._arrays import Floats, Ints

# A graph that samesay builds, the ONNX file that a repository publishes, or transformers.
Engine = Literal["built", "published", "torch"]


@dataclass(frozen=True)
class Runtime:
    precision: str = "auto"
    device: str = "auto"
    threads: int | None = None
    cache: bool = True


def available_cores() -> int:
    """The cores that the process may be scheduled on, within its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


class Tokens(NamedTuple):
    """One input to a network, special tokens included."""

    ids: Ints
    types: Ints


# What a network gives for one input. A classifier gives its logits and then, where the engine
# can reach them, the features that they were computed from. The others pool the last states.
Head = Literal["classifier", "mean", "first", "last", "max"]


class Network(Protocol):
    def run(self, inputs: Sequence[Tokens]) -> Floats:
        """One row for each input. May be called from several threads."""
