"""Fused Gromov-Wasserstein transport between two graphs, by conditional gradient.

With uniform masses, a plan P costs

    (1 - alpha) * sum M[i,j] P[i,j]  +  alpha * sum loss(A[i,k] - B[j,l]) P[i,j] P[k,l].

The inner sum over k and l is the plan's "tensor product", as POT calls it. It is linear in the
plan, so each step updates it from a sparse vertex and the four-index tensor is never built.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import starmap

import numpy as np

from samesay._arrays import Floats
from samesay._methods.simplex import best_vertex

Vertex = Callable[[Floats], Floats]

_MAX_STEPS = 200
_TOLERANCE = 1e-9
# Bounds the arrays of one step, in numbers.
_MOST_CELLS = 1 << 16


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
    """One problem: `features` is M, and `first` and `second` are A and B, which may be directed.

    `vertex` gives the cheapest allowed plan under linear costs, and so sets the constraints.
    """

    def __init__(
        self,
        features: Floats,
        first: Floats,
        second: Floats,
        alpha: float,
        loss: str,
        vertex: Vertex = best_vertex,
    ) -> None:
        self._vertex = vertex
        self._features = features
        self._alpha = alpha
        self._squared = loss == "squared"
        self._directions = [(first, second)]
        if not (np.array_equal(first, first.T) and np.array_equal(second, second.T)):
            self._directions.append((first.T, second.T))

    def solve(self) -> Alignment:
        """The better of two local minima, so an upper bound on the true one."""
        n, m = self._features.shape
        starts = (self._vertex(self._features), np.full((n, m), 1 / (n * m)))
        ends = (deque(self._steps(start), maxlen=1)[0] for start in starts)
        first, second = starmap(self._alignment, ends)
        return second if second.cost < first.cost - _TOLERANCE else first

    def _steps(self, plan: Floats) -> Iterator[tuple[Floats, Floats]]:
        """The start and each later plan, with its product, until no vertex lowers the cost."""
        product = self.tensor_product(plan)
        yield plan, product
        for _ in range(_MAX_STEPS):
            gradient = self.gradient(product)
            vertex = self._vertex(gradient)
            direction = vertex - plan
            if not direction.any():
                return
            change = self.tensor_product(vertex) - product
            slope = float((gradient * direction).sum())
            curvature = self._alpha * float((change * direction).sum())
            step = min(1.0, max(0.0, -slope / (2 * curvature))) if curvature > 0 else 1.0
            if -step * (slope + curvature * step) < _TOLERANCE:
                return
            plan, product = plan + step * direction, product + step * change
            yield plan, product

    def gradient(self, product: Floats) -> Floats:
        return (1 - self._alpha) * self._features + 2 * self._alpha * product

    def tensor_product(self, plan: Floats) -> Floats:
        """For each pairing, its structural loss under the plan. Directed edges count half each."""
        if self._squared:
            one_way = _squared_loss_product
        else:
            is_constant = (plan == plan[0, 0]).all()
            one_way = _constant_plan_product if is_constant else _sparse_plan_product
        forward, *back = (one_way(a, b, plan) for a, b in self._directions)
        return (forward + back[0]) / 2 if back else forward

    def _alignment(self, plan: Floats, product: Floats) -> Alignment:
        semantic, structural = (
            np.maximum((cost * plan).sum(axis=1) * len(plan), 0)
            for cost in (self._features, product)
        )
        return Alignment(plan, semantic, structural, self._alpha)


def free_vertex(cost: Floats) -> Floats:
    """Semi-relaxed transport: the first graph's masses are fixed, and the second's are free."""
    plan = np.zeros(cost.shape)
    plan[np.arange(len(cost)), cost.argmin(axis=1)] = 1 / len(cost)
    return plan


def _squared_loss_product(first: Floats, second: Floats, plan: Floats) -> Floats:
    squares = np.add.outer(first**2 @ plan.sum(axis=1), second**2 @ plan.sum(axis=0))
    product: Floats = squares - 2 * first @ plan @ second.T
    return product


def _sparse_plan_product(first: Floats, second: Floats, plan: Floats) -> Floats:
    from scipy.spatial.distance import cdist

    rows, columns = np.nonzero(plan)
    mass = plan[rows, columns]
    left, right = first.take(rows, axis=1) * mass, second.take(columns, axis=1) * mass
    product: Floats = cdist(left, right, "cityblock")
    return product


def _constant_plan_product(first: Floats, second: Floats, plan: Floats) -> Floats:
    """Under a constant plan, each sum of |a - b| over a sorted row comes from its prefix sums."""
    m = len(second)
    values, rows = np.sort(first, axis=1), np.sort(second, axis=1)
    prefixes = np.hstack([np.zeros((m, 1)), rows.cumsum(axis=1)])
    product = np.empty(plan.shape)
    step = max(_MOST_CELLS // values.size, 1)
    for start in range(0, m, step):
        some = np.arange(start, min(start + step, m))
        below = np.array([row.searchsorted(values) for row in rows[some]])
        j = some[:, None, None]
        sums = values * (2 * below - m) + prefixes[j, -1] - 2 * prefixes[j, below]
        product[:, some] = sums.sum(axis=2).T
    return product * float(plan[0, 0])
