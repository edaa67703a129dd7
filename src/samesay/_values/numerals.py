"""One number, in digits, English words, Roman or Chinese numerals, with where it ends."""

import re
import unicodedata

from samesay._lazy import regex
from samesay._values.languages import DECIMAL_COMMA
from samesay._values.units import unit_at
from samesay._values.value import Amount

Read = tuple[Amount, int]

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_FIRSTS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth "
    "thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
TENS = {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
CARDINALS = {word: n for n, word in enumerate(_ONES.split())} | TENS
ORDINALS = {word: n for n, word in enumerate(_FIRSTS.split(), 1)} | {
    f"{word[:-1]}ieth": n for word, n in TENS.items()
}
_DENOMINATORS = {word: n for word, n in ORDINALS.items() if n > 2}
_DENOMINATORS |= {"quarter": 4, "hundredth": 100, "thousandth": 1000, "millionth": 10**6}
_DENOMINATORS |= {f"{word}s": n for word, n in _DENOMINATORS.items()} | {"half": 2, "halves": 2}

_SCALE_NAMES = {
    12: "dozen",
    1e2: "hundred",
    1e3: "thousand tausend mille mila тыс тысяча тысячи тысяч",
    1e5: "lakh lakhs",
    1e6: "million millions mn mln millionen mio millón millones milione milioni milhão milhões "
    "miljoen млн миллион миллиона миллионов",
    1e7: "crore crores",
    1e9: "billion billions bn bln milliarde milliarden mrd milliard milliards miliardo miliardi "
    "bilhão bilhões miljard млрд миллиард миллиарда миллиардов",
    1e12: "trillion tn billionen billón billones biljoen трлн триллион",
    1e15: "quadrillion",
}
_SCALES = {name: size for size, names in _SCALE_NAMES.items() for name in names.split()}
_SCALE_LETTERS = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9}
_MONEY_LETTERS = _SCALE_LETTERS | {"m": 1e6, "MM": 1e6, "b": 1e9, "T": 1e12, "mil": 1e6}
_SCALE = regex(r"([ -]?)([万萬亿億千百]{1,2}|만|억|[A-Za-zà-ÿа-я]+)")

VULGAR = "½⅓⅔¼¾⅕⅖⅗⅘⅙⅚⅐⅛⅜⅝⅞⅑⅒"
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺−–", "0123456789-+--")
_DIGITS = regex(
    r"""(?P<commas>[1-9]\d{0,2}(?:(?:,\d{3}){1,12}|(?:,\d\d){1,6},\d{3})(?!\d)(?:\.\d+)?)
      | (?P<points>[1-9]\d{0,2}(?:(?:\.\d{3}){1,12},\d+|(?:\.\d{3}){2,12}(?!\d)))
      | (?P<spaces>[1-9]\d{0,2}(?:[ '’]\d{3}){1,12}(?![\d/])(?:[.,]\d+)?)
      | (?P<comma>(?<!\d,)\d+,\d+(?![\d]|[,.]\d))
      | \d*\.\d+ | \d+""",
    re.VERBOSE,
)
_POWER = (
    r"(?:(?:\^|\*\*)[ ]?[{(]?(?P<power>[-−–+]?\d{1,3})(?![\d^]|\.\d)[})]?"
    r"|(?P<raised>[⁻⁺]?[⁰¹²³⁴-⁹]{1,3}))"
)
_TAIL = regex(
    rf"""[eE](?P<exponent>[-−+]?\d{{1,3}})(?!\w)
      | (?P<times>\ ?(?:[x×*·⋅]|\\times|\\cdot)\ ?10)?{_POWER}
      | [/⁄](?P<below>[1-9]\d{{0,8}})(?![\d/]|[.,]\d|\ ?mm\ ?Hg)(?:(?:rd|th)s?\b)?
      | (?:\ and\ |[ -])(?P<top>\d{{1,2}})[/⁄](?P<bottom>[1-9]\d?)(?![\d/])
      | \ (?P<parts>{"|".join(name for name in _DENOMINATORS if name.endswith("ths"))}|thirds)\b
      | \ ?(?P<vulgar>[{VULGAR}])""",
    re.VERBOSE,
)
# Much of the Spanish-speaking world groups by commas.
_COMMA_ONLY = DECIMAL_COMMA - {"es"}
_WORD = regex(r"[ -]?([A-Za-z]+)")
_AND_A_PART = regex(r"[ -]and[ -](a|one|two|three|four|five|seven)[ -]([a-z]+)", re.IGNORECASE)
_PART_OF = regex(r"(?: of)? an?(?= )", re.IGNORECASE)
_STANDS_ALONE = regex(r"\s*(?:[^\w\s-]|\Z|(?:of|the|an?|as|million|billion|cup|mile)\b)")
_ROMAN = regex(r"M{0,3}(?:CM|CD|D?C{0,3})(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_ROMAN_DIGITS = dict(zip("IVXLCDM", (1, 5, 10, 50, 100, 500, 1000), strict=True))

HAN_DIGITS = dict(zip("〇一二三四五六七八九零两兩", (*range(10), 0, 2, 2), strict=True))
_HAN_SCALES = {"十": 10, "百": 100, "千": 1e3, "万": 1e4, "萬": 1e4, "亿": 1e8, "億": 1e8}
_HAN_SCALES |= {"만": 1e4, "억": 1e8}
_HAN = regex(
    r"((?:[{0}十百千万萬亿億]|(?<=[万萬亿億千])\d{{1,4}}(?=[万萬千]|\D|\Z)){{1,24}})(?:点([{0}]+)(?![十{0}分刻]))?".format(
        "".join(HAN_DIGITS)
    )
)


def digits_at(text: str, start: int, language: str) -> Read | None:
    """A number in digits, with its exponent or its fraction."""
    if not (found := _DIGITS.match(text, start)):
        return None
    written, end, form = found[0], found.end(), found.lastgroup
    if form == "comma" and language == "en":
        written = written.partition(",")[0]
        end = start + len(written)
    elif form == "commas" and not (language in _COMMA_ONLY and _is_one_group(written, ",")):
        written = written.replace(",", "")
    elif form == "points" or (language in DECIMAL_COMMA and _is_one_group(written, ".")):
        written = written.replace(".", "").replace(",", ".")
    elif form:
        written = re.sub(r"[^\d.]", "", written.replace(",", "."))
    whole, point, decimals = written.partition(".")
    if len(whole.strip("0")) > 14 or len(written) > 200:
        return None
    amount = Amount(float(written), 10.0 ** -len(decimals))
    tail = _TAIL.match(text, end)
    longer = _with_tail(amount, tail, is_whole=not point) if tail else None
    return (longer, tail.end()) if longer and tail else (amount, end)


def _is_one_group(written: str, mark: str) -> bool:
    head, _, rest = written.partition(mark)
    return len(rest) == 3 and 0 < len(head) <= 3 and head[0] != "0"


def _with_tail(amount: Amount, tail: re.Match[str], *, is_whole: bool) -> Amount | None:
    number = amount.number
    if power := tail["exponent"] or tail["power"] or tail["raised"]:
        exponent = int(power.translate(SUPERSCRIPTS))
        if tail["exponent"] or tail["times"]:
            return scaled(amount, 10.0**exponent) if abs(exponent) < 200 and number < 1e99 else None
        is_small = 1 <= number <= 10 and abs(exponent) < 200
        return Amount(number**exponent, 0) if is_small else None
    if not is_whole:
        return None
    if tail["below"]:
        # 2019/20 is a season.
        if number > 1000 and int(tail["below"]) in (number + 1, (number + 1) % 100):
            return None
        return Amount(number / int(tail["below"]), 0)
    if tail["parts"]:
        return Amount(number / _DENOMINATORS[tail["parts"]], 0)
    if tail["vulgar"]:
        return Amount(number + unicodedata.numeric(tail["vulgar"]), 0)
    part = int(tail["top"]) / int(tail["bottom"])
    return Amount(number + part, 0) if part < 1 else None


def scaled(amount: Amount, size: float) -> Amount:
    return Amount(amount.number * size, amount.step * size, amount.scale * size)


def is_scale(word: str) -> bool:
    return word in _SCALES or word in _DENOMINATORS or word == "mil"


def with_scale(text: str, amount: Amount, end: int, language: str, *, is_money: bool) -> Read:
    """The number times the "million", "bn" or "万" that follows it."""
    for is_first in (True, False):
        if not (found := _SCALE.match(text, end)) or amount.number > 1e99:
            break
        word = found[2]
        size = _SCALES.get(word.lower())
        if word[0] in _HAN_SCALES:
            # 千米 and 千克 are units.
            if text.startswith(("千米", "千克"), found.start(2)):
                break
            size = _HAN_SCALES[word[0]] * _HAN_SCALES.get(word[1:], 1)
            rest = _HAN.match(text, found.end() - 1)
            if rest and rest.end() > found.end() and (more := _han_number(rest[1][1:])) < size:
                return Amount(amount.number * size + more, 1), rest.end()
        elif word == "mil" and language in ("es", "pt"):
            size = 1e3
        elif size == 1e9 and word.lower().startswith("billion") and language in ("de", "fr"):
            size = 1e12
        elif not size and is_first and (is_money or not found[1]):
            size = (_MONEY_LETTERS if is_money else _SCALE_LETTERS).get(word)
        if not size or text[found.end() : found.end() + 1].isdigit():
            break
        amount, end = scaled(amount, size), found.end()
    return amount, end


def words_at(text: str, start: int) -> Read | None:
    """A number in English words: "two hundred and five", "three quarters", "half a million"."""
    if not (first := _WORD.match(text, start)):
        return None
    word, end = first[1].lower(), first.end()
    if word == "twice":
        return Amount(2, 1), end
    if word in ("half", "quarter"):
        # Not the "second half" or the "last quarter" of something.
        is_part = word == "half" or not start
        is_part = is_part and not re.search(
            r"(?:st|nd|er|the)[ -]\Z", text[max(start - 4, 0) : start]
        )
        is_part = is_part and bool(_STANDS_ALONE.match(text, end))
        return _part(text, 1 / _DENOMINATORS[word], end) if is_part else None
    if word in ("a", "an"):
        following = _WORD.match(text, end)
        name = following[1].lower() if following else ""
        if following and name in _DENOMINATORS and _STANDS_ALONE.match(text, following.end()):
            return _part(text, 1 / _DENOMINATORS[name], following.end())
        if name not in _SCALES:
            return None
        number, end, is_rank = _whole_words(text, end, 1)
    else:
        number, end, is_rank = _whole_words(text, start, 0)
    if end == start:
        return None
    return (Amount(number, 1), end) if is_rank else _after_words(text, number, end)


def _whole_words(text: str, end: int, group: float) -> tuple[float, int, bool]:
    total, room, largest, position = 0.0, 0 if group else 100, 1e99, end
    while found := _WORD.match(text, position):
        word, position = found[1].lower(), found.end()
        if word == "and" and room == 100 and total + group:
            following = _WORD.match(text, position)
            if following and following[1] != "a" and not _AND_A_PART.match(text, found.start()):
                continue
            break
        if CARDINALS.get(word, room) < room:
            group += CARDINALS[word]
            room = 10 if word in TENS else 0
        elif ORDINALS.get(word, room) < room and not (word == "second" and group > 20):
            return total + group + ORDINALS[word], position, True
        elif word == "hundred" and 0 < group < 100:
            group, room = group * 100, 100
        elif group and 100 < _SCALES.get(word, 0) < largest:
            largest = _SCALES[word]
            total, group, room = total + group * largest, 0, 100
        else:
            break
        end = position
    return total + group, end, False


def _after_words(text: str, number: float, end: int) -> Read:
    size = next((size for size in (1e12, 1e9, 1e6) if number and number % size == 0), 1)
    if mixed := and_a_part(text, end):
        return Amount(number + mixed[0] * size, 0), mixed[1]
    following = _WORD.match(text, end)
    word = following[1].lower() if following else ""
    if not following:
        return Amount(number, 1), end
    if word in _DENOMINATORS and (number == 1) != word.endswith("s"):
        return _part(text, number / _DENOMINATORS[word], following.end())
    if word == "point":
        step, position = 1.0, following.end()
        while (digit := _WORD.match(text, position)) and step > 1e-12:
            if CARDINALS.get(digit[1].lower(), 10) > 9:
                break
            step /= 10
            number += CARDINALS[digit[1].lower()] * step
            end = position = digit.end()
        return Amount(number, step), end
    if 13 <= number <= 20 and following[0][0] == " ":
        # A year, as in "nineteen eighty-four" and "nineteen oh five".
        rest, last, is_rank = _whole_words(text, following.end() if word == "oh" else end, 0)
        if not is_rank and (0 < rest < 10 if word == "oh" else 10 <= rest < 100):
            return Amount(number * 100 + rest, 1), last
    return Amount(number, size, size), end


def and_a_part(text: str, position: int) -> tuple[float, int] | None:
    """The fraction in "and a half", and its end."""
    found = _AND_A_PART.match(text, position)
    if not found or found[2].lower() not in _DENOMINATORS:
        return None
    return CARDINALS.get(found[1].lower(), 1) / _DENOMINATORS[found[2].lower()], found.end()


def _part(text: str, number: float, end: int) -> Read:
    """A fraction takes the article of "half an hour", so that the unit comes next."""
    if article := _PART_OF.match(text, end):
        following = _WORD.match(text, article.end())
        if following and (following[1].lower() in _SCALES or unit_at(text, article.end())):
            end = article.end()
    return Amount(number, 0), end


def roman_number(word: str) -> int | None:
    if not word or not _ROMAN.fullmatch(word):
        return None
    digits = [_ROMAN_DIGITS[letter] for letter in word]
    return sum(-d if d < after else d for d, after in zip(digits, [*digits[1:], 0], strict=True))


def han_at(text: str, start: int) -> Read | None:
    """A number in Chinese or Japanese numerals."""
    if not (found := _HAN.match(text, start)) or found[1][0] in "万萬亿億":
        return None
    written, decimals, end = found[1], found[2] or "", found.end()
    if text.startswith(("千米", "千克"), end - 1):
        written, end = written[:-1], end - 1
    if not written:
        return None
    number = _han_number(written)
    if text.startswith(("分之", "分の"), end) and number:
        rest = text[end + 2 : end + 14].partition("分")[0]
        if above := digits_at(rest, 0, "") or han_at(rest, 0):
            return Amount(above[0].number / number, 0), end + 2 + above[1]
    decimals = decimals[:12]
    number += _han_number(decimals) / 10 ** len(decimals)
    return Amount(number, 10.0 ** -len(decimals)), end


def _han_number(written: str) -> float:
    total = section = digits = last = 0.0
    for letter in written:
        size = _HAN_SCALES.get(letter)
        if not size:
            digits = digits * 10 + (HAN_DIGITS[letter] if letter in HAN_DIGITS else int(letter))
        elif size < 1e4:
            section, digits = section + (digits or 1) * size, 0
        elif total < size:
            total, section, digits = (total + section + digits) * size, 0, 0
        else:
            total, section, digits = total + (section + digits) * size, 0, 0
    # 三万五 is 35,000, and 三万零五 is 30,005.
    if len(written) > 2 and written[-1] in HAN_DIGITS:
        last = _HAN_SCALES.get(written[-2], 0)
    return total + section + digits * (last / 10 if last else 1)
