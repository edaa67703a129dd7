import subprocess
import sys
import tracemalloc
from itertools import pairwise, starmap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._methods.simplex import best_vertex
from samesay._methods.transport import Transport

seeds, sizes, alphas = st.integers(0, 2**32), st.integers(1, 7), st.floats(0, 1)
losses = st.sampled_from(["absolute", "squared"])


def graphs(seed, n, m, directed=False):
    random = np.random.default_rng(seed)

    def structure(size):
        values = random.random((size, size))
        return (values if directed else values + values.T) * (1 - np.eye(size))

    return random.random((n, m)), structure(n), structure(m)


def tensor(first, second, loss="absolute"):
    differences = first[:, None, :, None] - second[None, :, None, :]
    return np.abs(differences) if loss == "absolute" else differences**2


def four_index_cost(features, losses, alpha, plan):
    structural = np.einsum("ijkl,ij,kl", losses, plan, plan)
    return (1 - alpha) * (features * plan).sum() + alpha * structural


def descend(problem, start):
    """Every step that `solve` takes from this start, with its cost."""
    return starmap(problem._alignment, problem._steps(start))


def product(n, m):
    return np.full((n, m), 1 / (n * m))


@given(seeds, sizes, sizes, alphas, losses, st.booleans())
def test_every_step_has_the_four_index_cost_keeps_the_marginals_and_descends(
    seed, n, m, alpha, loss, directed
):
    features, first, second = graphs(seed, n, m, directed)
    problem = Transport(features, first, second, alpha, loss)
    for start in (product(n, m), best_vertex(features)):
        steps = list(descend(problem, start))
        for step in steps:
            expected = four_index_cost(features, tensor(first, second, loss), alpha, step.plan)
            assert step.cost == pytest.approx(expected, abs=1e-10)
            assert step.plan.min() >= -1e-15
            assert step.plan.sum(axis=1) == pytest.approx(np.full(n, 1 / n))
            assert step.plan.sum(axis=0) == pytest.approx(np.full(m, 1 / m))
        assert all(later.cost <= earlier.cost + 1e-12 for earlier, later in pairwise(steps))
        assert problem.solve().cost <= steps[-1].cost + 1e-8


@given(seeds, sizes, sizes, alphas, losses, st.booleans())
def test_gradient_matches_the_four_index_sum(seed, n, m, alpha, loss, directed):
    features, first, second = graphs(seed, n, m, directed)
    problem, losses = Transport(features, first, second, alpha, loss), tensor(first, second, loss)
    for plan in (
        product(n, m),
        best_vertex(features),
        (product(n, m) + best_vertex(-features)) / 2,
    ):
        structural = np.einsum("ijkl,kl", losses, plan) + np.einsum("klij,kl", losses, plan)
        expected = (1 - alpha) * features + alpha * structural
        assert problem.gradient(problem.tensor_product(plan)) == pytest.approx(expected, abs=1e-10)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("alpha", [0.2, 0.5, 0.9])
def test_squared_loss_matches_pot_from_the_same_start(alpha, directed, monkeypatch):
    monkeypatch.setenv("POT_BACKEND_DISABLE_PYTORCH", "1")
    import ot

    for seed in range(8):
        features, first, second = graphs(seed, 6, 9, directed)
        for start in (product(6, 9), best_vertex(features)):
            *_, ours = descend(Transport(features, first, second, alpha, "squared"), start)
            theirs = ot.gromov.fused_gromov_wasserstein2(
                features, first, second, alpha=alpha, G0=start, symmetric=not directed
            )
            assert ours.cost == pytest.approx(theirs, abs=1e-6)


@given(seeds, st.integers(1, 12), alphas, losses)
def test_a_permuted_copy_costs_nothing(seed, n, alpha, loss):
    random = np.random.default_rng(seed)
    vectors = random.normal(size=(n, 8))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    costs, order = 1 - vectors @ vectors.T, random.permutation(n)
    found = Transport(costs[:, order], costs, costs[np.ix_(order, order)], alpha, loss).solve()
    assert found.cost == pytest.approx(0, abs=1e-9)


@given(seeds, sizes, sizes, alphas, st.floats(0, 0.5))
def test_lemma_4_1_bounds_the_change_of_cost_at_any_fixed_plan(seed, n, m, alpha, noise):
    before = graphs(seed, n, m)
    after = [
        part + noise * shift for part, shift in zip(before, graphs(seed + 1, n, m), strict=True)
    ]
    bound = (1 - alpha) * np.abs(before[0] - after[0]).max()
    bound += alpha * np.abs(tensor(*before[1:]) - tensor(*after[1:])).max()
    for plan in (product(n, m), Transport(*before, alpha, "absolute").solve().plan):
        first, second = (
            next(descend(Transport(*parts, alpha, "absolute"), plan)).cost
            for parts in (before, after)
        )
        assert abs(first - second) <= bound + 1e-12


def test_large_graphs_never_hold_the_four_index_tensor():
    n = 80
    problem = Transport(*graphs(0, n, n + 1), 0.5, "absolute")
    Transport(*graphs(0, 2, 3), 0.5, "absolute").solve()
    tracemalloc.start()
    problem.solve()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n**3


def test_solving_imports_no_framework_and_leaves_the_users_pot_alone():
    script = """
import os, sys
import numpy as np
from samesay._methods.simplex import best_vertex
assert best_vertex(1 - np.eye(2)).tolist() == [[0.5, 0], [0, 0.5]]
assert not {"torch", "sklearn", "ot"} & {name.split(".")[0] for name in sys.modules}
assert not [name for name in os.environ if name.startswith("POT_")]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
