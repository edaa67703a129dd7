"""Shares of samples that stay cautious when there are few."""

import numpy as np

from samesay._arrays import Floats

# Half an imagined, undecided sample: one sample that agrees says less than ten do.
_IMAGINED = 0.5


def share(values: Floats, samples: int, *, absent: float = 0.0) -> Floats:
    """The mean over the last axis. Blank samples are not in `values`, and count as `absent`."""
    blanks = samples - values.shape[-1]
    total = values.sum(axis=-1) + blanks * absent + _IMAGINED / 2
    return np.asarray(total / (samples + _IMAGINED))
