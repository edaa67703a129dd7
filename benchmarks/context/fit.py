"""Refits the weights for a context, on RAGTruth sources that the judge was not trained on."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.context.cases import Case, gather, unseen_rows
from benchmarks.data import DATA
from benchmarks.risk.regression import fit_risk
from benchmarks.weights_file import replace_parts
from samesay._arrays import Floats
from samesay._options import Options
from samesay._risk.claims import any_features
from samesay._weights import Linear, Weights, weights_for

# No labelled rows have both samples and a context. The context decides, so the samples get half.
_SAMPLES_WEIGHT = 0.5
# A missed error costs a reader more than a false flag.
_WRONG_WEIGHT = 2.0
_UNFITTED = ("samples_doubt", "lowest_risk", "highest_risk")


def fitted(cases: Sequence[Case], weights: Weights) -> Weights:
    cases = [case for case in cases if case.evidence]
    names = [name for name in cases[0].features if name not in _UNFITTED]
    features = {name: np.hstack([case.features[name] for case in cases]) for name in names}
    wrong = np.hstack([case.wrong for case in cases])
    claim = fit_risk(features, wrong, np.where(wrong, _WRONG_WEIGHT, 1.0), None)
    claim = Linear(claim.bias, {**claim.weights, "samples_doubt": _SAMPLES_WEIGHT})
    lines = [any_features(claim_risks(claim, case)) for case in cases]
    columns = {name: np.array([line[name] for line in lines]) for name in lines[0]}
    unfaithful = np.array([1.0 - case.row["correct"] for case in cases])
    any_claim = fit_risk(columns, unfaithful, np.where(unfaithful, _WRONG_WEIGHT, 1.0), None)
    return replace(weights, context_claim=claim, context_any=any_claim)


def claim_risks(claim: Linear, case: Case) -> Floats:
    return claim.probability(case.features).clip(case.features["lowest_risk"], None)


def store(weights: Weights, path: Path) -> None:
    """Replaces the parts for a context in a weights file, and keeps the others."""
    parts = {"context_claim": weights.context_claim, "context_any": weights.context_any}
    replace_parts(path, parts, weights.name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--nli", help="another NLI model than the preset's")
    parser.add_argument("-o", "--output", type=Path, required=True, help="for `--weights`")
    given = parser.parse_args()
    options = {"preset": given.preset, "nli": given.nli}
    usual = weights_for(Options.resolve(options))
    weights = fitted(list(gather(unseen_rows(given.data), options)), usual)
    store(weights, given.output)


if __name__ == "__main__":
    main()
