"""The words that answer a question about one fact, among the chat around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from samesay._lazy import lazy
from samesay._reading.final.marks import readable
from samesay._reading.final.question import Question
from samesay._reading.inline import Plain, plain_text
from samesay._reading.spans import Span
from samesay._reading.words import terms_of

CONCLUDES = re.compile(
    r"\W*(?:so|therefore|thus|hence|in (?:total|all|conclusion|summary|short)|overall|finally"
    r"|altogether|that (?:means|makes|leaves)|this (?:means|gives))\b|\W*(?:所以|因此|综上)",
    re.IGNORECASE,
)
STANCE = re.compile(
    r"\W*(?:(?:so|well|actually|in short|short answer|generally|technically|unfortunately|therefore"
    r"|thus|usually|the (?:short )?answer is)[,:]? )?(?P<stance>(?:yes|yeah|yep|no|nope|true|false"
    r"|(?:absolutely|definitely|certainly|of course|probably)(?: not)?|not (?:really|quite|at all)"
    r"|(?:in)?correct|oui|non|ja|nein|sí|sì|sim|não|да|нет)(?=$|[,.!;:]| ?[-–—] | ?—)"
    r"|(?:是的|不?(?:是|可以|能|会|对)|当然可以|没?有|はい|いいえ)(?=$|[，,。！!、]))",
    re.IGNORECASE,
)
_DISTRACTOR = re.compile(
    r"\b(?:(?:many|some|most|people|you|one)(?: \w+){0,3}? (?:think|thinks|assume|guess|believe|say"
    r"|expect|mistake|confuse|mix)|(?:often|commonly|sometimes|frequently|widely|popularly) "
    r"(?:mistaken|confused|assumed|thought)|misconception|tempting|wrongly|mistakenly|myth)\b"
    r"|很多人|许多人|有人认为|误以为",
    re.IGNORECASE,
)
_CONCESSION = re.compile(
    r"(?:while|although|though|despite|contrary to|unlike|even though)\b[^,]{1,150}, ",
    re.IGNORECASE,
)
_TURN = re.compile(r",? but (?:rather |actually |in fact )?|; |[，,]但是?")
_TAIL = re.compile(
    r",? (?:although|though|even though|whereas|because|rather than|instead of)\b|; | ?— ?| – "
    r"|, (?:but|not|while|which|who|whose|where|since|despite|making|after|following|according"
    r"|followed by|with|thanks to|due to|as (?:it|of|well)|from the|and (?:it|he|she|they|its))\b"
    r"| \(not |[，,](?:而不是|而非|但|因为|他|她|它)"
)
_PREAMBLE = re.compile(
    r"(?i:(?:(?:actually|well|however|in fact|so|but),? )?(?:it|that|this)(?:['’]s|['’]d be| is"
    r"| was| would be)(?: actually)? )(?=[A-Z\d]|the [A-Z])"
)
_BOLD = re.compile(r"\*\*([^*\n]{1,120})\*\*")
_NEGATION = re.compile(r"\b(?:not|never|no|neither)\b(?! only|\. ?\d)|n['’]t\b|[不没]")
_NUMBER_WORD = (
    r"(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six"
    r"|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)"
)
_UNIT = (
    r"(?:(?:square|cubic|sq\.?) )?(?:(?:kilo|centi|milli|micro|nano)?(?:met(?:er|re)|gram|lit(?:er"
    r"|re)"
    r"|second|watt|joule|byte)s?|(?:mile|yard|pound|ounce|ton|tonne|gallon|cup|minute|hour|day|week"
    r"|month|year|dollar|cent|euro|degree|volt|newton|acre|calorie)s?|inch(?:es)?|f(?:ee|oo)t"
    r"|per ?cent|[kcmnµ]?(?:m|g|l|L|s|J|W|Hz|Pa|V|N)|[KMGT]B|ft|lbs?|oz|mph|h|hrs?|min|mol|K"
    r"|[ap]\.?m\.?|[AP]M)(?:[²³]|\^[23])?(?: Celsius| Fahrenheit)?"
)
_FIGURE = r"\d++(?:(?:,|\{,\})\d{3}(?!\d))*+(?:[.:]\d++)?+(?:/\d++| \d/\d++|e-?\d++)?"
_AMOUNT = (
    rf"(?:(?<![\w)])[-−])?(?:\\?\$|[€£¥₹])?-?(?:{_FIGURE}|\\[dt]?frac\{{\d+\}}\{{\d+\}}"
    rf"|\b(?i:{_NUMBER_WORD}(?:[ -]{_NUMBER_WORD})?)\b(?! of\b))"
    r"(?: ?(?:×|x|\\times) ?10\^?\S+)?(?: (?:hundred|thousand|[mb]illion|trillion)\b)*"
)
_QUANTITY = re.compile(
    rf"(?<![A-Za-z\d.^_]){_AMOUNT}(?:(?:[-–]| to ){_AMOUNT})?(?:\\?%| ?°[CF]?|st|nd|rd|th"
    rf"|(?:,? ?(?:and )?(?:(?<=[a-z] )\d+ )?{_UNIT}(?:(?:/| per ){_UNIT})?(?![\w'’]))+)?"
)
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?:(?:{_DAY} (?:of )?{_MONTH}|{_MONTH} {_DAY}\b)(?:,? \d{{4}})?|{_MONTH},? (?:of )?\d{{4}}"
    r"|\d{1,4} (?:BCE?|AD|CE)\b|AD \d{1,4}|(?:early |mid-|late )?(?:\d\d?(?:st|nd|rd|th) century"
    r"(?: BCE?| AD| CE)?|[12]\d{3}s?(?:[-–]\d{2,4})?))"
)
_TIME = re.compile(rf"(?<![\d,.]){_DATE}(?:,? (?:to|and|until|through|[-–]) {_DATE})?(?!\d)")
_NAME_WORD = r"(?:(?:[A-Z]\.)+|(?:Dr|Mrs?|St|Mt|Jr|Sr)\.|[A-ZÀ-ÞĀ-Ž][\w’'-]*+)"
_ONE_NAME = (
    rf"{_NAME_WORD}(?: (?:(?:of|the|of the|d[aeiou]|de[lnr]|de la|v[ao]n|van der|l[ae]|al|bin|ibn"
    r"|&) )?"
    rf"(?:al-|d')?{_NAME_WORD})*"
)
_NAME = re.compile(rf"(?<![\w’'-]){_ONE_NAME}(?:(?:, {_ONE_NAME}){{0,8}},? and {_ONE_NAME})?")
_IN_PHRASE = re.compile(
    r"\b(?:in|on|at|of|for|from|during|as|with|to)(?: the)?(?: [\w-]+)? [\"“]?$"
)
_QUALIFIER = re.compile(
    r"(?:\b(?i:(?:more|less|fewer|later|earlier|greater) than|at (?:least|most)|up to|over|under"
    r"|above"
    r"|below|before|after|until|since|between|about|around|approximately|roughly|nearly|almost"
    r"|every"
    r"|minus|negative|half|the (?:end|start|middle) of)(?: the| an?)? |(?:\b[a-z] ?)?[<>≤≥≠±~]=? ?"
    r"|\b[A-Z]{3} |\b[A-Z]{1,2}(?=\$))$"
)
_JOINED = re.compile(r"\)?(?:,? (?:and|or|to|out of|by|[x×:]) |, ?)\(?")
_COUNTED = re.compile(
    r"(?: (?!(?:and|or|in|on|at|for|to|of|from|with|as|that|is|are|was|were)\b)[^\W\d]+){1,5}"
)
_SIGNS = re.compile(r"[=^√π\\+*<>≤≥!]")
_FIRST_SENTENCES = 4


@dataclass(frozen=True)
class Sentence:
    """A sentence as written, which knows where each of its characters stands in the answer."""

    source: str
    start: int
    end: int

    @lazy
    def plain(self) -> Plain:
        return plain_text(self.source, self.start, self.end)

    @property
    def text(self) -> str:
        return self.plain.text

    def part(self, start: int, end: int) -> Span:
        said = self.text[start:end]
        end = start + len(said.rstrip(" ,;:.!。！"))
        start = min(start + len(said) - len(said.lstrip()), len(self.text) - 1)
        end = max(end, start + 1)
        text = readable(self.text[start:end].replace("**", ""))
        return Span(text or self.text, self.plain.starts[start], self.plain.ends[end - 1])


def is_distractor(clause: str) -> bool:
    """Whether it tells what people get wrong."""
    return bool(_DISTRACTOR.search(clause))


def quantities(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """Where each number stands, with its sign, currency and unit. Figures outrank words."""
    found = list(_QUANTITY.finditer(text, start, len(text) if end is None else end))
    figures = [each for each in found if any(map(str.isdigit, each[0]))]
    return [each.span() for each in figures or found]


def widened(
    text: str, value: tuple[int, int], others: Sequence[tuple[int, int]]
) -> tuple[int, int]:
    """A value with what changes its meaning: "at least 5", "2 or 3", "(2, 3)"."""
    start, end = value
    for first, last in others:
        if first > end and _JOINED.fullmatch(text, end, first):
            end = last
    for first, last in reversed(others):
        if last < start and _JOINED.fullmatch(text, last, start):
            start = first
    if text[start - 1 : start] in ("(", "[", "{") and text[end : end + 1] in (")", "]", "}"):
        return (start - 1, end + 1) if (start, end) != value else value
    qualifier = _QUALIFIER.search(text, max(start - 24, 0), start)
    return qualifier.start() if qualifier else start, end


def bold_answer(sentence: Sentence, question: Question, end: int | None = None) -> Span | None:
    """The one stretch of bold type that is news, and neither a label nor denied."""
    found = []
    for bold in _BOLD.finditer(sentence.source, sentence.start, end or sentence.end):
        inside = Sentence(sentence.source, *bold.span(1))
        before = sentence.source[max(sentence.start, bold.start() - 12) : bold.start()]
        is_label = bold[1].endswith(":") or sentence.source.startswith(":", bold.end())
        if inside.text.strip() and not is_label and not _NEGATION.search(before):
            found.append(inside.part(0, len(inside.text)))
    new = [span for span in found if _news(span.text, question)]
    if len(new) > 1 and question.wants in ("number", "time"):
        new = [span for span in new if quantities(span.text)]
    found = new or (found if " or " in question.asked or question.wants == "number" else [])
    return found[0] if len(found) == 1 else None


def stance(sentences: Sequence[Sentence]) -> Span | None:
    """The yes or no that an answer opens with, or concludes on."""
    closing = [sentence for sentence in sentences[-2:] if CONCLUDES.match(sentence.text)]
    for sentence in (*sentences[:1], *closing):
        if found := STANCE.match(sentence.text):
            return sentence.part(*found.span("stance"))
    return None


def answering(sentences: Sequence[Sentence], question: Question) -> tuple[Span, bool]:
    """The clause that answers, and whether it could be narrowed to the fact itself."""
    clauses = [(s, *found) for s in sentences[:_FIRST_SENTENCES] if (found := _main_clause(s))]
    clauses = clauses or [(sentences[0], 0, len(sentences[0].text))]
    telling = [each for each in clauses if _tells(each[0].text[each[1] : each[2]], question)]
    bold = [each for each in clauses[:3] if bold_answer(each[0], question)]
    sentence, start, end = (bold or telling or clauses)[0]
    if not _NEGATION.search(sentence.text, start, end):
        limited = Sentence(
            sentence.source, sentence.plain.starts[start], sentence.plain.ends[end - 1]
        )
        if stressed := bold_answer(limited, question) or bold_answer(sentence, question):
            return stressed, True
        if fact := _fact(sentence.text, start, end, question):
            return sentence.part(*fact), True
    return sentence.part(start, end), False


def is_buried(fact: Span, sentence: Sentence, question: Question) -> bool:
    """Whether the fact is only one of several in its sentence, with nothing to single it out."""
    text = sentence.text
    if "**" in sentence.source or _PREAMBLE.match(text) or _TAIL.search(text):
        return False
    named = [*(name.span() for name in _NAME.finditer(text)), *quantities(text)]
    others = [text[a:b] for a, b in named if text[a:b] not in fact.text]
    return sum(bool(_news(other, question)) for other in others) > max(2, len(question.terms))


def _news(text: str, question: Question) -> frozenset[str]:
    return terms_of(text).all - question.terms


def _main_clause(sentence: Sentence) -> tuple[int, int] | None:
    """The sentence without what it concedes, denies or adds. None if it only names a mistake."""
    text = sentence.text
    start = found.end() if (found := _CONCESSION.match(text)) else 0
    turn = _TURN.search(text, start)
    if turn and (is_distractor(text[start : turn.start()]) or _denies(text[start : turn.start()])):
        start = turn.end()
    if found := _PREAMBLE.match(text, start):
        start = found.end()
    end = next((t.start() for t in _tails(text, start)), len(text))
    return None if end <= start or is_distractor(text[start:end]) else (start, end)


def _denies(clause: str) -> bool:
    return bool(_NEGATION.search(clause))


def _tails(text: str, start: int) -> Iterator[re.Match[str]]:
    """Where the clause could end. An aside before the verb is no end: "Lee, who ..., won"."""
    for tail in _TAIL.finditer(text, start + 1):
        before = text[start : tail.start()]
        if before.count('"') % 2 == 0 and before.count("(") == before.count(")"):
            yield tail


def _tells(clause: str, question: Question) -> bool:
    """Whether the clause holds something new of the kind that was asked for."""
    if clause.endswith(("?", "？", ":")) or _denies(clause):
        return False
    if question.wants in ("number", "time", "person") and clause.isascii():
        return bool(_candidates(clause, 0, len(clause), question))
    return bool(_news(clause, question)) or " or " in question.asked


def _candidates(text: str, start: int, end: int, question: Question) -> list[tuple[int, int]]:
    if question.wants == "number":
        found = quantities(text, start, end)
        dates = [date.span() for date in _TIME.finditer(text, start, end)]
        found = [f for f in found if not any(a <= f[0] < b for a, b in dates)] or found
    else:
        pattern = _TIME if question.wants == "time" else _NAME
        found = [each.span() for each in pattern.finditer(text, start, end)]
    return [(a, b) for a, b in found if _news(text[a:b], question)]


def _fact(text: str, start: int, end: int, question: Question) -> tuple[int, int] | None:
    """The one new date, number or name, where that is what was asked for."""
    found = _candidates(text, start, end, question)
    if question.wants in ("number", "time"):
        outside = [f for f in found if text.count("(", 0, f[0]) == text.count(")", 0, f[0])]
        if len(outside) != 1 or _SIGNS.search(text[start:end].rstrip("!")):
            return None
        first, last = widened(text, outside[0], outside)
        # "2 tablets twice a day" says more than "2", unless the question said it first.
        counted = _COUNTED.match(text, last, end) if question.wants == "number" else None
        return first, counted.end() if counted and _news(counted[0], question) else last
    if question.wants == "person":
        found = [each for each in found if not _IN_PHRASE.search(text, start, each[0])]
        found = [(a, b) for a, b in found if text[a - 1 : a] not in ('"', "“")]
        if any(text.endswith(("'s", "’s"), *each) for each in found):
            return None
        return found[0] if len(found) == 1 and " " in text[slice(*found[0])] else None
    return None
