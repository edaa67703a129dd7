"""JSON in, within the depth limit, and strict JSON out."""

import base64
import datetime
import json
import math
from collections.abc import Mapping
from typing import Any

from samesay._errors import RowError


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Python would keep the last of two values in silence."""
    kept = dict(pairs)
    if len(kept) < len(pairs):
        for key, value in pairs:
            if value is not kept[key] and value != kept[key]:
                raise RowError(f"the key {key[:80]!r} stands twice, with two values", "bad-json")
    return kept


# NaN is read, since Python and pandas write it, and so are raw tabs within a string.
DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def loads(text: str | bytes, depth: int) -> Any:
    """The value of one JSON text. Bytes must be UTF-8."""
    try:
        text = text if isinstance(text, str) else text.decode("utf-8-sig")
        value = json.loads(text, object_pairs_hook=_without_repeats, strict=False)
    except RecursionError:
        raise too_deep(depth) from None
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise RowError(f"not valid JSON: {cause}", "bad-json") from None
    except ValueError as error:
        raise RowError(f"not valid JSON: {str(error).partition(';')[0]}", "bad-json") from None
    if text.count("[") + text.count("{") > depth:
        check_depth(value, depth)
    return value


def check_depth(value: object, depth: int) -> None:
    level = [value]
    for _ in range(depth + 1):
        holders = [v.values() if isinstance(v, dict) else v for v in level if _holds(v)]
        if not holders:
            return
        level = [child for holder in holders for child in holder]  # type: ignore[attr-defined]
    raise too_deep(depth)


def too_deep(depth: int) -> RowError:
    return RowError(
        f"the JSON nesting is past the depth limit of {depth} levels: "
        "raise it with --limit depth=N",
        "limit",
    )


def dumps(value: object) -> str:
    """One line of JSON that any parser reads, and that can be encoded as UTF-8."""
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    except (TypeError, ValueError):
        text = json.dumps(plain(value), ensure_ascii=False, allow_nan=False)
    if text.isascii():
        return text
    # Some readers end a line at these three, and a lone surrogate has no UTF-8 form.
    for separator in "\x85\u2028\u2029":
        text = text.replace(separator, f"\\u{ord(separator):04x}")
    return escape_surrogates(text)


def escape_surrogates(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def plain(value: Any) -> Any:
    """The value in JSON's types: NaN is null, a date is ISO 8601 and bytes are Base64."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return plain(value.tolist()) if hasattr(value, "tolist") else str(value)


def _holds(value: object) -> bool:
    return isinstance(value, dict | list)
