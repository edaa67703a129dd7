"""Resolves a pronoun only where nothing else could be meant."""

import re

from samesay._reading import verbs
from samesay._reading.referents import _GENDER, _PLURAL, _RELATIVE_OF_ANOTHER, Referents, is_name

_RELATIVE = re.compile(
    r"(?:[Hh](?:is|er)|.*['’]s) (?:[\w-]+ )?(?:(?:grand)?(?:father|mother|son|daughter)|brother"
    r"|sister|husband|wife|uncle|aunt|cousin|friend|teacher|mentor|partner|rival|successor)\b"
)
_INTRODUCES = re.compile(r"(?:is|was|are|were) (?:an?|the|born|one of) ")
_DEFINES = re.compile(r"(?:is|was|are|were) (?:an?|the|one of) (?!.*\b(?:an?|whose|which) )")
_NO_NOUN = re.compile(
    rf"(?:(?:{verbs.ADVERBS}|is|was|are|were|has|have|been) ){{0,3}}[a-z]+(?: (?:in|on|at|about"
    r"|since|until|from|to|and|[A-Z][a-z]+(?= \d)|\d[\d,.]*+(?: [a-z]++){0,2}+))*+\W*"
)
_ARTICLE = re.compile(r"\b(?:an?|the|its|their)\b")
_NEW_THING = re.compile(r"\b(?:an?|its|their|which) |[\"“]")
_NAME_INSIDE = re.compile(r" [A-Z][a-z]")
_HE, _SHE = re.compile(r"\b[Hh]e\b"), re.compile(r"\b[Ss]he\b")
_ASKS_WHAT_ABOUT = re.compile(r" (?:about|for|like|made of)\W*$")


class SureReferents(Referents):
    """Narrows each guess of `Referents` to the cases that have no rival."""

    def __init__(self, answer: str, question: str) -> None:
        super().__init__(answer, _ASKS_WHAT_ABOUT.sub("", question[-200:]))
        self._has_he_and_she = bool(
            self.speaks_of_people and _SHE.search(answer) and _HE.search(answer)
        )
        self._owner = ""
        self._protagonist: str | None = None  # whom the question or the first sentence is about
        self._last_named: str | None = None
        self._last_subject: str | None = None  # None if its clause may have named another person
        self._after_relative = self._has_rival = False
        super().referent("it")  # reads the question
        self._protagonist = self._last_subject = self.person

    def introduce(self, topic: str) -> None:
        is_first = self._topic is None
        if is_first and self._thing is None:
            super().introduce(topic)
            self._protagonist = self._last_subject = self.person

    def enter(self, label: str = "", *, is_subject: bool = False) -> None:
        """Starts an item or a cell. A pronoun there may mean its label, or anything before it."""
        self.focus(label)
        self._owner = label if is_subject else ""
        self._has_rival = True

    def resolve(self, subject: str, predicate: str) -> str:
        # "The film" is surely the topic only if that has a name.
        is_kind = subject.lower().removeprefix("the ") in self._kinds
        if is_kind and self._topic and not (is_name(self._topic) or self._topic[0] in '"“'):
            return subject
        return super().resolve(subject, predicate)

    def referent(self, pronoun: str) -> str | None:
        if pronoun in ("it", "its", "they", "their"):
            if self._owner:
                agrees = bool(_PLURAL.search(self._owner)) == pronoun.startswith("the")
                return self._owner if agrees else None
            return None if self._has_rival else super().referent(pronoun)
        if pronoun not in _GENDER:
            return None
        known = dict(self._people)
        guess = super().referent(pronoun)
        is_alone = self._last_named in (None, guess) and not self._after_relative
        is_settled = known.get(_GENDER[pronoun]) == guess or not self._has_he_and_she
        is_main = guess == self._last_subject or (guess == self._protagonist and is_settled)
        if guess == self._owner or (is_alone and is_main):
            return guess
        self._people = known
        return None

    def notice(self, written: str, subject: str, predicate: str) -> None:
        is_first = self._topic is None
        super().notice(written, subject, predicate)
        self._owner = ""
        is_introduced = subject == self.person and _INTRODUCES.match(predicate)
        if (is_introduced and (is_first or self._protagonist is None)) or (
            subject == self.person and self._protagonist and self._known_as(self._protagonist)
        ):
            self._protagonist = subject
        if self._may_be_person(subject) and not _RELATIVE_OF_ANOTHER.match(predicate):
            self._last_named = self._known_as(subject) or subject
        self._after_relative = bool(_RELATIVE.match(written))
        is_clear = is_introduced or not _NAME_INSIDE.search(predicate)
        self._last_subject = subject if is_clear else None
        if subject == self._thing == self._topic and (is_name(subject) or subject[0] in '"“'):
            # A named topic stays in view until its sentence brings in something new.
            self._has_rival = bool(_NEW_THING.search(predicate, 5)) or subject.endswith("s")
            self._has_rival = self._has_rival and not _DEFINES.match(predicate)
        elif written.lower() in ("it", "they"):
            self._has_rival = subject != self._thing or bool(_ARTICLE.search(predicate))
        else:
            is_plain = _DEFINES.match(predicate) or _NO_NOUN.fullmatch(predicate[:200])
            has_two = " of " in subject and not is_name(subject)
            self._has_rival = subject != self._thing or has_two or not is_plain

    def lose_track(self) -> None:
        super().lose_track()
        self._owner, self._has_rival, self._last_subject = "", True, None
