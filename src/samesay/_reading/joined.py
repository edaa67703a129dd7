"""Clauses that "and" or "but" joins. Each rule gives the clause after a cut, or None."""

import re

from samesay._reading import verbs
from samesay._reading.grammar import next_word, parse_clause
from samesay._reading.predicates import (
    EMBEDDED,
    KIND,
    SOME_ADVERBS,
    VERB,
    Clause,
    Predicate,
    Sentence,
)

_GOVERNING = re.compile(
    r"\b(?:that|when|whenever|because|until|while|although|so|where|after s?he)\b|:"
)
_ROLE = re.compile(
    r"(?:an?|the) (?:[\w-]+ ){0,2}(?:author|member|founder|co-founder|professor|recipient|fellow"
    r"|director|president|chairman|winner|editor|host|head|graduate|advocate|captain) "
    r"(?:of|at|for) "
)
_ONE_WORD_PHRASE = re.compile(r" (?:an?|his|her|its|their|most|more|very) [a-z-]+$")
_LATER_VERB = re.compile(rf" and {SOME_ADVERBS}([a-z]+) ")


def second_verb(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She was born in Ghent | and died in Paris."""
    found = VERB.match(sentence.mask, cut.end())
    if found is None or found[2] is None or cut[0].endswith(("while ", "whereas ")):
        return None
    if not (verbs.is_finite(found[1].replace("’", "'")) or verbs.is_participle(found[1])):
        return None
    last = left.text.rpartition(" ")[2]
    is_unfinished = (
        last in verbs.PREPOSITIONS or last in verbs.DETERMINERS or verbs.is_participle(last)
    )
    if is_unfinished or EMBEDDED.search(left.rest) or "not only" in left.text:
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


def verb_in_series(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She wrote two novels, | won a prize, and moved to Paris."""
    if not verbs.is_finite(next_word(sentence.mask, cut.end())):
        return None
    later = _LATER_VERB.finditer(sentence.mask, cut.end())
    tense = verbs.PRESENT.__contains__ if left.verb in verbs.PRESENT else verbs.is_past
    if any(tense(found[1]) or found[1] in verbs.AUXILIARIES for found in later):
        return second_verb(sentence, clause, left, cut)
    return None


def own_subject(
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
        if cut[0] == " and " and EMBEDDED.search(left.rest):
            return None
    subject = sentence.referents.resolve(written, predicate)
    sentence.referents.notice(written, subject, predicate)
    aside = sentence.text[parse.subject_end : parse.predicate]
    return Clause(subject, cut.end(), parse.predicate, subject, scope=clause.scope, aside=aside)


def second_role(
    sentence: Sentence, clause: Clause, left: Predicate, cut: re.Match[str]
) -> Clause | None:
    """She is a professor at Ghent | and the author of six books."""
    if not (KIND.fullmatch(left.text) and left.is_plain and _ROLE.match(sentence.mask, cut.end())):
        return None
    if re.search(r" (?:of|to|with|by) an? |between|both", left.text):
        return None
    return clause.then(cut.end(), lead=f"{left.verb} ")
