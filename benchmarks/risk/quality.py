"""Measures one preset's `risk` on held-out files, and stores the figures for `page`."""

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import DATA, OUT
from benchmarks.risk.cases import Case, gather
from benchmarks.risk.fit import (
    FEWER_SAMPLES,
    Study,
    Table,
    answer_table,
    claim_table,
    with_estimator,
)
from benchmarks.risk.held_out import (
    pooled_auroc,
    risks_by_row,
    spearman,
    with_column,
    with_interval,
    without,
)
from samesay._methods import choose, run_methods

# Candidates that the weights do not use: methods of the papers, and two controls.
CLAIM_CANDIDATES = ("gauss-atomic", "gauss-structural", "selfcheck-unigram", "length")
ANSWER_CANDIDATES = ("css-deg", "css-eigv", "jaccard-deg", "length")


def method(name: str) -> Callable[[Case], Any]:
    def compute(case: Case) -> Any:
        scores, claim_scores = run_methods(choose(name, case.facts.options), case.facts)
        return claim_scores.get(name, scores[name])

    return compute


def measure_long(study: Study, split: list[Case], ablate: bool) -> dict[str, Any]:
    figures = {}
    for file in sorted({case.file for case in study.long}):
        use = without(file, study.long)
        weights = with_estimator(study, use)
        table = claim_table(study.long, weights)
        model = table.fit(use)
        rows = risks_by_row(table, model, file)
        figures[file] = {
            "auroc": with_interval(list(rows.values()), pooled_auroc),
            "risks": {place: risks.round(4).tolist() for place, (risks, _) in rows.items()},
            "mean_error": _mean_error(rows),
        }
        for name, cases in (("given", study.long), ("split", split)):
            own = [c for c in cases if c.file == file and c.row["factuality"] is not None]
            risks = risks_by_row(claim_table(own, weights), model, file)
            pairs = [(risks[case.place][0].mean(), case.row["factuality"]) for case in own]
            figures[file][f"spearman_{name}"] = with_interval(pairs, spearman)
        if ablate:
            figures[file]["ablation"] = ablation(table, table, use, file, CLAIM_CANDIDATES)
            for name, cases in (("given", study.long), ("split", split)):
                own = [c for c in cases if c.file == file and c.row["factuality"] is not None]
                pairs = [(method("gauss")(c), c.row["factuality"]) for c in own if c.facts]
                figures[file][f"gauss_{name}"] = with_interval(pairs, spearman)
    return figures


def measure_short(study: Study, ablate: bool) -> dict[str, Any]:
    everything, whole = answer_table(study.short + study.fewer), answer_table(study.short)
    size = len(study.short)
    fewer = [answer_table(study.fewer[i * size :][:size]) for i in range(len(FEWER_SAMPLES))]
    figures = {}
    for file in sorted({case.file for case in study.short}):
        use = without(file, study.short)
        model = everything.fit(use)
        rows = risks_by_row(whole, model, file)
        figures[file] = {
            "auroc": with_interval(list(rows.values()), pooled_auroc),
            "risks": {place: risks.round(4).tolist() for place, (risks, _) in rows.items()},
            "mean_error": _mean_error(rows),
            "fewer": [pooled_auroc(list(risks_by_row(t, model, file).values())) for t in fewer],
        }
        if ablate:
            figures[file]["ablation"] = ablation(everything, whole, use, file, ANSWER_CANDIDATES)
    return figures


def ablation(
    fitted: Table, judged: Table, use: Callable[[Case], bool], file: str, more: tuple[str, ...]
) -> dict[str, float]:
    """The change in held-out AUROC when one feature is taken out, or one candidate is put in."""
    names = list(fitted.features)
    for name in more:
        fitted, judged = (with_column(table, name, remembered(name)) for table in (fitted, judged))

    def held_out(chosen: list[str]) -> float:
        return pooled_auroc(list(risks_by_row(judged, fitted.fit(use, chosen), file).values()))

    base = held_out(names)
    changes = {f"without `{n}`": held_out([m for m in names if m != n]) - base for n in names}
    return changes | {f"with `{name}`": held_out([*names, name]) - base for name in more}


def remembered(name: str) -> Callable[[Case], Any]:
    def compute(case: Case) -> Any:
        if len(case.facts.answers) == 1:
            return 0.0
        return case.facts.once(("candidate", name), lambda: method(name)(case))

    return compute


def _mean_error(rows: dict[int, Any]) -> float:
    """Mean risk less the share that is wrong: how far `risk` is from being a probability."""
    risks, wrong = (np.concatenate(side) for side in zip(*rows.values(), strict=True))
    return float(np.nanmean(risks - wrong))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--preset", default="default", choices=["fast", "default", "thorough"])
    given = parser.parse_args()
    options, ablate = {"preset": given.preset}, given.preset == "default"
    study = Study.gather(given.data, options)
    split = gather(given.data, "long", options, split=True)
    figures = measure_long(study, split, ablate) | measure_short(study, ablate)
    OUT.mkdir(exist_ok=True)
    (OUT / f"quality-{given.preset}.json").write_text(json.dumps(figures), encoding="utf-8")
    for file, found in figures.items():
        print(f"{file}: AUROC {found['auroc'][0]:.3f}")


if __name__ == "__main__":
    main()
