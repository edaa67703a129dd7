"""Who or what a leading pronoun stands for. Where that is unclear, the pronoun stays."""

import re
from functools import lru_cache

from samesay._lazy import regex
from samesay._reading import verbs

_CAPITAL = r"(?:[^\W\d_a-zß-ÿ][\w'’.&-]*+|(?:al|el|d|l)['’-]\w++)"
_PARTICLE = r"(?:of|the|de|del|della|da|di|du|dos|van|von|der|den|la|le|bin|ibn|y|\"[^\"]{1,30}\")"
_NAME = regex(rf"{_CAPITAL}(?: (?:{_PARTICLE} ){{0,2}}{_CAPITAL}){{0,7}}")
_NOT_NAMES = verbs.DETERMINERS | verbs.PRONOUNS | {"there", "that", "here", "one", "none"}
_THING_NAME = regex(
    r"\b(?:Academy|Act|Airport|Awards?|Bank|Bridge|Castle|Church|City|Club|College|Company|Corp"
    r"|Cup|FC|Games|Group|Inc|Institute|Island|Lake|League|Mount|Museum|Park|Party|Prize|Records"
    r"|River|School|Society|States|Station|Studios?|Tower|United|University|War)\b"
)
_THING_KINDS = verbs.words(
    "album anthology band book borough city collection comedy company country drama episode film "
    "game group magazine movie musical novel opera play poem series show single sitcom song story "
    "town village"
)
_SECTION = regex(
    r"\b(?:life|career|years|history|legacy|death|birth|born|family|works?|awards|honou?rs|facts"
    r"|impact|style|background|design|uses?|features|effects|roles|overview|name|dosage|success"
    r"|\w{3,}(?:tions?|ments?|ities|ances?|ences?|ships?|graphy|ical))\b",
    re.IGNORECASE,
)
_PERSONAL = regex(r"[Hh](?:(?<!\w.)|(?<=\b[Ss]h)(?=e\b))(?:e|is|er|im)\b")
_HONORIFIC = regex(r"(?:Dr|Mrs?|Ms|Prof|Sir|Dame)\.? |[A-Z]\. ")
_POSSESSIVE = regex(r"(?:^|(?<= of ))(?:[Hh]is|[Hh]er|[Ii]ts|[Tt]heir)(?= )")
_GENDER = {"he": "he", "his": "he", "she": "she", "her": "she"}
_EMPTY_IT = regex(
    r"(?:\w+ ){0,3}?(?:seems?|appears? (?:that|to be)|depends|turn(?:s|ed) out|rains?|snows?"
    r"|(?:not|wasn't) until|worth \w+ing|time to|(?:takes?|took) [^,]{1,30} to"
    r"|(?:important|possible|impossible|essential|advisable|necessary|best|crucial|difficult|hard"
    r"|easy|likely|unlikely|clear|unclear|safe|unsafe|common|better|illegal|idea|true|normal|vital)"
    r" (?:to|that|for \w+ to|if|whether|not|who|what|how|when|which)"
    r"|(?:\w+ed|said|known|thought) that|recommended to|advised to)\b"
    r"|(?:is|was) (?:\w+ )?(?:during|here|there|in|at|[A-Z]\w+)\b[^,]{0,60} (?:that|who) "
)
_PERSON_PREDICATE = regex(r"was born|(?:is|was) an? [^.]{0,60} who ")
_RELATIVE_OF_ANOTHER = regex(r"(?:was|is|became) (?:\w+ )?(?:his|her)\b|\w+ (?:him|her)\b")
_DEFINITION = regex(r"(?:is|was|are|were) (?:an?|the) ([^.]{1,120})")
_END_OF_KIND = verbs.PREPOSITIONS | verbs.SUBORDINATORS | verbs.DESCRIBING | {"starring"}
_VERB_AND_NEXT = regex(rf"(?:{verbs.ADVERBS} )?(\S+) (\w+|\S)")
_TITLE = regex(r"[\"“]([^\"“”]{1,80}?)[.,]?[\"”]")
_PLURAL = regex(r"[^sui'’]s$| and ")
_GROUP = regex(r"\b(?:band|group|duo|trio|team|club|couple|family|company)\b")
_ASKED_ABOUT = regex(
    r"(?:\b(?:about|bio(?:graphy)? (?:of|for|on)|related to|overview of|passage on)|^describe"
    r"|^(?:who|what) (?:is|was|are|were)) (?P<about>(?:[^.?!,:\n]"
    r"|\. (?=(?-i:[A-Z]))){1,80})[.?!:]?$"
    r"|^(?:when|where) (?:did|does|do|was|is|were) (?P<doer>[^.?!,:\n]{1,60}) (?P<verb>[a-z]+)\??$",
    re.IGNORECASE,
)
_NO_TOPIC = verbs.PRONOUNS | verbs.SUBORDINATORS | {"or", "this", "your", "my"}
_LONGEST_REFERENT = 80
_POINTER = regex(
    r"(?:[^,.:]{1,60}, |In \d{4} )??(?i:(he|she|it|they|his|her|its|their|this|these|those|such"
    r"|both|the former|the latter)|(?<![^.])(That))(?:['’]\w+)? (?=[a-z\d\"“])"
)
_SAME_REFERENT = {"his": "he", "her": "she", "its": "it", "their": "they"}
_RELATIVE = regex(
    r"(?:[Hh](?:is|er)|.*['’]s) (?:[\w-]+ )?(?:(?:grand)?(?:father|mother|son|daughter)|brother"
    r"|sister|husband|wife|uncle|aunt|cousin|friend|teacher|mentor|partner|rival|successor)\b"
)
_INTRODUCES = regex(r"(?:is|was|are|were) (?:an?|the|born|one of) ")
_DEFINES = regex(
    r"(?:is|was|are|were) (?:(?:an?|the|one of) (?!.*\b(?:an?|whose|which) )"
    r"|(?:[\w-]+ )?[a-z-]+\.$)"
)
_NO_NOUN = regex(
    rf"(?:(?:{verbs.ADVERBS}|is|was|are|were|has|have|been) ){{0,3}}[a-z]+(?: (?:in|on|at|about"
    r"|since|until|from|to|and|[A-Z][a-z]+(?= \d)|\d[\d,.]*+(?: [a-z]++){0,2}+))*+\W*"
)
_ARTICLE = regex(r"\b(?:an?|the|its|their)\b")
_OF_A_WORK = regex(
    r"(?:is|was) (?:\w+ )?(?:released|published|(?:re)?made|built|completed|written|founded|filmed"
    r"|composed|painted|recorded|produced|designed|launched|opened|translated|adapted)\b"
)
_NEW_THING = regex(r"\b(?:an?|its|their|which) |[\"“]")
_NAME_INSIDE = regex(r"\b(?!(?:in|at|from|the|an?) )[a-z]+,? ([A-Z][a-z]\w*(?: [A-Z]\w*)*)")
_HE, _SHE = regex(r"[Hh](?<!\w.)e\b"), regex(r"he\b(?<=\b[Ss]he)")
_ASKS_WHAT_ABOUT = regex(r" (?:about|for|like|made of)\W*$")


def pointer(sentence: str) -> str | None:
    """The word by which a sentence points back to an earlier one, if it opens with such a word."""
    found = _POINTER.match(sentence)
    if found is None:
        return None
    word = (found[1] or found[2]).lower()
    rest = sentence[found.end() :]
    if word == "both" and not verbs.is_finite(rest.partition(" ")[0]):
        return None
    return None if word == "it" and _EMPTY_IT.match(rest) else _SAME_REFERENT.get(word, word)


@lru_cache(maxsize=1024)
def is_name(text: str) -> bool:
    return bool(_NAME.fullmatch(text)) and text.partition(" ")[0].lower() not in _NOT_NAMES


def possessive(name: str) -> str:
    return name + ("'" if name.endswith("s") and not is_name(name) else "'s")


class Referents:
    """Told each clause's subject in turn, it knows what "he", "she", "it" and "they" mean next."""

    def __init__(self, answer: str, question: str) -> None:
        self.speaks_of_people = bool(_PERSONAL.search(answer))
        self._question = question
        self.person: str | None = None
        self._people: dict[str, str] = {}
        self._thing: str | None = None
        self._topic: str | None = None
        self._kinds: set[str] = set()
        self._label = ""

    def introduce(self, topic: str) -> None:
        """The question, or the first heading, names what the answer is about."""
        if self._topic is None and len(topic) <= _LONGEST_REFERENT and not _SECTION.search(topic):
            self._question, self._thing = "", topic
            self.person = topic if self._may_be_person(topic) else None

    def focus(self, label: str) -> None:
        """The label or heading of what follows, which a pronoun there may well mean."""
        is_new = label and label != self._thing and not self._known_as(label)
        self._label = label if is_new and not _SECTION.search(label) else ""

    def resolve(self, subject: str, predicate: str) -> str:
        word = subject.lower()
        if word in verbs.PRONOUNS:
            is_empty = word == "it" and _EMPTY_IT.match(predicate)
            return subject if is_empty else self.referent(word) or subject
        if word.startswith("the ") and word[4:] in self._kinds and self._topic:
            return self._topic
        if person := self._known_as(subject):
            return person
        owner = _POSSESSIVE.search(subject) if " " in subject else None
        name = owner and self.referent(owner[0].lower())
        if not owner or not name:
            return subject
        if owner.start() and name.startswith("The "):
            name = "the" + name[3:]
        return subject[: owner.start()] + possessive(name) + subject[owner.end() :]

    def referent(self, pronoun: str) -> str | None:
        if self._question:
            self._question, topic = "", _asked_about(self._question)
            self._thing = topic
            self.person = topic if topic and self._may_be_person(topic) else None
        if gender := _GENDER.get(pronoun):
            if " " in self._label and self._may_be_person(self._label):
                return None if self._topic and self.person else self._label
            return self._person_of(gender)
        if self._thing is None or self._label or pronoun not in ("it", "its", "they", "their"):
            return None
        is_plural = bool(_PLURAL.search(self._thing.partition(" of ")[0]))
        if pronoun in ("it", "its"):
            is_one = not is_plural or is_name(self._thing) or self._kinds or self._thing[0] == '"'
            return self._thing if is_one else None
        is_group = _GROUP.search(" ".join([self._thing, *self._kinds]))
        return self._thing if is_plural or is_group else None

    def notice(self, written: str, subject: str, predicate: str) -> None:
        """Take note of a clause, whose subject as `written` was resolved to `subject`."""
        word = written.lower()
        if word in ("it", "they", "this", "there", "here") or word.startswith(("its ", "their ")):
            return
        self._question = ""
        if word in _GENDER:
            self._thing = _only_title(predicate)
            return
        self._label = ""
        if subject == self._topic and self._kinds:
            self._thing = subject
        elif self._is_person(subject, predicate):
            self._meet(subject, predicate)
            self._thing = _only_title(predicate)
        elif word in _NOT_NAMES or len(subject) > _LONGEST_REFERENT:
            self._thing = None
        elif subject != self._topic and _acts_on_something(predicate):
            self._thing = _only_title(predicate)
        else:
            self._thing = re.sub("^An? ", "The ", subject)
        if self._topic is None:
            self._topic = subject
            self._kinds = _kinds(predicate) if self._thing == subject else set()

    def lose_track(self) -> None:
        """A sentence that could not be parsed may have brought in any thing."""
        self._thing = self._thing if self._thing == self._topic else None

    def _may_be_person(self, name: str) -> bool:
        return self.speaks_of_people and is_name(name) and not _THING_NAME.search(name)

    def _is_person(self, subject: str, predicate: str) -> bool:
        if subject == self.person and self._topic:
            return True
        if not is_name(subject) or _kinds(predicate) & _THING_KINDS:
            return False
        is_sure = _HONORIFIC.match(subject) or _PERSON_PREDICATE.match(predicate)
        return bool(is_sure) or self._may_be_person(subject)

    def _meet(self, name: str, predicate: str) -> None:
        same = self._known_as(name)
        if same or not self.person:
            self.person = same or name
        elif " " in name and not _RELATIVE_OF_ANOTHER.match(predicate):
            self.person = name

    def _known_as(self, name: str) -> str | None:
        """The full name of someone who is now called by a part of it."""
        for person in (self.person, *self._people.values()):
            if person and f" {name} " in f" {person} " and f" of {name}" not in person:
                return person
        return None

    def _person_of(self, gender: str) -> str | None:
        other = self._people.get("she" if gender == "he" else "he")
        if self.person and self.person != other:
            self._people[gender] = self.person
        return self._people.get(gender)


def _asked_about(question: str) -> str | None:
    found = _ASKED_ABOUT.search(question[-200:].strip())
    if found is None:
        return None
    verb = (found["verb"] or "").lower()
    if verb and verb not in verbs.BASE_VERBS and not verbs.is_participle(verb):
        return None
    topic: str = (found["about"] or found["doer"]).partition(" (")[0].strip()
    # In the answer to "What is the use of X?", "it" may be X.
    if " of " in topic and question.lower().startswith("what"):
        return None
    return topic if topic and _NO_TOPIC.isdisjoint(topic.lower().split()) else None


def _acts_on_something(predicate: str) -> bool:
    """After "Apple released the iPhone", "it" may be either."""
    found = _VERB_AND_NEXT.match(predicate)
    return bool(found and verbs.is_past(found[1]) and found[2] not in verbs.PREPOSITIONS)


def _only_title(predicate: str) -> str | None:
    titles = _TITLE.findall(predicate)
    return f'"{titles[0]}"' if len(titles) == 1 else None


def _kinds(predicate: str) -> set[str]:
    """In "is a 2007 action film directed by", the nouns by which the topic will be called."""
    found = _DEFINITION.match(predicate)
    kind = ""
    for word in found[1].replace(",", " ").split() if found else ():
        if kind and word in _END_OF_KIND:
            break
        kind = word
    return {"film", "movie"} if kind in ("film", "movie") else {kind} - {""}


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
        self._last_subject: str | None = None
        self._said_of_it = ""  # which may have named another person
        self._after_relative = self._has_rival = False
        super().referent("it")  # reads the question
        self._protagonist = self._last_subject = self.person

    def introduce(self, topic: str) -> None:
        is_first = self._topic is None
        if is_first and self._thing is None:
            super().introduce(topic)
            self._protagonist = self._last_subject = self.person
            self._said_of_it = ""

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
        is_main = guess == self._protagonist and is_settled
        is_main = is_main or (self._protagonist in (None, guess) and guess == self._sole_subject())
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
        if self._is_person(subject, predicate) and not _RELATIVE_OF_ANOTHER.match(predicate):
            self._last_named = self._known_as(subject) or subject
        self._after_relative = bool(_RELATIVE.match(written))
        self._last_subject, self._said_of_it = subject, "" if is_introduced else predicate
        if subject == self._thing == self._topic and (is_name(subject) or subject[0] in '"“'):
            # A named topic stays in view until its sentence brings in something new.
            self._has_rival = bool(_NEW_THING.search(predicate, 5)) or subject.endswith("s")
            self._has_rival = self._has_rival and not _DEFINES.match(predicate)
        elif written.lower() in ("it", "they"):
            self._has_rival = subject != self._thing or bool(_ARTICLE.search(predicate))
        else:
            self._has_rival = (
                subject != self._thing
                or (" of " in subject and not is_name(subject))
                or not (_DEFINES.match(predicate) or _NO_NOUN.fullmatch(predicate[:200]))
            )

    def lose_track(self) -> None:
        super().lose_track()
        self._owner, self._has_rival, self._last_subject = "", True, None

    def _sole_subject(self) -> str | None:
        """The last subject, unless its clause may have named another person."""
        others = _NAME_INSIDE.findall(self._said_of_it)
        return self._last_subject if all(map(_THING_NAME.search, others)) else None

    def _is_person(self, subject: str, predicate: str) -> bool:
        is_work = subject != self.person and _OF_A_WORK.match(predicate)
        return not is_work and super()._is_person(subject, predicate)
