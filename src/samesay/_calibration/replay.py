"""Plays the stopping rule on the samples of labelled rows, so that the bound covers it."""

import logging
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from samesay._calibration.cases import CalibrationSet, Round
from samesay._checker import Checker, given_options, under_recipe
from samesay._errors import SetupError
from samesay._policy.rule import policy_risk
from samesay._policy.setup import Setup
from samesay._policy.stopping import Stop, open_range, round_sizes
from samesay._rows import response_index

logger = logging.getLogger("samesay")

_SCORED_FIELDS = ("response", "prompt", "question", "claims", "context")

# The margin, in standard errors. Higher draws more samples, and gives up fewer answers.
_MARGIN = 1.2


def replay_labelled(labelled: CalibrationSet, checker: Checker | None) -> tuple[Stop, ...]:
    """Record each labelled case's risk after every round, and return the stopping rule."""
    setup = labelled.setup()
    early = _early_rounds(setup.samples)
    plans = {
        place: round_sizes(early, case.samples_drawn)
        for place, case in enumerate(labelled.cases)
        if case.is_labelled
    }
    results = _matching_checker(setup, checker).score_many(
        _first_samples(labelled.rows[place].fields, count)
        for place, plan in plans.items()
        for count in plan
    )
    logger.info("replaying the stopping rule on %s labelled rows", f"{len(plans):,}")
    paths = {}
    for place, plan in plans.items():
        case, scored = labelled.cases[place], [next(results) for _ in plan]
        risks = [policy_risk("answer", result) for result in scored]
        last, last_risk = scored[-1], risks[-1]
        if last_risk is None or (last.form, last.basis) != (case.form, case.basis):
            cause = last.error.message if last.error else "its text does not match its scores"
            raise SetupError(f"{labelled.rows[place].where}: cannot be scored again: {cause}")
        # The stored risk is not used: it may be one at which an earlier policy stopped.
        labelled.cases[place] = replace(case, risk=last_risk, samples_used=last.samples_used)
        paths[place] = [(risk, r.samples_used) for risk, r in zip(risks, scored, strict=True)]

    stops = _stops(early, setup.samples, [labelled.cases[place].risk for place in plans])
    for place, path in paths.items():
        rounds = tuple(
            Round(risk, count, *open_range(stops, risk, used))
            for count, (risk, used) in zip(plans[place], path, strict=True)
        )
        labelled.cases[place] = replace(labelled.cases[place], rounds=rounds)
    return stops


def _early_rounds(budget: int) -> list[int]:
    """2, 4, 7, 12 and so on. Few rounds, since each costs the delay of a request."""
    if budget < 3:
        raise SetupError(f"adaptive sampling needs rows of 3 samples or more, not {budget}")
    counts = [2]
    while (count := math.ceil(1.6 * counts[-1])) < budget:
        counts.append(count)
    return counts


def _stops(counts: Sequence[int], budget: int, risks: Sequence[float]) -> tuple[Stop, ...]:
    """Margins that shrink as a mean's standard error does, in units of the spread of the risks.

    That unit makes the rule independent of the scale of the risk weights. No label enters it.
    """
    clipped = np.clip(risks, 0.01, 0.99)
    spread = round(_MARGIN * float(np.log(clipped / (1 - clipped)).std()), 1)
    return tuple(Stop(k, round(spread * math.sqrt(1 / k - 1 / budget), 3)) for k in counts)


def _matching_checker(setup: Setup, given: Checker | None) -> Checker:
    """A checker that scores as the labelled rows were scored."""
    if given and given.policy:
        raise SetupError("adaptive calibration needs a checker without a policy", "bad-option")
    weights = setup.weights_file
    try:
        if given and not weights:
            checker = under_recipe(given, setup.recipe.number)
        else:
            options = given_options(given) if given else _options_of(setup)
            checker = Checker(**(options | {"weights": weights} if weights else options))
        if not (problem := setup.differences(checker.signature)):
            return checker
    except SetupError as error:
        problem = error.message
    raise SetupError(
        f"adaptive calibration scores the rows again, and cannot do so as before: {problem}. "
        "Pass the Checker that scored them, as samesay.calibrate(..., checker=checker)",
        "policy-setup",
    )


def _options_of(setup: Setup) -> dict[str, Any]:
    recipe = setup.recipe
    kept = ("form", "extract", "context-from")
    options = {name.replace("-", "_"): value for name, value in recipe.options if name in kept}
    for role, model in (("nli", recipe.nli), ("embedder", recipe.embedder)):
        if model:
            options[role] = model.rpartition("@")[0]
    # Two precisions, one for each model, come only from `auto`.
    if recipe.precision and "+" not in recipe.precision:
        options["precision"] = recipe.precision
    named = {"recipe": recipe.number, "preset": recipe.preset, "gate": recipe.gate}
    return {
        **options,
        **named,
        "weights": recipe.weights,
        "max_samples": setup.max_samples,
        "method": "none",
    }


def _first_samples(fields: Mapping[str, Any], count: int) -> dict[str, Any]:
    """The row as `ask` had it after `count` samples, without its labels."""
    row = {name: fields[name] for name in _SCORED_FIELDS if name in fields}
    index = response_index(fields)
    stop = count if index is None else index + 1 + count
    for name in ("samples", "sample_info"):
        if isinstance(fields.get(name), list | tuple):
            row[name] = fields[name][:stop]
    if isinstance(logprobs := fields.get("logprobs"), Mapping):
        drawn = logprobs.get("samples")
        row["logprobs"] = {**logprobs, "samples": None if drawn is None else drawn[:stop]}
    return row
