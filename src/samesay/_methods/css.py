"""CSS: affinities from the Hadamard products of the answers' embeddings."""

import threading
import warnings

import numpy as np

from samesay._arrays import Floats, Ints
from samesay._blas import ONE_BLAS_THREAD
from samesay._methods.distinct import distinct_answers
from samesay._methods.facts import Facts
from samesay._methods.spectral import cosines

_UMAP_NEIGHBOURS = 15
# Numba's default threading layer aborts the process when two threads enter it at once.
_ONE_UMAP = threading.Lock()


def css_affinity(facts: Facts) -> Floats:
    def compute() -> Floats:
        options, answers = facts.options, distinct_answers(facts)
        if len(answers.texts) == 1:
            return answers.spread(np.ones((1, 1)))
        vectors = facts.encode(answers.texts).astype(float)
        if options.reduction == "none":
            affinity = cosines(vectors, vectors)
        else:
            reduce = _pca_affinity if options.reduction == "pca" else _umap_affinity
            affinity = reduce(vectors, answers.counts, options.dimensions or 1)
        return answers.spread(np.clip(affinity, 0, 1) ** options.sharpen)

    return facts.once("css-affinity", compute)


def _pca_affinity(vectors: Floats, counts: Ints, dimensions: int) -> Floats:
    """Each pair's feature, rebuilt from its leading components and summed."""
    size, width = vectors.shape
    if min(size * (size + 1) // 2 - 1, width) <= dimensions:
        return cosines(vectors, vectors)
    features, weights = _pair_features(vectors, counts)
    mean = np.average(features, axis=0, weights=weights)
    scale = np.sqrt(weights)
    centred = (features - mean) * scale[:, None]
    with ONE_BLAS_THREAD:
        # Projecting the rows or the columns rebuilds the same matrix, so the shorter side is used.
        if len(centred) < width:
            basis = np.linalg.eigh(centred @ centred.T)[1][:, -dimensions:]
            sums = basis @ (basis.T @ centred.sum(axis=1))
        else:
            basis = np.linalg.eigh(centred.T @ centred)[1][:, -dimensions:]
            sums = centred @ (basis @ basis.sum(axis=0))
    return _square(mean.sum() + sums / scale, size)


def _umap_affinity(vectors: Floats, counts: Ints, dimensions: int) -> Floats:
    """How near each pair lies to the self-pairs, since UMAP cannot rebuild a feature."""
    features, weights = _pair_features(vectors, counts)
    with _ONE_UMAP, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from umap import UMAP

        points = UMAP(
            n_components=dimensions,
            n_neighbors=min(_UMAP_NEIGHBOURS, len(features) - 1),
            init="random",
            random_state=0,
            n_jobs=1,
        ).fit_transform(features)
    first, second = np.triu_indices(len(vectors))
    centre = np.average(points[first == second], axis=0, weights=counts)
    distances = np.linalg.norm(points - centre, axis=1)
    typical = max(float(np.median(np.repeat(distances, weights))), 1e-12)
    return _square(np.exp(-distances / typical), len(vectors))


def _pair_features(vectors: Floats, counts: Ints) -> tuple[Floats, Ints]:
    """The distinct features, and how many of the ordered pairs of answers have each."""
    first, second = np.triu_indices(len(vectors))
    weights = counts[first] * counts[second] * np.where(first == second, 1, 2)
    return vectors[first] * vectors[second], weights


def _square(upper: Floats, size: int) -> Floats:
    first, second = np.triu_indices(size)
    matrix = np.empty((size, size))
    matrix[first, second] = matrix[second, first] = upper
    return matrix
