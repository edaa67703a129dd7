"""The name in a clause that answers "who", "where" or "which", where only one can."""

import re

from samesay._lazy import regex
from samesay._reading.final.question import Question
from samesay._reading.final.sentence import Range
from samesay._reading.verbs import PREPOSITIONS, is_finite

_WORD = r"(?:(?:[A-Z]\.)++|(?:Dr|Mrs?|St|Mt|Jr|Sr)\.|[A-ZÀ-ÞĀ-Ž][\w’'&+#-]*+)"
_PARTICLE = r"(?:of the|of|the|d[aeiou]|de[lnr]|de la|van der|v[ao]n|l[ae]|al|bin|ibn|&)"
_ONE = rf"{_WORD}(?: (?:{_PARTICLE} )?(?:al-|d')?{_WORD}){{0,8}}+(?: \d{{1,3}}\b(?![,.]\d))?"
_NAME = regex(rf"(?<![\w’'-]){_ONE}(?:(?:, {_ONE}){{0,12}},? (?:and|or) (?:the )?{_ONE})?")
_QUOTED = regex(r"\"[^\"]{1,100}\"|“[^”]{1,100}”|\([^()]{1,100}\)")
# The setting of a deed, as opposed to its doer: "in Paris", "during Apollo 11".
_SETTING = regex(r"\b(?:in|on|at|from|during|of)(?: the| an?)?(?: [a-z\d-]+){0,3} $", re.I)
_AGENT = regex(r"\bby(?: [\w-]+){0,6} $")
_INTRODUCED = regex(r"(?:^(?:[^,]{1,80}, |[^:]{1,80}: )?|\b(?:is|was|are|were|by|to) )(?:\w+ )*$")
_NATIONALITY = regex(r"[A-Z][a-z]+(?:an|ish|ese|ch|ss|ic|eek)(?:-\w+)?")
_NEXT_WORD = regex(r" ([a-z]+)")
_PREDICATE = regex(r" ?(?:\w+ly )?(?:\w+ed|of)\b")
_MOST_WORDS = 5
_PLAIN_OPENER = regex(r"\w+s|Many|Most|Few|People|Historically|Today")
_LINKING = regex(r"\b(?:is|was|are|were|called|known as|stands for|est|es|ist|è|é)\b")
_ADVERBS = regex(r"\b(?:actually|really|real|currently|now|located|called|known|named)\b")


def the_name(text: str, start: int, end: int, question: Question) -> Range | None:
    """The one new name. Beside it the clause may hold only what a wrong answer would hold too."""
    names = _new_names(text, start, end, question)
    if question.wants == "person":
        return _person(text, start, names, question)
    if len(names) == 1 and _is_whole(text, names[0], question):
        rest = f"{text[start : names[0][0]]} {text[names[0][1] : end]}"
        return None if question.news(_ADVERBS.sub("", rest)) else names[0]
    return None


def count_names(text: str, question: Question) -> int:
    return len(_new_names(text, 0, len(text), question))


def _new_names(text: str, start: int, end: int, question: Question) -> list[Range]:
    found = _NAME.finditer(text, start, end)
    return [each.span() for each in found if question.news(_ADVERBS.sub("", each[0].lower()))]


def the_complement(text: str, start: int, end: int, question: Question) -> Range | None:
    """The side of "is" that does not repeat the question: "the skin", in "the largest is ..."."""
    for link in reversed(list(_LINKING.finditer(text, start, end))):
        sides = (start, link.start()), (link.end(), end)
        news = [bool(question.news(_ADVERBS.sub("", text[a:b]))) for a, b in sides]
        repeats = question.terms_in(text[slice(*sides[news[0]])]) & question.terms
        side = text[slice(*sides[news[1]])]
        if news[0] != news[1] and repeats:
            is_phrase = len(side.split()) <= _MOST_WORDS and not _PREDICATE.match(side)
            return sides[news[1]] if is_phrase else None
    return None


def _person(text: str, start: int, names: list[Range], question: Question) -> Range | None:
    enclosed = [found.span() for found in _QUOTED.finditer(text)]
    names = [
        (a, b)
        for a, b in names
        if not any(first < a < last for first, last in enclosed)
        and not (_NATIONALITY.fullmatch(text, a, b) and _NEXT_WORD.match(text, b) and a > start)
    ]
    agents = [name for name in names if _AGENT.search(text, start, name[0])]
    doers = [name for name in names if not _SETTING.search(text[start : name[0]])]
    # In "Lee was picked by the Browns", the agent is not the answer.
    is_subject = bool(doers) and not text[start : doers[0][0]].strip()
    found = agents[:1] if len(agents) == 1 and agents[0] in doers and not is_subject else doers
    if len(found) != 1 or not _is_whole(text, found[0], question):
        return None
    first, last = found[0]
    is_known = question.terms_in(text[first:last]) & question.terms
    is_introduced = _INTRODUCED.search(text[start:first])
    # A lone word that opens a sentence has its capital anyway.
    is_plain_word = first == start and bool(_PLAIN_OPENER.fullmatch(text, first, last))
    return found[0] if is_introduced and not is_known and not is_plain_word else None


def _is_whole(text: str, name: Range, question: Question) -> bool:
    """Not so for "Marsh's daughter", or "Native American tribes"."""
    if text.endswith(("'s", "’s", "s'"), *name):
        return False
    after = _NEXT_WORD.match(text, name[1])
    if after is None or is_finite(after[1]) or after[1] in PREPOSITIONS:
        return True
    return not question.news(after[1])
