"""The places where a sentence may be cut, and the rules to try at each."""

import re
from collections.abc import Callable, Iterator

from samesay._reading import attached, joined, verbs
from samesay._reading.predicates import (
    MONTH_DAY,
    SOME_ADVERBS,
    VERB,
    Clause,
    Predicate,
    Sentence,
)

_MARKED_CUTS = (
    r"(?P<joined>(?:[,;]? (?:and|but)|, (?:while|whereas|yet)|;(?: however,)?) )"
    r"|(?P<relative>,? (?:who|which|that) )|(?P<where>, where )"
    r"|(?P<examples>,? (?:including|such as) )|(?P<comma>, (?=[a-z]))"
)
_UNMARKED_CUTS = (
    rf"(?P<space> (?={SOME_ADVERBS}(?:{'|'.join(sorted(verbs.DESCRIBING))}|starring) ))"
    rf"|(?P<birth>(?<=\d{{4}}) (?=in [A-Z])| (?=on {MONTH_DAY}))"
)
_MARKED_CUT = re.compile(rf"(?=[,;]| (?:and|but|wh|that|including|such))(?:{_MARKED_CUTS})")
_ANY_CUT = re.compile(rf"(?=[ ,;])(?:{_MARKED_CUTS}|{_UNMARKED_CUTS})")
_DEFINES = re.compile(r" (?:(?:is|was|are|were) (?:also |now )?an?|born) ")
_WORD = re.compile("[a-z]+")
_QUANTIFIED = re.compile(
    r"(?:no|nobody|none|nothing|neither|few|only|not|some|many|most|there)\b", re.I
)
_Rule = Callable[[Sentence, Clause, Predicate, re.Match[str]], Clause | None]


def possible_cuts(sentence: Sentence, verb: int) -> Iterator[re.Match[str]]:
    """What follows "she said" is all hers, so cuts end there."""
    mask = sentence.mask
    reports = not verbs.REPORTING.isdisjoint(sentence.words)
    words = _WORD.finditer(mask) if reports else ()
    end = next((word.start() for word in words if word[0] in verbs.REPORTING), len(mask))
    for cut in (_ANY_CUT if _DEFINES.search(mask) else _MARKED_CUT).finditer(mask, verb):
        if cut.start() < end:
            yield cut


def clause_after(sentence: Sentence, clause: Clause, cut: re.Match[str]) -> Clause | None:
    text = clause.lead + sentence.mask[clause.body : cut.start()]
    found = VERB.match(text)
    if found is None or found[2] is None:
        return None
    left = Predicate(text, found[1], found[2], text[found.end(2 if found[2] == "had" else 1) :])
    rules = _RULES[cut.lastgroup or ""]
    # "Some left and some stayed" has no subject to share.
    if _QUANTIFIED.match(clause.subject):
        rules = (joined.own_subject,) if joined.own_subject in rules else ()
    for rule in rules:
        if following := rule(sentence, clause, left, cut):
            is_safe = not sentence.check or sentence.check(sentence, clause, left, cut, following)
            return following if is_safe else None
    return None


_RULES: dict[str, tuple[_Rule, ...]] = {
    "joined": (joined.second_verb, joined.own_subject, joined.second_role, attached.gerund),
    "relative": (attached.relative,),
    "where": (attached.place,),
    "examples": (attached.examples,),
    "comma": (attached.birth, attached.description, attached.gerund, joined.verb_in_series),
    "space": (attached.description, attached.gerund),
    "birth": (attached.birth,),
}
