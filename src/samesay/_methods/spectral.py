"""Scores and kernels of a graph, given its symmetric affinities with a unit diagonal."""

import numpy as np

from samesay._arrays import Floats

_ECCENTRICITY_CUT = 0.9


def laplacian(affinity: Floats, kind: str) -> Floats:
    degrees = affinity.sum(axis=1)
    plain: Floats = np.diag(degrees) - affinity
    return plain / np.sqrt(np.outer(degrees, degrees)) if kind == "normalised" else plain


def degree(affinity: Floats) -> float:
    return float(1 - affinity.mean())


def eigenvalue_sum(affinity: Floats, kind: str) -> float:
    values = np.linalg.eigvalsh(laplacian(affinity, kind))
    return float(np.maximum(0, 1 - values).sum())


def eccentricity(affinity: Floats, kind: str) -> float:
    values, vectors = np.linalg.eigh(laplacian(affinity, kind))
    # Rounded, so that an eigenvalue on the cut falls the same way in any order of the answers.
    kept = vectors[:, values.round(9) < _ECCENTRICITY_CUT]
    return float(np.linalg.norm(kept - kept.mean(axis=0)))


def heat_kernel(affinity: Floats, kind: str, time: float) -> Floats:
    """exp(-time * L), scaled to a unit diagonal."""
    values, vectors = np.linalg.eigh(laplacian(affinity, kind))
    kernel = (vectors * np.exp(-time * values)) @ vectors.T
    scale = np.sqrt(np.diag(kernel))
    scaled: Floats = (kernel + kernel.T) / 2 / np.outer(scale, scale)
    return scaled


def cosines(first: Floats, second: Floats) -> Floats:
    """Between unit vectors, in double precision and never past 1 by rounding."""
    products: Floats = first.astype(float) @ second.astype(float).T
    return np.clip(products, -1, 1)
