"""The unit of work that engines share."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass
from itertools import tee
from typing import Any

from samesay._checker import Checker
from samesay._files import SourceRow


@dataclass
class Task:
    """A row and its `samesay` key. One that comes with a result needs no scoring."""

    row: SourceRow
    result: dict[str, Any] | None = None
    is_resumed: bool = False


def score_locally(checker: Checker, tasks: Iterable[Task]) -> Generator[Task, None, None]:
    ahead, behind = tee(tasks)
    # A finished task goes through as None, which fails at once. Were it left out, a resumed run
    # would read, and hold, every finished row while it looked for the first new one.
    results = checker.score_many(None if task.result else task.row.own_fields for task in ahead)
    for result, task in zip(results, behind, strict=True):
        task.result = task.result or result.to_dict()
        yield task
