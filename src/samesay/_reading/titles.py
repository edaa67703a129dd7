"""What a heading, a label or a table's edge names, and what it asserts."""

import re
from functools import cached_property
from itertools import pairwise

from samesay._reading import verbs
from samesay._reading.grammar import next_word, parse_sentence

_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_ORDINAL = re.compile(
    r"(?:#?\d{1,2}(?:\.\d{1,2})*[.)]|[IVX]{1,4}\.(?! [A-Z]\.)|#\d{1,2}:?) +(?=\D)"
    r"|(?i:(?:step|part|phase|option|method|tip|approach|example|lesson|module|question|solution"
    r"|scenario|case|reason|point|way|fix|idea|mistake|myth|(?P<time>day|week|month|stage|round))"
    rf" #?(?P<number>\d{{1,2}}|{'|'.join(_COUNTS)}|[a-e]|[ivx]{{1,4}}))(?:[:.)] *| [-–—] |$)"
)
_NUMBERED = re.compile(r"\b([a-z]+) (\d{1,2})\b")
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
_VALUE = re.compile(
    r" ?\([^()]{0,60}?(?<![\w-])\d[^()]{0,60}\)"
    r"|(?:\b(?i:in|on|of|by|under|since|from|to|until|per|circa|c\.) )?(?<![\w$£€.,-])"
    rf"(?:{_DATE}|{_PROVISION}),?"
    r"|(?:: | [-–—] )[^:–—]{0,60}?(?<![\w-])\d[^:–—]{0,60}$"
)
_DIGITS = re.compile(r"\d+")
_WORD = re.compile(r"[^\W_]+")
_MID_SENTENCE_NAME = re.compile(r"(?<![A-Za-z])[a-z]+,? \**((?:[A-Z]\w+ ?)++)")
_GENERIC = re.compile(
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
_ABSTRACT = re.compile(r"[a-z]{3,}(?:ility|ilities|ness)$")
_COMMANDS = verbs.BASE_VERBS | verbs.words(
    """
    adjust always arrive ask be book break brush buy calculate choose clean configure confirm
    consider copy cool cover cut decide define delete don't download drain drop enable expect fill
    fold gather grab head hang lay learn lift listen log mention mind monitor never notify pack pick
    place practice practise prepare pull push reach reheat repeat replace report reset rest restart
    review roll save schedule season see send shake simmer skip sleep slice soak spread sprinkle
    stay stick switch talk test think tighten track transfer unplug update verify walk watch wear
    wipe wrap
    """
)
_OBJECT_OPENERS = verbs.words("a an the your it them any yourself")
_NO_COMMAND = (
    verbs.PREPOSITIONS
    | verbs.SUBORDINATORS
    | verbs.DETERMINERS
    | verbs.words("half twice just not and or but once quite also often like per plus")
)
_FUNCTION_WORDS = _NO_COMMAND | verbs.PRONOUNS - {"i"} | {"there", "you're", "it's", "there's"}
_THIRD_PERSON = frozenset(map(verbs.third_person, _COMMANDS | set(verbs.GERUNDS.values())))
_QUANTITY = re.compile(
    r"(?i:(?:about|around|roughly|approximately|nearly|over|under|up to|at least|at most) )?"
    r"[~≈<>≤≥−-]? ?[$£€¥]?\d[^:;]*"
)
_PLAIN_WORDS = re.compile(r"[\w'’.-]+(?: [\w'’.-]+){0,3}")


def is_generic(title: str) -> bool:
    return not title or bool(_GENERIC.fullmatch(title.rstrip("?")))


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


def is_command(text: str) -> bool:
    first = next_word(text, 0)
    word, second = first.lower().replace("’", "'"), next_word(text, len(first))
    if word in _COMMANDS:
        return second not in ("", "of", ":", ",") and second not in verbs.AUXILIARIES
    is_inflected = word.endswith(("s", "ed", "ing", "ly")) or verbs.is_past(word)
    return (
        second in _OBJECT_OPENERS and word.isalpha() and not (is_inflected or word in _NO_COMMAND)
    )


def is_headless(text: str) -> bool:
    """Whether it opens with its verb, as "Supports JSON" and "Moved to Paris" do."""
    first = next_word(text, 0)
    word, second = first.lower(), next_word(text, len(first))
    if word in verbs.AUXILIARIES:
        return word not in ("do", "don't", "may", "will")
    if second in verbs.AUXILIARIES or second in ("of", "and", ","):
        return False
    has_object = second in _OBJECT_OPENERS
    if word in _THIRD_PERSON:
        return word in verbs.PLAIN_PRESENT or second not in verbs.PLAIN_PLURAL
    if verbs.is_past(word) or verbs.is_participle(word):
        takes_more = has_object or second in verbs.PREPOSITIONS or not second.islower()
        return takes_more and (", " not in text or parse_sentence(text, 0) is None)
    return has_object and word.endswith("s") and word not in _FUNCTION_WORDS


def is_statement(title: str) -> bool:
    """Whether a title has a subject, a sure verb and more. "Lifestyle changes" has not."""
    words = title.split()
    if (
        len(words) < 3
        or is_headless(title)
        or title.endswith("?")
        or words[0].lower() in verbs.SUBORDINATORS
    ):
        return False
    text = " ".join(
        w.lower() if w.lower() in verbs.AUXILIARIES and w != "May" else w for w in words
    )
    parse = parse_sentence(text, 0)
    if parse is None or " " not in text[parse.verb :]:
        return False
    verb = next_word(text, parse.verb)
    after = next_word(text, parse.verb + len(verb))
    is_participle = verbs.is_participle(verb) and after in verbs.PREPOSITIONS
    return (verb in verbs.SURE_VERBS and not is_participle) or after in _OBJECT_OPENERS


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

    def is_name(self, word: str) -> bool:
        return word in self._names or not word[1:].islower()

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
        is_common = small in _FUNCTION_WORDS or (
            (small in self._small_words or is_command(text) or is_headless(text))
            and not (self.is_name(word) or rest[:1].isupper())
        )
        return first.lower() + space + rest if is_common else text

    def describe(self, subject: str, name: str, value: str) -> str:
        """A value with the thing that it belongs to, and the name of the property."""
        if is_generic(name) or not subject:
            label = subject or ("" if is_generic(name) else name)
            return f"{label}{' ' if label.endswith('?') else ': '}{value}" if label else value
        if is_property(name):
            name = " ".join(
                w.lower() if w[1:].islower() and w not in self._names else w for w in name.split()
            )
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
            and _FUNCTION_WORDS.isdisjoint(subject.lower().removeprefix("the ").split())
        ):
            return f"The {name} of {re.sub('^The ', 'the ', subject)} is {value}"
        name = name.rstrip("?").replace(" (", ", ").replace(")", "")
        return f"{subject} ({name}): {value}"
