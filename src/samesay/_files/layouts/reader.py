"""Turns the lines of a known layout into records under samesay's names."""

from collections.abc import Callable, Iterator

from samesay._errors import RowError
from samesay._files.grouping import DiskGroups
from samesay._files.layouts import LAYOUTS, TRACES, Layout, find_layout
from samesay._files.layouts.exchanges import Values
from samesay._files.layouts.traces import spans_inside
from samesay._files.records import Record

# A record to map, and what the output keeps of it.
Read = tuple[Record, Values]

_MISREAD = (RowError, LookupError, TypeError, ValueError, AttributeError, RecursionError)


class LayoutReader:
    """`names_response` is whether --column does. A frame's rows must `keep_places`."""

    def __init__(
        self, note: Callable[[str], None], names_response: bool, keeps_places: bool
    ) -> None:
        self._note, self._names_response, self._keeps_places = note, names_response, keeps_places
        self._groups, self._seen = DiskGroups(), set[tuple[int, bytes]]()
        self._other_spans = 0

    def read(self, record: Record, file: int) -> Iterator[Read]:
        """A line that is in no layout passes through. One that is joined to others waits."""
        is_whole = record.error or self._keeps_places or "samesay" in record.values
        if is_whole or (spans := spans_inside(record.values)) is None:
            layout = None if record.error else find_layout(record.values, self._names_response)
            yield from self._line(layout, record, file)
            return
        for span in spans:
            layout = None if self._names_response else TRACES
            yield from self._line(layout, Record(span, record.where), file)

    def joined(self) -> Iterator[Read]:
        for items in self._groups:
            lines = [values for _, values, _ in items]
            layout = LAYOUTS[items[0][0]]
            where = items[0 if layout.sifts else -1][2]
            yield from self._rows(layout, lines, where)
        if self._other_spans:
            self._note(
                f"spans left out, as no call of a model or a repeat of one: {self._other_spans:,} "
                "(--column response=NAME reads every span)"
            )

    def close(self) -> None:
        self._groups.close()

    def _line(self, layout: Layout | None, record: Record, file: int) -> Iterator[Read]:
        line = record.values
        if layout is None:
            yield record, line
            return
        self._note(f"read as {layout.name}")
        if layout.notice and (notice := layout.notice(line)):
            self._note(notice)
        if layout.first_of and not (self._keeps_places and "samesay" not in line):
            if (key := (file, layout.first_of(line))) in self._seen:
                self._note("a document has several lines, and its first is read")
                return
            self._seen.add(key)
        try:
            line = layout.trimmed(line)
        except _MISREAD as error:
            yield _failed(layout, [line], record.where, error)
            return
        name = layout.joined_by(line) if layout.joined_by else None
        if name is None or (layout.sifts and self._keeps_places):
            yield from self._rows(layout, [line], record.where)
        else:
            scope = layout.name if layout.across_files else file
            self._groups.add([scope, name], [LAYOUTS.index(layout), line, record.where])

    def _rows(self, layout: Layout, lines: list[Values], where: str) -> Iterator[Read]:
        try:
            rows = layout.rows(lines)
        except _MISREAD as error:
            yield _failed(layout, lines, where, error)
            return
        if layout.sifts:
            rows = rows or [{"response": None}] * self._keeps_places
            self._other_spans += len(lines) - len(rows)
        for row in rows:
            fields, fault = row if isinstance(row, tuple) else (row, None)
            original = lines[0] if layout.keeps_line else fields
            yield Record({**original, **fields}, where, fault), original


def _failed(layout: Layout, lines: list[Values], where: str, error: Exception) -> Read:
    if not isinstance(error, RowError):
        cause = f"{type(error).__name__}: {error}"
        error = RowError(f"the line looks like {layout.name}, but differs ({cause})")
    whole = lines[0] if layout.keeps_line else {"raw": lines}
    if layout.joined_by:
        whole = {"id": layout.joined_by(lines[0]), **whole}
    return Record(whole, where, error), whole
