"""Where a sentence of chat prose is safe to cut. A whole sentence is better than a wrong piece."""

import re
from collections.abc import Iterator

from samesay._reading import verbs
from samesay._reading.clauses import _GOVERNS_ALL
from samesay._reading.grammar import next_word, parse_clause
from samesay._reading.predicates import VERB, Clause, Predicate, Sentence
from samesay._reading.referents import is_name
from samesay._reading.titles import is_command, is_statement

_JOINT = re.compile(r"; |, so (?!that)| ?— ?| – ")
_CONDITION = re.compile(r"\b(?i:if|unless|when|whenever|once|suppose|assuming|according)\b|:")
_LONG_SENTENCE = 20
_LONGEST_SENTENCE = 2000


def independent_parts(mask: str) -> Iterator[tuple[int, int, int]]:
    """The start and end of each part, and the end of the joint after it."""
    start = 0
    is_long = mask.count(" ") >= _LONG_SENTENCE
    if ("; " in mask or is_long) and len(mask) < _LONGEST_SENTENCE and mask[-1] not in "?:":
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


def is_safe_cut(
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
    found = VERB.match(mask, start)
    if found is None or left.verb not in verbs.BE or not verbs.is_participle(found[1]):
        return False
    if found[1] in verbs.AUXILIARIES or left.second == "born":
        return False
    is_passive = left.is_passive or left.second.endswith(("en", "wn"))
    return is_passive and (left.verb in ("is", "are") or found[1] not in verbs.SURE_PASTS)
