"""Every value in running text."""

import re
import unicodedata
from dataclasses import replace
from functools import lru_cache

from samesay._lazy import regex
from samesay._values import times
from samesay._values.joining import joined
from samesay._values.languages import SPELLED_LANGUAGES, guess_language, is_number_word, spelled_at
from samesay._values.notation import expressions, formula_at, formula_value
from samesay._values.numerals import (
    CARDINALS,
    HAN_DIGITS,
    ORDINALS,
    VULGAR,
    Read,
    and_a_part,
    digits_at,
    han_at,
    is_scale,
    roman_number,
    with_scale,
    words_at,
)
from samesay._values.units import (
    INCH,
    MARK_ENDS,
    currency_after,
    currency_before,
    may_open_unit,
    unit_at,
)
from samesay._values.value import Amount, Hedge, Unit, Value, amount_value, number_term

_NUMBER_WORDS = frozenset({*CARDINALS, *ORDINALS, "half", "quarter", "twice", "a", "an"})
_AFTER_ARTICLE = "hundred|thousand|[mb]illion|trillion|dozen|half|third|quarter|fifth|tenth|eighth"


def _any_of(words: frozenset[str]) -> str:
    """Grouped by their first letter, which `re` would not do by itself."""
    firsts = sorted({word[0] for word in words})
    rests = ("|".join(sorted(word[1:] for word in words if word[0] == first)) for first in firsts)
    return "|".join(f"[{f}{f.upper()}](?i:{rest})" for f, rest in zip(firsts, rests, strict=True))


# Searching for a class of characters is several times faster than for a word boundary, so the
# pattern takes the character before a word too, and the text is given a space in front.
_WORD_START = regex(
    rf"[ \n\t(\[*_\"'“‘/:~–—-](?:{_any_of((_NUMBER_WORDS | times.OPENING_WORDS) - {'a', 'an'})}"
    rf"|[aA]n?(?= (?:{_AFTER_ARTICLE}|hour and))|[IVXL]+e?"
    r"|[oO]nce(?= (?:an?|per|every|daily|weekly|monthly)\b))\b"
)
_DIGIT_START = regex(r"[\d\\](?:(?<=\d)\d*|[dt]?frac|sqrt|pi)")
_OTHER_START = regex(f"[{VULGAR}√π{''.join(HAN_DIGITS)}十百千]")
_VARIANTS = dict(zip("\u00a0\u202f\u2009\u2011\u2010－．：／＄", "   ---.:/$", strict=True))
_VARIANT = regex(f"[{''.join(_VARIANTS)}]")
_LETTERS = regex(r"[^\W\d_]+")
_PLAIN = regex(
    r"(?<![^ ({\n])([1-9]\d{0,5})(?=[,;:)}](?!\d)|\.?(?:\Z|\n)| [-=+/)]| ?\\[)\]]"
    r"|(?<=\d{4})(?: to | and |–)\d{4}| ([a-z]+)\b)"
)
_MARKED = regex(r"\d+(?:[-:/.]| ?h ?)\d")
_ENDS_WORD = regex(r"[\w.)]")
_RANK_WORD = regex(r"rst|ond|ird|.th", re.IGNORECASE)
_NEXT_WORD = regex(r"['’]|\.?[ -]?([^\W\d_]{1,20})")
_RANK = regex(r"(?:st|nd|rd|th|er|ème|e|ª)\b(?<!0er)")
_CHAIN = regex(r"\d+(?:(\.)\d+(?:\.\d+)+|-\d+(?:-\d+)+|(:)\d+(?::\d+)*)(?!\d)")
_GROUPED = regex(r"[1-9]\d{0,2}(?:\.\d{3})+")
_LONG = regex(r"\d+(?:[, ]\d{3})*(?:\.\d+)?")
_DOTTED = regex(r"\d+\.\d+")
_ASKS_VERSION = regex(r"\b(?:versions?|versi[oó]ne?|release)\b|版本", re.IGNORECASE)
_HEIGHT = regex(
    r"(\d)(?:['’′] ?| (?:foot|feet|ft) (?=\d\d?(?:[.,;]?(?!\w| \w)| tall)))"
    r"(1[01]|\d)(?![\d/]|\.\d)(?:[\"”″]|'')?"
)
_CODE = regex(r"[A-Za-z\d]+(?:\.\d+)*")
_BEFORE_VERSION = regex(
    r"(?:\b(?i:(?:version|release)(?: is| was|:)?|section|chapter|v\.?) ?"
    r"|\b(?!The |Only |Exactly |Just )[a-z]?[A-Z][\w+#.]*[ -])\Z"
)
_SIGN = regex(
    r"(?:(?<![^\s(\[{=:;,~≈<>*_|$€£¥\u3040-\u9fff])[-−]|(?<![^\s(=])(?<!\d )–"
    r"|\b(?i:minus|negative|moins|menos|минус) |零下|负)\Z"
)
_SIGN_ENDS = ("-", "−", "–", "us ", "ve ", "ns ", "os ", "ус ", "下", "负", "US ", "VE ")
_BELOW_ZERO = regex(r" below (?:zero|freezing)")
_PRONOUN = regex(r"(?i:\b(?:no|the|this|that|which|any|each|every) )\Z")
_BEFORE_ROMAN = regex(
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
_HEDGE_ENDS = tuple(_HEDGES)
_TELLING_ENDS = tuple(
    f"{end} " for end in (*_HEDGE_ENDS, "nus", "ive", "ins", "nos", "нус", "ad", "d.", *MARK_ENDS)
)
HEDGE_BEFORE = regex(
    "("
    + "|".join(rf"\b{re.escape(w)}" if w[0].isalpha() and w < "\u3040" else w for w in _HEDGES)
    + r") ?\Z"
)
HEDGE_AFTER = regex(
    r"(?P<over>\+(?![\w(]| \d)| or (?:more|over|above|older|higher)\b(?! than)|以上)"
    r"|(?P<under> or (?:less|fewer|under|below|younger|lower)\b(?! than)|以下)"
    r"|(?P<about> or so\b|左右|-?ish\b)"
)


def read_values(text: str, *, language: str | None = None, prompt: str = "") -> tuple[Value, ...]:
    """The values of a text, in order. `language` is a code such as "de", or is guessed.

    A `prompt` shows the language where the text is too short to, and whether 3.10 is a version.
    """
    if not text.isascii():
        text = _VARIANT.sub(lambda found: _VARIANTS[found[0]], text)
    own = guess_language(text) if language is None else language[:2].lower()
    language = own or (language_of_prompt(prompt) if prompt else "")
    starts = [found.start() for found in _DIGIT_START.finditer(text)]
    if language in SPELLED_LANGUAGES:
        starts += [w.start() for w in _LETTERS.finditer(text) if _opens_abroad(w[0], language)]
    if own not in SPELLED_LANGUAGES:
        starts += [found.start() for found in _WORD_START.finditer(" " + text)]
    if not text.isascii():
        starts += [found.start() for found in _OTHER_START.finditer(text)]
    algebra = dict(expressions(text))
    if not starts and not algebra:
        return ()
    values: list[Value] = []
    taken = 0
    for start in sorted([*starts, *algebra]):
        if start < taken:
            continue
        value = _value_at(text, start, language)
        if start in algebra and _is_cut_short(text, value, algebra[start]):
            value = formula_value(text, start, algebra[start]) or value
        if value:
            values.append(value if value.start >= taken else replace(value, start=taken))
            taken = value.end
    if prompt and _ASKS_VERSION.search(prompt[-2000:]):
        values = [_as_version(text, value) for value in values]
    return joined(text, values) if len(values) > 1 else tuple(values)


@lru_cache(maxsize=16)
def language_of_prompt(prompt: str) -> str:
    return guess_language(prompt[-2000:])


def may_have_value_abroad(text: str) -> bool:
    """False if `read_values` would find nothing in any of the `SPELLED_LANGUAGES`."""
    return (
        any(map(_opens_anywhere_abroad, _LETTERS.findall(text)))
        or any(pattern.search(text) for pattern in (_DIGIT_START, _OTHER_START, _VARIANT))
        or any(expressions(text))
    )


@lru_cache(maxsize=1 << 14)
def _opens_anywhere_abroad(word: str) -> bool:
    return _opens_in_all(word) or is_number_word(word)


def _is_cut_short(text: str, value: Value | None, end: int) -> bool:
    """Whether a value is only the start of the algebra there: 5m² is an area, but 2x + 1 no 2."""
    if not value or value.kind == "identifier":
        return True
    # "2k - 3k" is a range.
    is_range = re.fullmatch(r" ?- ?[\d.]+[a-z]", text[value.end : end])
    return value.end < end and not (is_range and text[end - 1] == text[value.end - 1])


@lru_cache(maxsize=1 << 14)
def _opens_abroad(word: str, language: str) -> bool:
    return _opens_in_all(word) or bool(spelled_at(word, 0, language))


def _opens_in_all(word: str) -> bool:
    lower = word.lower()
    return lower in times.MONTHS or lower == "eine" or not word.removesuffix("e").strip("IVXL")


def _spelled_abroad(text: str, start: int, language: str) -> Value | None:
    is_one = text[start : start + 5].lower() == "eine "
    if not (spelled := (1, start + 4, False) if is_one else spelled_at(text, start, language)):
        return None
    number, end, is_rank = spelled
    if is_rank:
        time = times.time_after_number(text, start, end, int(number))
        return time or amount_value(start, end, Amount(number, 1), "ordinal")
    # "Un" and "eine" are articles as a rule.
    is_counted = (
        unit_at(text, end) or with_scale(text, Amount(1, 1), end, language, is_money=False)[1] > end
    )
    if number == 1 and end - start < len(text) - 1 and not is_counted:
        return None
    size = next((size for size in (1e9, 1e6) if number and number % size == 0), 1)
    amount = Amount(number, size if number % 1 == 0 else 0, size)
    return _quantity(text, start, (amount, end), language)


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
    abroad = _spelled_abroad(text, start, language) if language in SPELLED_LANGUAGES else None
    return abroad or _from_word(text, start, language)


def _from_digits(text: str, start: int, language: str) -> Value | None:
    if plain := _plain_number(text, start):
        return plain
    before = text[start - 1 : start]
    if before == "." and not _ENDS_WORD.match(text, max(start - 2, 0), start - 1):
        start -= 1
    elif before.isascii() and before.isalpha() and not currency_before(text, start):
        if before == "T" and (clock := times.time_in_digits(text, start, language)):
            return clock
        if before != "x" or not text[start - 2 : start - 1].isdigit():
            return _code(text, start)
    if not (read := digits_at(text, start, language)):
        return _long_number(text, start)
    if _MARKED.match(text, start) and (
        value := times.time_in_digits(text, start, language) or _chain(text, start)
    ):
        return value
    if height := _HEIGHT.match(text, start):
        inches = Amount(int(height[1]) * 12 + int(height[2]), 1, unit=INCH)
        return amount_value(
            start, height.end(), inches._replace(hedge=_hedge(text, *height.span()))
        )
    after = text[read[1] : read[1] + 2].lstrip(" ")[:1]
    if after >= "\u3040" and (value := _han_time(text, start, read)):
        return value
    if after in ("\\", "√", "π", "^") and (value := formula_at(text, start)):
        return value
    return _quantity(text, start, read, language)


def _plain_number(text: str, start: int) -> Value | None:
    """The usual case, a whole number to which nothing around it belongs, read quickly."""
    found = _PLAIN.match(text, start)
    if not found or text[max(start - 16, 0) : start].lower().endswith(_TELLING_ENDS):
        return None
    if found[2] and _may_belong(found[2]):
        return None
    term = number_term(number := float(found[1]))
    return Value(start, found.end(1), term[: term.index(":")], term, (), Amount(number, 1))


@lru_cache(maxsize=1 << 14)
def _may_belong(word: str) -> bool:
    lower = word.lower()
    is_known = lower in times.TIME_WORDS or lower in ("and", "or", "x") or is_scale(lower)
    return is_known or may_open_unit(word)


def _long_number(text: str, start: int) -> Value | None:
    """Kept as text, since it has more digits than a float."""
    if not (found := _LONG.match(text, start)):
        return None
    sign = _sign_start(text, start)
    digits = "-" * (sign is not None) + re.sub("[, ]", "", found[0])
    return Value(start if sign is None else sign, found.end(), "identifier", f"identifier:{digits}")


def _chain(text: str, start: int) -> Value | None:
    """Groups of digits that make no number: a version, a telephone number, a ratio."""
    found = _CHAIN.match(text, start)
    if not found or _GROUPED.fullmatch(found[0]):
        return None
    if found[1]:
        return _version_value(start, found.end(), found[0])
    kind = "ratio" if found[2] else "identifier"
    return Value(start, found.end(), kind, f"{kind}:{found[0]}")


def _version_value(start: int, end: int, written: str) -> Value:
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


def _as_version(text: str, value: Value) -> Value:
    is_dotted = value.kind == "number" and _DOTTED.fullmatch(text, value.start, value.end)
    return _version_value(value.start, value.end, is_dotted[0]) if is_dotted else value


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
        return _version_value(start, found.end(), found[0][1:])
    return Value(start, found.end(), "identifier", f"identifier:{found[0].lower()}")


def _from_word(text: str, start: int, language: str) -> Value | None:
    found = _LETTERS.match(text, start)
    if not found:
        return None
    word, end = found[0], found.end()
    if not word.removesuffix("e").strip("IVXL"):
        return _from_roman(text, start, word)
    lower = word.lower()
    if lower not in CARDINALS and (value := times.time_in_words(text, start, word)):
        return value
    # "First, add them" ranks nothing.
    if word in ("First", "Second", "Third") and text.startswith(", ", end):
        return None
    if lower == "once" or (lower == "an" and text.startswith(" hour and", end)):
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
    number, end = roman_number(word.removesuffix("e")), start + len(word)
    if not number:
        return None
    if (century := times.time_after_number(text, start, end, number)) and century.kind == "century":
        return century
    before = _BEFORE_ROMAN.search(text, max(start - 20, 0), start)
    if not before or (len(word) == 1 and not before[1]) or word in ("L", "XL") or word[-1] == "e":
        return None
    if word == "I" and before[1].islower() and text[end : end + 1] == " ":
        return None
    return amount_value(start, end, Amount(number, 1), "ordinal")


def _from_han(text: str, start: int, language: str) -> Value | None:
    if not (read := han_at(text, start)):
        return None
    if value := _han_time(text, start, read):
        return value
    value, end = _quantity(text, start, read, language), read[1]
    # A lone numeral is part of many a word: 一些, 十分, 四川. It counts before a measure word.
    if value and value.end == start + 1 and (start or text[1:3] not in ("", "。")):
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
    first, unit, is_negative = _opening(text, start)
    # The dollar signs of $5$ are LaTeX's.
    if unit and text[first] == "$" and text.startswith("$", end):
        first, unit = first + 1, None
    if (
        amount.step == 1
        and first == start
        and (value := _time_or_rank(text, start, read, language))
    ):
        return value
    if part := and_a_part(text, end):
        amount, end = Amount(amount.number + part[0], 0), part[1]
    amount, end = with_scale(text, amount, end, language, is_money=bool(unit))
    if unit:
        unit, end = currency_after(text, end, unit)
    elif measured := unit_at(text, end):
        unit, end = measured
        if unit.kind == "duration" and (part := and_a_part(text, end)):
            amount, end = Amount(amount.number + part[0], 0), part[1]
        if unit.kind in ("temperature", "angle") and (below := _BELOW_ZERO.match(text, end)):
            is_negative, end = True, below.end()
    kind = "number"
    if not unit and end == read[1] and text[start].isdigit():
        after = text[end : end + 1]
        if after.isalpha() and after.isascii() and after != "x":
            return _code(text, start)
        if end - first == 4 and amount.step == 1 and 1000 <= amount.number < 2100:
            kind = "year"
        elif 0 < amount.step < 1 and first == start and _is_version(text, start, end):
            return _version_value(start, end, text[start:end])
    number = -amount.number if is_negative else amount.number
    amount = Amount(number, amount.step, amount.scale, unit, _hedge(text, first, end))
    return amount_value(first, end, amount, kind)


def _opening(text: str, start: int) -> tuple[int, Unit | None, bool]:
    """Where an amount starts with its sign and currency, that currency, and if it is negative."""
    sign = _sign_start(text, start)
    start = start if sign is None else sign
    if not (currency := currency_before(text, start)):
        return start, None, sign is not None
    outer = _sign_start(text, currency[1])
    return currency[1] if outer is None else outer, currency[0], (sign, outer) != (None, None)


def _time_or_rank(text: str, start: int, read: Read, language: str) -> Value | None:
    amount, end = read
    number = int(amount.number)
    if language != "en" and (time := times.time_abroad(text, start, end, number)):
        return time
    if text[start].isdigit() and (rank := _RANK.match(text, end)):
        end = rank.end()
    following = _NEXT_WORD.match(text, end)
    may_be_time = following and (following[1] or "s").lower() in times.TIME_WORDS
    if may_be_time and (time := times.time_after_number(text, start, end, number)):
        return time
    if end > read[1] or _RANK_WORD.match(text, max(end - 3, start), end):
        return amount_value(start, end, amount, "ordinal")
    is_era = text.endswith(("D ", "D. "), 0, start)
    return times.year_after_era(text, start, end, number) if is_era else None


def _sign_start(text: str, position: int) -> int | None:
    if not text.endswith(_SIGN_ENDS, 0, position):
        return None
    if not (found := _SIGN.search(text, max(position - 9, 0), position)):
        return None
    # In "5 -10" and "7 minus 2" it joins two numbers.
    return (
        None
        if text[max(found.start() - 2, 0) : found.start()].rstrip()[-1:].isdigit()
        else found.start()
    )


def _is_version(text: str, start: int, end: int) -> bool:
    is_named = _BEFORE_VERSION.search(text, max(start - 30, 0), start)
    return bool(is_named and _DOTTED.fullmatch(text, start, end) and not _hedge(text, start, end))


def _hedge(text: str, start: int, end: int) -> Hedge:
    before = text[max(start - 16, 0) : start].lower()
    if before.rstrip().endswith(_HEDGE_ENDS) and (found := HEDGE_BEFORE.search(before)):
        return _HEDGES[found[1]]
    if found := HEDGE_AFTER.match(text, end):
        return "over" if found["over"] else "under" if found["under"] else "about"
    return ""
