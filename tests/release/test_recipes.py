"""Each recipe gives what it gave on its release. record.py recorded that, on model-written rows."""

from statistics import fmean

import pytest
from release.recorded import RECIPES, UNDER_A_POLICY, VARIANTS, recorded, then_and_now

import samesay

BY_THE_PLAN = (".gauss", ".gauss-structural", ".gauss-atomic")


def cases(table):
    return [(recipe, name) for recipe, setups in table.items() for name in setups]


def assert_as_recorded(recipe, name, checker):
    tolerance = 1e-9 if name.startswith("fast") else 1e-4
    for row, then, now in then_and_now(recipe, name, checker):
        # Closed gates make ties between plans, which a processor's rounding breaks, in 0.1.0 too.
        for path in [path for path in then if name == "binary" and path.endswith(BY_THE_PLAN)]:
            assert now.pop(path) == pytest.approx(then.pop(path), abs=0.1), row
        moved = [path for path in then if now[path] != pytest.approx(then[path], abs=tolerance)]
        assert {path: now[path] for path in moved} == {path: then[path] for path in moved}, row


@pytest.mark.parametrize(("recipe", "name"), cases(UNDER_A_POLICY))
def test_a_stored_policy_scores_decides_and_trims_as_it_did(recipe, name):
    options = UNDER_A_POLICY[recipe][name]
    actions = {row["decision"]["action"] for row in recorded(recipe, name)}
    assert actions == {"answer", "abstain", *([] if "best" in options else ["trim"])}
    policy = RECIPES / str(recipe) / f"{name}.policy.json"
    assert_as_recorded(recipe, name, samesay.Checker(policy=policy, **options))


@pytest.mark.parametrize(("recipe", "name"), cases(VARIANTS))
def test_other_options_score_as_they_did(recipe, name):
    assert_as_recorded(recipe, name, samesay.Checker(recipe=recipe, **VARIANTS[recipe][name]))


def test_the_int8_models_stay_near_the_recorded_risks():
    gaps = [
        abs(now[path] - risk)
        for _, then, now in then_and_now(2, "default", samesay.Checker(recipe=2))
        for path, risk in then.items()
        if path.endswith(".risk") and risk is not None
    ]
    assert fmean(gaps) < 0.005


def test_under_recipe_1_a_logged_choice_that_only_calls_a_tool_is_still_a_failed_draw():
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}
    checker = samesay.Checker(preset="fast", recipe=1)
    result = checker.score_row({"response": call, "samples": ["Bern", call, "Bern", "Basel"]})
    plain = checker.score("Bern", [None, "Bern", "Basel"])
    assert (result.response, result.risk, result.samples_used) == ("Bern", plain.risk, 2)
