"""Fits the rule of one form of answer, short or long, to the bound that the user asks for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import get_args

import numpy as np

from samesay._calibration.bounds import Curve, Unit, choose
from samesay._calibration.cases import Case
from samesay._errors import SetupError, unknown
from samesay._policy.drift import PLACES
from samesay._policy.policy import Bound, Level
from samesay._policy.rule import Rule, by_claim
from samesay._results import Form

_PROMISES = {
    ("answer", "confident"): (
        "With {sure} confidence, at most {error} of the answers shown are wrong"
    ),
    ("claim", "confident"): (
        "With {sure} confidence, the mean share of false claims, over answers that keep any, is at "
        "most {error}"
    ),
    ("answer", "expected"): (
        "In expectation, at most {error} of all rows get a wrong answer, where an abstention "
        "counts as no error"
    ),
    ("claim", "expected"): (
        "In expectation, at most {error} of an answer's kept claims are false, where an emptied "
        "answer counts as no error"
    ),
}

_MOST_POINTS = 20
_QUANTILES = 50


@dataclass(frozen=True)
class Goal:
    """The bound that a user asks for."""

    max_error: float
    confidence: float | None  # None for the expected bound.
    level: Level
    bound: Bound

    def __post_init__(self) -> None:
        for name, kind in (("level", Level), ("bound", Bound)):
            if getattr(self, name) not in get_args(kind):
                raise unknown(name, getattr(self, name), get_args(kind))
        shares = {"max-error": self.max_error, "confidence": self.confidence}
        for name, share in shares.items():
            if name == "confidence" and self.bound == "expected":
                continue
            if not isinstance(share, Real) or not 1e-9 <= share <= 1 - 1e-9:
                raise SetupError(
                    f"{name} must be a share between 0 and 1, such as 0.2 for 20%, not {share!r}",
                    "bad-option",
                )

    def failure(self, forms: int) -> float | None:
        """Each form's part of the chance that the bound is broken (Bonferroni)."""
        return None if self.confidence is None else (1 - self.confidence) / forms

    @property
    def promise(self) -> str:
        words = _PROMISES[self.level, self.bound].format(
            error=f"{100 * self.max_error:.10g}%", sure=f"{100 * (self.confidence or 0):.10g}%"
        )
        return f"{words}, as long as new rows resemble the labelled ones."


class FormFit:
    """The rows of one form. Label values enter only the threshold's test, as the bound requires."""

    def __init__(self, form: Form, cases: Sequence[Case], goal: Goal) -> None:
        self.form, self.cases, self.goal = form, cases, goal
        self.by_claim = by_claim(goal.level, form)
        self.labelled = [case for case in cases if case.is_labelled]
        # Half the median, or the first decile if that is lower.
        used = sorted(c.samples_used for c in self.labelled if c.basis != "context") or [0]
        self.min_samples = min(math.ceil(used[len(used) // 2] / 2), used[len(used) // 10])

    @cached_property
    def curve(self) -> Curve:
        return Curve.of([units for case in self.labelled if (units := self._units(case))])

    def threshold(self, max_error: float, forms: int) -> float | None:
        """The highest threshold that keeps the error under `max_error`, if any does."""
        place = choose(self.curve, max_error, self.goal.failure(forms), binary=not self.by_claim)
        return None if place is None else float(self.curve.thresholds[place])

    def rule(self, threshold: float | None) -> Rule:
        if self.labelled[0].rounds:
            # An adaptive policy sees each risk as it was when sampling stopped.
            stopped = [(case.last_round(threshold).risk, case) for case in self.labelled]
            units = [(risk, case.labels[0] == 0) for risk, case in stopped if risk is not None]
            risks = [risk for risk, _ in units]
        else:
            units = [unit for case in self.labelled for unit in case.units(0)]
            risks = [case.risk for case in self.cases]
        return Rule(
            threshold=threshold,
            min_samples=self.min_samples,
            max_samples=max(case.samples_drawn for case in self.labelled),
            languages=tuple(sorted({case.language for case in self.labelled})),
            probabilities=probability_points(units),
            usual_risks=usual_risks(risks),
            rows=len(risks),
            bases=tuple(sorted({case.basis for case in self.labelled})),
        )

    def _units(self, case: Case) -> list[Unit]:
        units = case.units(self.min_samples)
        if units and self.by_claim and self.goal.bound == "expected":
            # An answer that keeps only unlabelled claims is not emptied, so it must not pass as
            # free of error: its safest labelled claims stand in for them.
            safest, first = min(units)[0], min(case.unit_risks)
            return [(first if risk == safest else risk, wrong) for risk, wrong in units]
        return units


def probability_points(units: Sequence[Unit]) -> tuple[tuple[float, float], ...]:
    """Isotonic regression over bins of equal count. Decisions do not use it."""
    from scipy.optimize import isotonic_regression

    risks, wrong = np.array(units).T
    bins = min(_MOST_POINTS, round(1.5 * len(units) ** (1 / 3)))
    edges = np.quantile(risks, np.arange(1, bins) / bins, method="lower")
    # A risk that many units share gets a bin of its own, and is not averaged with its neighbours.
    distinct, repeats = np.unique(edges, return_counts=True)
    cells = 2 * np.searchsorted(distinct, risks) + np.isin(risks, distinct[repeats > 1])
    place = np.unique(cells, return_inverse=True)[1]
    counts = np.bincount(place)
    # Additive smoothing (Jeffreys prior), so that a small bin never gives 0 or 1.
    smoothed = (np.bincount(place, wrong) + 0.5) / (counts + 1)
    rates = isotonic_regression(smoothed, weights=counts).x
    centres = np.bincount(place, risks) / counts
    return tuple(zip(centres.round(6).tolist(), rates.round(4).tolist(), strict=True))


def usual_risks(risks: Sequence[float]) -> tuple[float, ...]:
    middles = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    quantiles = np.quantile(risks, middles, method="inverted_cdf").tolist()
    return tuple(round(risk, PLACES) for risk in quantiles)
