"""Seeded simulations in which the true error of every threshold is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom
from synthetic_scores import long, row, short

import samesay
from samesay._calibration.bounds import Curve, binomial_p, choose
from samesay._calibration.cases import Case, Round
from samesay._policy.stopping import Stop, open_range

BOUND, FAILURE = 0.2, 0.1
GRID = (np.arange(4000) + 0.5) / 4000

# The chance that an answer is wrong, by its risk.
ERROR_RATES = {
    "just above the bound": lambda risk: np.full_like(risk, 0.205),
    "rising": lambda risk: risk * 0.8,
    "rising slowly through the bound": lambda risk: 0.15 + 0.2 * risk,
    "falling": lambda risk: 0.3 - 0.19 * risk,
    "in waves": lambda risk: 0.19 + 0.19 * np.sin(25 * risk),
}


def assert_no_more_often_than_promised(broken, failure=FAILURE):
    assert sum(broken) <= binom.ppf(0.99, len(broken), failure)


def threshold_of(scored, max_error, form="short"):
    try:
        return samesay.calibrate(scored, max_error).rules[form].threshold
    except samesay.SamesayError as error:
        assert error.code == "bound-not-met"
        return None


def answer_curve(risks, wrong):
    return Curve.of([[unit] for unit in zip(risks.tolist(), wrong.tolist(), strict=True)])


def answer_trials(rate, places, trials, rows=400):
    """For each trial: the true error and share answered, and the curve that it was chosen on."""
    rng = np.random.default_rng(1)
    population = GRID.round(places)
    for _ in range(trials):
        risks = rng.choice(population, rows)
        curve = answer_curve(risks, rng.random(rows) < rate(risks))
        place = choose(curve, BOUND, FAILURE, binary=True)
        answered = population[population <= (-1 if place is None else curve.thresholds[place])]
        yield rate(answered).mean() if len(answered) else 0, len(answered) / len(GRID), curve


@pytest.mark.parametrize("places", [1, 6], ids=["tied", "distinct"])
@pytest.mark.parametrize("shape", ERROR_RATES)
def test_the_answer_bound_holds(shape, places):
    trials = answer_trials(ERROR_RATES[shape], places, 400)
    assert_no_more_often_than_promised([error > BOUND for error, _, _ in trials])


def test_the_simulation_catches_taking_the_largest_passing_threshold():
    trials = answer_trials(ERROR_RATES["just above the bound"], 6, 200)
    naive = [(binomial_p(c.loss, c.showing, BOUND) <= FAILURE).any() for _, _, c in trials]
    assert np.mean(naive) > 0.3


def test_the_share_answered_is_near_an_oracles():
    # The error up to t is 0.4 t, so an oracle answers half.
    shares = [share for _, share, _ in answer_trials(ERROR_RATES["rising"], 6, 50, rows=2000)]
    assert 0.43 < np.mean(shares) < 0.5


def claim_answers(rng, count, rate):
    """Answers of 1 to 8 claims. In half of them, the claims are all true or all false together."""
    for size in rng.integers(1, 9, count):
        risks = rng.random(size).round(1)
        luck = rng.random(1 if rng.random() < 0.5 else size)
        yield list(zip(risks.tolist(), (luck < rate(risks)).tolist(), strict=True))


def true_losses(rate):
    """By threshold: the mean loss over answers that keep a claim, and over all answers."""
    rng = np.random.default_rng(2)
    risks = rng.random((100_000, 8)).round(1)
    present = np.arange(8) < rng.integers(1, 9, (len(risks), 1))
    for threshold in np.unique(risks):
        kept = present & (risks <= threshold)
        loss = (rate(risks) * kept).sum(axis=1) / np.maximum(kept.sum(axis=1), 1)
        yield threshold, (loss[kept.any(axis=1)].mean(), loss.mean())


@pytest.mark.parametrize("answers", [30, 100])
@pytest.mark.parametrize("shape", ["just above the bound", "rising", "in waves"])
def test_both_claim_bounds_hold(shape, answers):
    rate, rng = ERROR_RATES[shape], np.random.default_rng(3)
    truth = dict(true_losses(rate))
    broken, expected = [], []
    for _ in range(250):
        curve = Curve.of(list(claim_answers(rng, answers, rate)))
        place = choose(curve, BOUND, FAILURE, binary=False)
        broken.append(place is not None and truth[curve.thresholds[place]][0] > BOUND)
        place = choose(curve, BOUND, None, binary=False)
        expected.append(0 if place is None else truth[curve.thresholds[place]][1])
    assert_no_more_often_than_promised(broken)
    assert BOUND / 4 < np.mean(expected) <= BOUND


def test_the_claim_bound_holds_where_a_rare_answer_is_wholly_false():
    """Betting gains most on steady losses, so this is its hardest case: most look like 0.1."""
    rng, chance = np.random.default_rng(6), (0.205 - 0.1) / 0.9
    steady, false = [(0.1, i == 0) for i in range(10)], [(0.1, True)]
    passed = [
        choose(Curve.of([steady] * (20 - k) + [false] * k), BOUND, FAILURE, binary=False) == 0
        for k in rng.binomial(20, chance, 500)
    ]
    assert any(passed)
    assert_no_more_often_than_promised(passed)


@pytest.mark.parametrize("null_share", [0.0, 0.05, 0.5])
def test_the_answer_bound_holds_where_claim_labels_are_null(null_share):
    """34% of answers hold one false claim, and the risk tells only the safest fifth apart."""
    rng, rates = np.random.default_rng(7), {0.1: 0.02, 0.5: 0.42}
    results = {risk: long([risk] * 3, risk_any=risk) for risk in rates}
    claims = [claim.text for claim in results[0.1].claims]
    thresholds = []
    for _ in range(40):
        scored = []
        for risk in rng.choice(list(rates), 300, p=[0.2, 0.8]).tolist():
            truths = [int(rng.random() >= rates[risk]), 1, 1]
            labels = [None if rng.random() < null_share else truth for truth in truths]
            scored.append({"claims": claims, "claim_labels": labels, "samesay": results[risk]})
        thresholds.append(threshold_of(scored, 0.3 if null_share == 0.05 else BOUND, "long"))
    assert_no_more_often_than_promised([threshold == 0.5 for threshold in thresholds])
    assert (thresholds.count(0.1) > 20) == (null_share < 0.5)


def test_the_answer_bound_holds_where_a_judge_is_unsure_of_false_claims():
    """Leaving the unfinished answers out would leave nearly only right ones."""
    rng, result = np.random.default_rng(8), long([0.2, 0.2])
    fields = {"claims": [claim.text for claim in result.claims], "samesay": result}
    passed = []
    for _ in range(20):
        labels = rng.choice([1, 0, None], 200, p=[0.66, 0.04, 0.3])
        scored = [{**fields, "claim_labels": [1, label]} for label in labels]
        passed.append(threshold_of(scored, BOUND, "long") is not None)
    assert not any(passed)


@pytest.mark.parametrize("has_ids", [True, False])
def test_the_bound_holds_where_each_row_comes_three_times(has_ids):
    """The true error is 5.5%. Only the run without ids, whose rows all count, breaks 5%."""
    rng, result = np.random.default_rng(9), short(0.1)
    passed = []
    for _ in range(100):
        labels = enumerate(rng.random(60) >= 0.055)
        once = [
            {"id": i if has_ids else None, "correct": ok, "samesay": result} for i, ok in labels
        ]
        passed.append(threshold_of([dict(each) for each in once * 3], 0.05) is not None)
    assert (np.mean(passed) <= FAILURE) == has_ids


def test_the_bound_holds_over_mixed_forms_with_null_risks_and_labels():
    rng = np.random.default_rng(4)
    risks = np.arange(10) / 10
    # The same risk means little for a short answer, and much for a long one.
    rates = {"short": 0.45 * risks, "long": np.minimum(0.02 + 1.2 * risks, 1)}
    results = {"short": [short(float(r)) for r in risks], "long": [long([r, r]) for r in risks]}
    rows = {
        (form, i, label): {"correct": label, "samesay": result}
        for form in results
        for i, result in enumerate(results[form])
        for label in (0, 1, None)
    }
    broken, shares = [], []
    for _ in range(100):
        scored = [row(short(None, form=None), correct=0)] * 20
        for form in results:
            for i in rng.integers(10, size=250):
                label = None if rng.random() < 0.1 else int(rng.random() >= rates[form][i])
                scored.append(rows[form, i, label])
        policy = samesay.calibrate(scored, BOUND)
        answered = {
            form: rates[form][[policy.decide(r).action == "answer" for r in results[form]]]
            for form in results
        }
        broken.append(any(len(errors) and errors.mean() > BOUND for errors in answered.values()))
        shares.append([len(errors) / 10 for errors in answered.values()])
    assert_no_more_often_than_promised(broken)
    short_share, long_share = np.mean(shares, axis=0)
    assert short_share > 0.55 > 0.4 > long_share > 0.1


def test_the_bound_covers_stopping_early():
    """Two lucky samples look as good as ten here, so a threshold fitted on ten would not do."""
    rng = np.random.default_rng(5)
    stops = (Stop(2, 0.3), Stop(4, 0.2))
    base = Case("short", "en", 0.0, 10, 10, (0.0,), (1,), (1,), (False,))

    def draw(count):
        knows = rng.beta(0.7, 0.5, count)
        agreeing = np.cumsum(rng.random((count, 10)) < knows[:, None], axis=1)
        paths = (1 - (agreeing + 0.5) / np.arange(2, 12)).tolist()
        shown_from = []
        for path in paths:
            rounds = [Round(path[k - 1], k, *open_range(stops, path[k - 1], k)) for k in (2, 4, 10)]
            shown_from += replace(base, risk=path[-1], rounds=tuple(rounds)).shown_from(5)
        return np.array(shown_from), 1 - knows

    shown_from, error = draw(20_000)
    broken = []
    for _ in range(500):
        sample = rng.integers(len(error), size=400)
        curve = answer_curve(shown_from[sample], rng.random(400) < error[sample])
        place = choose(curve, BOUND, FAILURE, binary=True)
        if place is not None:
            broken.append(error[shown_from <= curve.thresholds[place]].mean() > BOUND)
    assert len(broken) > 400
    assert_no_more_often_than_promised(broken)
