"""Dates, decades, centuries and times of day.

dateparser is not used: it takes milliseconds a sentence, and fills what a date leaves out from
today's, where "May 1921" must stay a month.
"""

import re

from samesay._lazy import regex
from samesay._values.numerals import CARDINALS, ORDINALS, TENS, han_at, words_at
from samesay._values.value import Clock, Date, Value, Years, number_term

_ENGLISH = "january february march april may june july august september october november december"
_OTHER_MONTHS = (
    "januar,jänner februar märz april mai juni juli august september oktober november dezember",
    "janvier février mars avril mai juin juillet août septembre octobre novembre décembre",
    "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre",
    "gennaio febbraio marzo aprile maggio giugno luglio agosto settembre ottobre novembre dicembre",
    "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro",
    "januari februari maart april mei juni juli augustus september oktober november december",
    "января,январе февраля,феврале марта,марте апреля,апреле мая,мае июня,июне июля,июле "
    "августа,августе сентября,сентябре октября,октябре ноября,ноябре декабря,декабре",
)
ENGLISH_MONTHS = {name: n for n, name in enumerate(_ENGLISH.split(), 1)}
_SHORT_MONTHS = {name[:3]: n for name, n in ENGLISH_MONTHS.items() if name != "may"} | {"sept": 9}
MONTHS = ENGLISH_MONTHS | _SHORT_MONTHS
MONTHS |= {
    name: n
    for row in _OTHER_MONTHS
    for n, names in enumerate(row.split(), 1)
    for name in names.split(",")
}
_ALSO_WORDS = frozenset({"may", "march", "mar", "august", "sept", "dec"})
_DECADES = {f"{word[:-1]}ies": 1900 + n for word, n in TENS.items()}
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "BST": 1, "CET": 1, "CEST": 2, "IST": 5.5, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8}
_ZONE_HOURS |= {"PDT": -7, "ET": -5, "CT": -6, "PT": -8, "AEST": 10}

_YEAR = (
    r"(?:(?:,? (?:of |del? )?|[-,])"
    r"(?P<year>[12]\d{3}|(?<= )\d{3}(?=[.,;)]|\Z)|\d{1,3}(?= (?:B\.?C|A\.?D|C\.?E)))"
    r"(?![\d:]|[,.]\d))"
)
_MONTH_AFTER_DAY = regex(rf"\.?[ -]?(?:of |de )?(?P<month>[^\W\d_]{{1,20}})(?:\.?{_YEAR})?")
_AFTER_MONTH = regex(
    rf"""(?:\.?\ (?:the\ )?(?:(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\w:%]|[,.]\d{{1,3}}\b)
        |(?P<rank>(?:(?:twenty|thirty)[ -])?(?:{"|".join(ORDINALS)}))\b))?
        (?:\.?{_YEAR.replace(" ", "[ ]")})?""",
    re.VERBOSE,
)
_NUMERIC_DATE = regex(
    r"(?:(\d{4})([-/.])(\d\d?)\2(\d\d?)|(\d\d?)([-/.])(\d\d?)\6(\d{4}|(?<=/)\d\d))(?![\d/]|[-.]\d)"
)
_YEAR_MONTH = regex(r"(19\d\d|20\d\d)-(0[1-9]|1[0-2])(?![\d-])")
_AT_HOUR = regex(r"\b(?:à|vers|um|alle|às|a las?) \Z", re.IGNORECASE)
_HOUR_MARK = regex(r" ?(?:heures?|horas?|h)\b")
_HAN_NUMBER = r"[\d〇零一二三四五六七八九十两]"
_HAN_DATE = regex(
    rf"(?:({_HAN_NUMBER}{{3,4}}) ?[年년](?!代) ?)?"
    rf"(?:({_HAN_NUMBER}{{1,2}}) ?[月월](?: ?({_HAN_NUMBER}{{1,3}}) ?[日号일])?)?"
)
_HAN_CLOCK = regex(
    rf"({_HAN_NUMBER}{{1,3}})[点點時时](?![間间])(?:(半)|({_HAN_NUMBER}{{1,3}})分|[钟整]|(?!{_HAN_NUMBER}))"
)
_HAN_HALF = regex("(?:(上午|早上|凌晨|午前)|下午|晚上|午後)\\Z")
_HALF = r"""(?:\ ?(?P<half>[ap])(?:\.\ ?m\b\.?|m\b)
    | (?P<mark>\ o['’]clock|\ uhr\b|\ uur\b)?
      (?:\ (?:in\ the\ |at\ |de\ la\ |du\ )?
         (?P<part>morning|afternoon|evening|night|noon|midnight|morgens|abends|nachmittags
            |mañana|tarde|noche|matin|soir)\b)?)"""
_CLOCK_TAIL = regex(_HALF, re.VERBOSE | re.IGNORECASE)
_DIGITAL = regex(
    r"([0-2]?\d)(?::([0-5]\d|0)(?::([0-5]\d)(?:\.\d+)?)?|\.([0-5]\d)(?= ?(?:[ap]\.?m\b|uhr))"
    r"|(?P<french> ?h ?)([0-5]\d)(?! ?m))(?![\d:])",
    re.IGNORECASE,
)
_ZONE = regex(
    rf" ?\(?({'|'.join(_ZONE_HOURS)})\b(?:([-+]\d\d?)(?::(\d\d))?)?(?:(?<=[A-Z])\)(?<!Z\)))?"
)
_PAST = regex(r"(?: minutes?)? (past|after|to) (?=\w)", re.IGNORECASE)
_PART_PAST = regex(r"(?:a )?(half|quarter)[ -](past|after|to) (?=\w)", re.IGNORECASE)
_HOUR = regex(rf"(1[0-2]|0?[1-9]|{'|'.join(list(CARDINALS)[1:13])})\b(?![:.,]\d)", re.IGNORECASE)
_ERA = regex(
    r" ?(?:(B\.?C\.?(?:E\b\.?)?|v\. ?Chr\.|av\. J\.-C\.|a\. ?C\.)"
    r"|A\.?D\.?|C\.?E\.?|n\. ?Chr\.)(?!\w)"
)
_ERA_BEFORE = regex(r"(?:\bA\.?D\.? |(公元前|紀元前))\Z")
_CENTURY = regex(
    r"\.?[ -]?(?:century\b|jahrhunderts?\b|siècle\b|secolo\b|eeuw\b|век[ае]?\b|世[纪紀])",
    re.IGNORECASE,
)
_DECADE = regex(r"['’]?s\b|er(?:[ -]Jahren?)?\b|年代")
_BEFORE_DECADE = regex(r"(?:['’‘]|\b(?:[Tt]he|early|late|mid|and|his|her|their)[ -])\Z")
# The first word of whatever may make a time of the number before it.
TIME_WORDS = frozenset(
    {*MONTHS, "of", "de", "am", "pm", "a", "p", "o", "uhr", "uur", "in", "at", "du", "noon"}
    | {"midnight", "past", "after", "minutes", "bc", "bce", "b", "ad", "ce", "c", "v", "n", "av"}
    | {"century", "jahrhundert", "jahrhunderts", "siècle", "secolo", "eeuw", "век", "века", "веке"}
    | {"s", "er", "to", *CARDINALS}
)
OPENING_WORDS = frozenset(
    {*ENGLISH_MONTHS, *_SHORT_MONTHS, *_DECADES, "noon", "midday", "midnight"}
)


def date_value(start: int, end: int, date: Date) -> Value:
    year, month, day, _ = date
    terms = [number_term(year) if year > 0 else f"year:{year}"] if year else []
    if month:
        terms += [f"month:{month}", *([f"date:{year}-{month}"] if year else [])]
    if day:
        terms += [f"day:{month}-{day}", *([f"date:{year}-{month}-{day}"] if year else [])]
    return Value(start, end, "date" if month else "year", terms[-1], tuple(terms[:-1]), date)


def clock_value(start: int, end: int, clock: Clock) -> Value:
    minutes, seconds = divmod(clock.seconds, 60)
    term = f"clock time:{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if seconds else "")
    if clock.zone is None:
        return Value(start, end, "clock time", term, (), clock)
    return Value(start, end, "clock time", f"{term}{clock.zone / 3600:+g}", (term,), clock)


def _years_value(start: int, end: int, first: int, length: int) -> Value:
    kind = "decade" if length == 10 else "century"
    return Value(start, end, kind, f"{kind}:{first}", (), Years(first, first + length - 1))


def time_in_digits(text: str, start: int, language: str) -> Value | None:
    """A date or a time whose marks show what it is: 2021-05-04, 4.5.2021, 17:30."""
    if found := _NUMERIC_DATE.match(text, start):
        if found[1]:
            date = Date(int(found[1]), int(found[3]), int(found[4]))
        else:
            day, month, year = int(found[5]), int(found[7]), int(found[8])
            is_open = found[6] != "." and language in ("", "en") and day <= 12
            if is_open or month > 12:
                day, month = month, day
            year += 0 if year > 99 else 1900 if year > 49 else 2000
            date = Date(year, month, day, is_open and day <= 12 and day != month)
        if 1 <= date.month <= 12 and 1 <= date.day <= 31 and date.year:
            return date_value(start, found.end(), date)
    # 2023-01 is a month, and 2010-11 a season.
    if (found := _YEAR_MONTH.match(text, start)) and (int(found[2]) - int(found[1])) % 100 > 10:
        return date_value(start, found.end(), Date(int(found[1]), int(found[2]), 0))
    if (found := _DIGITAL.match(text, start)) and int(found[1]) <= 24:
        hour, minute = found[1], found[2] or found[4] or found[6]
        if found["french"] and int(hour) < 13 and language != "fr":
            return None
        is_full = hour[0] == "0" or minute == "0" or bool(found["french"])
        seconds = int(minute) * 60 + int(found[3] or 0)
        return _clock(text, start, found.end(), int(hour), seconds, is_full=is_full)
    return None


def _clock(
    text: str, start: int, end: int, hour: int, seconds: int, *, is_full: bool = False
) -> Value:
    tail = _CLOCK_TAIL.match(text, end)
    assert tail
    letter, part = (tail["half"] or "").lower(), (tail["part"] or "").lower()
    if before := _HAN_HALF.search(text, max(start - 2, 0), start):
        letter, start = "a" if before[1] else "p", before.start()
    if part:
        is_early = part in ("morning", "morgens", "mañana", "matin", "midnight")
        letter = "a" if is_early or (part == "night" and hour % 12 < 5) else "p"
    if letter and hour <= 12:
        hour = hour % 12 + (12 if letter == "p" else 0)
        clock = Clock((hour * 3600 + seconds) % 86400, "pm" if letter == "p" else "am")
    elif is_full or hour > 12 or "u" in (tail["mark"] or "").lower():
        clock = Clock((hour * 3600 + seconds) % 86400, "24")
    else:
        clock = Clock((hour * 3600 + seconds) % 86400, "" if ":" in text[start:end] else "12")
    end = tail.end()
    if zone := _ZONE.match(text, end):
        hours = _ZONE_HOURS[zone[1]] + int(zone[2] or 0)
        minutes = int(zone[3] or 0) * (-1 if hours < 0 else 1)
        clock, end = clock._replace(zone=int(hours * 3600) + minutes * 60), zone.end()
    return clock_value(start, end, clock)


def time_after_number(text: str, start: int, end: int, number: int) -> Value | None:
    """The time that a whole number opens: "4 May", "9 pm", "44 BC", "19th century", "1960s"."""
    if 1 <= number <= 31:
        found = _MONTH_AFTER_DAY.match(text, end)
        if found and (month := MONTHS.get(found["month"].lower())):
            is_day = text[start].isdigit() or found[0].startswith(" of ")
            if is_day and (found["year"] or found["month"] not in _ALSO_WORDS):
                return _dated(text, start, found.end(), found["year"], month, number)
        if found := _CENTURY.match(text, end):
            era = _ERA.match(text, found.end())
            first = -100 * number if era and era[1] else 100 * (number - 1)
            return _years_value(start, (era or found).end(), first, 100)
    if number < 60 and (clock := _spoken_clock(text, start, end, number)):
        return clock
    if 0 < number < 100_000 and (found := _ERA.match(text, end)):
        return date_value(start, found.end(), Date(-number if found[1] else number, 0, 0))
    if number % 10 == 0 and (found := _DECADE.match(text, end)):
        if 1000 <= number < 2100:
            length = 100 if number % 100 == 0 and number < 2000 else 10
            return _years_value(start, found.end(), number, length)
        is_decade = found[0] != "s" or _BEFORE_DECADE.search(text, max(start - 7, 0), start)
        if 20 <= number < 100 and is_decade:
            return _years_value(start, found.end(), 1900 + number, 10)
    return None


def time_abroad(text: str, start: int, end: int, number: int) -> Value | None:
    """The hours of "à 14 heures" and "halb neun", which only the word before makes a time."""
    if not 0 < number <= 24:
        return None
    if text[max(start - 5, 0) : start].lower() in ("halb ", "half ") and number <= 12:
        return _clock(text, start - 5, end, number, -1800)
    mark = _HOUR_MARK.match(text, end)
    if mark and _AT_HOUR.search(text, max(start - 6, 0), start):
        return _clock(text, start, mark.end(), number, 0, is_full=True)
    return None


def year_after_era(text: str, start: int, end: int, number: int) -> Value | None:
    """The year in "AD 79"."""
    if not number or not (found := _ERA_BEFORE.search(text, max(start - 5, 0), start)):
        return None
    date = Date(-number if found[1] else number, 0, 0)
    return date_value(found.start(), end + text.startswith("年", end), date)


def _spoken_clock(text: str, start: int, end: int, number: int) -> Value | None:
    if (past := _PAST.match(text, end)) and (hour := _HOUR.match(text, past.end())):
        # "Five to ten" is a range, unless the minutes come first.
        is_to = past[1].lower() == "to"
        is_time = "minute" in past[0] or past[1].lower() == "past"
        if is_time or (is_to and number in (10, 20, 25) and hour[1].isalpha() and _hour(hour) < 10):
            return _clock(text, start, hour.end(), _hour(hour), number * (-60 if is_to else 60))
    minutes = 0
    if number <= 12 and text[start].isalpha() and text.startswith(" ", end):
        said = words_at(text, end + 1)
        if said and 10 <= said[0].number < 60 and said[0].step == 1:
            minutes, end = int(said[0].number), said[1]
    tail = _CLOCK_TAIL.match(text, end)
    if not tail or not tail[0] or number > (24 if tail["mark"] else 12):
        return None
    # Not the "3 night" of a stay, or the German "am".
    if (
        tail["part"]
        and not tail["mark"]
        and re.fullmatch(r" \w+(?<!noon)(?<!midnight)(?<!s)", tail[0])
    ):
        return None
    return _clock(text, start, end, number, minutes * 60)


def _hour(found: re.Match[str]) -> int:
    return CARDINALS.get(found[1].lower()) or int(found[1])


def _dated(text: str, start: int, end: int, year: str | None, month: int, day: int) -> Value:
    number = int(year or 0)
    if number and (era := _ERA.match(text, end)):
        number, end = -number if era[1] else number, era.end()
    return date_value(start, end, Date(number, month, day))


def time_in_words(text: str, start: int, word: str) -> Value | None:
    """The time that a word opens: "May 4, 1921", "noon", "half past nine", "the sixties"."""
    lower, end = word.lower(), start + len(word)
    if month := MONTHS.get(lower):
        found = _AFTER_MONTH.match(text, end)
        assert found
        rank = words_at(found["rank"], 0) if found["rank"] else None
        day = int(rank[0].number if rank else found["day"] or 0)
        if not found["year"] and word in _ALSO_WORDS:
            return None
        if found[0] and day <= 31 and (found["year"] or lower in OPENING_WORDS):
            return _dated(text, start, found.end(), found["year"], month, day)
        # "May cause", and the given names of "August Wilson" and "June Carter".
        is_other = re.match(" [A-Z]", text[end : end + 2]) or (
            word == "May"
            and text.startswith(" ", end)
            and not re.fullmatch("[a-z,][ -]", text[max(start - 2, 0) : start])
        )
        is_month = lower in ENGLISH_MONTHS and word.istitle() and not is_other
        return date_value(start, end, Date(0, month, 0)) if is_month else None
    if lower in ("noon", "midday", "midnight"):
        return clock_value(
            start, end, Clock(0, "am") if lower == "midnight" else Clock(43200, "pm")
        )
    if lower in _DECADES:
        return _years_value(start, end, _DECADES[lower], 10)
    if (past := _PART_PAST.match(text, start)) and (hour := _HOUR.match(text, past.end())):
        seconds = 1800 if past[1].lower() == "half" else 900
        return _clock(
            text, start, hour.end(), _hour(hour), -seconds if past[2] == "to" else seconds
        )
    return None


def time_in_han(text: str, start: int) -> Value | None:
    """A Chinese, Japanese or Korean date or time: 1921年5月4日, 下午三点半."""
    found = _HAN_DATE.match(text, start)
    if found and found[0]:
        year, month, day = map(_han_whole, found.groups())
        is_year = len(found[1] or "") == 4 or month
        if is_year and month <= 12 and day <= 31 and (year or month):
            return date_value(start, start + len(found[0].rstrip()), Date(year, month, day))
    if (found := _HAN_CLOCK.match(text, start)) and found[0] != "一点":
        hour, minutes = _han_whole(found[1]), 30 if found[2] else _han_whole(found[3])
        if hour <= 24 and minutes < 60:
            return _clock(text, start, found.end(), hour, minutes * 60)
    return None


def _han_whole(written: str | None) -> int:
    if not written or written.isdecimal():
        return int(written or 0)
    read = han_at(written, 0)
    return int(read[0].number) if read else 0
