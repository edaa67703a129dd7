"""Reads the scored rows that a policy is fitted to."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from samesay._calibration.cases import Case, read_case
from samesay._errors import RowError, SetupError
from samesay._evaluation.labels import has_stray_claim_labels
from samesay._policy.setup import Setup, describe_differences, generators
from samesay._results import Result
from samesay._signature import risk_setup

logger = logging.getLogger("samesay")


@dataclass
class Labelled:
    """The rows that have a risk, and what they were drawn and scored with."""

    cases: list[Case] = field(default_factory=list)
    rows: list[tuple[str, Mapping[str, Any]]] = field(default_factory=list)  # One for each case.
    unscored: int = 0
    scoring: dict[str, str] = field(default_factory=dict)
    models: set[str] = field(default_factory=set)
    temperatures: set[float] = field(default_factory=set)

    def add(self, fields: Mapping[str, Any], result: Result, level: str) -> bool:
        """Take in a row, and say whether it has a risk."""
        scoring = risk_setup(result.signature)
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


def read_labelled(
    rows: Iterable[tuple[str, Mapping[str, Any]]], level: str, *, keep_rows: bool = False
) -> Labelled:
    labelled, stray = Labelled(), 0
    for where, fields in rows:
        try:
            if not isinstance(fields, Mapping):
                raise RowError("a row must be a dict with its labels and its `samesay` key")
            if labelled.add(fields, Result.from_row(fields), level) and keep_rows:
                labelled.rows.append((where, fields))
        except RowError as error:
            raise SetupError(f"{where}: {error}", error.code) from None
        stray += has_stray_claim_labels(fields)
    if stray:
        logger.warning("%s rows have `claim_labels` but no `claims`: those are ignored", stray)
    if not labelled.cases:
        cause = f"none of the {labelled.unscored:,} rows has a risk"
        raise SetupError(f"nothing to calibrate on: {cause if labelled.unscored else 'no rows'}")
    return labelled


def named_rows(scored: Any) -> Iterator[tuple[str, Mapping[str, Any]]]:
    """Each row of files, dicts or a DataFrame, after the name that an error gives it."""
    from samesay._files import frame_rows, read_scored

    paths = [scored] if _is_path(scored) else scored
    if isinstance(paths, list | tuple) and paths and all(map(_is_path, paths)):
        for row in read_scored(paths):
            if row.error:
                raise SetupError(f"{row.where}: {row.error.message}", row.error.code)
            yield row.where, row.fields
        return
    if hasattr(scored, "columns") or hasattr(scored, "column_names"):
        scored = frame_rows(scored)
    for number, fields in enumerate(scored, 1):
        yield f"row {number}", fields


def _is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _samples_drawn(result: Result, scoring: Mapping[str, str]) -> int:
    drawn = len(result.samples) - (result.response_index is not None)
    limit = scoring.get("max-samples", "")
    return max(min(drawn, int(limit)) if limit.isdecimal() else drawn, result.samples_used, 1)
