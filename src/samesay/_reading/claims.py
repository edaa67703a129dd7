"""Turns the lines and cells of a chat answer into claims that stand alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading import verbs
from samesay._reading.blocks import parse_blocks
from samesay._reading.chatter import PLAIN_ANSWER, Remark, is_title
from samesay._reading.clauses import Split, capitalised, split_carefully, unsplit
from samesay._reading.filler import is_specific, remark_on
from samesay._reading.grammar import is_command, is_headless, is_sentence, is_statement
from samesay._reading.inline import without_emoji
from samesay._reading.language import detect_language
from samesay._reading.outline import (
    BOLD_HEADING_LEVEL,
    PRESENTING,
    Node,
    Statement,
    arrange,
    content_of,
    promote_bold_lines,
    verbatim,
)
from samesay._reading.referents import SureReferents, pointer
from samesay._reading.sentences import masked, sentence_ranges
from samesay._reading.spans import Span
from samesay._reading.titles import (
    LONGEST_TITLE,
    Title,
    Titles,
    heading_path,
    is_generic,
    is_property,
    with_label,
)

_LABEL = regex(r"([^:：!?]{1,80}?\??)(?:(: |：)| [-–—] |—|(?<=\?) )(?=\S)")
_OPENING_BOLD = regex(r"\W{0,4}?\*\*([^*\n]{1,100})\*\*")
_POINTS_AHEAD = regex(
    r"\b(?:here|below|follow(?:s|ing)|these|this|several|some|few|various|many|a number of)\b",
    re.IGNORECASE,
)
_POINTS_BACK = regex(
    r"(?:[^,]{1,40}, )?(?:the (?:two|former|latter|same|other|rest)|each of (?:them|these)|either"
    r"|neither|otherwise|doing so|if (?:so|not)|in (?:that|this) case|that)\b"
    r"|(?:\w+ ){1,3}(?:it|them|this|these)\b",
    re.IGNORECASE,
)
_TAKES_CLAUSE = (" if", " when", " that", " because")
_ASSENT = ("Sure! ", "Certainly! ", "Absolutely! ")
_TICKS = dict.fromkeys("✅✔✓☑", "yes") | dict.fromkeys("❌✗✘✖🚫", "no")
_NO_VALUE = regex(r"[-–—?\s]*|n/a", re.IGNORECASE)
_SHORT_SENTENCE = 12  # words
_SHORT_LINE = 100  # characters
_LONGEST_BEFORE = 600


def outline(source: str, question: str, max_depth: int) -> list[Node]:
    """The answer's blocks, each with its statements."""
    nodes = [Node(block, content_of(source, block)) for block in parse_blocks(source, max_depth)]
    for node in nodes:
        if node.block.kind not in ("code", "math"):
            node.plain = without_emoji(node.plain)
    reader = _Reader(source, question)
    reader.promote_titles(nodes)
    promote_bold_lines(source, nodes, question)
    arrange(nodes)
    reader.read(nodes)
    return nodes


class _Setting(NamedTuple):
    """What surrounds the sentences of one line or cell."""

    above: Sequence[Title]  # nearest first
    start: int = 0  # in the plain text, after any numbering
    body: int = 0  # after the label
    label: str = ""  # for a cell, the name of its property
    subject: str = ""  # of a cell
    row_start: int | None = None  # the span of a row's first claim takes in the row's name
    lead: str = ""  # an unfinished title that the line completes
    is_listed: bool = False


class _Reader:
    def __init__(self, source: str, question: str) -> None:
        self._source = source
        self._titles = Titles(source, question)
        self._referents = SureReferents(source, question)
        # It only tells where sentences end, so plain signs of English will do.
        is_english = ". " not in source or (source.count(" the ") > 2 and " and " in source)
        self._language = "en" if is_english else detect_language(source)
        self._title_of: dict[Node, Title] = {}
        self._bare_values: set[Node] = set()
        self._previous = ""

    def promote_titles(self, nodes: list[Node]) -> None:
        """Lines such as "**Day 1: Kyoto**", or a bare "Ingredients" over a list, are headings."""
        for i, (node, below) in enumerate(pairwise(nodes)):
            block, text = node.block, node.plain.text
            if block.kind != "text" or text.endswith((".", "!", ":", "：")):
                continue
            is_over_list = below.block.kind in ("item", "header") and block.depth == 0
            if (bold := self._bold(node)) and bold.end() == block.end:
                is_answer = i == 0 and ": " in text and is_generic(text.partition(": ")[0])
                is_heading = not is_answer and (is_over_list or self._titles.ordinal_end(text) > 0)
            else:
                is_short = text.count(" ") < 4 and text[-1:].isalpha() and ":" not in text
                is_heading = i > 0 and is_over_list and is_short
            if is_heading:
                block.kind, block.depth = "heading", BOLD_HEADING_LEVEL

    def read(self, nodes: list[Node]) -> None:
        parents = {node.parent for node in nodes}
        for is_table, group in groupby(nodes, lambda node: node.block.kind in ("header", "cell")):
            if is_table:
                self._read_tables(list(group))
            else:
                for node in group:
                    self._read_block(node, node in parents)
        if self._bare_values:
            self._complete_bare_values(nodes)

    def _read_block(self, node: Node, has_children: bool) -> None:
        kind, text = node.block.kind, node.plain.text.strip()
        if not text:
            return
        if kind in ("code", "math"):
            self._add_verbatim(node, text, node.block.start, node.block.end)
        elif kind == "heading" or (kind == "item" and has_children and self._is_bare_title(node)):
            subject = self._read_title(node).subject
            if kind == "heading" and node.parent is None and self._may_be_topic(subject):
                self._referents.introduce(subject)
        else:
            self._read_line(node, has_children)

    def _add_verbatim(self, node: Node, text: str, start: int, end: int) -> None:
        span = Span(text, start, end, heading_path(self._above(node), text))
        node.statements.append(verbatim(text, start, end)._replace(sentence=span, claims=(span,)))

    def _bold(self, node: Node) -> re.Match[str] | None:
        return _OPENING_BOLD.match(self._source, node.block.start, node.block.end)

    def _above(self, node: Node) -> list[Title]:
        titles = (self._title_of.get(above) for above in node.ancestors())
        return [title for title in titles if title and title.heading]

    # Headings and lead-ins.

    def _may_be_topic(self, title: str) -> bool:
        is_like_name = is_title(title) and not title.endswith("s") and not is_property(title)
        return is_like_name or self._titles.is_subject(title)

    def _is_bare_title(self, node: Node) -> bool:
        text = node.plain.text
        if (bold := self._bold(node)) and bold.end() >= node.block.end - 1:
            return True
        is_short = (
            text.count(" ") < (6 if is_title(text) else 3)
            and not text.endswith((".", "。"))
            and "," not in text
        )
        return is_short and not _LABEL.match(text) and not is_statement(text)

    def _read_title(self, node: Node) -> Title:
        """A title is a claim if it holds a value, or is a statement."""
        text, asked = node.plain.text.rstrip(), self._titles.asked
        title = self._titles.read(text)
        said = title.heading
        is_clause = is_statement(said) or (is_command(said) and is_specific(said.lower(), asked))
        asserts = is_clause and not title.is_unfinished
        if (asserts or self._titles.has_value(said)) and remark_on(said, asked).role == "answer":
            start = node.plain.starts[self._titles.ordinal_end(text)]
            self._add_verbatim(node, said, start, node.plain.ends[len(text) - 1])
            title = title._replace(subject="") if asserts else title
            node.safe_title = replace(node.statements[0].whole, text=title.subject)
            if not asserts and (title.is_unfinished or not title.subject):
                self._bare_values.add(node)
        self._title_of[node] = title
        return title

    def _read_lead_in(self, node: Node, label: str) -> None:
        """The last sentence ends in a colon. It stays a claim only if it says something itself."""
        last = node.statements[-1]
        text, is_answer = last.whole.text, last.remark.role == "answer"
        presents = PRESENTING.match(text)
        title = self._titles.read(text if is_answer or presents else "")
        words = len(text.split())
        is_clause = is_sentence(text) and not is_command(text)
        asserts = (
            not (title.is_unfinished or presents)
            and (words > 6 or (words > 3 and (is_clause or is_headless(text))))
            and (is_specific(text, self._titles.asked) or not _POINTS_AHEAD.search(text))
        )
        if is_answer and (asserts or self._titles.has_value(title.heading)):
            spans = [replace(s, text=s.text.rstrip(":：.")) for s in (last.sentence, *last.claims)]
            node.statements[-1] = last._replace(sentence=spans[0], claims=tuple(spans[1:]))
            title = title._replace(subject="") if asserts else title
            if not asserts and len(last.claims) == 1 and (title.is_unfinished or not title.subject):
                self._bare_values.add(node)
            if title.subject and not last.label:
                node.safe_title = replace(last.whole, text=f"{title.subject}:")
        else:
            node.lead = node.statements.pop()
        self._title_of[node] = self._titles.read(label) if label and not title.subject else title

    def _complete_bare_values(self, nodes: list[Node]) -> None:
        """A title such as "1969" can be checked only with the first thing said under it."""
        for node in nodes:
            first = next((s for s in node.statements if s.remark.role == "answer"), None)
            if first and (parent := node.parent) and parent in self._bare_values:
                self._bare_values.remove(parent)
                title, said = parent.statements[-1], first.clauses[0].text
                if self._title_of[parent].is_unfinished:
                    text = f"{title.sentence.text} {self._titles.lowered(said)}"
                else:
                    text = with_label(title.sentence.text, said)
                span = replace(title.sentence, text=text)
                parent.statements[-1] = title._replace(sentence=span, claims=(span,))

    # Lines of prose, and list items.

    def _read_line(self, node: Node, has_children: bool) -> None:
        text, mask = node.plain.text.rstrip(), masked(node.plain)
        is_item, above = node.block.kind == "item", self._above(node)
        start = self._titles.ordinal_end(text)
        if start == len(text) or (text[0].isdigit() and not (above or is_item)):
            start = 0
        written_label, body = self._label(node, mask, start)
        label = "" if is_generic(written_label) else written_label
        safe_label = self._titles.without_values(label)

        parent = self._title_of.get(node.parent or node, Title(""))
        follows_title = bool(
            node.parent and node.block.outer_start - node.parent.block.outer_end < 6
        )
        if label or is_item or follows_title:
            owner = safe_label if label else parent.subject
            self._referents.enter(owner, is_subject=self._titles.is_subject(owner))
        else:
            self._referents.focus("")

        is_led = follows_title or bool(node.parent and node.parent.is_lead_in)
        is_listed = is_item
        if is_led and not is_item and len(text) < _SHORT_LINE:
            is_listed = not text.endswith(".") or parent.is_unfinished or is_headless(text)
        lead = parent.subject if parent.is_unfinished and is_listed else ""
        setting = _Setting(above, start, body, label, lead=lead, is_listed=is_listed)
        node.statements = list(self._statements(node, mask, setting, written_label))
        if not node.statements:
            return
        if safe_label != label:
            node.safe_title = replace(node.statements[0].clauses[0], text=safe_label)
        last = node.statements[-1]
        introduces = node.is_lead_in or has_children or PRESENTING.match(last.said)
        if text.endswith((":", "：")) and introduces:
            if last.remark.role not in ("refusal", "disclaimer"):
                self._read_lead_in(node, label)
        elif has_children:
            name = label or (bold[1] if (bold := self._bold(node)) else "")
            self._title_of[node] = self._titles.read(name) if name else Title(text[:LONGEST_TITLE])

    def _label(self, node: Node, mask: str, start: int) -> tuple[str, int]:
        """The "Opened" of "Opened: 1958" or "**Opened.** In 1958", and where the rest starts."""
        plain, bold = node.plain, self._bold(node)
        is_marked = bold is not None or node.block.kind == "item"
        found = _LABEL.match(mask, start)
        stop = mask.find(". ", start + 3, found.end() if found else start + 60)
        if bold and stop > 0:
            is_run_in = plain.starts[stop - 1] < bold.end() <= plain.ends[stop]
        else:
            is_run_in = is_marked and stop > start + 4 and " " not in mask[start:stop]
        if is_run_in:
            label, end = plain.text[start:stop], stop + 2
        elif found:
            label, end = plain.text[start : found.end(1)], found.end()
            # The more a label is marked as one, the longer it may be.
            if bold and plain.starts[found.end(1) - 1] < bold.end():
                most_words = 9
            elif stop > 0 or (found[2] == "：" and len(label) > 8):
                most_words = 0
            elif is_marked and label.endswith("?"):
                most_words = 9
            else:
                most_words = (0, 3, 5)[is_marked + (found[2] == ": ")]
            if len(label.partition(" (")[0].split()) > most_words:
                return "", start
        else:
            return "", start
        first = label.partition(" ")[0].lower()
        is_clause = is_statement(label) or first in verbs.PRONOUNS or first in ("yes", "no")
        if (is_clause or (is_run_in and is_command(label))) and not is_generic(label):
            return "", start
        return label.strip(), end

    def _statements(
        self, node: Node, mask: str, setting: _Setting, label: str = ""
    ) -> Iterator[Statement]:
        """The sentences after the label. The span of the first takes the label in."""
        plain, text = node.plain, node.plain.text
        is_name = text.count(" ") < _SHORT_SENTENCE and is_title(text) and ". " not in text
        is_name = is_name and not text.startswith(_ASSENT)
        ranges = [(0, len(text.rstrip()))] if is_name else sentence_ranges(plain, self._language)
        ranges = [(max(first, setting.body), last) for first, last in ranges if last > setting.body]
        for number, (first, last) in enumerate(ranges):
            remark = remark_on(text[first:last], self._titles.asked, label)
            if node.block.kind == "cell" and remark.role in ("courtesy", "filler"):
                remark = PLAIN_ANSWER
            begin, end = first + remark.start, last - remark.tail
            said = capitalised(text[begin:end]) if remark.start else text[begin:end]
            split = unsplit(said) if is_name else self._split(said, mask[begin:end], remark)
            opening = plain.starts[setting.start if number == 0 and label else begin]
            if number == 0 and setting.row_start is not None:
                opening = setting.row_start
            clauses = tuple(
                Span(
                    piece.text,
                    plain.starts[begin + piece.start] if piece.start else opening,
                    plain.ends[begin + piece.end - 1],
                )
                for piece in split.pieces
            )
            befores = [self._previous, *(clause.text for clause in clauses)]
            claims = tuple(
                self._claim(node, setting, clause, befores[i], (number, i))
                for i, clause in enumerate(clauses)
            )
            whole, sentence = clauses[0], claims[0]
            prefix = sentence.text[: len(sentence.text) - len(whole.text)]
            if len(clauses) > 1:
                whole = Span(split.whole, whole.start, clauses[-1].end)
                sentence = self._claim(node, setting, whole, self._previous, (number, 0))
            if remark.role == "answer":
                self._previous = sentence.text
            written = Span(text[first:last], plain.starts[first], plain.ends[last - 1])
            person = self._referents.person
            yield Statement(
                written, prefix + said, whole, clauses, remark, sentence, claims, label, person
            )

    def _split(self, text: str, mask: str, remark: Remark) -> Split:
        if remark.role not in ("answer", "aside"):
            return unsplit(text)
        return split_carefully(text, mask, self._referents, self._titles.is_name)

    def _claim(
        self, node: Node, setting: _Setting, clause: Span, before: str, position: tuple[int, int]
    ) -> Span:
        """`position` has the number of the sentence in its line, and of the clause in that."""
        above = setting.above
        if node.block.kind == "cell":
            text = self._cell_text(setting, clause.text)
        else:
            text = self._line_text(setting, clause.text, position)
            above = [Title(setting.label), *above] if setting.label else above
        points_back = text == clause.text and (
            pointer(capitalised(text)) or _POINTS_BACK.match(text)
        )
        before = before[-_LONGEST_BEFORE:] if points_back else ""
        # A sentence that goes without its label now starts the claim.
        if text == clause.text and setting.body and position[0] == 0:
            is_code = any(start == setting.body for start, _ in node.plain.literals)
            text = text if is_code else capitalised(text)
        return Span(text, clause.start, clause.end, heading_path(above, text), before)

    def _line_text(self, setting: _Setting, said: str, position: tuple[int, int]) -> str:
        """The clause with as much of its label and its titles as it needs."""
        is_opening = position[0] == 0
        # A value in the label could be wrong, so only the claim whose span holds it shows it.
        label = setting.label
        if label and any(position):
            label = self._titles.without_values(label)
        if not (label or (setting.is_listed and is_opening)):
            return said
        is_whole = is_sentence(said)
        if setting.lead and is_opening:
            fits = not is_whole or (
                not label and (is_command(said) or setting.lead.endswith(_TAKES_CLAUSE))
            )
            if fits:
                return f"{setting.lead} {self._titles.lowered(with_label(label, said))}"
        if not is_whole:
            return self._titles.label_value(setting.above, label, said)
        return with_label(label, said) if is_opening and self._needs_label(label, said) else said

    def _needs_label(self, label: str, sentence: str) -> bool:
        """A long sentence gives its own context, unless the label is a name or holds a number."""
        has_number = any(map(str.isdigit, label))
        words = verbs.lower_words(label)
        if label.lower() in sentence.lower() or (
            words and not has_number and words <= verbs.lower_words(sentence)
        ):
            return False
        if has_number or pointer(sentence) or self._titles.is_subject(label):
            return True
        is_sure = is_statement(sentence) or is_command(sentence)
        return not is_sure or (sentence.count(" ") < _SHORT_SENTENCE and not is_command(label))

    # Tables.

    def _read_tables(self, nodes: list[Node]) -> None:
        tables: list[list[list[Node]]] = []
        for _, cells in groupby(nodes, lambda node: node.block.outer_start):
            row = list(cells)
            if row[0].block.kind == "header":
                tables.append([row])
            elif tables:
                tables[-1].append(row)
            else:
                tables.append([[], row])
        for header, *rows in tables:
            names = [cell.plain.text[:LONGEST_TITLE] for cell in header]
            keys = [row[0].plain.text[:LONGEST_TITLE] for row in rows]
            by_column = self._titles.has_subjects_in_columns(names, keys)
            key = ""
            for number, row in enumerate(rows, 1):
                # An empty first cell continues the row above, and a bare 1, 2, 3 names nothing.
                key = keys[number - 1] or key
                is_counter = key.rstrip(".") == str(number) and not by_column
                self._read_row(row, "" if is_counter else key, names, by_column)

    def _read_row(self, row: list[Node], key: str, names: list[str], by_column: bool) -> None:
        first, *cells = row
        above = self._above(first)
        second = cells[0].plain.text[:LONGEST_TITLE] if cells else ""
        key = key[self._titles.ordinal_end(key) :] if cells else ""
        safe_key = self._titles.without_values(key)
        # A year beside a figure only tells which figure is meant; beside an event, it dates it.
        has_value = safe_key != key and (safe_key or second[:1].isalpha())
        start = first.block.start if key and first.plain.text else None
        if not by_column and first.plain.text.strip() and (has_value or is_statement(key)):
            title = self._read_title(first)
            key, above = title.subject, [title, *above]
            start = None if first.statements else start
        for cell in cells or row:
            name = names[cell.block.depth] if cell.block.depth < len(names) else ""
            subject, label = (name, key) if by_column else (key, name)
            if not _NO_VALUE.fullmatch(cell.plain.text):
                self._referents.enter()
                setting = _Setting(above, label=label, subject=subject, row_start=start)
                start = None
                cell.statements = list(self._statements(cell, masked(cell.plain), setting))
            if not key and self._titles.is_subject(second):
                key = second

    def _cell_text(self, setting: _Setting, said: str) -> str:
        said = _TICKS.get(said.rstrip("\ufe0f"), said)
        if setting.subject and is_generic(setting.label):
            return self._titles.label_value(setting.above, setting.subject, said)
        if not setting.subject and is_sentence(said):
            return said
        return self._titles.describe(setting.subject, setting.label, said)
