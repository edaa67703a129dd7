"""Labelled rows with their evidence gathered, so that weights can be tried with no model run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import load
from samesay._arrays import Floats
from samesay._evidence.answers import Answer
from samesay._evidence.context import Cases, build_cases, hypotheses, judge_cases
from samesay._evidence.index import Indexes
from samesay._evidence.inference import Inference
from samesay._evidence.retrieval import Lexicon
from samesay._options import Options
from samesay._reading import read_document
from samesay._risk.context_features import context_features
from samesay._scoring.setup import Setup
from training.context import is_for_judge

TASKS = ("qa", "summary", "data2text")
Row = dict[str, Any]


@dataclass(frozen=True)
class Case:
    """`wrong` has a label for each claim that counts. `evidence` is None if no claim does."""

    row: Row
    response: Answer
    evidence: Cases | None
    verdicts: Floats
    features: dict[str, Floats]
    wrong: Floats


def unseen_rows(folder: Path) -> list[Row]:
    """The rows of RAGTruth's task files whose sources the judge was not trained on."""
    rows = (row for task in TASKS for row in load(f"context/ragtruth_{task}", folder))
    return [row for row in rows if not is_for_judge(row["source_id"])]


def gather(rows: Sequence[Row], given: dict[str, Any]) -> Iterator[Case]:
    options = Options.resolve(given)
    setup, indexes = Setup.open(options), Indexes()
    for row in rows:
        inference = Inference(setup.nli, setup.embedder, None, None)
        question, raw = row["prompt"], row["response"]
        response = Answer(raw, read_document(raw, question), index=None, claims=row.get("claims"))
        if not (claims := hypotheses(response, question)):
            yield Case(row, response, None, np.zeros((0, 3)), {}, np.zeros(0))
            continue
        lexicon = Lexicon(None if options.gate == "words" else inference.embed, inference.words)
        evidence = build_cases(claims, row["context"], question, lexicon, indexes)
        verdicts = judge_cases(evidence, inference, options)
        features = context_features(evidence, verdicts, question, lexicon)
        wrong = np.array([_is_wrong(row, response, claim.place) for claim in claims], float)
        yield Case(row, response, evidence, verdicts, features, wrong)


def _is_wrong(row: Row, response: Answer, place: int) -> bool:
    if "claim_labels" in row:
        return not row["claim_labels"][place]
    claim = response.claims[place]
    return any(start < claim.end and claim.start < end for start, end in row["false_spans"])
