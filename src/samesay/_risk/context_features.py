"""What a claim's risk against a context is computed from. More of any feature is worse."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.context import Case, Cases
from samesay._evidence.lexicon import Lexicon
from samesay._reading.words import Word

# The judge errs on long sentences, which draw on several passages. Up to this many words of
# meaning, its verdict counts in full.
_PLAIN_WORDS = 6
# An answer of so few claims has no linking sentences, which go unsupported and do no harm.
_FEW_CLAIMS = 4
# A name is seen if it is there, or a spelling of it. Other names have similar vectors too.
_SAME_NAME = 0.9

Pairs = set[frozenset[str]]


def context_features(
    cases: Cases, verdicts: Floats, question: str, lexicon: Lexicon
) -> dict[str, Floats]:
    asked = {word.term for word in lexicon.words(question)}
    pairs = {pair for own in cases.passages for pair in _close_pairs(lexicon.words(own.text))}
    is_prose = not any(passage.field for passage in cases.passages)
    each = []
    for case, verdict in zip(cases.cases, verdicts, strict=True):
        words = lexicon.words(case.hypothesis.span.text)
        lowest = _lowest_risk(case, verdict, len(words), len(verdicts))
        bounds = {"samples_doubt": 0.0, "lowest_risk": lowest, "highest_risk": 1.0}
        own = _claim_features(case, verdict, words, asked, pairs)
        # Text made from records must bring words of its own, so new ones tell less there.
        each.append({**own, "unseen_run_in_prose": is_prose * own["unseen_run"], **bounds})
    return {name: np.array([own[name] for own in each], float) for name in each[0]}


def _claim_features(
    case: Case, verdict: Floats, words: Sequence[Word], asked: set[str], pairs: Pairs
) -> dict[str, float]:
    _, seen = case.held(words, asked)
    kinds = np.array([word.kind for word in words], dtype=str)
    entails, contradicts = verdict[[ENTAILS, CONTRADICTS]].tolist()
    unseen = np.log1p((1 - seen[kinds == "plain"]).sum())
    new_pairs = sum(frozenset(own) not in pairs for own in pairwise(word.term for word in words))
    return {
        "not_entailed": 1 - entails,
        "contradicted": contradicts**2,
        "unentailed_new_words": (1 - entails) * unseen,
        "unseen_run": np.log1p(_longest_run(1 - seen)),
        "new_pairs": np.log1p(new_pairs),
        "unseen_names": np.log1p((seen[kinds == "name"] < _SAME_NAME).sum()),
        "unseen_value": (1 - seen[kinds == "value"]).max(initial=0),
        "field_differs": case.strength("differs"),
        "field_unknown": case.strength("unknown"),
    }


def _lowest_risk(case: Case, verdict: Floats, words: int, claims: int) -> float:
    """The weights are fitted to long answers with noisy labels, and are shy of a plain error."""
    plain, brief = min(_PLAIN_WORDS / max(words, 1), 1), min(_FEW_CLAIMS / claims, 1)
    return max(
        0.95 * plain * float(verdict[CONTRADICTS]) ** 2,
        0.8 * plain * brief * float(1 - verdict[ENTAILS]) ** 2,
        0.7 * max(case.strength("differs"), case.strength("unknown")),
    )


def _close_pairs(words: Sequence[Word]) -> Iterator[frozenset[str]]:
    terms = [word.term for word in words]
    return map(frozenset, (*pairwise(terms), *zip(terms, terms[2:], strict=False)))


def _longest_run(unseen: Floats) -> float:
    """A paraphrase changes a word here and there. An invention is a whole phrase."""
    longest = run = 0.0
    for missing in unseen.tolist():
        run = run + missing if missing > 0 else 0.0
        longest = max(longest, run)
    return longest
