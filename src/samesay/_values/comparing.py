"""Whether two values say the same, given how precisely each was stated."""

import math
from collections.abc import Iterable
from itertools import product

from samesay._values.value import Amount, Clock, Date, Value, Verdict, Years

# How far apart a number and its rounding may lie, as a share of the number. They let 0.33 be a
# third, a mile 1.6 km, and 2.1 million 2,140,000, but not 0.3 a third or 2 million 2,400,000.
_DECIMALS, _CONVERTED, _SCALED, _HEDGED = 0.0105, 0.015, 0.025, 0.06
# And 42 km 42.195, and 384,000 km 384,400.
_WHOLE, _ROUND_MEASURE = 0.005, 0.0025
# "About 8,848" allows this much, though it is not round, and "over 300" this much more.
_ABOUT, _BEYOND = 0.01, 0.25


def compare(a: Value, b: Value) -> Verdict | None:
    """None where neither bears on the other, as a length and a mass, or a range and its middle."""
    if a.ends and b.ends:
        return all_same(map(compare, a.ends, b.ends))
    if a.ends or b.ends:
        return _against_range(*((a, b) if a.ends else (b, a)))
    x, y = a.meaning, b.meaning
    if isinstance(x, Amount) and isinstance(y, Amount):
        if "year" in (a.kind, b.kind):
            return _against_year(x, y, are_years=a.kind == b.kind)
        return compare_amounts(x, y)
    if isinstance(x, Clock) and isinstance(y, Clock):
        return _clocks(x, y)
    if isinstance(x, Date | Years) or isinstance(y, Date | Years):
        return _times(_as_time(a), _as_time(b))
    if a.term == b.term:
        return "same"
    if a.term in b.parts or b.term in a.parts:
        return None
    kinds = {a.kind, b.kind}
    return "different" if len(kinds) == 1 or kinds == {"version", "number"} else None


def all_same(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    found = set(verdicts)
    return "different" if "different" in found else None if None in found else "same"


def _verdict(is_same: bool) -> Verdict:
    return "same" if is_same else "different"


def _against_year(a: Amount, b: Amount, *, are_years: bool) -> Verdict | None:
    """What looks like a year may be a count, but two of them are never each other's rounding."""
    if are_years and {a.hedge, b.hedge} <= {"", "about"}:
        return _verdict(a.number == b.number)
    verdict = compare_amounts(a, b)
    return None if verdict == "different" and (a.unit or b.unit) else verdict


def compare_amounts(a: Amount, b: Amount) -> Verdict | None:
    verdicts = {_amounts(x, y) for x, y in product(_readings(a, b), _readings(b, a))}
    return "same" if "same" in verdicts else "different" if "different" in verdicts else None


def _readings(amount: Amount, other: Amount) -> list[Amount]:
    unit = amount.unit
    if not unit:
        return [amount]
    if not other.unit:
        bare = amount._replace(unit=unit._replace(factor=1.0, offset=0.0))
        if unit.base == "°" and not other.step:
            return [bare, Amount(math.radians(amount.in_base), 0)]
        return [bare, amount] if unit.base == "%" else [bare]
    if unit.base == "°" and unit.factor == 1 and other.unit.kind == "temperature":
        return [amount._replace(unit=other.unit)]
    # Two prices with their periods do not both lose them.
    if unit.other and not (" per " in unit.base and " per " in other.unit.base):
        return [amount, amount._replace(unit=unit.other)]
    return [amount]


def _amounts(a: Amount, b: Amount) -> Verdict | None:
    if a.unit and b.unit and a.unit.base != b.unit.base:
        if "binary B" in (a.unit.base, b.unit.base):
            return None
        return "different" if a.unit.kind == b.unit.kind else None
    x, y = (a.number, b.number) if a.unit == b.unit else (a.in_base, b.in_base)
    is_equal = math.isclose(x, y, rel_tol=1e-14 if a.unit == b.unit else 1e-12)
    bounds = [amount.hedge for amount in (a, b) if amount.hedge in ("over", "under")]
    if len(bounds) == 2:
        if bounds[0] != bounds[1]:
            return "different" if (x >= y) == (a.hedge == "over") or is_equal else None
        return "same" if is_equal else None
    if is_equal:
        return "same"
    if bounds:
        bound, point = (x, y) if a.hedge == bounds[0] else (y, x)
        if (point > bound) != (bounds[0] == "over"):
            return "different"
        is_near = abs(point - bound) <= _BEYOND * abs(bound)
        return "same" if is_near and _is_round(a if a.hedge == bounds[0] else b) else None
    return _verdict(_rounds(a, b, x, y) or _rounds(b, a, y, x))


def _is_round(amount: Amount) -> bool:
    return amount.scale > 1 or _round_step(amount) > 1


def _round_step(amount: Amount) -> float:
    """The place of the last digit that is not a trailing zero."""
    step = amount.step
    while step >= 1 and amount.number and round(amount.number / step) % 10 == 0:
        step *= 10
    return step


def _rounds(rough: Amount, fine: Amount, x: float, y: float) -> bool:
    """Whether `rough`, which is x, is how someone would put `fine`, which is y."""
    unit, other = rough.unit, fine.unit
    kind = unit.kind if unit else other.kind if other else ""
    factor = unit.factor if unit and unit != other else 1.0
    gap, round_step = abs(x - y), _round_step(rough)

    def within(step: float, share: float) -> bool:
        return gap <= step * factor * 0.500001 and gap <= share * abs(y)

    if unit and other and unit.system != other.system:
        if kind == "temperature":
            # Ovens are set in fives on either scale.
            is_oven = min(x, y) > 390 and rough.number % 5 == fine.number % 5 == 0
            return gap <= (5 if is_oven else rough.step * factor * 0.500001)
        if within(round_step, _CONVERTED):
            return True
    if rough.hedge:
        return within(round_step, _HEDGED) or within(math.inf, _ABOUT)
    if fine.hedge and within(round_step, _CONVERTED):
        return True
    # 99.9% is not 100%: near the whole, it is the rest that counts.
    if kind == "percentage" and gap > 0.05 * abs((100 if unit == other else 1) - y):
        return False
    if not rough.step:
        return False
    if rough.scale != 1:
        return within(rough.step, _SCALED)
    if rough.step < 1:
        # 1.5 and $1.5 are meant exactly, where 1.5 km and 16.7 need not be.
        digits = abs(rough.number) / rough.step
        is_fine = digits > 99.5 or (digits > 9.5 and rough.step < 0.05)
        is_fine = rough.step < 0.05 if kind == "money" else is_fine or bool(kind)
        return is_fine and within(rough.step, _DECIMALS)
    # A whole number is exact if it counts or pays, and may be rounded if it measures.
    if kind == "percentage":
        return bool(unit) and within(1, _DECIMALS)
    if kind in ("money", "temperature") or not unit or unit != other:
        return False
    is_large = round_step >= 1000 and abs(rough.number) >= 1e4
    return within(1, _WHOLE) or (is_large and within(round_step, _ROUND_MEASURE))


def _clocks(a: Clock, b: Clock) -> Verdict:
    if a.zone is not None and b.zone is not None:
        return _verdict((a.seconds - a.zone - b.seconds + b.zone) % 86400 == 0)
    # A plain "4:30" is "4:30 pm" without its unit, but it is not 16:30.
    halves = {a.half, b.half}
    is_open = "12" in halves or halves in ({"", "pm"}, {"", "am"})
    return _verdict((a.seconds - b.seconds) % (43200 if is_open else 86400) == 0)


def _as_time(value: Value) -> Date | Years | None:
    meaning = value.meaning
    if isinstance(meaning, Amount):
        is_year = value.kind in ("year", "number") and meaning.step == 1 and meaning.number > 0
        return Date(int(meaning.number), 0, 0, value.kind != "year") if is_year else None
    return meaning if isinstance(meaning, Date | Years) else None


def _times(a: Date | Years | None, b: Date | Years | None) -> Verdict | None:
    if not a or not b:
        return None
    if isinstance(a, Date) and isinstance(b, Date):
        return _dates(a, b)
    if a == b:
        return "same"
    x, y = (t if isinstance(t, Years) else Years(t.year, t.year) for t in (a, b))
    is_known = all(isinstance(t, Years) or (t.year and (t.month or not t.may_swap)) for t in (a, b))
    return "different" if is_known and (x.last < y.first or y.last < x.first) else None


def _dates(a: Date, b: Date) -> Verdict | None:
    for plain, other in ((a, b), (b, a)):
        # A plain number, which may be the 79 of "AD 79" or anything else.
        if plain.may_swap and not plain.month:
            return "same" if plain.year == other.year else None
    shared = [x == y for x, y in zip(a[:3], b[:3], strict=True) if x and y]
    if not shared:
        return None
    if all(shared):
        return "same"
    if a.may_swap != b.may_swap:
        open_date, other = (a, b) if a.may_swap else (b, a)
        if _dates(Date(open_date.year, open_date.day, open_date.month), other) == "same":
            return None
    return "different"


def _against_range(span: Value, point: Value) -> Verdict | None:
    verdicts = [compare(end, point) for end in span.ends]
    if verdicts != ["different", "different"]:
        return None
    low, high, place = (_place(value, point) for value in (*span.ends, point))
    if low is None or high is None or place is None or point.kind == "clock time":
        return None
    return None if min(low, high) <= place <= max(low, high) else "different"


def _place(value: Value, point: Value) -> float | None:
    meaning = value.meaning
    if isinstance(meaning, Amount):
        has_unit = isinstance(point.meaning, Amount) and point.meaning.unit
        return meaning.in_base if has_unit else meaning.number
    return meaning.year or None if isinstance(meaning, Date) else None
