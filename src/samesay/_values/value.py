"""What a text's numbers, amounts and times are read into."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Verdict = Literal["same", "different"]
Hedge = Literal["", "about", "over", "under"]


class Unit(NamedTuple):
    """A number in this unit is `number * factor + offset` of `base`.

    Units of one `system` convert exactly; between systems people round. `other` is a second
    thing that the name may mean, as "pounds" is a weight or a sum.
    """

    kind: str
    base: str
    factor: float = 1.0
    system: str = "metric"
    offset: float = 0.0
    other: "Unit | None" = None


class Amount(NamedTuple):
    """`step` is the place value of the last digit written, and 0 for what is exact, as 1/3 is.

    `scale` is the "million" or power of ten, which `number` and `step` already include.
    """

    number: float
    step: float
    scale: float = 1.0
    unit: Unit | None = None
    hedge: Hedge = ""

    @property
    def in_base(self) -> float:
        return self.number * self.unit.factor + self.unit.offset if self.unit else self.number


class Date(NamedTuple):
    """0 stands for what was not said. In 04/05/2021, day and month `may_swap`."""

    year: int
    month: int
    day: int
    may_swap: bool = False


class Years(NamedTuple):
    first: int
    last: int


class Clock(NamedTuple):
    """Seconds after midnight. "4:30" has no `half` of the day, "16:30" has "24", and "half past
    four" has "12".
    """

    seconds: int
    half: Literal["", "am", "pm", "12", "24"]
    zone: int | None = None


# Never changed. It is not frozen because that takes four times as long to make.
@dataclass(unsafe_hash=True, slots=True)
class Value:
    """Values of one `kind` compete, and those of one `term` are exactly equal.

    `parts` are the terms of vaguer values that this one bears out: the year and the month of a
    date, the 34 of "34 cm", each end of a range. A hedge such as "about" lies outside the span.
    """

    start: int
    end: int
    kind: str
    term: str
    parts: tuple[str, ...] = ()
    meaning: Amount | Date | Years | Clock | None = None
    ends: tuple["Value", ...] = ()


def number_term(number: float) -> str:
    """Whatever could be a year is written as one, so that "1500" and "1,500" are one term."""
    if 1000 <= number < 2100 and number % 1 == 0:
        return f"year:{number:.0f}"
    return f"number:{number + 0.0:.14g}"


def amount_value(start: int, end: int, amount: Amount, kind: str = "number") -> Value:
    bare, unit = number_term(amount.number), amount.unit
    if not unit:
        return Value(start, end, kind, bare, (), amount)
    if unit.base == "%":
        return Value(start, end, unit.kind, number_term(amount.in_base), (bare,), amount)
    term = f"{unit.kind}:{amount.in_base + 0.0:.13g} {unit.base}"
    if " per " in unit.base:
        return Value(start, end, unit.kind, term, (bare, term.partition(" per ")[0]), amount)
    return Value(start, end, unit.kind, term, (bare,), amount)
