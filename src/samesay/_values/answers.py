"""Two short answers that are each, as a whole, a value or a formula."""

import re
from functools import lru_cache

from samesay._lazy import regex
from samesay._values.comparing import all_same, compare, compare_amounts
from samesay._values.equations import compare_formulas
from samesay._values.formulas import MAX_LENGTH, Node, parse, plain
from samesay._values.stated import Stated, measured_amount, stated_value
from samesay._values.value import Amount, Value, Verdict
from samesay._values.working import symbols

_WRAPPERS = ("$$ $$", "$ $", "\\( \\)", "\\[ \\]", "** **", "` `", '" "', "“ ”")
_MARK = regex(r'[.。$\\*`"“]')
_SIZE = regex(r"\d+(?: ?[x×] ?\d+){1,2}")
_BRACKETED = regex(r"\(\d+(?:\.\d+)?\)")
_BOUNDS = ("over", "under")


def compare_answers(a: str, b: str, *, prompt: str = "") -> Verdict | None:
    """None unless both are values or formulas, and what was written settles it.

    The prompt shows the language, and whether 3.10 is a version.
    """
    if max(len(a), len(b)) > MAX_LENGTH:
        return None
    a, b = _bare(a), _bare(b)
    if _SIZE.fullmatch(a) and _SIZE.fullmatch(b):
        return _compare_sizes(re.findall(r"\d+", a), re.findall(r"\d+", b))
    # Accounts put a loss in brackets.
    if _BRACKETED.fullmatch(a) or _BRACKETED.fullmatch(b):
        return None
    x, y = stated_value(a, prompt), stated_value(b, prompt)
    f, g = parse(a), parse(b)
    if x and y and not (f and g and _is_algebra(x, y)):
        # The m of 2m may be an unknown.
        if f and g and x.has_unit != y.has_unit and re.search(r"\d[a-z]\Z", a if x.has_unit else b):
            return None
        return _compare_stated(x, y)
    if f and g and (_is_letter(f, g) or _is_letter(g, f)):
        return None
    verdict = compare_formulas(f, g) if f and g else None
    if verdict == "same":
        return verdict
    p, q = measured_amount(a, prompt), measured_amount(b, prompt)
    if p and q and (not (f and g) or any(m.unit or m.scale != 1 for m in (p, q))):
        is_renamed = "=" in a and "=" in b and a[0] != b[0]
        return None if is_renamed else _compare_amounts(p, q)
    return verdict


@lru_cache(maxsize=256)
def _bare(text: str) -> str:
    """Without the marks around it: a full stop, bold type, quotes, LaTeX's delimiters."""
    if not _MARK.search(text):
        return plain(text)
    text = text.strip()
    for _ in range(3):
        text = re.sub(r"(?<!\.)[.。]\Z", "", text).strip()
        for opening, closing in map(str.split, _WRAPPERS):
            inner = text[len(opening) : -len(closing)]
            is_one = inner and opening not in inner.replace("\\$", "")
            if is_one and text.startswith(opening) and text.endswith(closing):
                text = inner.strip()
    text = re.sub(r"\\[()]", "", text)
    # Two dollar signs enclose mathematics, unless each opens a price.
    text = re.sub(r"(?<!\\)\$([^$]*[^\s$\\-])\$(?!\d)", r"\1", text)
    return plain(text)


def _compare_sizes(a: list[str], b: list[str]) -> Verdict | None:
    """3 × 4 is 4 × 3 as a product, but not as a picture."""
    return "same" if a == b else None if sorted(a) == sorted(b) else "different"


def _is_letter(formula: Node, other: Node) -> bool:
    """A lone letter is a choice or a grade more often than an unknown."""
    if formula.op != "symbol" or not symbols(formula):
        return False
    return other.op == "symbol" or formula.text not in symbols(other)


def _is_algebra(x: Stated, y: Stated) -> bool:
    """Whether to read them as formulas instead: 2^64 is exact there, and 4a is no code."""
    values = x.values + y.values
    if any(value.kind in ("identifier", "formula") for value in values):
        # A telephone number is no subtraction.
        return not any(re.match(r"identifier:\d+-", value.term) for value in values)
    return all(one.amount and not one.amount.step and not one.has_unit for one in (x, y))


def _compare_stated(x: Stated, y: Stated) -> Verdict | None:
    if len(x.values) != len(y.values):
        verdicts = {compare(a, b) for a in x.values for b in y.values}
        return "different" if "different" in verdicts else None
    # "18 eggs" is 18. But against a unit, an unknown noun may be another one.
    is_count = x.is_count and y.is_count and not ((x.noun and y.noun) or x.has_unit or y.has_unit)
    if x.noun.lower() == y.noun.lower() or is_count:
        return all_same(map(_compare_values, x.values, y.values))
    return None


def _compare_amounts(a: Amount, b: Amount) -> Verdict | None:
    verdict = compare_amounts(a, b)
    # 312 bears out "over 300", but does not say the same.
    if verdict != "different" and (a.hedge in _BOUNDS) != (b.hedge in _BOUNDS):
        return None
    return verdict or "different"


def _compare_values(a: Value, b: Value) -> Verdict | None:
    """As whole answers, 5 kg is not 5 km, and a range is not a point in it."""
    verdict = compare(a, b)
    if isinstance(a.meaning, Amount) and isinstance(b.meaning, Amount) and verdict != "different":
        return _compare_amounts(a.meaning, b.meaning)
    if verdict is None and (a.ends or b.ends):
        return "different" if all(value.ends or value.meaning for value in (a, b)) else None
    return verdict
