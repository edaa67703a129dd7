"""What a prompt asks for: one of its options, one fact, the result of a problem, or an essay."""

import re
from dataclasses import dataclass
from typing import Literal

from samesay._lazy import lazy
from samesay._reading.chatter import any_of
from samesay._reading.final.options import Option, find_options
from samesay._reading.words import terms_of

# "open" asks for more than one fact. "unknown" gives no sign either way.
Wants = Literal["number", "time", "person", "place", "thing", "stance", "open", "unknown"]

_TURN = re.compile(r"^(?:q|question|problem|问题)(?: \d+)?[:：]", re.MULTILINE | re.IGNORECASE)
_SENTENCE = re.compile(r"(?:[^.?!？。！\n]|[.!](?=\S)|(?<=\b[A-Z])\.|(?<=\b[DMS][rt])\.)++[?？]?")
_LEAD = r"(?:(?:please|now|then|also|and|so|briefly|hi|hey|ok|(?:can|could|would) you),? )*+"
_ESSAY = re.compile(
    rf"{_LEAD}(?:explain|describe|discuss|compare|summari[sz]e|write|list|outline|plan|recap|draft"
    r"|analy[sz]e|prove|design|create|generate|suggest|recommend|elaborate|introduce|implement"
    r"|translate|rewrite|review|tell me (?:about|more|some|a |how (?!many|much)|why)"
    r"|(?:give|provide)(?: me)?(?: with)? (?:an? |some |\d))"
)
# Asking to see the working, or for a format, does not ask for more than the answer.
_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:(?:your|the|final|short|brief|concise|direct|word) (?:\w+ )?(?:answer|reasoning|work"
    r"|working|steps|choice|result)|step[ -]by[ -]step|as an? (?:common |decimal|fraction))"
    r"|^(?:briefly )?explain(?: briefly| why)?$"
)
_SECOND_QUESTION = re.compile(r"(?:,| and) (?:and )?(?:why|how|what|(?<=and )wh(?:en|o|ere))\b")
_DISCURSIVE = any_of(
    r"(?:\W*\w+,? )?(?:why|how come|what if|what (?:happen|cause|make)\w*)\b",
    r"(?:.*, )?how (?!many|much|long|far|old|tall|high|deep|big|large|wide|heavy|fast|often|hot)",
    r"(?:.*, )?(?:wh\w+|how \w+)(?: [\w-]+){0,3}? (?:should|can|could|do|must|shall|am) (?:i|we)\b",
    r".*\b(?:differences?|pros and cons|advantages|(?:is|are|'s) (?:the )?(?:better|best)"
    r"(?![ -]s))\b",
    r"what(?:'s| is| was) (?:the )?(?:\w+ )?(?:way|meaning|purpose|story|history|role|plot|impact"
    r"|significance|importance|effect|theory|concept|idea|process|relationship|point|reason)\b",
    r"what (?:are|were)\b|what (?:do|does|did) .* (?:do|mean)\W*$|what .* (?:about|like)\W*$",
    r".*(?:为什么|为何|如何|怎么|怎样|介绍|解释|区别|哪些|什么是|なぜ|について)",
    r"\W*(?:warum|wieso|pourquoi|comment|por ?qu[eéê]|cómo|perché|почему|как)\b",
    r".*\b(?:muss|soll(?:te)?|dois|faut|debo|debe|devo|deve)\b",
)
_MEASURE = (
    r"(?:number|percent\w*|fraction|probability|value|sum|total|product|average|area|perimeter"
    r"|volume|length|height|distance|speed|cost|price|population|age|weight|mass|temperature"
    r"|amount|remainder|ratio|rate|profit|point)"
)
_KINDS: tuple[tuple[Wants, re.Pattern[str]], ...] = (
    (
        "stance",
        re.compile(
            r"^(?:[^,]{1,80}, )?(?:is|are|was|were|do|does|did|can|could|has|have|had|will|would"
            r"|should|must|may|am)(?:n't)? (?!you (?:tell|name|say|remind))(?!.* or (?!not?\b))"
            r"|\b(?:true or false|yes or no)\b|吗\W*$|是否|([是能会有可对])[不没]\1|^est-ce"
        ),
    ),
    (
        "time",
        re.compile(
            r"(?:^|, |me |know )when(?:'s)? (?!.*, (?:wh|how))|\b(?:what|which) (?:year|date|day"
            r"|month|century|decade|time)\b|\bwhen\W*$|什么时候|何时|哪一?[年天]|いつ"
            r"|^\W*(?:wann|quand|cuándo|quando|когда)\b"
        ),
    ),
    (
        "number",
        re.compile(
            r"\bhow (?:many|much|long|far|old|tall|high|deep|big|large|wide|heavy|fast|often|hot)\b"
            r"|\bwhat(?:'s| is| was| will be)? (?:(?:the|its|his|her|their|\w+'s) "
            r"(?:\w+ ){0,2})?"
            rf"{_MEASURE}\b|\bwhat(?:'s| is) [-$\d(\\]|^{_LEAD}(?:calculate|compute|solve|evaluate"
            r"|simplify|convert|find|determine)\b|多[少久长高远大]|几|\b(?:wie ?viel|combien|cuánt"
            r"|quant[oia]s?\b|сколько)"
        ),
    ),
    ("person", re.compile(r"(?:^|, |me |know |but )who(?:m|se|'s)?\b|\bwhom?\W*$|[谁誰]")),
    ("place", re.compile(r"(?:^|, |me |know )where\b|\bwhere\W*$|哪[里儿]|どこ")),
    (
        "thing",
        re.compile(
            r"\b(?:which|what)\b|^name (?:the|this|an?)\b|\b(?:of|the|by|is|was|as|in|called)$"
            r"|什么|哪|何|\b(?:wer|wo|welche\w?|was ist|qui|où|quel(?:le)?|quién|dónde|cuál|qué"
            r"|chi|dove|quale?|quem|onde|кто|где|как(?:ой|ая|ое))\b"
        ),
    ),
)
# "Who was Ann Lee?" and "What is a tariff?" name their subject, and ask for all about it.
_DEFINITION = re.compile(
    r"(?:who|what)(?:'s| is| was| were| are) (?!.*(?:'s |s' |\d|\b(?:of|in|on|for|to|at|by|from"
    r"|with"
    r"|called|named|known|that|who|first|last|most|\w{3,}est|\w{3,}ed)\b))"
)
_NAMES_SUBJECT = re.compile(
    r"[Ww]h(?:o|at)(?:'s| is| was| were) (?:[A-Z]\S*+ ?|(?:of|the|de|da|v[ao]n) (?=[A-Z])){1,6}\W*$"
)
_PARTS = re.compile(r"(?<!\S)\(?a[.)]\.?\s.{5,600}?\s\(?b[.)]\.?\s", re.DOTALL)
_PROMPT_END = 1500


@dataclass(frozen=True)
class Question:
    """`prompt` is the user's last message, and `given` a row's own `question`.

    Nothing is worked out until an answer needs it.
    """

    prompt: str
    given: str = ""

    @lazy
    def _parts(self) -> tuple[str, tuple[Option, ...]]:
        """After worked examples, only the last turn counts."""
        turns = [turn.end() for turn in _TURN.finditer(self.prompt)]
        text, options = find_options(self.prompt[turns[-1] if turns else 0 :])
        if self.given in ("", self.prompt):
            return text, options
        text, own = find_options(self.given)
        return text, own or options

    @property
    def options(self) -> tuple[Option, ...]:
        return self._parts[1]

    @lazy
    def text(self) -> str:
        return self._parts[0][-_PROMPT_END:].replace("’", "'")

    @lazy
    def terms(self) -> frozenset[str]:
        return terms_of(self.text).all

    def has_value(self, text: str) -> bool:
        """Whether the question itself gave the numbers in the text."""
        values = terms_of(text).values
        return bool(values) and values <= self.terms

    @lazy
    def _sentences(self) -> list[str]:
        return [found for each in _SENTENCE.findall(self.text) if (found := each.strip(" *\"'"))]

    @lazy
    def asked(self) -> str:
        """The sentence that asks, in lower case."""
        sentences = [sentence.lower() for sentence in self._sentences]
        asking = [each for each in sentences if each.endswith(("?", "？"))]
        asking = asking or [s for s in sentences if _kind(s) and not _ABOUT_THE_ANSWER.search(s)]
        return asking[-1] if asking else ""

    @lazy
    def has_parts(self) -> bool:
        """Whether it is several tasks, lettered (a) and (b), each with an answer of its own."""
        return not self.options and bool(_PARTS.search(self.text))

    @lazy
    def wants_essay(self) -> bool:
        lowered = (sentence.lower() for sentence in self._sentences)
        return any(_ESSAY.match(each) and not _ABOUT_THE_ANSWER.search(each) for each in lowered)

    @lazy
    def wants(self) -> Wants:
        asked = self.asked
        several = sum(each.endswith(("?", "？")) for each in self._sentences) > 1
        first = _FIRST_WH.search(asked)
        several = several or bool(first and _SECOND_QUESTION.search(asked, first.end()))
        if self.wants_essay or several or _DISCURSIVE.match(asked):
            return "open"
        kind = _kind(asked)
        if kind in ("person", "thing") and (
            _DEFINITION.match(asked) or any(map(_NAMES_SUBJECT.match, self._sentences[-1:]))
        ):
            return "open"
        return kind or "unknown"


_FIRST_WH = re.compile(
    r"^(?:is|are|can|do|does|should)\b|\b(?:wh(?:o|at|ich|ere)|how)\b|^when \w+[sd] "
)


def _kind(sentence: str) -> Wants | None:
    return next((kind for kind, pattern in _KINDS if pattern.search(sentence)), None)
