"""Two short answers that are each, as a whole, a value or a formula."""

import re
from typing import NamedTuple

from samesay._values.comparing import all_same, compare, compare_amounts
from samesay._values.equations import compare_formulas, constant
from samesay._values.formulas import MAX_LENGTH, FormulaError, Node, parse, plain
from samesay._values.languages import SPELLED_LANGUAGES, guess_language
from samesay._values.numerals import roman_number
from samesay._values.reading import HEDGE_AFTER, HEDGE_BEFORE, read_values, version_value
from samesay._values.units import currency_before, unit_at
from samesay._values.value import Amount, Value, Verdict, amount_value
from samesay._values.working import symbols

_WRAPPERS = (
    ("$$", "$$"),
    ("$", "$"),
    ("\\(", "\\)"),
    ("\\[", "\\]"),
    ("**", "**"),
    ("`", "`"),
    ('"', '"'),
    ("“", "”"),
)
_LEAD = re.compile(
    r"(?:(?:in|on|at|from|between|the|year|exactly|version|am|im|um|le|en|el|à|a las?|il|nel|em|в"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day,?) )*(?:[+第'’]|an? )?",
    re.IGNORECASE,
)
_TRAIL = re.compile(
    r"(?: (?:old|tall|high|long|wide|deep|each|total|in total|exactly|sharp|года?|г)\b"
    r"|[个個条只位名人次种つ本]){0,2}"
)
_NOUN = re.compile(r"(?: [^\W\d_]+){1,3}")
_COUNTED = re.compile(r" (?:[a-z]{2,}[^su\W]s|people|children|men|women|teeth|fish|sheep)")
_BETWEEN_VALUES = re.compile(r",? (?:at |on |um )?|T|")
_SIZE = re.compile(r"\d+(?: ?[x×] ?\d+){1,2}")
_ASKS_VERSION = re.compile(r"\b(?:versions?|releases?)\b", re.IGNORECASE)
_AS_NUMBERS = {"once": "1", "thrice": "3", "a pair": "2", "nil": "0", "nought": "0"}


class _Stated(NamedTuple):
    """The values that make up an answer, as a date and its time do, and what they count."""

    values: tuple[Value, ...]
    noun: str = ""


def compare_answers(a: str, b: str, *, prompt: str = "") -> Verdict | None:
    """None unless both are values or formulas, and what was written settles it.

    The prompt shows the language, and whether 3.10 is a version.
    """
    if max(len(a), len(b)) > MAX_LENGTH:
        return None
    a, b = _bare(a), _bare(b)
    if _SIZE.fullmatch(a) and _SIZE.fullmatch(b):
        sizes = [re.findall(r"\d+", text) for text in (a, b)]
        return (
            "same"
            if sizes[0] == sizes[1]
            else None
            if sorted(sizes[0]) == sorted(sizes[1])
            else "different"
        )
    language = guess_language(prompt[-2000:])
    x, y = (_stated(text, language, bool(_ASKS_VERSION.search(prompt[-2000:]))) for text in (a, b))
    f, g = _formula(a), _formula(b)
    if x and y and not (f and g and _is_algebra(x, y)):
        if f and g and "°" in a + b and compare_formulas(f, g) == "same":
            return "same"
        # The m of 2m may be an unknown.
        if (
            f
            and g
            and bool(symbols(f)) != bool(symbols(g))
            and _has_unit(x) != _has_unit(y)
            and " " not in a + b
        ):
            return None
        return _compare_stated(x, y)
    if f and g:
        # A lone letter is more likely a choice or a grade than an unknown.
        if any(
            one.op == "symbol" and symbols(one) and one.text not in symbols(other)
            for one, other in ((f, g), (g, f))
        ) or (f.op == g.op == "symbol" and symbols(f)):
            return None
        verdict = compare_formulas(f, g)
        if verdict == "same" or not (_is_measured(x) or _is_measured(y) or "°" in a + b):
            return verdict
    p, q = _measure(a, x, language), _measure(b, y, language)
    if p and q:
        return compare_amounts(p, q) or "different"
    return compare_formulas(f, g) if f and g else None


def _bare(text: str) -> str:
    text = text.strip()
    for _ in range(4):
        text = re.sub(r"(?<!\.)[.。]\Z", "", text).strip()
        for opening, closing in _WRAPPERS:
            inner = text[len(opening) : -len(closing)]
            is_one = inner and opening not in inner.replace("\\$", "")
            if is_one and text.startswith(opening) and text.endswith(closing):
                text = inner.strip()
    text = re.sub(r"\\[()]", "", text)
    # Two signs enclose mathematics, unless each opens a price.
    text = re.sub(r"(?<!\\)\$([^$]*[^\s$\\-])\$(?!\d)", r"\1", text)
    return plain(text)


def _formula(text: str) -> Node | None:
    try:
        return parse(text)
    except FormulaError:
        return None


def _is_algebra(x: _Stated, y: _Stated) -> bool:
    """Whether the reading as formulas is the sounder: 2^64 is exact in it, and 4a is no code."""
    values = x.values + y.values
    if any(value.kind in ("identifier", "formula") for value in values):
        return all(
            value.kind in ("identifier", "formula", "number") for value in values
        ) and not any("-" in value.term[12:] for value in values if value.kind == "identifier")
    return all(
        value.kind == "number" and isinstance(value.meaning, Amount) and not value.meaning.step
        for value in values
    )


def _has_unit(stated: _Stated) -> bool:
    return isinstance(amount := stated.values[0].meaning, Amount) and bool(amount.unit)


def _is_measured(stated: _Stated | None) -> bool:
    return bool(
        stated
        and isinstance(amount := stated.values[0].meaning, Amount)
        and (amount.unit or amount.scale != 1)
    )


def _stated(text: str, language: str, is_version: bool) -> _Stated | None:
    if is_version and re.fullmatch(r"\d+(?:\.\d+)+", text):
        return _Stated((version_value(0, len(text), text),))
    text = _AS_NUMBERS.get(text.lower(), text) if language in ("", "en") else text
    if len(text) > 1 and (number := roman_number(text)):
        return _Stated((amount_value(0, len(text), Amount(number, 1)),))
    if re.fullmatch(r"0[xX][\da-fA-F]{1,11}|0b[01]{1,44}", text):
        return _Stated((amount_value(0, len(text), Amount(int(text, 0), 1)),))
    text = re.sub(
        r"\A[aA]n? (?=[a-z]+\Z)",
        lambda found: "1 " if unit_at(text, found.end() - 1) else found[0],
        text,
    )
    text = re.sub(r"\A(\d)['’] ?(\d\d?)(?:\"|”|'')?\Z", r"\1 ft \2 in", text)
    if stated := _whole(text, language or guess_language(text)):
        return stated
    # A number word alone does not show its language, but few are one in two languages.
    if not language and not re.search(r"\d", text) and len(text) < 60:
        readings = [
            found for code in SPELLED_LANGUAGES if (found := _whole(text, code)) and not found.noun
        ]
        if len({found.values[0].term for found in readings}) == 1:
            return readings[0]
    return None


def _whole(text: str, language: str) -> _Stated | None:
    values = read_values(text, language=language)
    if not 0 < len(values) <= 2:
        return None
    lead, trail = text[: values[0].start].lower(), text[values[-1].end :]
    if not _LEAD.fullmatch(lead) and not _LEAD.fullmatch(HEDGE_BEFORE.sub("", lead)):
        return None
    if hedge := HEDGE_AFTER.match(trail):
        trail = trail[hedge.end() :]
    if values[1:]:
        first, second = (value.meaning for value in values)
        gap = text[values[0].end : values[1].start]
        if gap in (" out of ", " in ") and isinstance(first, Amount) and isinstance(second, Amount):
            if (
                first.unit
                or second.unit
                or not 0 < first.number <= second.number
                or values[1].kind == "year"
            ):
                return None
            values = (
                amount_value(
                    0, len(text), Amount(first.number / second.number, 0, hedge=first.hedge)
                ),
            )
        elif {value.kind for value in values} != {
            "date",
            "clock time",
        } or not _BETWEEN_VALUES.fullmatch(gap):
            return None
    values = tuple(sorted(values, key=lambda value: value.kind))
    if _TRAIL.fullmatch(trail):
        return _Stated(values)
    is_counted = values[0].kind in ("number", "range") and _NOUN.fullmatch(trail)
    return _Stated(values, trail) if is_counted and len(trail) > 3 else None


def _compare_stated(x: _Stated, y: _Stated) -> Verdict | None:
    if len(x.values) != len(y.values):
        verdicts = {compare(a, b) for a in x.values for b in y.values}
        return "different" if "different" in verdicts else None
    verdict = all_same(map(_compare_whole, x.values, y.values))
    if x.noun.lower() == y.noun.lower():
        return verdict
    # "18 eggs" is 18. But a noun that is not known may be a unit, or turn the meaning.
    is_count = not (x.noun and y.noun) and _COUNTED.fullmatch(x.noun + y.noun)
    return verdict if is_count and not _is_measured(y if x.noun else x) else None


def _compare_whole(a: Value, b: Value) -> Verdict | None:
    """As whole answers, things that do not bear on each other are different."""
    verdict, x, y = compare(a, b), a.meaning, b.meaning
    if isinstance(x, Amount) and isinstance(y, Amount):
        if (x.hedge in ("over", "under")) != (y.hedge in ("over", "under")) and verdict == "same":
            return None
        return verdict or "different"
    if verdict is None and bool(a.ends) != bool(b.ends) and (a.meaning or b.meaning):
        return "different"
    if verdict is None and a.kind == b.kind == "range":
        return "different"
    if verdict is None and "year" in (a.kind, b.kind) and {a.kind, b.kind} <= {"year", "number"}:
        is_bare = a.term.replace("year:-", "number:") == b.term.replace("year:-", "number:")
        return None if is_bare else "different"
    return verdict


def _measure(text: str, stated: _Stated | None, language: str) -> Amount | None:
    """The amount in a value, or in a formula with a unit, as "r = 7π cm" has."""
    if stated and not stated.values[1:] and isinstance(amount := stated.values[0].meaning, Amount):
        return amount if not stated.noun or _COUNTED.fullmatch(stated.noun) else None
    if found := re.match(r"[A-Za-z] ?([=≈]) ?", text):
        text = text[found.end() :]
        if (named := _whole(text, language)) and not re.search(r"\d[A-Za-z]\Z", text):
            return _measure(text, named, language)
    unit = None
    if currency := currency_before(text, 1):
        unit, text = currency[0], text[1:]
    for place in (found.start() for found in re.finditer("[ °%]", text)):
        if not unit and (measured := unit_at(text, place)) and measured[1] == len(text):
            unit, text = measured[0], text[:place]
            break
    formula = _formula(text)
    amount = constant(formula) if formula else None
    return amount._replace(unit=unit) if amount else None
