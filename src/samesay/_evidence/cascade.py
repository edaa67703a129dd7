"""Which pairs NLI judges, and what is assumed of the rest."""

import math
from collections.abc import Sequence

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Bools, Floats
from samesay._evidence.matching import SIGNALS, Match
from samesay._weights import Weights

# NLI judges one in this many of a claim's open pairs, and more where a row has few claims.
_ONE_IN = 4
_PAIRS_A_ROW = 24
# How unlike two pairs' signals may be for one's verdict to inform the other's.
_REACH = 1.0
_PRIOR_PAIRS = 0.5


def choose_premises(matches: Sequence[Match], claims: int) -> set[str]:
    """The premises to judge for one claim, spread from the closest to the farthest.

    The choice depends on the texts alone, never on the order of the samples, and a sample that
    repeats the claim changes nothing in it.
    """
    ranked = sorted((-m.relevance, m.premise) for m in matches if not m.is_repeated)
    premises = [premise for _, premise in ranked]
    count = max(math.ceil(len(premises) / _ONE_IN), math.ceil(_PAIRS_A_ROW / claims))
    if len(set(premises)) <= count:
        return set(premises)
    return {premises[int((step + 0.5) * len(premises) / count)] for step in range(count)}


def estimate(signals: Floats, weights: Weights) -> Floats:
    """NLI's likely verdict on each pair, from its signals."""
    named = dict(zip(SIGNALS, np.moveaxis(signals, -1, 0), strict=True))
    entails, contradicts = weights.entails.log_odds(named), weights.contradicts.log_odds(named)
    scores = np.stack([entails, np.zeros_like(entails), contradicts], axis=-1)
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    verdicts: Floats = odds / odds.sum(axis=-1, keepdims=True)
    # The same words with a "not" say the opposite. That is too rare in the data to be fitted.
    flipped = verdicts[..., ENTAILS] * named["negation_differs"] ** 2
    verdicts[..., ENTAILS] -= flipped
    verdicts[..., CONTRADICTS] += flipped
    return verdicts


def complete(
    signals: Floats, verdicts: Floats, judged: Bools, estimated: Bools, weights: Weights
) -> Floats:
    """Claims × samples × (entails, contradicts, leans against), with the estimates filled in.

    Words miss a paraphrase, or a clash, in the same way from one sample to the next. So an
    estimate is corrected by the errors made on the judged pairs of its claim.
    """
    known, guessed = _with_leaning(verdicts), _with_leaning(estimate(signals, weights))
    for i in np.flatnonzero(judged.any(axis=1) & estimated.any(axis=1)):
        probes = judged[i]
        distances = ((signals[i][:, None] - signals[i][probes]) ** 2).sum(axis=-1)
        nearness = np.exp(-distances / _REACH)
        errors = known[i, probes] - guessed[i, probes]
        guessed[i] += nearness @ errors / (nearness.sum(axis=1, keepdims=True) + _PRIOR_PAIRS)
    return np.where(estimated[..., None], guessed.clip(0, 1), known)


def _with_leaning(verdicts: Floats) -> Floats:
    """c / (e + c) tells doubt from mere silence, where both e and c are small."""
    entails, contradicts = verdicts[..., ENTAILS], verdicts[..., CONTRADICTS]
    leaning = (contradicts + 1e-9) / (entails + contradicts + 1e-9)
    return np.stack([entails, contradicts, leaning], axis=-1)
