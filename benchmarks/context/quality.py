"""Measures `risk` against a context, with weights that never saw the source that they score."""

import random
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import samesay
from benchmarks.context.cases import TASKS, Row, gather, is_wrong, made_rows, unseen_rows
from benchmarks.context.fit import fitted, store
from benchmarks.data import DATA, load
from benchmarks.pages import page_parser, show, table
from benchmarks.risk.held_out import pooled_auroc, with_interval
from samesay._arrays import Floats
from samesay._options import Options
from samesay._weights import weights_for

PRESETS = ("default", "fast")
_FOLDS = 5
_ADDED_ROWS = 100
_OTHER_SOURCES = 5


@dataclass(frozen=True)
class Scored:
    """`doubted` and `flagged` count characters: found and false, found, and false."""

    row: Row
    risk_any: float
    risks: Floats
    wrong: Floats
    doubted: tuple[int, int, int]
    flagged: tuple[int, int, int]

    @classmethod
    def of(cls, row: Row, result: samesay.Result) -> "Scored":
        if result.error:
            raise SystemExit(f"a row failed: {result.error.message}")
        claims = result.claims
        false = {k for span in row.get("false_spans", ()) for k in range(*span)}

        def counts(spans: Sequence) -> tuple[int, int, int]:
            found = {k for span in spans for k in range(span.start or 0, span.end or 0)}
            return len(found & false), len(found), len(false)

        return cls(
            row,
            # An answer that makes no claim holds nothing false.
            result.risk_any or 0.0,
            np.array([claim.risk for claim in claims]),
            np.array([is_wrong(row, place, claim) for place, claim in enumerate(claims)], float),
            counts([doubt for claim in claims for doubt in claim.doubts]),
            counts([claim for claim in claims if claim.risk >= 0.5]),
        )


Measure = Callable[[Sequence[Scored]], float]


def answer_auroc(rows: Sequence[Scored]) -> float:
    risks, wrong = np.array([(own.risk_any, 1 - own.row["correct"]) for own in rows]).T
    return pooled_auroc([(risks, wrong)])


def claim_auroc(rows: Sequence[Scored]) -> float:
    return pooled_auroc([(own.risks, own.wrong) for own in rows])


def f1(counts: Sequence[tuple[int, int, int]]) -> float:
    right, found, real = np.sum(counts, axis=0)
    return 2 * right / max(found + real, 1)


def answer_f1(rows: Sequence[Scored]) -> float:
    pairs = [(own.risk_any >= 0.5, not own.row["correct"]) for own in rows]
    return f1([(found and real, found, real) for found, real in pairs])


def flagged_share(correct: int) -> Measure:
    return lambda rows: np.mean([s.risk_any >= 0.5 for s in rows if s.row["correct"] == correct])


_RAGTRUTH: dict[str, Measure] = {
    "Answer AUROC": answer_auroc,
    "Claim AUROC": claim_auroc,
    "Answer F1 at 0.5": answer_f1,
    "Span F1, flagged claims": lambda rows: f1([own.flagged for own in rows]),
    "Span F1, `doubts`": lambda rows: f1([own.doubted for own in rows]),
}
_OTHERS: dict[str, Measure] = {
    "Answer AUROC": answer_auroc,
    "Unfaithful flagged": flagged_share(0),
    "Faithful flagged": flagged_share(1),
}


def figure(rows: Sequence[Scored], measure: Measure) -> str:
    """The answers to one source err alike, so the interval resamples sources."""
    sources = defaultdict(list)
    for own in rows:
        sources[own.row["source_id"]].append(own)
    found = with_interval([*sources.values()], lambda some: measure([s for g in some for s in g]))
    return "{:.2f} ({:.2f} to {:.2f})".format(*found)


def scored(rows: Sequence[Row], **options: object) -> list[Scored]:
    results = samesay.Checker(**options).score_many(rows)
    return [Scored.of(row, result) for row, result in zip(rows, results, strict=True)]


def cross_validated(rows: Sequence[Row], preset: str) -> list[Scored]:
    def fold(row: Row) -> int:
        return zlib.crc32(row["source_id"].encode()) % _FOLDS

    cases = list(gather(rows, {"preset": preset}))
    usual, found = weights_for(Options.resolve({"preset": preset})), []
    with tempfile.TemporaryDirectory() as folder:
        for k in range(_FOLDS):
            path = Path(folder) / f"{k}.json"
            store(fitted([case for case in cases if fold(case.row) != k], usual), path)
            found += scored(
                [row for row in rows if fold(row) == k], preset=preset, weights=str(path)
            )
    return found


def moved(rows: Sequence[Row], preset: str) -> list[str]:
    """How far claims' risks move when other sources' documents are shuffled in."""
    draw = random.Random(0)
    # Businesses' records are all on one matter, so they are not irrelevant to each other.
    prose = [row for row in rows if row["task"] != "data2text"]
    chosen, padded = draw.sample(rows, _ADDED_ROWS), []
    for row in chosen:
        others = draw.sample(
            [r for r in prose if r["source_id"] != row["source_id"]], _OTHER_SOURCES
        )
        documents = [text for own in (row, *others) for text in own["context"]]
        padded.append({**row, "context": draw.sample(documents, len(documents))})
    before, after = (
        np.hstack([own.risks for own in scored(side, preset=preset)]) for side in (chosen, padded)
    )
    change = abs(after - before)
    shares = (f"{(change > least).mean():.1%}" for least in (0, 0.05))
    return [f"`{preset}`", str(len(change)), *shares, f"{change.max():.2f}"]


def main() -> None:
    parser = page_parser(__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    given = parser.parse_args()
    rows, ragtruth, others = unseen_rows(given.data), [], []
    for preset in PRESETS:
        found = cross_validated(rows, preset)
        parts = {task: [s for s in found if s.row["task"] == task] for task in TASKS}
        sets = {"made rows": scored(made_rows(), preset=preset)}
        parts["all"] = [own for part in parts.values() for own in part]
        for name, measure in _RAGTRUTH.items():
            ragtruth.append([f"`{preset}`", name, *(figure(p, measure) for p in parts.values())])
        sets["`wice`"] = scored(load("context/wice", given.data), preset=preset)
        for own in scored(load("context/memerag", given.data), preset=preset):
            sets.setdefault(f"`memerag`, {own.row['lang']}", []).append(own)
        for name, part in sets.items():
            others.append(
                [f"`{preset}`", name, len(part), *(figure(part, m) for m in _OTHERS.values())]
            )
    sizes = [f"{len(p)} ({sum(not s.row['correct'] for s in p)})" for p in parts.values()]
    blocks = {
        "ragtruth": table(
            ["Preset", "Measure", "QA", "Summary", "Data-to-text", "All"],
            [["", "Answers (unfaithful)", *sizes], *ragtruth],
        ),
        "others": table(["Preset", "Rows", "Count", *_OTHERS], others),
        "irrelevant": table(
            ["Preset", "Claims", "Moved at all", "Moved over 0.05", "Largest move"],
            [moved(rows, preset) for preset in PRESETS],
        ),
    }
    show("context", blocks, write=given.publish)


if __name__ == "__main__":
    main()
