"""The places where a sentence may be cut, and the clause that begins at each."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from samesay._text import verbs
from samesay._text.grammar import next_word, parse_clause
from samesay._text.referents import Referents, is_name
from samesay._text.verbs import ADVERBS

_ADVERBS = rf"(?:{ADVERBS} ){{0,2}}"
MONTH_DAY = r"(?:[A-Z][a-z]+ \d{1,2}(?:st|nd|rd|th)?|\d{1,2}(?:st|nd|rd|th)? [A-Z][a-z]+),? \d{4}"
_MARKED_CUTS = (
    r"(?P<joined>(?:[,;]? (?:and|but)|, (?:while|whereas|yet)|;(?: however,)?) )"
    r"|(?P<relative>,? (?:who|which|that) )|(?P<where>, where )"
    r"|(?P<examples>,? (?:including|such as) )|(?P<comma>, (?=[a-z]))"
)
_UNMARKED_CUTS = (
    rf"(?P<space> (?={_ADVERBS}(?:{'|'.join(sorted(verbs.DESCRIBING))}|starring) ))"
    rf"|(?P<birth>(?<=\d{{4}}) (?=in [A-Z])| (?=on {MONTH_DAY}))"
)
_MARKED_CUT = re.compile(rf"(?=[,;]| (?:and|but|wh|that|including|such))(?:{_MARKED_CUTS})")
_ANY_CUT = re.compile(rf"(?=[ ,;])(?:{_MARKED_CUTS}|{_UNMARKED_CUTS})")
_DEFINES = re.compile(r" (?:(?:is|was|are|were) (?:also |now )?an?|born) ")
_VERB = re.compile(rf"{_ADVERBS}([a-z][a-z'’-]*+)(?: {_ADVERBS}(\S++))?")
_EMBEDDED = re.compile(
    rf" (?:{'|'.join(sorted(verbs.SUBORDINATORS | verbs.AUXILIARIES | verbs.PRONOUNS - {'it'}))}) |:"
)
_GOVERNING = re.compile(
    r"\b(?:that|when|whenever|because|until|while|although|so|where|after s?he)\b|:"
)
_NEGATION = re.compile(r"\b(?:not|never|no|neither|nor|cannot|rarely|seldom|hardly)\b|n['’]t\b")
_QUANTIFIED = re.compile(
    r"(?:no|nobody|none|nothing|neither|few|only|not|some|many|most|there)\b", re.I
)
_KIND = re.compile(r"(?:also |now |currently )?(is|was|are|were) (?:also |now )?an? ([^:;]+)")
_FURTHER_NOUN = re.compile(
    r" (?:of|to|by|with|about|on|for|at|as|like|who|that|which|whose|where|when)\b"
    r"| (?:in|from) (?!the [A-Z]|[A-Z\d])"
)
_ROLE = re.compile(
    r"(?:an?|the) (?:[\w-]+ ){0,2}(?:author|member|founder|co-founder|professor|recipient|fellow"
    r"|director|president|chairman|winner|editor|host|head|graduate|advocate|captain) (?:of|at|for) "
)
_SEVERAL = re.compile(
    r"(?P<verb>(?:[a-z-]+ ){1,5}?)(?:several|numerous|many|multiple|various|a (?:number|variety) of)"
    r" (?:(?!(?:of|in|with|by|for|to|from|on|at|as|that|who)\b)[\w-]+,? ?){1,6}"
    r"(?:(?:for|throughout|during|in|over) (?:his|her|their|its|the years)(?: [a-z]+){0,2})?"
)
_LAST_NAME = re.compile(r"(?:^| )(\S+) ((?:[A-Z][\w'’.&-]*+(?: (?:of |the |de )*+(?=[A-Z]))?+)++)$")
_ONE_WORD_PHRASE = re.compile(r" (?:an?|his|her|its|their|most|more|very) [a-z-]+$")
_LATER_VERB = re.compile(rf" and {_ADVERBS}([a-z]+) ")
_LATER_GERUND = re.compile(rf"(?:,| and) {_ADVERBS}([a-z]+ing) ")
_ABOUT_A_WORK = ("based on", "published in", "released in")
_BORN = re.compile(rf"was born (?:(?P<dated>on {MONTH_DAY})|in [A-Z][^\d]*)")


class Sentence(NamedTuple):
    text: str
    mask: str
    words: list[str]
    referents: Referents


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


class _Left(NamedTuple):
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


Rule = Callable[[Sentence, Clause, _Left, re.Match[str]], Clause | None]


def possible_cuts(sentence: Sentence, verb: int) -> Iterator[re.Match[str]]:
    """What follows "she said" is all hers, so cuts end there."""
    mask = sentence.mask
    reports = not verbs.REPORTING.isdisjoint(sentence.words)
    words = re.compile("[a-z]+").finditer(mask) if reports else ()
    end = next((word.start() for word in words if word[0] in verbs.REPORTING), len(mask))
    for cut in (_ANY_CUT if _DEFINES.search(mask) else _MARKED_CUT).finditer(mask, verb):
        if cut.start() < end:
            yield cut


def clause_after(sentence: Sentence, clause: Clause, cut: re.Match[str]) -> Clause | None:
    text = clause.lead + sentence.mask[clause.body : cut.start()]
    found = _VERB.match(text)
    if found is None or found[2] is None:
        return None
    left = _Left(text, found[1], found[2], text[found.end(2 if found[2] == "had" else 1) :])
    rules = _RULES[cut.lastgroup or ""]
    # "Some left and some stayed" has no subject to share.
    if _QUANTIFIED.match(clause.subject):
        rules = (_own_subject,) if _own_subject in rules else ()
    for rule in rules:
        if following := rule(sentence, clause, left, cut):
            return following
    return None


def _second_verb(
    sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]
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


def _shared_auxiliary(left: _Left, verb: str, after: str) -> str | None:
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
    sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]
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
    sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]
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


def _kind_of(left: _Left) -> str | None:
    """The verb of "is a French poet", if what follows can only be about that poet."""
    found = _KIND.fullmatch(left.text)
    if found is None or _FURTHER_NOUN.search(found[2]) or _NEGATION.search(left.text):
        return None
    last = found[2].rpartition(" ")[2]
    is_unfinished = last in ("and", "or", "most") or re.fullmatch(ADVERBS, last)
    return None if is_unfinished or last.endswith("ed") else found[1]


def _second_role(
    sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]
) -> Clause | None:
    """She is a professor at Ghent | and the author of six books."""
    if not (_KIND.fullmatch(left.text) and left.is_plain and _ROLE.match(sentence.mask, cut.end())):
        return None
    if re.search(r" (?:of|to|with|by) an? |between|both", left.text):
        return None
    return clause.then(cut.end(), lead=f"{left.verb} ")


def _relative(sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]) -> Clause | None:
    """She is a poet | who won a prize. She wrote "Tides", | which won a prize."""
    found = _VERB.match(sentence.mask, cut.end())
    if found is None or found[2] is None:
        return None
    verb = found[1]
    if not verbs.is_finite(verb):
        return None
    if _kind_of(left) and (cut[0] != ", which " or left.text[-1].islower()):
        return clause.then(cut.end())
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


def _place(sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]) -> Clause | None:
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


def _description(
    sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]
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


def _gerund(sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]) -> Clause | None:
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


def _examples(sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]) -> Clause | None:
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


def _birth(sentence: Sentence, clause: Clause, left: _Left, cut: re.Match[str]) -> Clause | None:
    """She was born on 3 May 1901 | in Ghent."""
    found = _BORN.fullmatch(left.text)
    wanted = "in [A-Z]" if found and found["dated"] else f"on {MONTH_DAY}"
    if found is None or not re.match(wanted, sentence.mask[cut.end() :]):
        return None
    return clause.then(cut.end(), lead="was born ")


_RULES: dict[str, tuple[Rule, ...]] = {
    "joined": (_second_verb, _own_subject, _second_role, _gerund),
    "relative": (_relative,),
    "where": (_place,),
    "examples": (_examples,),
    "comma": (_birth, _description, _gerund, _verb_in_series),
    "space": (_description, _gerund),
    "birth": (_birth,),
}
