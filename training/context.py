"""Pairs for claims against a context, with premises written as they are in use."""

import hashlib
import random
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path

from samesay._evidence.answers import Answer
from samesay._evidence.context import Case, build_cases, hypotheses
from samesay._evidence.index import Indexes
from samesay._evidence.lexicon import Lexicon
from samesay._reading import read_document
from training.chat import overlaps
from training.examples import (
    CONTRADICTED,
    ENTAILED,
    IN_CONFLICT,
    NEUTRAL,
    Example,
    Group,
    Verdict,
    uncontradicted,
)
from training.public import Row, grouped, read_rows
from training.records import read_kinds, variants

_BASELESS = Verdict(0.05, 0.9, 0.05)
_TARGETS = {"supported": ENTAILED, "contradicted": CONTRADICTED, "unverified": NEUTRAL}
_LONGEST_PAIR = 900
_FAITHFUL_SHARE = 0.5
_SPOILED_SHARE = 0.5
_NUMBER = re.compile(r"(?<![\w:.,])\d+(?![\w:]|[.,]\d)")
_LOOSE_END = re.compile(
    r"(?:[ ,;]|\b(?:and|with|or|but|as|such|including|the|an?|of|in|to|for)\b)+$"
)
_ANSWERS_A_KIND = 50


def is_for_judge(source_id: str) -> bool:
    """Half of the task files' sources teach the judge. All figures come from the other half."""
    return hashlib.sha256(source_id.encode()).digest()[0] % 2 == 0


def context_pairs(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    yield from _ragtruth(data, lexicon)
    yield from _records(lexicon)


def _ragtruth(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    """Every unfaithful claim, and some faithful ones."""
    tasks = ("qa", "summary", "data2text")
    rows = [row for task in tasks for row in read_rows(data / f"context/ragtruth_{task}.jsonl")]
    unseen = {row["source_id"] for row in rows if not is_for_judge(row["source_id"])}
    rows += read_rows(data / "context/ragtruth_train.jsonl")
    draw, indexes = random.Random(0), Indexes()
    for same in grouped([row for row in rows if row["source_id"] not in unseen], "source_id"):
        baseless = [
            row["response"][span["start"] : span["end"]].strip(" ,.")
            for row in same
            for span in row["span_details"]
            if "Evident Baseless" in span["label_type"] and not span["due_to_null"]
        ]
        tails = [t for t in baseless if t[:1].islower() and 10 < len(t) < 90 and ". " not in t]
        groups: dict[str, Group] = {}
        for row in same:
            for case in _cases(row["response"], row["context"], row["prompt"], lexicon, indexes):
                claim = case.hypothesis.span.text
                target = _target(row, case, draw)
                if target and len(case.text) + len(claim) <= _LONGEST_PAIR:
                    example = Example(case.text, claim, target)
                    if target in (IN_CONFLICT, _BASELESS):
                        twins = _mended(example, row, case, lexicon)
                    else:
                        twins = _spoiled(example, case, tails, draw)
                    groups[claim] = [example, *islice(twins, 1)]
        yield from groups.values()


def _mended(example: Example, row: Row, case: Case, lexicon: Lexicon) -> Iterator[Example]:
    """An unfaithful claim up to the marked words, where the premise holds that much."""
    text = example.hypothesis
    for span in row["span_details"]:
        if overlaps(case.hypothesis.span, (span["start"], span["end"])):
            kept, marked, _ = text.partition(row["response"][span["start"] : span["end"]][:40])
            text = _LOOSE_END.sub("", kept) if marked else ""
    own, said = ({word.term for word in lexicon.words(t)} for t in (text, example.premise))
    is_whole = not text.endswith((" be", " is", " are", " was", " that"))
    if is_whole and len(own) >= 4 and len(own & said) >= 0.7 * len(own):
        yield Example(example.premise, f"{text}.", ENTAILED)


def _spoiled(
    example: Example, case: Case, tails: Sequence[str], draw: random.Random
) -> Iterator[Example]:
    """A faithful claim with another number, or with what another answer invented added to it."""
    premise, text, target = example
    if not case.premise or target.entailment < 0.85 or draw.random() >= _SPOILED_SHARE:
        return
    for number in _NUMBER.finditer(text):
        other = str(int(number[0]) + draw.choice((1, 2, 3, 5, 10, 20)))
        if number[0] in _NUMBER.findall(case.premise.best.text) and other not in premise:
            edited = text[: number.start()] + other + text[number.end() :]
            yield Example(premise, edited, CONTRADICTED)
    if tails and draw.random() < 0.5:
        tail = draw.choice(tails)
        joint = ", " if re.match(r"\w+ing |and |with |such |as ", tail) else " and "
        yield Example(premise, f"{text.rstrip('.')}{joint}{tail}.", _BASELESS)


def _target(row: Row, case: Case, draw: random.Random) -> Verdict | None:
    if case.premise is None or case.hypothesis.is_denied:
        return None
    faults = " ".join(
        "null" if span["due_to_null"] else span["label_type"]
        for span in row["span_details"]
        if overlaps(case.hypothesis.span, (span["start"], span["end"]))
    )
    if faults:
        return IN_CONFLICT if "Conflict" in faults else _BASELESS
    # The labels miss some claims that a field denies.
    is_disputed = any(finding.outcome != "agrees" for finding in case.findings)
    if is_disputed or case.premise.coverage < 0.25 or draw.random() >= _FAITHFUL_SHARE:
        return None
    return uncontradicted(0.45 + 0.7 * case.premise.coverage)


def _records(lexicon: Lexicon) -> Iterator[Group]:
    draw, indexes = random.Random(0), Indexes()
    for kind in read_kinds(held_out=False) * _ANSWERS_A_KIND:
        group = []
        for made in variants(kind, draw):
            answer = made.response
            (case,) = _cases(answer, [made.context], made.question, lexicon, indexes, [answer])
            target = _as_asked(_TARGETS[made.label], case)
            group.append(Example(case.text, case.hypothesis.span.text, target))
        # Where two premises are the same, the field was not found.
        if len({example.premise for example in group} - {""}) == len(group):
            yield group


def _as_asked(target: Verdict, case: Case) -> Verdict:
    """For a bare "No", the judge reads the statement that it denies."""
    return Verdict(*target[::-1]) if case.hypothesis.is_denied else target


def _cases(
    response: str,
    documents: Sequence[str],
    question: str,
    lexicon: Lexicon,
    indexes: Indexes,
    given: Sequence[str] | None = None,
) -> list[Case]:
    answer = Answer(response, read_document(response, question), index=None, claims=given)
    claims = hypotheses(answer, question)
    return list(build_cases(claims, documents, question, lexicon, indexes).cases)
