"""Records what the installed release gives for a recipe's rows, which test_recipe1.py then holds.

Run it once, with the release that introduced the recipe: python record_recipe.py recipes/1
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import samesay

# int8 kernels round differently from one processor to the next, enough to flip a verdict.
_EXACT = {"precision": "fp32"}
# Each is scored under a stored policy, which trims at a risk of 0.35.
PRESETS = {"fast": {"preset": "fast"}, "default": _EXACT}
# These are scored without a policy.
VARIANTS = {
    "fast-boxed": {"preset": "fast", "extract": "boxed"},
    "fast-short": {"preset": "fast", "form": "short", "max_samples": 3},
    "fast-long": {"preset": "fast", "form": "long"},
    "graded": {"gate": "graded", "method": "all", **_EXACT},
    "binary": {"gate": "binary", **_EXACT},
}


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def trimming_policy(options, rows):
    """Calibrated on labels that mean nothing, then given a threshold that splits the rows."""
    scored = []
    for row, result in zip(rows, samesay.Checker(**options).score_many(rows), strict=True):
        labels = {"correct": 1, "claim_labels": [1] * len(result.claims)}
        claims = {"claims": [claim.text for claim in result.claims]}
        scored.append({**row, **labels, **claims, "samesay": result.to_dict()})
    policy = samesay.calibrate(scored * 20, 0.5, level="claim")
    rules = {form: replace(rule, threshold=0.35) for form, rule in policy.rules.items()}
    return replace(
        policy, rules=rules, promise="A test policy, which promises nothing.", summary=()
    )


def record(folder):
    rows = read(folder / "rows.jsonl")
    checkers = {name: samesay.Checker(**options) for name, options in VARIANTS.items()}
    for name, options in PRESETS.items():
        trimming_policy(options, rows).save(folder / f"{name}.policy.json")
        checkers[name] = samesay.Checker(policy=folder / f"{name}.policy.json", **options)
    for name, checker in checkers.items():
        lines = (json.dumps(result.to_dict()) + "\n" for result in checker.score_many(rows))
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    record(Path(sys.argv[1]))
