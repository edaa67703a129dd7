"""Measures one preset's `risk` on held-out files, and stores the figures for `page`."""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import DATA, LONG_FILES, OUT, load
from benchmarks.risk.cases import Case, gather_cases
from benchmarks.risk.fit import WORDS, Study, Table, claim_table
from benchmarks.risk.held_out import (
    Scored,
    aurocs_within,
    pooled_auroc,
    spearman,
    with_interval,
    without,
)
from samesay._risk.assessment import Assessment
from samesay._risk.claims import assess
from samesay._weights import Linear, Weights

FLAG = 0.5

Assessed = list[tuple[Case, Assessment]]


def measure_long(study: Study, folder: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    table = study.claims
    for file in sorted({case.file for case in table.cases}):
        own = [case for case in table.cases if case.file == file]
        # The one file with errors planted in real chat style is left out a topic at a time.
        topics = sorted({case.topic for case in own}) if file == "chat_planted" else []
        assessed = []
        for part in [[c for c in own if c.topic == topic] for topic in topics] or [own]:
            weights = study.fit_long(without(file, part))
            grids = ((case, case.evidence.grid(weights)) for case in part)
            assessed += [(c, assess(c.answers, grid, WORDS, weights)) for c, grid in grids]
        if file in LONG_FILES:
            figures = _ranking(study, table, weights.claim, file) | _shares(
                study, weights, file, folder
            )
        else:
            figures = _flags(assessed) if file.startswith("chat_") else {}
        yield file, figures | _answers(assessed)


def _rows(study: Study, table: Table, model: Linear, file: str) -> dict[int, Scored]:
    """Each row of the file, by its place there. A refusal is riskiest."""
    refusals = [(case, np.ones(len(case.wrong))) for case in study.refusals]
    scored = [*zip(table.cases, table.risks(model), strict=True), *refusals]
    return {case.place: (risks, case.wrong) for case, risks in scored if case.file == file}


def _ranking(study: Study, table: Table, model: Linear, file: str) -> dict[str, Any]:
    by_place = _rows(study, table, model, file)
    rows = list(by_place.values())
    risks, wrong = (np.concatenate(side) for side in zip(*rows, strict=True))
    within, use, ablation = aurocs_within(rows), without(file, table.cases), {}
    for name in table.features:
        rest = [other for other in table.features if other != name]
        lesser = table.fit(use, rest)
        ablation[name] = pooled_auroc([*_rows(study, table, lesser, file).values()]) - pooled_auroc(
            rows
        )
    return {
        "auroc": with_interval(rows, pooled_auroc),
        "within": with_interval(within) if within else None,
        "risks": {place: own.round(4).tolist() for place, (own, _) in by_place.items()},
        "mean_error": float(np.nanmean(risks - wrong)),
        "ablation": ablation,
    }


def _shares(study: Study, weights: Weights, file: str, folder: Path) -> dict[str, Any]:
    """How `risk` follows the share of true claims, when samesay makes the claims."""
    rows = [row for row in load(file, folder) if row["factuality"] is not None]
    table = claim_table(gather_cases({file: rows}, study.options, split=True), weights)
    scored = zip(table.cases, table.risks(weights.claim), strict=True)
    pairs = [(risks.mean(), case.row["factuality"]) for case, risks in scored]
    return {"spearman": with_interval(pairs, spearman)}


def _answers(assessed: Assessed) -> dict[str, Any]:
    known = [(case, found) for case, found in assessed if not np.isnan(case.any_wrong)]
    figures = {}
    for name, of in ("risk", lambda a: a.risks.mean()), ("risk_any", lambda a: a.risk_any):
        if rows := [(np.array([of(found)]), np.array([case.any_wrong])) for case, found in known]:
            figures[f"answers_{name}"] = with_interval(rows, pooled_auroc)
    return figures


def _flags(assessed: Assessed) -> dict[str, Any]:
    """An error that lies in no claim counts as missed."""
    true = [found.risks[case.wrong == 0] >= FLAG for case, found in assessed]
    figures = {"flagged": with_interval(true, lambda rows: np.concatenate(rows).mean())}
    marked = [
        np.array([bool(doubts) for _, doubts in found.findings])[case.wrong == 0]
        for case, found in assessed
    ]
    figures["doubted"] = with_interval(marked, lambda rows: np.concatenate(rows).mean())
    outcomes: dict[str, list[bool]] = {}
    for case, found in assessed:
        if spans := case.row.get("false_spans"):
            is_false, kind = case.wrong == 1, case.row["source_error"]
            worst = found.risks[is_false].max(initial=0)
            doubts = [doubt for _, own in found.findings for doubt in own]
            is_touched = any(
                d.start < end and start < d.end for d in doubts for start, end in spans
            )
            for name, outcome in (
                ("caught", worst >= FLAG),
                (f"caught_{kind}", worst >= FLAG),
                ("first", worst > found.risks[~is_false].max(initial=0)),
                *[("touched", is_touched)] * (kind in ("value", "name")),
            ):
                outcomes.setdefault(name, []).append(outcome)
    return figures | {name: with_interval(own) for name, own in outcomes.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--preset", default="default", choices=["fast", "default", "thorough"])
    given = parser.parse_args()
    study = Study.gather(given.data, {"preset": given.preset})
    OUT.mkdir(exist_ok=True)
    figures = dict(measure_long(study, given.data))
    (OUT / f"quality-{given.preset}.json").write_text(json.dumps(figures), encoding="utf-8")
    for file, found in figures.items():
        shown = (f"{name} {f[0]:.3f}" for name, f in found.items() if isinstance(f, tuple))
        print(f"{file}: {', '.join(shown)}")


if __name__ == "__main__":
    main()
