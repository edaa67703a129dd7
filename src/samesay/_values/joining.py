"""Neighbouring values that are one: "5 ft 11 in", and ranges, whose ends share what one states."""

import re
from dataclasses import replace

from samesay._lazy import regex
from samesay._values.times import clock_value, date_value
from samesay._values.value import Amount, Clock, Date, Value, amount_value

_DASHES = frozenset({"-", "–", "—", "~", "～", "−", "--", "至", "到"})
_RANGE_WORDS = _DASHES | {"to", "through", "until", "till", "bis", "à", "-to-"}
_BETWEEN = regex(r"\b(?:between|zwischen|entre|tra|tussen) (?:the )?\Z", re.IGNORECASE)
_COMPOUNDS = frozenset({"length", "mass", "duration", "money"})


def joined(text: str, values: list[Value]) -> tuple[Value, ...]:
    for join in (_compound, _chance, _range):
        kept = values[:1]
        for value in values[1:]:
            last = kept[-1]
            if value.start - last.end < 10 and (both := join(text, last, value)):
                kept[-1] = both
            else:
                kept.append(value)
        values = kept
    return tuple(values)


def _compound(text: str, first: Value, second: Value) -> Value | None:
    a, b, gap = first.meaning, second.meaning, text[first.end : second.start]
    if not isinstance(a, Amount) or not isinstance(b, Amount) or b.number < 0:
        return None
    if not a.unit or not b.unit or a.unit.kind not in _COMPOUNDS or a.unit.base != b.unit.base:
        return None
    if gap not in ("", " ", ", ", " and ", ", and ") or b.in_base >= a.unit.factor:
        return None
    if b.unit.factor >= a.unit.factor or a.number % 1 or a.number < 0:
        return None
    number = (a.in_base + b.in_base) / b.unit.factor
    whole = amount_value(first.start, second.end, b._replace(number=number, hedge=a.hedge))
    return replace(whole, parts=())


def _chance(text: str, first: Value, second: Value) -> Value | None:
    """One in four is a quarter."""
    whole = second.meaning
    if first.term != "number:1" or text[first.end : second.start] not in (" in ", " in every "):
        return None
    if first.kind != "number" or second.kind != "number" or not isinstance(whole, Amount):
        return None
    if whole.number < 2:
        return None
    share = amount_value(first.start, second.end, Amount(1 / whole.number, 0))
    return replace(share, parts=(first.term, second.term))


def _range(text: str, first: Value, second: Value) -> Value | None:
    gap = text[first.end : second.start]
    word = gap.strip(" ").lower()
    if gap == "/" and first.kind == "year":
        word = "-"
    if word not in _RANGE_WORDS and not (
        word in ("and", "und", "et", "y", "e", "en")
        and _BETWEEN.search(text, max(first.start - 14, 0), first.start)
    ):
        return None
    if gap.startswith(" ") and word in _DASHES and _is_subtraction(text, first, second):
        return None
    if not (ends := _completed(first, second, is_dashed=word in _DASHES)):
        return None
    low, high = ends
    parts = tuple(dict.fromkeys((low.term, high.term, *low.parts, *high.parts)))
    return Value(
        first.start, second.end, "range", f"range:{low.term}..{high.term}", parts, None, ends
    )


def _is_subtraction(text: str, first: Value, second: Value) -> bool:
    a, b = first.meaning, second.meaning
    if not isinstance(a, Amount) or not isinstance(b, Amount) or first.kind == "year":
        return False
    return a.number > b.number or text.startswith(" =", second.end)


def _completed(first: Value, second: Value, *, is_dashed: bool) -> tuple[Value, Value] | None:
    a, b = first.meaning, second.meaning
    if isinstance(a, Amount) and isinstance(b, Amount):
        return _amounts(first, a, second, b, is_dashed=is_dashed)
    if isinstance(b, Clock):
        return _hours(first, second, b)
    if isinstance(a, Date) and isinstance(b, Date):
        if not a.year and (a.month, a.day) <= (b.month, b.day):
            first = date_value(first.start, first.end, a._replace(year=b.year))
        return first, second
    if isinstance(a, Amount) and isinstance(b, Date) and (number := _whole(a)):
        if b.day and number < b.day:
            return date_value(first.start, first.end, b._replace(day=number)), second
        if not b.month:
            year = -number if b.year < 0 else number
            return date_value(first.start, first.end, Date(year, 0, 0)), second
    if isinstance(a, Date) and isinstance(b, Amount) and 0 < a.day < _whole(b) <= 31:
        return first, date_value(second.start, second.end, a._replace(day=_whole(b)))
    if {first.kind, second.kind} == {"year", "date"} or (a and type(a) is type(b)):
        return first, second
    return None


def _whole(amount: Amount) -> int:
    return int(amount.number) if amount.step == 1 and not amount.unit and amount.number > 0 else 0


def _amounts(
    first: Value, a: Amount, second: Value, b: Amount, *, is_dashed: bool
) -> tuple[Value, Value] | None:
    if a.unit and b.unit and a.unit.kind != b.unit.kind:
        if not b.unit.kind.startswith(f"{a.unit.kind}/"):
            return None
        a = a._replace(unit=b.unit._replace(factor=a.unit.factor))
    if first.kind == "year" and not b.unit:
        if is_dashed and second.end - second.start == 2:
            b = b._replace(number=a.number + (b.number - a.number) % 100)
            second = amount_value(second.start, second.end, b, "year")
        return (first, second) if b.number >= 1000 else None
    if second.kind == "year" and (a.unit or a.number < 100):
        return None
    if a.scale == 1 and 0 < a.number * b.scale < b.number:
        a = a._replace(number=a.number * b.scale, step=a.step * b.scale, scale=b.scale)
    if a.unit and b.unit and b.unit.other == a.unit:
        a = a._replace(unit=b.unit)
    a, b = a._replace(unit=a.unit or b.unit), b._replace(unit=b.unit or a.unit, hedge=a.hedge)
    return amount_value(first.start, first.end, a), amount_value(
        second.start, second.end, b, second.kind
    )


def _hours(first: Value, second: Value, b: Clock) -> tuple[Value, Value] | None:
    a = first.meaning
    if isinstance(a, Amount) and 0 < _whole(a) <= 24:
        a = Clock(_whole(a) * 3600, "" if a.number <= 12 else "24")
    if not isinstance(a, Clock):
        return None
    if a.half in ("", "12") and b.half not in ("", "12"):
        # "9 to 11 pm" starts in the evening, and "9 to 5 pm" in the morning.
        seconds = a.seconds
        if b.half != "24":
            seconds = min(
                seconds % 43200, seconds % 43200 + 43200, key=lambda s: (b.seconds - s - 1) % 86400
            )
        a = Clock(seconds, "24")
    elif a.half not in ("", "12") and b.half in ("", "12"):
        is_later = a.half != "24" and b.seconds <= a.seconds < b.seconds + 43200
        b = b._replace(seconds=(b.seconds + 43200 * is_later) % 86400, half="24")
    a = a._replace(zone=b.zone) if a.zone is None else a
    return clock_value(first.start, first.end, a), clock_value(second.start, second.end, b)
