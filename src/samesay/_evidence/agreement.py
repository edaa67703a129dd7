"""Whether two short answers mean the same: by rule where one applies, else by the judge."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from samesay._arrays import ENTAILS, Floats
from samesay._evidence.answer_pairs import answer_pair
from samesay._evidence.answers import Answer, Answers
from samesay._evidence.inference import Inference, stop_if
from samesay._evidence.structured import compare_structured
from samesay._evidence.wording import DIFFERENT, SAME, Likeness, Wording
from samesay._options import ENGLISH_NLI, Options
from samesay._results import Group

# Answers that share no word are worth asking the judge about from this cosine up.
_MAYBE_ALIASES = 0.5
# The judge's entailment counts as "different" up to the first, and as "the same" from the second.
_UNDECIDED = (0.3, 0.7)


class Agreement(NamedTuple):
    """For each of the other answers, from 0 to 1. `overlap` is the share of parts in common."""

    meaning: Floats
    overlap: Floats


class Comparer:
    """Compares the answers to one question.

    Each result depends on its own pair of answers alone, so the order of samples cannot matter.
    """

    def __init__(self, question: str, inference: Inference, options: Options) -> None:
        self._question, self._inference, self._gate = question, inference, options.gate
        self._judges_any_language = options.nli not in ENGLISH_NLI
        self._wording = Wording(question, inference.words)

    def agreement(self, anchor: Answer, others: Sequence[Answer]) -> Agreement:
        stop_if(self._inference.cancelled)
        distinct = {_identity(other): other for other in others}
        alike = {key: self._by_rule(anchor, other) for key, other in distinct.items()}
        unsure = {key: _text(distinct[key]) for key, it in alike.items() if not it.is_plain}
        asked = self._worth_asking(_text(anchor), unsure, alike)
        if asked:
            own = self._plainly(_text(anchor))
            pairs = [answer_pair(self._question, own, self._plainly(unsure[key])) for key in asked]
            entailments = self._inference.classify(pairs)[:, ENTAILS]
            for key, meaning in zip(asked, np.interp(entailments, _UNDECIDED, (0, 1)), strict=True):
                alike[key] = Likeness(alike[key].overlap, meaning, True)
        found = [alike[_identity(other)] for other in others]
        return Agreement(np.array([f.meaning for f in found]), np.array([f.overlap for f in found]))

    def groups(self, answers: Answers, with_response: Floats) -> tuple[Group, ...]:
        """Largest first. The response's is the one that `risk` counts; a refusal is in none."""
        own, rest = _split(answers.samples, with_response)
        groups = [_group([answers.response, *own], has_response=True)]
        counts = Counter(answer.text for answer in rest)
        rest.sort(key=lambda answer: (-counts[answer.text], len(answer.text), _identity(answer)))
        while rest:
            leader = rest.pop(0)
            members, rest = _split(rest, self.agreement(leader, rest).meaning)
            groups.append(_group([leader, *members], has_response=False))
        return tuple(sorted(groups, key=lambda group: -group.count))

    def _by_rule(self, first: Answer, second: Answer) -> Likeness:
        if second.refuses:
            return DIFFERENT
        if first.choice and second.choice:
            return SAME if first.choice == second.choice else DIFFERENT
        if _identity(first) == _identity(second):
            return SAME
        if not (first.choice or second.choice):
            found = compare_structured(first, second, self._question, self._same_text)
            if found:
                return Likeness(found.overlap, found.meaning, True)
        return self._wording.compare(_text(first), _text(second))

    def _same_text(self, first: str, second: str) -> float:
        return self._wording.compare(first, second).meaning

    def _plainly(self, text: str) -> str:
        """Whatever is known to say yes or no reaches the judge as just that."""
        stance = self._wording.stance(text) if self._wording.asks_yes_or_no else None
        return text if stance is None else "Yes." if stance else "No."

    def _worth_asking(
        self, anchor: str, unsure: dict["_Identity", str], alike: dict["_Identity", Likeness]
    ) -> list["_Identity"]:
        if self._gate == "words":
            return []
        keys = [
            key
            for key, text in unsure.items()
            if self._judges_any_language or self._wording.is_english(anchor, text)
        ]
        if self._gate != "cascade" or not keys or self._wording.asks_yes_or_no:
            return keys
        apart = [key for key in keys if alike[key].meaning < 0.5]
        if not apart:
            return keys
        vectors = self._inference.embed([anchor, *(unsure[key] for key in apart)])
        cosines = dict(zip(apart, vectors[1:] @ vectors[0], strict=True))
        return [key for key in keys if cosines.get(key, 1.0) >= _MAYBE_ALIASES]


_Identity = tuple[str, str]


def _identity(answer: Answer) -> _Identity:
    """Lists and code are read from the answer as it was written."""
    return answer.text, "" if answer.is_final else answer.raw


def _text(answer: Answer) -> str:
    """A choice meets an answer that names no option as the option's words."""
    return answer.text.partition(". ")[2] or answer.text if answer.choice else answer.text


def _split(answers: Sequence[Answer], meanings: Floats) -> tuple[list[Answer], list[Answer]]:
    inside: list[Answer] = []
    outside: list[Answer] = []
    for answer, meaning in zip(answers, meanings, strict=True):
        if not answer.refuses:
            (inside if meaning > 0.5 else outside).append(answer)
    return inside, outside


def _group(members: Sequence[Answer], *, has_response: bool) -> Group:
    counts = Counter(member.text for member in members)
    text = min(counts, key=lambda text: (-counts[text], len(text), text))
    return Group(text, len(members), has_response)
