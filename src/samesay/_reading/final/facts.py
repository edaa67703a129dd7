"""The words that answer a question about one fact, among the chat around them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from samesay._lazy import regex
from samesay._reading.final.names import count_names, the_complement, the_name
from samesay._reading.final.question import Question
from samesay._reading.final.sentence import CONCLUDES, NEGATION, Range, Sentence
from samesay._reading.grammar import is_sentence
from samesay._reading.spans import Span
from samesay._reading.words import terms_of
from samesay._values import Value

STANCE = regex(
    r"\W*+(?:(?:so|well|actually|in short|short answer|generally|technically|unfortunately"
    r"|therefore|thus|usually|the (?:short )?answer is)[,:]? )?(?P<stance>(?:yes|yeah|yep|no|nope"
    r"|true|false|(?:absolutely|definitely|certainly|of course|probably)(?: not)?|not (?:really"
    r"|quite|at all|any ?more|yet|exactly|usually)"
    r"|(?:in)?correct|oui|non|ja|nein|sí|sì|sim|não|да|нет)(?=$|[,.!;:]| ?[-–—] | ?—| (?:it|they"
    r"|you|he|she)(?:['’]| (?:is|are|do|did|was|can)))"
    r"|(?:是的|不?(?:是|可以|需要|能|会|对|行)|当然可以|没?有|はい|いいえ)(?=$|[，,。！!、]))",
    re.IGNORECASE,
)
_DISTRACTOR = regex(
    r"\b(?:(?:many|some|most|people|you|one)(?: \w+){0,3}? (?:think\w*|assumes?|guess|believe|say"
    r"|expect|mistake|confuse|mix)|(?:often|commonly|sometimes|frequently) (?:mistaken|confused"
    r"|assumed|thought)|misconception|tempting|wrongly|mistakenly|used to|common (?:guess"
    r"|mistake))\b|(?:很多|许多|有)人(?:认为|以为)|误以为",
    re.IGNORECASE,
)
_CLAUSE = regex(r"[^.!?;,。，\n]*+[.!?;,。，\n]?")
_REJECTED = regex(r"(?:[,(—] ?not|\b(?:rather than|instead of)|(?:['’]s| is| was) not) [^.,;)\n]*+")
_TITLE = regex(r"[^:]{1,150}: (?=\S)")
_OPENING = regex(
    r"(?:(?:however|but|well|actually|in fact|currently),? )?(?:as of [^,]{1,60}(?:, \d{4})?, )?",
    re.I,
)
_CONCESSION = regex(
    r"(?:while|although|though|despite|contrary to|unlike|even though)\b[^,]{1,150}, ", re.I
)
_TURN = regex(r",? but (?:rather |actually |in fact )?|; |[，,](?:但是?|而是)")
_CORRECTS = regex(r"\b(?:but|however|actual\w*|real\w*|in fact|official\w*|true)\b", re.I)
_TAIL = regex(
    r",? (?:although|though|even though|whereas|because|rather than|instead of|compared)\b|; | ?— ?"
    r"| – |, (?:but|not|while|which|who|whose|where|since|despite|making|after|following|according"
    r"|followed by|(?!including|being)[a-z]{2,}ing|with|thanks to|due to|as (?:it|of|well)"
    r"|from the|and (?:it|he|she|they|its|has"
    r"|have|is|was))\b| \(not |[，,](?:而不是|而非|因为|他|她|它)"
)
_PREAMBLE = regex(
    r"(?i:(?:it|that|this)(?:['’]s|['’]d be| is"
    r"| was| would be)(?: actually)? )(?=[A-Z\d]|the [\w ]{1,30}(?:[!.,]|$))"
)
_ASIDE_AFTER_NAME = regex(r", (?:in|on|at|during|the|an?) |: ")
_COUNTED = regex(
    r"(?: (?!(?:and|or|in|on|at|for|to|of|from|with|as|that|is|are|was|were)\b)[^\W\d]+){1,5}"
)
_SIGNS = regex(r"[=^√π\\+*<>≤≥]")
_DATING = regex(r"(?:\b(?:[Ii]n|since|of|until|by|from|the|year|and) |\()$")
_WEEKDAY = regex(r"\b(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day\b")
_BANTER = terms_of(
    "ah oh ooh hmm wow good great nice fun easy cool one question trivia classic trap tricky trick "
    "wrong right true fact interesting surprising surprisingly common mistake story tragic love"
).all
_BARE_NUMBER = regex(r"\d{1,2}(?=[.!] [A-Z])")
_ECHO = regex(
    r"(?:It|They|He|She|You|There) (?:is|are|was|were|do|does|did|can|has|have|will)(?:n['’]t"
    r"|['’]t| ?not)?(?=[.!,])"
)
_LAST_WORD = regex(r"\bbut ((?:yes|no))[.!]")
_SEGMENT = regex(r", (?!and |or |\d)(?=[a-z])")
_TIME_SEGMENT = regex(r", (?!and |or |\d)(?=[a-z])| and (?=[a-z]+ed |was )")
_TIMES = ("year", "date", "clock time", "decade", "century")
_FIRST_SENTENCES = 4


class Clause(NamedTuple):
    sentence: Sentence
    start: int
    end: int
    is_pointed: bool = False  # by "It's ..."

    @property
    def text(self) -> str:
        return self.sentence.text[self.start : self.end]


class Fact(NamedTuple):
    """`is_narrow` if the span is the fact alone, and not the clause that holds it."""

    span: Span
    is_narrow: bool


def is_distractor(clause: str) -> bool:
    """Whether it tells what people get wrong."""
    return bool(_DISTRACTOR.search(clause))


def without_distractors(text: str) -> str:
    """The text without the clauses that name a mistake, or reject a rival: "not Sydney"."""
    kept = (each for each in _CLAUSE.findall(text) if not is_distractor(each))
    return _REJECTED.sub("", "".join(kept))


def stance(sentences: Sequence[Sentence]) -> Span | None:
    """The yes or no that an answer concludes on, or opens with."""
    closing = [sentence for sentence in sentences[-2:] if CONCLUDES.match(sentence.text)]
    for sentence in (*closing, *sentences[:1]):
        if found := STANCE.match(sentence.text):
            return sentence.part(*found.span("stance"))
    if found := _ECHO.match(sentences[0].text) or _LAST_WORD.search(sentences[0].text):
        return sentences[0].part(*found.span(found.lastindex or 0))
    return None


def main_clause(sentence: Sentence, question: Question) -> Clause:
    """The sentence without what it concedes, rejects or adds."""
    text, start = sentence.text, 0
    if number := _BARE_NUMBER.match(text):
        return Clause(sentence, *number.span())
    if (title := _TITLE.match(text)) and _is_echo(sentence, title.end(), question):
        start = title.end()
    for opening in (_OPENING, CONCLUDES, _CONCESSION):
        start = found.end() if (found := opening.match(text, start)) else start
    turn = _TURN.search(text, start)
    if turn and (is_distractor(text[start : turn.start()]) or _denies(text[start : turn.start()])):
        start = turn.end()
    is_pointed = bool(preamble := _PREAMBLE.match(text, start))
    start = preamble.end() if preamble else start
    whole = Clause(sentence, start if start < len(text) else 0, len(text), is_pointed)
    # The fact may come after an aside: "The tower, which is iron, opened in 1889".
    shorter = (whole._replace(end=end) for end in _ends(text, whole.start))
    return next((each for each in shorter if _is_enough(each, question)), whole)


def answering(sentences: Sequence[Sentence], question: Question) -> Fact:
    """The clause that answers, narrowed to the fact itself where that is safe."""
    clause = _answering_clause(sentences, question)
    sentence, start, end, _ = clause
    if _denies(clause.text):
        return Fact(sentence.part(start, end), False)
    if bold := sentence.bold(question, start, end):
        return Fact(bold, True)
    fact = _fact(clause, question)
    return Fact(sentence.part(*(fact or (start, end))), fact is not None)


def is_buried(sentence: Sentence, question: Question) -> bool:
    """Whether the sentence gives more facts than the question has words, and singles none out."""
    text = sentence.text
    if "**" in sentence.source or _PREAMBLE.match(text) or _TAIL.search(text):
        return False
    facts = count_names(text, question) + len(sentence.values())
    return facts - 1 > max(2, len(question.terms))


def _answering_clause(sentences: Sequence[Sentence], question: Question) -> Clause:
    clauses = [main_clause(sentence, question) for sentence in sentences[:_FIRST_SENTENCES]]
    last = main_clause(sentences[-1], question)
    telling = [clause for clause in clauses if _tells(clause, question)]
    if CONCLUDES.match(last.sentence.text) and _tells(last, question):
        opening = telling[0] if telling else last
        # A conclusion that gives the fact alone need only be as much to the point.
        lead = _repeats(last, question) - _repeats(opening, question)
        is_as_close = lead == 0 and _repeats(last, question) and _fact(last, question)
        if question.has_premises or lead > 0 or is_as_close:
            return last
    for clause in telling[:2]:
        if clause.sentence.bold(question, clause.start, clause.end):
            return clause
    # "There is no such king" is the answer, but "It is not Sydney" only comes before one.
    first = clauses[0]
    is_denial = _denies(first.text) and not _has_fact(first, question, named=True)
    if not telling or (is_denial and not telling[0].is_pointed):
        return first
    first, *later = telling
    # "Istanbul is the largest city. The capital, however, is Ankara."
    if later and not first.is_pointed and is_sentence(first.text):
        head, said = question.head, question.terms_in(later[0].text)
        is_closer = head in said and head not in question.terms_in(first.text)
        if is_closer and (question.wants == "thing" or _CORRECTS.search(later[0].sentence.text)):
            return first if re.match(r"(?:It|He|She|They)\b", later[0].text) else later[0]
    return first


def _is_echo(sentence: Sentence, end: int, question: Question) -> bool:
    """Some models open with the question again, as a title. That may add a word, but no value."""
    title = sentence.text[:end]
    if any(value.term not in question.asked_values for value in sentence.values(0, end)):
        return False
    return len(question.news(title)) <= (0 if is_sentence(title) else 1)


def _repeats(clause: Clause, question: Question) -> int:
    return len(question.terms_in(clause.text) & question.terms)


def _denies(clause: str) -> bool:
    return bool(NEGATION.search(clause))


def _ends(text: str, start: int) -> Iterator[int]:
    """Where the clause could end, outside quotes and brackets."""
    for tail in _TAIL.finditer(text, start + 1):
        before = text[start : tail.start()]
        is_enclosed = before.count('"') % 2 or before.count("(") > before.count(")")
        is_aside = tail[0][0] == "," and ", " in text[tail.end() :] and not is_sentence(before)
        if not is_enclosed and not (is_aside and before.startswith(("The ", "A "))):
            yield tail.start()


def _is_enough(clause: Clause, question: Question) -> bool:
    if question.wants == "stance" or _denies(clause.text):
        return clause.text.count(" ") > 1 or not clause.text.isascii()
    return _has_fact(clause, question)


def _tells(clause: Clause, question: Question) -> bool:
    text = clause.text
    is_banter = question.wants != "number" and frozenset() < question.news(text) <= _BANTER
    is_talk = is_banter or text.endswith(("?", "？", ":"))
    return not (is_talk or _denies(text) or is_distractor(text)) and _has_fact(clause, question)


def _has_fact(clause: Clause, question: Question, *, named: bool = False) -> bool:
    """Whether the clause holds something new of the kind that was asked for."""
    if question.wants in ("number", "time"):
        return bool(_values(clause, question) or _WEEKDAY.search(clause.text))
    if named or (question.wants == "person" and clause.text.isascii()):
        return count_names(clause.text, question) > 0
    return bool(question.news(clause.text)) or question.offers_either


def _values(clause: Clause, question: Question) -> list[Value]:
    text = clause.sentence.text
    found = clause.sentence.values(clause.start, clause.end)
    new = [value for value in found if value.term not in question.asked_values]
    # What stands in brackets is the same again in other units, or an aside.
    new = [v for v in new if text.count("(", 0, v.start) == text.count(")", 0, v.start)] or new
    times = [value for value in new if (value.ends or (value,))[0].kind in _TIMES]
    if question.wants == "time":
        return times
    # "1500" may be a count, but not in "in 1500".
    counts = [v for v in times if v.kind == "year" and not _DATING.search(text, 0, v.start)]
    return [value for value in new if value not in times] or counts


def _fact(clause: Clause, question: Question) -> Range | None:
    sentence, start, end, is_pointed = clause
    text = sentence.text
    if aside := _ASIDE_AFTER_NAME.search(text, start, end):
        shorter = Clause(sentence, start, aside.start())
        is_complete = is_pointed or (aside[0] == ": " and question.wants == "number")
        if is_complete and (found := _fact(shorter, question)):
            return found
    if question.wants not in ("number", "time"):
        name = the_name(text, start, end, question)
        return (
            name if name or question.offers_either else the_complement(text, start, end, question)
        )
    if question.wants == "time" and not _values(clause, question):
        days = [day.span() for day in _WEEKDAY.finditer(text, start, end)]
        days = [day for day in days if question.news(text[slice(*day)])]
        return days[0] if len(days) == 1 else None
    values = _values(clause, question)
    places = {sentence.around(value, values) for value in values}
    if _SIGNS.search(text, start, end):
        return None
    if len(places) != 1:
        closest = _closest_segment(clause, question)
        return _fact(closest, question) if places and closest else None
    first, last = places.pop()
    # "2 tablets twice a day" says more than "2", unless the question said it first.
    counted = _COUNTED.match(text, last, end) if question.wants == "number" else None
    return first, counted.end() if counted and question.news(counted[0]) else last


def _closest_segment(clause: Clause, question: Question) -> Clause | None:
    """Of "It began in 1939 and ended in 1945", the part that repeats most of the question."""
    pattern = _TIME_SEGMENT if question.wants == "time" else _SEGMENT
    cuts = list(pattern.finditer(clause.sentence.text, clause.start, clause.end))
    starts = [clause.start, *(cut.end() for cut in cuts)]
    ends = [*(cut.start() for cut in cuts), clause.end]
    segments = [Clause(clause.sentence, *each) for each in zip(starts, ends, strict=True)]
    verb = terms_of(question.asked).order[-1:]

    def fit(segment: Clause) -> float:
        return _repeats(segment, question) + question.terms_in(segment.text).issuperset(verb) / 2

    ranked = sorted((each for each in segments if _values(each, question)), key=fit, reverse=True)
    return ranked[0] if len(ranked) > 1 and fit(ranked[0]) > fit(ranked[1]) else None
