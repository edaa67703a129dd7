"""Turns the lines of a known layout into records under samesay's names."""

from collections.abc import Callable, Iterator
from typing import Any

from samesay._errors import RowError
from samesay._files.grouping import DiskGroups
from samesay._files.layouts import LAYOUTS, Layout, find_layout
from samesay._files.records import Record

Values = dict[str, Any]
# A record to map, and what the output keeps of it.
Read = tuple[Record, Values]


class LayoutReader:
    def __init__(self, note: Callable[[str], None]) -> None:
        self._note, self._groups = note, DiskGroups()
        self._seen: set[tuple[int, bytes]] = set()

    def read(self, record: Record, file: int) -> Iterator[Read]:
        """A line that is in no layout passes through. One that is joined to others waits."""
        layout = None if record.error else find_layout(record.values)
        if layout is None:
            yield record, record.values
            return
        self._note(f"read as {layout.name}")
        if layout.first_of:
            if (key := (file, layout.first_of(record.values))) in self._seen:
                self._note("a document has several lines, and its first is read")
                return
            self._seen.add(key)
        if layout.joined_by is None:
            yield from self._rows(layout, [record.values], record.where)
            return
        scope = layout.name if layout.across_files else file
        item = [LAYOUTS.index(layout), record.values, record.where]
        self._groups.add([scope, record.values[layout.joined_by]], item)

    def joined(self) -> Iterator[Read]:
        for items in self._groups:
            lines = [values for _, values, _ in items]
            yield from self._rows(LAYOUTS[items[0][0]], lines, items[-1][2])

    def close(self) -> None:
        self._groups.close()

    def _rows(self, layout: Layout, lines: list[Values], where: str) -> Iterator[Read]:
        try:
            rows = layout.rows(lines)
        except (RowError, LookupError, TypeError, ValueError, AttributeError) as error:
            if not isinstance(error, RowError):
                cause = f"{type(error).__name__}: {error}"
                error = RowError(f"the line looks like {layout.name}, but differs ({cause})")
            whole = lines[0] if layout.keeps_line else {"raw": lines}
            if layout.joined_by:
                whole = {"id": lines[0][layout.joined_by], **whole}
            yield Record(whole, where, error), whole
            return
        for fields in rows:
            original = lines[0] if layout.keeps_line else fields
            yield Record({**original, **fields}, where), original
