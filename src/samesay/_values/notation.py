"""Formulas in running text."""

import re
from functools import lru_cache

from samesay._values.equations import constant
from samesay._values.formulas import parse, plain
from samesay._values.units import unit_at
from samesay._values.value import Amount, Value, amount_value

_GROUP = r"\{(?:[^{}]|\{[^{}]{0,60}\}){0,60}\}"
# Only what is plainly one quantity: a fraction, a root, a multiple of π, a power.
_FORMULA = re.compile(
    rf"""(?:\d{{1,20}}(?:\.\d{{1,20}})?)?
    (?:\\[dt]?frac\ ?(?:{_GROUP}{_GROUP}|\d\d) | \\sqrt\ ?(?:\[\d\])?(?:{_GROUP}|\d) | \\pi\b | π
      | √(?:\d{{1,20}}(?:\.\d{{1,20}})?|\([^()]{{1,60}}\)) | \^(?:{_GROUP}|-?\d{{1,20}})){{1,6}}
    (?:/\d{{1,9}}\b)?""",
    re.VERBOSE,
)


@lru_cache(maxsize=1024)
def _worked_out(written: str) -> Amount | None:
    formula = parse(written)
    return constant(formula) if formula else None


def formula_at(text: str, start: int) -> Value | None:
    if not (found := _FORMULA.match(text, start)):
        return None
    written, end = plain(found[0]), found.end()
    if text.endswith(("-", "−"), 0, start) and not text[start - 2 : start - 1].isalnum():
        written, start = f"-{written}", start - 1
    amount = _worked_out(written)
    if not amount or abs(amount.number) > 1e14:
        return Value(start, end, "formula", "formula:" + written.replace(" ", ""))
    unit, end = unit_at(text, end) or (None, end)
    return amount_value(start, end, amount._replace(unit=unit))
