import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from samesay._calibration.bounds import Curve, _test_in_sequence, betting_p, binomial_p, choose

UNITS = st.tuples(st.sampled_from([0.0, 0.1, 0.5, 0.7, 1.0]), st.booleans())


def tail(errors, n, rate):
    return sum(math.comb(n, k) * rate**k * (1 - rate) ** (n - k) for k in range(errors + 1))


def test_binomial_tails_are_exact():
    found = binomial_p(np.array([0.0, 3.0, 3 + 1e-12]), np.array([11.0, 40.0, 40.0]), 0.2)
    assert found == pytest.approx([0.8**11, tail(3, 40, 0.2), tail(3, 40, 0.2)])


def answer(true, false):
    return [(0.1, False)] * true + [(0.1, True)] * false


def test_the_betting_p_value_is_the_inverse_of_the_wealth():
    curve = Curve.of([answer(1, 0)] * 70 + [answer(3, 1)] * 29 + [answer(0, 1)])
    bet = math.sqrt(2 * math.log(10) / (100 * 0.6 * 0.2 * 0.8))
    wealth = (1 + bet * 0.2) ** 70 * (1 - bet * 0.05) ** 29 * (1 - bet * 0.8)
    assert betting_p(curve, 0.2, 0.1) == pytest.approx([1 / wealth])


@pytest.mark.parametrize("n", [11, 30, 60])
@pytest.mark.parametrize(("low", "high"), [(0, 10), (1, 10), (0, 5), (1, 3)])
def test_the_betting_p_value_is_exactly_valid_on_losses_of_two_values(n, low, high):
    """The losses are in tenths, with a mean of 0.2, so every outcome can be listed."""
    chance, passing = (2 - low) / (high - low), 0.0
    for k in range(n + 1):
        curve = Curve.of([answer(10 - high, high)] * k + [answer(10 - low, low)] * (n - k))
        if betting_p(curve, 0.2, 0.1)[0] <= 0.1:
            passing += math.comb(n, k) * chance**k * (1 - chance) ** (n - k)
    assert passing <= 0.1


def test_losses_that_vary_little_need_fewer_answers():
    steady, all_or_nothing = [answer(9, 1)] * 30, [answer(1, 0)] * 27 + [answer(0, 1)] * 3
    assert choose(Curve.of(steady), 0.2, 0.1, binary=False) == 0
    assert choose(Curve.of(all_or_nothing), 0.2, 0.1, binary=False) is None


def test_thresholds_come_from_the_grid_and_not_from_the_risks():
    risks = [0.0, 0.0123, 0.0501, 0.123456, 0.13, 0.9512, 1.0]
    curve = Curve.of([[(risk, False)] for risk in risks])
    assert curve.thresholds.tolist() == [0.0, 0.013, 0.06, 0.13, 0.952, 1.0]
    assert curve.showing.tolist() == [1, 2, 3, 5, 6, 7]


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
