"""Reads scored, labelled rows into the few numbers that calibration needs."""

import logging
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from samesay._calibration.bounds import Unit
from samesay._errors import RowError, SetupError
from samesay._evaluation.labels import (
    Label,
    all_true,
    answer_label,
    claim_labels,
    has_stray_claim_labels,
    sample_labels,
)
from samesay._evaluation.scored_rows import ScoredRow
from samesay._policy.rule import (
    RiskField,
    by_claim,
    claim_risks,
    has_enough,
    lacks_feature,
    language_of,
    policy_risk,
    risk_field,
)
from samesay._policy.setup import Setup, check_scored_alike, generators
from samesay._recipe import WeightsFile, stored_recipe
from samesay._results import Basis, Claim, Form, Result
from samesay._stored import check_risks

logger = logging.getLogger("samesay")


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
    basis: Basis = "samples"
    is_unfinished: bool = False  # It counts as wrong, only because it is not known to be right.

    @property
    def is_labelled(self) -> bool:
        return any(label is not None for label in self.labels)

    def shown_from(self, min_samples: int) -> tuple[float, ...]:
        """For each unit, the lowest threshold that shows it: infinite if none does."""
        is_covered = has_enough(self.basis, self.samples_used, min_samples)
        if self.rounds:
            return (self._answered_from(is_covered),)
        return self.unit_risks if is_covered else (math.inf,) * len(self.labels)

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

    def _answered_from(self, is_covered: bool) -> float:
        # A row is answered if one round answers it and no earlier round has abstained. Raising the
        # threshold never undoes that, so the whole stopping rule comes down to one number a row.
        lowest, floor = math.inf, -math.inf
        for played in self.rounds:
            lowest = min(lowest, max(played.high, floor))
            floor = max(floor, played.low)
        return min(lowest, max(self.risk, floor)) if is_covered else lowest


def read_case(fields: Mapping[str, Any], result: Result, level: str, drawn: int) -> Case | None:
    """None for a row without a risk or a feature of it, on which every policy abstains."""
    if result.risk is None or lacks_feature(result) or (risk := policy_risk(level, result)) is None:
        return None
    if result.form is None:
        raise RowError("`samesay.form` is null in a row that has a risk")
    check_risks([result.risk, result.risk_any, risk, *(claim.risk for claim in result.claims)])
    is_unfinished = False
    if by_claim(level, result.form):
        risks = claim_risks(result)
        labels = claim_labels(fields, result) or [None] * len(risks)
        given, unanimous = labels, [_is_unanimous(claim) for claim in result.claims]
    else:
        given, is_judged = _answer_labels(fields, result)
        # To call such an answer right would hide errors, and to leave it out would keep only those
        # that are easy to finish. Counting it as wrong can only make the bound safer.
        is_unfinished = is_judged and all_true(given) is None
        label = 0 if is_unfinished else all_true(given)
        risks, labels, unanimous = [risk], [label], [_all_agree(result)]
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
        basis=result.basis,
        is_unfinished=is_unfinished,
    )


def _answer_labels(fields: Mapping[str, Any], result: Result) -> tuple[list[Label], bool]:
    """The labels of the answer that a policy would show, and whether the row was judged at all."""
    given = [answer_label(fields)]
    if given == [None]:
        given = claim_labels(fields, result) or given
    is_judged = any(label is not None for label in given)
    if result.best is None:
        return given, is_judged
    of_samples = sample_labels(fields)
    is_judged = is_judged or any(label is not None for label in of_samples or ())
    chosen = result.response_index if given == [None] else None
    chosen = chosen if result.best.sample is None else result.best.sample
    if chosen is None or not is_judged:
        return given, is_judged
    if of_samples is None or not 0 <= chosen < len(of_samples):
        raise RowError(
            f"--best chose `samples[{chosen}]`, which has no label: add `sample_correct`, as "
            "`samesay label` does. To leave such rows out would bias the bound",
            "bad-label",
        )
    return [of_samples[chosen]], True


def _all_agree(result: Result) -> bool:
    if result.basis == "context":
        return False
    if result.groups:
        return len(result.groups) == 1 and result.groups[0].count > max(result.samples_used, 1)
    if any(claim.evidence for claim in result.claims):
        return all(map(_is_unanimous, result.claims))
    return set(result.samples) - {None} == {result.response}


def _is_unanimous(claim: Claim) -> bool:
    return {evidence.verdict for evidence in claim.evidence} == {"supports"}


@dataclass
class CalibrationSet:
    """The rows that have a risk, and what they were drawn and scored with."""

    cases: list[Case] = field(default_factory=list)
    rows: list[ScoredRow] = field(default_factory=list)  # One for each case.
    unscored: int = 0
    scoring: dict[str, str] = field(default_factory=dict)
    models: set[str] = field(default_factory=set)
    temperatures: set[float] = field(default_factory=set)
    weights: WeightsFile | None = None  # Unless they are shipped ones.

    def add(self, fields: Mapping[str, Any], result: Result, level: str) -> bool:
        """Add a row, and return whether it has a risk."""
        scoring = stored_recipe(result.signature).risk_parts()
        case = read_case(fields, result, level, _samples_drawn(result, scoring))
        if case is None:
            self.unscored += 1
            return False
        if not self.cases:
            self.scoring = scoring
        check_scored_alike(self.scoring, scoring)
        self.cases.append(case)
        info = fields.get("sample_info")
        if isinstance(info, list | tuple):
            models, temperatures = generators(i for i in info if isinstance(i, Mapping))
            self.models.update(models)
            self.temperatures.update(temperatures)
        return True

    def setup(self) -> Setup:
        drawn: dict[str, list[int]] = {}
        for case in self.cases:
            if case.samples_drawn:
                drawn.setdefault(case.form, []).append(case.samples_drawn)
        most = max((max(counts) for counts in drawn.values()), default=0)
        medians = (sorted(counts)[len(counts) // 2] for counts in drawn.values())
        return Setup(
            scoring=self.scoring,
            samples=max(medians, default=0),
            max_samples=max(most, _sample_limit(self.scoring) or 0),
            models=tuple(sorted(self.models)),
            temperatures=tuple(sorted(self.temperatures)),
            weights=self.weights.content.decode("latin-1") if self.weights else None,
        )


def read_labelled(
    rows: Iterable[tuple[ScoredRow, Result]], level: str, *, keep_rows: bool = False
) -> CalibrationSet:
    labelled, stray = CalibrationSet(), 0
    for row, result in rows:
        try:
            if labelled.add(row.fields, result, level) and keep_rows:
                labelled.rows.append(row)
        except RowError as error:
            raise SetupError(f"{row.where}: {error}", error.code) from None
        stray += has_stray_claim_labels(row.fields)
    if stray:
        logger.warning("%s rows have `claim_labels` but no `claims`: those are ignored", stray)
    if not labelled.cases:
        cause = f"none of the {labelled.unscored:,} rows has a risk, with all the features it needs"
        raise SetupError(f"nothing to calibrate on: {cause if labelled.unscored else 'no rows'}")
    return labelled


def _samples_drawn(result: Result, scoring: Mapping[str, str]) -> int:
    if result.basis == "context":
        return 0
    drawn = len(result.samples) - (result.response_index is not None)
    return max(min(drawn, _sample_limit(scoring) or drawn), result.samples_used, 1)


def _sample_limit(scoring: Mapping[str, str]) -> int | None:
    limit = scoring.get("max-samples", "")
    return int(limit) if limit.isdecimal() else None
