"""Shares of samples that stay cautious when there are few."""

import numpy as np

from samesay._arrays import Floats

# Additive smoothing towards one half: one sample that agrees says less than ten do.
_PSEUDOCOUNT = 0.5
# A sample that declines to answer casts more doubt than one that only leaves the claim out.
REFUSAL_DOUBT = 0.5


def share(values: Floats, samples: int, *, absent: float = 0.0) -> Floats:
    """The mean over the last axis. Blank samples are not in `values`, and count as `absent`."""
    blanks = samples - values.shape[-1]
    total = values.sum(axis=-1) + blanks * absent + _PSEUDOCOUNT / 2
    return np.asarray(total / (samples + _PSEUDOCOUNT))
