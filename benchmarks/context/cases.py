"""Labelled rows with their evidence gathered, so that weights can be tried with no model run."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import load
from samesay._arrays import Floats
from samesay._evidence.answers import Answer
from samesay._evidence.context import Cases, build_cases, hypotheses
from samesay._evidence.context_verdicts import judge_cases, lexicon_for
from samesay._evidence.index import Indexes
from samesay._evidence.inference import Inference
from samesay._evidence.lexicon import Lexicon
from samesay._options import Options
from samesay._reading import read_document
from samesay._risk.context_features import context_features
from samesay._scoring.setup import Setup
from training.chat import clear_cases
from training.context import is_for_judge
from training.records import read_kinds, variants
from training.topics import is_held_out, read_topics

TASKS = ("qa", "summary", "data2text")
Row = dict[str, Any]

_ANSWERS_A_KIND = 25
# A true claim counts as faithful where its premise states nearly all of it.
_CLEAR = 0.8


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


def made_rows() -> list[Row]:
    """Plain cases with known labels, from the kinds of record and topics kept from the judge."""
    draw, lexicon = random.Random(0), Lexicon(None)
    cases = [
        (kind.names[0], made.context, made.question, made.response, made.label == "supported")
        for kind in read_kinds(held_out=True) * _ANSWERS_A_KIND
        for made in variants(kind, draw)
    ]
    for topic in (topic for topic in read_topics() if is_held_out(topic.name)):
        for group in clear_cases(topic, lexicon):
            if len(group) == 2 and group[1].target.entailment >= _CLEAR:
                cases += [
                    (topic.name, own.premise, "", own.hypothesis, own is group[1]) for own in group
                ]
    return [
        {
            "task": "made",
            "source_id": source,
            "context": [context],
            "prompt": question,
            "response": response,
            "correct": int(correct),
            "claims": [response],
            "claim_labels": [int(correct)],
        }
        for source, context, question, response, correct in cases
    ]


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
        lexicon = lexicon_for(claims, inference, options)
        evidence = build_cases(claims, row["context"], question, lexicon, indexes)
        verdicts = judge_cases(evidence, inference, options)
        features = context_features(evidence, verdicts, question, lexicon)
        wrong = np.array([is_wrong(row, claim.place, claim.span) for claim in claims], float)
        yield Case(row, response, evidence, verdicts, features, wrong)


def is_wrong(row: Row, place: int, claim: Any) -> bool:
    if "claim_labels" in row:
        return not row["claim_labels"][place]
    return any(start < claim.end and claim.start < end for start, end in row["false_spans"])
