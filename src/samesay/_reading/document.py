"""Reads an answer: what kind it is, and its sentences and claims."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from samesay._lazy import regex
from samesay._limits import Limits
from samesay._reading.blocks import Block, split_lines
from samesay._reading.calls import read_calls
from samesay._reading.chatter import may_be_chatter
from samesay._reading.claims import outline
from samesay._reading.code import find_code
from samesay._reading.filler import answers_after_all, declines, only_declines
from samesay._reading.leaves import json_end, json_leaves
from samesay._reading.lists import is_interval
from samesay._reading.outline import Node, Statement
from samesay._reading.quotes import without_outer_quotes
from samesay._reading.reasoning import hide_other_reasoning, hide_reasoning
from samesay._reading.spans import Document, Span
from samesay._reading.verbs import is_finite, lower_words

_FEW_WORDS = regex(
    r"(?!(?i:he|she|it|they|his|her|its|their|but|and|yes|no)\b.\w)"
    r"[^\W_]++(?:(?:[ '’-]|, | & )[^\W_]++){0,7}[.!]?"
)
_ONE_QUOTE = regex(r'"([^"\n\\]{1,100})"')
_SHORT_COURTESY = 16
_IF_UNSURE = (
    r"if (?:you(?: are|'re)? )?(?:unsure|uncertain|not (?:sure|certain)|do(?:n't| not) know"
    r"|can(?:no|')t (?:answer|tell))"
)
_LONGEST_ABSTENTION = 30

# From the answer, the question and the depth limit to nodes. Each recipe has its own.
Outliner = Callable[[str, str, int], list[Node]]


def read_document(text: str, question: str = "", max_depth: int = Limits.depth) -> Document:
    """The `question` tells what "it" stands for, and which names and numbers are no news."""
    text = without_outer_quotes(hide_other_reasoning(text))
    bare = hide_reasoning(text).strip()
    if _is_abstention(bare, question) or (only_declines(bare) and not _is_offered(bare, question)):
        return Document("refusal")
    if _is_phrase(bare) and declines(bare) and not answers_after_all(bare):
        return Document("refusal")
    if is_interval(text, question):
        return _literal(text, text.strip())
    document = read_calls(text, max_depth) or read_with(outline, text, question, max_depth)
    is_code = document.kind == "prose" and find_code(text, False, question)
    return replace(document, kind="code") if is_code else document


def _is_abstention(answer: str, question: str) -> bool:
    """Whether it is the word that the prompt gave for not knowing, as in "If unsure, say PASS"."""
    word = answer.strip("\"'*. ").lower()
    if not 0 < len(word) <= _LONGEST_ABSTENTION or word not in (asked := question.lower()):
        return False
    # The pattern below is compiled anew for each word.
    if not re.search(_IF_UNSURE, asked):
        return False
    say = (
        rf"\b(?:say|reply|respond|answer|write|output|return)(?: with)?:? [\"'“]?{re.escape(word)}"
    )
    pattern = rf"{_IF_UNSURE}[^.\n]{{0,60}}{say}(?:[\"'”.]|$)|{say}[\"'”]? {_IF_UNSURE}"
    return bool(re.search(pattern, asked, re.MULTILINE))


def _is_offered(answer: str, question: str) -> bool:
    """Whether it is one of the labels to choose from, as in "Reply yes, no or unsure"."""
    word = re.escape(answer.strip("\"'*. "))
    return bool(re.search(rf"(?:\bor|[,/|]) ?[\"']?{word}\b(?! if| when)", question, re.IGNORECASE))


def read_with(outline: Outliner, text: str, question: str, max_depth: int) -> Document:
    bare = text.strip()
    if _is_phrase(bare):
        return _literal(text, bare)
    if (quote := _ONE_QUOTE.fullmatch(bare)) and quote[1].strip() and ". " not in bare:
        return _literal(text, quote[1].strip())
    source = hide_reasoning(text)
    nodes = outline(source, question, max_depth)
    claimed = claimed_statements(nodes)
    return (
        _as_data(source, claimed, max_depth) or _as_prose(claimed) or _without_claims(source, nodes)
    )


def _is_phrase(text: str) -> bool:
    """Most short answers are a few plain words with no verb, and need none of the work."""
    if len(text) > 80 or not _FEW_WORDS.fullmatch(text):
        return False
    return " " not in text or not (may_be_chatter(text) or any(map(is_finite, lower_words(text))))


def claimed_statements(nodes: Sequence[Node]) -> list[tuple[Node, Statement]]:
    pairs = [(node, statement) for node in nodes for statement in node.statements]
    answers = [pair for pair in pairs if pair[1].remark.role == "answer"]
    remarks = [statement.remark for _, statement in pairs]
    if any(remark.declines or (remark.role == "refusal" and not answers) for remark in remarks):
        return answers
    if not answers:
        return [pair for pair in pairs if pair[1].remark.role != "courtesy"]
    # A question among statements is rhetorical; alone, it may be the title that was asked for.
    return [
        (node, statement)
        for node, statement in pairs
        if statement.remark.role == "answer"
        or (statement.remark.role == "aside" and not statement.said.endswith("?"))
    ]


def _literal(source: str, text: str) -> Document:
    start = source.find(text)
    spans = (Span(text, start, start + len(text)),)
    return Document("prose", text, spans, spans)


def _as_prose(claimed: list[tuple[Node, Statement]]) -> Document | None:
    if not claimed:
        return None
    sentences: list[Span] = []
    claims: list[Span] = []
    parts: list[str] = []
    last: Node | None = None
    for node, statement in claimed:
        sentences.append(statement.sentence)
        claims.extend(statement.claims)
        # A cell, or an item under its heading, means nothing without it.
        said = sentences[-1].text if node.context and node is not last else statement.said
        gap = "" if parts and parts[-1].endswith(("。", "！", "？")) else " "
        parts += [gap if node is last else "\n", said]
        last = node
    return Document("prose", "".join(parts[1:]), tuple(sentences), tuple(claims))


def _as_data(source: str, claimed: list[tuple[Node, Statement]], max_depth: int) -> Document | None:
    """JSON or code, where that is the answer and any prose only goes with it."""
    blocks = [node.block for node, _ in claimed if node.block.kind == "code"]
    if not blocks:
        return None
    code = sum(block.end - block.start for block in blocks)
    prose = sum(len(statement.said) for node, statement in claimed if node.block.kind != "code")
    start, end = blocks[0].start, blocks[0].end
    if len(blocks) == 1 and code >= prose and json_end(source, start, max_depth) == end:
        leaves = json_leaves(source, start, end, max_depth)
        if not leaves:
            return _literal(source, source[start:end])
        spans = tuple(leaf.span for leaf in leaves)
        return Document("json", source[start:end], spans, spans, leaves)
    if 2 * code < prose:
        return None
    claims: list[Span] = []
    for node, statement in claimed:
        if node.block.kind == "code":
            claims.extend(list(_code_lines(source, node.block)) or statement.claims)
        else:
            claims.extend(statement.claims)
    text = "\n".join(statement.said for _, statement in claimed)
    return Document("code", text, tuple(claims), tuple(claims))


def _code_lines(source: str, block: Block) -> Iterator[Span]:
    """Comments and lone brackets do nothing, so they claim nothing."""
    for line in split_lines(source, block.start, block.end):
        if line.text.strip("(){}[];, ") and not line.text.startswith(("# ", "// ", "-- ")):
            yield Span(line.text, line.start, line.end)


def _without_claims(source: str, nodes: Sequence[Node]) -> Document:
    statements = [statement for node in nodes for statement in node.statements]
    remarks = [statement.remark for statement in statements]
    if any(remark.declines or remark.role == "refusal" for remark in remarks):
        return Document("refusal")
    bare = source.strip().strip("\ufeff\u200b")
    # "Sorry", "Of course" or "***" with nothing else is the answer, not a preamble to one.
    if len(statements) == 1 and len(statements[0].said) <= _SHORT_COURTESY:
        spans = (statements[0].whole,)
        return Document("prose", statements[0].said, spans, spans)
    if not nodes and bare and "\n" not in bare and not bare.startswith("```"):
        return _literal(source, bare)
    return Document("blank")
