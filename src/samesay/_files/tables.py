"""What CSV files and worksheets share: a header somewhere near the top, and rows under it."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._files.names import is_known, normal
from samesay._files.records import Record, unreadable

HEADER_WITHIN = 30


@dataclass
class Line:
    """A row of cells. If it has an `error`, `cells` holds what was read of it."""

    cells: Sequence[Any]
    where: str
    error: RowError | None = None


def find_header(lines: Sequence[Line], wanted: Collection[str]) -> tuple[int, tuple[int, int]]:
    """The header's position among the first lines, and its merit: names known, cells filled."""
    merits = [_merit(line, wanted) for line in lines] or [(0, 0)]
    best = max(merits)
    if not best[0]:
        # With no name to go by, a title is what has fewer cells than the rows below it.
        usual = Counter(filled for _, filled in merits).most_common(1)[0][0]
        best = next(merit for merit in merits if merit[1] >= usual)
    return merits.index(best), best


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
    return cells[1:] == header[1:] and normal(str(cells[0])) == normal(str(header[0]))


def _merit(line: Line, wanted: Collection[str]) -> tuple[int, int]:
    if line.error:
        return 0, 0
    titles = {cell for cell in line.cells if isinstance(cell, str) and len(cell) < 100}
    known = sum(is_known(title) or normal(title) in wanted for title in titles)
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
