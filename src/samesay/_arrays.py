"""Names for the array types that pass between packages, and `unit`.

Modules that a rerun imports take `np` from here, since a row from the cache needs no NumPy.
"""

from typing import TYPE_CHECKING, Any

from samesay._lazy import Module

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Floats = NDArray[np.floating[Any]]
    Ints = NDArray[np.integer[Any]]
    Bools = NDArray[np.bool_]
else:
    np = Module("numpy")
    Floats = Ints = Bools = Any

__all__ = ["CONTRADICTS", "ENTAILS", "NEUTRAL", "Bools", "Floats", "Ints", "np", "unit"]

# The columns of every NLI result, whatever order the checkpoint uses.
ENTAILS, NEUTRAL, CONTRADICTS = 0, 1, 2


def unit(vectors: Floats, floor: float = 1e-12) -> Floats:
    """Each row over its length, or over `floor` if that is more, so a zero row stays zero."""
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), floor)
    return scaled
