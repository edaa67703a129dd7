"""Scored rows from wherever a caller has them: paths, a data frame or any iterable."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from samesay._errors import RowError, SetupError, unknown
from samesay._files import frame_rows, input_files, read_scored
from samesay._results import Result
from samesay._rows import is_frame


@dataclass(frozen=True)
class ScoredRow:
    """A row as read. `fault` says why it could not be."""

    fields: Any
    where: str
    file: str = ""
    fault: str | None = None

    def result(self) -> Result:
        """What the `samesay` key holds, as stored or as a `Result`. A RowError says why not."""
        if self.fault:
            raise RowError(self.fault)
        if not isinstance(self.fields, Mapping):
            raise RowError(f"a row must be an object, not {type(self.fields).__name__}")
        stored = self.fields.get("samesay")
        return stored if isinstance(stored, Result) else Result.from_row(self.fields)


def scored_rows(
    rows: Any, encoding: str | None = None, rows_path: str | None = None
) -> Iterator[ScoredRow]:
    paths = rows if isinstance(rows, list | tuple) and rows else [rows]
    if all(isinstance(path, str | os.PathLike) for path in paths):
        for path in dict.fromkeys(input_files(paths)):
            for row in read_scored([path], encoding, rows_path):
                yield ScoredRow(
                    row.fields, row.where, path, row.error.message if row.error else None
                )
        return
    if is_frame(rows):
        rows = frame_rows(rows)
    if isinstance(rows, Mapping) or not isinstance(rows, Iterable):
        message = f"give scored rows, a data frame or paths, not {type(rows).__name__}"
        raise SetupError(message, "bad-option")
    for number, fields in enumerate(rows, 1):
        yield fields if isinstance(fields, ScoredRow) else ScoredRow(fields, f"row {number}")


def scored_methods(given: str | Iterable[str], known: Collection[str]) -> list[str]:
    """The names in a list, or in a text with commas. Each must be `known`."""
    names = [str(name).strip() for name in (given.split(",") if isinstance(given, str) else given)]
    for name in names:
        if name not in known:
            raise unknown("scored method", name, known)
    return names
