"""`samesay sample`."""

from collections.abc import Iterator
from typing import Annotated, Any

import typer

from samesay._cli.flags import (
    Columns,
    Encoding,
    Files,
    GroupBy,
    Output,
    Overwrite,
    RowsPath,
    Template,
    parse_columns,
    parse_limits,
)
from samesay._cli.llm_flags import Store, System, make_sampling, with_llm_flags
from samesay._cli.tools_flag import Tools, read_tools

_TABLES = (".csv", ".tsv", ".xlsx")


@with_llm_flags(sampling=True)
def sample(
    files: Files,
    llm: dict[str, Any],
    output: Output = None,
    n: Annotated[
        int,
        typer.Option("-n", "--samples", metavar="N", help="The samples that a row should have."),
    ] = 10,
    system: System = None,
    tools: Tools = None,
    template: Template = None,
    column: Columns = None,
    group_by: GroupBy = None,
    limit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=N", help="Raise a limit: samples, bytes or depth."),
    ] = None,
    store: Store = True,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Count the requests and tokens, and send nothing.")
    ] = False,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    rows_path: RowsPath = None,
) -> None:
    """Top each row up to N samples, and draw a response where it has none."""
    from samesay._files import SourceRow, input_files, open_writer
    from samesay._limits import Limits
    from samesay._llm import report_usage
    from samesay._runs.sampling import TopUpPlanner, add_system, estimate, is_rerun, sample_rows
    from samesay._runs.source import Source

    limits = Limits.raised(parse_limits(limit))
    sampling = make_sampling({**llm, "tools": read_tools(tools)}, store, limits.bytes)
    inputs = input_files(files)
    source = Source(inputs, parse_columns(column), group_by, limits, encoding, template, rows_path)
    is_table = all(name.lower().removesuffix(".gz").endswith(_TABLES) for name in inputs)
    planner = TopUpPlanner(sampling, n, limits, is_table)

    def rows(quiet: bool = True) -> Iterator[SourceRow]:
        return add_system(source.rows(quiet=quiet), system)

    if dry_run:
        print(estimate(rows(quiet=False), planner))
        return
    may_replace = overwrite or is_rerun(output, inputs, rows, planner)
    try:
        with open_writer(output, inputs=inputs, overwrite=may_replace) as writer:
            progress = source.progress("sampling", writer)
            failed = sample_rows(rows(quiet=False), planner, writer.write, progress)
    finally:
        report_usage(sampling.models)
    if failed:
        raise typer.Exit(1)
