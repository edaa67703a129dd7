"""Refits the risk weights from a folder of labelled `long_*.jsonl` and `short_*.jsonl` files."""

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from samesay._evidence.matching import SIGNALS
from samesay._evidence.support import Support
from samesay._methods.risk.answer import answer_features
from samesay._methods.risk.claim import claim_features, risk_bounds

from benchmarks.data import DATA
from benchmarks.risk.cases import SAMPLES, Case, gather
from benchmarks.risk.regression import FALLING, FREE, RISING, UNUSED, fit_risk, fit_verdicts
from samesay._arrays import Floats
from samesay._options import Options
from samesay._weights import WEIGHTS_FORMAT, Linear, Weights, weights_for

PENALTY = 3e-3
# Short answers are also fitted on their first few samples, where adaptive sampling stops.
FEWER_SAMPLES = (2, 5)

# How each signal may move (entailment, contradiction).
_AGREES, _DISAGREES = (RISING, FALLING), (FALLING, RISING)
_BOUNDS = {
    **{name: _DISAGREES if name.startswith("rival") else _AGREES for name in SIGNALS},
    "cosine": (RISING, FREE),
    "negation_differs": (UNUSED, UNUSED),
}


@dataclass(frozen=True)
class Study:
    """What one preset's weights are fitted on. `teachers` are `long`, as an NLI model saw them."""

    options: dict[str, Any]
    long: list[Case]
    teachers: list[Case]
    short: list[Case]
    fewer: list[Case]

    @classmethod
    def gather(cls, folder: Path, options: dict[str, Any]) -> "Study":
        long = gather(folder, "long", options)
        has_nli = Options.resolve(options).gate != "words"
        teachers = long if has_nli else gather(folder, "long", {"preset": "default"})
        fewer = [c for n in FEWER_SAMPLES for c in gather(folder, "short", options, samples=n)]
        return cls(
            options, long, teachers, gather(folder, "short", options, samples=SAMPLES), fewer
        )


@dataclass(frozen=True)
class Table:
    """One line for each claim or short answer. `wrong` is NaN where there is no label."""

    features: dict[str, Floats]
    wrong: Floats
    case: np.ndarray
    cases: Sequence[Case]
    bounds: Sequence[Floats | float] = (0.0, 1.0)

    def risks(self, model: Linear) -> Floats:
        return model.probability(self.features).clip(*self.bounds)

    def fit(self, use: Callable[[Case], bool], names: Sequence[str] | None = None) -> Linear:
        lines = self.lines(use) & ~np.isnan(self.wrong)
        files = np.array([case.file for case in self.cases])[self.case[lines]]
        chosen = {name: self.features[name][lines] for name in names or self.features}
        return fit_risk(chosen, self.wrong[lines], files, PENALTY)

    def lines(self, use: Callable[[Case], bool]) -> np.ndarray:
        return np.array([use(case) for case in self.cases])[self.case]


def with_estimator(study: Study, use: Callable[[Case], bool]) -> Weights:
    """The preset's weights, with the estimate of NLI's verdicts refitted. This reads no label."""
    signals, verdicts = [], []
    for case, teacher in zip(study.long, study.teachers, strict=True):
        if case.facts and teacher.facts and use(case):
            seen = teacher.facts.evidence().found
            signals.append(case.facts.evidence().found.signals[seen.judged])
            verdicts.append(seen.verdicts[seen.judged])
    entails, contradicts = fit_verdicts(np.concatenate(signals), np.concatenate(verdicts), _BOUNDS)
    shipped = weights_for(Options.resolve(study.options))
    return replace(shipped, entails=entails, contradicts=contradicts)


def claim_table(cases: Sequence[Case], weights: Weights) -> Table:
    features, labels, bounds = {}, {}, []
    for place, case in enumerate(cases):
        if facts := case.facts:
            support = Support(facts.evidence().found, weights)
            features[place] = claim_features(facts, support)
            bounds.append(risk_bounds(facts, support))
            is_given = [claim.text for claim in facts.claims] == case.row["claims"]
            labels[place] = case.row["claim_labels"] if is_given else [None] * len(facts.claims)
    return replace(_table(cases, features, labels), bounds=list(np.hstack(bounds)))


def answer_table(cases: Sequence[Case]) -> Table:
    features = {place: answer_features(c.facts) for place, c in enumerate(cases) if c.facts}
    return _table(cases, features, {place: [cases[place].row["correct"]] for place in features})


def _table(cases: Sequence[Case], features: dict[int, Any], labels: dict[int, list[Any]]) -> Table:
    names = next(iter(features.values()))
    return Table(
        {name: np.hstack([line[name] for line in features.values()]) for name in names},
        1 - np.array([label for own in labels.values() for label in own], dtype=float),
        np.repeat(list(labels), [len(own) for own in labels.values()]),
        cases,
    )


def fitted_json(study: Study) -> str:
    def everything(_: Case) -> bool:
        return True

    options, weights = Options.resolve(study.options), with_estimator(study, everything)
    parts = {
        "entails": weights.entails,
        "contradicts": weights.contradicts,
        "claim": claim_table(study.long, weights).fit(everything),
        "answer": answer_table(study.short + study.fewer).fit(everything),
    }
    stored = {
        "format": WEIGHTS_FORMAT,
        "fitted_for": {"nli": options.nli, "embedder": options.embedder},
        "fitted_on": sorted({case.file for case in study.long + study.short}),
        **{name: {"bias": part.bias, **part.weights} for name, part in parts.items()},
    }
    return json.dumps(stored, indent=2) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--nli", help="another NLI model than the preset's")
    parser.add_argument("--embedder", help="another embedder than the preset's")
    parser.add_argument("-o", "--output", type=Path, required=True, help="for `--weights`")
    given = parser.parse_args()
    options = {"preset": given.preset, "nli": given.nli, "embedder": given.embedder}
    given.output.write_text(fitted_json(Study.gather(given.data, options)), encoding="utf-8")


if __name__ == "__main__":
    main()
