"""Rows under a header: CSV with any separator, and worksheets."""

import csv
import io
import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple

from samesay._errors import RowError, SetupError
from samesay._files.cells import REST, unescape_formula
from samesay._files.columns import normal_name
from samesay._files.header import (
    HEADER_WITHIN,
    Header,
    find_header,
    is_filled,
    is_heading,
    is_spaced,
)
from samesay._files.prompts import are_requests
from samesay._files.records import Record, unreadable
from samesay._files.text import FENCE, Text
from samesay._limits import Limits

_EXCELS_HINT = re.compile(r'"?sep=."?')


@dataclass
class Line:
    """A row of cells. If it has an `error`, `cells` holds what was read of it.

    `text` is the line of a CSV file. A worksheet has none, since no separator can shift its cells.
    """

    cells: Sequence[Any]
    where: str
    error: RowError | None = None
    text: str | None = None

    @property
    def whole(self) -> "Line":
        """In a table of one column, the commas of a sentence separate nothing."""
        if self.text is None or not is_spaced(self.cells):
            return self
        return Line([unescape_formula(self.text)], self.where, text=self.text)


class Dialect(NamedTuple):
    """`is_table` tells a table from a plain list, where the file's name does not."""

    separator: str
    is_spaced: bool = False
    is_table: bool = False


def filled_lines(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if line.error or any(map(is_filled, line.cells)))


def header_of(top: Sequence[Line], wanted: Collection[str]) -> Header:
    return find_header([() if line.error else line.cells for line in top], wanted)


def table_records(
    lines: Iterable[Line], wanted: Collection[str], log: logging.Logger
) -> Iterator[Record]:
    lines = filled_lines(lines)
    top = list(islice(lines, HEADER_WITHIN))
    if not top:
        return
    found = header_of(top, wanted)
    if not found.known and _is_list_of_prompts(top):
        log.info(f"{top[0].where} is no header: each row is read as a prompt")
        yield from _records(["prompt"], chain(top, lines))
        return
    header = top[found.position].whole if found.is_lone else top[found.position]
    for line in top[: found.position + 1]:
        # This may be the true header, which must not be passed over as a title.
        if line.error and (line is header or line.error.code == "bad-encoding"):
            raise SetupError(f"{line.where}: {line.error}", "bad-file")
    if found.position:
        log.info(f"{header.where} is the header: what stands above it is left out")
    yield from _records(header.cells, chain(top[found.position + 1 :], lines))


def _is_list_of_prompts(top: Sequence[Line]) -> bool:
    rows = [line.whole.cells for line in top]
    if 2 * sum(len(cells) > 1 for cells in rows) >= len(rows) or len(rows[0]) > 1:
        return False
    texts = [str(cells[0]) for cells in rows]
    return are_requests(texts) and (" " in texts[0].strip() or are_requests(texts[:1]))


def _records(header: Sequence[Any], lines: Iterable[Line]) -> Iterator[Record]:
    names, is_scored = _names(header), REST in header
    for line in (line.whole for line in lines) if len(header) == 1 else lines:
        cells = line.cells
        if is_scored and line.text is None:
            # Our CSV, saved as a workbook, still has the apostrophes that guard against formulas.
            cells = [unescape_formula(cell) if isinstance(cell, str) else cell for cell in cells]
        if line.error:
            yield unreadable(cells[0] if len(cells) == 1 else cells, line.where, line.error)
        elif line.text is not None and any(map(is_filled, cells[len(header) :])):
            cause = f"the row has {len(cells)} cells for {len(header)} columns"
            error = RowError(f"{cause}: a cell that holds the separator needs quotes")
            yield unreadable(cells, line.where, error)
        elif not _repeats(cells, header):
            if len(cells) > len(names):
                names = _names([*header, *[""] * (len(cells) - len(header))])
            columns = zip(zip_longest(header, cells, fillvalue=""), names, strict=False)
            values = {
                name: cell for (title, cell), name in columns if is_filled(title) or cell != ""
            }
            yield Record(values, line.where, in_cells=True)


def _repeats(cells: Sequence[Any], header: Sequence[Any]) -> bool:
    """The header comes again where files were joined, with whatever opened the second file."""
    return cells[1:] == header[1:] and normal_name(str(cells[0])) == normal_name(str(header[0]))


def _names(header: Sequence[Any]) -> list[str]:
    """As in pandas, a repeated name becomes `name.1`."""
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(header, 1):
        name = title = str(cell).strip() or f"column {position}"
        while name in names:
            repeats[title] += 1
            name = f"{title}.{repeats[title]}"
        names[name] = None
    return list(names)


def csv_records(
    text: Text, dialect: Dialect, limits: Limits, wanted: Collection[str]
) -> Iterator[Record]:
    return table_records(_lines(text, text.lines(limits), dialect, limits), wanted, text.log)


def find_dialect(text: Text, wanted: Collection[str]) -> Dialect:
    """The separator under which the earliest line is a header, with rows that fit it."""

    def top_lines(dialect: Dialect) -> list[Line]:
        head = ((line, None) for line in io.StringIO(text.head, newline=""))
        return list(islice(filled_lines(_lines(text, head, dialect, Limits())), HEADER_WITHIN))

    ranked = []
    for dialect in map(Dialect, ",;\t|"):
        top = top_lines(dialect)
        header = header_of(top, wanted)
        if not header.is_lone and is_spaced(top[header.position].cells):
            dialect = dialect._replace(is_spaced=True)
            top = top_lines(dialect)
            header = header_of(top, wanted)
        fits = _fits(header, top)
        rank = (fits, -header.position * fits, header.known, header.width)
        is_table = fits or _is_one_column(header, top, text.name)
        ranked.append((rank, dialect._replace(is_table=is_table)))
    return max(ranked, key=lambda pair: pair[0])[1]


def _is_one_column(header: Header, top: Sequence[Line], name: str) -> bool:
    """Under a heading, a .txt file is a plain list unless it quotes its lines as CSV does."""
    if header.position or not header.is_lone or any(line.error for line in top):
        return False
    is_quoted = any((line.text or "").startswith('"') for line in top)
    is_plain_text = name.lower().endswith(".txt") and not is_quoted
    return header.is_wanted or (is_heading(header.first) and not is_plain_text)


def _fits(header: Header, top: Sequence[Line]) -> bool:
    """Whether the header has a known name, and the rows below have the same separator."""
    if not header.known or len(top[header.position].cells) < 2:
        return False
    rows = [line.whole for line in top[header.position + 1 :] if not line.error]
    if not header.position and (header.known > 1 or not rows):
        return True
    return 2 * sum(len(line.cells) > 1 for line in rows) >= max(1, len(rows))


def _lines(
    text: Text,
    source: Iterable[tuple[str, RowError | None]],
    dialect: Dialect,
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

    reader = csv.reader(
        feed(), strict=True, delimiter=dialect.separator, skipinitialspace=dialect.is_spaced
    )
    while True:
        where = f"{text.name} line {reader.line_num + 1}"
        try:
            cells = [unescape_formula(cell) for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            faults.append(_explained(error, len(taken), limits))
        raw = "".join(taken).rstrip("\r\n")
        if fault := next(iter(faults), None) or text.fault(raw, limits):
            yield Line([raw], where, fault)
        elif not _EXCELS_HINT.fullmatch(raw) and not FENCE.fullmatch(raw):
            yield Line(cells, where, text=raw)
        taken.clear()
        faults.clear()


def _explained(error: csv.Error, lines: int, limits: Limits) -> RowError:
    if "field limit" in str(error):
        cause = f"a cell is past the limit of {limits.bytes:,} bytes"
        return RowError(f"{cause}: raise it with --limit bytes=N", "limit")
    span = f" in this line or the next {lines - 1}" if lines > 1 else ""
    return RowError(f"a quote is left open, or is not doubled within its cell{span} ({error})")
