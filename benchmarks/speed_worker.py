"""Scores rows with samesay, as a worker of benchmarks.speed. It speaks as peer_worker.py does."""

import json
import sys
import time
from collections.abc import Sequence
from typing import Any

import samesay
from benchmarks.peak import operations_a_token
from samesay._models.onnx_engine import BuiltGraph


def count_work(calls: list[tuple[int, float]]) -> None:
    """Notes the tokens judged and the operations of each call to a model.

    Worker processes have this one run the models, so their calls are counted too.
    """
    run = BuiltGraph.run

    def counted(graph: BuiltGraph, inputs: Sequence[Any]) -> Any:
        tokens, is_judge = sum(len(one.ids) for one in inputs), graph._head == "classifier"
        each = operations_a_token(graph._checkpoint.config, first_only=is_judge)
        calls.append((tokens if is_judge else 0, tokens * each))
        return run(graph, inputs)

    BuiltGraph.run = counted


def main() -> None:
    job = json.loads(input())
    checker = samesay.Checker(**job["options"])
    list(checker.score_many(job["warm_up"]))
    print("{}", flush=True)
    calls: list[tuple[int, float]] = []
    count_work(calls)
    for line in sys.stdin:
        rows = json.loads(line)
        calls.clear()
        start = time.perf_counter()
        results = list(checker.score_many(rows)) if rows[1:] else [checker.score_row(rows[0])]
        seconds = time.perf_counter() - start
        if errors := [result.error for result in results if result.error]:
            raise SystemExit(f"a row failed: {errors[0].message}")
        tokens, operations = (sum(call[part] for call in calls) for part in (0, 1))
        print(
            json.dumps({"seconds": seconds, "tokens": tokens, "operations": operations}), flush=True
        )


if __name__ == "__main__":
    main()
