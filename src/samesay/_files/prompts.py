"""Inputs that hold only what to ask: plain lists, and rows whose prompt comes from a template."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from samesay._context import documents_of
from samesay._errors import RowError, SetupError
from samesay._files.columns import find_column, normal_name
from samesay._files.header import is_heading
from samesay._files.records import Record, unreadable
from samesay._files.text import FENCE, Text
from samesay._limits import Limits

_REQUEST = re.compile(
    r"(who|what|when|where|which|why|how|is|are|was|were|do|does|did|can|could|tell|write|describe"
    r"|explain|name|list|give|say|summari[sz]e|translate|please|compare|define|calculate|solve"
    r"|find|create|generate|suggest|provide|rewrite|convert) "
    r"|.*[?？。:]$|\S+( \S+){2,}\.$|(\S+ ){9}",
    re.IGNORECASE,
)

_SLOT = re.compile(r"\{(\w[\w ]*)?\}")
_BIOGRAPHY = "Tell me a bio of {entity}."
_ANY_ENTITY = "In a paragraph, could you tell me what you know about {entity}?"
_FACTSCORE_NAME = re.compile(
    r"prompt_entities|factscore|\bbios?\b|_bios?[_.]|^bios?_", re.IGNORECASE
)


def list_records(text: Text, limits: Limits) -> Iterator[Record]:
    if "\0" in text.head:
        cause = "is neither text nor a format that samesay reads: it holds NUL bytes"
        raise SetupError(f"{text.name} {cause}", "bad-file")
    top = [line.strip() for line in text.head.splitlines()[:200] if line.strip()]
    name = "prompt" if are_requests(top) else "entity"
    lines = ((n, line.strip(), fault) for n, (line, fault) in enumerate(text.lines(limits), 1))
    filled = (each for each in lines if each[1] and not FENCE.fullmatch(each[1]))
    for position, (number, line, fault) in enumerate(filled):
        where = f"{text.name} line {number}"
        if fault:
            yield unreadable(line, where, fault)
        elif not position and is_heading(line):
            name = "entity" if normal_name(line) == "entity" else "prompt"
        else:
            yield Record({name: line}, where)


def are_requests(lines: Sequence[str]) -> bool:
    """A few titles read like requests ("How I Met Your Mother"), so the whole list decides."""
    return 3 * sum(bool(_REQUEST.match(line.strip()[:1000])) for line in lines) >= len(lines)


def slots_of(template: str | None) -> list[str]:
    return _SLOT.findall(template or "")


def fill_prompt(fields: dict[str, Any], template: str | None, file_name: str) -> str:
    """Set the prompt from `template`, or a bare entity's from its benchmark, and say so."""
    if template is None:
        if fields.get("prompt") is not None or not any(key.lower() == "entity" for key in fields):
            return ""
        # `entity` with `responses` is how the GAUSS authors keep their biographies.
        is_biography = "responses" in fields or _FACTSCORE_NAME.search(file_name)
        template = _BIOGRAPHY if is_biography else _ANY_ENTITY

    def value(slot: re.Match[str]) -> str:
        name = slot[1] or "prompt"
        # A plain list has one column, whichever of the two names it was given.
        is_list = name in ("entity", "prompt") and len(fields) == 1
        column = next(iter(fields)) if is_list else find_column(fields, name)
        if column not in fields or fields[column] in (None, ""):
            raise RowError(f"the prompt needs `{name}`, which the row lacks", "no-column")
        if name == "context":
            return "\n\n".join(filter(None, documents_of(fields[column])))
        return str(fields[column])

    fields["prompt"] = _SLOT.sub(value, template)
    return f'prompt = "{template}"'
