"""A clause in the making, and what its predicate says so far."""

import re
from collections.abc import Callable
from typing import NamedTuple

from samesay._reading import verbs
from samesay._reading.referents import Referents
from samesay._reading.verbs import ADVERBS

SOME_ADVERBS = rf"(?:{ADVERBS} ){{0,2}}"
MONTH_DAY = r"(?:[A-Z][a-z]+ \d{1,2}(?:st|nd|rd|th)?|\d{1,2}(?:st|nd|rd|th)? [A-Z][a-z]+),? \d{4}"
VERB = re.compile(rf"{SOME_ADVERBS}([a-z][a-z'’-]*+)(?: {SOME_ADVERBS}(\S++))?")
EMBEDDED = re.compile(
    rf" (?:{'|'.join(sorted(verbs.SUBORDINATORS | verbs.AUXILIARIES | verbs.PRONOUNS - {'it'}))}) "
    r"|:"
)
NEGATION = re.compile(r"\b(?:not|never|no|neither|nor|cannot|rarely|seldom|hardly)\b|n['’]t\b")
KIND = re.compile(r"(?:also |now |currently )?(is|was|are|were) (?:also |now )?an? ([^:;]+)")


class Sentence(NamedTuple):
    text: str
    mask: str
    words: frozenset[str]
    referents: Referents
    check: "CutCheck | None"


class Clause(NamedTuple):
    """It reads: opener or scope, subject, aside, lead, then the sentence from `body` on."""

    subject: str
    start: int
    body: int
    main_subject: str
    lead: str = ""
    opener: str = ""
    scope: str = ""  # a condition or a source, which every later clause repeats
    aside: str = " "
    was_gerund: bool = False

    def then(self, start: int, body: int | None = None, lead: str = "") -> "Clause":
        """The next clause with the same subject."""
        body = start if body is None else body
        return Clause(self.subject, start, body, self.main_subject, lead, scope=self.scope)


class Predicate(NamedTuple):
    """The predicate so far, masked."""

    text: str
    verb: str
    second: str
    rest: str

    @property
    def is_passive(self) -> bool:
        return self.verb in verbs.BE and verbs.is_participle(self.second)

    @property
    def is_perfect(self) -> bool:
        return self.verb in verbs.HAVE and verbs.is_participle(self.second)

    @property
    def is_present(self) -> bool:
        return self.verb in verbs.PRESENT or self.verb in ("is", "has", "does")

    @property
    def is_plain(self) -> bool:
        """With no negation, modal or clause inside that could govern what follows."""
        governs = self.verb in verbs.MODALS or NEGATION.search(self.text)
        return not (governs or EMBEDDED.search(self.rest))


# Given the clause before a cut, its predicate and the clause after, says whether to cut.
CutCheck = Callable[[Sentence, Clause, Predicate, re.Match[str], Clause], bool]
