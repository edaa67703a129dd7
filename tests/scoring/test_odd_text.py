"""Degenerate text crashes nothing, and the work on it grows with its length, not faster."""

import cProfile
import gc
import json
import pstats
import time

import pytest

import samesay
from benchmarks.odd_text import cases

CASES = list(cases(seed=0))
# In the other fields both sides grow, and so do the pairs to compare.
ONE_SIDED = [case for case in CASES if case.field in ("samples", "prompt", "question", "context")]


def test_no_row_crashes_or_points_outside_its_response():
    scored = 0
    for case in CASES:
        result = case.score(200)
        assert not result.error or result.error.code != "unexpected", (case, result.error)
        json.dumps(result.to_dict(), allow_nan=False)
        scored += result.risk is not None
        for part in (*result.claims, *(doubt for claim in result.claims for doubt in claim.doubts)):
            assert part.start is None or 0 <= part.start < part.end <= len(result.response), case
    assert scored > 0.8 * len(CASES)


def calls(case, size):
    with cProfile.Profile() as profile:
        case.score(size)
    return pstats.Stats(profile).total_calls


def test_calls_grow_with_the_length():
    for case in ONE_SIDED[::3]:
        case.score(100)
        assert calls(case, 6000) < 2 * 4 * calls(case, 1500), case


CHOICE = "Which is red?\nA. Mars\nB. Venus"
# Rows of size n, on which a pattern could backtrack. That makes no calls to count.
TRAPS = {
    "stops": lambda n: {"samples": ["It is Mars" + "!" * 1000 * n]},
    "spaces before a line": lambda n: {
        "prompt": CHOICE,
        "samples": [f"<think>{'a' * 1000 * n}</think>\nMars, I think."],
    },
    "a long word in a list": lambda n: {
        "samples": [f"She won several {'a' * 3 * n} (big) prizes, including this one."]
    },
    "an unclosed citation": lambda n: {
        "response": "It is red (passage 1" + ", passage 1" * n,
        "context": "It is red.",
    },
    "advice": lambda n: {"samples": ["It is Mars. " + "It is a to " * (n - n // 8)]},
}


@pytest.mark.parametrize("name", TRAPS)
def test_patterns_do_not_backtrack_without_bound(name):
    """Only growth is compared: 8 times the text would cost 64 times or more."""
    checker = samesay.Checker(preset="fast")

    def cost(n):
        row = {"response": "Mars", "samples": ["Mars"]} | TRAPS[name](n)
        start = time.thread_time()
        assert checker.score_row(row).error is None
        return time.thread_time() - start

    gc.collect()
    # Neighbouring sizes, since the very same text would be answered from a cache.
    short, long = (min(cost(n + more) for more in range(3)) for n in (3, 24))
    assert long < 16 * short
