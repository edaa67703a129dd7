"""The file run of `label`: every row is written, in order, with its labels or its error."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files import SourceRow
from samesay._labels.rows import Fields, Labelled
from samesay._ordered import map_in_order
from samesay._runs.progress import Progress

log = logging.getLogger("samesay")

_ERRORS_SHOWN = 10
# This many rows alike from the start mean that the server is at fault, not the rows.
_A_PATTERN = 20
_ADVICE = {
    "no-references": "no row has `references`: name their column with --column references=NAME",
    "no-response": "no row has a `response`: name its column with --column response=NAME",
}


def label_rows(
    rows: Iterable[SourceRow],
    labeller: Callable[[Fields], Labelled],
    write: Callable[[Mapping[str, Any]], None],
    progress: Progress,
    workers: int = 1,
) -> int:
    """Write each row with its labels, and return the number that failed."""

    def attempt(row: SourceRow, _: object = None) -> tuple[SourceRow, Labelled | RowError]:
        try:
            if row.error:
                raise RowError(row.error.message, row.error.code)
            return row, labeller(row.fields)
        except RowError as error:
            return row, error

    tally = _Tally()
    with progress:
        outcomes = map_in_order(attempt, rows, workers)
        for row, outcome in outcomes:
            written = {name: value for name, value in row.original.items() if name != "label_error"}
            if isinstance(outcome, RowError):
                tally.add_error(row, outcome)
                write({**written, "label_error": outcome.message})
            else:
                tally.add(row, outcome)
                write({**written, **outcome.fields})
            progress.advance()
    tally.finish()
    return tally.errors.total()


class _Tally:
    def __init__(self) -> None:
        self.errors: Counter[str] = Counter()
        self._labels: Counter[int | None] = Counter()
        self._rows = self._unjudged = self._replaced = self._without_claims = 0
        self._first_error = ""

    def add(self, row: SourceRow, labelled: Labelled) -> None:
        self._rows += 1
        self._labels.update(labelled.labels)
        self._unjudged += labelled.unjudged
        self._without_claims += not labelled.fields
        self._replaced += any(
            name in labelled.fields and row.fields.get(name) not in (None, labelled.fields[name])
            for name in ("correct", "claim_labels")
        )

    def add_error(self, row: SourceRow, error: RowError) -> None:
        self._rows += 1
        self.errors[error.code] += 1
        self._first_error = self._first_error or f"{row.where}: {error.message}"
        # While every row fails alike, the cause is said once, at the end.
        is_uniform = self.errors[error.code] == self._rows
        if self.errors.total() <= _ERRORS_SHOWN and (self._rows == 1 or not is_uniform):
            log.warning("%s failed: %s", row.where, error.message)
        if error.code.startswith("llm-") and is_uniform and self._rows == _A_PATTERN:
            raise SetupError(f"the first {self._rows} rows all failed: {error.message}", error.code)

    def finish(self) -> None:
        if not self._rows:
            raise SetupError("the input has no rows", "no-rows")
        for code, advice in _ADVICE.items():
            if self.errors[code] == self._rows:
                raise SetupError(advice, code)
        if self.errors["bad-json"] + self.errors["bad-encoding"] == self._rows:
            raise SetupError(f"no row can be read; {self._first_error}", "bad-file")
        for count, message in (
            (self._unjudged, "labels left null, for want of a readable verdict or of a passage"),
            (self._without_claims, "rows left unlabelled, since their answers make no claim"),
            (self._replaced, "rows whose earlier labels differed, and were replaced"),
        ):
            if count:
                log.warning("%s: %s", message, f"{count:,}")
        done = self._rows - self.errors.total() - self._without_claims
        summary = f"{done:,} of {self._rows:,} rows labelled: "
        summary += f"{self._labels[1]:,} true, {self._labels[0]:,} false"
        if self.errors:
            summary += "; failed: " + ", ".join(f"{n:,} {code}" for code, n in self.errors.items())
        log.info("%s", summary)
