"""Records this version for later ones to be held to: surface, stored files and newest recipe.

Run it when releasing: PYTHONPATH=tests python -m release.record
"""

import argparse
import json
import shutil
import sys
from dataclasses import replace
from pathlib import Path

from release.make_fixtures import make_fixtures, scored, synthetic_rows
from release.recorded import RECIPES, UNDER_A_POLICY, VARIANTS, recorded
from support import write_jsonl

import samesay
from samesay._recipe import LATEST_RECIPE
from samesay._signature import parse_signature

HERE = Path(__file__).resolve().parent


def splitting_policy(options):
    """Calibrated on labels that mean nothing, then made to cover every basis and split the rows."""
    rows = [
        row | {"samples": row["samples"][:5], "correct": 1, "sample_correct": [1] * 5}
        for row in synthetic_rows(short=8, long=6)
    ]
    level = "answer" if "best" in options else "claim"
    policy = samesay.calibrate(scored(rows, **options), 0.9, level=level)
    stretched = {
        "threshold": 0.35,
        "min_samples": 2,
        "bases": ("samples", "context", "both"),
    }
    rules = {form: replace(rule, **stretched) for form, rule in policy.rules.items()}
    return replace(
        policy, rules=rules, promise="A test policy, which promises nothing.", summary=()
    )


def record_recipe(recipe):
    folder = RECIPES / str(recipe)
    fitted = samesay.fit(scored(synthetic_rows(), preset="fast"))
    fitted.save(folder / "fitted.weights.json")
    checkers = {name: samesay.Checker(**options) for name, options in VARIANTS[recipe].items()}
    for name, options in UNDER_A_POLICY[recipe].items():
        splitting_policy(options).save(folder / f"{name}.policy.json")
        checkers[name] = samesay.Checker(policy=folder / f"{name}.policy.json", **options)
    for name, checker in checkers.items():
        results = map(checker.score_row, recorded(recipe, "rows"))
        write_jsonl(folder / f"{name}.jsonl", (result.to_dict() for result in results))


def is_of_an_earlier_release(recipe):
    if not (path := RECIPES / str(recipe) / "fast.jsonl").exists():
        return False
    first = json.loads(path.read_bytes().splitlines()[0])
    return parse_signature(first["signature"])["version"] != samesay.__version__


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--again", action="store_true", help="only until the version is released")
    fixtures = HERE / "fixtures" / samesay.__version__
    if not parser.parse_args().again and fixtures.exists():
        sys.exit(f"{samesay.__version__} is recorded. If it is not released yet, pass --again")
    shutil.copy(HERE / "surface.txt", HERE / "surfaces" / f"{samesay.__version__}.txt")
    if not is_of_an_earlier_release(LATEST_RECIPE):
        record_recipe(LATEST_RECIPE)
    shutil.rmtree(fixtures, ignore_errors=True)
    make_fixtures(fixtures)


if __name__ == "__main__":
    main()
