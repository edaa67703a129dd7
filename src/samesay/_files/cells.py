"""Values in a table's cells: lists and labels as text, scores as columns, and escaped formulas."""

import ast
import math
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from samesay._context import has_records, may_be_context
from samesay._errors import RowError
from samesay._files.strict_json import loads
from samesay._limits import Limits
from samesay._python_syntax import literal, parsed

_STRING = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
# One item as Python or NumPy prints it. NumPy puts no commas between items, and Python's own
# parser would join such strings into one.
_ITEM = re.compile(
    rf"(?:np\.\w+\()?(?:u?({_STRING})|(None|nan|True|False|[-+]?\d[\w.+-]*+))\)?\s*+,?\s*+",
    re.DOTALL,
)
_DOCUMENT_REPR = re.compile(r"\s*+\[Document\(.*page_content=", re.DOTALL)
_WORDS = {"None": None, "nan": None, "True": True, "False": False}
_LABELS = {"true": True, "false": False, "yes": True, "no": False}
_MISSING = ("", "null", "none", "nan", "na", "n/a", "<na>")

PREFIX = "samesay."
REST = "samesay.json"
# Set in a scored row whose context is a list of records, which a table will hold as text.
CONTEXT_IS_LIST = "context_is_list"
_SCORE = "samesay.scores."

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"[-+]\d+(\.\d+)?([eE][-+]?\d+)?")


def structured(value: Any, depth: int = Limits.depth) -> Any:
    """The list or object that a cell spells in JSON or Python. Anything else is left as it is."""
    if not isinstance(value, str) or not (text := value.strip()).startswith(("[", "{", "(")):
        return value
    try:
        return loads(text, depth)
    except RowError:
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            return literal(text) if re.match(r"\[?\s*\{", text) else _flat_list(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return value


def _flat_list(text: str) -> list[Any]:
    if text[0] + text[-1] not in ("[]", "()"):
        raise ValueError
    inner, at, items = text[1:-1].strip(), 0, []
    while at < len(inner):
        if not (item := _ITEM.match(inner, at)):
            raise ValueError
        quoted, word = item.groups()
        if quoted:
            items.append(literal(quoted.replace("\r", "\\r").replace("\n", "\\n")))
        else:
            items.append(_WORDS.get(word, word))
        at = item.end()
    return items


def context_cell(value: Any, was_list: bool) -> Any:
    """The list of documents that a text spells, if it does, whatever the file's format.

    An array of records is a tool's result, and so one document, unless it `was_list` when scored.
    """
    if not isinstance(value, str) or not value.lstrip().startswith("["):
        return None if value == "" else value
    listed = structured(value)
    if isinstance(listed, str) and _DOCUMENT_REPR.match(value):
        with suppress(ValueError, SyntaxError, AttributeError, RecursionError, MemoryError):
            return _printed_documents(value)
    # "[1]" or "[citation]" is text that happens to be in brackets.
    is_list = isinstance(listed, list) and may_be_context(listed)
    return listed if is_list and (was_list or not has_records(listed)) else value


def _printed_documents(text: str) -> list[Any]:
    """pandas writes LangChain's documents to CSV as they print. Only their literal text is read."""
    with warnings.catch_warnings(action="ignore"):
        calls = parsed(text.strip(), mode="eval").body
    arguments = (argument for call in calls.elts for argument in call.keywords)
    return [ast.literal_eval(a.value) for a in arguments if a.arg == "page_content"]


def number(value: Any) -> Any:
    """A label or a share that is written as text. Any other text is left as it is."""
    if isinstance(value, list):
        return [number(item) for item in value]
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if text in _LABELS or text in _MISSING:
        return _LABELS.get(text)
    if re.fullmatch(r"[01]([.,]\d*)?|\d(\.\d+)?e-\d+", text):
        share = float(text.replace(",", "."))
        return int(share) if share.is_integer() else share
    return value


def flatten(row: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(row.get("samesay"), dict):
        return dict(row)
    rest = dict(row["samesay"])
    risk_any = rest.get("risk_any")  # None under recipe 1, whose tables keep their columns.
    return {
        **{name: value for name, value in row.items() if name != "samesay"},
        "samesay.risk": rest.pop("risk", None),
        "samesay.form": rest.pop("form", None),
        "samesay.action": (rest.get("decision") or {}).get("action"),
        "samesay.error": (rest.get("error") or {}).get("message"),
        **({} if risk_any is None else {"samesay.risk_any": risk_any}),
        **{_SCORE + name: value for name, value in rest.pop("scores", {}).items()},
        REST: rest,
    }


def unflatten(values: dict[str, Any]) -> dict[str, Any]:
    if REST.upper() in values or REST.title() in values:
        values = {n.lower() if n.lower().startswith(PREFIX) else n: v for n, v in values.items()}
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


def escape_formula(text: str) -> str:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return "'" + text if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def unescape_formula(text: str) -> str:
    return text[1:] if text.startswith("'") and escape_formula(text[1:]) == text else text


def _float(values: Mapping[str, Any], name: str) -> float | None:
    """R and pandas have their own words for an empty cell."""
    if (text := str(values.get(name)).strip()).lower() in _MISSING:
        return None
    with suppress(ValueError):
        if math.isfinite(value := float(text.replace(",", "."))):
            return value
    raise RowError(f"`{name}` must be a number, not {values[name]!r}", "damaged")
