"""Names for the array types that pass between packages.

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

__all__ = ["CONTRADICTS", "ENTAILS", "NEUTRAL", "Bools", "Floats", "Ints", "np"]

# The columns of every NLI result, whatever order the checkpoint uses.
ENTAILS, NEUTRAL, CONTRADICTS = 0, 1, 2
