"""Fields of JSON whose shape cannot be trusted."""

import json
import math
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


def is_list(value: object) -> bool:
    """Lists, and the arrays that stand for them in a DataFrame."""
    return isinstance(value, list | tuple) or getattr(value, "ndim", None) == 1


def is_null(value: object) -> bool:
    """A DataFrame has NaN for null."""
    return value is None or (isinstance(value, float) and math.isnan(value))


def plain(value: Any) -> Any:
    """The `default` of `json.dumps`, for what a DataFrame holds."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
