"""Units and currencies by name.

pint is not used: it takes half a second to start, and in running text it finds a unit in nearly
any word ("a", "at", "in", "as", "pm"), so the names would have to be listed here anyway.
"""

import math
import re

from samesay._lazy import regex
from samesay._values.value import Unit

# Each line is a factor and its names. Symbols, before the bar, keep their case. An underscore is
# a space, and "(s)" an optional ending.
_TABLE = {
    ("length", "m", "metric"): """
        1 m м | meter(s) metre(s) mètre(s) metro(s) metri metern метр(а) метров 米 メートル 미터
        1e3 km Km KM kms км | kilometer(s) kilometre(s) kilomètre(s) kilómetro(s) quilômetro(s)
            quilómetro(s) chilometri kilometern километр(а) километров 公里 千米 キロメートル
        1e-2 cm см | centimeter(s) centimetre(s) centimètre(s) centímetro(s) centimetri
            zentimeter(n) 厘米 センチ
        1e-1 dm | decimeter(s) decimetre(s)
        1e-3 mm мм | millimeter(s) millimetre(s) millimètre(s) milímetro(s) millimetri 毫米
        1e-6 µm μm | micrometer(s) micrometre(s) micron(s)
        1e-9 nm | nanometer(s) nanometre(s)
        1e-10 Å | angstrom(s)""",
    ("length", "m", "imperial"): """
        0.0254 in ″ | inch(es) zoll pulgada(s) 英寸
        0.3048 ft ′ | foot feet 英尺
        0.9144 yd yds | yard(s)
        1609.344 mi | mile(s) meile(n) milla(s) 英里""",
    ("length", "m", "nautical"): "1852 nmi | nautical_mile(s)",
    ("length", "m", "solar"): "149597870700 AU | astronomical_unit(s)",
    ("length", "m", "light"): "9.4607304725808e15 ly | light_year(s) 光年",
    ("length", "m", "parsec"): "3.0856775814914e16 | parsec(s)",
    ("area", "m²", "metric"): """
        1e4 ha | hectare(s) hektar hectárea(s) 公顷
        1 sqm | quadratmeter 平方米
        1e6 | quadratkilometer 平方公里 平方千米""",
    ("area", "m²", "imperial"): "4046.8564224 | acre(s) \n 0.09290304 sqft |",
    ("volume", "m³", "metric"): """
        1e-3 l L л | liter(s) litre(s) litro(s) litri litern литр(а) литров 升 リットル
        1e-4 dl dL | deciliter(s) decilitre(s)
        1e-5 cl cL | centiliter(s) centilitre(s)
        1e-6 ml mL cc мл | milliliter(s) millilitre(s) mililitro(s) 毫升
        1e-9 µl µL μl μL | microliter(s) microlitre(s)""",
    ("volume", "m³", "imperial"): """
        3.785411784e-3 gal | gallon(s) us_gallon(s)
        9.46352946e-4 qt | quart(s)
        4.73176473e-4 | pint(s)
        2.365882365e-4 | cup(s)
        2.95735295625e-5 | fl_oz fluid_ounce(s)
        1.478676478125e-5 | tbsp tablespoon(s)
        4.92892159375e-6 | tsp teaspoon(s)""",
    ("mass", "g", "metric"): """
        1 g gm | gram(s) gramme(s) gramm gramo(s) grama(s) grammi грамм(ов) 克 グラム
        1e3 kg Kg KG kgs кг | kilogram(s) kilogramme(s) kilogramm kilogramo(s) kilo(s)
            килограмм(а) килограммов 公斤 千克 キログラム
        1e-3 mg мг | milligram(s) milligramme(s) milligramm miligramo(s) 毫克
        1e-6 µg μg ug mcg | microgram(s) 微克
        1e-9 ng | nanogram(s)
        1e6 | tonne(s) metric_ton(s) metric_tonne(s) tonnen tonelada(s) тонн 吨""",
    ("mass", "g", "imperial"): """
        453.59237 lb lbs | pound(s)
        28.349523125 oz | ounce(s)
        6350.29318 | stone
        907184.74 | ton(s) short_ton(s)""",
    ("duration", "s", "metric"): """
        1 s | sec(s) second(s) sekunde(n) seconde(s) segundo(s) secondi секунд(ы) 秒
        1e-3 ms | msec millisecond(s) 毫秒
        1e-6 µs μs | microsecond(s)
        1e-9 ns | nanosecond(s)
        60 | min(s) minute(s) minuten minuto(s) minuti минут(ы) 分钟 分間
        3600 h | hr(s) hour(s) stunde(n) heure(s) hora(s) ore час(а) часов 小时 个小时 時間 시간
        86400 | day(s) tag(e) tagen jour(s) día(s) dia(s) giorno giorni dagen день дня дней 天 日間
            calendar_day(s)
        604800 | wk(s) week(s) woche(n) semaine(s) semana(s) settimana settimane weken недели
            недель 周 週間
        1209600 | fortnight(s)""",
    ("duration", "business day", "calendar"): "1 | business_day(s) working_day(s) workday(s)",
    ("duration", "s", "calendar"): """
        2629800 | mo month(s) monat(e) monaten mois mes(es) mese mesi maanden месяц(а) месяцев
            个月 ヶ月 か月
        31557600 | yr(s) year(s) annum jahr(e) jahren ans année(s) año(s) ano(s) anni jaar лет
            岁 歳 年間
        315576000 | decade(s)
        3155760000 | century centuries
        31557600000 | millennium millennia""",
    ("speed", "m/s", "metric/3600.0"): f"{1e3 / 3600} | kph kmh kmph",
    ("speed", "m/s", "imperial/3600.0"): "0.44704 | mph",
    ("length/volume", "m/m³", "imperial/imperial"): f"{1609.344 / 3.785411784e-3} | mpg",
    ("speed", "m/s", "nautical"): "0.5144444444444445 kn | knot(s)",
    ("data", "B", "metric"): """
        0.125 | bit(s)
        125 kbit | kilobit(s)
        125e3 Mb Mbit | megabit(s)
        125e6 Gb Gbit | gigabit(s)
        125e9 Tb Tbit | terabit(s)
        1 | byte(s) octet(s)
        1e3 kB KB kb | kilobyte(s)
        1e6 MB mb | megabyte(s)
        1e9 GB gb | gigabyte(s)
        1e12 TB tb | terabyte(s)
        1e15 PB | petabyte(s)
        1024 KiB | kibibyte(s)
        1048576 MiB | mebibyte(s)
        1073741824 GiB | gibibyte(s)
        1099511627776 TiB | tebibyte(s)""",
    ("data/duration", "B/s", "metric/1.0"): """
        125 | kbps
        125e3 Mbps mbps |
        125e6 Gbps gbps |
        1e6 MBps |
        1e9 GBps |""",
    ("energy", "J", "hourly"): """
        3600 Wh | watt_hour(s)
        3.6e6 kWh kwh | kilowatt_hour(s)
        3.6e9 MWh | megawatt_hour(s)
        3.6e12 GWh |
        3.6e15 TWh |""",
    ("energy", "J", "food"): "4.184 cal | \n 4184 kcal | kilocalorie(s) calorie(s)",
    ("energy", "J", "atomic"): """
        1.602176634e-19 eV | electronvolt(s)
        1.602176634e-16 keV |
        1.602176634e-13 MeV |
        1.602176634e-10 GeV |""",
    ("power", "W", "imperial"): "745.69987158227 hp | horsepower",
    ("pressure", "Pa", "metric"): "1e5 | bar \n 100 hPa mbar | millibar(s)",
    ("pressure", "Pa", "air"): "101325 atm | atmosphere(s)",
    ("pressure", "Pa", "mercury"): "133.322387415 mmHg mm_Hg | torr",
    ("pressure", "Pa", "imperial"): "6894.757293168 | psi",
    ("charge", "Ah", "metric"): "1 Ah | \n 1e-3 mAh |",
    ("frequency", "Hz", "turns"): f"{1 / 60} | rpm bpm",
    ("loudness", "dB", "metric"): "1 dB | decibel(s)",
    ("dose", "IU", "metric"): "1 IU | international_unit(s)",
    ("angle", "°", "metric"): "1 ° º | deg degree(s) grad degré(s) grado(s) gradi grau(s) 度",
    ("angle", "°", "radian"): f"{180 / math.pi} rad | radian(s)",
    ("percentage", "%", "metric"): """
        1e-2 % ％ \\% | percent percentage per_cent pct prozent pour_cent por_ciento por_cento
            per_cento procent процент(а) процентов パーセント
        1e-3 ‰ | per_mille
        1e-6 ppm |
        1e-9 ppb |""",
    ("percentage", "points", "metric"): "1 | percentage_point(s) \n 1e-2 | basis_point(s)",
}
_PREFIXED = (
    ("energy", "J", "joule"),
    ("power", "W", "watt"),
    ("force", "N", "newton"),
    ("pressure", "Pa", "pascal"),
    ("frequency", "Hz", "hertz"),
    ("voltage", "V", "volt"),
    ("current", "A", "ampere"),
    ("current", "A", "amp"),
    ("resistance", "Ω", "ohm"),
    ("substance", "mol", "mole"),
)
_PREFIXES = (
    ("", "", 1.0),
    ("µ", "micro", 1e-6),
    ("μ", "micro", 1e-6),
    ("m", "milli", 1e-3),
    ("k", "kilo", 1e3),
    ("M", "mega", 1e6),
    ("G", "giga", 1e9),
    ("T", "tera", 1e12),
)
_CURRENCIES = """
    USD $ US$ \\$ | dollar(s) us_dollar(s) buck(s) dólar(es) dollari доллар(а) долларов 美元 ドル
    EUR € | euro(s) евро 欧元 ユーロ
    GBP £ | pound(s)_sterling british_pound(s) quid 英镑
    JPY ¥ ￥ | yen japanese_yen 円 日元
    CNY RMB | yuan renminbi 元
    INR ₹ Rs Rs. | rupee(s)
    KRW ₩ | 원
    RUB ₽ | ruble(s) rouble(s) рубль рубля рублей
    CHF | swiss_franc(s) franc(s) franken
    CAD C$ CA$ | canadian_dollar(s)
    AUD A$ AU$ | australian_dollar(s)
    NZD NZ$ |
    HKD HK$ |
    SGD S$ |
    BRL R$ | reais
    MXN | peso(s)
    SEK | kronor
    NOK |
    DKK |
    PLN zł | zloty
    TRY ₺ | lira
    ZAR | rand
    ILS ₪ | shekel(s)
    AED | dirham(s)
    BTC ₿ | bitcoin(s)"""
_TEMPERATURES = (
    (1.0, 273.15, "celsius", "C ℃ | celsius centigrade centígrados 摄氏度"),
    (5 / 9, 459.67 * 5 / 9, "fahrenheit", "F ℉ | fahrenheit 华氏度"),
    (1.0, 0.0, "kelvin", "K | kelvin(s)"),
)

_SYMBOLS: dict[str, Unit] = {}
_NAMES: dict[str, Unit] = {}


def _add(unit: Unit, names: str) -> None:
    symbols, _, words = names.partition("|")
    _SYMBOLS.update((symbol.replace("_", " "), unit) for symbol in symbols.split())
    for word in words.split():
        name = word.replace("_", " ")
        _NAMES[re.sub(r"\(.*\)", "", name)] = _NAMES[re.sub("[()]", "", name)] = unit


def _add_second_meaning(names: str, other: Unit) -> None:
    for name in names.split():
        table = _SYMBOLS if name in _SYMBOLS else _NAMES
        table[name] = table[name]._replace(other=other)


def _fill() -> None:
    for (kind, base, system), lines in _TABLE.items():
        for line in re.split(r"\n\s*(?=\d)", lines.strip()):
            factor, names = line.split(" ", 1)
            _add(Unit(kind, base, float(factor), system), names)
    for kind, base, name in _PREFIXED:
        for letter, prefix, size in _PREFIXES:
            _add(Unit(kind, base, size), f"{letter}{base} | {prefix}{name}(s)")
    for line in _CURRENCIES.strip().splitlines():
        _add(Unit("money", line.split()[0]), line)
    _add(Unit("money", "USD", 0.01, other=Unit("money", "EUR", 0.01)), "¢ | cent(s)")
    _add(Unit("money", "GBP", 0.01), "| pence")
    for size, offset, system, names in _TEMPERATURES:
        _add(Unit("temperature", "K", size, system, offset), names)
    _add_second_meaning("pound pounds", _SYMBOLS["£"])
    _add_second_meaning("¥ ￥", _SYMBOLS["CNY"])
    _add_second_meaning("ton tons", _NAMES["tonne"])
    _add_second_meaning("oz ounce ounces", _NAMES["fl oz"])
    _add_second_meaning("calorie calories", _SYMBOLS["cal"])
    # A gigabyte is often 1,024 megabytes, yet whoever writes GiB means to tell it from GB.
    sizes = ("byte bytes", "kB KB kb kilobyte kilobytes", "MB mb megabyte megabytes")
    for power, names in enumerate((*sizes, "GB gb gigabyte gigabytes", "TB tb terabyte terabytes")):
        _add_second_meaning(names, Unit("data", "binary B", 1024.0**power))


_fill()
INCH = _NAMES["inch"]
_CURRENCY_MARKS = {name: unit for name, unit in _SYMBOLS.items() if unit.kind == "money"}
MARK_ENDS = frozenset(name[-3:].lower() for name in _CURRENCY_MARKS)
_LAST_LETTERS = frozenset(name[-1] for name in _CURRENCY_MARKS)
_MARK_BEFORE = regex(r"(?:(?<![A-Za-z])(?:[A-Z]{3}|Rs\.?|[A-Z]{1,2}\$)|\\?\$|[^\w\s])\Z")

_WORD = regex(r"[ -]?([°º′″％‰℃℉€£¥￥₹₩₽₺₪¢]|\\?[%$]|[A-Za-zµÅà-ÿłΩμА-я]+|[\u3040-\ud7a3]{1,6})")
_IN_LATEX = regex(r"(?: |\\[, ]){0,3}\\(?:text|mathrm)\{ ?([^{}]{1,40})\}|\^(?:\\circ|\{\\circ\})")
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month"}
_PERIODS |= {"yearly": "year", "annually": "year"}
_PERIOD = regex(rf" ({'|'.join(_PERIODS)})\b")
_NEXT_WORD = regex(r"\.?[ -]([^\W\d_²³]+)")
_FIRST_WORDS = frozenset(name.split()[0].lower() for name in (*_SYMBOLS, *_NAMES) if " " in name)
_POWER_BEFORE = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}
_POWER_AFTER = regex(
    r"(?:\^\{?)?(?:([2²]| squared| carrés?| cuadrados?)|[3³]| cubed| cubes?| cúbicos?)(?!\w)\}?"
)
_PER = regex(r" ?/ ?| (?:per|an?|each|every|pro|par|por|al|в) ")
# Ordinary words, unless the clause ends there.
_ALSO_WORDS = frozenset({"in", "A", "bar", "stone", "mi", "ha", "ore", "tag", "mes"})
_CLAUSE_END = regex(r"\s*(?:[^\w\s]|\Z|(?:x|by|long|wide|tall|high|and|or|of)\b)")
_NAME = regex(r"\.? (?:[A-Z][a-z]+|\d+[a-z]{2}) [A-Z]")
_CURRENCY_AFTER = regex(r" ?([A-Z]{3})\b| (?:dollars|euros|pounds)\b")


def currency_before(text: str, position: int) -> tuple[Unit, int] | None:
    """The currency whose sign or code ends at `position`, and where it starts."""
    if position > 1 and text[position - 1] == " ":
        position -= 1
    if text[position - 1 : position] not in _LAST_LETTERS:
        return None
    found = _MARK_BEFORE.search(text, max(position - 3, 0), position)
    unit = _CURRENCY_MARKS.get(found[0]) if found else None
    return (unit, found.start()) if found and unit else None


def currency_after(text: str, position: int, unit: Unit) -> tuple[Unit, int]:
    """What follows a sum that had a sign before it, as in "$20 CAD a month"."""
    found = _CURRENCY_AFTER.match(text, position)
    if found and (not found[1] or found[1] in _CURRENCY_MARKS):
        unit, position = _CURRENCY_MARKS.get(found[1], unit), found.end()
    return _with_rate(text, position, unit)


def unit_at(text: str, position: int) -> tuple[Unit, int] | None:
    """The unit that follows a number at `position`, and where it ends."""
    if latex := _IN_LATEX.match(text, position):
        name = (latex[1] or "°").strip()
        found = unit_at(name, 0)
        return (found[0], latex.end()) if found and found[1] == len(name) else None
    found = _simple_unit(text, position)
    return _with_rate(text, found[1], found[0]) if found else None


def may_open_unit(word: str) -> bool:
    return bool(_named(word)) or word in _FIRST_WORDS or word in _POWER_BEFORE


def _named(name: str) -> Unit | None:
    return _SYMBOLS.get(name) or _NAMES.get(name.lower())


def _simple_unit(text: str, position: int) -> tuple[Unit, int] | None:
    if not (found := _WORD.match(text, position)):
        return None
    word, end = found[1], found.end()
    # The sign that closes LaTeX's mathematics.
    if word == "$" and "$" in text[max(position - 80, 0) : position]:
        return None
    if word >= "\u3040" and word.isalpha():
        # Chinese and Japanese run on without a space.
        for size in range(len(word), 0, -1):
            if unit := _NAMES.get(word[:size]):
                return unit, found.start(1) + size
        return None
    lower, power = word.lower(), 1
    if lower in _POWER_BEFORE and (found := _NEXT_WORD.match(text, end)):
        word, end, power = found[1], found.end(), _POWER_BEFORE[lower]
    unit = _named(word)
    following = _NEXT_WORD.match(text, end) if lower in _FIRST_WORDS else None
    if following and (longer := _named(f"{word} {following[1]}")):
        unit, end = longer, following.end()
    if not unit or (word in _ALSO_WORDS and not _CLAUSE_END.match(text, end)):
        return None
    # The W of "35 W Main Street".
    if len(word) == 1 and word.isupper() and _NAME.match(text, end):
        return None
    if unit.base == "°" and (found := _WORD.match(text, end)):
        scale = _named(found[1])
        if scale and scale.kind == "temperature":
            return scale, found.end()
    if unit.kind == "length":
        if found := _POWER_AFTER.match(text, end):
            end, power = found.end(), 2 if found[1] else 3
        if power > 1:
            kind, base = ("area", "m²") if power == 2 else ("volume", "m³")
            return Unit(kind, base, unit.factor**power, unit.system), end
    return unit, end


def _with_rate(text: str, end: int, unit: Unit) -> tuple[Unit, int]:
    for _ in range(2):
        per = _PER.match(text, end)
        found = _simple_unit(text, per.end()) if per and not unit.offset else None
        if not per or not found or (per[0] in (" a ", " an ") and found[0].kind != "duration"):
            break
        below, end = found
        if below.kind == "duration" and (squared := _POWER_AFTER.match(text, end)):
            unit, end = _per(unit, below), squared.end()
        unit = _per(unit, below)
    if period := _PERIOD.match(text, end):
        return _per(unit, _NAMES[_PERIODS[period[1]]]), period.end()
    return unit, end


def _per(above: Unit, below: Unit) -> Unit:
    if above.kind in ("money", "percentage") or (below.kind == "duration" and below.factor > 3600):
        # 10 mg a day is not 70 mg a week, and a price or a dose is often said without its period.
        return above._replace(base=f"{above.base} per {below.factor:.9g} {below.base}", other=above)
    kind = f"{above.kind}/{below.kind}"
    kind = {"length/duration": "speed", "speed/duration": "acceleration"}.get(kind, kind)
    # Hours are no round number of seconds, so km/h and m/s are two systems.
    system = f"{above.system}/{below.factor if below.kind == 'duration' else below.system}"
    return Unit(kind, f"{above.base}/{below.base}", above.factor / below.factor, system)
