"""Labelled rows with their evidence gathered, so that trying other weights costs no model time."""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import load
from samesay._arrays import Floats
from samesay._evidence.answers import Answers
from samesay._evidence.inference import Inference
from samesay._evidence.weighing import Gathered, gather
from samesay._models import available_cores
from samesay._options import Options
from samesay._ordered import map_in_order
from samesay._rows import parse_row
from samesay._scoring.pipeline import read
from samesay._scoring.setup import Setup
from training.topics import is_held_out, planted_rows, read_topics

SAMPLES = 10
# The model-written topics that the judge was not trained on.
TOPICS = "chat_topics"
_ERRORS_AN_ANSWER = 2

Rows = dict[str, list[dict[str, Any]]]


@dataclass(frozen=True)
class Case:
    """`answers` is None for a refusal. `topic` is the same for rows that share their question."""

    file: str
    place: int
    topic: str
    row: dict[str, Any]
    answers: Answers | None = None
    evidence: Gathered | None = None

    @property
    def wrong(self) -> Floats:
        """For each claim: 1 if it is false, and NaN if that is unknown."""
        row, answers = self.row, self.answers
        if answers is None:
            return 1 - np.array(row.get("claim_labels") or [row.get("correct")], dtype=float)
        claims = answers.response.claims
        # A row with `correct` was labelled as a whole, and its claims only inherit that label.
        if [claim.text for claim in claims] == row.get("claims") and "correct" not in row:
            return 1 - np.array(row["claim_labels"], dtype=float)
        if not self.file.startswith("chat_"):
            return np.full(len(claims), np.nan)
        spans = row.get("false_spans", [])
        return np.array([any(c.start < b and a < c.end for a, b in spans) for c in claims], float)

    @property
    def any_wrong(self) -> float:
        """Whether the answer holds anything false, as far as its labels say."""
        if "correct" in self.row:
            return 1.0 - self.row["correct"]
        known = self.wrong[~np.isnan(self.wrong)]
        # An answer that is only presumed true tells little about all its claims at once.
        return float(known.max()) if len(known) and "claim_labels" in self.row else np.nan


def labelled_rows(folder: Path) -> Rows:
    """Chat rows are false only in their `false_spans`, so those without any count as true."""
    files = {path.stem: load(path.stem, folder) for path in sorted(folder.glob("long_*.jsonl"))}
    files = {name: rows for name, rows in files.items() if "claim_labels" in rows[0]}
    files |= {path.stem: load(path.stem, folder) for path in sorted(folder.glob("chat_*.jsonl"))}
    return files | {TOPICS: list(topic_rows())}


def topic_rows() -> Iterator[dict[str, Any]]:
    """Each answer as it is, and with a few of its errors."""
    by_answer: Rows = {}
    for row in planted_rows(topic for topic in read_topics() if is_held_out(topic.name)):
        by_answer.setdefault(row["id"].rpartition("-")[0], []).append(row)
    for name, (true, *planted) in by_answer.items():
        yield true
        yield from random.Random(name).sample(planted, min(len(planted), _ERRORS_AN_ANSWER))


def gather_cases(
    files: Rows, options: dict[str, Any], *, samples: int = SAMPLES, split: bool = False
) -> list[Case]:
    """With `split`, the rows' own claims are removed, so that samesay makes them."""
    setup = Setup.open(Options.resolve({**options, "form": "long"}))

    def work_out(case: Case, _: object) -> Case:
        fields = {**case.row, "claims": None} if split else case.row
        answers = read(parse_row(fields, setup.limits, samples), setup)
        if not isinstance(answers, Answers):
            return case
        response, others, question = answers.response, answers.samples, answers.question
        inference = Inference(setup.nli, setup.embedder, None, None)
        evidence = gather(response.claims, others, response, question, inference, setup.options)
        return replace(case, answers=answers, evidence=evidence)

    cases: list[Case] = []
    for name, rows in files.items():
        print(f"{setup.options.preset}: {name}, {samples} samples", file=sys.stderr)
        blank = (Case(name, i, _topic(r), r) for i, r in enumerate(rows) if r["response"].strip())
        cases += map_in_order(work_out, blank, available_cores() + 1 if setup.models else 1)
    return cases


def _topic(row: dict[str, Any]) -> str:
    return "".join(filter(str.isalnum, (row.get("prompt") or str(row["id"])).casefold()))
