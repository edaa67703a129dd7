"""Describes a set of risks in a few numbers: as probabilities, and as a distribution."""

from collections.abc import Sequence

import numpy as np

from samesay._calibration.curve import Unit
from samesay._policy.drift import PLACES

_MOST_POINTS = 20
_QUANTILES = 50


def probability_points(units: Sequence[Unit]) -> tuple[tuple[float, float], ...]:
    """Isotonic regression over bins of equal count. No decision rests on it, so no bound does."""
    from sklearn.isotonic import isotonic_regression

    risks, wrong = np.array(units).T
    bins = min(_MOST_POINTS, round(1.5 * len(units) ** (1 / 3)))
    edges = np.quantile(risks, np.arange(1, bins) / bins, method="lower")
    # A risk that many units share gets a bin of its own, and is not averaged with its neighbours.
    distinct, repeats = np.unique(edges, return_counts=True)
    cells = 2 * np.searchsorted(distinct, risks) + np.isin(risks, distinct[repeats > 1])
    place = np.unique(cells, return_inverse=True)[1]
    counts = np.bincount(place)
    # Half an error and half a success are added to each bin: a few labels prove no certainty.
    rates = isotonic_regression(
        (np.bincount(place, wrong) + 0.5) / (counts + 1), sample_weight=counts
    )
    centres = np.bincount(place, risks) / counts
    return tuple(zip(centres.round(6).tolist(), rates.round(4).tolist(), strict=True))


def usual_risks(risks: Sequence[float]) -> tuple[float, ...]:
    middles = (np.arange(_QUANTILES) + 0.5) / _QUANTILES
    quantiles = np.quantile(risks, middles, method="inverted_cdf").tolist()
    return tuple(round(risk, PLACES) for risk in quantiles)
