"""Scores rows of degenerate text, and reports the slowest of each kind and any crash."""

import gc
import time
from collections import defaultdict
from typing import NamedTuple

from benchmarks.odd_text import Case, cases
from benchmarks.pages import page_parser, show, table

# The slowest case of each kind is run again, this many times as long.
LONGER = 8


class Timing(NamedTuple):
    seconds: float
    case: Case
    has_crashed: bool


def timed(case: Case, size: int) -> Timing:
    start = time.process_time()
    error = case.score(size).error
    seconds = time.process_time() - start
    if has_crashed := bool(error and error.code == "unexpected"):
        print(f"{case!a}: {error.message}")
    return Timing(seconds, case, has_crashed)


def line(kind: str, timings: list[Timing], size: int) -> list[str]:
    case = max(timings, key=lambda timing: timing.seconds).case
    short, long = timed(case, size), timed(case, LONGER * size)
    print(f"{long.seconds:.1f} s: {case!a}", flush=True)
    crashes = sum(timing.has_crashed for timing in (*timings, long))
    growth = f"{long.seconds / short.seconds:.0f}×"
    return [kind, f"{len(timings):,}", str(crashes), f"{long.seconds:.1f}", growth]


def main() -> None:
    parser = page_parser(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--size", type=int, default=12_000, help="characters in the first pass")
    arguments = parser.parse_args()
    # So that no case pays for an import, or for collecting what is not its own.
    for case in cases(0):
        case.score(100)
    gc.freeze()
    by_kind = defaultdict(list)
    for seed in arguments.seeds:
        for case in cases(seed):
            by_kind[case.kind].append(timed(case, arguments.size))
    lines = [line(kind, timings, arguments.size) for kind, timings in by_kind.items()]
    longest = f"Seconds at {LONGER * arguments.size:,} characters"
    header = ["Repeated", "Rows", "Crashes", longest, f"Growth for {LONGER}× the text"]
    show("odd-text", {"kinds": table(header, lines)}, write=arguments.publish)


if __name__ == "__main__":
    main()
