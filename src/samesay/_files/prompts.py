"""Prompts for rows that only name what to ask about."""

import re
from typing import Any

from samesay._errors import RowError
from samesay._files.columns import find_column

_BIOGRAPHY = "Tell me a bio of {entity}."
_ANY_ENTITY = "In a paragraph, could you tell me what you know about {entity}?"
_FACTSCORE_NAME = re.compile(
    r"prompt_entities|factscore|\bbios?\b|_bios?[_.]|^bios?_", re.IGNORECASE
)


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
        return str(fields[column])

    fields["prompt"] = re.sub(r"\{(\w[\w ]*)?\}", value, template)
    return f'prompt = "{template}"'
