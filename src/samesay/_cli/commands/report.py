"""`samesay report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from samesay._cli.flags import Encoding, Files, Overwrite, RowsPath
from samesay._cli.messages import say
from samesay._errors import SetupError


def report(
    files: Files,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="PAGE.html", help="The page to write.")
    ] = None,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    rows_path: RowsPath = None,
    label_rows: Annotated[
        int, typer.Option(min=1, metavar="N", help="The size of the random sample to label.")
    ] = 300,
    seed: Annotated[int, typer.Option(metavar="N", help="The seed of that sample.")] = 0,
    max_rows: Annotated[
        int, typer.Option(min=1, metavar="N", help="Past this many rows, list only the worst.")
    ] = 10_000,
    max_megabytes: Annotated[
        int, typer.Option(min=1, metavar="N", help="Past this much data, list only the worst.")
    ] = 40,
) -> None:
    """Write one offline page that shows scored rows and lets you label them."""
    from samesay._files import check_output, is_earlier_output, read_scored
    from samesay._files.formats import display_name
    from samesay._report.report import PageSize, Report, page_heading
    from samesay._whole_file import write_whole

    if output is None and sys.stdout.isatty():
        raise SetupError("name the page to write, as in -o report.html", "bad-output")
    page = None if output in (None, "-") else Path(str(output))
    if page is not None and page.suffix.lower() not in ("", ".html", ".htm"):
        raise SetupError(f"a report is a web page: end {page} in .html", "bad-output")
    title = ", ".join(map(display_name, files))
    check_output(output, files, overwrite or is_earlier_output(page, heading=page_heading(title)))
    size = PageSize(rows=max_rows, megabytes=max_megabytes, label_rows=label_rows)
    made = Report(read_scored(files, encoding, rows_path), size, seed)
    if page is None:
        sys.stdout.buffer.write(made.html(title).encode())
        sys.stdout.buffer.flush()
    else:
        write_whole(page, made.html(title))
    say(f"wrote {page or 'a page'}: {made.summary}")
    if made.problems:
        raise typer.Exit(1)
