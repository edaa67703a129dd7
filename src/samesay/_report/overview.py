"""The figures of a whole scored file. Only a few numbers are kept of each row."""

from array import array
from collections import Counter
from typing import Any

import numpy as np

from samesay._evaluation.metrics import measure
from samesay._recipe import stored_recipe
from samesay._report.entries import Entry
from samesay._report.marks import level

_BINS = 20
# The stops of the page's slider.
_SLIDER = np.arange(101) / 100
_CURVE_POINTS = 200
# Short and long risks mean different things, so each is held to its own labels. For a long answer
# risk estimates the share of false claims, not the chance that any one is false.
_SUBJECTS = ("short", "share", "long", "claims")


class Overview:
    def __init__(self) -> None:
        self.rows = 0
        self._risk_sum = 0.0
        self._histogram = [0] * _BINS
        self._counts: Counter[str] = Counter()
        self._signatures: set[str] = set()
        self._labelled = {subject: array("d") for subject in _SUBJECTS}

    def add(self, entry: Entry) -> None:
        result = entry.result
        self.rows += 1
        if result.decision:
            self._counts[result.decision.action] += 1
        if result.risk is None:
            self._counts["failed" if result.error else "no-score"] += 1
            return
        form = result.form or "short"
        self._counts.update((form, level(result.risk)))
        self._signatures.add(result.signature)
        self._risk_sum += result.risk
        self._histogram[min(int(result.risk * _BINS), _BINS - 1)] += 1
        self._add_label(form, result.risk, entry.label)
        if form == "long":
            self._add_label("share", result.risk, entry.factuality)
            for claim, label in zip(result.claims, entry.claim_labels, strict=False):
                self._add_label("claims", claim.risk, label)

    def to_dict(self) -> dict[str, Any]:
        scored = sum(self._histogram)
        return {
            "rows": self.rows,
            "mean_risk": self._risk_sum / scored if scored else None,
            "histogram": self._histogram,
            "counts": self._counts,
            "signatures": sorted(self._signatures),
            "setups": len({stored_recipe(s) for s in self._signatures}),
            "evaluations": [
                _evaluation(subject, pairs) for subject, pairs in self._labelled.items() if pairs
            ],
        }

    def _add_label(self, subject: str, risk: float, rightness: float | None) -> None:
        if rightness is not None:
            self._labelled[subject].extend((risk, 1 - rightness))


def _evaluation(subject: str, pairs: "array[float]") -> dict[str, Any]:
    unsorted = np.asarray(pairs).reshape(-1, 2)
    risks, wrong = unsorted[np.argsort(unsorted[:, 0])].T
    # Risks that crowd between two stops of the slider still get their points on the curves.
    thresholds = np.union1d(_SLIDER, risks[:: -(-len(risks) // _CURVE_POINTS)])
    passed = np.searchsorted(risks, thresholds, side="right")
    errors = np.concatenate([[0], np.cumsum(wrong)])
    metrics = measure(risks, 1 - wrong)
    bins = metrics.reliability()
    reliability = np.column_stack([bins.risk, bins.error, bins.count]).tolist()
    return {
        "subject": subject,
        "count": len(risks),
        "wrong": float(errors[-1]),
        "thresholds": np.column_stack([thresholds, passed, errors[passed]]).tolist(),
        "auroc": None if subject == "share" else metrics.auroc(),
        "reliability": None if subject == "long" else reliability,
    }
