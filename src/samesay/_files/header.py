"""Finds a table's header. It is the first line, unless that is plainly a title above one."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from samesay._files.columns import is_known, normal_name

HEADER_WITHIN = 30

_HEADINGS = ("prompt", "prompts", "question", "questions", "entity")
_NOT_A_NAME = re.compile(r'^\W*\d|[.?!:？。]$|[{}\n]|":|(\S+\s+){6}')


@dataclass(frozen=True)
class Header:
    """A line, as far as it could name the columns."""

    position: int = 0
    known: int = 0  # names that samesay knows or the user gave. A numbered series is one
    width: int = 0  # up to the last filled cell, since a frame's index has no name
    is_wanted: bool = False
    is_plain: bool = False  # no cell is a number or a sentence
    is_lone: bool = True
    has_rows: bool = False  # most lines below have several cells
    first: str = ""

    @property
    def weight(self) -> int:
        """A lone cell that reads "Answers" is more likely a title than a header."""
        is_title = self.is_lone and not self.is_wanted and self.first.endswith("s")
        return 0 if is_title else self.known


def wanted_names(columns: Mapping[str, str], *others: str | None) -> set[str]:
    """Patterns for the columns that the flags name, whole or as the start of a path."""
    names = [name for given in (*columns.values(), *others) if given for name in given.split(",")]
    names += [*columns.values(), *(name.partition(".")[0] for name in names)]
    return {"*".join(map(normal_name, name.split("*"))) for name in names} - {"", "*"}


def find_header(lines: Sequence[Sequence[object]], wanted: Collection[str]) -> Header:
    """`lines` are the cells of the first filled lines."""
    seen = [_as_header(lines, position, wanted) for position in range(len(lines))]
    header = seen[0] if seen else Header()
    for line in seen[1:]:
        if _are_titles(seen[: line.position], line):
            header = line
    return header


def is_heading(text: str) -> bool:
    """Whether the line names the one column of a list."""
    return len(text) < 20 and normal_name(text) in _HEADINGS and not text.endswith("?")


def is_filled(cell: object) -> bool:
    return not isinstance(cell, str) or bool(cell.strip())


def is_spaced(cells: Sequence[object]) -> bool:
    """A space follows every separator, as it does in a sentence."""
    return len(cells) > 1 and all(str(cell).startswith(" ") for cell in cells[1:])


def _are_titles(above: Sequence[Header], line: Header) -> bool:
    """Whether the lines `above` cannot be the header, and `line` can."""
    is_wider = line.width > max(each.width for each in above)
    if weight := max(each.weight for each in above):
        return is_wider and line.is_plain and line.has_rows and line.weight > weight
    are_lone = all(each.is_lone for each in above)
    if line.is_lone and not is_wider:
        return are_lone and len(above) < 3 and (line.is_wanted or is_heading(line.first))
    if line.known and (is_wider or line.is_wanted):
        is_under_title = are_lone and (_is_name(line.first) or " " in above[0].first)
        return line.is_plain or line.known > 1 or is_under_title
    if is_wider:
        return are_lone and line.is_plain and not any(each.known for each in above)
    # Notes such as "Exported, 1 May" may be as wide as a narrow table.
    could_be_names = any(each.is_plain and not each.is_lone for each in above)
    return line.is_plain and line.known > 1 and not could_be_names


def _as_header(lines: Sequence[Sequence[object]], position: int, wanted: Collection[str]) -> Header:
    cells, below = lines[position], lines[position + 1 :]
    filled = {column: cell for column, cell in enumerate(cells) if is_filled(cell)}
    if not filled:
        return Header(position)
    texts = (cell.strip() for cell in filled.values() if isinstance(cell, str))
    names = [normal_name(text) for text in texts if len(text) < 200 and '":' not in text]
    asked = [name for name in names if any(fnmatchcase(name, each) for each in wanted)]
    known = [name for name in names if name in asked or is_known(name)]
    first = str(filled[min(filled)]).strip()[:200]
    if is_spaced(cells) and _is_sentence(cells, known, below):
        return Header(position, width=1, first=first)
    is_plain, is_lone = all(map(_is_name, filled.values())), len(filled) == 1
    stems = {name.rstrip("_0123456789") for name in known}
    width = 1 if is_lone and not known else max(filled) + 1
    has_rows = 2 * sum(len(row) > 1 for row in below) > len(below)
    return Header(position, len(stems), width, bool(asked), is_plain, is_lone, has_rows, first)


def _is_sentence(
    cells: Sequence[object], known: Sequence[str], below: Sequence[Sequence[object]]
) -> bool:
    """Tells "Compare input, output, and target" from "id, prompt, topic"."""
    parts = [str(cell).strip() for cell in cells]
    opens_with_name = normal_name(parts[0][:200]) in known
    if 2 * len(known) > len(parts):
        has_short_rows = any(0 < len(row) < len(cells) for row in below)
        return has_short_rows and " " in parts[0] and not opens_with_name
    has_phrases = any(" " in part for part in parts)
    return not all(map(_is_name, parts)) or (has_phrases and not opens_with_name)


def _is_name(cell: object) -> bool:
    return isinstance(cell, str) and len(cell) < 100 and not _NOT_A_NAME.search(cell.strip())
