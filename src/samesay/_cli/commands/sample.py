"""`samesay sample`."""

import sys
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
    Template,
    parse_columns,
    parse_limits,
)
from samesay._cli.llm_flags import Store, System, make_sampling, with_llm_flags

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
) -> None:
    """Top each row up to N samples, and draw a response where it has none."""
    from samesay._files import SourceRow, input_files, is_earlier_output, open_writer, read_rows
    from samesay._files.reading import can_read_twice
    from samesay._limits import Limits
    from samesay._llm import report_usage
    from samesay._runs.progress import Progress
    from samesay._runs.sampling import TopUpPlanner, add_system, estimate, sample_rows

    sampling = make_sampling(llm, store)
    limits = Limits.raised(parse_limits(limit))
    inputs, columns = input_files(files), parse_columns(column)
    is_table = all(name.lower().removesuffix(".gz").endswith(_TABLES) for name in inputs)
    planner = TopUpPlanner(sampling, n, limits, is_table)

    def rows(quiet: bool = True) -> Iterator[SourceRow]:
        read = read_rows(
            inputs,
            columns=columns,
            group_by=group_by,
            template=template,
            encoding=encoding,
            limits=limits,
            quiet=quiet,
        )
        return add_system(read, system)

    if dry_run:
        print(estimate(rows(quiet=False), planner))
        return
    # Replacing an earlier run's output loses nothing only while its replies are in the store.
    names = [model.name for model in sampling.models]
    is_rerun = store and is_earlier_output(output, inputs, rows, models=names)
    has_bar = output not in (None, "-") or not sys.stdout.isatty()
    progress = Progress("sampling", rows if can_read_twice(inputs) else None, has_bar=has_bar)
    try:
        with open_writer(output, inputs=inputs, overwrite=overwrite or is_rerun) as writer:
            failed = sample_rows(rows(quiet=False), planner, writer.write, progress)
    finally:
        report_usage(sampling.models)
    if failed:
        raise typer.Exit(1)
