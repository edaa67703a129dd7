"""Refits the shipped weights of long answers, from a folder of `long_*` and `chat_*` files."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.data import DATA, load
from benchmarks.risk.cases import TOPICS, Case, gather_cases, labelled_rows
from benchmarks.risk.regression import FALLING, RISING, UNUSED, fit_risk, fit_verdicts
from benchmarks.weights_file import replace_parts
from samesay._arrays import Floats
from samesay._evidence.inference import Inference
from samesay._evidence.weighing import SIGNALS
from samesay._options import Options
from samesay._risk.claims import any_features, claim_features, risk_bounds
from samesay._weights import Linear, Weights, weights_for

# The words of a text need no model.
WORDS = Inference(None, None, None, None)
# A planted error is one claim in twenty, and a missed error costs a reader more than a false flag.
# So errors get this share of the weight of a file that has them planted. Words alone raise more
# false flags, so without a judge it is less.
_PLANTED_SHARE, _PLANTED_SHARE_BY_WORDS = 0.37, 0.35
# A file counts as 1. These count less: one is only presumed true, and the other is worded apart on
# purpose, to train the judge.
_FILE_WEIGHTS = {"chat_real": 0.15, TOPICS: 0.5}

# How each signal may move (entailment, contradiction).
_BOUNDS = {
    **{name: (FALLING, RISING) if "rival" in name else (RISING, FALLING) for name in SIGNALS},
    "relevance": (RISING, RISING),
    "negation_differs": (UNUSED, UNUSED),
}

Use = Callable[[Case], bool]


@dataclass(frozen=True)
class Table:
    """One line for each claim or answer. `wrong` is NaN where there is no label."""

    features: dict[str, Floats]
    wrong: Floats
    case: np.ndarray
    cases: Sequence[Case]
    bounds: Sequence[Floats | float] = (0.0, 1.0)

    @classmethod
    def of(cls, cases: Sequence[Case], features: list[Any], wrong: list[Any]) -> "Table":
        columns = {name: np.hstack([line[name] for line in features]) for name in features[0]}
        places = np.repeat(np.arange(len(cases)), [len(own) for own in wrong])
        return cls(columns, np.concatenate(wrong), places, cases)

    def risks(self, model: Linear) -> list[Floats]:
        """For each case, the risks of its lines."""
        risks = model.probability(self.features).clip(*self.bounds)
        return np.split(risks, np.flatnonzero(np.diff(self.case)) + 1)

    def fit(self, use: Use, names: Sequence[str] | None = None) -> Linear:
        lines = np.array([use(case) for case in self.cases])[self.case] & ~np.isnan(self.wrong)
        files = np.array([case.file for case in self.cases])[self.case[lines]]
        wrong, mass = self.wrong[lines], np.zeros(lines.sum())
        planted = {case.file for case in self.cases if "false_spans" in case.row}
        by_words = self.cases[0].evidence.gate == "words"
        errors = _PLANTED_SHARE_BY_WORDS if by_words else _PLANTED_SHARE
        for file in set(files):
            own = files == file
            mass[own] = 1 / own.sum()
            if file in planted:
                for part, share in (wrong, errors), (1 - wrong, 1 - errors):
                    mass[own & (part > 0)] = share / max(part[own].sum(), 1)
            mass[own] *= _FILE_WEIGHTS.get(file, 1.0)
        chosen = {name: self.features[name][lines] for name in names or self.features}
        return fit_risk(chosen, wrong, mass, None)


@dataclass(frozen=True)
class Study:
    """What one preset's weights are fitted on. `weights` has its estimate of the judge."""

    options: dict[str, Any]
    weights: Weights
    claims: Table
    refusals: list[Case]

    @classmethod
    def gather(cls, folder: Path, options: dict[str, Any]) -> "Study":
        files = labelled_rows(folder)
        weights = _with_estimate(folder, files[TOPICS], options)
        cases = gather_cases(files, options)
        refusals = [case for case in cases if not case.answers]
        return cls(options, weights, claim_table(cases, weights), refusals)

    def fit_long(self, use: Use) -> Weights:
        claim = self.claims.fit(use)
        cases = self.claims.cases
        features = [any_features(risks) for risks in self.claims.risks(claim)]
        answers = Table.of(cases, features, [[case.any_wrong] for case in cases])
        return replace(self.weights, claim=claim, any_claim=answers.fit(use))


def _with_estimate(folder: Path, topics: list[dict[str, Any]], options: dict[str, Any]) -> Weights:
    """The preset's weights with their estimate of the judge refitted, on rows with no label."""
    files = {path.stem: load(path.stem, folder) for path in sorted(folder.glob("long_*.jsonl"))}
    files = {name: rows[::2] for name, rows in files.items() if "claim_labels" not in rows[0]}
    files[TOPICS] = topics[::4]
    has_judge = Options.resolve(options).gate != "words"
    judging = {**options, "gate": "graded"} if has_judge else {"gate": "graded"}
    teachers = gather_cases(files, judging, samples=3)
    students = teachers if has_judge else gather_cases(files, options, samples=3)
    pairs = [
        (s.evidence, t.evidence.found) for s, t in zip(students, teachers, strict=True) if s.answers
    ]
    signals = np.concatenate([own.signals[seen.judged] for own, seen in pairs])
    verdicts = np.concatenate([seen.values[seen.judged] for _, seen in pairs])
    entails, contradicts = fit_verdicts(signals, verdicts, _BOUNDS)
    return replace(weights_for(Options.resolve(options)), entails=entails, contradicts=contradicts)


def claim_table(cases: Sequence[Case], weights: Weights) -> Table:
    cases = [case for case in cases if case.answers]
    grids = [(case.answers, case.evidence.grid(weights)) for case in cases]
    features = [claim_features(answers, grid, WORDS) for answers, grid in grids]
    bounds = np.hstack([risk_bounds(answers, grid) for answers, grid in grids])
    return replace(Table.of(cases, features, [case.wrong for case in cases]), bounds=list(bounds))


def store(study: Study, path: Path) -> None:
    """Replaces the parts for long answers in a weights file, and keeps the others."""
    options, weights = Options.resolve(study.options), study.fit_long(lambda _: True)
    parts = {
        "fitted_for": {"nli": options.nli, "embedder": options.embedder},
        "fitted_on": sorted({case.file for case in study.claims.cases}),
    }
    names = ("entails", "contradicts", "claim", "any_claim")
    replace_parts(path, parts | {name: getattr(weights, name) for name in names}, weights.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--nli", help="another NLI model than the preset's")
    parser.add_argument("--embedder", help="another embedder than the preset's")
    parser.add_argument("-o", "--output", type=Path, required=True, help="for `--weights`")
    given = parser.parse_args()
    options = {"preset": given.preset, "nli": given.nli, "embedder": given.embedder}
    store(Study.gather(given.data, options), given.output)


if __name__ == "__main__":
    main()
