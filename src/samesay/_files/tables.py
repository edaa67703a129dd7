"""Rows under a header that is somewhere near the top: CSV with any separator, and worksheets."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files.cells import unescape_formula
from samesay._files.columns import is_known, normal_name
from samesay._files.records import Record, unreadable
from samesay._files.text import Text
from samesay._limits import Limits

HEADER_WITHIN = 30


@dataclass
class Line:
    """A row of cells. If it has an `error`, `cells` holds what was read of it."""

    cells: Sequence[Any]
    where: str
    error: RowError | None = None


def find_header(lines: Sequence[Line], wanted: Collection[str]) -> tuple[int, tuple[int, int]]:
    """The header's position among the first lines, and its score: names known, cells filled."""
    scores = [_header_score(line, wanted) for line in lines] or [(0, 0)]
    best = max(scores)
    if not best[0]:
        # With no name to go by, a title is what has fewer cells than the rows below it.
        usual = Counter(filled for _, filled in scores).most_common(1)[0][0]
        best = next(score for score in scores if score[1] >= usual)
    return scores.index(best), best


def filled_lines(lines: Iterable[Line]) -> Iterator[Line]:
    return (line for line in lines if line.error or any(map(_is_filled, line.cells)))


def table_records(lines: Iterable[Line], wanted: Collection[str]) -> Iterator[Record]:
    lines = filled_lines(lines)
    top = list(islice(lines, HEADER_WITHIN))
    if not top:
        return
    position, _ = find_header(top, wanted)
    for line in top[: position + 1]:
        # This may be the true header, which must not be passed over as a title.
        if line.error and line.error.code == "bad-encoding":
            raise SetupError(f"{line.where}: {line.error}", "bad-file")
    header = top[position].cells
    names = _names(header)
    for line in chain(top[position + 1 :], lines):
        if line.error:
            yield unreadable(
                line.cells[0] if len(line.cells) == 1 else line.cells, line.where, line.error
            )
        elif any(map(_is_filled, line.cells[len(names) :])):
            cause = f"the row has {len(line.cells)} cells for {len(names)} columns"
            error = RowError(f"{cause}: a cell that holds the separator needs quotes")
            yield unreadable(line.cells, line.where, error)
        elif not _repeats(line.cells, header):
            cells = zip_longest(header, names, line.cells[: len(names)], fillvalue="")
            values = {name: cell for title, name, cell in cells if _is_filled(title) or cell != ""}
            yield Record(values, line.where, in_cells=True)


def _repeats(cells: Sequence[Any], header: Sequence[Any]) -> bool:
    """The header comes again where files were joined, with whatever opened the second file."""
    return cells[1:] == header[1:] and normal_name(str(cells[0])) == normal_name(str(header[0]))


def _header_score(line: Line, wanted: Collection[str]) -> tuple[int, int]:
    if line.error:
        return 0, 0
    titles = {cell for cell in line.cells if isinstance(cell, str) and len(cell) < 100}
    known = sum(is_known(title) or normal_name(title) in wanted for title in titles)
    filled = sum(map(_is_filled, line.cells))
    # A lone cell reading "Answers" is more likely a title than a header.
    return (known if filled > 1 else 0), filled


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


def _is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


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
        position, score = find_header(top, wanted)
        titles = top[position].cells[1:] if top else ()
        is_spaced = bool(titles) and all(title.startswith(" ") for title in titles)
        candidates.append((score, {"delimiter": separator, "skipinitialspace": is_spaced}))
    score, dialect = max(candidates, key=lambda candidate: candidate[0])
    return dialect, score[0]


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
            cells = [unescape_formula(cell) for cell in next(reader)]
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
