"""Finds the opener, subject and verb of an English sentence, or admits that it cannot."""

import re
from functools import lru_cache
from typing import NamedTuple

from samesay._reading import verbs
from samesay._reading.sentences import BRACKETED

_TOKEN = re.compile(rf"\({BRACKETED}*\)|[^\s,;:(]+|\S")
_ADVERB = re.compile(verbs.ADVERBS)
_OPENING_WORDS = (
    verbs.PREPOSITIONS
    | verbs.SUBORDINATORS
    | verbs.DESCRIBING
    | verbs.words(
        "according apart aside beyond due given instead later like now once originally outside "
        "prior standing thanks then today unlike yes no overall together currently recently "
        "initially eventually early shortly soon widely best also often well"
    )
)
_BEFORE_NO_VERB = verbs.DETERMINERS - {"this", "these", "both"} | verbs.PREPOSITIONS | {"and", "or"}
_AFTER_A_NOUN = verbs.PLAIN_PLURAL | verbs.SURE_PASTS | {"of", "and", ","}
_PRONOUN_AFTER_OPENER = re.compile(
    r"(?:In|On|By|At|Since|From|Later|Then|Today)\b[^,]{0,30}? (?=s?he |it |they )"
)
_LONGEST_SUBJECT = 14
_MOST_OPENER_COMMAS = 6


class Parse(NamedTuple):
    """Positions, in order. An aside (", a poet," or "(born 1901)") may follow the subject."""

    subject: int
    subject_end: int
    predicate: int
    verb: int


def parse_sentence(mask: str, start: int) -> Parse | None:
    first = _TOKEN.match(mask, start)
    if first is None:
        return None
    word = first[0].lower()
    # "In Bruges is a film" and "Born Free was": a capital after the first word marks a title.
    has_opener = word in _OPENING_WORDS or word.endswith(("ing", "ly", "ed"))
    if word not in _OPENING_WORDS:
        parse = parse_clause(mask, start, asides=not has_opener or _is_name_next(mask, first.end()))
        if parse or not has_opener:
            return parse
    if bare := _PRONOUN_AFTER_OPENER.match(mask, start):
        return parse_clause(mask, bare.end())
    comma = start
    for _ in range(_MOST_OPENER_COMMAS):
        comma = mask.find(", ", comma) + 2
        if comma == 1:
            break
        if parse := parse_clause(mask, comma, asides=False) or _parse_with_aside(mask, comma):
            return parse
    return None


def _is_name_next(mask: str, position: int) -> bool:
    return mask[position + 1 : position + 2].isupper()


def _parse_with_aside(mask: str, start: int) -> Parse | None:
    """After an opener, only ", a ...," is surely an aside: "in Kochi, Kerala, he" has none."""
    if ", a" not in mask[start:]:
        return None
    parse = parse_clause(mask, start)
    return parse if parse and mask.startswith((", a ", ", an "), parse.subject_end) else None


def parse_clause(mask: str, start: int, asides: bool = True) -> Parse | None:
    """A clause whose subject begins exactly at `start`."""
    tokens = _TOKEN.finditer(mask, start)
    subject: list[re.Match[str]] = []
    for token in tokens:
        word = token[0]
        if word == "," and subject and asides:
            return _after_aside(mask, subject) if _is_subject(subject) else None
        may_be_verb = subject and _may_be_verb(word)
        if may_be_verb and is_main_verb(subject[-1][0], word, next_word(mask, token.end())):
            return _parse(subject, token.start())
        if word in ",;:" or word in verbs.SUBORDINATORS or len(subject) == _LONGEST_SUBJECT:
            return None
        subject.append(token)
    return None


def next_word(mask: str, position: int) -> str:
    token = _TOKEN.search(mask, position)
    return token[0].rstrip(".!?") if token else ""


@lru_cache(maxsize=8192)
def _may_be_verb(word: str) -> bool:
    """The quick test, which most words fail."""
    word = word.replace("’", "'").rstrip(".")
    return verbs.is_finite(word) or word in verbs.BASE_VERBS


def is_main_verb(before: str, word: str, after: str) -> bool:
    if not word.islower():
        return False
    if word.replace("’", "'") in verbs.AUXILIARIES:
        return before.lower() not in ("the", "a", "to", "his", "her", "of")
    before = before.lower()
    if before in _BEFORE_NO_VERB or before.endswith(("'s", "’s")) or after in verbs.AUXILIARIES:
        return False
    word = word.rstrip(".")
    if verbs.is_past(word):
        return after != "by" or word not in verbs.DESCRIBING
    if word in verbs.PRESENT:
        is_noun = after in _AFTER_A_NOUN
        return word in verbs.PLAIN_PRESENT or not is_noun
    is_plural = before.endswith("s") and word in verbs.PLAIN_PLURAL
    return is_plural or (before in ("they", "we", "you") and word in verbs.BASE_VERBS)


def _parse(subject: list[re.Match[str]], verb: int) -> Parse | None:
    predicate = verb
    while len(subject) > 1 and _ADVERB.fullmatch(subject[-1][0]):
        predicate = subject.pop().start()
    if len(subject) > 1 and subject[-1][0].startswith("("):
        subject.pop()
    if not _is_subject(subject):
        return None
    return Parse(subject[0].start(), subject[-1].end(), predicate, verb)


def _after_aside(mask: str, subject: list[re.Match[str]]) -> Parse | None:
    comma = subject[-1].end()
    if subject[-1][0].startswith("(") and len(subject) > 1:
        subject.pop()
    for _ in range(_MOST_OPENER_COMMAS):
        comma = mask.find(", ", comma + 1)
        if comma < 0:
            break
        predicate = verb = comma + 2
        while _ADVERB.fullmatch(word := next_word(mask, verb)):
            verb += len(word) + 1
        is_verb = is_main_verb("", word, next_word(mask, verb + len(word)))
        if is_verb and word not in verbs.LASTING and mask.startswith(word, verb):
            return Parse(subject[0].start(), subject[-1].end(), predicate, verb)
    return None


def _is_subject(tokens: list[re.Match[str]]) -> bool:
    words = [token[0] for token in tokens]
    first = words[0].lower()
    if len(words) == 1:
        return first not in _BEFORE_NO_VERB and not _ADVERB.fullmatch(words[0])
    if words[0] in _OPENING_WORDS or words[0] in ("and", "or", "but"):
        return False
    is_command = first in verbs.BASE_VERBS and words[1].islower() and words[1] != "of"
    has_clause = any(word in verbs.PRONOUNS or word in verbs.AUXILIARIES for word in words[1:])
    return not (is_command or has_clause or words[-1] in _BEFORE_NO_VERB)
