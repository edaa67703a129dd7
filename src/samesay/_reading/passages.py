"""A document of the context as passages: sentences, table cells and the fields of records."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from samesay._errors import RowError
from samesay._lazy import regex
from samesay._limits import Limits
from samesay._reading.blocks import Block, parse_blocks, split_lines
from samesay._reading.data import Datum, delimited_rows, find_data, string_at
from samesay._reading.hours import Hours, Week, day_of, hours_of, written_week
from samesay._reading.inline import Plain
from samesay._reading.outline import Node, arrange, content_of
from samesay._reading.sentences import sentence_ranges
from samesay._reading.spans import Span

State = Literal["yes", "no", "unknown", "value"]

_STATES: dict[str, State] = {
    **dict.fromkeys(("true", "yes", "✅", "✔", "✓"), "yes"),
    **dict.fromkeys(("false", "no", "❌", "✗", "✘"), "no"),
    **dict.fromkeys(("null", "none", "nan", "unknown", "n/a", "", "-", "–", "—", "?"), "unknown"),
}
_KEY_BREAK = regex(r"[_\s]+|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[a-z]{3})(?=[A-Z])")
_NAMING_KEY = regex(r"(\w+ )?(name|title|label|id|sku|number)")
_POINTS_BACK = regex(
    r"(?:\W*\w+,? ){0,2}?\W*(?:he|she|it|they|his|her|its|their|this|these|that)\b", re.IGNORECASE
)
_LINE = regex(r"\S[^\n]*+")
_LONGEST = 500
_LONGEST_TITLE = 80
_LONGEST_VALUE = 160
_MOST_TITLES = 3


@dataclass(frozen=True)
class Field:
    """A named value. `group` is the key above it, and `record` names what it describes."""

    key: str
    state: State
    group: str = ""
    record: str = ""
    week: Week | None = field(default=None, compare=False)


@dataclass(unsafe_hash=True)
class Passage(Span):
    start: int
    end: int
    field: Field | None = None


def read_passages(text: str) -> list[Passage]:
    passages: list[Passage] = []
    position = 0
    for datum in find_data(text):
        passages += _prose(text, position, datum.start)
        passages += _Records(text).passages(datum, (), "")
        position = datum.end
    return [*passages, *_prose(text, position, len(text))]


def key_words(key: str) -> str:
    return " ".join(_KEY_BREAK.split(key[:_LONGEST_TITLE])).strip().lower()


def _prose(text: str, start: int, end: int) -> Iterator[Passage]:
    source = text[start:end]
    if not any(map(str.isalnum, source)):
        return
    if rows := delimited_rows(text, start, end):
        yield from _of_rows(rows)
        return
    try:
        blocks = parse_blocks(source, Limits.depth)
    except RowError:
        # Brackets nested past all use are still text.
        blocks = [Block("text", 0, len(source), 0, len(source))]
    nodes = [Node(block, content_of(source, block)) for block in blocks]
    arrange(nodes)
    # The first cell of a row heads the others.
    row_names = {node.parent for node in nodes if node.block.kind == "cell" and node.title}
    for node in nodes:
        if node in row_names and len(node.plain.text) <= _LONGEST_TITLE:
            continue
        for passage in _of_node(source, node):
            yield replace(passage, start=passage.start + start, end=passage.end + start)


def _of_node(source: str, node: Node) -> Iterator[Passage]:
    block = node.block
    titles = [above.plain.text.strip(" :") for above in node.ancestors()][:_MOST_TITLES]
    heading = ", ".join(title for title in titles[::-1] if 0 < len(title) <= _LONGEST_TITLE)
    if block.kind == "code":
        for line in split_lines(source, block.start, block.end):
            span = range(line.start, line.end)
            yield from _sentences(Plain(line.text, span, range(span.start + 1, span.stop + 1)), "")
    elif block.kind == "cell" and node.title and len(node.plain.text) <= _LONGEST_VALUE:
        yield _cell(node.title, Span(node.plain.text, block.start, block.end, heading), titles[0])
    elif block.kind != "header":
        yield from _sentences(node.plain, ", ".join(filter(None, [heading, node.title])))


def _of_rows(rows: Sequence[Sequence[Span]]) -> Iterator[Passage]:
    header, *body = rows
    for row in body:
        name = row[0].text[:_LONGEST_TITLE]
        yield _cell(header[0].text, row[0], name)
        for column, cell in zip(header[1:], row[1:], strict=True):
            yield _cell(column.text, replace(cell, heading=name), name)


def _cell(column: str, cell: Span, record: str) -> Passage:
    key, state = key_words(column), _STATES.get(cell.text.lower(), "value")
    said = f"{key}: {cell.text if state == 'value' else state}"
    named = Field(key, state, "", record[:_LONGEST_TITLE])
    return Passage(said, cell.start or 0, cell.end or 0, cell.heading, field=named)


def _sentences(plain: Plain, heading: str) -> Iterator[Passage]:
    previous = ""
    ranges = sentence_ranges(plain)
    for line in (line for own in ranges for line in _LINE.finditer(plain.text, *own)):
        for start, end in _pieces(plain.text, *line.span()):
            said = " ".join(plain.text[start:end].split())
            if any(map(str.isalnum, said)):
                before = previous if _POINTS_BACK.match(said[:60]) else ""
                yield Passage(said, plain.starts[start], plain.ends[end - 1], heading, before)
                previous = said


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Text without stops is cut, so that every passage fits the judge."""
    while end - start > _LONGEST:
        window = start + _LONGEST // 2, start + _LONGEST
        cuts = (text.rfind(mark, *window) + 1 for mark in (". ", "; ", ", ", " "))
        cut = next(filter(None, cuts), window[1])
        yield start, cut
        start = cut
    yield start, end


class _Records:
    def __init__(self, text: str) -> None:
        self._text = text

    def passages(self, datum: Datum, path: tuple[str, ...], record: str) -> Iterator[Passage]:
        """`path` holds the keys above the members, since the record was last named."""
        members = datum.members or []
        name, naming = self._name(datum)
        if name:
            path, record = path[-1:] if record else (), name
        heading = ", ".join(filter(None, [record, *path[-2:]]))
        if week := self._week(members):
            named = Field("hours", "value", "", record, week)
            said = f"{path[-1] if path else 'hours'}: {written_week(week)}"
            yield Passage(said, datum.start, datum.end, record, field=named)
            members = [member for member in members if self._day(member) is None]
        # A record's name heads each of its other fields, so it need not be a passage too.
        has_facts = sum(member.members is None for member in members) > 1
        prefixes = Counter(key_words(member.key).partition(" ")[0] for member in members)
        for member in members:
            key = key_words(member.key)
            if member.members is not None and not self._is_short_list(member):
                yield from self.passages(member, (*path, key) if key else path, record)
            elif (value := self._value(member)).startswith(('{"', '[{"', "{'", "[{'")):
                yield from self._quoted(member)
            elif len(value) > _LONGEST_VALUE:
                plain = string_at(self._text, member.value_start, member.end)
                yield from _sentences(
                    plain, ", ".join(filter(None, [record, key]) if key else [heading])
                )
            elif member is naming and key in ("name", "title") and has_facts:
                continue
            else:
                state = _STATES.get(value.lower(), "value")
                # The word "none" denies, where Python's None only leaves open.
                if self._text[member.value_start] in "\"'[" and value == "none":
                    state = "no"
                said = ": ".join(filter(None, [key, value if state == "value" else state]))
                # A first word that several keys share does not tell them apart.
                prefix, _, rest = key.partition(" ")
                own = rest if rest and prefixes[prefix] > 1 else key
                named = Field(own, state, path[-1] if path else "", record)
                above = "" if member is naming else heading
                yield Passage(said, member.start, member.end, above, field=named)

    def _quoted(self, datum: Datum) -> Iterator[Passage]:
        """A tool's result is often JSON inside a string."""
        plain = string_at(self._text, datum.value_start, datum.end)
        for passage in read_passages(plain.text):
            start, end = plain.starts[passage.start], plain.ends[max(passage.end - 1, 0)]
            yield replace(passage, start=start, end=end)

    def _value(self, datum: Datum) -> str:
        if datum.members is not None:
            return ", ".join(map(self._value, datum.members)) or "none"
        if self._text[datum.value_start] in "\"'":
            return " ".join(string_at(self._text, datum.value_start, datum.end).text.split())
        return self._text[datum.value_start : datum.end][:_LONGEST_VALUE]

    def _is_short_list(self, datum: Datum) -> bool:
        members = datum.members or []
        if any(member.members is not None or member.key for member in members):
            return False
        return len(value := self._value(datum)) <= _LONGEST_VALUE and "{" not in value

    def _name(self, datum: Datum) -> tuple[str, Datum | None]:
        """What an object describes: its name or else its id, or else its first short text."""
        names: list[tuple[int, int, str]] = []
        members = datum.members or []
        for place, member in enumerate(members):
            if member.members is None and member.key and member.end - member.start < _LONGEST:
                value, key = self._value(member), key_words(member.key)
                if len(value) > _LONGEST_TITLE or value.lower() in _STATES:
                    continue
                if found := _NAMING_KEY.fullmatch(key):
                    is_id = found[2] in ("id", "sku", "number")
                    names.append((is_id, place, f"{found[1] or ''}{value}" if is_id else value))
                elif place == 0 and not datum.key and self._text[member.value_start] in "\"'":
                    names.append((2, place, value))
        if not names:
            return "", None
        _, place, name = min(names)
        return name, members[place]

    def _day(self, member: Datum) -> tuple[int, Hours] | None:
        if (day := day_of(member.key)) is None:
            return None
        parts = [member] if member.members is None else member.members
        if any(part.members is not None for part in parts):
            return None
        hours = hours_of("-".join(map(self._value, parts)))
        return None if hours is None else (day, hours)

    def _week(self, members: Sequence[Datum]) -> Week:
        return dict(filter(None, map(self._day, members)))
