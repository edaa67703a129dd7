"""Estimates NLI's verdict from words, on the pairs that it does not judge."""

from collections.abc import Sequence

import numpy as np

from samesay._arrays import CONTRADICTS, ENTAILS, Floats
from samesay._evidence.grid import leaning
from samesay._evidence.verdicts import Verdicts
from samesay._weights import Weights

# The Gaussian kernel over signals by which one pair's verdict informs another's.
_BANDWIDTH = 1.0


def _estimate(signals: Floats, names: Sequence[str], weights: Weights) -> Floats:
    """NLI's likely verdict on each pair, from its signals."""
    named = dict(zip(names, np.moveaxis(signals, -1, 0), strict=True))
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
    signals: Floats,
    names: Sequence[str],
    found: Verdicts,
    weights: Weights,
    prior_pairs: float = 0.5,
) -> Floats:
    """(Entails, contradicts, leans against) × claims × sources, with the estimates filled in.

    Words miss a paraphrase, or a clash, in the same way from one sample to the next. So an
    estimate is corrected by the errors made on the judged pairs of its claim.
    """
    judged, estimated = found.judged, found.estimated
    known, guessed = _with_leaning(found.values), _with_leaning(_estimate(signals, names, weights))
    for i in np.flatnonzero(judged.any(axis=1) & estimated.any(axis=1)):
        probes = judged[i]
        distances = ((signals[i][:, None] - signals[i][probes]) ** 2).sum(axis=-1)
        nearness = np.exp(-distances / _BANDWIDTH)
        errors = known[i, probes] - guessed[i, probes]
        guessed[i] += nearness @ errors / (nearness.sum(axis=1, keepdims=True) + prior_pairs)
    return np.moveaxis(np.where(estimated[..., None], guessed.clip(0, 1), known), -1, 0)


def _with_leaning(verdicts: Floats) -> Floats:
    entails, contradicts = verdicts[..., ENTAILS], verdicts[..., CONTRADICTS]
    return np.stack([entails, contradicts, leaning(entails, contradicts)], axis=-1)
