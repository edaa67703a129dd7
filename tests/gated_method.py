"""A method that the prompt steers, so that a test can keep a server's scoring busy or break it."""

import itertools
import os
import re
import signal
import time
from pathlib import Path

import samesay

FLAGS = ("--preset", "fast", "--method", "gated_method:gated")
WORKERS = 2


def waiting_for(gate):
    """A row that is scored only once the file `gate` exists."""
    return {"prompt": f"wait for {gate}", "response": "Paris", "samples": ["Paris", "Lyon"]}


def _score(facts):
    if facts.question == "crash":
        raise ZeroDivisionError("as asked")
    if facts.question == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if facts.question == "freeze":
        # Holds the interpreter for hours, as a pattern that backtracks does.
        re.fullmatch(r"(a+)+b", "a" * 60)
    if facts.question.startswith("wait for "):
        gate = Path(facts.question.removeprefix("wait for "))
        for step in itertools.takewhile(lambda _: not gate.exists(), range(6000)):
            # Each new fact is a point at which a cancelled row stops.
            facts.once(step, lambda: time.sleep(0.01))
    return 0.0


gated = samesay.Method("gated", _score)
