"""Every value in running text."""

import re
import unicodedata
from dataclasses import replace

from samesay._values import times
from samesay._values.joining import joined
from samesay._values.languages import SPELLED_LANGUAGES, guess_language, spelled_numbers
from samesay._values.notation import formula_at
from samesay._values.numerals import (
    CARDINALS,
    HAN_DIGITS,
    ORDINALS,
    VULGAR,
    Read,
    and_a_part,
    digits_at,
    han_at,
    roman_number,
    with_scale,
    words_at,
)
from samesay._values.units import currency_after, currency_before, unit_at
from samesay._values.value import Amount, Hedge, Value, amount_value

_NUMBER_WORDS = frozenset({*CARDINALS, *ORDINALS, "half", "quarter", "twice", "a", "an"})
_AFTER_ARTICLE = "hundred|thousand|[mb]illion|trillion|dozen|half|third|quarter|fifth|tenth|eighth"


def _any_of(words: frozenset[str]) -> str:
    """Grouped by their first letter, which `re` would not do by itself."""
    firsts = sorted({word[0] for word in words})
    rests = ("|".join(sorted(word[1:] for word in words if word[0] == first)) for first in firsts)
    return "|".join(f"[{f}{f.upper()}](?i:{rest})" for f, rest in zip(firsts, rests, strict=True))


# Searching for a class of characters is several times faster than for a word boundary, so the
# pattern takes the character before a word too, and the text is given a space in front.
_WORD_START = re.compile(
    rf"[ \n\t(\[*_\"'“‘/:~–—-]((?:{_any_of((_NUMBER_WORDS | times.OPENING_WORDS) - {'a', 'an'})}"
    rf"|[aA]n?(?= (?:{_AFTER_ARTICLE}|hour and))|[IVXL]+)\b)"
)
_DIGIT_START = re.compile(r"[\d\\]\d*")
_OTHER_START = re.compile(f"[{VULGAR}√π{''.join(HAN_DIGITS)}十百千]")
_LETTERS = re.compile(r"[^\W\d_]+")
_NEXT_WORD = re.compile(r"['’]|\.?[ -]?([^\W\d_]+)")
_RANK = re.compile(r"(?:st|nd|rd|th|er|ème|e|ª)\b(?<!0er)")
_CHAIN = re.compile(r"\d+(?:(\.)\d+(?:\.\d+)+|-\d+(?:-\d+)+|(:)\d+(?::\d+)*)(?!\d)")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+")
_LONG = re.compile(r"\d{15,}|\d+\.\d{15,}")
_CODE = re.compile(r"[A-Za-z\d]+(?:\.\d+)*")
_BEFORE_VERSION = re.compile(
    r"(?:\b(?i:version|release|section|chapter|v\.?) ?"
    r"|\b(?!About|Around|The|Only|Approx)[a-z]?[A-Z][\w+#.]*[ -])\Z"
)
_SIGN = re.compile(
    r"(?:(?<![^\s(\[{=:;,~≈<>*_|$€£¥\u3040-\u9fff])[-−]|(?<![^\s(=])(?<!\d )–"
    r"|\b(?i:minus|negative|moins|menos|минус) |零下|负)\Z"
)
_SIGN_ENDS = ("-", "−", "–", "us ", "ve ", "ns ", "os ", "ус ", "下", "负", "US ", "VE ")
_BELOW_ZERO = re.compile(r" below (?:zero|freezing)")
_PRONOUN = re.compile(r"(?i:\b(?:no|the|this|that|which|any|each|every) )\Z")
_BEFORE_ROMAN = re.compile(
    r"(?:\b(?i:(war|part|chapter|volume|act|type|phase|stage|class|book|siglo|século))"
    r"|\b[A-Z][a-zé]+) \Z"
)
_HEDGE_WORDS: dict[Hedge, str] = {
    "about": "about around approximately approx. roughly nearly almost circa ca. c. some estimated "
    "~ ≈ close_to just_over just_under etwa ungefähr rund environ aproximadamente unos unas "
    "cerca_de alrededor_de ongeveer около примерно 约 約 大约",
    "over": "over above exceeding more_than greater_than at_least no_less_than not_less_than "
    "no_fewer_than upwards_of > ≥ >= über mehr_als mindestens plus_de más_de mais_de più_di oltre "
    "более 超过 至少",
    "under": "under below less_than fewer_than at_most up_to no_more_than not_more_than < ≤ <= "
    "unter weniger_als bis_zu höchstens moins_de menos_de meno_di менее 不到",
}
_HEDGES = {
    word.replace("_", " "): hedge for hedge, words in _HEDGE_WORDS.items() for word in words.split()
}
_HEDGE_ENDS = tuple({word[-3:] for word in _HEDGES} | {"约", "約"})
HEDGE_BEFORE = re.compile(
    "("
    + "|".join(rf"\b{re.escape(w)}" if w[0].isalpha() and w < "\u3040" else w for w in _HEDGES)
    + r") ?\Z"
)
HEDGE_AFTER = re.compile(
    r"(?P<over>\+(?![\w(]| \d)| or (?:more|over|above|older|higher)\b(?! than)|以上)"
    r"|(?P<under> or (?:less|fewer|under|below|younger|lower)\b(?! than)|以下)"
    r"|(?P<about> or so\b|左右|-?ish\b)"
)


def read_values(text: str, *, language: str | None = None) -> tuple[Value, ...]:
    """The values of a text, in order. `language` is a code such as "de", or is guessed."""
    language = guess_language(text) if language is None else language[:2].lower()
    starts = [found.start() for found in _DIGIT_START.finditer(text)]
    spelled = {}
    if language in SPELLED_LANGUAGES:
        spelled = spelled_numbers(text, language)
        starts += spelled
        starts += (w.start() for w in _LETTERS.finditer(text) if _opens_abroad(w[0]))
    else:
        starts += [found.start() for found in _WORD_START.finditer(" " + text)]
    if not text.isascii():
        starts += [found.start() for found in _OTHER_START.finditer(text)]
    values: list[Value] = []
    taken = 0
    for start in sorted(starts):
        if start < taken:
            continue
        if start in spelled:
            value = _spelled_abroad(text, start, *spelled[start], language)
        else:
            value = _value_at(text, start, language)
        if value:
            values.append(value if value.start >= taken else replace(value, start=taken))
            taken = value.end
    return joined(text, values) if len(values) > 1 else tuple(values)


def _opens_abroad(word: str) -> bool:
    return word.lower() in times.MONTHS or not word.strip("IVXL")


def _spelled_abroad(text: str, start: int, end: int, number: float, language: str) -> Value | None:
    # "Un" and "eine" are articles as a rule.
    if number == 1 and end - start < len(text) - 1 and not unit_at(text, end):
        return None
    return _quantity(text, start, (Amount(number, 1), end), language)


def _value_at(text: str, start: int, language: str) -> Value | None:
    first = text[start]
    if first.isdecimal():
        return _from_digits(text, start, language)
    if first in "\\√π":
        return formula_at(text, start)
    if first in VULGAR:
        return _quantity(text, start, (Amount(unicodedata.numeric(first), 0), start + 1), language)
    if first >= "\u3007":
        return _from_han(text, start, language)
    return _from_word(text, start, language)


def _from_digits(text: str, start: int, language: str) -> Value | None:
    before = text[start - 1 : start]
    if (
        before == "."
        and not text[start - 2 : start - 1].isalnum()
        and text[start - 2 : start] != ".."
    ):
        start -= 1
    elif before.isascii() and before.isalpha() and not currency_before(text, start):
        if before == "T" and (clock := times.time_in_digits(text, start, language)):
            return clock
        return _code(text, start)
    read = digits_at(text, start, language)
    end = read[1] if read else start
    if end - start > 14 or not read:
        # Longer than a float is exact.
        if found := _LONG.match(text, start):
            digits = found[0].rstrip("0") if "." in found[0] else found[0]
            if not read or len(digits.replace(".", "").strip("0")) > 14:
                sign = "-" if _SIGN.search(text, max(start - 9, 0), start) else ""
                return Value(start, found.end(), "identifier", f"identifier:{sign}{digits}")
        if not read:
            return None
    after = text[end : end + 1]
    if (
        (after in "-:/.h " or end - start > 2)
        and (
            text[end + 1 : end + 2].isdigit()
            or not text[start:end].isdigit()
            or text.startswith(" h", end)
        )
        and (value := times.time_in_digits(text, start, language) or _chain(text, start))
    ):
        return value
    if after >= "\u3040" and (value := _han_time(text, start, read)):
        return value
    if after in ("\\", "√", "π", "^", "!") and (value := formula_at(text, start)):
        return value
    return _quantity(text, start, read, language)


def _chain(text: str, start: int) -> Value | None:
    """Groups of digits that make no number: a version, a telephone number, a ratio."""
    found = _CHAIN.match(text, start)
    if not found or _GROUPED.fullmatch(found[0]):
        return None
    if found[1]:
        return version_value(start, found.end(), found[0])
    kind = "ratio" if found[2] else "identifier"
    return Value(start, found.end(), kind, f"{kind}:{found[0]}")


def version_value(start: int, end: int, written: str) -> Value:
    """3.10 is not 3.1, though 3.10.0 is 3.10. What is also a plain number keeps its term."""
    numbers = written.split(".")
    while len(numbers) > 1 and numbers[-1] == "0":
        numbers.pop()
    terms = []
    for size in range(1, min(len(numbers), 8) + 1):
        name = ".".join(numbers if size == 8 else numbers[:size])
        is_number = size == 1 or (size == 2 and not name.endswith("0"))
        terms.append(f"{'number' if is_number else 'version'}:{name}")
    return Value(start, end, "version", terms[-1], tuple(terms[:-1]))


def _code(text: str, position: int) -> Value | None:
    """Letters and digits in one word, as in B12, A320 and v2.1."""
    start = position
    while (
        start and position - start < 40 and text[start - 1].isascii() and text[start - 1].isalpha()
    ):
        start -= 1
    if not (found := _CODE.match(text, start)):
        return None
    if position == start + 1 and text[start] in "vV" and found[0][1:].replace(".", "").isdigit():
        return version_value(start, found.end(), found[0][1:])
    return Value(start, found.end(), "identifier", f"identifier:{found[0].lower()}")


def _from_word(text: str, start: int, language: str) -> Value | None:
    found = _LETTERS.match(text, start)
    if not found:
        return None
    word, end = found[0], found.end()
    if not word.strip("IVXL"):
        return _from_roman(text, start, word)
    lower = word.lower()
    if lower not in CARDINALS and (value := times.time_in_words(text, start, word)):
        return value
    if lower == "an" and text.startswith(" hour and", end):
        return _quantity(text, start, (Amount(1, 1), end), language)
    read = words_at(text, start) if lower in _NUMBER_WORDS else None
    if not read:
        return None
    value = _quantity(text, start, read, language)
    if lower == "one" and value and value.end == end:
        # "One of the best" and "no one" count nothing.
        is_pronoun = text.startswith((" of ", " another", "'s", "’s"), end)
        if is_pronoun or _PRONOUN.search(text, max(start - 7, 0), start):
            return None
    return value


def _from_roman(text: str, start: int, word: str) -> Value | None:
    number, end = roman_number(word), start + len(word)
    if not number:
        return None
    if (century := times.time_after_number(text, start, end, number)) and century.kind == "century":
        return century
    before = _BEFORE_ROMAN.search(text, max(start - 20, 0), start)
    if not before or (len(word) == 1 and not before[1]) or word in ("L", "XL"):
        return None
    if word == "I" and before[1].islower() and text[end : end + 1] == " ":
        return None
    return amount_value(start, end, Amount(number, 1))


def _from_han(text: str, start: int, language: str) -> Value | None:
    if not (read := han_at(text, start)):
        return None
    if value := _han_time(text, start, read):
        return value
    value, end = _quantity(text, start, read, language), read[1]
    # A lone numeral is part of many a word: 一些, 十分, 四川. It counts before a measure word.
    if value and value.end == start + 1 and len(text.strip("。 ")) > 1:
        is_count = (
            text[end : end + 1]
            in "个個条條只位名人次种種本张件颗座年月日倍层届章つ匹枚回冊大项部首"
        )
        return (
            value if (is_count and text[start] != "一") or text[start - 1 : start] == "第" else None
        )
    return value


def _han_time(text: str, start: int, read: Read) -> Value | None:
    number, end = int(read[0].number), read[1]
    return (
        times.year_after_era(text, start, end, number)
        or times.time_in_han(text, start)
        or times.time_after_number(text, start, end, number)
    )


def _quantity(text: str, start: int, read: Read, language: str) -> Value | None:
    """A number with all that belongs to it: sign, currency, scale, unit and hedge."""
    amount, end = read
    digits_start, digits_end = start, end
    is_negative = False
    if text.endswith(_SIGN_ENDS, 0, start) and (sign := _sign_start(text, start)) is not None:
        is_negative, start = True, sign
    unit = None
    if currency := currency_before(text, start):
        unit, start = currency
        if (sign := _sign_start(text, start)) is not None:
            is_negative, start = True, sign
    is_whole = amount.step == 1 and start == digits_start
    if is_whole and (rank := _RANK.match(text, end)):
        end = rank.end()
    if following := _NEXT_WORD.match(text, end):
        word = (following[1] or "s").lower()
        may_be_time = is_whole and word in times.TIME_WORDS
        if may_be_time and (time := times.time_after_number(text, start, end, int(amount.number))):
            return time
        if word == "and" and (part := and_a_part(text, end)):
            amount, end = Amount(amount.number + part[0], 0), part[1]
        amount, end = with_scale(text, amount, end, language, is_money=bool(unit))
    may_be_year = is_whole and text.endswith(("D ", "D. "), 0, start)
    if may_be_year and (year := times.year_after_era(text, start, end, int(amount.number))):
        return year
    is_rank = text.endswith(("st", "nd", "rd", "th"), 0, end) and not text.endswith("and", 0, end)
    if unit:
        unit, end = currency_after(text, end, unit)
    elif not is_rank and (measured := unit_at(text, end)):
        unit, end = measured
        if following and (part := and_a_part(text, end)) and unit.kind == "duration":
            amount, end = Amount(amount.number + part[0], 0), part[1]
        if unit.kind in ("temperature", "angle") and (below := _BELOW_ZERO.match(text, end)):
            is_negative, end = True, below.end()
    kind = "number"
    if not unit and end == digits_end and text[digits_start].isdigit():
        after = text[end : end + 1]
        if after.isalpha() and after.isascii() and after != "x":
            return _code(text, digits_start)
        if is_whole and end - start == 4 and 1000 <= amount.number < 2100:
            kind = "year"
        elif 0 < amount.step < 1 and start == digits_start and _is_version(text, start, end):
            return version_value(start, end, text[start:end])
    number = -amount.number if is_negative else amount.number
    amount = Amount(number, amount.step, amount.scale, unit, _hedge(text, start, end))
    return amount_value(start, end, amount, kind)


def _sign_start(text: str, position: int) -> int | None:
    found = _SIGN.search(text, max(position - 9, 0), position)
    if not found:
        return None
    # In "5 -10" and "7 minus 2" it joins two numbers.
    return (
        None
        if text[max(found.start() - 2, 0) : found.start()].rstrip()[-1:].isdigit()
        else found.start()
    )


def _is_version(text: str, start: int, end: int) -> bool:
    return text[start:end].replace(".", "", 1).isdigit() and bool(
        _BEFORE_VERSION.search(text, max(start - 20, 0), start)
    )


def _hedge(text: str, start: int, end: int) -> Hedge:
    before = text[max(start - 16, 0) : start].lower()
    if before.rstrip().endswith(_HEDGE_ENDS) and (found := HEDGE_BEFORE.search(before)):
        return _HEDGES[found[1]]
    if found := HEDGE_AFTER.match(text, end):
        return "over" if found["over"] else "under" if found["under"] else "about"
    return ""
