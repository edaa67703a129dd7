"""What a prompt asks for: one of its options, one fact, the result of a problem, or an essay."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from samesay._lazy import lazy, regex
from samesay._reading.chatter import any_of
from samesay._reading.final.options import Option, find_options
from samesay._reading.grammar import ASKING_VERBS
from samesay._reading.words import terms_of
from samesay._values import Value, read_values

# "open" asks for more than one fact. "unknown" gives no sign either way.
Wants = Literal["number", "time", "person", "place", "thing", "stance", "open", "unknown"]

_TURN = regex(r"^(?:q|question|problem|问题)(?: \d+)?[:：]", re.MULTILINE | re.IGNORECASE)
# A question mark inside quotes belongs to a title or to someone's words.
_SENTENCE = regex(
    r"(?:[^.?!？。！\n]|[.!](?=\S)|(?<=\b[A-Z])\.|(?<=\b[DMS][rt])\.|\.(?= [a-z])(?<=\.[a-z]\.)"
    r"|\?(?=['\"”]+[^'\"”]))++[?？]?"
)
_ONLY_POLITE = regex(r"(?:(?:can|could) you help(?: me)?|any ideas?|do you know|right)\?", re.I)
_LEAD = r"(?:(?:please|now|then|also|and|so|briefly|hi|hey|ok|(?:can|could|would) you),? )*+"
_ESSAY = regex(
    rf"{_LEAD}(?:explain|describe|discuss|compare|summari[sz]e|write|list|outline|plan|recap|draft"
    r"|analy[sz]e|design|create|generate|suggest|recommend|elaborate|introduce|implement"
    r"|translate|rewrite|show me how|(?:.*, )?prove|review|tell me (?:about|more|some|a |how "
    r"(?!many|much)|why)|(?:give|provide)(?: me)?(?: with)? (?:an? |some |\d"
    r"|the (?:\w+ )?\w+[^su ]s ))"
)
# Asking to see the working, or for a format, does not ask for more than the answer.
_ABOUT_THE_ANSWER = regex(
    r"\b(?:(?:your|the|final|short|brief|concise|direct|word) (?:\w+ )?(?:answer|reasoning|work"
    r"|working|steps|choice|result)|step[ -]by[ -]step|as an? (?:common |decimal|fraction))"
    r"|^(?:briefly )?explain(?: briefly| why)?$"
)
_AUXILIARY = f"(?:{ASKING_VERBS})"
_SECOND_QUESTION = regex(
    r"(?:,| and) (?:and )?(?:why|how|what|(?<=and )wh(?:en|o|ere))\b"
    rf"|\band {_AUXILIARY} (?:i|we|you|he|she|it|they|there)\b"
)
_HOW_MUCH = r"(?:many|much|long|far|old|tall|high|deep|big|large|wide|heavy|fast|often|hot)"
_DISCURSIVE = any_of(
    r"(?:\W*\w+,? )?(?:why|how come|what if|what (?:happen|cause|make)\w*)\b",
    rf"(?:.*, )?how (?!{_HOW_MUCH})",
    r"(?:.*[,:] )?(?:wh\w+|how \w+)(?: [\w-]+){0,3}? should (?:i|we)\b",
    r".*(?:为什么|为何|如何|怎么|怎样|介绍|解释|区别|哪些|什么是|なぜ|について)",
    r"\W*(?:warum|wieso|pourquoi|comment|por ?qu[eéê]|cómo|perché|почему|как)\b",
)
# Too broad for one fact, though a sum may be put in these words.
_BROAD = any_of(
    r".*\b(?:differences?|pros and cons|advantages|(?:is|are|'s) (?:the )?(?:better|best)"
    r"(?![ -]s))\b",
    r"what(?:'s| is| was) (?:the )?(?:\w+ )?(?:way|meaning|purpose|story|history|role|plot|impact"
    r"|significance|importance|effect|theory|concept|idea|process|relationship|(?<=the )point"
    r"|reason)\b",
    r"what (?:are|were)\b|what (?:do|does|did) .* (?:(?:do|mean)\W*$|(?:require|cover|involve)\b)"
    r"|what .* (?:about|like)\W*$",
    r".*\b(?:(?:known|famous) for\W*$|what(?:'s| is) new|(?:is|was) (?:\w+ ){1,3}like\b|you "
    r"(?:recommend|suggest))",
    r"(?:wh\w+|how) and (?:wh\w+|how)\b|what (?:\w+ed|do you)\b|(?:is|are) there an?y? "
    r"(?:[\w-]+ ){0,2}(?:way|method)",
    r"(?:which|what) (?!does|series|species)[a-z]+[^aisu' ]s\b(?! (?:an?|the)\b)",
)
_ADVICE = any_of(
    r"(?:.*, )?(?:wh\w+|how \w+)(?: [\w-]+){0,3}? (?:can|could|do|must|shall|am) (?:i|we)\b",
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
        regex(
            rf"^(?:[^,]{{1,80}}, )?(?:{_AUXILIARY}|am)(?:n't)? (?!you (?:tell|name|say|remind))"
            r"(?!.* or (?!not?\b))"
            r"|\b(?:true or false|yes or no)\b|吗\W*$|是否|([是能会有可对])[不没]\1|^est-ce"
        ),
    ),
    (
        "time",
        regex(
            r"(?:^|, |me |know )when(?:'s)? (?!.*, (?:wh|how))|\b(?:what|which) (?:year|date|day"
            r"|month|century|decade|time)\b|\bwhen\W*$|什么时候|何时|哪一?[年天]|いつ"
            r"|^\W*(?:wann|quand|cuándo|quando|когда)\b"
        ),
    ),
    (
        "number",
        regex(
            rf"\bhow {_HOW_MUCH}\b"
            r"|\bwhat(?:'s| is| was| will be)? (?:(?:the|its|his|her|their|\w+'s) "
            r"(?:\w+ ){0,2})?"
            rf"{_MEASURE}\b|\bwhat(?:'s"
            rf"| is) [-$\d(\\]|^{_LEAD}(?:calculate|compute|solve|evaluate|round"
            r"|simplify|convert|find|determine|differentiate|integrate|expand|factori?[sz]?e?"
            r"|count)\b|多[少久长高远大]|几"
            r"|\b(?:wie ?(?:viel|lang|schnell|hoch|alt|weit)|combien|cuánt"
            r"|quant[oia]s?\b|сколько)"
        ),
    ),
    ("person", regex(r"(?:^|, |me |know |but )who(?:m|se|'s)?\b|\bwhom?\W*$|[谁誰]")),
    ("place", regex(r"(?:^|, |me |know )where\b|\bwhere\W*$|哪[里儿]|どこ")),
    (
        "thing",
        regex(
            rf"\b(?:which|what)\b|^{_LEAD}(?:name|state|identify|(?:tell|give) me) (?:the|this)\b"
            r"|^(?:\w+ ){1,3}of [\w ]{1,30}\?$|\b(?:of|the|by|is|was|as|in|called)$"
            r"|什么|哪|何|\b(?:wer|wo|welche\w?|was ist|qui|où|quel(?:le)?|quién|dónde|cuál|qué"
            r"|chi|dove|quale?|quem|onde|кто|где|как(?:ой|ая|ое))\b"
        ),
    ),
)
# "Who was Ann Lee?" and "What is a tariff?" name their subject, and ask for all about it.
_DEFINITION = regex(
    r"(?:who|what)(?:'s| is| was| were| are) (?:(?!.*(?:'s |s' |\d|\b(?:of|in|on|for|to|at|by|from"
    r"|with|called|named|known|that|who|first|last|most|\w{3,}est|\w{3,}ed|\w{3,}ing)\b))"
    r"|(?<=at is )(?!the )(?:an? )?[a-z-]+(?: [a-z]+)? in [a-z ]+\W*$)"
)
# The same in other languages: one word after an article, or a name without one.
_ARTICLE = r"(?:(?:d(?:er|ie|as)|eine?|l[aeo]s?|el|il|un[aeo]?|uma?|[oa]) |l')"
_FOREIGN_DEFINITION = regex(
    r"\W*(?:w(?:as|er) (?:ist|war|sind)|qui (?:est|était)|qu'est-ce qu[e']|qu(?:é|ién) (?:es|fue)"
    r"|(?:chi|cos'|che cos'|cosa) ?(?:è|era)|(?:quem|o que) (?:é|foi)|(?:кто|что) так\w+) ?"
    rf"(?:{_ARTICLE}|(?!{_ARTICLE})(?:[^\W\d]+ )?)[^\W\d][\w-]*\W*$"
)
_INSTRUCTION = regex(
    r"\b(?:answer|reply|respond|question|concise\w*|brief\w*|assistant|trivia|you)\b"
)
_FORMULA = regex(r"\$[^$]+\$(?!\d)|\\[(\[]")
_MATHEMATICS = regex(
    r"\b(?:calculate|compute|solve|evaluate|simplify|convert|differentiate|integrate|expand"
    r"|factor\w*|probability|perimeter|remainder|derivative|integral|(?:sum|product) of)\b"
)
_SUPPOSES = regex(r"(?:^|\. )(?:if|suppose|given)\b|step[ -]by[ -]step", re.IGNORECASE)
_NAMES_SUBJECT = regex(
    r"[Ww]h(?:o|at)(?:'s| is| was| were) (?:[A-Z]\S*+ ?|(?:of|the|de|da|v[ao]n) (?=[A-Z])){1,6}\W*$"
)
_TASK_OF_PARTS = regex(r"\b(?:Calculate|Find|Compute|Determine)\b[^.?]{0,400}:$")
_PARTS = regex(r"(?<!\S)\(?a[.)]\.?\s.{5,600}?\s\(?b[.)]\.?\s", re.DOTALL)
_FIRST_WH = regex(rf"^(?:when )?{_AUXILIARY}\b|^when's\b|(?:^|, )(?:wh(?:o|at|ich|ere)|how)\b")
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
        """Of the sentence that asks. The answer may well repeat what came before it."""
        return terms_of(self.asked or self.text).all

    def news(self, text: str) -> frozenset[str]:
        """The terms of the text that the question did not give."""
        return self.terms_in(text) - self.terms

    @lazy
    def terms_in(self) -> Callable[[str], frozenset[str]]:
        """Samples repeat each other's words, so each text is stemmed once a row."""
        return cache(lambda text: terms_of(text).all)

    def gives(self, value: Value) -> bool:
        return value.term in self._values

    @lazy
    def asked_values(self) -> frozenset[str]:
        return frozenset(value.term for value in read_values(self.asked))

    @lazy
    def _values(self) -> frozenset[str]:
        return frozenset(value.term for value in read_values(self.text))

    @lazy
    def head(self) -> str:
        """The term for what is wanted: "capital", in "What is the capital of Peru?"."""
        return next(iter(terms_of(self.asked).order), "")

    @lazy
    def offers_either(self) -> bool:
        """Whether the answer may be words of the question itself."""
        return " or " in self.asked or "还是" in self.asked

    @lazy
    def has_premises(self) -> bool:
        """Whether the prompt gives facts to reason from, or asks for reasoning."""
        told = (each.lower() for each in self._sentences if each.lower() != self.asked)
        is_told = any(len(each) > 15 and not _INSTRUCTION.search(each) for each in told)
        return is_told or bool(_SUPPOSES.search(self.text)) or len(self._values) > 2

    @lazy
    def is_mathematics(self) -> bool:
        return bool(_MATHEMATICS.search(self.asked)) and bool(self._values)

    @lazy
    def is_problem(self) -> bool:
        """Whether the prompt gives figures to work with."""
        if self.wants in ("stance", "person", "place") or self._is_discursive:
            return False
        is_task = self.wants in ("number", "time") or bool(_FORMULA.search(self.text))
        return len(self._values) > (not is_task)

    @lazy
    def _sentences(self) -> list[str]:
        found = (each.strip(" *\"'") for each in _SENTENCE.findall(self.text.strip()))
        return [each for each in found if each and not _ONLY_POLITE.fullmatch(each)]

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
        if self.options:
            return bool(_TASK_OF_PARTS.search(self.text.strip())) and "(a)" in self.prompt
        return bool(_PARTS.search(self.text))

    @lazy
    def wants_essay(self) -> bool:
        lowered = (sentence.lower() for sentence in self._sentences)
        return any(_ESSAY.match(each) and not _ABOUT_THE_ANSWER.search(each) for each in lowered)

    @lazy
    def _is_discursive(self) -> bool:
        first = _FIRST_WH.search(self.asked)
        several = sum(each.endswith(("?", "？")) for each in self._sentences) > 1
        several = several or bool(first and _SECOND_QUESTION.search(self.asked, first.end()))
        return self.wants_essay or several or bool(_DISCURSIVE.match(self.asked))

    @lazy
    def wants(self) -> Wants:
        asked = self.asked
        is_advice = _ADVICE.match(asked) and not (self.has_premises and len(self._values) > 1)
        is_broad = _BROAD.match(asked) or _FOREIGN_DEFINITION.match(asked)
        if self._is_discursive or is_broad or is_advice:
            return "open"
        kind = _kind(asked)
        if kind in ("person", "thing") and (
            _DEFINITION.match(asked) or any(map(_NAMES_SUBJECT.match, self._sentences[-1:]))
        ):
            return "open"
        return kind or "unknown"


def _kind(sentence: str) -> Wants | None:
    return next((kind for kind, pattern in _KINDS if pattern.search(sentence)), None)
