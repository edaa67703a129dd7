"""Finds the opener, subject and verb of an English sentence, and tells it from a fragment."""

import re
from functools import lru_cache
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading import verbs
from samesay._reading.sentences import BRACKETED

# The verbs that open a yes-or-no question, but for "am".
ASKING_VERBS = "is|are|was|were|do|does|did|can|could|has|have|had|will|would|should|must|may"
_TOKEN = regex(rf"\({BRACKETED}*\)|[^\s,;:(]+|\S")
_ADVERB = regex(verbs.ADVERBS)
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
_IN_A_CLAUSE = verbs.PRONOUNS | verbs.AUXILIARIES
_PRONOUN_AFTER_OPENER = regex(
    r"(?:In|On|By|At|Since|From|Later|Then|Today)\b[^,]{0,30}? (?=s?he |it |they )"
)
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
FUNCTION_WORDS = _NO_COMMAND | verbs.PRONOUNS - {"i"} | {"there", "you're", "it's", "there's"}
_THIRD_PERSON = frozenset(map(verbs.third_person, _COMMANDS | set(verbs.GERUNDS.values())))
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
    has_clause = not _IN_A_CLAUSE.isdisjoint(words[1:])
    return not (is_command or has_clause or words[-1] in _BEFORE_NO_VERB)


@lru_cache(maxsize=256)
def is_command(text: str) -> bool:
    first = next_word(text, 0)
    word, second = first.lower().replace("’", "'"), next_word(text, len(first))
    if second.isdigit() and text.count(" ") < 3 and not text.endswith("."):  # "Type 2 diabetes"
        return False
    if word in _COMMANDS:
        return second not in ("", "of", ":", ",") and second not in verbs.AUXILIARIES
    is_inflected = word.endswith(("s", "ed", "ing", "ly")) or verbs.is_past(word)
    return (
        second in _OBJECT_OPENERS and word.isalpha() and not (is_inflected or word in _NO_COMMAND)
    )


@lru_cache(maxsize=256)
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
    return has_object and word.endswith("s") and word not in FUNCTION_WORDS


@lru_cache(maxsize=256)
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


def is_sentence(text: str) -> bool:
    """Whether it has a subject of its own, or is a command. If not, it is a fragment."""
    if text.endswith(("。", "！")):
        return len(text) > 15
    if is_command(text):
        return True
    if is_headless(text):
        return False
    word = next_word(text, 0).lower().replace("’", "'").partition("'")[0]
    if word in verbs.PRONOUNS or word == "there":
        return True
    # The lexicon lacks many verbs, so a long line with a stop is given the benefit of the doubt.
    if text.count(" ") >= 7 and text.endswith((".", "!", ":")) and word not in ("a", "an"):
        return True
    if text.count(" ") > 2 and text.endswith((".", ":")) and text[0].isupper():
        return parse_sentence(text, 0) is not None
    return is_statement(text)
