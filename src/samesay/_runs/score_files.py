"""Scores files row by row, in flat memory, and goes on where an earlier run stopped."""

import hashlib
import logging
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from samesay._checker import Checker, under_recipe
from samesay._context import has_records
from samesay._files import SourceRow, is_earlier_output, open_writer, state_folder
from samesay._files.cells import CONTEXT_IS_LIST
from samesay._limits import Limits
from samesay._recipe import Recipe, stored_recipe
from samesay._results import Result
from samesay._runs.journal import Journal, open_journal, unfinished_settings
from samesay._runs.source import Source
from samesay._runs.summary import Summary, counted
from samesay._runs.tasks import Task

# Given the tasks and the output's work folder, gives the tasks back in order, each with a result.
Engine = Callable[[Iterable[Task], Path | None], Generator[Task, None, None]]

_log = logging.getLogger("samesay")


@dataclass(frozen=True)
class Destination:
    """`show`, if given, gets each result. Then rows are written only if there is a `path`."""

    path: str | None
    overwrite: bool
    show: Callable[[SourceRow, Result], None] | None


def score_files(
    checker: Checker, source: Source, destination: Destination, engine: Engine, summary: Summary
) -> None:
    rows = source.rows_to_score(checker.options)
    path, show = destination.path, destination.show
    # The same command replaces what it wrote under an earlier release.
    numbers = range(1, checker.options.recipe + 1)
    recipes = [stored_recipe(under_recipe(checker, number).signature) for number in numbers]
    may_replace = destination.overwrite or is_earlier_output(
        path, source.files, source.rows, recipes=recipes
    )
    drift = checker.policy.watch_drift() if checker.policy else None
    with ExitStack() as stack:
        writer = stack.enter_context(open_writer(path, inputs=source.files, overwrite=may_replace))
        journal = None
        if writer.folder:
            settings = _settings(checker)
            journal = stack.enter_context(
                open_journal(writer.folder, settings, destination.overwrite)
            )
        progress = stack.enter_context(source.progress("scoring", writer, is_viewed=bool(show)))
        scored = engine(_tasks(rows, checker, journal), writer.folder)
        for position, task in enumerate(stack.enter_context(closing(scored))):
            row, result = task.row, task.result or {}
            # A failed row is never kept, so a resumed run tries it again.
            if journal and not task.is_resumed and not result["error"]:
                journal.keep(position, row.fields, result)
            _complete(result, row)
            if path or not show:
                writer.write({**row.original, "samesay": result})
            if drift or show:
                restored = Result.from_row({**row.fields, "samesay": result})
                if drift:
                    drift.add(restored)
                if show:
                    show(row, restored)
            summary.add(result, row.where)
            progress.advance(was_work=not task.is_resumed)
    if journal and journal.changed:
        _log.warning(
            f"the input had changed since the earlier run: {counted(journal.changed)} scored afresh"
        )
    for line in summary.lines():
        _log.info(line)
    if drift and (notice := drift.notice()):
        _log.warning(notice.message)


def for_resuming(checker: Checker, destination: Destination) -> Checker:
    """The checker under the recipe of the output's unfinished run, if that is an earlier one."""
    stored = unfinished_settings(state_folder(destination.path)) if destination.path else None
    if not stored or not 1 <= (number := Recipe.from_parts(stored).number) < checker.options.recipe:
        return checker
    earlier = under_recipe(checker, number)
    # --overwrite starts again only if the settings have changed, so the same command goes on.
    if earlier is checker or (destination.overwrite and _settings(earlier) != stored):
        return checker
    _log.info(
        f"the unfinished run keeps recipe {number}: to start again under the newer one, pass "
        f"--recipe {checker.options.recipe} --overwrite"
    )
    return earlier


def _tasks(rows: Iterable[SourceRow], checker: Checker, journal: Journal | None) -> Iterator[Task]:
    for position, row in enumerate(rows):
        if row.error:
            yield Task(row, checker.failed(row.error).to_dict())
        else:
            earlier = journal.find(position, row) if journal else None
            yield Task(row, earlier, is_resumed=earlier is not None)


def _complete(result: dict[str, Any], row: SourceRow) -> None:
    if error := result["error"]:
        error["message"] = f"{row.where}: {error['message']}"
    if row.columns:
        result["columns"] = row.columns
    if not error and has_records(row.fields.get("context")):
        result[CONTEXT_IS_LIST] = True


def _settings(checker: Checker) -> dict[str, Any]:
    """Everything that shapes a row's `samesay` key, in a form that later releases give too."""
    options, policy, usual = checker.options, checker.policy, vars(Limits())
    return {
        **stored_recipe(checker.signature).parts(),
        "method": str(options.method or "the default"),
        "detail": options.detail,
        "limits": {name: n for name, n in vars(checker.limits).items() if n != usual[name]},
        "policy": hashlib.sha256(policy.to_json().encode()).hexdigest()[:12] if policy else "none",
    }
