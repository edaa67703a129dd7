"""The stopping rule must do the same in calibration, in `score` and in `ask`."""

import math
import re
from dataclasses import replace
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, data_file, read_jsonl
from synthetic_scores import answer_policy, short

import samesay
from samesay._calibration.cases import Case, Round
from samesay._policy.stopping import Stop, open_range

STOPS = (Stop(2, math.log(4)), Stop(4, 0.5), Stop(7, 0.2))
PLAIN = answer_policy()
RISKS = st.sampled_from([0.0, 0.05, 0.2, 0.3, 0.45, 0.5, 0.8, 1.0])


def scored(rows, checker):
    results = zip(rows, checker.score_many(rows), strict=True)
    return [{**row, "samesay": result} for row, result in results]


def test_the_margin_is_in_log_odds():
    assert open_range(STOPS, 0.5, 3) == pytest.approx((0.2, 0.8))
    assert open_range(STOPS, 0.5, 1) == (-math.inf, math.inf)


@given(st.lists(st.tuples(RISKS, st.integers(0, 2)), min_size=4, max_size=4))
def test_one_number_a_row_gives_the_decision_at_every_threshold(steps):
    counts, used, results = (2, 4, 7, 10), 0, []
    for risk, failed_draws in steps:
        used += 2 - failed_draws
        results.append(short(risk, samples_used=used))
    rounds = tuple(
        Round(r.risk, count, *open_range(STOPS, r.risk, r.samples_used))
        for r, count in zip(results, counts, strict=True)
    )
    case = Case("short", "en", results[-1].risk, used, 10, (0.0,), (1,), (1,), (False,), rounds)
    edges = [edge for r in rounds for edge in (r.low, r.risk, r.high) if 0 <= edge <= 1]
    for threshold in {0.0, 0.25, 1.0, *edges}:
        rule = replace(PLAIN.rules["short"], threshold=threshold)
        policy = replace(PLAIN, stops=STOPS, rules={"short": rule})
        stop = next((i for i, result in enumerate(results) if policy.settled(result)), 3)
        is_answered = policy.decide(results[stop]).action == "answer"
        assert is_answered == (case.shown_from(rule.min_samples)[0] <= threshold)
        assert case.last_round(threshold).samples == counts[stop]


@pytest.fixture(scope="module")
def rows():
    return read_jsonl(ROOT / "examples" / "labelled.jsonl")[:200]


@pytest.fixture(scope="module")
def policy(rows, fast_checker):
    return samesay.calibrate(scored(rows, fast_checker), 0.2, adaptive=True)


def test_the_rule_does_not_depend_on_the_labels(rows, policy, fast_checker):
    all_right = scored([{**row, "correct": 1} for row in rows], fast_checker)
    assert samesay.calibrate(all_right, 0.2, adaptive=True).stops == policy.stops
    assert policy.rounds(10) == [2, 4, 7, 10]


def test_scoring_with_the_policy_does_what_calibration_replayed(rows, policy):
    results = list(samesay.Checker(policy=policy).score_many(rows))
    answered = fmean(result.decision.action == "answer" for result in results)
    samples = fmean(result.samples_used for result in results)
    assert f"answered: {answered:.1%}" in str(policy)
    assert f"drew {samples:.1f} of 10 samples" in str(policy)
    assert samples < 6


def test_ask_pays_only_for_the_samples_that_scoring_uses(rows, policy):
    checker = samesay.Checker(policy=policy)
    model = samesay.LLM(lambda _: waiting.pop(0), concurrency=1)
    for row in rows[:25]:
        waiting = list(row["samples"])
        asked = checker.ask(row["prompt"], llm=model, response=row["response"])
        stored = checker.score_row(row)
        assert asked.decision == stored.decision
        assert 10 - len(waiting) == stored.samples_used


def test_ask_scores_each_round_once(policy):
    seen = []
    counted = samesay.Method("counted", lambda facts: seen.append(len(facts.answers) - 1) or 0)
    never_settled = replace(policy, stops=tuple(Stop(stop.samples, 100) for stop in policy.stops))
    checker = samesay.Checker(policy=never_settled, method=counted)
    checker.ask("Capital of Norway?", llm=lambda _: "Oslo")
    assert seen == [2, 4, 7, 10]


def test_a_policy_given_to_ask_replaces_the_checkers_stopping_rule(policy):
    checker, asked = samesay.Checker(policy=policy), {"llm": lambda _: "Oslo"}
    assert checker.ask("Capital of Norway?", **asked).samples_used < 10
    whole = checker.ask("Capital of Norway?", policy=replace(policy, stops=()), **asked)
    assert (whole.samples_used, whole.decision.action) == (10, "answer")


def test_a_checker_that_scores_otherwise_is_refused(rows, fast_checker):
    other = samesay.Checker(preset="fast", form="short")
    with pytest.raises(samesay.SamesayError, match="form is short, and was not set"):
        samesay.calibrate(scored(rows[:30], fast_checker), 0.2, adaptive=True, checker=other)


def test_half_the_samples_serve_on_real_answers():
    checker = samesay.Checker(preset="fast", max_samples=10)
    rows = scored(read_jsonl(data_file("short_triviaqa_llama13b.jsonl")), checker)
    plain, early = (str(samesay.calibrate(rows, 0.25, adaptive=a)) for a in (False, True))
    full, adaptive = (float(re.search(r"answered: ([\d.]+)%", text)[1]) for text in (plain, early))
    assert float(re.search(r"drew ([\d.]+) of 10", early)[1]) <= 5
    assert adaptive >= full - 4
