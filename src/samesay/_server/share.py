"""`--share`: which requests are checked."""

import math
import random


class Share:
    """One of every 1/`share` requests, at a random place among them.

    Every tenth could fall in step with an application's own cycle, and a coin would let the cost
    wander.
    """

    def __init__(self, share: float) -> None:
        self._share = share
        self._requests = 0
        self._due = random.random()

    def takes_next(self) -> bool:
        self._requests += 1
        if self._requests * self._share <= self._due:
            return False
        self._due = math.floor(self._due) + 1 + random.random()
        return True
