from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from samesay._evaluation.comparison import METRICS
from samesay._evaluation.metrics import Metrics, Ranking, measure

seeds = st.integers(0, 2**32)


def data(seed, size=40):
    """Scores with ties, labels of both classes, and shares."""
    random = np.random.default_rng(seed)
    labels = np.append(random.integers(2, size=size - 2), [0, 1])
    return random.integers(13, size=size) / 13 + 0.01, labels, random.integers(1, 6, size=size) / 7


@given(seeds)
def test_metrics_agree_with_scikit_learn_and_scipy(seed):
    scores, labels, shares = data(seed)
    binary, graded = measure(scores, labels), measure(scores, shares)
    assert binary.auroc() == pytest.approx(sk.roc_auc_score(1 - labels, scores))
    assert binary.auc_pr_false() == pytest.approx(sk.average_precision_score(1 - labels, scores))
    assert binary.auc_pr_true() == pytest.approx(sk.average_precision_score(labels, -scores))
    assert binary.brier() == pytest.approx(sk.brier_score_loss(1 - labels, scores))
    assert graded.brier() == pytest.approx(sk.mean_squared_error(1 - shares, scores))
    assert graded.spearman() == pytest.approx(stats.spearmanr(scores, shares)[0], abs=1e-12)
    assert graded.pearson() == pytest.approx(stats.pearsonr(scores, shares)[0], abs=1e-12)
    errors, risks = calibration_curve(1 - labels, scores, n_bins=10)
    bins = measure(scores, labels).reliability()
    assert (bins.risk, bins.error) == (pytest.approx(risks), pytest.approx(errors))
    assert binary.ece() == pytest.approx(np.average(abs(errors - risks), weights=bins.count))


@given(seeds)
def test_a_counted_draw_equals_the_resampled_items(seed):
    scores, labels, shares = data(seed)
    counts = np.random.default_rng(seed).poisson(1, len(scores))
    for metric in METRICS.values():
        truth = labels if metric.truth == "class" else shares
        resampled = measure(scores.repeat(counts), truth.repeat(counts))
        counted = Metrics(Ranking(scores, truth), counts)
        assert metric.compute(counted) == pytest.approx(metric.compute(resampled), abs=1e-12)


def test_auarc_oracle_and_prr_on_paper():
    found = measure([1, 2, 3, 4], [1, 0, 1, 0])
    auarc, oracle = (1 + 1 / 2 + 2 / 3 + 2 / 4) / 4, (1 + 1 + 2 / 3 + 2 / 4) / 4
    assert (found.auarc(), found.oracle(), found.accuracy()) == pytest.approx((auarc, oracle, 0.5))
    assert found.prr() == pytest.approx((auarc - 0.5) / (oracle - 0.5))
    rejected, accuracy = measure([1, 2, 3, 4], [1, 0, 1, 0]).accuracy_rejection()
    assert rejected.tolist() == [0, 0.25, 0.5, 0.75]
    assert accuracy == pytest.approx([2 / 4, 2 / 3, 1 / 2, 1])


def test_auarc_of_ties_is_the_mean_over_every_way_to_break_them():
    scores, truth = np.array([1, 1, 2, 2, 2]), np.array([1, 0, 0.5, 1, 0])
    broken = [measure(scores + np.array(p) / 10, truth).auarc() for p in permutations(range(5))]
    assert measure(scores, truth).auarc() == pytest.approx(np.mean(broken))


@given(seeds)
def test_ucce_and_qcce_scale_once_over_the_set(seed):
    scores, shares = np.random.default_rng(seed).random((2, 50)) * [[7], [0.6]]
    x, y = ((v - v.min()) / np.ptp(v) for v in (scores, 1 - shares))

    def error(bins):
        return sum(len(b) / 50 * abs(x[b].mean() - y[b].mean()) for b in bins if len(b))

    by_width = np.digitize(x, np.linspace(0, 1, 11)[1:-1])
    found = measure(scores, shares)
    assert found.ucce() == pytest.approx(error([np.flatnonzero(by_width == b) for b in range(10)]))
    assert found.qcce() == pytest.approx(error(np.split(np.argsort(x), 10)))


def test_undefined_metrics_are_none():
    one_class, constant = measure([1, 2], [1, 1]), measure([3, 3], [0, 1])
    for name in ("auroc", "auc_pr_false", "auc_pr_true", "spearman", "pearson", "prr", "ucce"):
        assert METRICS[name].compute(one_class) is None
    assert (constant.auroc(), constant.spearman(), constant.qcce()) == (0.5, None, None)


def test_huge_scores_do_not_overflow():
    assert measure([-1.5e308, 0, 1.5e308], [1, 0.5, 0]).pearson() == pytest.approx(-1)
