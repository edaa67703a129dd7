"""The value that a short answer is as a whole, where `reading` finds those in a text."""

import re
from functools import lru_cache
from typing import NamedTuple

from samesay._lazy import regex
from samesay._values.equations import constant
from samesay._values.formulas import parse
from samesay._values.languages import SPELLED_LANGUAGES
from samesay._values.numerals import roman_number
from samesay._values.reading import (
    HEDGE_AFTER,
    HEDGE_BEFORE,
    language_of_prompt,
    may_have_value_abroad,
    read_values,
)
from samesay._values.units import currency_before, unit_at
from samesay._values.value import Amount, Value, amount_value

_LEAD = regex(
    r"(?:(?:in|on|at|from|between|the|year|exactly|version|no\.|number"
    r"|am|im|um|le|en|el|à|a las?|il|nel|em|в"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?) )*(?:[+#第'’]|an? )?"
)
_TRAIL = regex(
    r"(?: (?:old|tall|high|long|wide|deep|away|each|total|in total|exactly|sharp|года?|г)\b"
    r"|[个個条只位名人次种つ本]){0,2}"
)
_NOUN = regex(r"(?: [^\W\d_]+){1,3}")
_PLURAL = regex(r" (?:[a-z]{2,}[^su\W]s|people|children|men|women|teeth|fish|sheep)")
_DATE_AND_TIME = regex(r",? (?:at |on |um )?|T|")
_SHARE = regex(r"(\w+) (?:out of|in) (?:every )?(\w+)")
_IN_BASE = regex(r"0[xX][\da-fA-F]{1,11}|0b[01]{1,44}")
_AS_DIGITS = {"once": "1", "thrice": "3", "nil": "0", "nought": "0", "hundred": "100"}


class Stated(NamedTuple):
    """One value, or a date and its time, and the words after it that are no known unit."""

    values: tuple[Value, ...]
    noun: str = ""

    @property
    def amount(self) -> Amount | None:
        meaning = self.values[0].meaning
        return meaning if isinstance(meaning, Amount) else None

    @property
    def has_unit(self) -> bool:
        return bool(self.amount and self.amount.unit)

    @property
    def is_count(self) -> bool:
        """Whether the noun only says what is counted, as in "18 eggs" but not "5 less"."""
        is_number = self.values[0].kind in ("number", "year", "range")
        return not self.noun or (is_number and bool(_PLURAL.fullmatch(self.noun)))


# Each answer of a row is compared with all the others.
@lru_cache(maxsize=256)
def stated_value(text: str, prompt: str) -> Stated | None:
    language = language_of_prompt(prompt)
    if stated := _whole(_respelled(text, language), prompt):
        return stated
    if language not in ("", "en") or len(text) > 60 or re.search(r"\d", text):
        return None
    if not may_have_value_abroad(text) and not _SHARE.fullmatch(text):
        return None
    # A number word alone does not show its language, but hardly any is two numbers in two.
    readings = [found for code in SPELLED_LANGUAGES if (found := _whole(text, "", code))]
    terms = {found.values[0].term for found in readings if not found.noun}
    return next(found for found in readings if not found.noun) if len(terms) == 1 else None


def _respelled(text: str, language: str) -> str:
    """Forms that are a value only when they stand alone."""
    if len(text) > 1 and (number := roman_number(text)):
        return str(number)
    if _IN_BASE.fullmatch(text):
        return str(int(text, 0))
    if inches := re.fullmatch(r'([\d.]+)["”]', text):
        return f"{inches[1]} inches"
    if re.fullmatch(r"\d+\.\d{3,}(?:\.\.\.|…)", text):
        return "about " + text.rstrip(".…")
    if language not in ("", "en"):
        return text
    if (article := re.match("[aA]n?(?= [a-z]+$)", text)) and unit_at(text, article.end()):
        return "1" + text[article.end() :]
    return _AS_DIGITS.get(text.lower(), text)


@lru_cache(maxsize=256)
def _whole(text: str, prompt: str, language: str | None = None) -> Stated | None:
    if share := _SHARE.fullmatch(text):
        return _share(share[1], share[2])
    values = read_values(text, language=language, prompt=prompt)
    if not 0 < len(values) <= 2:
        return None
    lead, trail = text[: values[0].start].lower(), text[values[-1].end :]
    if not _LEAD.fullmatch(lead) and not _LEAD.fullmatch(HEDGE_BEFORE.sub("", lead)):
        return None
    if values[1:] and not (
        {value.kind for value in values} == {"date", "clock time"}
        and _DATE_AND_TIME.fullmatch(text, values[0].end, values[1].start)
    ):
        return None
    values = tuple(sorted(values, key=lambda value: value.kind))
    if hedge := HEDGE_AFTER.match(trail):
        trail = trail[hedge.end() :]
    if _TRAIL.fullmatch(trail):
        return Stated(values)
    return Stated(values, trail) if len(trail) > 3 and _NOUN.fullmatch(trail) else None


def _share(part: str, whole: str) -> Stated | None:
    top, bottom = (_whole(text, "") for text in (part, whole))
    if not (top and top.amount and bottom and bottom.amount) or top.has_unit or bottom.has_unit:
        return None
    is_year = bottom.values[0].kind == "year" and bottom.amount.number != 1000
    if is_year or not 0 < top.amount.number <= bottom.amount.number:
        return None
    return Stated((amount_value(0, 0, Amount(top.amount.number / bottom.amount.number, 0)),))


@lru_cache(maxsize=256)
def measured_amount(text: str, prompt: str) -> Amount | None:
    """The amount in an answer that is part formula and part value: "v = 12 m/s", "7π cm²"."""
    if named := re.match(r"[A-Za-z] ?[=≈] ?", text):
        text = text[named.end() :]
    # Written together, the m of 2m may be an unknown.
    if not re.search(r"\d[A-Za-z]\Z", text) and (stated := _whole(text, prompt)):
        return stated.amount if stated.is_count else None
    unit = None
    if currency := currency_before(text, 1):
        unit, text = currency[0], text[1:]
    for place in (found.start() for found in re.finditer("[ °%]", text)):
        if not unit and (measured := unit_at(text, place)) and measured[1] == len(text):
            unit, text = measured[0], text[:place]
    # A blood pressure is no fraction.
    formula = None if unit and unit.system == "mercury" else parse(text)
    amount = constant(formula) if formula else None
    return amount._replace(unit=unit) if amount else None
