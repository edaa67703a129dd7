"""Fused Gromov-Wasserstein transport between two graphs, by conditional gradient.

With uniform masses, a plan P costs

    (1 - alpha) * sum M[i,j] P[i,j]  +  alpha * sum loss(A[i,k] - B[j,l]) P[i,j] P[k,l].

The "strain" of a plan is the inner sum over k and l. It is linear in the plan, so each step
updates it from a sparse vertex and the four-index tensor is never built.
"""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from samesay._arrays import Floats
from samesay._methods.simplex import best_vertex

_MOST_STEPS = 200
_LEAST_GAIN = 1e-9


@dataclass(frozen=True)
class Alignment:
    """A plan, with each of the first graph's nodes' two costs per unit of its mass."""

    plan: Floats
    semantic: Floats
    structural: Floats
    alpha: float

    @property
    def node_costs(self) -> Floats:
        return (1 - self.alpha) * self.semantic + self.alpha * self.structural

    @property
    def cost(self) -> float:
        return float(self.node_costs.mean())


class Transport:
    """One problem: `features` is M, and `first` and `second` are A and B, which may be directed."""

    def __init__(
        self, features: Floats, first: Floats, second: Floats, alpha: float, loss: str
    ) -> None:
        self._features = features
        self._alpha = alpha
        self._squared = loss == "squared"
        self._directions = [(first, second)]
        if not (np.array_equal(first, first.T) and np.array_equal(second, second.T)):
            self._directions.append((first.T, second.T))

    def solve(self) -> Alignment:
        """The better of two local minima, so an upper bound on the true one."""
        n, m = self._features.shape
        starts = (best_vertex(self._features), np.full((n, m), 1 / (n * m)))
        first, second = (deque(self.descend(start), maxlen=1)[0] for start in starts)
        return second if second.cost < first.cost - _LEAST_GAIN else first

    def descend(self, plan: Floats) -> Iterator[Alignment]:
        """The start, and the plan after each step, until no vertex leads downhill."""
        strain = self.strain(plan)
        yield self._alignment(plan, strain)
        for _ in range(_MOST_STEPS):
            gradient = self.gradient(strain)
            vertex = best_vertex(gradient)
            move = vertex - plan
            if not move.any():
                return
            change = self.strain(vertex) - strain
            slope = float((gradient * move).sum())
            bend = self._alpha * float((change * move).sum())
            step = min(1.0, max(0.0, -slope / (2 * bend))) if bend > 0 else 1.0
            if -step * (slope + bend * step) < _LEAST_GAIN:
                return
            plan, strain = plan + step * move, strain + step * change
            yield self._alignment(plan, strain)

    def gradient(self, strain: Floats) -> Floats:
        return (1 - self._alpha) * self._features + 2 * self._alpha * strain

    def strain(self, plan: Floats) -> Floats:
        """For each pairing, its structural loss under the plan. Directed edges count half each."""
        if self._squared:
            one_way = _squared_strain
        else:
            one_way = _product_strain if np.ptp(plan) == 0 else _sparse_strain
        strains: Floats = np.mean([one_way(a, b, plan) for a, b in self._directions], axis=0)
        return strains

    def _alignment(self, plan: Floats, strain: Floats) -> Alignment:
        semantic, structural = (
            np.maximum((cost * plan).sum(axis=1) * len(plan), 0)
            for cost in (self._features, strain)
        )
        return Alignment(plan, semantic, structural, self._alpha)


def _squared_strain(first: Floats, second: Floats, plan: Floats) -> Floats:
    squares = np.add.outer(first**2 @ plan.sum(axis=1), second**2 @ plan.sum(axis=0))
    strain: Floats = squares - 2 * first @ plan @ second.T
    return strain


def _sparse_strain(first: Floats, second: Floats, plan: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    rows, columns = np.nonzero(plan)
    mass = plan[rows, columns]
    left, right = first.take(rows, axis=1) * mass, second.take(columns, axis=1) * mass
    strain: Floats = cdist(left, right, "cityblock")
    return strain


def _product_strain(first: Floats, second: Floats, plan: Floats) -> Floats:
    """Under a constant plan, each sum of |a - b| over a sorted row comes from its prefix sums."""
    m = len(second)
    values = np.sort(first, axis=1)
    strain = np.empty(plan.shape)
    for j, row in enumerate(np.sort(second, axis=1)):
        prefix = np.concatenate(([0.0], np.cumsum(row)))
        below = np.searchsorted(row, values)
        strain[:, j] = (values * (2 * below - m) + prefix[-1] - 2 * prefix[below]).sum(axis=1)
    return strain * float(plan[0, 0])
