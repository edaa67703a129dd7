"""Fits the threshold of one form of answer."""

import math
from collections.abc import Sequence
from functools import cached_property

from samesay._calibration.bounds import choose
from samesay._calibration.cases import Case
from samesay._calibration.curve import Curve, Unit
from samesay._calibration.goal import Goal
from samesay._calibration.probability import probability_points, usual_risks
from samesay._policy.rule import Rule, by_claim
from samesay._results import Form


class FormFit:
    """The rows of one form. All but the threshold's test is decided without the labels' values."""

    def __init__(self, form: Form, cases: Sequence[Case], goal: Goal) -> None:
        self.form, self.cases, self.goal = form, cases, goal
        self.by_claim = by_claim(goal.level, form)
        self.labelled = [case for case in cases if case.is_labelled]
        # Half the usual number, or fewer if a tenth of the rows had no more.
        used = sorted(case.samples_used for case in self.labelled) or [0]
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
        )

    def _units(self, case: Case) -> list[Unit]:
        units = case.units(self.min_samples)
        if units and self.by_claim and self.goal.bound == "expected":
            # An answer that keeps only unlabelled claims is not emptied, so it must not pass as
            # free of error: its safest labelled claims stand in for them.
            safest, first = min(units)[0], min(case.unit_risks)
            return [(first if risk == safest else risk, wrong) for risk, wrong in units]
        return units
