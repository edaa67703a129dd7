"""One sentence of a reply, and the stretches of it that could be an answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from samesay._lazy import lazy, regex
from samesay._reading.final.question import Question
from samesay._reading.inline import Plain, plain_text, without_emoji
from samesay._reading.spans import Span
from samesay._values import Value, read_values

Range = tuple[int, int]

CONCLUDES = regex(
    r"\W*(?:so|therefore|thus|hence|in (?:total|all|conclusion|summary|short)|overall|finally"
    r"|altogether|consequently|that (?:means|makes|leaves)|this (?:means|gives|leaves)"
    r"|donc|por lo tanto|portanto|quindi|daher|итак)\b[,:]? ?|\W*(?:所以|因此|综上(?:所述)?)[，,]?",
    re.IGNORECASE,
)
NEGATION = regex(r"^Not |\b(?:not|never|no|neither)\b(?! only|\. ?\d)|n['’]t\b|[不没]")
_BOLD = regex(r"\*\*([^*\n]{1,120})\*\*")
_QUOTED = regex(r"""['"“‘「]#*+ *+([^'"“”‘’「」]*[^'"“”‘’「」.])\.?['"”’」]""")
_QUALIFIER = regex(
    r"(?:\b(?i:(?:more|less|fewer|later|earlier|greater) than|at (?:least|most)|up to|over|under"
    r"|above|below|before|after|until|since|about|around|approximately|roughly|nearly|almost"
    r"|every|half|early|late|the (?:end|start|middle) of)(?: the| an?)? |mid-"
    r"|(?:\b[a-z] ?)?(?:[<>≤≥≠±~]=?|\\(?:[lg]eq?|neq?|pm)) ?)$"
)
_JOINED = regex(r"\)?(?:,? (?:and|or|to|out of|by|[x×:]) |, ?)\(?")
_TYPESET_UNIT = regex(r" ?(?:\\[, ] ?)?\\(?:text|mathrm)\{[^{}]{1,24}\}(?:\^\d)?")
_TEXT_COMMAND = regex(r"\\(?:text|textbf|mathrm|mathbf|mbox)\s*\{([^{}]*)\}")
_SPACING = regex(r"\\[,;: ]|(?<=\d)~")
_TYPESET = {"{,}": ",", "\\!": "", "\\$": "$", "\\%": "%", "dfrac": "frac", "tfrac": "frac"}
_MERE_WORDS = ("one", "first", "second", "third", "once")
_STOPS = " ,;:.。！，"
_LONGEST_SENTENCE = 1000


@dataclass(frozen=True)
class Sentence:
    """It knows where each character of its plain `text` stands in the `source`."""

    source: str
    start: int
    end: int

    @lazy
    def plain(self) -> Plain:
        end = min(self.end, self.start + _LONGEST_SENTENCE)
        return without_emoji(plain_text(self.source, self.start, end))

    @property
    def text(self) -> str:
        return self.plain.text

    @property
    def whole(self) -> Span:
        return self.part(0, len(self.text))

    def part(self, start: int, end: int) -> Span:
        said = self.text[start:end]
        # After a figure, "!" is a factorial.
        bare = said.rstrip(_STOPS if said[-2:-1].isdigit() else _STOPS + "!")
        if not bare.strip(" #"):
            return Span(self.text, self.start, self.end)
        start, end = start + len(bare) - len(bare.lstrip(" #")), start + len(bare)
        if quoted := _QUOTED.fullmatch(self.text, start, end):
            start, end = quoted.span(1)
        text = readable(self.text[start:end].replace("**", "")) or bare
        return Span(text, self.plain.starts[start], self.plain.ends[end - 1])

    def values(self, start: int = 0, end: int | None = None) -> list[Value]:
        """Any other value outranks "one" and "first", which are seldom meant as numbers."""
        end = len(self.text) if end is None else end
        found = [value for value in self._values if start <= value.start < end]
        return [v for v in found if self.text[v.start : v.end].lower() not in _MERE_WORDS] or found

    @lazy
    def _values(self) -> tuple[Value, ...]:
        return read_values(self.text)

    def around(self, value: Value, others: Sequence[Value]) -> Range:
        """A value with what changes its meaning: "at least 5", "2 or 3", "(2, 3)"."""
        text, start, end = self.text, value.start, value.end
        for other in others:
            end = other.end if _JOINED.fullmatch(text, end, other.start) else end
        for other in reversed(others):
            start = other.start if _JOINED.fullmatch(text, other.end, start) else start
        if text.endswith(("(", "[", "{"), 0, start) and text.startswith((")", "]", "}"), end):
            return (start, end) if end - start == value.end - value.start else (start - 1, end + 1)
        qualifier = _QUALIFIER.search(text, max(start - 24, 0), start)
        unit = _TYPESET_UNIT.match(text, end)
        return qualifier.start() if qualifier else start, unit.end() if unit else end

    def bold(self, question: Question, start: int = 0, end: int | None = None) -> Span | None:
        """The one stretch of bold type that is news, and neither a label nor denied."""
        first = self.plain.starts[start] if start else self.start
        last = self.plain.ends[end - 1] if end else self.end
        found: list[Sentence] = []
        for bold in _BOLD.finditer(self.source, first, last):
            inside = Sentence(self.source, *bold.span(1))
            is_label = bold[1].endswith(":") or self.source.startswith(":", bold.end())
            is_denied = NEGATION.search(self.source, max(first, bold.start() - 12), bold.start())
            if inside.text.strip() and not is_label and not is_denied:
                found.append(inside)
        new = [each for each in found if question.news(each.text)]
        if question.wants in ("number", "time"):
            is_bare = question.wants == "time" or not self.values()
            new = [each for each in new if each.values()] or (new if is_bare else [])
            found = new or [each for each in found if each.values()]
        else:
            found = new or (found if question.offers_either else [])
        return found[0].whole if len(found) == 1 else None


def readable(formula: str) -> str:
    """Without the LaTeX that only sets type."""
    if "\\" not in formula and "{" not in formula:
        return formula.strip()
    rows = [_SPACING.sub(" ", _TEXT_COMMAND.sub(r" \1 ", row)) for row in formula.split("\\\\")]
    text = "\\\\".join(rows)
    for written, meant in _TYPESET.items():
        text = text.replace(written, meant)
    return " ".join(text.split())
