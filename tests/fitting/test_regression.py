import numpy as np
import pytest
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from samesay._fitting.parts import Reach, Table, folds_for
from samesay._fitting.regression import fit_risk, refit
from samesay._weights import Linear

PRIOR = Linear(-1.0, {"a": 1.0, "b": 1.0})


def drawn(count, bias, a, b, seed=0):
    rng = np.random.default_rng(seed)
    features = {"a": rng.normal(size=count), "b": rng.normal(size=count)}
    chance = expit(bias + a * features["a"] + b * features["b"])
    return features, (rng.random(count) < chance).astype(float)


def refitted(features, wrong, prior=PRIOR):
    return refit(prior, features, wrong, np.ones(len(wrong)), np.full(len(features), 0.1))


def test_with_positive_weights_it_is_scikit_learns_regression():
    features, wrong = drawn(500, 0.5, 1.5, 0.7)
    x = np.column_stack(list(features.values()))
    theirs = LogisticRegression(C=1 / (2e-3 * 500), tol=1e-8).fit(x / x.std(axis=0), wrong)
    ours = fit_risk(features, wrong, np.ones(500), None)
    assert list(ours.weights.values()) == pytest.approx(theirs.coef_[0] / x.std(axis=0), abs=0.005)
    assert ours.bias == pytest.approx(theirs.intercept_[0], abs=0.005)


def test_many_labels_outweigh_the_prior_and_few_do_not():
    many, few = (refitted(*drawn(count, 1.0, 2.0, 0.3)) for count in (100_000, 30))
    assert [many.bias, *many.weights.values()] == pytest.approx([1.0, 2.0, 0.3], abs=0.05)
    assert 1 < few.weights["a"] / few.weights["b"] < 1.3
    assert few.bias > -0.5


def test_no_weight_turns_negative():
    features, wrong = drawn(20_000, 0.0, 1.0, -2.0)
    assert list(refitted(features, wrong).weights) == ["a"]
    assert list(fit_risk(features, wrong, np.ones(len(wrong)), None).weights) == ["a"]


def test_a_feature_that_never_varies_keeps_its_weight():
    features, wrong = drawn(2000, 0.0, 3.0, 0.0)
    assert refitted({**features, "b": np.zeros(2000)}, wrong).weights["b"] == 1.0


@pytest.mark.parametrize("seed", range(3))
def test_the_test_of_a_ranking_agrees_with_a_bootstrap(seed):
    """More noise costs more AUROC, so the verdicts must turn at about the same amount of it."""
    from sklearn.metrics import roc_auc_score

    rng = np.random.default_rng(seed)
    wrong = (rng.random(400) < 0.4).astype(float)
    before, noise = wrong + rng.normal(size=400), rng.normal(size=400)
    table = Table({}, wrong, np.arange(400), folds_for(400), Reach())
    draws = rng.integers(400, size=(60, 400))
    verdicts = []
    for amount in (0, 0.02, 0.4, 1):
        after = before + amount * noise
        changes = [
            roc_auc_score(wrong[draw], after[draw]) - roc_auc_score(wrong[draw], before[draw])
            for draw in draws
        ]
        verdicts.append(table.ranks_as_well(after, before))
        assert verdicts[-1] == (np.mean(changes) - 2 * np.std(changes) >= -0.0075)
    assert verdicts == [True, True, False, False]
