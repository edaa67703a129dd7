"""Times one job of benchmarks.speed in a fresh process, so that nothing is remembered."""

import json
import sys
import time

import samesay


def main() -> None:
    job = json.load(sys.stdin)
    checker = samesay.Checker(**job["options"])
    list(checker.score_many(job["warm_up"]))
    start = time.perf_counter()
    results = list(checker.score_many(job["rows"]))
    seconds = time.perf_counter() - start
    if errors := [result.error for result in results if result.error]:
        raise SystemExit(f"a row failed: {errors[0].message}")
    print(seconds)


if __name__ == "__main__":
    main()
