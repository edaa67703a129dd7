"""What the system reports of a process, in the units of the pages."""

import resource
import sys


def peak_megabytes(usage: resource.struct_rusage | None = None) -> float:
    """Of this process, unless another's `usage` is given."""
    peak = (usage or resource.getrusage(resource.RUSAGE_SELF)).ru_maxrss
    return peak * (1 if sys.platform == "darwin" else 1024) / 1e6
