"""The file run of `label`: every row is written, in order, with its labels or its error."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from typing import Any

from samesay._errors import RowError
from samesay._files import SourceRow
from samesay._labels.rows import Fields, Labelled
from samesay._ordered import map_in_order
from samesay._results import Notice
from samesay._runs.progress import Progress
from samesay._runs.summary import Outcome, RowCounts, write_outcomes

log = logging.getLogger("samesay")

_ADVICE = {
    "no-references": "no row has `references`: name their column with --column references=NAME",
    "no-response": "no row has a `response`: name its column with --column response=NAME",
}
_UNJUDGED = "labels left null, for want of a readable verdict or of a passage"
_NO_CLAIMS = "rows left unlabelled, since their answers make no claim"
_REPLACED = "rows whose earlier labels differed, and were replaced"


def label_rows(
    rows: Iterable[SourceRow],
    labeller: Callable[[Fields], Labelled],
    write: Callable[[Mapping[str, Any]], None],
    progress: Progress,
    workers: int = 1,
) -> int:
    """Write each row with its labels, and return the number that failed."""
    counts = RowCounts("labelled")
    labels: Counter[int | None] = Counter()
    cautions: Counter[str] = Counter()

    def attempt(row: SourceRow, _: object) -> tuple[SourceRow, Labelled | Notice]:
        try:
            return row, row.error or labeller(row.fields)
        except RowError as error:
            return row, Notice(error.code, error.message)

    def outcome(row: SourceRow, given: Labelled | Notice) -> Outcome:
        kept = {name: value for name, value in row.original.items() if name != "label_error"}
        if isinstance(given, Notice):
            return Outcome({**kept, "label_error": given.message}, row.where, given)
        labels.update(given.labels)
        cautions[_UNJUDGED] += given.unjudged
        cautions[_NO_CLAIMS] += not given.fields
        cautions[_REPLACED] += any(
            name in given.fields and row.fields.get(name) not in (None, given.fields[name])
            for name in ("correct", "claim_labels")
        )
        return Outcome({**kept, **given.fields}, row.where)

    with closing(map_in_order(attempt, rows, workers)) as attempts:
        write_outcomes((outcome(*pair) for pair in attempts), counts, write, progress, _ADVICE)
    for message, count in (+cautions).items():
        log.warning("%s: %s", message, f"{count:,}")
    for line in counts.lines(f"labels: {labels[1]:,} true, {labels[0]:,} false"):
        log.info("%s", line)
    return counts.failed
