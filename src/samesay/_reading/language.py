"""A cheap guess at a text's language: by script, and for Latin script by its commonest words."""

from collections import Counter

from samesay._lazy import regex

_SCRIPTS = {
    "ja": "\u3040-\u30ff",
    "zh": "\u3400-\u9fff",
    "ko": "\uac00-\ud7af",
    "ru": "\u0400-\u052f",
    "ar": "\u0600-\u06ff",
    "he": "\u0590-\u05ff",
    "el": "\u0370-\u03ff",
    "hi": "\u0900-\u097f",
    "bn": "\u0980-\u09ff",
    "ta": "\u0b80-\u0bff",
    "te": "\u0c00-\u0c7f",
    "th": "\u0e00-\u0e7f",
    "hy": "\u0530-\u058f",
    "ka": "\u10a0-\u10ff",
    "und": "\u0a00-\u0b7f\u0c80-\u0dff\u0e80-\u109f\u1200-\u137f\u1780-\u17ff",
}
_SCRIPT_RUN = regex("|".join(f"(?P<{name}>[{chars}]+)" for name, chars in _SCRIPTS.items()))
_PAST_LATIN = regex("[\u0370-\u17ff\u3040-\ud7af]")
_DENSE_SCRIPTS = ("ja", "zh", "ko")
_COMMON_WORDS = {
    "en": "the of and to in is was a an for with that it by on as at from his her he she are were "
    "has have had which who this or not be its their you",
    "es": "el la los las de del en es fue una un por con para que y se su sus al más como está",
    "fr": "le la les de des du est une un et en dans pour par qui que il elle au aux sur été était",
    "de": "der die das und ist ein eine von mit im den dem des für nicht wurde sie er auf zu war",
    "it": "il la lo gli di del della è una un e che per con nel nella dei sono stato stata alla",
    "pt": "o os um uma de do da dos das em é foi que para com não na ao por seu sua e",
    "nl": "de het een van en op dat met voor werd zijn niet hij zij door ook aan uit",
    "sv": "och är en ett av på som för med att det var han hon inte till från",
    "da": "og er en et af av på som for med det var han hun ikke til fra blev ble",
    "pl": "w na z jest się nie że był była oraz przez od roku dla który która",
    "cs": "je se na v z byl byla který která roce ve jako pro také ze",
    "tr": "ve bir bu için ile olarak da de en olan yılında çok daha olup",
    "id": "yang dan di adalah dari pada dengan untuk ini itu tidak ke sebagai tahun",
    "vi": "là và của có một các trong được với năm không người những ở",
    "fi": "ja oli että hän vuonna joka myös ei se sekä ovat mutta",
    "ro": "și în este de la cu fost din un pe care pentru său",
}
_WORD_SETS = {language: frozenset(words.split()) for language, words in _COMMON_WORDS.items()}
_ALL_COMMON = frozenset().union(*_WORD_SETS.values())
_LATIN_WORD = regex(r"[A-Za-zÀ-ɏḀ-ỿ]+")
_ENOUGH_TEXT = 2000
_ENOUGH_WORDS = 3


def detect_language(text: str) -> str:
    """An ISO 639-1 code: "en" unless there is real evidence otherwise.

    A script counts as its most used language, so Ukrainian is "ru"; a rarer one is "und".
    """
    text = text[:_ENOUGH_TEXT]
    words = _LATIN_WORD.findall(text)
    if (
        not text.isascii()
        and _PAST_LATIN.search(text)
        and (script := _main_script(text, len(words)))
    ):
        return script
    if len(words) < _ENOUGH_WORDS:
        return "en"
    # Capitalised words are mostly names and titles, which say nothing of the language round them.
    seen = _ALL_COMMON.intersection([words[0].lower(), *words])
    english = len(seen & _WORD_SETS["en"])
    if len(seen) < _ENOUGH_WORDS or len(seen) <= 2 * english:
        return "en"
    counts = {language: len(seen & common) for language, common in _WORD_SETS.items()}
    best = max(counts, key=counts.__getitem__)
    small = sum(word.islower() for word in words)
    is_title = small <= counts[best] and len(words) < 8 and not text.rstrip().endswith(".")
    enough = counts[best] >= _ENOUGH_WORDS and counts[best] > 2 * english
    return best if enough and not is_title else "en"


def _main_script(text: str, latin_words: int) -> str | None:
    words: Counter[str] = Counter()
    for run in _SCRIPT_RUN.finditer(text):
        name = run.lastgroup or "und"
        # A lone Greek letter is mathematics.
        words[name] += len(run[0]) // 2 if name in _DENSE_SCRIPTS else len(run[0]) > 1
    if words.total() <= latin_words * 0.6:
        return None
    best = words.most_common(1)[0][0]
    return "ja" if best == "zh" and "ja" in words else best
