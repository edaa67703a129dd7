"""What the pool's tests run in workers, which find these functions by name."""

import os
import time

from samesay._cores import CORES


def share_once(state, cancelled, wanted, gate=None):
    """This process's share of the cores, once it is `wanted` or after 20 s."""
    deadline = time.monotonic() + 20
    while (CORES.share != wanted or (gate and not gate.exists())) and time.monotonic() < deadline:
        time.sleep(0.005)
    return CORES.share


def end(state, cancelled):
    os._exit(0)


def where(parent, cancelled, item):
    """The item and the process that worked on it. Only a worker's state is empty."""
    if item == "deadly" and not parent:
        os._exit(1)
    if item == "bad":
        raise KeyError(item)
    time.sleep(0.002)
    return item, os.getpid()
