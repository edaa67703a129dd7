"""Which language a text's numbers are written in, and its number words if that is not English."""

import re
from functools import lru_cache
from itertools import islice

from samesay._lazy import regex

# Only the spelling of numbers hangs on the guess, and English is the safe one, so a few words serve
# better than py3langid, which names a language even for "42". Before the first bar stand words
# that names have too ("Rio de la Plata"), and after the second those that settle it alone.
_TELLING_WORDS = {
    "en": "| the and of is are was were it to in a an has have with for that about how what on no"
    " as at by do i he she they from or per his her |",
    "de": "von der den des | die das und ist hat ein mit im es wie dem für auf sie er bei nach zu"
    " um | sind haben eine einen nicht gibt viele wurde etwa wird beträgt wann uhr zwei drei vier"
    " fünf sechs sieben acht neun zehn zwölf zwanzig hundert tausend millionen",
    "fr": "le la les du de des | et est un une il elle y au aux en que qui ne pas sur ont pour"
    " | sont dans avec combien environ quel quelle été deux trois quatre cinq huit neuf dix onze"
    " douze vingt trente soixante",
    "es": "el la los las y de del | es son un una en hay con por para que fue se al su dos tres"
    " | tiene tienen cuántos cuántas cuál cuánto unos qué cuatro cinco seis siete ocho nueve diez"
    " doce veinte treinta cien millones",
    "it": "la le di del della e | il lo gli un una che ha con per circa nel ci non dei tre sei"
    " | è sono hanno quanti quante qual alle quattro cinque sette dieci dodici venti milioni",
    "pt": "o e de da dos das | os é um em tem com por para que foi na cerca cinco seis nove"
    " | uma têm há quantos quantas não dois duas três quatro sete oito dez vinte milhões",
    "nl": "de van | het een en met er dat op is vier acht | zijn heeft hebben niet voor hoeveel"
    " ongeveer werd twee drie vijf zes zeven negen tien twaalf",
}
_VOTES: dict[str, list[tuple[str, int]]] = {}
for _language, _groups in _TELLING_WORDS.items():
    for _weight, _words in zip((1, 3, 6), _groups.split("|"), strict=True):
        for _word in _words.split():
            _VOTES.setdefault(_word, []).append((_language, _weight))

SPELLED_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "da", "ru")
DECIMAL_COMMA = frozenset({*SPELLED_LANGUAGES, "pl", "sv", "no", "fi", "cs", "tr", "uk", "id"})
_CYRILLIC = regex("[а-я]{3}")
_TOKEN = regex(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")

_RUSSIAN_ROWS = (
    (0, 1, "ноль один,одна,одно два,две,двух три,трёх,трех четыре,четырёх,четырех пять,пяти"),
    (6, 1, "шесть,шести семь,семи восемь,восьми девять,девяти десять,десяти одиннадцать"),
    (12, 1, "двенадцать тринадцать четырнадцать пятнадцать шестнадцать семнадцать"),
    (18, 1, "восемнадцать девятнадцать"),
    (20, 10, "двадцать тридцать сорок пятьдесят шестьдесят семьдесят восемьдесят девяносто"),
    (100, 100, "сто двести триста четыреста пятьсот шестьсот семьсот восемьсот девятьсот"),
)
_RUSSIAN = {
    word: first + step * place
    for first, step, row in _RUSSIAN_ROWS
    for place, forms in enumerate(row.split())
    for word in forms.split(",")
}


def guess_language(text: str) -> str:
    """A language's code, or "" where the text does not show it."""
    if " the " in text or " and " in text:
        return "en"
    opening = text[:2000].lower()
    if not opening.isascii() and _CYRILLIC.search(opening):
        return "ru"
    words = _VOTES.keys() & opening.replace(".", " ").replace("'", " ").split()
    return _voted(frozenset(words))


@lru_cache(maxsize=1024)
def _voted(words: frozenset[str]) -> str:
    votes = dict.fromkeys(_TELLING_WORDS, 0)
    for word in words:
        for language, weight in _VOTES[word]:
            votes[language] += weight
    best = max(votes, key=votes.__getitem__)
    return best if votes[best] >= votes["en"] + 4 else "en" if votes["en"] else ""


class _Token:
    """What text2num asks of a word."""

    def __init__(self, word: str) -> None:
        self._word = word

    def text(self) -> str:
        return self._word

    def nt_separated(self, previous: object) -> bool:
        return False

    def not_a_number_part(self) -> bool:
        return False


def is_number_word(word: str) -> bool:
    """In any of the `SPELLED_LANGUAGES`."""
    from text_to_num import find_numbers

    tokens = [_Token(word)]
    return word.lower() in _RUSSIAN or any(
        find_numbers(tokens, language, 0) for language in SPELLED_LANGUAGES if language != "ru"
    )


def spelled_at(text: str, start: int, language: str) -> tuple[float, int, bool] | None:
    """A number in words: its value, its end, and whether it is an ordinal."""
    tokens = list(islice(_TOKEN.finditer(text, start, start + 200), 14))
    if language == "ru":
        return _russian_at(tokens)
    from text_to_num import find_numbers

    numbers = find_numbers([_Token(token[0]) for token in tokens], language, 0)
    if not numbers or numbers[0].start:
        return None
    return numbers[0].value, tokens[numbers[0].end - 1].end(), numbers[0].is_ordinal


def _russian_at(tokens: list[re.Match[str]]) -> tuple[float, int, bool] | None:
    total, room, end = 0, 1000, 0
    for token in tokens:
        number = _RUSSIAN.get(token[0].lower(), room)
        if number >= room:
            break
        total, end = total + number, token.end()
        room = 100 if number >= 100 else 10 if number >= 20 else 0
    return (total, end, False) if end else None
