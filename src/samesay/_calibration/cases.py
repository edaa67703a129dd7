"""Reduces a scored, labelled row to the few numbers that calibration needs."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from samesay._calibration.curve import Unit
from samesay._errors import RowError
from samesay._evaluation.labels import all_true, answer_label, claim_labels
from samesay._policy.rule import (
    RiskField,
    by_claim,
    claim_risks,
    language_of,
    policy_risk,
    risk_field,
)
from samesay._results import Claim, Form, Result
from samesay._stored import check_risks


@dataclass(frozen=True)
class Round:
    """A row as it stood after one round of sampling. Thresholds in [low, high) draw more."""

    risk: float | None
    samples: int
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Case:
    """One scored answer. Its units are its claims at the claim level, and otherwise itself."""

    form: Form
    language: str
    risk: float
    samples_used: int
    samples_drawn: int
    unit_risks: tuple[float, ...]
    labels: tuple[int | None, ...]
    given_labels: tuple[int | None, ...]  # Those that `labels` was made from.
    unanimous: tuple[bool, ...]
    rounds: tuple[Round, ...] = ()
    risk_field: RiskField = "risk"  # The field of the result that `risk` was read from.

    @property
    def is_labelled(self) -> bool:
        return any(label is not None for label in self.labels)

    def shown_from(self, min_samples: int) -> tuple[float, ...]:
        """For each unit, the lowest threshold that shows it: infinite if none does."""
        has_enough = self.samples_used >= min_samples
        if self.rounds:
            return (self._answered_from(has_enough),)
        return self.unit_risks if has_enough else (math.inf,) * len(self.labels)

    def units(self, min_samples: int) -> list[Unit]:
        """The labelled units that some threshold shows."""
        return [
            (risk, label == 0)
            for risk, label in zip(self.shown_from(min_samples), self.labels, strict=True)
            if label is not None and risk <= 1
        ]

    def last_round(self, threshold: float | None) -> Round:
        """Where the stopping rule leaves this row."""
        bar = -1.0 if threshold is None else threshold
        return next((r for r in self.rounds if not r.low <= bar < r.high), self.rounds[-1])

    def _answered_from(self, has_enough: bool) -> float:
        # A row is answered if one round answers it and no earlier round has abstained. Raising the
        # threshold never undoes that, so the whole stopping rule comes down to one number a row.
        lowest, floor = math.inf, -math.inf
        for played in self.rounds:
            lowest = min(lowest, max(played.high, floor))
            floor = max(floor, played.low)
        return min(lowest, max(self.risk, floor)) if has_enough else lowest


def read_case(fields: Mapping[str, Any], result: Result, level: str, drawn: int) -> Case | None:
    """None for a row without a risk, on which every policy abstains."""
    if result.risk is None or (risk := policy_risk(level, result)) is None:
        return None
    if result.form is None:
        raise RowError("`samesay.form` is null in a row that has a risk")
    check_risks([result.risk, result.risk_any, *(claim.risk for claim in result.claims)])
    if by_claim(level, result.form):
        risks = claim_risks(result)
        labels = claim_labels(fields, result) or [None] * len(risks)
        given, unanimous = labels, [_is_unanimous(claim) for claim in result.claims]
    else:
        given = [answer_label(fields)]
        if given == [None]:
            given = claim_labels(fields, result) or given
        risks, labels, unanimous = [risk], [all_true(given)], [_all_agree(result)]
    return Case(
        form=result.form,
        language=language_of(result),
        risk=risk,
        samples_used=result.samples_used,
        samples_drawn=drawn,
        unit_risks=tuple(risks),
        labels=tuple(labels),
        given_labels=tuple(given),
        unanimous=tuple(unanimous),
        risk_field=risk_field(level, result),
    )


def _all_agree(result: Result) -> bool:
    if result.groups:
        return len(result.groups) == 1 and result.groups[0].count > max(result.samples_used, 1)
    if any(claim.evidence for claim in result.claims):
        return all(map(_is_unanimous, result.claims))
    return set(result.samples) - {None} == {result.response}


def _is_unanimous(claim: Claim) -> bool:
    return {evidence.verdict for evidence in claim.evidence} == {"supports"}
