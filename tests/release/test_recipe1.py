"""Recipe 1 gives what release 0.1.0 gave. record_recipe.py recorded it, on model-written rows."""

from pathlib import Path

import pytest
from release.record_recipe import PRESETS, VARIANTS
from support import read_jsonl

import samesay

FOLDER = Path(__file__).parent / "recipes" / "1"
ROWS = read_jsonl(FOLDER / "rows.jsonl")
BY_THE_PLAN = (".gauss", ".gauss-structural", ".gauss-atomic")


def leaves(value, path=""):
    if isinstance(value, dict):
        for key, part in value.items():
            yield from leaves(part, f"{path}.{key}")
    elif isinstance(value, list):
        yield f"{path}.length", len(value)
        for i, part in enumerate(value):
            yield from leaves(part, f"{path}[{i}]")
    else:
        yield path, value.rpartition("|version:")[0] if path == ".signature" else value


def assert_as_recorded(name, checker):
    tolerance = 1e-9 if name.startswith("fast") else 1e-4
    for row, stored in zip(ROWS, read_jsonl(FOLDER / f"{name}.jsonl"), strict=True):
        then, now = dict(leaves(stored)), dict(leaves(checker.score_row(row).to_dict()))
        # Later releases may add fields.
        now = {path: now.get(path, "absent") for path in then}
        # Closed gates make ties between plans, which a processor's rounding breaks, in 0.1.0 too.
        for path in [path for path in then if name == "binary" and path.endswith(BY_THE_PLAN)]:
            assert now.pop(path) == pytest.approx(then.pop(path), abs=0.1), row["id"]
        assert now == pytest.approx(then, abs=tolerance), row["id"]


@pytest.mark.parametrize("name", PRESETS)
def test_a_stored_policy_scores_decides_and_trims_as_it_did(name):
    actions = {row["decision"]["action"] for row in read_jsonl(FOLDER / f"{name}.jsonl")}
    assert actions == {"answer", "trim", "abstain"}
    assert_as_recorded(
        name, samesay.Checker(policy=FOLDER / f"{name}.policy.json", **PRESETS[name])
    )


@pytest.mark.parametrize("name", VARIANTS)
def test_other_options_score_as_they_did(name):
    assert_as_recorded(name, samesay.Checker(recipe=1, **VARIANTS[name]))


def test_a_logged_choice_that_only_calls_a_tool_is_still_a_failed_draw():
    call = {"role": "assistant", "tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}
    checker = samesay.Checker(preset="fast", recipe=1)
    result = checker.score_row({"response": call, "samples": ["Bern", call, "Bern", "Basel"]})
    plain = checker.score("Bern", [None, "Bern", "Basel"])
    assert (result.response, result.risk, result.samples_used) == ("Bern", plain.risk, 2)
