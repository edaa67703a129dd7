"""Adaptive sampling: when more samples are unlikely to change the decision."""

import math
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Stop:
    """After `samples` samples, stop if the risk is over `margin` log-odds from the threshold."""

    samples: int
    margin: float

    def __post_init__(self) -> None:
        if self.samples < 1 or not 0 <= self.margin <= 100:
            raise ValueError("a stop needs a sample or more, and a margin from 0 to 100")


def round_sizes(early: Sequence[int], samples: int) -> list[int]:
    """How many samples have been seen by the end of each round, when there are `samples` in all."""
    return [*(count for count in early if count < samples), samples]


def open_range(stops: Sequence[Stop], risk: float | None, samples_used: int) -> tuple[float, float]:
    """The thresholds t, low <= t < high, under which this risk calls for more samples."""
    reached = [stop.margin for stop in stops if stop.samples <= samples_used]
    if risk is None or not reached:
        return -math.inf, math.inf
    factor = math.exp(reached[-1])
    low, high = (risk * odds / (risk * odds + (1 - risk)) for odds in (1 / factor, factor))
    return min(low, risk), max(high, risk)
