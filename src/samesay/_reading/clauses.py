"""A sentence to clauses that stand alone. It is cut only where each piece stays true to it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading import verbs
from samesay._reading.grammar import (
    Parse,
    is_command,
    is_headless,
    is_statement,
    next_word,
    parse_clause,
    parse_sentence,
)
from samesay._reading.referents import Referents, is_name
from samesay._reading.verbs import ADVERBS

_SOME_ADVERBS = rf"(?:{ADVERBS} ){{0,2}}"
_MONTH_DAY = r"(?:[A-Z][a-z]+ \d{1,2}(?:st|nd|rd|th)?|\d{1,2}(?:st|nd|rd|th)? [A-Z][a-z]+),? \d{4}"
_VERB = regex(rf"{_SOME_ADVERBS}([a-z][a-z'’-]*+)(?: {_SOME_ADVERBS}(\S++))?")
_EMBEDDED = regex(
    rf" (?:{'|'.join(sorted(verbs.SUBORDINATORS | verbs.AUXILIARIES | verbs.PRONOUNS - {'it'}))}) "
    r"|:"
)
_NEGATION = regex(r"\b(?:not|never|no|neither|nor|cannot|rarely|seldom|hardly)\b|n['’]t\b")
_KIND = regex(r"(?:also |now |currently )?(is|was|are|were) (?:also |now )?an? ([^:;]+)")
_CONNECTIVE = regex(
    r"(?:(?:However|Additionally|Moreover|Furthermore|Also|Overall|In addition|Nevertheless"
    r"|Nonetheless|Meanwhile|Therefore|Thus|Notably|Interestingly|Unfortunately|Consequently"
    r"|In (?:summary|conclusion|fact)|For (?:example|instance)|As a result), |(?:But|And) "
    r"(?=[a-z]))"
)
_LEADING_PRONOUN = regex(r"(He|She|It|They|His|Her|Its|Their)(?:['’](s|re))? (?=[a-z\d])")
# A condition or a source at the end governs all that comes before it.
_GOVERNS_ALL = regex(
    r"\b(?:if|unless|provided that|as long as|except|according to|whether|either|respectively"
    r"|in case|subject to|only when|depending on)\b|, (?:\w+ ){1,3}(?:said|says|say|claim\w*)\W*$"
)
_MAY_GOVERN = verbs.REPORTING | verbs.words(
    "if unless provided long except according whether either respectively case subject only "
    "depending"
)
_ASIDE_OPENER = regex(
    r"(?:Later|Then|Despite|Although|Though|In addition|Apart|Aside|Besides|Beyond|Outside|Yes|No"
    r"|Initially|Eventually|Shortly|Soon)\b"
)
_STORY_OPENER = regex(
    r"(?:After|Before|Following|During|Throughout|Over|Since|Upon|Prior|At the age|At age|Early"
    r"|With|[A-Z][a-z]+ing)\b|.*\b\d{4}\b"
)
_BINDING_OPENER = regex(r"(?:If|Unless|According|Under|Assuming|Depending|Supposing|As of)\b")
_OF_A_LIFE = regex(r"\b(?:his|her|\d{4})\b")
_DESCRIPTION = regex(rf"(?:(?i:{verbs.ADVERBS}|originally) ){{0,2}}([A-Za-z]+) (\S+)")
_OWNED = regex(r"^(?:[Hh]is|[Hh]er|[Tt]heir) |\w['’]s |s['’] ")
_DESCRIBES_A_PERSON = regex(r"\b(?i:born|raised|educated|trained|originally from|his|her)\b")
_WITH_THEIR_OWN = regex(r"(.{1,80}?) (?:and|with) (?:his|her|its) [a-z]")
_JOINS_TWO = regex(" (?:and|or) ")
_ACTS_ON_PERSON = regex(r"(?:[a-z]+ ){1,3}(?:him\b|her(?= (?:to|an?|the|into|from|in)\b|[.,;]))")
_OF_SOMEONE = regex(r"^[Tt]he [a-z]+ of [A-Z]")
_PLURALS = {"is": "are", "was": "were"}
_SINGULARS = {"are": "is", "were": "was"}
_DATE = r"(?:c\. )?(?:\d{1,2} [A-Z][a-z]+,? |[A-Z][a-z]+ \d{1,2},? )?\d{3,4}"
_LIFE = regex(rf"\((?:born (?P<born>[^();]+)|(?P<first>{_DATE}) ?[-–—] ?(?P<last>{_DATE}))\)")
_DAY_AND_PLACE = regex(rf"(was born on {_MONTH_DAY})(,? )(in [A-Z].*)")
_COMMON_WORDS = verbs.DETERMINERS | verbs.PRONOUNS - {"i"}
_LONGEST_SENTENCE = 1200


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
        governs = self.verb in verbs.MODALS or _NEGATION.search(self.text)
        return not (governs or _EMBEDDED.search(self.rest))


# Given the clause before a cut, its predicate and the clause after, says whether to cut.
CutCheck = Callable[[Sentence, Clause, Predicate, re.Match[str], Clause], bool]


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
    verb = next_word(sentence.mask, parse.verb)
    be = _form_of_be(verb)
    if sentence.check and subject.lower() in ("they", "we"):
        be = _PLURALS.get(be, be)
    pieces: list[Piece] = []
    clause = Clause(subject, 0, parse.predicate, opener=opener, main_subject=subject)
    if opener and (described := _described(opener.rstrip(", "), be)):
        # "Born in Kiel, Lee's work ..." means Lee, but "Born in Kiel, Lee's father ..." does not.
        if _OWNED.search(subject) and _DESCRIBES_A_PERSON.search(opener):
            return []
        bearer: str | None = subject
        if sentence.check:
            bearer = _bearer(sentence, parse, opener, subject)
        if bearer is None:
            return []
        if bearer != subject:
            described = _described(opener.rstrip(", "), _SINGULARS.get(be, be)) or described
        pieces += _told(text, bearer, described, 0, parse.subject - 2)
        clause = clause._replace(start=parse.subject, opener="")
    elif opener and _governs(opener, verb):
        clause = clause._replace(scope=opener)
    aside = text[parse.subject_end : parse.predicate]
    # A span cannot have a hole, so after an opener the aside stays where it is.
    stays = clause.opener or (sentence.check and _is_several(sentence, parse, subject))
    if aside != " " and not stays and (told := _told_aside(aside, subject, be, sentence)):
        pieces += _told(
            text, subject, told, clause.start, parse.subject_end + len(aside.rstrip(", "))
        )
        clause = clause._replace(start=parse.predicate)
    elif aside != " ":
        clause = clause._replace(aside=aside)

    for cut in _possible_cuts(sentence, parse.verb):
        if cut.start() >= clause.body and (following := _clause_after(sentence, clause, cut)):
            # A comma that stood inside the quotes is masked as their last character.
            end = cut.start() + (text[cut.start()] in "\"”'’")
            pieces.append(_piece(text, clause, end))
            clause = following
    return [*pieces, _piece(text, clause, len(text))] if pieces else []


def _bearer(sentence: Sentence, parse: Parse, opener: str, subject: str) -> str | None:
    """Whom an opener such as "Born in Kiel," describes. None if that is in doubt."""
    if (pair := _WITH_THEIR_OWN.match(subject)) and not _OWNED.search(pair[1]):
        first = pair[1]
        return sentence.referents.resolve(first, "") if first.lower() in ("he", "she") else first
    if is_name(subject) or subject.lower() in verbs.PRONOUNS:
        return subject
    # In "Known for his speed, strong left foot and wit, Lee ...", the opener has not ended.
    is_bare = subject.islower() and next_word(subject, 0) not in verbs.DETERMINERS
    # "Born in Kiel, the war forced her to flee."
    is_dangling = _DESCRIBES_A_PERSON.search(opener) and (
        _ACTS_ON_PERSON.match(sentence.mask, parse.verb) or _OF_SOMEONE.search(subject)
    )
    return None if is_bare or is_dangling or _is_several(sentence, parse, subject) else subject


def _is_several(sentence: Sentence, parse: Parse, subject: str) -> bool:
    """Whether the subject joins two, of whom a description may mean either, or may be one name."""
    verb = next_word(sentence.mask, parse.verb)
    is_one = verb in ("is", "was", "has") or verb in verbs.PRESENT
    return bool(_JOINS_TWO.search(subject)) and subject[0] not in '"“' and not is_one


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


# Where a sentence may be cut.


_MARKED_CUTS = (
    r"(?P<joined>(?:[,;]? (?:and|but)|, (?:while|whereas|yet)|;(?: however,)?) )"
    r"|(?P<relative>,? (?:who|which|that) )|(?P<where>, where )"
    r"|(?P<examples>,? (?:including|such as) )|(?P<comma>, (?=[a-z]))"
)
_UNMARKED_CUTS = (
    rf"(?P<space> (?={_SOME_ADVERBS}(?:{'|'.join(sorted(verbs.DESCRIBING))}|starring) ))"
    rf"|(?P<birth>(?<=\d{{4}}) (?=in [A-Z])| (?=on {_MONTH_DAY}))"
)
_MARKED_CUT = regex(rf"(?=[,;]| (?:and|but|wh|that|including|such))(?:{_MARKED_CUTS})")
_ANY_CUT = regex(rf"(?=[ ,;])(?:{_MARKED_CUTS}|{_UNMARKED_CUTS})")
_DEFINES = regex(r" (?:(?:is|was|are|were) (?:also |now )?an?|born) ")
_WORD = regex("[a-z]+")
_QUANTIFIED = regex(r"(?:no|nobody|none|nothing|neither|few|only|not|some|many|most|there)\b", re.I)


def _possible_cuts(sentence: Sentence, verb: int) -> Iterator[re.Match[str]]:
    """What follows "she said" is all hers, so cuts end there."""
    mask = sentence.mask
    end = len(mask)
    if not verbs.REPORTING.isdisjoint(sentence.words):
        words = _WORD.finditer(mask)
        end = next((word.start() for word in words if word[0] in verbs.REPORTING), end)
    for cut in (_ANY_CUT if _DEFINES.search(mask) else _MARKED_CUT).finditer(mask, verb):
        if cut.start() < end:
            yield cut


def _clause_after(sentence: Sentence, clause: Clause, cut: re.Match[str]) -> Clause | None:
    text = clause.lead + sentence.mask[clause.body : cut.start()]
    found = _VERB.match(text)
    if found is None or found[2] is None:
        return None
    left = Predicate(text, found[1], found[2], text[found.end(2 if found[2] == "had" else 1) :])
    rules = _RULES[cut.lastgroup or ""]
    # "Some left and some stayed" has no subject to share.
    if _QUANTIFIED.match(clause.subject):
        rules = (_own_subject,) if _own_subject in rules else ()
    for rule in rules:
        if following := rule(sentence, clause, left, cut):
            is_safe = not sentence.check or sentence.check(sentence, clause, left, cut, following)
            return following if is_safe else None
    return None


# Clauses that "and" or "but" joins. Each rule gives the clause after a cut, or None.


_GOVERNING = regex(r"\b(?:that|when|whenever|because|until|while|although|so|where|after s?he)\b|:")
_ROLE = regex(
    r"(?:an?|the) (?:[\w-]+ ){0,2}(?:author|member|founder|co-founder|professor|recipient|fellow"
    r"|director|president|chairman|winner|editor|host|head|graduate|advocate|captain) "
    r"(?:of|at|for) "
)
_ONE_WORD_PHRASE = regex(r" (?:an?|his|her|its|their|most|more|very) [a-z-]+$")
_LATER_VERB = regex(rf" and {_SOME_ADVERBS}([a-z]+) ")


def _second_verb(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She was born in Ghent | and died in Paris."""
    found = _VERB.match(sentence.mask, cut.end())
    if found is None or found[2] is None or cut[0].endswith(("while ", "whereas ")):
        return None
    if not (verbs.is_finite(found[1].replace("’", "'")) or verbs.is_participle(found[1])):
        return None
    last = left.text.rpartition(" ")[2]
    is_unfinished = (
        last in verbs.PREPOSITIONS or last in verbs.DETERMINERS or verbs.is_participle(last)
    )
    if is_unfinished or _EMBEDDED.search(left.rest) or "not only" in left.text:
        return None
    after = next_word(sentence.mask, found.end(1))
    # In "his calm and composed manner" it is an adjective.
    if _ONE_WORD_PHRASE.search(left.text) and found[1].endswith("ed") and _is_content(after):
        return None
    lead = _shared_auxiliary(left, found[1], after)
    if lead is None:
        return None
    following = clause.then(cut.end(), lead=lead)
    return following._replace(subject=clause.main_subject) if cut[0][0] == "," else following


def _is_content(word: str) -> bool:
    return word.islower() and word not in verbs.DETERMINERS and word not in verbs.PREPOSITIONS


def _shared_auxiliary(left: Predicate, verb: str, after: str) -> str | None:
    """What the second verb borrows from the first; None if it may be no verb of this subject."""
    if verb.replace("’", "'") in verbs.AUXILIARIES:
        return ""
    if not left.is_plain or after in ("", ",", "and", "or"):
        return None
    has_object = after in verbs.DETERMINERS or not after[0].islower() or after.endswith("self")
    if verb in verbs.PRESENT:
        follows_name = not left.text.rpartition(" ")[2].islower() and after != "of"
        is_verb = has_object or follows_name or (after in ("as", "for") and left.verb == "is")
        is_verb = is_verb and (left.is_present or left.is_passive)
        return "" if is_verb or verb in verbs.PLAIN_PRESENT else None
    has_preposition = after in verbs.PREPOSITIONS
    is_passive = after == "by" or (verb in verbs.OFTEN_PASSIVE and has_preposition)
    if is_passive or (verb in verbs.TAKE_TITLES and left.is_passive):
        if left.second == "been":
            return f"{left.verb} been "
        return f"{left.verb} " if left.is_passive and verbs.is_participle(verb) else None
    if not (has_object or has_preposition or verb in verbs.SURE_PASTS):
        return None
    if left.is_perfect and verbs.is_participle(verb):
        return f"{left.verb} "
    return "" if verbs.is_past(verb) else None


def _verb_in_series(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She wrote two novels, | won a prize, and moved to Paris."""
    if not verbs.is_finite(next_word(sentence.mask, cut.end())):
        return None
    later = _LATER_VERB.finditer(sentence.mask, cut.end())
    tense = verbs.PRESENT.__contains__ if left.verb in verbs.PRESENT else verbs.is_past
    if any(tense(found[1]) or found[1] in verbs.AUXILIARIES for found in later):
        return _second_verb(sentence, clause, left, cut)
    return None


def _own_subject(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """It opened in 1958, | and its designer won a prize."""
    parse = parse_clause(sentence.mask, cut.end(), asides=False)
    if parse is None or _GOVERNING.search(left.rest):
        return None
    written, predicate = (
        sentence.text[parse.subject : parse.subject_end],
        sentence.text[parse.predicate :],
    )
    verb, first = next_word(sentence.mask, parse.verb), written.partition(" ")[0]
    is_sure = verb in verbs.SURE_VERBS
    if written not in verbs.PRONOUNS:
        # Without a comma, or at the end of a list, the noun may be one more object.
        is_subject = first in verbs.DETERMINERS or not first.islower() or verb in verbs.AUXILIARIES
        if not (is_sure and is_subject) or (
            cut[0] == " and " and verb not in verbs.BE | verbs.HAVE
        ):
            return None
        if cut[0] == " and " and _EMBEDDED.search(left.rest):
            return None
    subject = sentence.referents.resolve(written, predicate)
    sentence.referents.notice(written, subject, predicate)
    aside = sentence.text[parse.subject_end : parse.predicate]
    return Clause(subject, cut.end(), parse.predicate, subject, scope=clause.scope, aside=aside)


def _second_role(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She is a professor at Ghent | and the author of six books."""
    if not (_KIND.fullmatch(left.text) and left.is_plain and _ROLE.match(sentence.mask, cut.end())):
        return None
    if re.search(r" (?:of|to|with|by) an? |between|both", left.text):
        return None
    return clause.then(cut.end(), lead=f"{left.verb} ")


# Clauses that hang on a noun or trail a verb.


_FURTHER_NOUN = regex(
    r" (?:of|to|by|with|about|on|for|at|as|like|who|that|which|whose|where|when)\b"
    r"| (?:in|from) (?!the [A-Z]|[A-Z\d])"
)
_NO_LINK = r"(?!(?:of|in|with|by|for|to|from|on|at|as|that|who)\b)"
_SEVERAL = regex(
    r"(?P<verb>(?:[a-z-]+ ){1,5}?)(?:several|numerous|many|multiple|various"
    r"|a (?:number|variety) of)"
    rf" (?:{_NO_LINK}[\w-]++,? ?){{0,5}}{_NO_LINK}[\w-]+,? ?"
    r"(?:(?:for|throughout|during|in|over) (?:his|her|their|its|the years)(?: [a-z]+){0,2})?"
)
_LAST_NAME = regex(r"(?:^| )(\S+) ((?:[A-Z][\w'’.&-]*+(?: (?:of |the |de )*+(?=[A-Z]))?+)++)$")
_LATER_GERUND = regex(rf"(?:,| and) {_SOME_ADVERBS}([a-z]+ing) ")
_ABOUT_A_WORK = ("based on", "published in", "released in")
_BORN = regex(rf"was born (?:(?P<dated>on {_MONTH_DAY})|in [A-Z][^\d]*)")


def _kind_of(left: Predicate) -> str | None:
    """The verb of "is a French poet", if what follows can only be about that poet."""
    found = _KIND.fullmatch(left.text)
    if found is None or _FURTHER_NOUN.search(found[2]) or _NEGATION.search(left.text):
        return None
    last = found[2].rpartition(" ")[2]
    is_unfinished = last in ("and", "or", "most") or re.fullmatch(ADVERBS, last)
    return None if is_unfinished or last.endswith("ed") else found[1]


def _relative_clause(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She is a poet | who won a prize. She wrote "Tides", | which won a prize."""
    found = _VERB.match(sentence.mask, cut.end())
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


def _place_clause(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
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


def _participle_clause(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She is a poet | known for her sonnets."""
    found = _VERB.match(sentence.mask, cut.end())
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


def _gerund_clause(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She joined the club in 2012, | winning the cup in 2014."""
    found = _VERB.match(sentence.mask, cut.end())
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


def _examples_clause(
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


def _birth_clause(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She was born on 3 May 1901 | in Ghent."""
    found = _BORN.fullmatch(left.text)
    wanted = "in [A-Z]" if found and found["dated"] else f"on {_MONTH_DAY}"
    if found is None or not re.match(wanted, sentence.mask[cut.end() :]):
        return None
    return clause.then(cut.end(), lead="was born ")


_Rule = Callable[[Sentence, Clause, Predicate, re.Match[str]], Clause | None]
_RULES: dict[str, tuple[_Rule, ...]] = {
    "joined": (_second_verb, _own_subject, _second_role, _gerund_clause),
    "relative": (_relative_clause,),
    "where": (_place_clause,),
    "examples": (_examples_clause,),
    "comma": (_birth_clause, _participle_clause, _gerund_clause, _verb_in_series),
    "space": (_participle_clause, _gerund_clause),
    "birth": (_birth_clause,),
}


# Chat prose, where a whole sentence is better than a wrong piece.


_JOINT = regex(r"; |, so (?!that)| ?— ?| – ")
_CONDITION = regex(r"\b(?i:if|unless|when|whenever|once|suppose|assuming|according)\b|:")
_PLURAL_WAS = regex(r" [a-z]{2,}[^\Wsui]s (?:was|is) ")
_LONG_SENTENCE = 20  # words


def unsplit(text: str) -> Split:
    return Split(text, [Piece(text, 0, len(text))])


def split_carefully(
    text: str, mask: str, referents: Referents, is_known_name: Callable[[str], bool]
) -> Split:
    """Cuts between independent clauses first, then inside each where that is safe."""
    whole = ""
    pieces: list[Piece] = []
    for start, end, joint in _independent_parts(mask):
        part = text[start:end]
        if is_headless(part) and not is_known_name(next_word(text, start)):
            referents.lose_track()
            split = unsplit(part)
        else:
            split = split_sentence(part, mask[start:end], referents, _is_safe_cut)
        if len(split.pieces) > 1 and _breaks_agreement(split):
            split = Split(split.whole, [Piece(split.whole, 0, len(part))])
        if len(part) == len(text):
            return split
        own = split.pieces
        whole += (_placed(split.whole, whole) if start else split.whole) + text[end:joint]
        # The parts of a full sentence become full sentences. Code keeps its case.
        if text.endswith(".") and len(own) == 1:
            is_code = mask[start] != text[start] and part == split.whole
            finished = _finish(own[0].text)
            own = [own[0]._replace(text=part[0] + finished[1:] if is_code else finished)]
        pieces += [Piece(piece.text, start + piece.start, start + piece.end) for piece in own]
    return Split(whole, pieces)


def _breaks_agreement(split: Split) -> bool:
    """As "Its painters was based in Paris" would, from "Based in Paris, its painters worked"."""
    return any(
        found not in split.whole
        for text, _, _ in split.pieces
        if "s was " in text or "s is " in text
        for found in _PLURAL_WAS.findall(text)
    )


def _independent_parts(mask: str) -> Iterator[tuple[int, int, int]]:
    """The start and end of each part, and the end of the joint after it."""
    start = 0
    is_long = mask.count(" ") >= _LONG_SENTENCE
    has_joint = "; " in mask or (is_long and (", so " in mask or "—" in mask or "–" in mask))
    if has_joint and len(mask) < _LONGEST_SENTENCE and mask[-1] not in "?:":
        for joint in _JOINT.finditer(mask):
            left, right = mask[start : joint.start()], mask[joint.end() :].partition(";")[0]
            if _CONDITION.search(left) or not verbs.REPORTING.isdisjoint(verbs.lower_words(left)):
                break
            if joint[0] == "; ":
                is_safe = " " in left.strip() and " " in right.strip()
                is_safe = is_safe and not right.startswith(("and ", "or "))
            else:
                is_safe = is_long and _are_clauses(left, joint[0], right)
            if is_safe:
                yield start, joint.start(), joint.end()
                start = joint.end()
    yield start, len(mask), len(mask)


def _are_clauses(left: str, joint: str, right: str) -> bool:
    is_dash = joint != ", so "
    if min(left.count(" "), right.count(" ")) < 4 or (is_dash and joint in right):
        return False
    parse = parse_clause(right, 0, asides=False)
    has_verb = parse is not None and next_word(right, parse.verb) in verbs.SURE_VERBS
    is_clause = has_verb or (not is_dash and is_command(right))
    return is_clause and is_statement(left) and not _GOVERNS_ALL.search(right)


def _is_safe_cut(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str], following: Clause
) -> bool:
    """Vetoes the cuts that suit a biography, but garble explanations and advice."""
    if "not only" in sentence.mask:
        return False
    if following.body > cut.end() and not following.lead:  # the clause has a subject of its own
        return not clause.scope or following.subject == clause.subject
    subject = clause.subject.removeprefix("The ")
    is_named = is_name(subject) or subject[0] in '"“' or subject.lower() in ("he", "she", "it")
    # In "This helps prevent it" and "Cable designs look alike", a noun was taken for the verb.
    if not is_named and (
        subject.rpartition(" ")[2] in verbs.PRESENT
        or (left.verb in verbs.PRESENT and left.second in verbs.BASE_VERBS)
        or (verbs.is_participle(left.verb) and left.second in ("with", "by", "in", "from"))
    ):
        return False
    if cut.lastgroup in ("examples", "space") or (
        cut.lastgroup == "relative" and following.subject == clause.subject
    ):
        return is_named
    return following.lead != "" or not _may_share_passive(sentence.mask, left, cut.end())


def _may_share_passive(mask: str, left: Predicate, start: int) -> bool:
    """As "abandoned" does in "was built in 1450 and abandoned a century later"."""
    found = _VERB.match(mask, start)
    if found is None or left.verb not in verbs.BE or not verbs.is_participle(found[1]):
        return False
    if found[1] in verbs.AUXILIARIES:
        return False
    if left.second == "born":
        return found[2] == "up" or " by " in mask[start:].partition(",")[0]
    is_passive = left.is_passive or left.second.endswith(("en", "wn"))
    return is_passive and (left.verb in ("is", "are") or found[1] not in verbs.SURE_PASTS)
