"""Clauses that hang on a noun or trail a verb. Each rule gives the one after a cut, or None."""

import re

from samesay._reading import verbs
from samesay._reading.grammar import next_word
from samesay._reading.predicates import (
    KIND,
    MONTH_DAY,
    NEGATION,
    SOME_ADVERBS,
    VERB,
    Clause,
    Predicate,
    Sentence,
)
from samesay._reading.referents import is_name
from samesay._reading.verbs import ADVERBS

_FURTHER_NOUN = re.compile(
    r" (?:of|to|by|with|about|on|for|at|as|like|who|that|which|whose|where|when)\b"
    r"| (?:in|from) (?!the [A-Z]|[A-Z\d])"
)
_SEVERAL = re.compile(
    r"(?P<verb>(?:[a-z-]+ ){1,5}?)(?:several|numerous|many|multiple|various"
    r"|a (?:number|variety) of)"
    r" (?:(?!(?:of|in|with|by|for|to|from|on|at|as|that|who)\b)[\w-]+,? ?){1,6}"
    r"(?:(?:for|throughout|during|in|over) (?:his|her|their|its|the years)(?: [a-z]+){0,2})?"
)
_LAST_NAME = re.compile(r"(?:^| )(\S+) ((?:[A-Z][\w'’.&-]*+(?: (?:of |the |de )*+(?=[A-Z]))?+)++)$")
_LATER_GERUND = re.compile(rf"(?:,| and) {SOME_ADVERBS}([a-z]+ing) ")
_ABOUT_A_WORK = ("based on", "published in", "released in")
_BORN = re.compile(rf"was born (?:(?P<dated>on {MONTH_DAY})|in [A-Z][^\d]*)")


def _kind_of(left: Predicate) -> str | None:
    """The verb of "is a French poet", if what follows can only be about that poet."""
    found = KIND.fullmatch(left.text)
    if found is None or _FURTHER_NOUN.search(found[2]) or NEGATION.search(left.text):
        return None
    last = found[2].rpartition(" ")[2]
    is_unfinished = last in ("and", "or", "most") or re.fullmatch(ADVERBS, last)
    return None if is_unfinished or last.endswith("ed") else found[1]


def relative(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She is a poet | who won a prize. She wrote "Tides", | which won a prize."""
    found = VERB.match(sentence.mask, cut.end())
    if found is None or found[2] is None:
        return None
    verb = found[1]
    if not verbs.is_finite(verb):
        return None
    if _kind_of(left) and (cut[0] != ", which " or left.text[-1].islower()):
        # "A minor is a person who is under 18" is one definition.
        return None if clause.subject.startswith(("A ", "An ")) else clause.then(cut.end())
    named = _name_before(sentence, clause, cut)
    if cut[0][0] != "," or named is None or not left.is_plain:
        return None
    before, name = named
    if cut[0] == ", which " and name[0] not in "\"“'‘":
        if " by " in left.text:
            return clause.then(cut.end()) if clause.lead and left.is_passive else None
        if before in verbs.PREPOSITIONS - {"of"} or (
            before == "of" and not name.startswith("the ")
        ):
            return None
    # "..., which made her famous" is about the event, not the name.
    if before == "and" or verb in ("made", "led", "meant", "means", "makes", "allowed", "caused"):
        return None
    return clause.then(cut.end())._replace(subject=name)


def _name_before(sentence: Sentence, clause: Clause, cut: re.Match[str]) -> tuple[str, str] | None:
    """The name or quoted title that ends at the cut, and the word before it."""
    start = max(clause.body, cut.start() - 100)
    found = _LAST_NAME.search(sentence.mask[start : cut.start()])
    if found is None:
        return None
    name = sentence.text[start + found.start(2) : cut.start()]
    if name.endswith(","):
        name = name[:-1] + sentence.text[cut.start()]
    if found[1].endswith(","):
        return ("", name) if name[0] in '"“' and found[1][0].islower() else None
    if found[1] == "the" and is_name(name):
        words = sentence.mask[start : start + found.start(1)].split()
        return words[-1] if words else "", f"the {name}"
    return found[1], name


def place(sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]) -> Clause | None:
    """She went to Ghent, | where she studied law."""
    named = _name_before(sentence, clause, cut)
    pronoun = next_word(sentence.mask, cut.end())
    if named is None or pronoun not in ("he", "she") or not left.is_plain:
        return None
    before, name = named
    if before not in ("in", "at", "to", "for", "with", "attended", "joined"):
        return None
    # "to Anderlecht in Belgium, where" may be about either.
    if (
        before == "in"
        and not sentence.mask[: cut.start() - len(name) - 4].rpartition(" ")[2].islower()
    ):
        return None
    is_town = before == "in" or (before == "to" and not re.search("Univ|College|School|FC", name))
    body = cut.end() + len(pronoun) + 1
    subject = sentence.referents.resolve(pronoun, "")
    scope = f"{clause.scope}{'in' if is_town else 'at'} {name}, "
    return Clause(subject, cut.end(), body, subject, opener=scope, scope=clause.scope)


def description(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She is a poet | known for her sonnets."""
    found = VERB.match(sentence.mask, cut.end())
    if found is None or found[1] not in verbs.DESCRIBING:
        return None
    be = _kind_of(left)
    is_work = left.second in ("directed", "written") and left.is_passive and left.is_plain
    if is_work and cut[0] == ", " and found[0] in _ABOUT_A_WORK:
        be = "is"
    elif found[1] == "known" and left.second in ("located", "situated") and clause.lead:
        be = left.verb if cut[0] == ", " else None
    if be is None:
        return None
    if (
        next_word(sentence.mask, found.end(1)) not in verbs.PREPOSITIONS | {"and"}
        or found[1] == "named"
    ):
        return None
    if found[1] not in verbs.LASTING:
        be = "were" if be in ("are", "were") else "was"
    return clause.then(cut.end(), lead=f"{be} ")


def gerund(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She joined the club in 2012, | winning the cup in 2014."""
    found = VERB.match(sentence.mask, cut.end())
    if found is None or found[2] is None or found[1] not in verbs.GERUNDS or not left.is_plain:
        return None
    if found[1] == "starring" and (cut[0] != ", " or left.second == "directed"):
        if not (_kind_of(left) or (left.is_passive and cut[0] != " ")):
            return None
        return clause.then(cut.end(), found.end(1) + 1, "stars ")
    # In "known for singing, writing and acting" the gerunds are a list.
    later = [more[1] for more in _LATER_GERUND.finditer(sentence.mask, found.end(1))]
    is_list = re.search(r"\b(?:for|in|by|of|as|includes?|enjoys) \w+ing\b|, \w+ing\b", left.text)
    if is_list or any(word not in verbs.GERUNDS and word != "including" for word in later):
        return None
    if cut[0] != ", " and not (clause.was_gerund and cut[0].endswith(" and ")):
        return None
    if (
        found[2] in ("him", "her", "them", "it", "and")
        or found[2].endswith(",")
        or found[0].endswith("ing")
    ):
        return None
    verb = verbs.GERUNDS[found[1]]
    past, participle = verbs.past_forms(verb)
    if left.is_perfect:
        form = f"{left.verb} {participle}"
    elif left.is_present:
        is_dated = re.search(r" in \d{4}", sentence.mask[cut.end() :])
        form = past if is_dated else verbs.third_person(verb)
    else:
        form = past if verbs.is_past(left.verb) or left.verb in ("was", "were", "had") else verb
    adverbs = sentence.text[cut.end() : found.start(1)]
    return clause.then(cut.end(), found.end(1) + 1, f"{adverbs}{form} ")._replace(was_gerund=True)


def examples(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She has won several awards, | including the Ghent Prize."""
    found = _SEVERAL.fullmatch(left.text)
    if found is None or not left.is_plain or (left.verb in verbs.BE and not left.is_passive):
        return None
    if found["verb"].split()[-1] in verbs.HAVE:
        return None
    if next_word(sentence.mask, cut.end()) in verbs.PREPOSITIONS or re.search(
        r"\b(?:of|and)\b", found["verb"]
    ):
        return None
    return clause.then(cut.end(), lead=found["verb"])


def birth(sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]) -> Clause | None:
    """She was born on 3 May 1901 | in Ghent."""
    found = _BORN.fullmatch(left.text)
    wanted = "in [A-Z]" if found and found["dated"] else f"on {MONTH_DAY}"
    if found is None or not re.match(wanted, sentence.mask[cut.end() :]):
        return None
    return clause.then(cut.end(), lead="was born ")
