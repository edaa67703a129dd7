"""Which language a text's numbers are written in, and its number words if that is not English."""

import re
from collections import Counter

# Only the spelling of numbers hangs on the guess, and English is the safe one, so a few function
# words serve better than a language model that must answer even for "42".
_FUNCTION_WORDS = {
    "en": "the and of is are was were it to in a an has have with for that about how what on no"
    " as at by do i he she they from or per",
    "de": "der die das und ist sind hat haben ein eine einen nicht mit von im es gibt wie viele"
    " den dem des für auf wurde etwa sie er bei nach zu wird beträgt wann um",
    "fr": "le la les et est sont un une des du de il elle y dans pour avec combien environ ont"
    " au aux en que qui quel quelle ne pas sur été",
    "es": "el la los las y es son un una de del en tiene tienen hay con por para que cuántos"
    " cuántas cuál cuánto fue se al unos su qué",
    "it": "il lo la gli le e è sono un una di del della che ha hanno con per quanti quante circa"
    " nel ci non dei qual alle",
    "pt": "o os e é são um uma de da dos das em tem têm há com por para que quantos quantas foi"
    " não na qual cerca",
    "nl": "de het een en van zijn heeft hebben niet met voor er hoeveel ongeveer dat op werd is",
}
_LANGUAGES_OF: dict[str, list[str]] = {}
for _language, _words in _FUNCTION_WORDS.items():
    for _word in _words.split():
        _LANGUAGES_OF.setdefault(_word, []).append(_language)

SPELLED_LANGUAGES = ("de", "fr", "es", "it", "pt", "nl", "da", "ru")
DECIMAL_COMMA = frozenset({*SPELLED_LANGUAGES, "pl", "sv", "no", "fi", "cs", "tr", "uk", "id"})
_CYRILLIC = re.compile("[а-я]{3}")
_TOKEN = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*|\S")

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
    words = _LANGUAGES_OF.keys() & opening.split()
    if not words:
        return ""
    votes = Counter([language for word in words for language in _LANGUAGES_OF[word]])
    best = max(_FUNCTION_WORDS, key=votes.__getitem__)
    # One such word proves little: "Rio de Janeiro" and "her son" have one.
    if votes[best] > votes["en"] + 1:
        return best
    return "en" if votes["en"] else ""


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


def spelled_numbers(text: str, language: str) -> dict[int, tuple[int, float]]:
    """By its start, the end and the value of each number written in words."""
    tokens = list(_TOKEN.finditer(text))
    if language == "ru":
        return _russian_numbers(tokens)
    from text_to_num import find_numbers

    return {
        tokens[found.start].start(): (tokens[found.end - 1].end(), found.value)
        for found in find_numbers([_Token(token[0]) for token in tokens], language, 0)
    }


def _russian_numbers(tokens: list[re.Match[str]]) -> dict[int, tuple[int, float]]:
    numbers: dict[int, tuple[int, float]] = {}
    start = total = room = 0
    for token in tokens:
        number = _RUSSIAN.get(token[0].lower())
        if number is None:
            room = 0
            continue
        if number >= room:
            start, total = token.start(), 0
        total, room = total + number, 100 if number >= 100 else 10 if number >= 20 else 0
        numbers[start] = token.end(), total
    return numbers
