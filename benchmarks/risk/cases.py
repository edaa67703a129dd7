"""Labelled rows with their facts worked out, so that trying other weights costs no model time."""

import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from samesay._evidence.parts import Parts

from benchmarks.data import load
from samesay._evidence import Facts
from samesay._models import available_cores
from samesay._options import Options
from samesay._ordered import map_in_order
from samesay._rows import parse_row

SAMPLES = 10


@dataclass(frozen=True)
class Case:
    """`facts` is None for a refusal. `topic` is the same for rows that share their question."""

    file: str
    place: int
    topic: str
    row: dict[str, Any]
    facts: Facts | None


def labelled_files(folder: Path, form: str) -> list[str]:
    label = "claim_labels" if form == "long" else "correct"
    names = sorted(path.stem for path in folder.glob(f"{form}_*.jsonl"))
    return [name for name in names if label in load(name, folder)[0]]


def gather(
    folder: Path, form: str, options: dict[str, Any], *, samples: int = SAMPLES, split: bool = False
) -> list[Case]:
    """With `split`, the rows' own claims are removed, so that the splitter makes them."""
    parts = Parts.open(Options.resolve({**options, "form": form}))

    def work_out(case: Case, _: object) -> Case:
        fields = {**case.row, "claims": None} if split else case.row
        facts = Facts(parse_row(fields, parts.limits, samples), parts)
        if facts.response.refuses or not facts.claims:
            return case
        _ = facts.evidence() if form == "long" else facts.agreement
        return replace(case, facts=facts)

    cases: list[Case] = []
    for name in labelled_files(folder, form):
        print(f"{options['preset']}: {name}, {samples} samples", file=sys.stderr)
        rows = [(i, row) for i, row in enumerate(load(name, folder)) if row["response"].strip()]
        blank = (Case(name, i, _topic(row), row, None) for i, row in rows)
        cases += map_in_order(work_out, blank, available_cores() + 1 if parts.models else 1)
    return cases


def _topic(row: dict[str, Any]) -> str:
    return "".join(filter(str.isalnum, (row.get("prompt") or str(row["id"])).casefold()))
