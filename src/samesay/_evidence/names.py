"""Whether two names name the same, as far as their form and a table of aliases can tell."""

import re
from collections.abc import Sequence
from functools import lru_cache

from samesay._lazy import regex
from samesay._reading.aliases import alias_key, are_aliases, are_distinct
from samesay._reading.words import normalised_answer

_MOST_WORDS = 8
# Each makes another place or person of the name that follows it.
_QUALIFIER = regex(
    r"(?:north|south|east|west)(?:ern)?|new|old|upper|lower|inner|outer|central|little|vice|deputy"
    r"|great|step|half|anti|ex"
)
# These leave it the same.
_TITLE = regex(
    r"mrs?|ms|dr|sir|dame|lord|king|queen|president|pope|saint|st|general|professor|mount|mt|lake"
    r"|river|sea|ocean|islands?|planet"
)
_LINK = frozenset({"of", "and", "for", "on", "in", "de", "van", "von"})
_ACRONYM = regex(r"(?:[Tt]he )?((?:[A-Z]\.? ?){2,6})\W*")
_INITIALS = regex(r"\b([A-Z])(?:\.|(?=[A-Z]{0,2}\.? [A-Z][a-z]))")


def same_name(first: str, second: str) -> bool | None:
    """None where only knowledge of the world can tell."""
    short, few, long, many = first, _parts(first), second, _parts(second)
    if (len(many), long) < (len(few), short):
        short, few, long, many = long, many, short, few
    if not few or len(many) > _MOST_WORDS:
        return None
    if (
        alias_key(short) == alias_key(long)
        or _abbreviates(short, long)
        or _abbreviates(long, short)
    ):
        return True
    if _middle_names_clash(few, many):
        return False
    if are_aliases(short, long):
        return True
    added = (part for part in many if part not in few)
    if not set(few) <= set(many) or all(map(_TITLE.fullmatch, added)):
        return None
    at = many.index(few[0])
    is_qualified = at > 0 and _QUALIFIER.fullmatch(many[at - 1]) and not long.islower()
    is_proper = bool(is_qualified) and many[at - 1].capitalize() in long and short[0].isupper()
    # "Paris, Texas" only adds to "Paris".
    return False if is_proper or ("," not in long and are_distinct(short, long)) else None


def fits_initials(first: str, second: str) -> bool:
    """Whether they share a surname, and one has the initials of the other's given names."""
    few, many = sorted((_parts(first), _parts(second)), key=lambda parts: (len(parts), *parts))
    if len(few) < 2 or len(many) > _MOST_WORDS or few[-1] != many[-1]:
        return False
    return all(a in (b, b[0]) or b == a[0] for a, b in zip(few[:-1], many, strict=False))


@lru_cache(maxsize=256)
def _parts(name: str) -> Sequence[str]:
    """In lower case, with each initial a part of its own."""
    return [part for word in _INITIALS.sub(r"\1 ", name).split() for part in _word_parts(word)]


def _word_parts(word: str) -> list[str]:
    plain = word.lower() if word.isascii() and word.isalpha() else normalised_answer(word)
    return [] if plain == "the" else plain.split()


def _abbreviates(acronym: str, name: str) -> bool:
    if not (found := _ACRONYM.fullmatch(acronym)) or len(parts := _parts(name)) < 2:
        return False
    unlinked = [part for part in parts if part not in _LINK]
    spellings = ("".join(part[0] for part in each) for each in (parts, unlinked))
    return re.sub(r"\W", "", found[1]).lower() in spellings


def _middle_names_clash(few: Sequence[str], many: Sequence[str]) -> bool:
    if len(few) < 3 or (few[0], few[-1]) != (many[0], many[-1]):
        return False
    middles = [[part[0] for part in parts[1:-1]] for parts in (few, many)]
    has_initial = any(len(part) == 1 for part in (*few[1:-1], *many[1:-1]))
    return has_initial and middles[0] != middles[1]
