"""The `samesay` key as columns of a table, and text that a spreadsheet must not run."""

import re
from collections.abc import Mapping
from typing import Any

from samesay._errors import RowError
from samesay._files.cells import structured

PREFIX = "samesay."
REST = "samesay.json"
_SCORE = "samesay.scores."

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[-+]\d+(\.\d+)?([eE][-+]?\d+)?")


def flatten(row: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(row.get("samesay"), dict):
        return dict(row)
    rest = dict(row["samesay"])
    return {
        **{name: value for name, value in row.items() if name != "samesay"},
        "samesay.risk": rest.pop("risk", None),
        "samesay.form": rest.pop("form", None),
        "samesay.action": (rest.get("decision") or {}).get("action"),
        "samesay.error": (rest.get("error") or {}).get("message"),
        **{_SCORE + name: value for name, value in rest.pop("scores", {}).items()},
        REST: rest,
    }


def unflatten(values: dict[str, Any]) -> dict[str, Any]:
    if REST not in values:
        return values
    row = {name: value for name, value in values.items() if not name.startswith(PREFIX)}
    if not values[REST]:
        return row
    rest = structured(values[REST])
    if not isinstance(rest, dict):
        raise RowError(f"`{REST}` is not whole JSON: a spreadsheet may have cut it", "damaged")
    scores = {n.removeprefix(_SCORE): _float(values, n) for n in values if n.startswith(_SCORE)}
    if rest.get("response_index") is not None and not row.get("response"):
        row.pop("response", None)  # The cell is there only because other rows have the field.
    row["samesay"] = {
        **rest,
        "form": values.get("samesay.form") or None,
        "risk": _float(values, "samesay.risk"),
        "scores": {name: value for name, value in scores.items() if value is not None},
    }
    return row


def guard(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and guard(text[1:]) == text else text


def _float(values: Mapping[str, Any], name: str) -> float | None:
    if values.get(name) in (None, ""):
        return None
    try:
        return float(str(values[name]).replace(",", "."))
    except ValueError:
        raise RowError(f"`{name}` must be a number, not {values[name]!r}", "damaged") from None
