"""Reads the scored rows that a policy is fitted to."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from samesay._calibration.cases import Case, read_case
from samesay._errors import RowError, SetupError
from samesay._evaluation.labels import has_stray_claim_labels
from samesay._evaluation.scored_rows import ScoredRow, scored_rows
from samesay._policy.setup import Setup, describe_differences, generators
from samesay._recipe import stored_recipe
from samesay._results import Result

logger = logging.getLogger("samesay")


@dataclass
class Labelled:
    """The rows that have a risk, and what they were drawn and scored with."""

    cases: list[Case] = field(default_factory=list)
    rows: list[ScoredRow] = field(default_factory=list)  # One for each case.
    unscored: int = 0
    scoring: dict[str, str] = field(default_factory=dict)
    models: set[str] = field(default_factory=set)
    temperatures: set[float] = field(default_factory=set)

    def add(self, fields: Mapping[str, Any], result: Result, level: str) -> bool:
        """Take in a row, and say whether it has a risk."""
        scoring = stored_recipe(result.signature).risk_parts()
        case = read_case(fields, result, level, _samples_drawn(result, scoring))
        if case is None:
            self.unscored += 1
            return False
        if not self.cases:
            self.scoring = scoring
        elif differences := describe_differences(self.scoring, scoring):
            raise RowError(
                f"it was scored differently from the rows before it ({differences}): score them "
                "all in one way",
                "policy-setup",
            )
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
            drawn.setdefault(case.form, []).append(case.samples_drawn)
        limit = self.scoring.get("max-samples", "")
        most = max(max(counts) for counts in drawn.values())
        return Setup(
            scoring=self.scoring,
            samples=max(sorted(counts)[len(counts) // 2] for counts in drawn.values()),
            max_samples=max(most, int(limit)) if limit.isdecimal() else most,
            models=tuple(sorted(self.models)),
            temperatures=tuple(sorted(self.temperatures)),
        )


def read_labelled(scored: Any, level: str, *, keep_rows: bool = False) -> Labelled:
    labelled, stray = Labelled(), 0
    for row in scored_rows(scored):
        try:
            if labelled.add(row.fields, row.result(), level) and keep_rows:
                labelled.rows.append(row)
        except RowError as error:
            raise SetupError(f"{row.where}: {error}", error.code) from None
        stray += has_stray_claim_labels(row.fields)
    if stray:
        logger.warning("%s rows have `claim_labels` but no `claims`: those are ignored", stray)
    if not labelled.cases:
        cause = f"none of the {labelled.unscored:,} rows has a risk"
        raise SetupError(f"nothing to calibrate on: {cause if labelled.unscored else 'no rows'}")
    return labelled


def _samples_drawn(result: Result, scoring: Mapping[str, str]) -> int:
    drawn = len(result.samples) - (result.response_index is not None)
    limit = scoring.get("max-samples", "")
    return max(min(drawn, int(limit)) if limit.isdecimal() else drawn, result.samples_used, 1)
