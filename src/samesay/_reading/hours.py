"""Weekly hours, as a record holds them and as a sentence states them."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from samesay._lazy import regex

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Opening and closing, in minutes after midnight. An empty tuple is a closed day.
Hours = tuple[int, ...]
Week = Mapping[int, Hours]

_DAY = r"\b(?a:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:days?)?)\b"
_UNTIL = r" ?(?:[-–—]|to|through|thru|until|till|and clos\w+ at) ?"
_CLOCK = r"(?:noon|midnight|\d\d?(?::\d\d?){0,2}(?: ?[ap]\.?m\b\.?)?(?: noon| midnight)?)"
_TIME = regex(r"(?P<hour>\d\d?)(?::(?P<minute>\d\d?))?[:\d]*(?: ?(?P<half>[ap]))?", re.IGNORECASE)
_RANGE = regex(rf"(?<![\d:$.])({_CLOCK})(?:{_UNTIL}|(?<=[m.]) and )({_CLOCK})(?!\d)", re.IGNORECASE)
_IS_CLOCK = regex(r":|[ap]\.?m|noon|midnight", re.IGNORECASE)
_SET = (
    rf"{_DAY}(?:{_UNTIL}{_DAY})?|\bweek(?:days?|ends?)\b"
    r"|\b(?:daily|every ?day|(?:seven|7) days(?: a week)?|all week)\b"
)
_ONE_SET = regex(_SET, re.IGNORECASE)
_DAY_NAME = regex(_DAY, re.IGNORECASE)
_PARTS = regex(
    rf"(?P<days>(?:{_SET})(?:(?:,? and |, | & | or )(?:on )?(?:{_SET})){{0,7}})"
    rf"|(?P<closed>\bclosed\b|\bnot open\b)|(?P<range>{_RANGE.pattern})"
    rf"|\b(?:opens? at (?P<opens>(?>{_CLOCK}))(?!{_UNTIL}\d)"
    rf"|(?:clos(?:es?|ing) at|until|till) (?P<closes>{_CLOCK}))",
    re.IGNORECASE,
)
_EXCEPT = regex(r"\b(?:except|exception|but|apart from|other than)\b[\w ]{0,12}$")
_OPEN = regex(r"\b(?:open(?:s|ed)?|clos(?:e[sd]?|ing)|operat\w+|hours)\b", re.IGNORECASE)
_OPENS = regex(r"\b(?:opens?|operat\w+)\b", re.IGNORECASE)
_HALF_DAY = 12 * 60


@dataclass(frozen=True)
class Stated:
    """What a sentence says of some days. A time that it does not give is None."""

    days: frozenset[int]
    hours: tuple[int | None, ...]
    start: int
    end: int

    def fits(self, hours: Hours) -> bool:
        # Equal opening and closing times mean all day in some records, and closed in others.
        return len(set(hours)) == 1 or (
            len(hours) == len(self.hours)
            and all(said in (None, real) for said, real in zip(self.hours, hours, strict=True))
        )


def day_of(key: str) -> int | None:
    return _day(key) if _DAY_NAME.fullmatch(key) else None


def hours_of(value: str) -> Hours | None:
    if value.strip().lower() == "closed":
        return ()
    found = _RANGE.fullmatch(value.strip())
    return _hours(found[1], found[2]) if found and _IS_CLOCK.search(value) else None


def written_hours(hours: Hours) -> str:
    return " to ".join(map(_written_time, hours)) or "closed"


def written_week(week: Week) -> str:
    """Days in a row with the same hours are named together."""
    parts = []
    for hours, run in groupby(range(len(DAYS)), week.get):
        first, *rest = (DAYS[day] for day in run)
        if hours is not None:
            parts.append(f"{' to '.join([first, *rest[-1:]])} {written_hours(hours)}")
    return ", ".join(parts)


def stated_hours(text: str) -> Iterator[Stated]:
    """Days go with the hours next to them, whichever comes first."""
    if not _OPEN.search(text):
        return
    parts = list(filter(_is_meant, _PARTS.finditer(text)))
    excepted = {p.start() for p in parts if p["days"] and _EXCEPT.search(text[: p.start()][-30:])}
    others = frozenset(day for p in parts if p.start() in excepted for day in _days(p[0]))
    parts.reverse()
    while parts:
        own = [parts.pop()]
        if parts and bool(parts[-1]["days"]) != bool(own[0]["days"]):
            own.append(parts.pop())
        named = next((part for part in own if part["days"]), None)
        times = next((part for part in own if not part["days"]), None)
        days = _days(named[0]) if named else frozenset()
        if named and named.start() not in excepted:
            days -= others
        elif named and not times:
            continue
        if times and not times["closed"]:
            found, ends = _RANGE.match(times[0]), times.group("opens", "closes")
            hours = _hours(*found.groups()) if found else [_minutes(t) if t else None for t in ends]
            yield Stated(
                days, tuple(hours), times.start(), times.start() + len(times[0].rstrip("."))
            )
        elif named and (times or _OPENS.search(text)):
            yield Stated(days, () if times else (None, None), *named.span())


def _is_meant(part: re.Match[str]) -> bool:
    if part["days"]:
        return part[0] not in ("sat", "sun", "wed")
    return bool(part["closed"] or _IS_CLOCK.search(part[0]))


def _day(name: str) -> int:
    return [day[:3].lower() for day in DAYS].index(name[:3].casefold())


def _days(text: str) -> frozenset[int]:
    days: set[int] = set()
    sets = [found[0].lower() for found in _ONE_SET.finditer(text)]
    for said in sets:
        if ends := [_day(name) for name in _DAY_NAME.findall(said)]:
            days.update((ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1))
        elif said.startswith("week"):
            days.update((5, 6) if said.startswith("weekend") else range(5))
        elif len(sets) == 1:
            days.update(range(7))
    return frozenset(days)


def _hours(opening: str, closing: str) -> Hours:
    first, last = _minutes(opening), _minutes(closing)
    # In "5-9 pm" the half of the day is said once.
    if opening.isdigit() and first + _HALF_DAY < last and "p" in closing.lower():
        first += _HALF_DAY
    return first, last


def _minutes(clock: str) -> int:
    found = _TIME.match(clock)
    if not found or clock.lower().endswith(("noon", "midnight")):
        return _HALF_DAY if clock.lower().endswith("noon") else 0
    hour = int(found["hour"])
    if found["half"] and hour <= 12:
        hour = hour % 12 + 12 * (found["half"].lower() == "p")
    return hour % 24 * 60 + int(found["minute"] or 0)


def _written_time(minutes: int) -> str:
    hour, minute = divmod(minutes, 60)
    return f"{hour % 12 or 12}:{minute:02} {'AM' if hour < 12 else 'PM'}"
