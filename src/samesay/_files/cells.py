"""Lists, objects and labels that are written as text in a cell."""

import ast
import re
import warnings
from typing import Any

from samesay._errors import RowError
from samesay._files.strict_json import loads
from samesay._limits import Limits

_STRING = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
# One item as Python or NumPy prints it. NumPy puts no commas between items, and Python's own
# parser would join such strings into one.
_ITEM = re.compile(
    rf"(?:np\.\w+\()?(?:u?({_STRING})|(None|nan|True|False|[-+]?\d[\w.+-]*+))\)?\s*+,?\s*+",
    re.DOTALL,
)
_WORDS = {"None": None, "nan": None, "True": True, "False": False}
_LABELS = {"true": True, "false": False, "": None, "nan": None, "null": None, "none": None}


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
            return ast.literal_eval(text) if re.match(r"\[?\s*\{", text) else _flat_list(text)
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
            items.append(ast.literal_eval(quoted.replace("\r", "\\r").replace("\n", "\\n")))
        else:
            items.append(_WORDS.get(word, word))
        at = item.end()
    return items


def number(value: Any) -> Any:
    """A label or a share that is written as text. Whoever reads it complains of any other text."""
    if isinstance(value, list):
        return [number(item) for item in value]
    if not isinstance(value, str):
        return value
    text = value.strip().lower()
    if text in _LABELS:
        return _LABELS[text]
    if re.fullmatch(r"[01]([.,]\d*)?|\d(\.\d+)?e-\d+", text):
        share = float(text.replace(",", "."))
        return int(share) if share.is_integer() else share
    return value
