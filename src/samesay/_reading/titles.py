"""What a heading, a label or a table's edge names, and what it asserts."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading import verbs
from samesay._reading.clauses import capitalised
from samesay._reading.grammar import FUNCTION_WORDS, is_command, is_headless, is_statement
from samesay._reading.outline import PRESENTING

_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ORDINAL = regex(
    r"(?:#?\d{1,2}(?:\.\d{1,2})*[.)]|[IVX]{1,4}\.(?! [A-Z]\.)|#\d{1,2}:?) +(?=\D)"
    r"|(?i:(?:step|part|phase|option|method|tip|approach|example|lesson|module|question|solution"
    r"|scenario|case|reason|point|way|fix|idea|mistake|myth|(?P<time>day|week|month|stage|round))"
    rf" #?(?P<number>\d{{1,2}}|{'|'.join(_COUNTS)}|[a-e]|[ivx]{{1,4}}))(?:[:.)] *| [-–—] |$)"
)
_NUMBERED = regex(r"\b([a-z]+) (\d{1,2})\b")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\b\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?(?:[-–]\d{1,2})?\b"
_ERA = r"(?:BCE?|CE|AD)\b"
_YEAR = r"(?:1\d|20)\d\ds?\b(?![%.,]\d| ?(?:%|[kmc]?[gmlW]\b|k?cal|words|hours))"
_DATE = (
    rf"(?:{_DAY} {_MONTH}|{_MONTH} {_DAY})(?:,? {_YEAR})?|\d[\d,]{{0,6}} {_ERA}|AD \d{{1,4}}"
    rf"|(?:{_MONTH} )?{_YEAR}(?: ?[-–] ?(?:\d{{2,4}}s?|present))?|\d\d?(?:st|nd|rd"
    r"|th)[ -][Cc]entury"
)
_PROVISION = (
    r"(?:(?i:articles?|art\.|sections?|rule|regulation|clause|paragraph|recital|schedule|annex"
    r"|directive|form|port|rfc|iso) |§ ?)\d[\w/]*+(?:[.–-]\d+)*(?:\(\w{1,4}\))*"
)
# A date or a provision anywhere, or any other number where it is set off from the title.
_VALUE = regex(
    r" ?\([^()]{0,60}?(?<![\w-])\d[^()]{0,60}\)"
    r"|(?:\b(?i:in|on|of|by|under|since|from|to|until|per|circa|c\.) )?(?<![\w$£€.,-])"
    rf"(?:{_DATE}|{_PROVISION}),?"
    r"|(?:: | [-–—] )[^:–—]{0,60}?(?<![\w-])\d[^:–—]{0,60}$"
)
_DIGITS = regex(r"\d+")
_WORD = regex(r"[^\W_]+")
_MID_SENTENCE_NAME = regex(r"(?<![A-Za-z])[a-z]+,? \**((?:[A-Z]\w+ ?)++)")
_GENERIC = regex(
    r"(?:(?:key|main|quick|basic|brief|final|short|some|the|a|general|important|other|more|pro"
    r"|additional|practical|useful|helpful|extra|fun|few|in|my|detailed|closing|top|overall) )*"
    r"(?:overview|summary|introduction|conclusions?|facts?|details?|points?|answer|info(?:rmation)?"
    r"|notes?|background|biography|solution|explanation|response|steps?|tips?|takeaways?|thoughts"
    r"|considerations|description|value|comments?|remarks?|comparison|differences?|basics|version"
    r"|highlights|recap|breakdown|instructions|verdict|bottom line|at a glance|tl;?dr|short|brief"
    r"|nutshell|important|overall|remember|warning|caution|caveats?|reminder|events?|timeline"
    r"|examples?|meaning|definition|context|analysis|rule of thumb|good to know|side[ -]by[ -]side"
    r"|(?:what|why|how) (?:it|this|they|i|you|to)(?: \w+){1,3}|what happen(?:s|ed)|why|how|what)",
    re.IGNORECASE,
)
# Nouns that name a property of something, and so make no subject by themselves.
_PROPERTIES = verbs.words(
    """
    action address advantage age altitude amount architect area artist atmosphere author award
    benefit birth budget capacity capital career category cause character climate color colour con
    cost count coverage creator currency date day deadline death density depth design designer
    developer diameter diet director disadvantage distance dosage dose downside drawback duration
    education effect elevation example family feature fee flavor flavour focus format founder
    frequency function genre goal gravity habitat headquarters height history impact ingredient
    language legacy length level licence license life lifespan limit limitation location mass
    material maximum mechanism method minimum model name nationality number occupation onset origin
    outcome output owner penalty performance period population power price pro publisher purpose
    radius range rank rate rating requirement result risk role scope score security setting shape
    share significance size source speed status strength structure style support symptom taste
    temperature term texture theme time title total treatment type use value version volume
    wavelength weakness weight width work year
    """
)
_ABSTRACT = regex(r"[a-z]{3,}(?:ility|ilities|ness)$")
_QUANTITY = regex(
    r"(?i:(?:about|around|roughly|approximately|nearly|over|under|up to|at least|at most) )?"
    r"[~≈<>≤≥−-]? ?[$£€¥]?\d[^:;]*"
)
_PLAIN_WORDS = regex(r"[\w'’.-]+(?: [\w'’.-]+){0,3}")
_UNFINISHED = regex(
    r"\b(?:includ(?:es?|ed|ing)|are|is|were|was|be|as|to|of|for|by|in|on|with|from|if|when|that"
    r"|because|like|must|should|can|may|will|not|needs?|requires?|involves?|contains?|offers?|has"
    r"|have|means|you|they|it)$"
)
_ASPECTS = verbs.words(
    "aspect attribute category characteristic criteria criterion dimension factor feature field "
    "item measure metric parameter property spec specification topic trait"
)
LONGEST_TITLE = 200
_MOST_TITLES = 4


class Title(NamedTuple):
    """What a heading, a lead-in or a label gives to the lines under it."""

    heading: str
    subject: str = ""  # the part that may enter their claims, without anything that could be wrong
    is_unfinished: bool = False  # like "Her books include", which each item completes


def heading_path(above: Sequence[Title], text: str) -> str:
    """The titles that `text` lacks, nearest last. `above` has the nearest first."""
    if not above:
        return ""
    text = text.lower()
    missing = [title.heading for title in above if title.heading.lower() not in text]
    return ", ".join(reversed(missing[:_MOST_TITLES]))


def with_label(label: str, text: str) -> str:
    return f"{label}{' ' if label.endswith('?') else ': '}{text}" if label else text


@lru_cache(maxsize=1024)
def is_generic(title: str) -> bool:
    return not title.strip() or bool(_GENERIC.fullmatch(title.rstrip("?")))


@lru_cache(maxsize=1024)
def is_property(title: str) -> bool:
    """Whether it is like "Daily limit", "Opened" or "Best for", and says nothing of what."""
    words = _WORD.findall(title.partition(" (")[0].lower())
    if not words or len(words) > 4:
        return False
    head = next((a for a, b in pairwise(words) if b in verbs.PREPOSITIONS), words[-1])
    return (
        head in _PROPERTIES
        or head.removesuffix("s") in _PROPERTIES
        or words[-1] in verbs.PREPOSITIONS
        or verbs.is_participle(words[-1])
        or bool(_ABSTRACT.match(head))
        or title.endswith("?")
        or words[0] in ("key", "main", "some", "other", "common", "notable", "major")
    )


class Titles:
    """Reads titles in the light of the whole answer, and of the question."""

    def __init__(self, answer: str, question: str) -> None:
        self._answer, self._question = answer, question

    @cached_property
    def asked(self) -> frozenset[str]:
        return frozenset(_WORD.findall(self._question.lower()))

    @cached_property
    def _numbered(self) -> frozenset[tuple[str, str]]:
        return frozenset(_NUMBERED.findall(self._answer.lower()))

    @cached_property
    def _names(self) -> frozenset[str]:
        found = _MID_SENTENCE_NAME.findall(f"{self._question}\n{self._answer}")
        return frozenset(" ".join(found).split())

    @cached_property
    def _small_words(self) -> frozenset[str]:
        return frozenset(_WORD.findall(f"{self._question}\n{self._answer}"))

    def read(self, text: str) -> Title:
        text = text[self.ordinal_end(text) :].rstrip(":：….! ")
        if presenting := PRESENTING.match(text):
            text = capitalised(text[presenting.end() :])
        text = re.sub(r",? (?:as follows|the following)$", "", text[-LONGEST_TITLE:])
        if is_generic(text) or text.lower() in ("him", "her", "it", "them"):
            return Title("")
        subject = capitalised(self.without_values(text))
        # "Used for" is a label, where "Replace when" waits for its items.
        if _UNFINISHED.search(text) and text.count(" ") >= 1 + is_property(text):
            return Title(text, subject, is_unfinished=True)
        is_phrase = subject.count(" ") < 8 and not (is_statement(subject) or is_generic(subject))
        return Title(text, subject if is_phrase else "")

    def ordinal_end(self, text: str) -> int:
        """Where the text starts after "2." or "Step 2:". "Week 20" stays unless weeks count up."""
        found = _ORDINAL.match(text)
        if found and found["time"] and found["number"].isdecimal():
            earlier = ((found["time"].lower(), str(n)) for n in range(1, int(found["number"])))
            return found.end() if self._numbered.issuperset(earlier) else 0
        return found.end() if found else 0

    def without_values(self, title: str) -> str:
        """The title without what could be wrong in it. What the question gave cannot be."""
        if self.asked.issuperset(_DIGITS.findall(title)):
            return title
        rest = _VALUE.sub(lambda m: m[0] * self.asked.issuperset(_DIGITS.findall(m[0])), title)
        return title if rest == title else " ".join(rest.split()).strip(":,–—- ")

    def has_value(self, title: str) -> bool:
        return self.without_values(title) != title

    def is_name(self, word: str) -> bool:
        return word in self._names or word[1:] != word[1:].lower() or not word[1:2].isalpha()

    def is_subject(self, title: str) -> bool:
        """Whether the title is surely a thing: a name, or what the question is about."""
        words = _WORD.findall(title)
        if not words or len(words) > 6 or is_generic(title) or is_command(title):
            return False
        if not verbs.SUBORDINATORS.isdisjoint(word.lower() for word in words) or is_property(title):
            return False
        return self.is_name(words[-1]) or self.asked.issuperset(word.lower() for word in words)

    def lowered(self, text: str) -> str:
        """The text as it is written inside a sentence."""
        first, space, rest = text.partition(" ")
        word = first.rstrip(",.:;")
        small = word.lower()
        is_modifier = rest[:1].islower() and rest.partition(" ")[0] not in FUNCTION_WORDS
        is_common = small in FUNCTION_WORDS or (
            (small in self._small_words or is_command(text) or is_headless(text) or is_modifier)
            and not (self.is_name(word) or rest[:1].isupper())
        )
        return first.lower() + space + rest if is_common else text

    def has_subjects_in_columns(self, header: Sequence[str], keys: Sequence[str]) -> bool:
        """Which way round a table is: whether its header names things, or its first column."""

        def subject_share(titles: Sequence[str]) -> float:
            votes = (self.is_subject(t) - (is_property(t) or is_generic(t)) for t in titles)
            return sum(votes) / max(len(titles), 1)

        if len(header) < 2:
            return False
        corner = header[0].lower().rpartition(" ")[2].removesuffix("s")
        lists_aspects = not corner or corner in _ASPECTS
        if len(header) == 2:
            return lists_aspects and self.is_subject(header[1])
        # The corner decides, unless the names along the two edges clearly say otherwise.
        return subject_share(header[1:]) - subject_share(keys) > (-0.3 if lists_aspects else 1.7)

    def label_value(self, above: Sequence[Title], label: str, value: str) -> str:
        """A fragment with its label, and with the nearest subject if the label names none."""
        subjects = [title.subject for title in above if title.subject and not title.is_unfinished]
        nearest = subjects[0] if subjects else ""
        if not label and (" = " in value or ": " in value):
            return value
        if not label:
            label, subjects = nearest, subjects[1:]
        elif is_property(nearest) and not is_property(label):
            is_swapped = self.is_subject(label) and not nearest.endswith("s")
            return self.describe(label, nearest if is_swapped else "", value)
        subject = self._nearest_subject(subjects)
        is_plain = label.count(" ") < 3 and label[1:].islower() and not self.is_subject(label)
        belongs = is_property(label) or (is_plain and self.is_subject(subject))
        is_new = subject.lower() not in f"{label} {value}".lower()
        return self.describe(subject if belongs and is_new else "", label, value)

    def _nearest_subject(self, titles: Sequence[str]) -> str:
        """Passes over the titles that name no thing, such as "Side effects" or "Getting there"."""
        for title in titles:
            if self.is_subject(name := title.partition(", ")[0]):
                return name
            words = title.lower().split()
            is_section = words[0].endswith("ing") or words[-1].endswith("s") or len(words) > 4
            is_clause = words[0] in verbs.SUBORDINATORS or is_command(title)
            if not (is_section or is_clause or is_property(title)):
                return title
        return ""

    def describe(self, subject: str, name: str, value: str) -> str:
        """A value with the thing that it belongs to, and the name of the property."""
        if is_generic(name) or not subject:
            return with_label(subject or ("" if is_generic(name) else name), value)
        if is_property(name):
            name = " ".join(word if self.is_name(word) else word.lower() for word in name.split())
        else:
            name = self.lowered(name)
        words = name.split()
        if (
            words[-1] in _PROPERTIES
            and verbs.PREPOSITIONS.isdisjoint(words)
            and _QUANTITY.fullmatch(value)
            and _PLAIN_WORDS.fullmatch(name)
            and _PLAIN_WORDS.fullmatch(subject)
            and not (is_property(subject) or is_command(subject))
            and FUNCTION_WORDS.isdisjoint(subject.lower().removeprefix("the ").split())
        ):
            return (
                f"The {name} of {re.sub('^The ', 'the ', subject)} is {value[0].lower()}{value[1:]}"
            )
        name = name.rstrip("?").replace(" (", ", ").replace(")", "")
        return f"{subject} ({name}): {value}"
