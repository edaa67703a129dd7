"""Turns the rows of a scored file into one page, in a single pass."""

import hashlib
import heapq
import json
import logging
import math
import random
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from markupsafe import escape

from samesay._errors import SetupError
from samesay._evaluation.labels import has_stray_claim_labels
from samesay._files import SourceRow
from samesay._printable import printable
from samesay._report.entries import Entry, PageRow, read_entry, script_json
from samesay._report.overview import Overview
from samesay._report.page import render_page
from samesay._results import Notice

logger = logging.getLogger("samesay")

# This many rows without a risk outrank every other, so that a cut page still shows failures.
_UNSCORED_KEPT = 100
_PROBLEMS_NAMED = 5


@dataclass(frozen=True, kw_only=True)
class PageSize:
    rows: int
    megabytes: int
    label_rows: int


class Report:
    def __init__(self, rows: Iterable[SourceRow], size: PageSize, seed: int) -> None:
        self.problems = 0
        self._size = size
        self._seed = seed
        self._overview = Overview()
        self._worst = TopK[PageRow](size.rows, size.megabytes * 1e6)
        self._sample = TopK[PageRow](size.label_rows, size.megabytes * 1e6)
        self._draws = random.Random(seed)
        self._digest = hashlib.sha256()
        self._unscored = 0
        self._named: list[Notice] = []
        self._has_scores = False
        strays = 0
        for number, row in enumerate(rows, 1):
            self._add(read_entry(number, row))
            strays += has_stray_claim_labels(row.fields)
        self._tell_problems()
        self._layouts: dict[int, str] = {}
        self._listed = self._laid_out(self._worst.items())
        self._to_label = self._laid_out(self._sample.items())
        if strays:
            logger.warning(f"`claim_labels` without the row's `claims` is ignored (rows: {strays})")

    @property
    def summary(self) -> str:
        rows, listed = self._overview.rows, len(self._listed)
        if listed == rows:
            return f"{rows:,} row{'' if rows == 1 else 's'}"
        return (
            f"the overview of {rows:,} rows and the worst {listed:,} of them; for more, raise "
            "--max-rows and --max-megabytes"
        )

    def html(self, title: str) -> str:
        listed, sample = self._listed, self._to_label
        kept = [row for _, row in sorted((listed | sample).items())]
        report = {
            "digest": self._digest.hexdigest()[:32],
            "seed": str(self._seed),
            "sample": list(sample),
            "overview": self._overview.to_dict(),
            "entries": [{**row.summary, "listed": row.number in listed} for row in kept],
        }
        return render_page(
            "report",
            ("overview", "labelling"),
            connect="'none'",
            title=printable(title),
            report=script_json(report),
            rows="\n".join(row.line for row in kept),
            layouts="\n".join(self._layouts[row.number] for row in kept),
        )

    def _add(self, entry: Entry) -> None:
        result = entry.result
        self._overview.add(entry)
        self._has_scores |= result.error is None or entry.problem is None
        if entry.problem:
            self.problems += 1
            self._named = [*self._named, entry.problem][:_PROBLEMS_NAMED]
        # The browser saves labels under this digest, so a new report of the same answers has them.
        labelled = [entry.question, result.response, [claim.text for claim in result.claims]]
        if result.best and result.best.sample is not None:
            labelled.append(result.best_answer)
        self._digest.update(script_json(labelled).encode())
        # Reservoir sampling by random key: any prefix of the kept rows is a random sample too.
        key = self._draws.random()
        if result.risk is not None:
            self._sample.offer(key, lambda: entry.stored)
            priority = result.risk
        else:
            self._unscored += 1
            priority = 2 if self._unscored <= min(_UNSCORED_KEPT, self._size.rows // 10) else -1
        self._worst.offer(priority, lambda: entry.stored)

    def _laid_out(self, rows: list[PageRow]) -> dict[int, PageRow]:
        """The first of the rows, by number, that still fit once their layouts are counted."""
        fitting: dict[int, PageRow] = {}
        room = self._size.megabytes * 1e6
        for row in rows:
            if row.number not in self._layouts:
                self._layouts[row.number] = _layouts_line(row)
            room -= row.size + len(self._layouts[row.number])
            if fitting and room < 0:
                break
            fitting[row.number] = row
        return fitting

    def _tell_problems(self) -> None:
        if not self._has_scores:
            first = self._named[0] if self._named else Notice("empty", "there are no rows")
            raise SetupError(f"nothing to report: {first.message}", first.code)
        for problem in self._named:
            logger.warning(problem.message)
        if rest := self.problems - len(self._named):
            logger.warning(f"and {rest:,} more rows that could not be read in full")


def _layouts_line(row: PageRow) -> str:
    layouts = row.answers.layouts() if row.answers else None
    # Mostly numbers, so the spaces of `script_json` would be a fifth of it.
    return json.dumps(layouts, separators=(",", ":")).replace("<", "\\u003c") if layouts else ""


def page_heading(title: str) -> str:
    """The pattern by which a rerun knows an earlier report on the same input."""
    return re.escape(f"<title>{escape(printable(title))} · samesay</title>")


class HasSize(Protocol):
    @property
    def size(self) -> int: ...


T = TypeVar("T", bound=HasSize)


class TopK(Generic[T]):
    """The items of highest priority that fit a count and a total size. Ties go to the earlier."""

    def __init__(self, most_items: int, most_size: float) -> None:
        self._most_items = most_items
        self._most_size = most_size
        self._heap: list[tuple[float, int, T]] = []
        self._size = 0
        self._offered = 0
        self._best_dropped = -math.inf

    def offer(self, priority: float, make: Callable[[], T]) -> None:
        """`make` is called only if the item stands a chance."""
        self._offered += 1
        # Once an item is dropped for its size, none of lower priority may take its place.
        if priority <= self._best_dropped:
            return
        item = make()
        heapq.heappush(self._heap, (priority, -self._offered, item))
        self._size += item.size
        while len(self._heap) > 1 and (
            len(self._heap) > self._most_items or self._size > self._most_size
        ):
            self._best_dropped, _, dropped = heapq.heappop(self._heap)
            self._size -= dropped.size

    def items(self) -> list[T]:
        return [item for _, _, item in sorted(self._heap, reverse=True)]
