import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._calibration.bounds import (
    Curve,
    _test_in_sequence,
    binomial_p,
    choose,
    hoeffding_bentkus_p,
)

UNITS = st.tuples(st.sampled_from([0.0, 0.1, 0.5, 0.7, 1.0]), st.booleans())


def tail(errors, n, rate):
    return sum(math.comb(n, k) * rate**k * (1 - rate) ** (n - k) for k in range(errors + 1))


def test_binomial_tails_are_exact():
    found = binomial_p(np.array([0.0, 3.0, 3 + 1e-12]), np.array([11.0, 40.0, 40.0]), 0.2)
    assert found == pytest.approx([0.8**11, tail(3, 40, 0.2), tail(3, 40, 0.2)])


@pytest.mark.parametrize(("loss", "n"), [(0.0, 20), (1.5, 30), (82.3, 500), (30.0, 100)])
def test_hoeffding_bentkus_is_the_smaller_of_its_two_bounds(loss, n):
    mean = min(loss / n, 0.2)
    divergence = (mean and mean * math.log(mean / 0.2)) + (1 - mean) * math.log((1 - mean) / 0.8)
    wanted = min(math.exp(-n * divergence), math.e * tail(math.ceil(loss), n, 0.2))
    assert hoeffding_bentkus_p(np.array([loss]), np.array([n]), 0.2) == pytest.approx([wanted])


@pytest.mark.parametrize(
    ("p_values", "best"),
    [
        ([0.01, 0.01, 0.08, 0.08], 3),  # The first start hands its level on.
        ([0.01, 0.06, 0.08, 0.0], 0),  # It failed on the way, so it has none to hand on.
        ([0.9, 0.0, 0.05, 0.06], 2),  # A later start does not depend on an earlier one.
        ([0.9, 0.0, 0.9, 0.0], None),  # What lies between starts is never picked out.
    ],
)
def test_thresholds_are_tested_in_fixed_sequences(p_values, best):
    assert _test_in_sequence(np.array(p_values), {0: 0.05, 2: 0.05}) == best


@given(st.lists(st.lists(UNITS, min_size=1, max_size=6), min_size=1, max_size=8))
def test_the_curve_is_what_each_threshold_does(answers):
    curve = Curve.of(answers)
    worst = np.zeros(len(answers))
    assert list(curve.thresholds) == sorted({risk for units in answers for risk, _ in units})
    for i, threshold in enumerate(curve.thresholds):
        kept = [[wrong for risk, wrong in units if risk <= threshold] for units in answers]
        losses = [np.mean(wrong) if wrong else 0 for wrong in kept]
        worst = np.maximum(worst, losses)
        assert (curve.units[i], curve.showing[i]) == (sum(map(len, kept)), sum(map(bool, kept)))
        assert (curve.loss[i], curve.worst_loss[i]) == pytest.approx((sum(losses), worst.sum()))


def test_the_expected_bound_counts_each_answer_at_its_worst():
    recovers = [(0.2, True), (0.3, False), (0.3, False), (0.3, False)]
    curve = Curve.of([[(0.1, False)]] * 7 + [recovers] * 2)
    # From 0.2 on the bound is (2 + 1) / (9 + 1), although the loss falls again at 0.3.
    assert choose(curve, 0.29, None, binary=False) == 0
    assert choose(curve, 0.3, None, binary=False) == 2
