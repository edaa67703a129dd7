"""Examples from public data sets whose licences let a shipped model learn from them."""

import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from samesay._evidence.lexicon import Lexicon
from samesay._evidence.retrieval import Premise, Query
from samesay._reading import Span
from training.chat import claims_of, most_alike, overlaps
from training.examples import (
    CONTRADICTED,
    ENTAILED,
    IN_CONFLICT,
    NEUTRAL,
    PARTLY_ENTAILED,
    Draft,
    Example,
    Group,
    Unlabelled,
    Verdict,
    uncontradicted,
)

Row = dict[str, Any]

# FM2's claims were written to be hard, and their evidence often settles only most of them.
_FM2 = {1: Verdict(0.85, 0.13, 0.02), 0: Verdict(0.02, 0.15, 0.83)}
_OTHER_ANSWER = Verdict(0.03, 0.27, 0.7)
_STANCES = {
    "completely-support": Verdict(0.87, 0.12, 0.01),
    "partially-support": PARTLY_ENTAILED,
    "irrelevant": Verdict(0.05, 0.92, 0.03),
    "refute": Verdict(0.03, 0.17, 0.8),
}
_BASELESS = Verdict(0.07, 0.88, 0.05)
_LONGEST_PASSAGE = 480


def fm2(data: Path) -> Iterator[Group]:
    """Each claim against its evidence. Some also meet other evidence from the same page."""
    draw = random.Random(0)
    for rows in grouped(read_rows(data / "support/fm2.jsonl"), "source_id"):
        for row in rows:
            evidence, claim = row["context"][0], row["response"]
            if len(evidence) > _LONGEST_PASSAGE:
                continue
            group = [Example(evidence, claim, _FM2[row["correct"]])]
            other = draw.choice(rows)["context"][0]
            # The page's title is in both. Evidence that shares more may settle the claim too.
            shared = word_set(other) & word_set(f"{claim} {evidence}") - word_set(row["source_id"])
            if len(other) <= _LONGEST_PASSAGE and all(len(word) <= 3 for word in shared):
                group.append(Example(other, claim, NEUTRAL))
            yield group


def fever_symmetric(data: Path) -> Iterator[Group]:
    for rows in grouped(read_rows(data / "support/fever_symmetric.jsonl"), "source_id"):
        yield [
            Example(
                _untokenised(row["context"][0]),
                _untokenised(row["response"]),
                ENTAILED if row["correct"] else CONTRADICTED,
            )
            for row in rows
        ]


def factcheck_gpt(data: Path) -> Iterator[Group]:
    """For each claim, one search result of each stance."""
    for rows in grouped(read_rows(data / "support_factcheckgpt.jsonl"), "claim"):
        short = [row for row in rows if len(row["evidence"]) <= _LONGEST_PASSAGE]
        if short:
            yield [
                Example(row["evidence"], row["claim"], _STANCES[row["label"]])
                for row, *_ in grouped(short, "label")
            ]


def nq301(data: Path) -> Iterator[Group]:
    """Two short answers, each after its question, with the longer as the premise."""
    for question, one, two, same in graded_answers(data):
        long, short = sorted((one, two), key=lambda text: (-len(text), text))
        target = _FM2[1] if same else _OTHER_ANSWER
        yield [Example(f"{question} {long}", f"{question} {short}", target)]


def graded_answers(data: Path) -> Iterator[tuple[str, str, str, bool]]:
    """A question of nq301, two answers, and whether they are the same."""
    measured = {word_set(question) for question in measured_questions(data)}
    for rows in grouped(read_rows(data / "support/nq301.jsonl"), "prompt"):
        question, references = rows[0]["prompt"], rows[0]["references"]
        if word_set(question) in measured:
            continue
        pairs = []
        for row in rows:
            answer = row["response"]
            nearest = max(references, key=lambda text: len(word_set(text) & word_set(answer)))
            # Where several answers are right, two right ones need not be the same.
            if len(references) == 1 or not row["correct"] or word_set(nearest) & word_set(answer):
                pairs.append((answer, nearest, row["correct"]))
        pairs += [
            (one["response"], two["response"], one["correct"] and two["correct"])
            for one, two in combinations(rows[:5], 2)
            if one["correct"] + two["correct"] == 1
            or (one["correct"] and two["correct"] and len(references) == 1)
        ]
        yield from ((question, one, two, bool(same)) for one, two, same in pairs if one != two)


def summedits(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    """The one claim that an edit made unfaithful, beside the claim as it was."""
    for rows in grouped(read_rows(data / "support/summedits.jsonl"), "source_id"):
        passages = claims_of(rows[0]["context"][0])
        faithful = [c.text for row in rows if row["correct"] for c in claims_of(row["response"])]
        for row in rows:
            claims = claims_of(row["response"])
            edited = [claim for claim in claims if claim.text not in faithful]
            if len(edited) != 1 or not faithful:
                continue
            premise = Query(claims, "", lexicon).premises(passages)[claims.index(edited[0])]
            twin = most_alike(edited[0].text, faithful)
            # The edit is a conflict only if the premise has the words that it replaced.
            replaced = word_set(twin) - word_set(edited[0].text)
            is_conflict = len(replaced & word_set(premise.text)) > len(replaced) / 2
            if is_conflict and premise.coverage >= 0.5 and len(premise.text) <= _LONGEST_PASSAGE:
                yield [
                    Example(premise.text, edited[0].text, IN_CONFLICT),
                    Example(premise.text, twin, _faithful(premise)),
                ]


def factcg(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    """A claim against a document, and against that document with one needed fact taken out."""
    for rows in grouped(read_rows(data / "support/factcg.jsonl"), "response")[::2]:
        query = Query([Span(rows[0]["response"], None, None)], "", lexicon)
        found = {row["correct"]: query.premises(claims_of(row["context"][0]))[0] for row in rows}
        if len(found) < 2 or max(len(p.text) for p in found.values()) > _LONGEST_PASSAGE:
            continue
        if found[1].coverage - found[0].coverage >= 0.1:
            yield [
                Example(found[1].text, rows[0]["response"], _faithful(found[1])),
                Example(found[0].text, rows[0]["response"], uncontradicted(0.2)),
            ]


def ragtruth(data: Path, lexicon: Lexicon) -> Iterator[Group]:
    """Every unfaithful claim, and some faithful ones. The task files' sources stay unseen."""
    unseen = {
        row["source_id"]
        for task in ("qa", "summary", "data2text")
        for row in read_rows(data / f"context/ragtruth_{task}.jsonl")
    }
    draw = random.Random(0)
    for rows in grouped(read_rows(data / "context/ragtruth_train.jsonl"), "source_id"):
        if rows[0]["source_id"] in unseen:
            continue
        passages = claims_of("\n\n".join(rows[0]["context"]))
        for row in rows:
            for claim, premise in _premises(row, passages, lexicon):
                faults = " ".join(
                    span["label_type"]
                    for span in row["span_details"]
                    if overlaps(claim, (span["start"], span["end"]))
                )
                if faults:
                    target = IN_CONFLICT if "Conflict" in faults else _BASELESS
                    yield [Example(premise.text, claim.text, target)]
                elif premise.coverage >= 0.5 and draw.random() < 0.2:
                    yield [Example(premise.text, claim.text, _faithful(premise))]


def refchecker(data: Path, lexicon: Lexicon) -> Iterator[Draft]:
    """Claims from memory against other models' answers, which often give a rival name or date."""
    measured = [{w for w in word_set(text) if len(w) > 3} for text in measured_questions(data)]
    rows = [
        row for row in read_rows(data / "support/refchecker.jsonl") if row["source_set"] == "nq"
    ]
    for same in grouped(rows, "source_question_id"):
        # The file has no questions, but answers repeat their question's words.
        said = word_set(" ".join(row["response"][:300] for row in same))
        if not any(len(asked) > 1 and len(asked & said) >= 0.8 * len(asked) for asked in measured):
            for row in same:
                yield from _against_samples(row, lexicon, count=7, trust=1.0)


def chat_technical(data: Path, lexicon: Lexicon) -> Iterator[Draft]:
    """Strong models' advice, where what looks like a conflict is mostly another suggestion."""
    for row in read_rows(data / "support/chat_technical.jsonl"):
        yield from _against_samples(row, lexicon, count=2, trust=0.25)


def _against_samples(row: Row, lexicon: Lexicon, *, count: int, trust: float) -> Iterator[Draft]:
    """`trust` is the share of the teacher's contradiction that is believed."""
    found = {
        (premise.text, claim.text): premise.coverage
        for sample in row["samples"]
        for claim, premise in _premises(row, claims_of(sample), lexicon)
        if premise.coverage >= 0.3 and len(claim.text) <= _LONGEST_PASSAGE / 2
    }
    for pair in random.Random(row["id"]).sample(list(found), min(count, len(found))):
        # The teacher also calls text about something else a contradiction.
        yield [Unlabelled(*pair, partial(_tempered, trust * min(1, (found[pair] / 0.5) ** 2)))]


def _tempered(trust: float, verdict: Verdict) -> Verdict:
    entailment = 0.02 + 0.93 * verdict.entailment
    contradiction = 0.01 + 0.93 * trust * verdict.contradiction
    return Verdict(entailment, 1 - entailment - contradiction, contradiction)


def _faithful(premise: Premise) -> Verdict:
    """The document supports the claim. These passages do so as far as they hold its words."""
    return uncontradicted(0.3 + 0.7 * premise.coverage)


def _premises(row: Row, passages: Sequence[Span], lexicon: Lexicon) -> list[tuple[Span, Premise]]:
    question = row.get("prompt", "")
    claims = claims_of(row["response"], question)
    if not claims or not passages:
        return []
    found = zip(claims, Query(claims, question, lexicon).premises(passages), strict=True)
    return [(claim, premise) for claim, premise in found if len(premise.text) <= _LONGEST_PASSAGE]


def measured_questions(data: Path) -> list[str]:
    """The questions of the short-answer benchmarks, which the judge must not have seen."""
    paths = [*sorted(data.glob("short_*.jsonl")), data / "chatty_evouna_nq.jsonl"]
    return [row["prompt"] for path in paths for row in read_rows(path)]


def read_rows(path: Path) -> list[Row]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def grouped(rows: list[Row], field: str) -> list[list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row[field]].append(row)
    return list(groups.values())


def word_set(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text.casefold()))


def _untokenised(text: str) -> str:
    """FEVER has spaces around its punctuation."""
    return re.sub(r" (?=[,.;:)]|'s\b)|(?<=\() ", "", text)
