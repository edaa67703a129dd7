"""Rules that call an answer correct by comparing its words with the references'."""

import logging
import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from samesay._errors import SetupError, require_extra
from samesay._reading.rouge import UNSPACED, rouge_l, tokens

DEFAULT_THRESHOLD = 0.3
WORDNET_ADVICE = (
    "METEOR is matching words and stems but no synonyms, because WordNet is not installed. "
    "samesay does not download it: to add it, run python -m nltk.downloader wordnet"
)

_ACCENT = re.compile("[\u0300-\u036f]")
# Marks inside a word or a number: O'Neill, 1,000 and U.S.
_INNER_MARK = re.compile(r"(?<=\w)['’](?!s\b)|(?<=\d),(?=\d{3}\b)|(?<=\b[a-z])\.(?=[a-z]\b)")
_PIECE = re.compile(
    rf"(?:(?<![\w.)])-)?\d+(?:\.\d+)*(?![a-z])|\b[a-z](?:\+\+|#)|[{UNSPACED}]|(?:(?![\d{UNSPACED}])\w|[^\x00-\u02ff\u2000-\u3003])+|\d+[a-z]+"
)
# A column of whole numbers with a gap in it is saved by pandas as 1958.0.
_ZERO_FRACTION = re.compile(r"^(-?\d+)\.0+$")
_ARTICLES = ("a", "an", "the")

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
    return _normal(answer) == _normal(reference)


def _contains(answer: str, reference: str) -> bool:
    return f" {_normal(reference)} " in f" {_normal(answer)} "


def _normal(text: str) -> str:
    """Without case, accents, punctuation and articles; but "-5", "C++" and "vitamin A" stay."""
    folded = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).replace("−", "-")
    words = _PIECE.findall(_INNER_MARK.sub("", folded).replace("_", " ")) or folded.split()
    words = [_ZERO_FRACTION.sub(r"\1", word) for word in words]
    return " ".join([*(word for word in words[:-1] if word not in _ARTICLES), *words[-1:]])
