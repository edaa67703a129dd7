"""Whether two short answers mean the same: by rule where one applies, else by the judge."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from samesay._arrays import ENTAILS, Floats
from samesay._evidence.answer_pairs import answer_pair, opening
from samesay._evidence.answers import Answer, Answers
from samesay._evidence.inference import Inference, stop_if
from samesay._evidence.structured import code_of, compare_structured
from samesay._evidence.wording import DIFFERENT, SAME, Likeness, Wording
from samesay._options import ENGLISH_NLI, Options
from samesay._results import Group


class _Cosines(NamedTuple):
    """Where words see two answers, the judge is asked from these cosines up."""

    paraphrases: float
    # Any two names are somewhat close, and most pairs are of names.
    names: float
    # Pairs of answers other than the response are many, and do not move the risk.
    others: float


_OF_SENTENCES, _OF_WORDS = _Cosines(0.4, 0.55, 0.65), _Cosines(0.2, 0.7, 0.8)
# The judge's entailment counts as "different" up to the first, and as "the same" from the second.
_UNDECIDED = (0.3, 0.7)


_Identity = tuple[str, str]


class Agreement(NamedTuple):
    """For each sample, from 0 to 1.

    `mention` is how much of either's final answer the other holds anywhere, and at least
    `meaning`. `wording` is the share of words, or of parts, that the whole answers have in common.
    """

    meaning: Floats
    mention: Floats
    wording: Floats


class Comparer:
    """Compares the answers to one question.

    Each result depends on its own pair of answers alone, so the order of samples cannot matter.
    """

    def __init__(self, question: str, inference: Inference, options: Options) -> None:
        self._question, self._inference, self._gate = question, inference, options.gate
        self._judges_any_language = options.nli not in ENGLISH_NLI
        self.wording = Wording(question, inference.words)
        self._structures: dict[_Identity, bool] = {}

    def agreement(self, response: Answer, samples: Sequence[Answer]) -> Agreement:
        lines = [
            (likeness.meaning, *self._in_words(response, sample, likeness))
            for sample, likeness in zip(samples, self._compare(response, samples), strict=True)
        ]
        return Agreement(*np.array(lines).reshape(-1, 3).T)

    def groups(self, answers: Answers, with_response: Floats) -> tuple[Group, ...]:
        """Largest first. The response's is the one that `risk` counts; a refusal is in none."""
        own, rest = _split(answers.samples, with_response)
        groups = [_group([answers.response, *own], has_response=True)]
        counts = Counter(answer.text for answer in rest)
        rest.sort(key=lambda answer: (-counts[answer.text], len(answer.text), _identity(answer)))
        while rest:
            leader = rest.pop(0)
            alike = self._compare(leader, rest, is_response=False)
            members, rest = _split(rest, [likeness.meaning for likeness in alike])
            groups.append(_group([leader, *members], has_response=False))
        return tuple(sorted(groups, key=lambda group: -group.count))

    def _compare(
        self, anchor: Answer, others: Sequence[Answer], *, is_response: bool = True
    ) -> list[Likeness]:
        stop_if(self._inference.cancelled)
        distinct = {_identity(other): other for other in others}
        alike = {key: self._by_rule(anchor, other) for key, other in distinct.items()}
        unsure = {key: _text(distinct[key]) for key, it in alike.items() if not it.is_plain}
        if asked := self._worth_asking(_text(anchor), unsure, alike, is_response):
            own = self._plainly(_text(anchor))
            question = opening(self._question) if self._is_sparing else self._question
            pairs = [answer_pair(question, own, self._plainly(unsure[key])) for key in asked]
            entailments = self._inference.classify(pairs)[:, ENTAILS]
            for key, meaning in zip(asked, np.interp(entailments, _UNDECIDED, (0, 1)), strict=True):
                alike[key] = Likeness(alike[key].overlap, meaning, True)
        return [alike[_identity(other)] for other in others]

    def _in_words(self, first: Answer, second: Answer, likeness: Likeness) -> tuple[float, float]:
        """The `mention` and the `wording` of an `Agreement`."""
        least = max(likeness.meaning, likeness.overlap)
        if second.refuses or any(
            it.leaves or code_of(it, self._question) for it in (first, second)
        ):
            return least, likeness.overlap
        terms = self._inference.terms

        def own(text: str) -> frozenset[str]:
            return terms(text).all - terms(self._question).all or terms(text).all

        def held(answer: Answer, other: Answer) -> float:
            wanted = own(answer.text)
            return len(wanted & terms(other.whole).all) / max(len(wanted), 1)

        mention = least
        # A reply to a choice may go through all the options.
        if least < 1 and not first.choice:
            mention = max(least, held(first, second), held(second, first))
        if first.whole == second.whole or not (first.is_final or second.is_final):
            return mention, likeness.overlap
        one, two = own(first.whole), own(second.whole)
        return mention, (likeness.overlap + len(one & two) / max(len(one | two), 1)) / 2

    def _by_rule(self, first: Answer, second: Answer) -> Likeness:
        if second.refuses:
            return DIFFERENT
        if first.choice and second.choice:
            return SAME if first.choice == second.choice else DIFFERENT
        if _identity(first) == _identity(second):
            return SAME
        if not (first.choice or second.choice) and any(map(self._is_structured, (first, second))):
            found = compare_structured(first, second, self._question, self._same_text)
            if found:
                return Likeness(found.overlap, found.meaning, True)
        return self.wording.compare(_text(first), _text(second))

    def _is_structured(self, answer: Answer) -> bool:
        if (key := _identity(answer)) not in self._structures:
            found = compare_structured(answer, answer, self._question, self._same_text)
            self._structures[key] = found is not None
        return self._structures[key]

    def _same_text(self, first: str, second: str) -> float:
        return self.wording.compare(first, second).meaning

    def _plainly(self, text: str) -> str:
        """Whatever is known to say yes or no reaches the judge as just that."""
        stance = self.wording.stance(text) if self.wording.asks_yes_or_no else None
        return text if stance is None else "Yes." if stance else "No."

    def _worth_asking(
        self,
        anchor: str,
        unsure: dict[_Identity, str],
        alike: dict[_Identity, Likeness],
        is_response: bool,
    ) -> list[_Identity]:
        if self._gate == "words":
            return []
        keys = list(unsure)
        if self._is_sparing:
            apart = {key: text for key, text in unsure.items() if alike[key].meaning < 0.5}
            close = self._close(anchor, apart, is_response)
            # Between other answers, one that holds the other's words is taken for the same.
            keys = [key for key in keys if key in close or (is_response and key not in apart)]
        return [
            key
            for key in keys
            if self._judges_any_language or all(map(self.wording.is_english, (anchor, unsure[key])))
        ]

    @property
    def _is_sparing(self) -> bool:
        """Words say little of a yes or a no, so there the judge reads it all."""
        return self._gate == "cascade" and not self.wording.asks_yes_or_no

    def _close(
        self, anchor: str, others: dict[_Identity, str], is_response: bool
    ) -> set[_Identity]:
        if not others:
            return set()
        least = _OF_WORDS if self._inference.sums_words else _OF_SENTENCES
        own, *gists = map(self.wording.gist, (anchor, *others.values()))
        vectors = self._inference.embed([own, *gists])
        return {
            key
            for key, gist, cosine in zip(others, gists, vectors[1:] @ vectors[0], strict=True)
            if cosine >= (least.paraphrases if is_response else least.others)
            and (cosine >= least.names or not (own.istitle() and gist.istitle()))
        }


def _identity(answer: Answer) -> _Identity:
    """Lists and code are read from the answer as it was written."""
    return answer.text, "" if answer.is_final else answer.raw


def _text(answer: Answer) -> str:
    """A choice meets an answer that names no option as the option's words."""
    return answer.text.partition(". ")[2] or answer.text if answer.choice else answer.text


def _split(
    answers: Sequence[Answer], meanings: Iterable[float]
) -> tuple[list[Answer], list[Answer]]:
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
