"""Rules that call an answer correct by comparing its words with the references'."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from samesay._errors import SetupError, require_extra
from samesay._reading.rouge import rouge_l
from samesay._reading.words import normalised_answer, tokens

DEFAULT_THRESHOLD = 0.3
WORDNET_ADVICE = (
    "METEOR is matching words and stems but no synonyms, because WordNet is not installed. "
    "samesay does not download it: to add it, run python -m nltk.downloader wordnet"
)

Matcher = Callable[[str, str], bool]


@dataclass(frozen=True)
class Rule:
    """`name` records all that the labels depend on."""

    name: str
    matches: Matcher

    def grade(
        self, answers: Sequence[str], references: Sequence[str], question: str = ""
    ) -> list[int | None]:
        grades = {
            answer: int(any(self.matches(answer, reference) for reference in references))
            for answer in set(answers)
        }
        return [grades[answer] for answer in answers]


def make_rule(name: str, threshold: float | None = None) -> Rule:
    """`name` is rouge-l, meteor, exact or contains."""
    if name in ("exact", "contains"):
        return Rule(name, _is_exact if name == "exact" else _contains)
    bar = DEFAULT_THRESHOLD if threshold is None else threshold
    if not 0 <= bar < 1:
        raise SetupError(f"--threshold must be from 0 to below 1, not {bar}", "bad-option")
    name, similarity = ("rouge-l", rouge_l) if name == "rouge-l" else load_meteor()
    return Rule(f"{name}>{bar:g}", lambda answer, reference: similarity(answer, reference) > bar)


def load_meteor() -> tuple[str, Callable[[str, str], float]]:
    """The name of the METEOR that this machine can compute, and it, of (answer, reference)."""
    require_extra("meteor", "METEOR", "nltk")
    from nltk.corpus import wordnet
    from nltk.translate.meteor_score import single_meteor_score

    name, synonyms = "meteor", wordnet
    try:
        wordnet.ensure_loaded()
    except LookupError:
        logging.getLogger("samesay").warning(WORDNET_ADVICE)
        name, synonyms = "meteor-without-synonyms", _NoSynonyms()

    def meteor(answer: str, reference: str) -> float:
        return float(single_meteor_score(tokens(reference), tokens(answer), wordnet=synonyms))

    return name, meteor


class _NoSynonyms:
    def synsets(self, word: str) -> list[object]:
        return []


def _is_exact(answer: str, reference: str) -> bool:
    return normalised_answer(answer) == normalised_answer(reference)


def _contains(answer: str, reference: str) -> bool:
    return f" {normalised_answer(reference)} " in f" {normalised_answer(answer)} "
