"""POT's network simplex, without the cost and side effects of `import ot`.

A plain import measures 4.5 s of CPU time and 310 MB more than this one where torch is installed,
and 1.8 s and 135 MB more with POT's back ends switched off, which would also take them from the
user's own POT. SciPy's solvers break ties differently, and so move each claim's cost. So POT's
linear solver alone is imported, under a private package name and with its own back-end registry.
"""

import os
import sys
import threading
from functools import cache
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, module_from_spec
from typing import Any

import numpy as np

from samesay._arrays import Floats
from samesay._errors import SetupError

_PRIVATE_NAME = "_samesay_pot"
_SWITCHES = [f"POT_BACKEND_DISABLE_{name}" for name in ("PYTORCH", "JAX", "CUPY", "TENSORFLOW")]
_IMPORT_LOCK = threading.Lock()
_MAX_PIVOTS = 100_000_000


def best_vertex(cost: Floats) -> Floats:
    """The cheapest plan between uniform masses. It has at most n + m - 1 entries."""
    with _IMPORT_LOCK:
        solver = _solver()
    n, m = cost.shape
    # Integer masses keep the pivots exact, so rounding leaves no tiny entries in the plan.
    sources, sinks = np.full(n, float(m)), np.full(m, float(n))
    shifted = np.ascontiguousarray(cost - cost.min(), float)
    # On graphs of a dozen claims, the conversions in `emd` take longer than its solver.
    flows, *_, status = solver.emd_c(sources, sinks, shifted, _MAX_PIVOTS, 1)
    solver.check_result(status)
    plan: Floats = flows / (n * m)
    return plan


@cache
def _solver() -> Any:
    installed = find_spec("ot")
    if installed is None:
        raise SetupError("GAUSS needs POT: run pip install POT", "missing-extra")
    package = ModuleSpec(_PRIVATE_NAME, None, is_package=True)
    package.submodule_search_locations = installed.submodule_search_locations
    sys.modules[_PRIVATE_NAME] = module_from_spec(package)
    added = [name for name in _SWITCHES if name not in os.environ]
    os.environ.update(dict.fromkeys(added, "1"))
    try:
        return import_module(f"{_PRIVATE_NAME}.lp.emd_wrap")
    finally:
        for name in added:
            del os.environ[name]
        if "ot" not in sys.modules:
            # The compiled module also registers its public name, which would mislead `import ot`.
            sys.modules.pop("ot.lp.emd_wrap", None)
