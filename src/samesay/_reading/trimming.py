"""An answer without its dropped claims, in Markdown that still reads well."""

import re
import sys
import textwrap
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, groupby, takewhile
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading import verbs
from samesay._reading.claims import outline
from samesay._reading.clauses import split_sentence
from samesay._reading.document import Outliner, claimed_statements
from samesay._reading.inline import plain_text
from samesay._reading.outline import Node, Statement
from samesay._reading.quotes import without_outer_quotes
from samesay._reading.reasoning import hide_other_reasoning, hide_reasoning
from samesay._reading.referents import Referents, pointer, possessive
from samesay._reading.sentences import masked
from samesay._reading.spans import Span

_WORD = regex(r"\w+")
_PERSONAL = regex(r"\b(?:([Ss]?[Hh]e)|[Hh]im|([Hh]is|[Hh]er))\b(?!['’])(?= ?([a-z\d\"“]*))")
# After "her", these show that she owns nothing.
_AFTER_AN_OBJECT = verbs.PREPOSITIONS | verbs.words(
    "a an the and or but his its their our your my this these those another"
)
_QUOTE = regex('["“]')
_SPECIAL = regex(r"[*_`$~]")
_BLOCK_START = regex(r"\A(?:(?=#+ |[-+*] |>)|\d{1,3}(?=[.)] ))")
_BARE_BAR = regex(r"(?<!\\)\|")


class _Claim(NamedTuple):
    start: int
    end: int
    text: str
    is_kept: bool


def rebuild_without(response: str, claims: Sequence[Span], keep: Sequence[bool]) -> str:
    """Empty if nothing is left.

    A kept sentence whose "it" or "this" meant something in a dropped one goes with it.
    """
    source = response if all(keep) else without_outer_quotes(hide_other_reasoning(response))
    return rebuild_with(outline, source, claims, keep)


def rebuild_with(
    outline: Outliner, response: str, claims: Sequence[Span], keep: Sequence[bool]
) -> str:
    if all(keep):
        return response
    source = hide_reasoning(response)
    # Depth was checked when the answer was scored.
    nodes = outline(source, "", sys.maxsize)
    placed = sorted(
        _Claim(claim.start, claim.end, claim.text, kept)
        for claim, kept in zip(claims, keep, strict=True)
        if claim.start is not None and claim.end is not None
    )
    claimed = claimed_statements(nodes)
    shares = list(_claims_by_statement(placed, [statement for _, statement in claimed]))
    found = {claim for share in shares for claim in share}
    if len(placed) < len(claims) or not found.issuperset(placed):
        people = (statement.person for _, statement in claimed if statement.person)
        return _from_claims_alone(source, claims, keep, next(people, None))
    trimmer = _Trimmer(source)
    share_of = {id(statement): share for (_, statement), share in zip(claimed, shares, strict=True)}
    bodies = {node: trimmer.body(node, share_of) for node in nodes}
    if not trimmer.has_claims:
        return ""
    return _write_nodes(source, nodes, bodies, trimmer.leads, trimmer.titles)


def _claims_by_statement(
    claims: list[_Claim], statements: list[Statement]
) -> Iterator[list[_Claim]]:
    reach = list(accumulate((claim.end for claim in claims), max))
    starts = [claim.start for claim in claims]
    for statement in statements:
        start, end = statement.whole.start or 0, statement.whole.end or 0
        near = claims[bisect_left(reach, start + 1) : bisect_left(starts, end)]
        yield [claim for claim in near if claim.end > start]


class _Trimmer:
    def __init__(self, source: str) -> None:
        self._source = source
        self._antecedents = _Antecedents()
        self._used: set[_Claim] = set()
        self.leads: dict[Node, str] = {}
        self.titles: dict[Node, str] = {}  # what is left of each title whose claim was dropped
        self.has_claims = False

    def body(self, node: Node, share_of: dict[int, list[_Claim]]) -> str:
        """What is left of the node's sentences."""
        sentences: list[str] = []
        for statement in node.statements:
            if id(statement) in share_of:
                kept = self._kept(node, statement, share_of[id(statement)])
                self.has_claims = self.has_claims or bool(kept)
                sentences += kept
            elif statement.remark.role in ("refusal", "disclaimer"):
                # A disclaimer still holds.
                sentences.append(_with_markup(self._source, node, statement.written))
        self._trim_title(node, share_of)
        if lead := node.lead:
            shown = lead.whole if pointer(lead.written.text) else lead.written
            self.leads[node] = _with_markup(self._source, node, shown)
        gap = "" if sentences and sentences[0].endswith("。") else " "
        return gap.join(sentences)

    def _trim_title(self, node: Node, share_of: dict[int, list[_Claim]]) -> None:
        """A title that the question gave was no claim when the answer was scored, and stays."""
        if not node.statements:
            return
        title, last = node.safe_title, node.statements[-1]
        if title and any(
            not claim.is_kept and claim.start < (title.end or 0) and claim.end > (title.start or 0)
            for statement in node.statements
            for claim in share_of.get(id(statement), ())
        ):
            self.titles[node] = _escaped(title.text)
        elif share_of.get(id(last)) == []:
            if title and not last.label and node.block.kind != "heading":
                self.titles[node] = _with_markup(self._source, node, last.written)
            elif node.is_lead_in and not node.lead:
                self.leads[node] = _with_markup(self._source, node, last.written)

    def _kept(self, node: Node, statement: Statement, claims: list[_Claim]) -> list[str]:
        antecedents = self._antecedents
        is_whole = all(claim.is_kept for claim in claims) and self._cover(claims, statement)
        if node.block.kind in ("code", "math"):
            return [statement.said] if is_whole else []
        if is_whole and not antecedents.follows_gap:
            pieces = [statement.written]
        elif is_whole and not (pointer(statement.whole.text) and len(statement.clauses) == 1):
            pieces = [statement.whole]
        else:
            fresh = [claim for claim in claims if claim.is_kept and claim not in self._used]
            pieces = [_without_context(statement, claim) for claim in fresh]
            self._used.update(fresh)
        # An item's label or heading is still there to be pointed at.
        if not (statement.label or node.block.kind == "cell"):
            clear = [piece for piece in pieces if not antecedents.dangles(piece.text)]
            is_whole, pieces = is_whole and len(clear) == len(pieces), clear
        antecedents.passed(statement.whole.text, is_whole=is_whole)
        texts = [antecedents.named(piece.text, statement.person) for piece in pieces]
        marked = [
            _with_markup(self._source, node, Span(text, piece.start, piece.end))
            for text, piece in zip(texts, pieces, strict=True)
        ]
        # Fragments that stood between semicolons have no stop to part them.
        is_bare = len(statement.clauses) > 1 and texts and texts[0][-1] not in ".!?\"”'’"
        return ["; ".join(marked)] if is_bare else marked

    def _cover(self, claims: list[_Claim], statement: Statement) -> bool:
        """Whether the claims leave no word of the sentence unchecked."""
        exact = {(claim.start, claim.end) for claim in claims}
        return bool(claims) and all(
            (clause.start, clause.end) in exact
            or all(
                any(claim.start <= word.start() < claim.end for claim in claims)
                for word in _WORD.finditer(self._source, clause.start or 0, clause.end or 0)
            )
            for clause in statement.clauses
        )


def _without_context(statement: Statement, claim: _Claim) -> Span:
    """The claim's text without the headings in front, which the trimmed answer shows anyway."""
    for clause, ours in zip(statement.clauses, statement.claims, strict=True):
        if (clause.start, clause.end) == (claim.start, claim.end):
            is_ours = ours.text == claim.text
            if is_ours or not pointer(clause.text):
                return clause
    return Span(_as_sentence(claim.text), claim.start, claim.end)


def _from_claims_alone(
    source: str, claims: Sequence[Span], keep: Sequence[bool], person: str | None
) -> str:
    """For claims that were reworded, so that the answer cannot be cut by their spans."""
    referents, antecedents = Referents(source, ""), _Antecedents()
    referents.person = person
    sentences: dict[str, None] = {}
    for claim, kept in zip(claims, keep, strict=True):
        plain = plain_text(claim.text, 0, len(claim.text))
        text = plain.text.strip()
        resolved = split_sentence(plain.text, masked(plain), referents).whole if text else ""
        text = resolved.strip() if pointer(text) else text
        is_shown = kept and not antecedents.dangles(text)
        antecedents.passed(text, is_whole=is_shown)
        if is_shown and text:
            sentences[_escaped(_as_sentence(antecedents.named(text, referents.person)))] = None
    return " ".join(sentences)


def _as_sentence(text: str) -> str:
    text = " ".join(text.split()).rstrip(",;")
    return text if text.rstrip("\"”'’").endswith((".", "!", "?", "。", "！", "？")) else text + "."


class _Antecedents:
    """Told of each sentence in turn, kept or not, it knows what the reader can still follow."""

    def __init__(self) -> None:
        self._last_pointer: str | None = None
        self._lost: set[str] = set()
        self._understood: set[str] = set()
        self._is_whole = True
        self._named: set[str] = set()

    @property
    def follows_gap(self) -> bool:
        return not self._is_whole

    def dangles(self, sentence: str) -> bool:
        """Whether the sentence opens with a pronoun whose meaning went with what was dropped."""
        word = pointer(sentence)
        if word is None or word in self._understood:
            return False
        # In "It opened in 1912. It is tall.", both mean something from before the first.
        return word in self._lost if word == self._last_pointer else not self._is_whole

    def passed(self, sentence: str, *, is_whole: bool) -> None:
        word = pointer(sentence)
        self._lost = {word} if word and self.dangles(sentence) else set()
        if word in ("he", "she") and not self._lost:
            self._understood.add(word)
        self._last_pointer, self._is_whole = word, is_whole

    def named(self, sentence: str, person: str | None) -> str:
        """The sentence with its first "he" or "her" spelled out, if the name is not yet known."""
        if person is None or person in self._named:
            return sentence
        found = _PERSONAL.search(sentence)
        before = sentence[: found.start()] if found else sentence
        if person.split()[-1] in sentence or person.split()[0] in before.split():
            self._named.add(person)
        elif found and not _QUOTE.search(before):
            self._named.add(person)
            noun = found[3] and found[3] not in _AFTER_AN_OBJECT
            owns = found[2] and (noun or found[2].lower() == "his")
            return before + (possessive(person) if owns else person) + sentence[found.end() :]
        return sentence


def _escaped(text: str) -> str:
    """Markdown that reads as `text`."""
    if plain_text(text, 0, len(text)).text != text:
        text = _SPECIAL.sub(r"\\\g<0>", text)
    return _BLOCK_START.sub(r"\g<0>\\", text)


def _with_markup(source: str, node: Node, piece: Span) -> str:
    """The piece's text, with the emphasis, links and code marks that it had in the source."""
    plain = node.plain
    stop = min(bisect_left(plain.ends, piece.end or 0) + 1, len(plain.text))
    tail = "" if plain.text.endswith(piece.text[-1:], 0, stop) else piece.text[-1:]
    text = piece.text.removesuffix(tail)
    before = plain.text[max(0, stop - len(text)) : stop]
    shared = len(list(takewhile(bool, map(str.__eq__, reversed(text), reversed(before)))))
    if shared:
        raw = source[plain.starts[stop - shared] : plain.ends[stop - 1]]
        marked = text[: len(text) - shared] + re.sub(r"[\r\n][>\s]*", " ", raw) + tail
        # A cut through emphasis or a link would leave half of its marks.
        if plain_text(marked, 0, len(marked)).text == piece.text:
            return _BLOCK_START.sub(r"\g<0>\\", marked)
    return _escaped(piece.text)


def _write_nodes(
    source: str,
    nodes: Sequence[Node],
    bodies: Mapping[Node, str],
    leads: Mapping[Node, str],
    titles: Mapping[Node, str],
) -> str:
    """A heading, a lead-in or a table stays only while something is left under it."""
    needed = {above for node in nodes if bodies[node] for above in node.ancestors()}
    indents: dict[Node | None, str] = {None: ""}
    parts: list[str] = []
    header, last_kind = "", ""
    for _, group in groupby(nodes, key=lambda node: node.block.outer_start):
        line = list(group)
        node, block = line[0], line[0].block
        indent = indents[node] = indents.get(node.parent, "")
        outer = source[block.outer_start : block.outer_end]
        if block.kind == "header":
            header, last_kind = outer, last_kind.replace("cell", "")
            continue
        if block.kind == "cell":
            has_text = any(bodies[cell] for cell in line)
            text = _row(source, line, bodies, titles) if has_text else ""
            if text and header:
                text, header = "\n".join([*map(str.strip, header.splitlines()), text]), ""
        elif block.kind in ("code", "math"):
            lines = "\n".join(outer.splitlines())
            text = textwrap.indent(textwrap.dedent(lines), indent) if bodies[node] else ""
        elif block.kind == "heading" and node in titles:
            marks = source[block.outer_start : block.start].strip()
            text = f"{marks} {titles[node]}" if "#" in marks else f"**{titles[node]}**"
            text = text if titles[node] and node in needed else ""
        elif block.kind == "heading":
            text = outer.strip() if node in needed or bodies[node] else ""
        elif text := _prose(
            source, node, bodies[node], leads.get(node, ""), titles.get(node), node in needed
        ):
            marker = source[block.outer_start : block.start].lstrip().lstrip("\ufeff")
            text = indent + marker + text
            indents[node] = indent + " " * len(marker) if block.kind == "item" else indent
        if text:
            is_tight = block.kind == last_kind and block.kind in ("item", "cell")
            parts += ["\n" if is_tight else "\n\n", text]
            last_kind = block.kind
    return "".join(parts[1:])


def _prose(
    source: str, node: Node, body: str, lead: str, title: str | None, is_needed: bool
) -> str:
    """`title` replaces the node's own title or label, unless it is None."""
    if is_needed and not node.statements and not node.lead:
        return source[node.block.start : node.block.end]
    text = " ".join(filter(None, [body, lead if is_needed else ""]))
    first = node.statements[0] if node.statements else node.lead
    if first is None or not (text or is_needed):
        return text
    if not first.label:
        return f"{text} {title}".strip() if title and is_needed else text
    if title is not None:
        return f"{title}: {text}".rstrip() if title else text
    stop = node.plain.text.find(first.label) + len(first.label)
    stop += node.plain.text.startswith(":", stop)
    label = Span(f"{first.label}:", None, node.plain.ends[stop - 1])
    return f"{_with_markup(source, node, label)} {text}".rstrip()


def _row(
    source: str, cells: Sequence[Node], bodies: Mapping[Node, str], titles: Mapping[Node, str]
) -> str:
    """Cells that made no claim, such as the row's name, stay as they were."""
    texts = []
    for cell in cells:
        body = _BARE_BAR.sub(r"\\|", titles.get(cell, bodies[cell]))
        texts.append(_prose(source, cell, body, "", None, is_needed=not cell.statements))
    return f"| {' | '.join(texts)} |"
