"""Numbers and dates by value, so that "two", "2" and "2.0" are one term and 1912 is not 1913."""

import re
from collections.abc import Iterator
from decimal import Decimal

from samesay._lazy import regex

_UNITS = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_UNIT_RANKS = (
    "zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {
    **{word: n for words in (_UNITS, _UNIT_RANKS) for n, word in enumerate(words.split())},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    **{f"{word[:-1]}ieth": 10 * n for n, word in enumerate(_TENS.split(), 2)},
}
_SCALES = {
    "hundred": 100,
    "thousand": 10**3,
    "million": 10**6,
    "billion": 10**9,
    "trillion": 10**12,
}
_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {name[:3]: n for n, name in enumerate(_MONTH_NAMES.split(), 1)}

_MONTH = f"(?:{_MONTH_NAMES.replace(' ', '|')}|(?:{'|'.join(_MONTHS)}|sept)\\b\\.?)"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])"
_SCALE = f"(?:{'|'.join(_SCALES)})\\b"
_UNIT = f"(?:{'|'.join(_UNITS.split()[1:10] + _UNIT_RANKS.split()[1:10])})\\b"
_BELOW_100 = f"(?:(?:{_TENS.replace(' ', '|')})[- ]{_UNIT}|(?:{'|'.join(_SPELLED)})\\b)"
_DIGITS = rf"""
      (?<!\d)(?P<iso>\d{{4}}-(?:0[1-9]|1[0-2])-[0-3]\d)(?!\d)
    | (?<![\d.,])(?P<day>{_DAY})(?:st|nd|rd|th)?\ (?:of\ )?(?P<of_month>{_MONTH})(?![a-z])
    | (?<!\d)(?P<span>[12]\d{{3}}[-–/]\d\d)(?![\d-])
    | (?P<minus>(?<![^\s(=$€£])[-−])?
      (?P<digits>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.])\.\d+)
      (?:(?:st|nd|rd|th|'?s)\b)?(?:\ (?P<scale>{_SCALE}))?
"""
_WORDS = rf"""
      (?P<month>{_MONTH})\ (?:the\ )?(?P<then_day>{_DAY})(?:st|nd|rd|th)?\b
    | (?P<lone_month>(?-i:{_MONTH_NAMES.title().replace(" ", "|")}))\b
    | (?P<spelled>(?:{_BELOW_100}|a(?=\ {_SCALE}))
        (?:\ {_SCALE}(?:\ (?:and\ )?{_BELOW_100})?){{0,6}})
"""
_VALUE = regex(f"{_DIGITS}|{_WORDS}", re.IGNORECASE | re.VERBOSE)
# Where a value may start. Trying the whole pattern at every character is several times slower.
_OPENINGS = "|".join(sorted({word[:3] for word in (*_SPELLED, *_MONTHS)} | {"a (?=[hmbt])"}))
_START = regex(rf"[-−.]{{0,2}}\d|\b(?=[adefjmnostzADEFJMNOSTZ])(?i:{_OPENINGS})")
# "One of the best" counts nothing.
_PRONOUN_ONE = regex(r"\bone (?=of\b|another\b)", re.IGNORECASE)


def split_values(text: str) -> Iterator[tuple[str, list[str]]]:
    """Each stretch of other text, with the `kind:value` terms of the number or date after it."""
    text, taken = _PRONOUN_ONE.sub(" ", text), 0
    for start, end, terms in find_values(text):
        yield text[taken:start], terms
        taken = end
    yield text[taken:], []


def find_values(text: str) -> Iterator[tuple[int, int, list[str]]]:
    """The start, the end and the `kind:value` terms of each number or date."""
    position = 0
    while start := _START.search(text, position):
        position = start.start() + 1
        if not _PRONOUN_ONE.match(text, start.start()) and (
            found := _VALUE.match(text, start.start())
        ):
            yield found.start(), found.end(), _terms(found)
            position = found.end()


def value_kind(term: str) -> str:
    """Values of one kind compete: a year contradicts another year, not a head count."""
    return term.partition(":")[0]


def _terms(found: re.Match[str]) -> list[str]:
    if found["digits"]:
        digits = f"{Decimal(found['digits'].replace(',', '')):f}"
        sign = "-" if found["minus"] else ""
        if found["scale"] and len(digits) < 20:
            digits = f"{Decimal(digits) * _SCALES.get(found['scale'].lower(), 1):f}"
        return [_number(digits, sign)]
    if found["spelled"]:
        return [_number(str(_spelled_value(found["spelled"])))]
    if found["iso"]:
        year, month, day = map(int, found["iso"].split("-"))
        return [_number(str(year)), f"month:{month}", f"day:{month}-{day}"]
    if found["span"]:
        first = found["span"][:4]
        return [_number(first), _number(first[:2] + found["span"][5:])]
    name = found["of_month"] or found["month"] or found["lone_month"]
    month = _MONTHS.get(name[:3].casefold(), 0)
    day_text = found["day"] or found["then_day"]
    return [f"month:{month}", *([f"day:{month}-{int(day_text)}"] if day_text else [])]


def _number(digits: str, sign: str = "") -> str:
    # Worked on as text, since identifiers are longer than any float is exact.
    whole, _, fraction = digits.partition(".")
    whole, fraction = whole.lstrip("0") or "0", fraction.rstrip("0")
    if not sign and not fraction and len(whole) == 4 and whole < "2100":
        return f"year:{whole}"
    return f"number:{sign}{whole}{'.' if fraction else ''}{fraction}"


def _spelled_value(words: str) -> int:
    total = group = 0
    for word in re.split("[- ]", words.lower()):
        if word == "hundred":
            group = max(group, 1) * 100
        elif word in _SCALES:
            total, group = total + max(group, 1) * _SCALES[word], 0
        else:
            group += _SPELLED.get(word, 0)
    return total + group
