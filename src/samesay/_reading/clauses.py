"""A sentence to clauses that stand alone. It is cut only where each piece stays true to it."""

import re
from typing import NamedTuple

from samesay._reading import verbs
from samesay._reading.cuts import clause_after, possible_cuts
from samesay._reading.grammar import Parse, next_word, parse_sentence
from samesay._reading.predicates import MONTH_DAY, Clause, CutCheck, Sentence
from samesay._reading.referents import Referents, is_name

_CONNECTIVE = re.compile(
    r"(?:(?:However|Additionally|Moreover|Furthermore|Also|Overall|In addition|Nevertheless"
    r"|Nonetheless|Meanwhile|Therefore|Thus|Notably|Interestingly|Unfortunately|Consequently"
    r"|In (?:summary|conclusion|fact)|For (?:example|instance)|As a result), |(?:But|And) "
    r"(?=[a-z]))"
)
_LEADING_PRONOUN = re.compile(r"(He|She|It|They|His|Her|Its|Their)(?:['’](s|re))? (?=[a-z\d])")
# A condition or a source at the end governs all that comes before it.
_GOVERNS_ALL = re.compile(
    r"\b(?:if|unless|provided that|as long as|except|according to|whether|either|respectively"
    r"|in case|subject to|only when|depending on)\b|, (?:\w+ ){1,3}(?:said|says|say|claim\w*)\W*$"
)
_MAY_GOVERN = verbs.REPORTING | verbs.words(
    "if unless provided long except according whether either respectively case subject only "
    "depending"
)
_ASIDE_OPENER = re.compile(
    r"(?:Later|Then|Despite|Although|Though|In addition|Apart|Aside|Besides|Beyond|Outside|Yes|No"
    r"|Initially|Eventually|Shortly|Soon)\b"
)
_STORY_OPENER = re.compile(
    r"(?:After|Before|Following|During|Throughout|Over|Since|Upon|Prior|At the age|At age|Early"
    r"|With|[A-Z][a-z]+ing)\b|.*\b\d{4}\b"
)
_BINDING_OPENER = re.compile(r"(?:If|Unless|According|Under|Assuming|Depending|Supposing|As of)\b")
_OF_A_LIFE = re.compile(r"\b(?:his|her|\d{4})\b")
_DESCRIPTION = re.compile(rf"(?:(?i:{verbs.ADVERBS}|originally) ){{0,2}}([A-Za-z]+) (\S+)")
_OWNED = re.compile(r"^(?:[Hh]is|[Hh]er|[Tt]heir) |\w['’]s |s['’] ")
_DESCRIBES_A_PERSON = re.compile(r"\b(?i:born|raised|educated|trained|originally from|his|her)\b")
_DATE = r"(?:c\. )?(?:\d{1,2} [A-Z][a-z]+,? |[A-Z][a-z]+ \d{1,2},? )?\d{3,4}"
_LIFE = re.compile(rf"\((?:born (?P<born>[^();]+)|(?P<first>{_DATE}) ?[-–—] ?(?P<last>{_DATE}))\)")
_DAY_AND_PLACE = re.compile(rf"(was born on {MONTH_DAY})(,? )(in [A-Z].*)")
_COMMON_WORDS = verbs.DETERMINERS | verbs.PRONOUNS - {"i"}
_LONGEST_SENTENCE = 1200


class Piece(NamedTuple):
    text: str
    start: int
    end: int


class Split(NamedTuple):
    """The whole sentence standing alone, and its clauses."""

    whole: str
    pieces: list[Piece]


def split_sentence(
    text: str, mask: str, referents: Referents, check: CutCheck | None = None
) -> Split:
    connective = _CONNECTIVE.match(text)
    start = connective.end() if connective and connective.end() < len(text) else 0
    parse = parse_sentence(mask, start) if len(text) <= _LONGEST_SENTENCE else None
    if parse is None:
        whole = _without_pronoun(capitalised(text[start:]) if start else text, referents)
        return Split(whole, [Piece(whole, 0, len(text))])

    written, predicate = text[parse.subject : parse.subject_end], text[parse.predicate :]
    subject = referents.resolve(written, predicate)
    referents.notice(written, subject, predicate)
    opener = text[start : parse.subject]
    whole = opener + _placed(subject, opener) + text[parse.subject_end :]
    whole = capitalised(whole) if start or subject != written else whole
    pieces = []
    words = verbs.lower_words(mask)
    is_governed = not _MAY_GOVERN.isdisjoint(words) and _GOVERNS_ALL.search(mask, parse.subject)
    if not text.endswith("?") and not is_governed:
        pieces = _pieces(Sentence(text, mask, words, referents, check), parse, opener, subject)
    return Split(whole, pieces or [Piece(whole, 0, len(text))])


def _pieces(sentence: Sentence, parse: Parse, opener: str, subject: str) -> list[Piece]:
    text = sentence.text
    be = _form_of_be(next_word(sentence.mask, parse.verb))
    pieces: list[Piece] = []
    clause = Clause(subject, 0, parse.predicate, opener=opener, main_subject=subject)
    if opener and (described := _described(opener.rstrip(", "), be)):
        # "Born in Kiel, Lee's work ..." means Lee, but "Born in Kiel, Lee's father ..." does not.
        if _OWNED.search(subject) and _DESCRIBES_A_PERSON.search(opener):
            return []
        pieces += _told(text, subject, described, 0, parse.subject - 2)
        clause = clause._replace(start=parse.subject, opener="")
    elif opener and _governs(opener, next_word(sentence.mask, parse.verb)):
        clause = clause._replace(scope=opener)
    aside = text[parse.subject_end : parse.predicate]
    # A span cannot have a hole, so after an opener the aside stays where it is.
    if aside != " " and not clause.opener and (told := _told_aside(aside, subject, be, sentence)):
        pieces += _told(
            text, subject, told, clause.start, parse.subject_end + len(aside.rstrip(", "))
        )
        clause = clause._replace(start=parse.predicate)
    elif aside != " ":
        clause = clause._replace(aside=aside)

    for cut in possible_cuts(sentence, parse.verb):
        if cut.start() >= clause.body and (following := clause_after(sentence, clause, cut)):
            # A comma that stood inside the quotes is masked as their last character.
            end = cut.start() + (text[cut.start()] in "\"”'’")
            pieces.append(_piece(text, clause, end))
            clause = following
    return [*pieces, _piece(text, clause, len(text))] if pieces else []


def _governs(opener: str, verb: str) -> bool:
    """Whether the opener holds for every clause, unlike the "In 1901," of a story."""
    if _BINDING_OPENER.match(opener):
        return True
    is_story = (
        verb in ("was", "were", "has", "had") or verbs.is_past(verb) or _OF_A_LIFE.search(opener)
    )
    return not (_ASIDE_OPENER.match(opener) or (is_story and _STORY_OPENER.match(opener)))


def _told(text: str, subject: str, predicate: str, start: int, end: int) -> list[Piece]:
    """The day and the place of a birth are two facts."""
    birth = _DAY_AND_PLACE.fullmatch(predicate)
    if birth is None:
        return [Piece(_finish(f"{subject} {predicate}"), start, end)]
    place = end - len(birth[3]) - (text[end - 1] == ")" != predicate[-1])
    return [
        Piece(_finish(f"{subject} {birth[1]}"), start, place - len(birth[2])),
        Piece(_finish(f"{subject} was born {birth[3]}"), place, end),
    ]


def _piece(text: str, clause: Clause, end: int) -> Piece:
    opener = clause.opener or clause.scope
    subject = _placed(clause.subject, opener)
    words = f"{opener}{subject}{clause.aside}{clause.lead}{text[clause.body : end]}"
    return Piece(_finish(words), clause.start, end)


def _form_of_be(verb: str) -> str:
    if verb in verbs.BE:
        return verb
    if verb == "have" or verb in verbs.BASE_VERBS:
        return "are"
    return "was" if verbs.is_past(verb) or verb in ("had", "did") else "is"


def _described(phrase: str, be: str) -> str | None:
    """From "Born in Ghent", the predicate "was born in Ghent"."""
    found = _DESCRIPTION.match(phrase)
    if found is None:
        return None
    word = found[1].lower()
    if word not in verbs.DESCRIBING and phrase[:16].lower() != "originally from ":
        return None
    if (word, found[2]) == ("based", "on"):
        return None
    if word not in verbs.LASTING and word != "from":
        be = "were" if be in ("are", "were") else "was"
    return f"{be} {phrase[0].lower()}{phrase[1:]}"


def _told_aside(aside: str, subject: str, be: str, sentence: Sentence) -> str | None:
    """The predicate that an aside after the subject amounts to."""
    inner = aside.strip(", ")
    if life := _LIFE.fullmatch(inner):
        if life["born"]:
            return f"was born {_when(life['born'])}"
        if is_name(subject) and (sentence.referents.speaks_of_people or " who " in sentence.mask):
            return f"was born {_when(life['first'])} and died {_when(life['last'])}"
    if not aside.startswith(", "):
        return None
    if inner.startswith(("who ", "which ")):
        rest = inner.partition(" ")[2]
        verb = next_word(rest, 0)
        return rest if verbs.is_finite(verb) else None
    if inner.startswith(("a ", "an ", "one of ")) and is_name(subject):
        return None if re.search(r"\b(?:and|or) (?:an?|the) ", inner) else f"{be} {inner}"
    return _described(inner, be) if inner[:1].islower() else None


def _when(date: str) -> str:
    if re.match(r"\d{1,2} [A-Z]|[A-Z][a-z]+ \d{1,2}\b", date):
        return f"on {date}"
    return f"in {date}" if date[0].isdigit() else date


def _without_pronoun(text: str, referents: Referents) -> str:
    """For a sentence whose verb was not found."""
    found = _LEADING_PRONOUN.match(text)
    if found is None:
        referents.lose_track()
        return text
    rest = text[found.end() :]
    if found[2]:
        is_perfect = next_word(rest, 0) in ("been", "got", "had", "won", "become")
        rest = ("are " if found[2] == "re" else "has " if is_perfect else "is ") + rest
    if found[1] in ("His", "Her", "Its", "Their"):
        return capitalised(referents.resolve(text, ""))
    subject = referents.resolve(found[1], rest)
    return text if subject == found[1] else capitalised(f"{subject} {rest}")


def _placed(subject: str, opener: str) -> str:
    """The subject as it is written after an opener, where "The" loses its capital."""
    first, _, rest = subject.partition(" ")
    is_common = opener and first.lower() in _COMMON_WORDS and not rest[:1].isupper()
    return subject[0].lower() + subject[1:] if is_common else subject


def capitalised(text: str) -> str:
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def _finish(text: str) -> str:
    text = text.rstrip(",; ")
    if text[-2:] in (',"', ",”", ",'", ",’"):
        return capitalised(f"{text[:-2]}{text[-1]}.")
    return capitalised(text if text.rstrip("\"”'’").endswith((".", "!", "?")) else text + ".")
