"""Scores the labelled files with default flags, and stores each row for `fit` and `page`."""

import argparse
import json
import random
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import samesay
from benchmarks.data import OUT, SHORT_FILES, load

SAMPLES = 10
# Adaptive sampling stops early, so the weights must hold for few samples too.
FEWER_SAMPLES = 3
FITTED_FILES = (
    *SHORT_FILES,
    "short_wordmath_gemma3_12b",
    "worked_gsm8k_qwen25",
    "worked_math_qwen",
    "worked_letters_gpt35",
    "code_humaneval_gpt35",
)
# Their samples are other models' answers, so they are measured and never fitted on.
MIXED_FILES = ("worked_mmlupro", "chatty_evouna_nq", "code_sql")
FILES = (*FITTED_FILES, *MIXED_FILES)
CHINESE = "chatty_chinese"

SETUPS: dict[str, dict[str, Any]] = {
    "recipe1": {"recipe": 1},
    "fast": {"preset": "fast"},
    "default": {},
    "multilingual": {"preset": "multilingual"},
}
# The multilingual models are ten times slower, so they get a seeded draw of each file's rows.
_MULTILINGUAL_ROWS = {**dict.fromkeys(SHORT_FILES[:3], 100), CHINESE: 212}


@dataclass(frozen=True)
class Scored:
    """`topic` is the same for rows that share their question. Only a short row has `features`."""

    file: str
    id: str
    topic: str
    samples: int
    wrong: bool
    risk: float | None
    features: dict[str, float]
    seconds: float


def files_of(setup: str) -> tuple[str, ...]:
    if setup == "multilingual":
        return tuple(_MULTILINGUAL_ROWS)
    return (*FILES, CHINESE) if setup == "fast" else FILES


def stored(setup: str) -> list[Scored]:
    """Recipe 1 checks working claim by claim, which is slow, so it may lack files."""
    paths = [_path(setup, file) for file in files_of(setup)]
    if SETUPS[setup].get("recipe") == 1:
        paths = [path for path in paths if path.exists()]
    if missing := [path for path in paths if not path.exists()]:
        raise SystemExit(f"{missing[0]} is missing: run `python -m benchmarks.short.score {setup}`")
    return [Scored(**row) for path in paths for row in json.loads(path.read_text("utf-8"))]


def labelled(file: str) -> list[dict[str, Any]]:
    return [row for row in load(file) if row["correct"] is not None and row["response"].strip()]


def score_file(setup: str, file: str) -> list[Scored]:
    rows, counts = labelled(file), [SAMPLES]
    if setup == "multilingual":
        rows = random.Random(0).sample(rows, min(len(rows), _MULTILINGUAL_ROWS[file]))
    if file in SHORT_FILES and setup != "recipe1":
        counts.append(FEWER_SAMPLES)
    checker = samesay.Checker(method="none", threads=1, **SETUPS[setup])
    scored = []
    for count in counts:
        for row in rows if count == SAMPLES else rows[::3]:
            started = time.process_time()
            result = checker.score(row["response"], row["samples"][:count], prompt=row["prompt"])
            risk = result.risk if result.risk_any is None else result.risk_any
            features = dict(result.features or {}) if result.form == "short" else {}
            topic = "".join(filter(str.isalnum, row["prompt"].casefold()))
            seconds = time.process_time() - started
            wrong = not row["correct"]
            scored.append(
                Scored(file, str(row["id"]), topic, count, wrong, risk, features, seconds)
            )
    return scored


def _path(setup: str, file: str) -> Path:
    return OUT / "short" / f"{setup}-{file}.json"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("setup", choices=SETUPS)
    parser.add_argument("files", nargs="*", help="default: all of the set-up's")
    given = parser.parse_args()
    for file in given.files or files_of(given.setup):
        scored = score_file(given.setup, file)
        path = _path(given.setup, file)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([asdict(row) for row in scored]), encoding="utf-8")
        print(f"{file}: {sum(row.seconds for row in scored):.0f} s", flush=True)


if __name__ == "__main__":
    main()
