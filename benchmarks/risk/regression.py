"""The regressions behind the shipped weights. That of a risk is the one that `samesay fit` has."""

from collections.abc import Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from samesay._arrays import Floats
from samesay._fitting.regression import fit_risk, rounded
from samesay._weights import Linear

__all__ = ["FALLING", "FREE", "RISING", "UNUSED", "fit_risk", "fit_verdicts"]

RISING, FALLING, FREE, UNUSED = (0.0, None), (None, 0.0), (None, None), (0.0, 0.0)
Bounds = tuple[float | None, float | None]


def fit_verdicts(
    signals: Floats, verdicts: Floats, bounds: Mapping[str, tuple[Bounds, Bounds]]
) -> tuple[Linear, Linear]:
    """Entailment and contradiction, each against neutral, fitted to NLI's own probabilities."""
    x = np.column_stack([np.ones(len(signals)), signals])

    def loss(point: Floats) -> tuple[float, Floats]:
        slopes = point.reshape(-1, 2)
        logs = log_softmax(np.insert(x @ slopes, 1, 0.0, axis=1), axis=1)
        gradient = x.T @ (np.exp(logs) - verdicts)[:, [0, 2]] / len(x) + 2e-5 * slopes
        return -(verdicts * logs).sum() / len(x) + 1e-5 * point @ point, gradient.ravel()

    limits = [FREE, FREE, *(limit for pair in bounds.values() for limit in pair)]
    slopes = minimize(loss, np.zeros(len(limits)), jac=True, bounds=limits).x.reshape(-1, 2)
    entails, contradicts = (rounded(side[0], list(bounds), side[1:]) for side in slopes.T)
    return entails, contradicts
