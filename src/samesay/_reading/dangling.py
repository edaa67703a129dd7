"""Keeps pronouns meaningful in an answer from which sentences are being taken out."""

import re

from samesay._reading import verbs
from samesay._reading.referents import EMPTY_IT, possessive

_POINTER = re.compile(
    r"(?:[^,.:]{1,60}, |In \d{4} )??(?i:(he|she|it|they|his|her|its|their|this|these|those|such"
    r"|both|the former|the latter)|(?<![^.])(That))(?:['’]\w+)? (?=[a-z\d\"“])"
)
_SAME_REFERENT = {"his": "he", "her": "she", "its": "it", "their": "they"}
_PERSONAL = re.compile(r"\b(?:([Ss]?[Hh]e)|[Hh]im|([Hh]is|[Hh]er))\b(?!['’])(?= ?([a-z\d\"“]*))")
_QUOTE = re.compile('["“]')


def pointer(sentence: str) -> str | None:
    """The word by which a sentence points back to an earlier one, if it opens with such a word."""
    found = _POINTER.match(sentence)
    if found is None:
        return None
    word = (found[1] or found[2]).lower()
    rest = sentence[found.end() :]
    if word == "both" and not verbs.is_finite(rest.partition(" ")[0]):
        return None
    return None if word == "it" and EMPTY_IT.match(rest) else _SAME_REFERENT.get(word, word)


class Antecedents:
    """Told of each sentence in turn, kept or not, it knows what the reader can still follow."""

    def __init__(self) -> None:
        self._last_pointer: str | None = None
        self._lost: set[str] = set()
        self._understood: set[str] = set()
        self._is_whole = True
        self._named: set[str] = set()

    @property
    def follows_gap(self) -> bool:
        return not self._is_whole

    def dangles(self, sentence: str) -> bool:
        """Whether the sentence opens with a pronoun whose meaning went with what was dropped."""
        word = pointer(sentence)
        if word is None or word in self._understood:
            return False
        # In "It opened in 1912. It is tall.", both mean something from before the first.
        return word in self._lost if word == self._last_pointer else not self._is_whole

    def passed(self, sentence: str, *, is_whole: bool) -> None:
        word = pointer(sentence)
        self._lost = {word} if word and self.dangles(sentence) else set()
        if word in ("he", "she") and not self._lost:
            self._understood.add(word)
        self._last_pointer, self._is_whole = word, is_whole

    def named(self, sentence: str, person: str | None) -> str:
        """The sentence with its first "he" or "her" spelled out, if the name is not yet known."""
        if person is None or person in self._named:
            return sentence
        found = _PERSONAL.search(sentence)
        before = sentence[: found.start()] if found else sentence
        if person.split()[-1] in sentence or person.split()[0] in before.split():
            self._named.add(person)
        elif found and not _QUOTE.search(before):
            self._named.add(person)
            noun = found[3] not in verbs.PREPOSITIONS and found[3] not in (
                "",
                "a",
                "an",
                "the",
                "and",
            )
            owns = found[2] and (noun or found[2].lower() == "his")
            return before + (possessive(person) if owns else person) + sentence[found.end() :]
        return sentence
