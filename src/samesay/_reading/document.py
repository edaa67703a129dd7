"""Reads a chat answer: each line becomes claims that stand alone."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from samesay._reading import verbs
from samesay._reading.chatter import PLAIN_ANSWER, Remark, is_title
from samesay._reading.clauses import Piece, Split, capitalised, split_sentence
from samesay._reading.dangling import pointer
from samesay._reading.filler import declines, is_specific, remark_on
from samesay._reading.grammar import next_word, parse_sentence
from samesay._reading.inline import without_emoji
from samesay._reading.joints import independent_parts, is_safe_cut
from samesay._reading.language import detect_language
from samesay._reading.markdown import parse_blocks
from samesay._reading.outline import (
    _BOLD_HEADING_LEVEL,
    _PRESENTING,
    Node,
    _arrange,
    _content,
    _promote_bold_lines,
)
from samesay._reading.pronouns import SureReferents
from samesay._reading.reading import _is_phrase, read_with
from samesay._reading.sentences import masked, sentence_ranges
from samesay._reading.spans import Reading, Span
from samesay._reading.statements import Statement, verbatim
from samesay._reading.titles import (
    Titles,
    is_command,
    is_generic,
    is_headless,
    is_property,
    is_statement,
)

_LABEL = re.compile(r"([^:：!?]{1,80}?\??)(?:(: |：)| [-–—] |—|(?<=\?) )(?=\S)")
_OPENING_BOLD = re.compile(r"\W{0,4}?\*\*[^*\n]{1,100}\*\*")
_UNFINISHED = re.compile(
    r"\b(?:includ(?:es?|ed|ing)|are|is|were|was|be|as|to|of|for|by|in|on|with|from|if|when|that"
    r"|because|like|must|should|can|may|will|not|needs?|requires?|involves?|contains?|offers?|has"
    r"|have|means|you|they|it)$"
)
_POINTS_AHEAD = re.compile(
    r"\b(?:here|below|follow(?:s|ing)|these|this|several|some|few|various|many|a number of)\b", re.I
)
_LEANS = re.compile(
    r"(?:[^,]{1,40}, )?(?:the (?:two|former|latter|same|other|rest)|each of (?:them|these)|either"
    r"|neither|otherwise|doing so|if (?:so|not)|in (?:that|this) case)\b|^(?:\w+ ){1,3}(?:it"
    r"|them)\b",
    re.IGNORECASE,
)
_PLURAL_WAS = re.compile(r" [a-z]{2,}[^\Wsui]s (?:was|is) ")
_TICKS = {**dict.fromkeys("✅✔✓☑", "yes"), **dict.fromkeys("❌✗✘✖🚫", "no")}
_NO_VALUE = re.compile(r"[-–—?\s]*|n/a", re.IGNORECASE)
_ASPECTS = verbs.words(
    "aspect attribute category characteristic criteria criterion dimension factor feature field "
    "item measure metric parameter property spec specification topic trait"
)
_LONGEST_TITLE = 200
_MOST_TITLES = 4
_SHORT_SENTENCE = 12


def read_document(text: str, question: str = "", max_depth: int = 64) -> Reading:
    """The `question` tells what "it" stands for, and which names and numbers are no news."""
    if _is_phrase(text.strip()) and declines(text.strip()):
        return Reading("refusal")
    return read_with(outline, text, question, max_depth)


def outline(source: str, question: str, max_depth: int) -> list[Node]:
    nodes = [Node(block, _content(source, block)) for block in parse_blocks(source, max_depth)]
    for node in nodes:
        if node.block.kind not in ("code", "math"):
            node.plain = without_emoji(node.plain)
    reader = _Reader(source, question)
    reader.promote_titles(nodes)
    _promote_bold_lines(source, nodes, question)
    _arrange(nodes)
    reader.read(nodes)
    return nodes


class _Title(NamedTuple):
    """What a heading, a lead-in or a label gives to the lines under it."""

    heading: str
    subject: str  # without anything that could be wrong
    is_unfinished: bool = False


_Place = Callable[[str, str], str]


class _Reader:
    def __init__(self, source: str, question: str) -> None:
        self._source = source
        self._titles = Titles(source, question)
        self._referents = SureReferents(source, question)
        self._language = detect_language(source) if ". " in source else "en"
        self._title_of: dict[Node, _Title] = {}
        self._incomplete: dict[Node, str] = {}
        self._previous = ""

    def promote_titles(self, nodes: list[Node]) -> None:
        """Lines such as "**Day 1: Kyoto**", or a bare "Ingredients" over a list, are headings."""
        for i, (node, below) in enumerate(pairwise(nodes)):
            block, text = node.block, node.plain.text
            if block.kind != "text" or len(text) > 100 or text.endswith((".", "!", ":", "：")):
                continue
            is_over_list = below.block.kind in ("item", "header") and block.depth == 0
            bold = _OPENING_BOLD.match(self._source, block.start, block.end)
            if (
                bold
                and bold.end() == block.end
                and (is_over_list or self._titles.ordinal_end(text))
            ):
                if i or ": " not in text or not is_generic(text.partition(": ")[0]):
                    block.kind, block.depth = "heading", _BOLD_HEADING_LEVEL
            elif (
                i
                and is_over_list
                and text.count(" ") < 4
                and text[-1:].isalpha()
                and ":" not in text
            ):
                block.kind, block.depth = "heading", _BOLD_HEADING_LEVEL

    def read(self, nodes: list[Node]) -> None:
        parents = {node.parent for node in nodes}
        for is_table, group in groupby(nodes, lambda node: node.block.kind in ("header", "cell")):
            if is_table:
                self._read_tables(list(group))
                continue
            for node in group:
                self._read_block(node, node in parents)
        self._complete_titles(nodes)

    def _read_block(self, node: Node, has_children: bool) -> None:
        kind, text = node.block.kind, node.plain.text.strip()
        if not text:
            return
        if kind in ("code", "math"):
            statement = verbatim(text, node.block.start, node.block.end)
            placed = replace(statement.whole, heading=self._heading(self._above(node), text))
            node.statements = [statement._replace(sentence=placed, claims=(placed,))]
        elif kind == "heading" or (kind == "item" and has_children and self._is_bare_title(node)):
            self._read_title(node)
            if kind == "heading" and node.parent is None and self._may_be_topic(node.title):
                self._referents.introduce(node.title)
        else:
            self._read_line(node, has_children)

    def _may_be_topic(self, title: str) -> bool:
        is_name_like = " " in title and not title.endswith("s") and not is_property(title)
        return self._titles.is_subject(title) or (is_name_like and is_title(title))

    def _is_bare_title(self, node: Node) -> bool:
        text = node.plain.text
        bold = _OPENING_BOLD.match(self._source, node.block.start, node.block.end)
        if bold and bold.end() >= node.block.end - 1:
            return True
        is_short = text.count(" ") < 6 and not text.endswith((".", "。")) and "," not in text
        return is_short and not _LABEL.match(text) and not is_statement(text)

    # Headings, lead-ins and labels.

    def _title(self, text: str) -> _Title:
        text = text[self._titles.ordinal_end(text) :].rstrip(":：….! ")
        if presenting := _PRESENTING.match(text):
            text = capitalised(text[presenting.end() :])
        text = re.sub(r",? (?:as follows|the following)$", "", text[-_LONGEST_TITLE:])
        if is_generic(text) or text.lower() in ("him", "her", "it", "them"):
            return _Title("", "")
        subject = capitalised(self._titles.without_values(text))
        if _UNFINISHED.search(text) and text.count(" ") >= 1 + is_property(text):
            return _Title(text, subject, is_unfinished=True)
        is_phrase = subject.count(" ") < 8 and not (is_statement(subject) or is_generic(subject))
        return _Title(text, subject if is_phrase else "")

    def _read_title(self, node: Node) -> None:
        text = node.plain.text.rstrip()
        title = self._title_of[node] = self._title(text)
        node.title = title.subject
        said = title.heading
        rest = self._titles.without_values(said)
        asserts = not title.is_unfinished and (
            is_statement(said)
            or (is_command(said) and is_specific(said.lower(), self._titles.asked))
        )
        if (rest != said or asserts) and remark_on(said, self._titles.asked).role == "answer":
            start = self._titles.ordinal_end(text)
            span = Span(said, node.plain.starts[start], node.plain.ends[len(text) - 1])
            placed = replace(span, heading=self._heading(self._above(node), said))
            node.statements = [
                Statement(span, said, span, (span,), PLAIN_ANSWER, placed, (placed,))
            ]
            if asserts:
                node.title = ""
                self._title_of[node] = title._replace(subject="")
            elif title.is_unfinished or not title.subject:
                self._incomplete[node] = " " if title.is_unfinished else ": "

    def _complete_titles(self, nodes: list[Node]) -> None:
        """A bare "1969" can be checked only together with the first thing said under it."""
        for node in nodes if self._incomplete else ():
            said = [s for s in node.statements if s.remark.role == "answer"]
            if said and node.parent and (joint := self._incomplete.pop(node.parent, "")):
                title, first = node.parent.statements[-1], said[0].clauses[0].text
                first = self._titles.lowered(first) if joint == " " else first
                span = replace(title.sentence, text=title.sentence.text.rstrip(":") + joint + first)
                node.parent.statements[-1] = title._replace(sentence=span, claims=(span,))

    def _above(self, node: Node) -> list[_Title]:
        """Nearest first."""
        titles = (self._title_of.get(above) for above in node.ancestors())
        return [title for title in titles if title and title.heading]

    @staticmethod
    def _heading(above: list[_Title], text: str) -> str:
        text = text.lower()
        missing = [title.heading for title in above if title.heading.lower() not in text]
        return ", ".join(reversed(missing[:_MOST_TITLES]))

    def _subject(self, above: list[_Title]) -> str:
        """The nearest title that names a thing, passing over those such as "Side effects"."""
        for title in above:
            if title.subject and not title.is_unfinished and not is_property(title.subject):
                words = title.subject.lower().split()
                is_topic = words[0] in verbs.SUBORDINATORS or is_command(title.subject)
                name = title.subject.partition(", ")[0]
                if self._titles.is_subject(name):
                    return name
                is_topic = is_topic or words[0].endswith("ing") or words[-1].endswith("s")
                if not is_topic and len(words) < 5:
                    return title.subject
        return ""

    def _labelled(self, above: list[_Title], label: str, value: str) -> str:
        """The value with its label, and with the subject if the label names only a property."""
        describe = self._titles.describe
        above = [title for title in above if title.subject and not title.is_unfinished]
        nearest = above[0].subject if above else ""
        if not label and (" = " in value or ": " in value):
            return value
        if not label:
            label, above = nearest, above[1:]
        elif is_property(nearest) and not is_property(label):
            is_named = self._titles.is_subject(label) and not nearest.endswith("s")
            return describe(label, nearest if is_named else "", value)
        subject = self._subject(above)
        is_owned = is_property(label) or (
            self._titles.is_subject(subject)
            and not self._titles.is_subject(label)
            and label.count(" ") < 3
            and label[1:].islower()
        )
        is_new = subject.lower() not in f"{label} {value}".lower()
        return describe(subject if is_owned and is_new and label else "", label, value)

    # Lines of prose, and list items.

    def _label(self, node: Node, mask: str, start: int) -> tuple[str, int]:
        """The "Opened" of "Opened: 1958", and where the rest starts."""
        plain = node.plain
        bold = _OPENING_BOLD.match(self._source, node.block.start, node.block.end)
        is_marked = bool(bold) or node.block.kind == "item"
        found = _LABEL.match(mask, start)
        if found and found[2] == "：" and not (bold or (is_marked and len(found[1]) < 10)):
            return "", start
        stop = mask.find(". ", start, found.end() if found else start + 60)
        is_run_in = (
            stop > start + 2
            and is_marked
            and (
                plain.ends[stop] >= bold.end() > plain.starts[stop - 1]
                if bold
                else " " not in mask[start:stop] and stop > start + 4
            )
        )
        if is_run_in:
            label, end = plain.text[start:stop], stop + 2
        elif found and (stop < 0 or (bold and plain.starts[stop] < bold.end())):
            label, end = plain.text[start : found.end(1)], found.end()
            is_bold = bold and plain.starts[found.end(1) - 1] < bold.end()
            most = (
                9 if is_bold else 5 if is_marked and found[2] else 3 if is_marked or found[2] else 0
            )
            if label.count(" ") >= most + label.count("(") * 3 or (
                label.endswith("?") and not is_marked
            ):
                return "", start
        else:
            return "", start
        first = label.partition(" ")[0].lower()
        is_clause = is_statement(label) or first in verbs.PRONOUNS or first in ("yes", "no")
        is_step = is_run_in and is_command(label)
        return (
            ("", start)
            if (is_clause or is_step) and not is_generic(label)
            else (label.strip(), end)
        )

    def _read_line(self, node: Node, has_children: bool) -> None:
        text, mask, kind = node.plain.text.rstrip(), masked(node.plain), node.block.kind
        above = self._above(node)
        start = self._titles.ordinal_end(text)
        start = (
            start if start < len(text) and (above or kind == "item" or not text[0].isdigit()) else 0
        )
        written, body = self._label(node, mask, start)
        label = "" if is_generic(written) else written
        parent = self._title_of.get(node.parent) if node.parent else None
        owner = self._titles.without_values(label) or (
            parent.subject if parent and not label else ""
        )
        is_first_under = bool(label) or kind == "item" or self._follows_title(node)
        if is_first_under:
            self._referents.enter(owner, is_subject=self._titles.is_subject(owner))
        else:
            self._referents.focus("")
        is_listed = kind == "item" or bool(
            parent
            and len(text) < 100
            and ((node.parent and node.parent.is_lead_in) or self._follows_title(node))
        )
        count = 0

        def place(said: str, own_mask: str) -> str:
            """`said` with as much of what stands above it as it needs."""
            nonlocal count
            is_first, count = count == 0, count + 1
            own = label if is_first else self._titles.without_values(label)
            if (
                parent
                and parent.is_unfinished
                and parent.subject
                and not node.statements
                and is_listed
            ):
                item = f"{own}: {said}" if own else said
                if not (own and is_sentence(own_mask)) and (
                    not is_sentence(own_mask, commands=False)
                    or parent.subject.endswith(("if", "when", "that", "because"))
                ):
                    return f"{parent.subject} {self._titles.lowered(item)}"
            if not is_sentence(own_mask):
                return (
                    self._labelled(above, own, said)
                    if own or (is_listed and not node.statements)
                    else said
                )
            if own and not node.statements and self._needs_label(own, said):
                return f"{own}{' ' if own.endswith('?') else ': '}{said}"
            return said

        titles = [_Title(label, label), *above] if label else above
        for statement in self._statements(node, mask, start, body, titles, place):
            if written and statement.remark.role == "answer":
                statement = self._under_label(written, statement)
            node.statements.append(statement._replace(label=written))
        if text.endswith((":", "：")) and node.statements:
            self._read_lead_in(node, has_children, label)
        elif has_children and kind == "item":
            bold = _OPENING_BOLD.match(self._source, node.block.start, node.block.end)
            name = label or (bold[0].partition("**")[2].rstrip("*") if bold else "")
            self._title_of[node] = self._title(name) if name else _Title(text[:_LONGEST_TITLE], "")

    def _follows_title(self, node: Node) -> bool:
        end = node.parent.block.outer_end if node.parent else -1
        return 0 <= end > node.block.outer_start - 6

    def _under_label(self, label: str, statement: Statement) -> Statement:
        """ "My tip:" and "Disclaimer:" say what kind of sentence follows."""
        word = label.lower()
        if not word.startswith(("my ", "disclaimer")) or is_specific(
            statement.written.text, self._titles.asked
        ):
            return statement
        return statement._replace(remark=Remark("filler" if word[0] == "m" else "disclaimer"))

    def _needs_label(self, label: str, sentence: str) -> bool:
        """A long sentence has its own context, unless the label is a name or holds a value."""
        if verbs.lower_words(label) <= verbs.lower_words(sentence) and not any(
            map(str.isdigit, label)
        ):
            return not verbs.lower_words(label)
        if any(map(str.isdigit, label)) or pointer(sentence) or self._titles.is_subject(label):
            return label.lower() not in sentence.lower()
        if not (is_statement(sentence) or is_command(sentence)):
            return True
        return sentence.count(" ") < _SHORT_SENTENCE and not is_command(label)

    def _read_lead_in(self, node: Node, has_children: bool, label: str) -> None:
        last = node.statements[-1]
        text = last.whole.text
        if last.remark.role in ("refusal", "disclaimer"):
            return
        if not (node.is_lead_in or has_children or _PRESENTING.match(last.said)):
            return
        is_meta = last.remark.role != "answer" and not _PRESENTING.match(last.said)
        title = self._title(label if is_meta else text)
        if label and not title.subject:
            title = self._title(label)
        self._title_of[node] = title
        node.title = title.subject
        has_value = self._titles.without_values(title.heading) != title.heading
        is_claim = (
            last.remark.role == "answer"
            and not title.is_unfinished
            and not _PRESENTING.match(text)
            and (
                is_sentence(text, commands=False)
                or is_headless(text)
                or (text.count(" ") > 3 and parse_sentence(text, 0) is not None)
            )
            and (is_specific(text, self._titles.asked) or not _POINTS_AHEAD.search(text))
            and text.count(" ") > 2
        )
        if is_claim or (has_value and last.remark.role == "answer"):
            ended = [replace(s, text=s.text.rstrip(":：.")) for s in (last.sentence, *last.claims)]
            node.statements[-1] = last._replace(sentence=ended[0], claims=tuple(ended[1:]))
            if is_claim:
                self._title_of[node] = title._replace(subject="")
            elif len(last.claims) == 1 and (title.is_unfinished or not title.subject):
                self._incomplete[node] = " " if title.is_unfinished else ": "
        else:
            node.lead = node.statements.pop()

    def _statements(
        self, node: Node, mask: str, start: int, body: int, above: list[_Title], place: _Place
    ) -> Iterator[Statement]:
        """The sentences from `body` on. The span of the first begins at `start`, with its label."""
        plain, text = node.plain, node.plain.text
        is_name = text.count(" ") < _SHORT_SENTENCE and is_title(text) and ". " not in text
        is_name = is_name and not text.startswith(("Sure! ", "Certainly! ", "Absolutely! "))
        ranges = [(0, len(text.rstrip()))] if is_name else sentence_ranges(plain, self._language)
        for first, last in ranges:
            if last <= body:
                continue
            is_opening, first = first <= body, max(first, body)
            remark = remark_on(text[first:last], self._titles.asked)
            if node.block.kind == "cell" and remark.role in ("courtesy", "filler"):
                remark = PLAIN_ANSWER
            begin, end = first + remark.start, last - remark.tail
            said = capitalised(text[begin:end]) if remark.start else text[begin:end]
            if remark.role in ("answer", "aside") and not is_name:
                split = self._split(said, mask[begin:end])
            else:
                split = Split(said, [Piece(said, 0, end - begin)])
            opening = start if is_opening and start < body else begin
            clauses = tuple(
                Span(
                    piece.text,
                    plain.starts[begin + piece.start if piece.start else opening],
                    plain.ends[begin + piece.end - 1],
                )
                for piece in split.pieces
            )
            claims: list[Span] = []
            before = self._previous
            for clause in clauses:
                claim = self._placed(clause, place(clause.text, clause.text), above, before)
                is_cut = (claims or opening < begin) and claim.text == clause.text
                is_code = self._source[clause.start or 0] == "`" or (
                    not claims and mask[begin] != text[begin]
                )
                claims.append(
                    replace(claim, text=capitalised(claim.text))
                    if is_cut and not is_code
                    else claim
                )
                before = clause.text
            whole, sentence = clauses[0], claims[0]
            lead = (
                sentence.text.removesuffix(whole.text)
                if sentence.text.endswith(whole.text)
                else None
            )
            if len(clauses) > 1:
                whole = Span(split.whole, whole.start, clauses[-1].end)
                sentence = self._placed(whole, (lead or "") + whole.text, above, self._previous)
            if remark.role == "answer":
                self._previous = sentence.text
            written = Span(text[first:last], plain.starts[first], plain.ends[last - 1])
            said = sentence.text if lead is None else lead + said
            person = self._referents.person
            yield Statement(
                written, said, whole, clauses, remark, sentence, tuple(claims), "", person
            )

    def _placed(self, span: Span, text: str, above: list[_Title], before: str) -> Span:
        leans = text == span.text and (pointer(capitalised(text)) or _LEANS.match(text))
        heading = self._heading(above, text) if above else ""
        return Span(text, span.start, span.end, heading, before[-600:] if leans else "")

    def _split(self, text: str, mask: str) -> Split:
        """Cuts at the joints between independent clauses, then inside each by the finer rules."""
        whole, pieces = "", []
        for start, end, joint in independent_parts(mask):
            part = text[start:end]
            split = Split(part, [Piece(part, 0, len(part))])
            if is_headless(part) and not self._titles.is_name(part.partition(" ")[0]):
                self._referents.lose_track()
            else:
                split = split_sentence(part, mask[start:end], self._referents, is_safe_cut)
            # "Based in Paris, its painters worked" does not say "Its painters was based".
            if any(
                found not in split.whole
                for p in split.pieces
                for found in _PLURAL_WAS.findall(p.text)
            ):
                split = Split(split.whole, [Piece(split.whole, 0, len(part))])
            is_changed = start and split.whole != part
            whole += (self._titles.lowered(split.whole) if is_changed else split.whole) + text[
                end:joint
            ]
            pieces += [Piece(p.text, start + p.start, start + p.end) for p in split.pieces]
            if joint > end and text.endswith(".") and not pieces[-1].text.endswith("."):
                pieces[-1] = pieces[-1]._replace(text=pieces[-1].text + ".")
        return Split(whole, pieces)

    # Tables.

    def _read_tables(self, nodes: list[Node]) -> None:
        tables: list[list[list[Node]]] = []
        for _, group in groupby(nodes, lambda node: node.block.outer_start):
            row = list(group)
            if row[0].block.kind == "header":
                tables.append([])
            if tables:
                tables[-1].append(row)
            else:
                tables.append([[], row])
        for header, *rows in tables:
            names = [cell.plain.text[:_LONGEST_TITLE] for cell in header]
            by_column = self._has_subjects_in_columns(names, rows)
            key = ""
            for number, row in enumerate(rows, 1):
                key = row[0].plain.text[:_LONGEST_TITLE] or key
                self._read_row(names, row, number, key, by_column)

    def _has_subjects_in_columns(self, names: list[str], rows: list[list[Node]]) -> bool:
        def thingness(titles: list[str]) -> float:
            votes = (
                self._titles.is_subject(title) - (is_property(title) or is_generic(title))
                for title in titles
            )
            return sum(votes) / max(len(titles), 1)

        if len(names) < 3:
            return len(names) == 2 and self._titles.is_subject(names[1]) and _is_aspect(names[0])
        lean = thingness(names[1:]) - thingness([row[0].plain.text[:80] for row in rows])
        return lean + (0.3 if _is_aspect(names[0]) else -1.2) > 0

    def _read_row(
        self, names: list[str], row: list[Node], number: int, key: str, by_column: bool
    ) -> None:
        first, cells = row[0], row[1:]
        above = self._above(first)
        next_cell = cells[0].plain.text if cells else ""
        subject = key[self._titles.ordinal_end(key) :]
        is_counter = not subject or (key.rstrip(".") == str(number) and not by_column)
        rest = self._titles.without_values(subject)
        # A year beside a figure only tells which figure is meant; beside an event, it dates it.
        is_claim = not by_column and (
            (rest != subject and (rest or next_cell[:1].isalpha())) or is_statement(subject)
        )
        if not cells:
            cells, subject = row, ""
        elif is_counter:
            subject = ""
        elif is_claim and first.plain.text:
            self._read_title(first)
            subject = first.title
            above = [self._title_of[first], *above]
        for cell in cells:
            name = names[cell.block.depth] if cell.block.depth < len(names) else ""
            self._read_cell(cell, above, *((name, subject) if by_column else (subject, name)))
            if not subject and cell is cells[0] and self._titles.is_subject(next_cell):
                subject = next_cell

    def _read_cell(self, cell: Node, above: list[_Title], subject: str, name: str) -> None:
        if _NO_VALUE.fullmatch(cell.plain.text):
            return

        def place(said: str, _: str) -> str:
            said = _TICKS.get(said.rstrip("\ufe0f"), said)
            if subject and is_generic(name):
                return self._labelled([title for title in above if title.subject], subject, said)
            if not subject and is_sentence(said):
                return said
            return self._titles.describe(subject, name, said)

        self._referents.enter()
        cell.statements = list(self._statements(cell, masked(cell.plain), 0, 0, above, place))


def _is_aspect(corner: str) -> bool:
    return (
        not corner or corner.lower().split()[-1].removesuffix("s") in _ASPECTS
        if corner.strip()
        else True
    )


def is_sentence(text: str, commands: bool = True) -> bool:
    """Whether it has a subject of its own, or is a command. If not, it is a fragment."""
    word = next_word(text, 0).lower()
    if text.endswith(("。", "！")):
        return len(text) > 15
    if is_command(text):
        return commands
    if is_headless(text):
        return False
    if word.replace("’", "'").partition("'")[0] in verbs.PRONOUNS or word.startswith("there"):
        return True
    if text.count(" ") >= 7 and text.endswith((".", "!", ":")):
        return word not in ("a", "an") or parse_sentence(text, 0) is not None
    return is_statement(text) or (
        text.endswith(".")
        and text[0].isupper()
        and parse_sentence(text, 0) is not None
        and text.count(" ") > 2
    )
