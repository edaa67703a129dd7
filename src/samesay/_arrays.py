"""Names for the array types that pass between packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Bools = NDArray[np.bool_]

# The columns of every NLI result, whatever order the checkpoint uses.
ENTAILS, NEUTRAL, CONTRADICTS = 0, 1, 2
