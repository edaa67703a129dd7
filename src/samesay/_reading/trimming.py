"""An answer without its dropped claims, in Markdown that still reads well."""

import re
import sys
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from samesay._reading.clauses import split_sentence
from samesay._reading.dangling import Antecedents, pointer
from samesay._reading.inline import plain_text
from samesay._reading.outline import Node, outline
from samesay._reading.reading import claimed_statements
from samesay._reading.reasoning import hide_reasoning
from samesay._reading.referents import Referents
from samesay._reading.sentences import masked
from samesay._reading.spans import Span
from samesay._reading.statements import Statement
from samesay._reading.writing import escaped, with_markup, write_nodes

_WORD = re.compile(r"\w+")


class _Claim(NamedTuple):
    start: int
    end: int
    text: str
    is_kept: bool


def rebuild_without(response: str, claims: Sequence[Span], keep: Sequence[bool]) -> str:
    """Empty if nothing is left.

    A kept sentence whose "it" or "this" meant something in a dropped one goes with it.
    """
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
    return write_nodes(source, nodes, bodies, trimmer.leads) if trimmer.has_claims else ""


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
        self._antecedents = Antecedents()
        self._used: set[_Claim] = set()
        self.leads: dict[Node, str] = {}
        self.has_claims = False

    def body(self, node: Node, share_of: dict[int, list[_Claim]]) -> str:
        """What is left of the node's sentences."""
        sentences: list[str] = []
        for statement in node.statements:
            if id(statement) in share_of:
                kept = self._kept(node, statement, share_of[id(statement)])
                self.has_claims = self.has_claims or bool(kept)
                sentences += kept
            elif statement.remark.role == "refusal":
                # A disclaimer still holds.
                sentences.append(with_markup(self._source, node, statement.written))
        if lead := node.lead:
            shown = lead.whole if pointer(lead.written.text) else lead.written
            self.leads[node] = with_markup(self._source, node, shown)
        gap = "" if sentences and sentences[0].endswith("。") else " "
        return gap.join(sentences)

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
        return [
            with_markup(self._source, node, Span(text, piece.start, piece.end))
            for text, piece in zip(texts, pieces, strict=True)
        ]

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
    referents, antecedents = Referents(source, ""), Antecedents()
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
            sentences[escaped(_as_sentence(antecedents.named(text, referents.person)))] = None
    return " ".join(sentences)


def _as_sentence(text: str) -> str:
    text = " ".join(text.split()).rstrip(",;")
    return text if text.rstrip("\"”'’").endswith((".", "!", "?", "。", "！", "？")) else text + "."
