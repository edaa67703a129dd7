"""What a question gives: the facts that it states, and the meaning of a bare answer to it.

A question asserts nothing, whether the user asks it or a document does.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from samesay._lazy import regex
from samesay._reading.grammar import ASKING_VERBS, is_command, is_sentence
from samesay._reading.passages import Passage, read_passages

_AUXILIARY = f"{ASKING_VERBS}|am"
_POLAR = regex(rf"(?:.*, )?({_AUXILIARY})(?:n['’]t)? (.*\w|.)\W*", re.IGNORECASE)
_SUBJECT = regex(
    r"(?:(?:the|a|an|my|our|this|that|these) )?[\w'’-]+(?: (?-i:[A-Z\d])[\w'’-]*){0,4}",
    re.IGNORECASE,
)
_ASKS = regex(rf"(?:{_AUXILIARY}|wh(?:at|o|ich|ere|en|y)|how)\b", re.IGNORECASE)
_YES_OR_NO = regex(
    r"(?:(yes|true|correct)|no|false|incorrect)"
    rf"(?:,? (?:it|they|he|she|you|we|there) (?:{_AUXILIARY})(?: ?not|n?['’]t)?)?\W*",
    re.IGNORECASE,
)
# In "Can I return the lamp that I bought in May?" the second "I" opens a fact.
_OWN_CLAUSE = regex(r"\b(\w++),? (?=(?:I|we)\b)")
_PERSONS = {"i": "you", "we": "you", "me": "you", "my": "your", "our": "your", "i am": "you are"}
_PERSONS |= {"i'm": "you are", "i was": "you were", "i've": "you have"}
_PERSON = regex(rf"\b(?:{'|'.join(sorted(_PERSONS, reverse=True))})\b", re.IGNORECASE)
_INSTRUCTS = regex(r"\b(?:should|must|please|you|your)\b|^don['’]t\b", re.IGNORECASE)
_GREETING = regex(r"^(?:hi|ok|no|yes)[.!] ", re.IGNORECASE)
_FEW_WORDS = 8
# As in "Q: ", "Answer: " or "Q12. ".
_LABEL = regex(r"^(?:(?:\w+ ){0,2}\w+: |[QA]\d*[.)] )")
_OPENING_YES_OR_NO = regex(r"(?:(yes)|no)\s*(?:[,.!;:–—-]|$)", re.IGNORECASE)


def given_facts(question: str) -> Iterator[Passage]:
    """What the user states and does not ask, worded as an answer would repeat it."""
    for passage in read_passages(question):
        text = passage.text
        if text.endswith(("?", "？")) or _ASKS.match(text):
            clauses = (f for f in _OWN_CLAUSE.finditer(text) if not _ASKS.fullmatch(f[1]))
            own = next(clauses, None)
            opening, comma, _ = text.rpartition(", ")
            text = opening if comma and not _ASKS.match(opening) else ""
            text = text or (passage.text[own.end() :].rstrip("?") if own else "")
        elif (
            is_command(text)
            or _INSTRUCTS.search(text)
            or not (is_sentence(text) or passage.field or _PERSON.search(text))
        ):
            continue
        if text:
            yield Passage(_as_told(text), passage.start, passage.end)


def as_statement(answer: str, question: str) -> tuple[str, bool]:
    """What an answer of one claim asserts, and whether it denies that instead."""
    asked = [passage.text for passage in read_passages(question)]
    last = next((text for text in asked[::-1] if text.endswith(("?", "？"))), "".join(asked[-1:]))
    last = _GREETING.sub("", _LABEL.sub("", last) if last.endswith(("?", "？")) else last)
    if last and (polar := _YES_OR_NO.fullmatch(answer)):
        return _as_told(_declared(last)), not polar[1]
    if last and _is_bare(answer):
        return f"{last} {answer}", False
    return answer, False


def with_questions_answered(passages: Iterable[Passage]) -> Iterator[Passage]:
    """A document's passages, with each of its questions only as part of the answer that follows."""
    question, polar = None, ""
    for passage in passages:
        if polar and passage.heading.endswith(polar):
            passage = replace(passage, heading=passage.heading.removesuffix(polar).rstrip(", "))
        if _is_question(passage):
            question = passage
            polar = passage.text if _POLAR.fullmatch(_LABEL.sub("", passage.text)) else polar
        else:
            yield from _answering(question, passage) if question else [passage]
            question = None


def _is_question(passage: Passage) -> bool:
    """In "Sales fell in May, but why?" there is a fact too."""
    if passage.field or not passage.text.endswith(("?", "？")):
        return False
    return ", " not in passage.text or bool(_ASKS.match(_LABEL.sub("", passage.text)))


def _answering(question: Passage, passage: Passage) -> Iterator[Passage]:
    asked, answer = (_LABEL.sub("", each.text) for each in (question, passage))
    both = replace(question, end=passage.end)
    is_polar = bool(_POLAR.fullmatch(asked))
    if is_polar and (opening := _OPENING_YES_OR_NO.match(answer)):
        stated = _as_told(_declared(asked, is_denied=not opening[1]))
        yield replace(both, text=stated)
        if not _YES_OR_NO.fullmatch(answer):
            yield replace(passage, before=stated)
    elif is_polar:
        yield replace(passage, before=asked) if _is_bare(answer) else passage
    elif _is_bare(answer) and not passage.field:
        yield replace(both, text=f"{asked} {answer}")
    else:
        yield replace(passage, before=asked)


def _is_bare(answer: str) -> bool:
    return len(answer.split()) <= _FEW_WORDS and not is_sentence(answer)


def _declared(question: str, is_denied: bool = False) -> str:
    """The auxiliary goes after the subject's first word or its name, which is near enough."""
    found = _POLAR.fullmatch(question)
    subject = _SUBJECT.match(found[2]) if found else None
    if not found or not subject:
        return "Not: " * is_denied + question.rstrip("?？")
    verb = f" {found[1].lower()}{' not' * is_denied}"
    verb = "" if verb in (" do", " does") else verb
    return f"{subject[0]}{verb}{found[2][subject.end() :]}."


def _as_told(text: str) -> str:
    told = _PERSON.sub(lambda found: _PERSONS.get(found[0].lower(), found[0]), text)
    return told[0].upper() + told[1:]
