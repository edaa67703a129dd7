"""Counts a run's rows, errors and warnings, and reports them."""

import logging
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from samesay._errors import SetupError
from samesay._results import Notice
from samesay._runs.progress import Progress

log = logging.getLogger("samesay")

_ERRORS_SHOWN = 10
# When this many rows from the start go wrong in the same way, the call is at fault, not the rows.
SYSTEMATIC_ROWS = 20


class RowCounts:
    """Counts by code, with the first example of each, so its size does not grow with the run."""

    def __init__(self, verb: str) -> None:
        self.rows = self.failed = 0
        self.notices: Counter[tuple[str, str]] = Counter()  # by level and code
        self.examples: dict[tuple[str, str], str] = {}
        self._verb, self._started = verb, time.monotonic()

    def count(self, error: Notice | None, warnings: Iterable[Notice]) -> None:
        """Add a row. Each message starts with where the row is."""
        self.rows += 1
        self.failed += error is not None
        found = {("warning", warning.code): warning.message for warning in warnings}
        if error:
            found["error", error.code] = error.message
        self.notices.update(found.keys())
        self.examples = found | self.examples

    def lines(self, *details: str) -> Iterator[str]:
        seconds = time.monotonic() - self._started
        took = f"{seconds:.1f} s" if seconds < 100 else timedelta(seconds=round(seconds))
        failed = f", {self.failed:,} failed" if self.failed else ""
        yield f"{self._verb} {counted(self.rows - self.failed)} in {took}{failed}"
        yield from (f"  {detail}" for detail in details)
        for (level, code), count in sorted(self.notices.items()):
            first = "first " if count > 1 else ""
            yield f"  {level} {code} on {counted(count)}, {first}at {self.examples[level, code]}"


class Summary(RowCounts):
    """A scoring run's counts. `above` is the number of rows whose `field` is over the threshold."""

    def __init__(self, threshold: float | None = None, field: str = "risk") -> None:
        super().__init__("scored")
        self.above, self._threshold, self._field = 0, threshold, field
        self._risks, self._total_risk = 0, 0.0
        self._worst = (-1.0, "")
        self._actions: Counter[str] = Counter()

    def add(self, result: Mapping[str, Any], where: str) -> None:
        warnings = (Notice(w["code"], f"{where}: {w['message']}") for w in result["warnings"])
        self.count(result["error"] and Notice(**result["error"]), warnings)
        if (risk := result[self._field]) is not None:
            self._risks += 1
            self._total_risk += risk
            self._worst = max(self._worst, (risk, where), key=lambda pair: pair[0])
            self.above += self._threshold is not None and risk > self._threshold
        if result["decision"]:
            self._actions[result["decision"]["action"]] += 1

    def lines(self, *details: str) -> Iterator[str]:
        if self._risks > 1:
            mean, (worst, where) = self._total_risk / self._risks, self._worst
            details += (f"{self._field}: mean {mean:.2f}, highest {worst:.2f} ({where})",)
        if actions := self._actions.most_common():
            details += ("decisions: " + ", ".join(f"{n:,} {action}" for action, n in actions),)
        yield from super().lines(*details)
        if self.above:
            yield f"  {self._field} is above {self._threshold} on {counted(self.above)}"


@dataclass(frozen=True)
class Outcome:
    """A row as `sample` or `label` writes it."""

    row: Mapping[str, Any]
    where: str
    error: Notice | None = None
    warnings: Sequence[Notice] = ()


def write_outcomes(
    outcomes: Iterable[Outcome],
    counts: RowCounts,
    write: Callable[[Mapping[str, Any]], None],
    progress: Progress,
    advice: Mapping[str, str],
) -> None:
    """Write the rows. Each new problem is logged at once, since the run may be costing money.

    `advice` is what to say, by error code, if every row has that error.
    """
    shown: set[str] = set()
    with progress:
        for outcome in outcomes:
            where, error = outcome.where, outcome.error
            warnings = [Notice(w.code, f"{where}: {w.message}") for w in outcome.warnings]
            for warning in warnings:
                if ("warning", warning.code) not in counts.notices:
                    log.warning("%s", warning.message)
            counts.count(error and Notice(error.code, f"{where}: {error.message}"), warnings)
            if error and error.message not in shown and len(shown) < _ERRORS_SHOWN:
                shown.add(error.message)
                log.warning("%s failed: %s", where, error.message)
            alike = counts.notices["error", error.code] if error else 0
            if error and error.code.startswith("llm-") and alike == counts.rows == SYSTEMATIC_ROWS:
                message = f"the first {counts.rows} rows all failed: {error.message}"
                raise SetupError(message, error.code)
            write(outcome.row)
            progress.advance(was_work=error is None)
    if not counts.rows:
        raise SetupError("the input has no rows", "no-rows")
    for code, message in advice.items():
        if counts.notices["error", code] == counts.rows:
            raise SetupError(message, code)
    if sum(counts.notices["error", code] for code in ("bad-json", "bad-encoding")) == counts.rows:
        raise SetupError(f"no row can be read; {counts.examples.popitem()[1]}", "bad-file")


def counted(rows: int) -> str:
    return f"{rows:,} row" + "s" * (rows != 1)
