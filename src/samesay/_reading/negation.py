"""Finds the words that negate, in any of some thirty languages, without knowing which it is."""

import re

from samesay._lazy import regex

_ENGLISH = "not|never|neither|nor|cannot|without|none|nobody|nothing|no|non|[a-z]{1,6}n['’]t"
_WORDS = """
    nicht nichts nie niemals kein keine keinen keinem keiner keines ohne weder niet geen nooit
    ne pas jamais aucun aucune sans nunca jamás ningún ninguna ninguno tampoco não nenhum nenhuma
    mai nessun nessuno nessuna senza inte ej aldrig ingen ikke aldri ekki ei eivät älä nem nincs
    nu nigdy bez není nelze nije değil değildir yok yoktur hayır tidak bukan jangan belum không
    chưa hindi hapana не нет нельзя никогда ни без ні немає няма δεν μην όχι لا ليس ليست لم لن غير
    نیست نه לא אין אינו नहीं मत না নয় 안 못
"""
# These are written without a space before or after.
_PARTS = """
    [不没沒未无無勿]|非(?!常|洲)|[别別](?=[再去吃用让])|ません|ない|なかった|않|없|아니|아닙|ไม่
""".strip()
_EDGE = r"[\w\u0900-\u09ff]"
_NEGATION = regex(
    rf"(?<!{_EDGE})(?:not (?:only|just)|no(?=\.? ?\d)|(?P<word>{'|'.join(_WORDS.split())}"
    rf"|{_ENGLISH}))(?!{_EDGE})|(?P<part>\bn['’](?=[aeéèiouy])|{_PARTS})",
    re.IGNORECASE,
)


def negations(text: str) -> list[tuple[int, int]]:
    """Where each stands. "Not only" and "No. 5" negate nothing."""
    return [found.span() for found in _NEGATION.finditer(text) if found.lastgroup]


def is_english_negation(word: str) -> bool:
    return re.fullmatch(_ENGLISH, word, re.IGNORECASE) is not None
