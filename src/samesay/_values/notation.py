"""Formulas in running text."""

import re
from collections.abc import Iterator
from functools import lru_cache

from samesay._lazy import regex
from samesay._values.equations import constant
from samesay._values.formulas import parse, plain
from samesay._values.units import unit_at
from samesay._values.value import Amount, Value, amount_value
from samesay._values.working import POINTS, is_moderate, symbols, value_at

_GROUP = r"\{(?:[^{}]|\{[^{}]{0,60}\}){0,60}\}"
_NUMBER = r"\d{1,20}(?:\.\d{1,20})?"
_FRACTION_OR_ROOT = rf"""
    \\[dt]?frac\ ?(?:{_GROUP}{_GROUP}|\d\d) | \\sqrt\ ?(?:\[\d\])?(?:{_GROUP}|\d) | \\pi\b | π
    | √(?:{_NUMBER}|\([^()]{{1,60}}\))"""
# What is plainly one quantity: a fraction, a root, a multiple of π, a power.
_QUANTITY = regex(
    rf"(?:{_NUMBER})?(?:{_FRACTION_OR_ROOT}|\^(?:{_GROUP}|-?\d{{1,20}})){{1,6}}(?:/\d{{1,9}}\b)?",
    re.VERBOSE,
)
_FUNCTION = r"\\?(?:sqrt|sin|cos|tan|sec|ln|log|exp)"
_FACTOR = rf"""(?: {_FRACTION_OR_ROOT} | {_FUNCTION}(?:\^\d)?(?:\ (?=\w\b|\d)|(?=\())
    | {_NUMBER} | (?:[b-z]|a(?!\ [a-z]{{2}})|[a-z]{{2}}(?=[\^²³]))(?![A-Za-z\d'’])
    | \((?![a-z]{{4}})[-+*/^ \da-z]{{1,30}}\) | [²³°] | \^(?:{_GROUP}|-?) | !(?=\ [a-z]|[.,$]))"""
_EXPRESSION = regex(
    rf"(?<![\w.\\'’^-])[-−]?{_FACTOR}{{1,10}}+(?:\ ?[-−+*/·]\ ?{_FACTOR}{{1,10}}+){{0,12}}+",
    re.VERBOSE,
)
# What shows algebra. Arithmetic on plain numbers is left as its numbers.
_SIGN_OF_ALGEBRA = regex(
    r"[-\^²³+!(\\x](?:(?<=[a-z)][\^²³])|(?<=[ \d][a-z]\+)|(?<=[ \d][a-z] [-+])(?= [\da-z]\b| \d)"
    r"|(?<=\d!)(?= [a-z]|[.,$])|(?<=sin x|cos x|tan x| ln x|log x)\b"
    r"|(?<=qrt\()|(?<=\\)(?:sin|cos|tan|sec|ln|log)|(?<=[ \d(]x)\b(?! [a-z\d]| [A-Z]|-[a-z]))"
)


def expressions(text: str) -> Iterator[tuple[int, int]]:
    """The start and the end of whatever looks like algebra, such as "3x^2 + 1" or "sqrt(3)"."""
    taken = 0
    for sign in _SIGN_OF_ALGEBRA.finditer(text):
        place = sign.start()
        if place < taken:
            continue
        for found in _EXPRESSION.finditer(text, max(place - 40, taken), place + 200):
            if found.end() > place:
                is_unit = (unit := unit_at(text, found.start())) and unit[1] >= found.end()
                if found.start() <= place and len(found[0]) > 1 and not is_unit:
                    yield found.span()
                    taken = found.end()
                break


def formula_at(text: str, start: int) -> Value | None:
    # A fraction of things named in words is left as the numbers in it.
    if not (found := _QUANTITY.match(text, start)) or "\\text" in found[0]:
        return None
    is_negative = text.endswith(("-", "−"), 0, start) and not text[start - 2 : start - 1].isalnum()
    start -= is_negative
    written = text[start : found.end()]
    unread = Value(start, found.end(), "formula", "formula:" + plain(written).replace(" ", ""))
    return formula_value(text, start, found.end()) or unread


def formula_value(text: str, start: int, end: int) -> Value | None:
    meaning = _worked_out(text[start:end])
    if not meaning:
        return None
    if isinstance(meaning, str):
        return Value(start, end, "formula", f"formula:{meaning}")
    unit, end = unit_at(text, end) or (None, end)
    return amount_value(start, end, meaning._replace(unit=unit))


@lru_cache(maxsize=1024)
def _worked_out(written: str) -> Amount | str | None:
    """A constant's amount, or else a term that equal formulas share: their values at the points."""
    if not (formula := parse(plain(written))):
        return None
    amount = constant(formula)
    if amount and abs(amount.number) < 1e14:
        return amount
    numbers = [value_at(formula, point) for point in POINTS[:3]] if symbols(formula) else []
    if not any(numbers) or not all(is_moderate(x) for x in numbers if x):
        return written.replace(" ", "")
    return " ".join("none" if x is None else f"{complex(x) + 0:.9g}" for x in numbers)
