"""An answer-level policy reads a long answer's `risk_any`; a claim-level one never does."""

import math
from dataclasses import replace

import pytest
from synthetic_scores import SIGNATURE, claim_policy, long, row

from samesay import Checker, SamesayError, calibrate
from samesay._policy.stopping import Stop


def answer(risk_any, **changes):
    """`risk` is 0.2 whatever `risk_any` is, so it cannot tell right from wrong."""
    return long([0.1, 0.3], risk_any=risk_any, **changes)


ROWS = [row(answer(0.4), correct=1)] * 100 + [row(answer(0.9), correct=0)] * 100


@pytest.fixture(scope="module")
def policy():
    return calibrate(ROWS, 0.1)


def test_the_threshold_and_the_probability_are_on_risk_any(policy):
    assert "answer at risk_any 0.4 or less" in str(policy)
    shown, withheld = policy.decide(answer(0.4)), policy.decide(answer(0.9))
    assert (shown.action, withheld.action) == ("answer", "abstain")
    # Each bin of 100 labels is smoothed by half an error and half a success.
    assert (shown.probability, withheld.probability) == (round(0.5 / 101, 4), round(100.5 / 101, 4))


def test_without_risk_any_the_threshold_is_on_risk():
    rows = [row(long([0.2]), correct=1)] * 100 + [row(long([0.6]), correct=0)] * 100
    assert "answer at risk 0.2 or less" in str(calibrate(rows, 0.1))


def test_a_claim_level_policy_ignores_it():
    policy = calibrate(
        [row(long([0.3, 0.9], risk_any=0.93), claim_labels=[1, 0])] * 60, 0.1, level="claim"
    )
    assert policy == claim_policy()
    assert policy.decide(answer(0.99)).action == "answer"
    watcher = policy.watch_drift()
    for _ in range(100):
        watcher.add(long([0.3, 0.9], risk_any=0.93))
    assert watcher.notice() is None


@pytest.mark.parametrize(("risks", "drifts"), [((0.4, 0.9), False), ((0.9, 0.95), True)])
def test_drift_is_watched_in_it(policy, risks, drifts):
    watcher = policy.watch_drift()
    for risk in risks * 50:
        watcher.add(answer(risk))
    assert (watcher.notice() is not None) == drifts


def test_sampling_stops_by_it(policy):
    adaptive = replace(policy, stops=(Stop(2, math.log(4)),))
    assert adaptive.settled(answer(0.9, samples_used=2))
    assert not adaptive.settled(answer(0.5, samples_used=2))


def test_the_replay_reads_it(monkeypatch):
    def score_many(rows):
        for given in rows:
            risk_any = 0.01 if given["response"].startswith("Right") else 0.9
            yield answer(risk_any, samples_used=len(given["samples"]))

    checker = Checker(preset="fast")
    checker.signature, checker.score_many = SIGNATURE, score_many
    monkeypatch.setattr("samesay._calibration.replay.under_recipe", lambda given, _: given)
    rows = [given | {"response": "Right" if given["correct"] else "Wrong"} for given in ROWS]
    policy = calibrate(rows, 0.1, adaptive=True, checker=checker)
    assert "answered: 50.0%, error among them: 0.0%" in str(policy)
    assert policy.rules["long"].usual_risks == (0.01,) * 25 + (0.9,) * 25


def test_one_out_of_range_is_refused():
    with pytest.raises(SamesayError, match=r"from 0 to 1, not 1\.5"):
        calibrate([row(answer(1.5), correct=1), *ROWS], 0.1)
