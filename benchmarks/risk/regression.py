"""Logistic regressions whose weights keep their signs, which scikit-learn's cannot."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

from samesay._arrays import Floats
from samesay._weights import Linear

RISING, FALLING, FREE, UNUSED = (0.0, None), (None, 0.0), (None, None), (0.0, 0.0)
_PENALTY = 1e-3
Bounds = tuple[float | None, float | None]


def fit_risk(
    features: Mapping[str, Floats], wrong: Floats, mass: Floats, files: Sequence[str] | None
) -> Linear:
    """`mass` weights the lines. With `files`, each has its own bias, so slopes come from within."""
    x = np.column_stack(list(features.values()))
    mean, spread = x.mean(axis=0), x.std(axis=0) + 1e-9
    x, width, mass = (x - mean) / spread, x.shape[1], mass / mass.sum()
    groups = np.zeros(len(wrong)) if files is None else files
    _, file, sizes = np.unique(groups, return_inverse=True, return_counts=True)

    def loss(point: Floats) -> tuple[float, Floats]:
        slopes, odds = point[:width], x @ point[:width] + point[width:][file]
        error = mass * (expit(odds) - wrong)
        value = mass @ (np.logaddexp(0, odds) - wrong * odds) + _PENALTY * slopes @ slopes
        return value, np.concatenate(
            [x.T @ error + 2 * _PENALTY * slopes, np.bincount(file, error)]
        )

    bounds = [RISING] * width + [FREE] * len(sizes)
    point = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds).x
    slopes = point[:width] / spread
    return _rounded(point[width:].mean() - slopes @ mean, list(features), slopes)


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
    entails, contradicts = (_rounded(side[0], list(bounds), side[1:]) for side in slopes.T)
    return entails, contradicts


def _rounded(bias: float, names: Sequence[str], slopes: Floats) -> Linear:
    weights = {name: round(float(slope), 3) for name, slope in zip(names, slopes, strict=True)}
    return Linear(round(float(bias), 3), {name: w for name, w in weights.items() if w})
