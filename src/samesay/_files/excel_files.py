"""Excel workbooks, with each cell as its sheet shows it."""

import datetime
import logging
import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import openpyxl
from openpyxl.cell.read_only import EMPTY_CELL
from openpyxl.utils.escape import unescape

from samesay._errors import RowError, SetupError
from samesay._files.header import HEADER_WITHIN
from samesay._files.records import Record, excerpt, size_of
from samesay._files.tables import Line, filled_lines, header_of, table_records
from samesay._files.text import size_fault
from samesay._limits import Limits


def excel_records(
    stream: IO[bytes], name: str, limits: Limits, wanted: Collection[str], log: logging.Logger
) -> Iterator[Record]:
    """The rows of each visible sheet whose header is as good as the best."""
    # openpyxl warns of styles and extensions, which have no bearing on values.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        shown, typed = (
            openpyxl.load_workbook(stream, read_only=True, data_only=data_only)
            for data_only in (True, False)
        )
        sheets = {}
        for title in (sheet.title for sheet in shown.worksheets if sheet.sheet_state == "visible"):
            where = f"{name} sheet {title!r}"
            lines = filled_lines(_lines(shown[title], typed[title], where, limits))
            if top := list(islice(lines, HEADER_WITHIN)):
                sheets[title] = header_of(top, wanted).known, chain(top, lines)
        most = max((known for known, _ in sheets.values()), default=0)
        for title, (known, rows) in sheets.items():
            if known == most:
                yield from table_records(rows, wanted, log)
            else:
                log.info(f"{name}: the sheet {title!r} is left out, since its columns differ")
    except (KeyError, ValueError, TypeError, ParseError) as error:
        raise SetupError(f"{name} is not a whole Excel workbook: {error}", "bad-file") from None


def _lines(shown: Any, typed: Any, name: str, limits: Limits) -> Iterator[Line]:
    # Some programs write a wrong size, at which openpyxl would stop.
    shown.reset_dimensions()
    typed.reset_dimensions()
    for number, (cells, sources) in enumerate(zip(shown.rows, typed.rows, strict=True), 1):
        # A cell that is only formatted pads its row, perhaps to the last of 16,384 columns.
        filled = [cell for cell in sources if cell is not EMPTY_CELL and cell.value is not None]
        if filled:
            yield _line(cells, filled, f"{name} row {number}", limits)


def _line(cells: Sequence[Any], filled: Sequence[Any], where: str, limits: Limits) -> Line:
    """`filled` are the row's cells that hold something, with formulas in place of their values."""
    saved = [cells[source.column - 1] for source in filled]
    values = [cell.value for cell in saved]
    if fault := size_fault(size_of(values), limits):
        return Line([excerpt(values)], where, fault)
    for cell, source in zip(saved, filled, strict=True):
        if source.data_type == "f" and cell.value is None and cell.data_type != "str":
            error = RowError(
                f"{source.coordinate} is a formula with no saved value: open the file in a "
                "spreadsheet and save it"
            )
            return Line(_spread(filled, (str(each.value) for each in filled)), where, error)
    return Line(_spread(filled, map(_shown, saved)), where)


def _spread(filled: Sequence[Any], values: Iterable[Any]) -> list[Any]:
    row: list[Any] = [""] * filled[-1].column
    for cell, value in zip(filled, values, strict=True):
        row[cell.column - 1] = value
    return row


def _shown(cell: Any) -> Any:
    value = cell.value
    if value is None or isinstance(value, str):
        return unescape(value or "")
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value)
    if isinstance(value, bool):
        return value
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))
    return f"{value * 100:.12g}%" if cell.number_format.endswith("%") else value
