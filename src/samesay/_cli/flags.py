"""The arguments that commands share, and the means to give a command a whole group of flags.

Paths are plain strings, which keep a `-` and the slash that marks an output as a folder.
"""

import inspect
import io
from collections.abc import Callable, Iterable, Sequence
from functools import wraps
from typing import Annotated, Any

import typer

from samesay._errors import SetupError

Command = Callable[..., None]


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
RowsPath = Annotated[
    str | None,
    typer.Option("--rows", metavar="PATH", help="The list of rows inside JSON, as in run.results."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=NAME", help="Read a field from this column."),
]
GroupBy = Annotated[
    str | None,
    typer.Option("--group-by", metavar="NAME", help="Join rows that agree in this column or path."),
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


def parse_limits(settings: Iterable[str] | None) -> dict[str, int]:
    limits = {}
    for setting in settings or ():
        name, _, value = setting.partition("=")
        try:
            limits[name] = int(value)
        except ValueError:
            raise SetupError(f"--limit takes NAME=NUMBER, not {setting!r}", "bad-option") from None
    return limits


def flag(
    name: str, kind: Any, metavar: str | None, help: str, spelling: str = ""
) -> inspect.Parameter:
    """An optional flag, as the parameter that Typer makes it from."""
    spelling = spelling or f"--{name.replace('_', '-')}"
    option = typer.Option(spelling, help=help, metavar=metavar, show_default=False)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def with_flags(
    parameter: str,
    flags: Sequence[inspect.Parameter],
    convert: Callable[[dict[str, Any], dict[str, Any]], object],
) -> Callable[[Command], Command]:
    """Replace a command's `parameter` by flags.

    It gets what `convert` makes of the flags that were given, and of the other arguments.
    """

    def decorate(command: Command) -> Command:
        parameters: list[inspect.Parameter] = []
        for own in inspect.signature(command).parameters.values():
            parameters += flags if own.name == parameter else [own.replace(kind=own.KEYWORD_ONLY)]

        @wraps(command)
        def flagged(**arguments: Any) -> None:
            given = {p.name: value for p in flags if (value := arguments.pop(p.name)) is not None}
            command(**arguments, **{parameter: convert(given, arguments)})

        flagged.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        flagged.__annotations__ = {p.name: p.annotation for p in parameters}
        return flagged

    return decorate
