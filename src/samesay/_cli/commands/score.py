"""samesay score"""

import sys
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from samesay._cli.flags import (
    Columns,
    Encoding,
    Files,
    GroupBy,
    Output,
    Overwrite,
    RowsPath,
    parse_columns,
)
from samesay._cli.llm_flags import RoleApi, RoleHeaders
from samesay._cli.scoring_flags import with_scoring_flags
from samesay._errors import SetupError, require_extra, unknown

if TYPE_CHECKING:
    from samesay._checker import Checker
    from samesay._files import SourceRow
    from samesay._results import Result
    from samesay._runs.score_files import Engine

ROWS_FAILED = 1
RISK_TOO_HIGH = 3


@with_scoring_flags
def score(
    files: Files,
    output: Output = None,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    rows_path: RowsPath = None,
    column: Columns = None,
    group_by: GroupBy = None,
    view: Annotated[
        bool, typer.Option("--view", help="Print the readable view, as a terminal gets without -o.")
    ] = False,
    fail_above: Annotated[
        float | None,
        typer.Option(metavar="RISK", help="Exit with status 3 if any row's risk is above this."),
    ] = None,
    fail_on: Annotated[
        str,
        typer.Option(
            metavar="risk|risk_any",
            help="What --fail-above reads. risk_any is the chance that anything is false.",
        ),
    ] = "risk",
    engine: Annotated[
        str, typer.Option(metavar="local|ray", help="ray uses the cluster at RAY_ADDRESS, if set.")
    ] = "local",
    api: RoleApi = None,
    header: RoleHeaders = None,
    *,
    scoring: dict[str, Any],
) -> None:
    """Score each row's response against its samples, its context, or both.

    A run with -o that was stopped goes on when the same command is run again.

    Exit status: 0 all rows scored, 1 some rows failed, 2 the call or the file is unusable,
    3 a risk is above --fail-above.
    """
    from samesay._checker import Checker
    from samesay._runs.score_files import Destination, for_resuming, score_files
    from samesay._runs.source import Source
    from samesay._runs.summary import Summary

    if fail_above is not None and not 0 <= fail_above <= 1:
        raise SetupError(f"--fail-above must be from 0 to 1, not {fail_above}", "bad-option")
    if fail_on not in ("risk", "risk_any"):
        raise unknown("value of --fail-on", fail_on, ["risk", "risk_any"])
    if fail_on == "risk_any" and fail_above is None:
        raise SetupError("--fail-on needs a threshold: add --fail-above RISK", "bad-option")
    if view and output == "-":
        raise SetupError("--view and -o - would both write to standard output", "bad-option")
    has_llm = bool(scoring.keys() & {"splitter", "judge", "llm"})
    if (api or header) and not has_llm:
        raise SetupError("--api and --header need --splitter, --judge or --generator", "bad-option")
    if has_llm:
        from samesay._llm import report_usage, storing

        scoring = storing(scoring)
    is_viewed = view or (output is None and sys.stdout.isatty())
    destination = Destination(output, overwrite, _show if is_viewed else None)
    checker = for_resuming(Checker(**scoring), destination)
    if fail_on == "risk_any" and checker.options.recipe == 1:
        raise SetupError(
            "--fail-on risk_any needs recipe 2, and this run uses recipe 1, which has no risk_any "
            "(a policy, weights file or unfinished run of release 0.1.0 selects it too): use "
            "--fail-on risk",
            "bad-option",
        )
    source = Source(
        files, parse_columns(column), group_by, checker.limits, encoding, rows_path=rows_path
    )
    summary = Summary(fail_above, fail_on)
    score_files(checker, source, destination, _engine(engine, checker, files), summary)
    if has_llm:
        report_usage(scoring.values())
    if summary.above or summary.failed:
        raise typer.Exit(RISK_TOO_HIGH if summary.above else ROWS_FAILED)


def _engine(name: str, checker: "Checker", files: list[str]) -> "Engine":
    if name == "local":
        from samesay._files import can_read_twice
        from samesay._runs.tasks import score_locally

        return lambda tasks, _: score_locally(checker, tasks, is_at_hand=can_read_twice(files))
    if name != "ray":
        raise unknown("engine", name, ["local", "ray"])
    require_extra("ray", "--engine ray", "ray", "pyarrow", "pandas")
    from samesay._runs.ray_engine import score_on_ray

    return partial(score_on_ray, checker)


def _show(row: "SourceRow", result: "Result") -> None:
    from samesay._cli.view import print_result
    from samesay._rows import question_of

    name = row.fields.get("id")
    question = None if result.error else question_of(row.fields)
    print_result(result, title=row.where if name in (None, "") else str(name), question=question)
