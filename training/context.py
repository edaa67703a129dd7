"""Pairs for claims against a context, with premises written as they are in use."""

import hashlib
import random
from collections.abc import Iterator, Sequence
from pathlib import Path

from samesay._evidence.answers import Answer
from samesay._evidence.context import Case, build_cases, hypotheses
from samesay._evidence.index import Indexes
from samesay._evidence.retrieval import Lexicon
from samesay._reading import read_document
from training.chat import overlaps
from training.examples import (
    CONTRADICTED,
    ENTAILED,
    NEUTRAL,
    Example,
    Group,
    Verdict,
    uncontradicted,
)
from training.public import Row, _grouped, _read
from training.records import read_kinds, variants

# A label for a whole context holds less surely for the passages that were chosen from it.
_IN_CONFLICT = Verdict(0.04, 0.21, 0.75)
_BASELESS = Verdict(0.05, 0.9, 0.05)
_TARGETS = {"supported": ENTAILED, "contradicted": CONTRADICTED, "unverified": NEUTRAL}
_LONGEST_PAIR = 900
_FAITHFUL_SHARE = 0.27
_ANSWERS_A_KIND = 30


def is_for_judge(source_id: str) -> bool:
    """Half of the task files' sources teach the judge. All figures come from the other half."""
    return hashlib.sha256(source_id.encode()).digest()[0] % 2 == 0


def context_pairs(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    yield from _ragtruth(data, lexicon)
    yield from _records(lexicon)


def _ragtruth(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    """Every unfaithful claim, and some faithful ones."""
    tasks = ("qa", "summary", "data2text")
    rows = [row for task in tasks for row in _read(data / f"context/ragtruth_{task}.jsonl")]
    unseen = {row["source_id"] for row in rows if not is_for_judge(row["source_id"])}
    rows += _read(data / "context/ragtruth_train.jsonl")
    draw, indexes = random.Random(0), Indexes()
    for same in _grouped([row for row in rows if row["source_id"] not in unseen], "source_id"):
        examples: dict[str, Example] = {}
        for row in same:
            for case in _cases(row["response"], row["context"], row["prompt"], lexicon, indexes):
                claim = case.hypothesis.span.text
                target = _target(row, case, draw)
                if target and len(case.text) + len(claim) <= _LONGEST_PAIR:
                    examples[claim] = Example(case.text, claim, target)
        yield from ([example] for example in examples.values())


def _target(row: Row, case: Case, draw: random.Random) -> Verdict | None:
    if case.premise is None or case.hypothesis.is_denied:
        return None
    faults = " ".join(
        "null" if span["due_to_null"] else span["label_type"]
        for span in row["span_details"]
        if overlaps(case.hypothesis.span, (span["start"], span["end"]))
    )
    if faults:
        return _IN_CONFLICT if "Conflict" in faults else _BASELESS
    # The labels miss some claims that a field denies.
    is_disputed = any(finding.outcome != "agrees" for finding in case.findings)
    if is_disputed or case.premise.coverage < 0.25 or draw.random() >= _FAITHFUL_SHARE:
        return None
    return uncontradicted(0.45 + 0.7 * case.premise.coverage)


def _records(lexicon: Lexicon) -> Iterator[Group]:
    draw, indexes = random.Random(0), Indexes()
    for kind in read_kinds(held_out=False) * _ANSWERS_A_KIND:
        found: dict[str, list[Case]] = {
            made.label: _cases(made.response, [made.context], made.question, lexicon, indexes)
            for made in variants(kind, draw)
        }
        # Of a sentence that was split, only the claim whose premise changes is about the field.
        for cases in zip(*found.values(), strict=True):
            if len({case.text for case in cases}) == len(cases) and all(c.text for c in cases):
                targets = [_TARGETS[label] for label in found]
                yield [
                    Example(c.text, c.hypothesis.span.text, _as_asked(target, c))
                    for c, target in zip(cases, targets, strict=True)
                ]


def _as_asked(target: Verdict, case: Case) -> Verdict:
    """For a bare "No", the judge reads the statement that it denies."""
    return Verdict(*target[::-1]) if case.hypothesis.is_denied else target


def _cases(
    response: str, documents: Sequence[str], question: str, lexicon: Lexicon, indexes: Indexes
) -> list[Case]:
    claims = hypotheses(Answer(response, read_document(response, question), index=None), question)
    return list(build_cases(claims, documents, question, lexicon, indexes).cases)
