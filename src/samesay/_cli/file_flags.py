"""The arguments of every command that reads or writes rows.

Paths are plain strings, which keep a `-` and the slash that marks an output as a folder.
"""

import io
from collections.abc import Iterable
from typing import Annotated

import typer

from samesay._errors import SetupError


def _known_encoding(name: str | None) -> str | None:
    try:
        io.TextIOWrapper(io.BytesIO(), name or "utf-8")
    except LookupError:
        message = f"--encoding takes a name such as utf-8, cp1251 or shift_jis, not {name!r}"
        raise SetupError(message, "bad-option") from None
    return name


Files = Annotated[
    list[str],
    typer.Argument(
        metavar="FILE",
        help="JSON Lines, JSON, CSV, Excel, Parquet or a known tool's log. - is standard input.",
        show_default=False,
    ),
]
Output = Annotated[
    str | None,
    typer.Option(
        "--output",
        "-o",
        metavar="OUT",
        help="Write a .jsonl, .json, .csv, .tsv or .parquet file, or a FOLDER/ of parts.",
    ),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Encoding = Annotated[
    str | None,
    typer.Option(
        "--encoding",
        metavar="NAME",
        help="Of text files, such as cp1251. Default: UTF-8, UTF-16 or Windows-1252, as detected.",
        callback=_known_encoding,
    ),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="Read a field from this column."),
]
GroupBy = Annotated[
    str | None,
    typer.Option("--group-by", metavar="NAME", help="Join the rows that agree in this column."),
]
Template = Annotated[
    str | None,
    typer.Option(
        "--template", metavar="TEXT", help="Make prompts from columns: 'Who is {entity}?'"
    ),
]


def parse_columns(settings: Iterable[str] | None) -> dict[str, str]:
    columns = {}
    for setting in settings or ():
        field, equals, name = setting.partition("=")
        if not equals:
            raise SetupError(f"--column takes FIELD=NAME, not {setting!r}", "bad-option")
        columns[field.strip().lower()] = name
    return columns
