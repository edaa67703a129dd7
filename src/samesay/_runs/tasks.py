"""The unit of work that engines share."""

from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from samesay._checker import Checker, work_through
from samesay._files import SourceRow
from samesay._files.records import size_of
from samesay._workers.spreading import Work


@dataclass
class Task:
    """A row and its `samesay` key. One that comes with a result needs no scoring."""

    row: SourceRow
    result: dict[str, Any] | None = None
    is_resumed: bool = False


def score_locally(
    checker: Checker, tasks: Iterable[Task], *, is_at_hand: bool = True
) -> Generator[Task, None, None]:
    # A finished task goes through as None. Were it left out, a resumed run would read, and hold,
    # every finished row while it looked for the first new one.
    work = Work[Task, dict[str, Any] | None](
        _scored,
        argument=lambda task: None if task.result else task.row.own_fields,
        size=lambda task: size_of(task.row.original),
    )
    with closing(work_through(checker, work, tasks, is_at_hand=is_at_hand)) as done:
        for task, result in done:
            task.result = task.result or result
            yield task


def _scored(
    checker: Checker, cancelled: Callable[[], bool], fields: dict[str, Any] | None
) -> dict[str, Any] | None:
    return None if fields is None else checker.score_row(fields, cancelled=cancelled).to_dict()
