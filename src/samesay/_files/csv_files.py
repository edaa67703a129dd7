"""CSV and its kin, whatever the separator."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import islice
from typing import Any

from samesay._errors import RowError
from samesay._files.flat import unguard
from samesay._files.records import Record
from samesay._files.tables import HEADER_WITHIN, Line, filled_lines, find_header, table_records
from samesay._files.text import Text
from samesay._limits import Limits


def csv_records(text: Text, limits: Limits, wanted: Collection[str]) -> Iterator[Record]:
    dialect, _ = find_dialect(text, wanted)
    return table_records(_lines(text, text.lines(limits), dialect, limits), wanted)


def find_dialect(text: Text, wanted: Collection[str]) -> tuple[dict[str, Any], int]:
    """The separator under which the header makes most sense, and how many names it then knows."""
    candidates = []
    for separator in ",;\t|":
        head = ((line, None) for line in io.StringIO(text.head, newline=""))
        lines = _lines(text, head, {"delimiter": separator}, Limits())
        top = list(islice(filled_lines(lines), HEADER_WITHIN))
        position, merit = find_header(top, wanted)
        titles = top[position].cells[1:] if top else ()
        is_spaced = bool(titles) and all(title.startswith(" ") for title in titles)
        candidates.append((merit, {"delimiter": separator, "skipinitialspace": is_spaced}))
    merit, dialect = max(candidates, key=lambda candidate: candidate[0])
    return dialect, merit[0]


def _lines(
    text: Text,
    source: Iterable[tuple[str, RowError | None]],
    dialect: dict[str, Any],
    limits: Limits,
) -> Iterator[Line]:
    csv.field_size_limit(max(csv.field_size_limit(), min(limits.bytes, 2**31 - 1)))
    taken: list[str] = []
    faults: list[RowError] = []

    def feed() -> Iterator[str]:
        for line, fault in source:
            taken.append(line)
            if fault:
                faults.append(fault)
            # The excerpt of an oversized line may leave a quote open.
            yield "\n" if fault and fault.code == "limit" else line

    reader = csv.reader(feed(), strict=True, **dialect)
    while True:
        where = f"{text.name} line {reader.line_num + 1}"
        try:
            cells = [unguard(cell) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            faults.append(_explained(error, len(taken), limits))
        raw = "".join(taken).rstrip("\r\n")
        if fault := next(iter(faults), None) or text.fault(raw, limits):
            yield Line([raw], where, fault)
        elif not re.fullmatch(r'"?sep=."?', raw):  # Excel's hint, which is no header.
            yield Line(cells, where)
        taken.clear()
        faults.clear()


def _explained(error: csv.Error, lines: int, limits: Limits) -> RowError:
    if "field limit" in str(error):
        cause = f"a cell is past the limit of {limits.bytes:,} bytes"
        return RowError(f"{cause}: raise it with --limit bytes=N", "limit")
    span = f" in this line or the next {lines - 1}" if lines > 1 else ""
    return RowError(f"a quote is left open, or is not doubled within its cell{span} ({error})")
