"""What the words of two short answers tell of whether they are the same, with no model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from samesay._evidence.names import fits_initials, same_name
from samesay._lazy import lazy, regex
from samesay._reading import detect_language
from samesay._reading.final.facts import STANCE
from samesay._reading.final.question import Question
from samesay._reading.negation import is_english_negation, negations
from samesay._reading.words import Word, WordsOf, tokens
from samesay._values import Value, compare, compare_answers, read_values

_VALUE_WEIGHT = 3.0
# Values are compared each with each. A short answer has a few.
_MOST_VALUES = 40
_SAYS_NO = regex(r"\W*(?:nope|false|incorrect|nein|いいえ)", re.IGNORECASE)
_OFFERS_CHOICE = regex(r"\b(?:or|vs|versus|choose|classify|options?|select)\b|\bB[).:]", re.I)
# Spacing and LaTeX's decoration. A space between two words or digits does mean something.
_LAYOUT = regex(r"(?<!\w)\s|\s(?!\w)|\$(?![\d.,]+$)|\\[,!]|\\(?:left|right)\b|\.$")
# What is neither a word nor the punctuation of prose: operators, LaTeX and emoji.
_SYMBOL = regex(
    r"\\[A-Za-z]+|[=^+*<>|~\[\]%#@$_\u2190-\u2bff\U0001f000-\U0001faff¬±×÷€£¥]"
    r"|(?<![^\W\d_]{2})(?<![ \d])[-/](?![^\W\d_]{2})|(?<=\b\w) [-/] |(?<=\b\w)['!](?!\w)"
)
_LONGEST_FORMULA = 60
# Function words, which are no terms, but which say who does what, or how surely.
_RELATIONS = frozenset(
    "from to by into than or until since may might must should some each only".split()  # noqa: SIM905
)
_UNSURE = regex(
    r"\b(?:depends?|maybe|perhaps|possibly|unclear|unknown|sometimes|may|might)\b", re.IGNORECASE
)
_NEGATING_PREFIX = regex(r"(?:un|non|dis|anti|in(?!flamm|valu)|i(?=ll|rr|mm|mp).)(?=\w{4})")
_TURN = regex(
    r"\b(?:but|although|though|than|instead|or|wrong|false|except|before|after|near|outside|of)\b|['’]s"
)
_UNSPACED = regex("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


@dataclass(frozen=True)
class Likeness:
    """`overlap` is in words and `meaning` in sense. `is_plain` if no model could tell more."""

    overlap: float
    meaning: float
    is_plain: bool


SAME, DIFFERENT = Likeness(1.0, 1.0, True), Likeness(0.0, 0.0, True)


@dataclass(frozen=True)
class _Text:
    """`words` are those that are neither part of a value nor a negation."""

    text: str
    question: str
    words_of: WordsOf

    @lazy
    def values(self) -> Sequence[Value]:
        return read_values(self.text, prompt=self.question)[:_MOST_VALUES]

    @lazy
    def negations(self) -> list[tuple[int, int]]:
        return negations(self.text)

    @lazy
    def _rest(self) -> str:
        if not self.negations and not self.values:
            return self.text
        letters = list(self.text)
        for start, end in [*self.negations, *((v.start, v.end) for v in self.values)]:
            letters[start:end] = " " * (end - start)
        return "".join(letters)

    @lazy
    def words(self) -> list[Word]:
        return [word for word in self.words_of(self._rest) if word.kind != "negation"]

    @lazy
    def parts(self) -> list[Word | Value]:
        parts: list[Word | Value] = [*self.words, *self.values]
        return sorted(parts, key=lambda part: part.start) if self.values else parts

    @lazy
    def order(self) -> list[str]:
        return [*dict.fromkeys([part.term for part in self.parts])]

    @lazy
    def terms(self) -> frozenset[str]:
        return frozenset(self.order)

    @lazy
    def names(self) -> frozenset[str]:
        return frozenset(word.term for word in self.words if self.text[word.start].isupper())

    @lazy
    def specifics(self) -> frozenset[str]:
        return self.names | {value.term for value in self.values}

    @lazy
    def spellings(self) -> frozenset[str]:
        return frozenset(self.text[word.start : word.end].lower() for word in self.words)

    @lazy
    def opposites(self) -> list[tuple[str, str]]:
        """Each word that may have a negating prefix, and what is left of it without."""
        found = ((word, _NEGATING_PREFIX.match(word)) for word in self.spellings)
        return [(word, word[prefix.end() :]) for word, prefix in found if prefix]

    @lazy
    def symbols(self) -> list[str]:
        found = _SYMBOL.findall(self._rest) if len(self.text) <= _LONGEST_FORMULA else []
        return [symbol.strip() for symbol in found]

    @lazy
    def relations(self) -> list[str]:
        return [token for token in tokens(self._rest) if token in _RELATIONS]


class Wording:
    """Compares answers to one question."""

    def __init__(self, question: str, words_of: WordsOf) -> None:
        self._question = question
        self._read = cache(lambda text: _Text(text, question, words_of))
        self._asked = self._read(question)
        # A row has many more pairs than answers, so whatever concerns one answer is kept.
        self._is_value = cache(lambda text: bool(compare_answers(text, text, prompt=question)))
        self.stance, self.gist = cache(self._stance), cache(self._gist)
        self.is_english = cache(self._is_english)

    @lazy
    def wants(self) -> str:
        return Question(self._question).wants

    @lazy
    def asks_yes_or_no(self) -> bool:
        return self.wants == "stance"

    @lazy
    def _offers_choice(self) -> bool:
        return bool(_OFFERS_CHOICE.search(self._question))

    def gives_only_values(self, text: str) -> bool:
        own = self._read(text)
        added = own.terms - self._asked.terms
        return bool(added) and added <= {value.term for value in own.values}

    def compare(self, first: str, second: str) -> Likeness:
        if first == second:
            return SAME
        verdict = None
        if self._is_value(first) and self._is_value(second):
            verdict = compare_answers(first, second, prompt=self._question)
        if verdict == "same" or (verdict is None and _bare(first) == _bare(second)):
            return SAME
        if verdict:
            return DIFFERENT
        one, two = self._read(first), self._read(second)
        stances = self.stance(first), self.stance(second)
        # To another kind of question, what follows the "No," is the answer.
        goes_on = not self.asks_yes_or_no and min(len(one.terms), len(two.terms)) > 1
        if None not in stances and not (goes_on and stances[0] == stances[1]):
            return SAME if stances[0] == stances[1] else DIFFERENT
        likeness = self._by_terms(one, two)
        if self.asks_yes_or_no and not likeness.is_plain:
            leanings = self._leaning(one), self._leaning(two)
            if None not in leanings:
                return Likeness(likeness.overlap, float(leanings[0] == leanings[1]), False)
        return likeness

    def _is_english(self, text: str) -> bool:
        """A few words seldom show their language, so the question and any negation count too."""
        if (
            detect_language(text) != "en"
            or detect_language(f"{self._question[-200:]} {text}") != "en"
        ):
            return False
        said = (text[start:end] for start, end in self._read(text).negations)
        return all(word.istitle() or is_english_negation(word) for word in said)

    def _stance(self, text: str) -> bool | None:
        """Yes or no, if the answer says so, or only repeats the question as a statement."""
        if found := STANCE.match(text):
            word = found["stance"]
            return not (negations(word) or _SAYS_NO.match(word))
        own, asked = self._read(text), self._asked
        if not self.asks_yes_or_no or asked.negations or _UNSURE.search(text):
            return None
        order = [word.term for word in own.words]
        in_order = _in_order(order, [word.term for word in asked.words])
        is_whole = not own.terms or len(own.terms) > len(asked.terms) / 2
        if own.terms <= asked.terms and in_order and is_whole and len(own.negations) < 2:
            return not own.negations if own.terms or text.count(" ") in (1, 2, 3) else None
        return None

    def _leaning(self, own: _Text) -> bool | None:
        """A guess at yes or no: the question's words are repeated, with or without a negation."""
        if (stance := self.stance(own.text)) is not None or _UNSURE.search(own.text):
            return stance
        asked = self._asked.terms
        repeated = len(own.terms & asked) / max(len(asked), 1)
        return False if own.negations and repeated else True if repeated == 1 else None

    def _by_terms(self, one: _Text, two: _Text) -> Likeness:
        orders, values, clash = self._aligned(one, two)
        everything = [frozenset(order) for order in orders]
        own, said, is_echo = self._own_terms(everything[0], everything[1], one.names | two.names)

        def size(terms: frozenset[str]) -> float:
            return len(terms) + (_VALUE_WEIGHT - 1) * len(terms & values)

        overlap = size(own & said) / max(size(own | said), 1)
        is_alike = everything[0] <= everything[1] or everything[1] <= everything[0]
        if clash or (one.symbols != two.symbols and _is_formula(one, two, is_alike)):
            return Likeness(overlap, 0.0, True)
        if self._is_negated(one, is_echo) != self._is_negated(two, is_echo):
            return Likeness(0.0, 0.0, everything[0] == everything[1] != frozenset())
        if _is_opposite(one, two):
            return Likeness(0.0, 0.0, len(everything[0] ^ everything[1]) == 2)
        named = one.names & two.names & self._asked.names
        keeps_roles = _in_order([t for t in orders[0] if t in named], orders[1])
        names = self.gist(one.text), self.gist(two.text)
        if not is_echo and keeps_roles and (verdict := same_name(*names)) is not None:
            return Likeness(overlap, float(verdict), True)
        if not own or not said:
            return Likeness(0.0, 0.0, False)
        in_order = keeps_roles and _in_order([t for t in orders[0] if t in own], orders[1])
        if own == said and in_order:
            is_plain = len(own) < 2 or one.relations == two.relations
            return Likeness(1.0, 1.0, is_plain and not (is_echo and everything[0] != everything[1]))
        is_contained = own <= said or said <= own
        if not (self.is_english(one.text) and self.is_english(two.text)):
            return Likeness(overlap, float(self._holds(one, two, is_contained, in_order)), False)
        if is_contained:
            is_plain = (
                in_order and not is_echo and _only_fills_out(one, two, own & said, own ^ said)
            )
            is_swapped = own == said or not keeps_roles
            return Likeness(overlap, 1.0 if in_order else 0.0 if is_swapped else 0.5, is_plain)
        # One changed word can change it all, so shared words alone are no agreement.
        return Likeness(overlap, float(not is_echo and fits_initials(*names)), False)

    def _aligned(self, one: _Text, two: _Text) -> tuple[list[list[str]], frozenset[str], bool]:
        """Each answer's terms in order, with equal values as one term; those terms that are
        values; and whether each answer has a value that the other disputes.
        """
        if not (one.values and two.values):
            values = frozenset([value.term for value in one.values or two.values])
            return [one.order, two.order], values, False
        verdicts = {(a, b): compare(a, b) for a in one.values for b in two.values}
        equal = sorted((a.term, b.term) for (a, b), it in verdicts.items() if it == "same")
        renamed: dict[str, str] = {}
        for a, b in equal:
            renamed[a] = renamed[b] = renamed.get(a) or renamed.get(b) or min(a, b)
        asked = self._asked.terms
        disputed = [
            (a, b)
            for (a, b), verdict in verdicts.items()
            if a.term not in renamed and b.term not in renamed
            if verdict == "different" or (verdict is None and _differ_in_unit(a, b))
        ]
        # A figure that one answer repeats from the question is no rival to the other's own.
        clash = any(
            (a.term in asked) == (b.term in asked)
            or (one if a.term in asked else two).terms <= asked
            for a, b in disputed
        )
        orders = [
            [*dict.fromkeys(renamed.get(part.term, part.term) for part in side.parts)]
            for side in (one, two)
        ]
        values = frozenset(renamed.get(v.term, v.term) for v in (*one.values, *two.values))
        return orders, values, clash

    def _own_terms(
        self, one: frozenset[str], two: frozenset[str], names: frozenset[str]
    ) -> tuple[frozenset[str], frozenset[str], bool]:
        """The question's words are the answer when it offers a choice, or there are no others."""
        asked = self._asked.terms
        options = asked if self._offers_choice else asked & names & self._asked.names
        if one <= asked or two <= asked or (one & options - two and two & options - one):
            return one, two, True
        return one - asked, two - asked, False

    def _is_negated(self, own: _Text, is_echo: bool) -> bool:
        """A negation that is quoted from the question, as in a title, does not count."""
        if is_echo or self.asks_yes_or_no or not own.negations:
            return bool(own.negations)
        text, question = own.text.casefold(), self._question.casefold()
        quotes = (text[start : end + 5] for start, end in own.negations)
        return any(quote not in question for quote in quotes)

    def _gist(self, text: str) -> str:
        """The answer without the words that it takes from the question at either end."""
        own = self._read(text)
        parts = own.parts
        new = [part for part in parts if part.term not in self._asked.terms]
        if not new or (len(new) == len(parts) and own.text.count(" ") <= len(parts)):
            return own.text
        return own.text[min(part.start for part in new) : max(part.end for part in new)]

    def _holds(self, one: _Text, two: _Text, is_contained: bool, in_order: bool) -> bool:
        """Whether one is a bare answer that the other states. For text that is not English.

        Of two sentences, the word that one adds could be a negation that we do not know.
        """
        short, long = sorted((one, two), key=lambda side: (len(side.text), side.text))
        if self.asks_yes_or_no or 2 * len(short.terms & self._asked.terms) > len(self._asked.terms):
            return False
        if _UNSPACED.search(short.text):
            return short.text.rstrip("。.!！") in long.text
        is_bare = len(short.terms) < 3 or len(long.terms) - len(short.terms) > 2
        return is_contained and in_order and is_bare


def _in_order(first: Sequence[str], second: Sequence[str]) -> bool:
    """Order tells "A beat B" from "B beat A"."""
    if len(first) < 2:
        return True
    shared = set(first) & set(second)
    one, two = ([t for t in dict.fromkeys(side) if t in shared] for side in (first, second))
    return one == two


def _is_opposite(one: _Text, two: _Text) -> bool:
    """Whether a word of one is a word of the other with a prefix that negates it."""
    return any(
        word not in other.spellings and stem in other.spellings - own.spellings
        for own, other in ((one, two), (two, one))
        for word, stem in own.opposites
    )


def _only_fills_out(one: _Text, two: _Text, shared: frozenset[str], added: frozenset[str]) -> bool:
    """Whether both give a name or a value, and the longer adds neither, nor any turn of thought."""
    if any(side.negations or _TURN.search(side.text) for side in (one, two)):
        return False
    return all(side.specifics & shared and not side.specifics & added for side in (one, two))


def _differ_in_unit(a: Value, b: Value) -> bool:
    """As 5 kg and 5 km do, which otherwise have nothing to do with each other."""
    return a.kind != b.kind and len(a.parts) == 1 and a.parts == b.parts


def _is_formula(one: _Text, two: _Text, is_alike: bool) -> bool:
    """No model here can do algebra, so in what could not be parsed any other symbol counts."""
    is_wordless = all(word.end - word.start < 4 for word in (*one.words, *two.words))
    return bool(one.symbols and two.symbols) or is_wordless or (is_alike and one.terms == two.terms)


@lru_cache(maxsize=256)
def _bare(text: str) -> str:
    return _LAYOUT.sub("", text.casefold())
