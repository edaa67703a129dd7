"""Scores a file's rows under one set-up, and keeps the scores.

They are kept in `benchmarks/out/papers`, so a run that was stopped goes on where it was. Delete
that folder to score again.
"""

import json
import random
import re
import sys

import samesay
from benchmarks.data import OUT, load


def subset(name, count=None):
    """A seeded draw. A smaller one is the start of a larger one."""
    rows = load(name)
    random.Random(0).shuffle(rows)
    return rows[:count]


def scores_of(name, count, methods, *, given_claims=False, **options):
    """For each row of the subset, its `risk` and the methods' scores."""
    rows = subset(name, count)
    if not given_claims:
        rows = [
            {k: v for k, v in row.items() if k not in ("claims", "claim_labels")} for row in rows
        ]
    names = [getattr(method, "name", method) for method in methods]
    parts = [name, names[0], len(names), given_claims, *sorted(options.items())]
    path = OUT / "papers" / (re.sub(r"[^\w.]+", "-", str(parts)).strip("-") + ".jsonl")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a+", encoding="utf-8", buffering=1) as file:
        file.seek(0)
        kept = [json.loads(line) for line in file]
        if len(kept) < len(rows):
            print(f"{path.stem}: {len(rows) - len(kept)} rows", file=sys.stderr)
            for result in samesay.Checker(method=methods, **options).score_many(rows[len(kept) :]):
                if result.error:
                    raise SystemExit(f"{name}: a row failed: {result.error.message}")
                kept.append({"risk": result.risk, **result.scores})
                print(json.dumps(kept[-1]), file=file)
    return kept[: len(rows)]
