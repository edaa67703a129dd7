"""Excel workbooks, with each cell as its sheet shows it."""

import datetime
import logging
import re
import warnings
from collections.abc import Collection, Iterator
from itertools import islice
from typing import IO, Any
from xml.etree.ElementTree import ParseError

import openpyxl
from openpyxl.utils.escape import unescape

from samesay._errors import RowError, SetupError
from samesay._files.records import Record
from samesay._files.tables import HEADER_WITHIN, Line, filled_lines, find_header, table_records


def excel_records(
    stream: IO[bytes], name: str, wanted: Collection[str], log: logging.Logger
) -> Iterator[Record]:
    """The rows of each visible sheet whose header is as good as the best."""
    # openpyxl warns of styles and extensions, which have no bearing on values.
    warnings.filterwarnings("ignore", module="openpyxl")
    try:
        shown, typed = (
            openpyxl.load_workbook(stream, read_only=True, data_only=data_only)
            for data_only in (True, False)
        )

        def lines(title: str) -> Iterator[Line]:
            return filled_lines(_lines(shown[title], typed[title], f"{name} sheet {title!r}"))

        titles = [sheet.title for sheet in shown.worksheets if sheet.sheet_state == "visible"]
        tops = {title: list(islice(lines(title), HEADER_WITHIN)) for title in titles}
        known = {title: find_header(top, wanted)[1][0] for title, top in tops.items() if top}
        for title in known:
            if known[title] == max(known.values()):
                yield from table_records(lines(title), wanted)
            else:
                log.info(f"{name}: the sheet {title!r} is left out, since its columns differ")
    except (KeyError, ValueError, TypeError, ParseError) as error:
        raise SetupError(f"{name} is not a whole Excel workbook: {error}", "bad-file") from None


def _lines(shown: Any, typed: Any, name: str) -> Iterator[Line]:
    # Some programs write a wrong size, at which openpyxl would stop.
    shown.reset_dimensions()
    typed.reset_dimensions()
    for number, (cells, sources) in enumerate(zip(shown.rows, typed.rows, strict=True), 1):
        line = Line([_shown(cell) for cell in cells], f"{name} row {number}")
        for cell, source in zip(cells, sources, strict=True):
            if source.data_type == "f" and cell.value is None and cell.data_type != "str":
                line.cells = ["" if each.value is None else str(each.value) for each in sources]
                line.error = RowError(
                    f"{source.coordinate} is a formula with no saved value: open the file in a "
                    "spreadsheet and save it"
                )
        yield line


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
