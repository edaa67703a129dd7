"""Fields of JSON whose shape cannot be trusted."""

import re
from typing import Any


def field_at(value: Any, *path: str) -> Any:
    """A field of nested JSON objects, or None where the JSON has another shape."""
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def first_of(value: Any, *names: str) -> Any:
    """The first of these fields that is not null or empty."""
    for name in names:
        found = field_at(value, name)
        if found is not None and (not isinstance(found, str | list | dict) or found):
            return found
    return None


def either_case(value: Any, *path: str) -> Any:
    """As `field_at`. Gemini's API writes `finishReason`, and its Python client `finish_reason`."""
    for name in path:
        found = field_at(value, name)
        camel = re.sub("_(.)", lambda letter: letter[1].upper(), name) if found is None else name
        value = field_at(value, camel)
    return value


def objects(value: Any) -> list[dict[str, Any]]:
    """The objects in a list, and none for anything else."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []
