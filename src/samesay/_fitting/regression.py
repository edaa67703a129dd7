"""Logistic regressions whose weights keep their signs, which scikit-learn's cannot."""

from collections.abc import Mapping, Sequence

import numpy as np

from samesay._arrays import Floats
from samesay._weights import Linear

_PENALTY = 1e-3
# How far a domain is expected to move the log-odds of a typical line, and to scale all weights.
SHIFT, _SCALE = 0.7, 0.3


def fit_risk(
    features: Mapping[str, Floats], wrong: Floats, mass: Floats, files: Sequence[str] | None
) -> Linear:
    """`mass` weights the lines. With `files`, each has its own bias, so slopes come from within."""
    x, mean, spread = _standardised(features, 1e-9)
    groups = np.zeros(len(wrong)) if files is None else files
    file = np.unique(groups, return_inverse=True)[1]
    biases = np.eye(file.max() + 1)[file]
    precision = np.diag([2 * _PENALTY] * len(mean) + [0] * biases.shape[1])
    point = _logistic(x, biases, wrong, mass / mass.sum(), np.zeros(len(precision)), precision)
    slopes = point[: len(mean)] / spread
    return rounded(point[len(mean) :].mean() - slopes @ mean, list(features), slopes)


def refit(
    prior: Linear,
    features: Mapping[str, Floats],
    wrong: Floats,
    mass: Floats,
    freedom: Floats,
    step: float = 1.0,
) -> Linear:
    """The most probable weights under a normal prior around `prior`, or a `step` of the way there.

    The bias and the weights' common scale move easily, since neither changes the ranking.
    `freedom` is each weight's own standard deviation, in log-odds for one of its feature.
    """
    # The floor keeps a feature that hardly varies here from taking a huge weight.
    x, mean, spread = _standardised(features, 0.05)
    known = np.array([prior.weights.get(name, 0.0) for name in features])
    centre = np.append(known * spread, prior.bias + known @ mean)
    # The weight of a feature that never varies here stays as it is.
    scale = np.append(_SCALE * known * spread * (np.ptp(x, axis=0) > 0), 0)
    covariance = np.diag(np.append(freedom, SHIFT) ** 2) + np.outer(scale, scale)
    point = _logistic(x, np.ones((len(x), 1)), wrong, mass, centre, np.linalg.inv(covariance))
    point = centre + step * (point - centre)
    slopes = point[:-1] / spread
    return rounded(point[-1] - slopes @ mean, list(features), slopes)


def rounded(bias: float, names: Sequence[str], slopes: Floats) -> Linear:
    weights = {name: round(float(slope), 3) for name, slope in zip(names, slopes, strict=True)}
    return Linear(round(float(bias), 3), {name: w for name, w in weights.items() if w})


def _standardised(features: Mapping[str, Floats], floor: float) -> tuple[Floats, Floats, Floats]:
    x = np.column_stack(list(features.values()))
    mean, spread = x.mean(axis=0), np.maximum(x.std(axis=0), floor)
    return (x - mean) / spread, mean, spread


def _logistic(
    rising: Floats, free: Floats, wrong: Floats, mass: Floats, centre: Floats, precision: Floats
) -> Floats:
    """The weights of the `rising` columns, none negative, and then those of the `free` ones.

    A weight is negative only if `centre` has it so.
    """
    from scipy.optimize import minimize
    from scipy.special import expit

    x = np.hstack([rising, free])

    def loss(point: Floats) -> tuple[float, Floats]:
        odds, pull = x @ point, precision @ (point - centre)
        value = mass @ (np.logaddexp(0, odds) - wrong * odds) + pull @ (point - centre) / 2
        return float(value), x.T @ (mass * (expit(odds) - wrong)) + pull

    bounds = [(0 if i < rising.shape[1] and at >= 0 else None, None) for i, at in enumerate(centre)]
    return np.asarray(minimize(loss, centre, jac=True, bounds=bounds).x)
