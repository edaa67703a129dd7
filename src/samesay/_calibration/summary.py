"""Says in words what a policy did on the labelled rows, or why there is none."""

import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from statistics import fmean

from samesay._calibration.bounds import answers_needed, choose
from samesay._calibration.forms import FormFit, Goal
from samesay._errors import SetupError

_REUSED_LABELS = (
    "Choosing a bound from the same labels weakens the guarantee: confirm it on fresh ones"
)


def describe_form(fit: FormFit, threshold: float | None, forms: int) -> Iterator[str]:
    shows = "no threshold met the bound, so the policy abstains on all of them"
    if threshold is not None:
        action = "keep claims" if fit.by_claim else "answer"
        shows = f"{action} at {fit.labelled[0].risk_field} {threshold:g} or less"
    yield f"{fit.form.capitalize()} answers, {len(fit.labelled):,} labelled: {shows}"
    if threshold is not None:
        yield f"  {_outcome(fit, threshold)}"
    else:
        yield f"  within reach: {_within_reach(fit, forms)}"
        yield f"  {_REUSED_LABELS.lower()}"
    if threshold is not None and fit.labelled[0].rounds:
        drawn = fmean(case.last_round(threshold).samples for case in fit.labelled)
        budget = fmean(case.samples_drawn for case in fit.labelled)
        yield f"  adaptive sampling drew {drawn:.1f} of {budget:.3g} samples on average"
    labels = [label for case in fit.cases for label in case.given_labels]
    nulls = labels.count(None)
    fate = "" if _unfinished(fit) else ", left out"
    yield f"  null labels{fate}: {nulls / len(labels):.1%} ({nulls:,} of {len(labels):,})"
    yield from (f"  {cause}" for cause in _causes(fit) if cause)


def describe_too_few(fit: FormFit, forms: int) -> str:
    needed = answers_needed(fit.goal.max_error, fit.goal.failure(forms))
    return (
        f"{fit.form.capitalize()} answers, {fit.curve.answers:,} labelled: too few (at least "
        f"{needed:,} are needed), so the policy abstains on all of them"
    )


def too_few_labels(fit: FormFit, goal: Goal) -> SetupError:
    needed = answers_needed(goal.max_error, goal.failure(1))
    nulls = len(fit.cases) - len(fit.labelled)
    return SetupError(
        f"too few labels: this bound needs at least {needed:,} labelled {fit.form} answers, and "
        f"then only if none is wrong; there are {fit.curve.answers:,}"
        + (f", besides {nulls:,} with null labels" if nulls else "")
        + ". With some errors among them, expect to need several times as many",
        "too-few-labels",
    )


def no_labels(goal: Goal, rows: int) -> SetupError:
    wanted = "`claims` with `claim_labels`, or `false_spans`"
    wanted = wanted if goal.level == "claim" else f"`correct`, {wanted}"
    which = "long answers" if goal.level == "claim" else "rows"
    return SetupError(
        f"no labels: none of the {rows:,} scored {which} has {wanted}. This bound needs at least "
        f"{answers_needed(goal.max_error, goal.failure(1)):,}; `samesay label` adds them",
        "too-few-labels",
    )


def out_of_reach(fits: Sequence[FormFit], goal: Goal, forms: int) -> SetupError:
    advice = " ".join(
        f"Within reach for {fit.form} answers: "
        + "; ".join(filter(None, [_within_reach(fit, forms), *_causes(fit)]))
        + "."
        for fit in fits
    )
    if goal.level == "claim" and goal.bound != "expected":
        advice += " --bound expected needs fewer labels, and promises less."
    return SetupError(
        f"no threshold keeps the error under {goal.max_error:g}, so there is no policy. {advice} "
        f"{_REUSED_LABELS}",
        "bound-not-met",
    )


def _within_reach(fit: FormFit, forms: int) -> str:
    """The tightest bound that these labels pass, and the labels that the user's bound needs."""
    max_error, failure = fit.goal.max_error, fit.goal.failure(forms)
    looser = [percent / 100 for percent in range(math.floor(100 * max_error) + 1, 100)]
    place = bisect_left(looser, True, key=lambda bound: fit.threshold(bound, forms) is not None)
    threshold = fit.threshold(looser[place], forms) if place < len(looser) else None
    if threshold is None:
        return "no bound passes"
    reach = f"--max-error {looser[place]:g} would pass ({_outcome(fit, threshold)})"
    for times in (2, 3, 5, 10, 20):
        curve = fit.curve.repeated(times)
        if choose(curve, max_error, failure, binary=not fit.by_claim) is not None:
            labels = f"about {curve.answers:,} labelled answers"
            return f"{reach}, and {max_error:g} would need {labels} if their error rates held"
    return reach


def _outcome(fit: FormFit, threshold: float) -> str:
    kept = [[r <= threshold for r in case.shown_from(fit.min_samples)] for case in fit.labelled]
    judged = (
        [wrong for risk, wrong in case.units(fit.min_samples) if risk <= threshold]
        for case in fit.labelled
    )
    losses = [fmean(wrong) for wrong in judged if wrong]
    share = sum(map(sum, kept)) / sum(map(len, kept))
    error = f"{fmean(losses):.1%}" if losses else "unknown"
    if not fit.by_claim:
        return f"answered: {share:.1%}, error among them: {error}"
    emptied = fmean(not any(flags) for flags in kept)
    return (
        f"claims kept: {share:.1%}, answers emptied: {emptied:.1%}, error among the rest: {error}"
    )


def _causes(fit: FormFit) -> list[str]:
    return [_unfinished(fit), _unanimous_error(fit)]


def _unfinished(fit: FormFit) -> str:
    if not (count := sum(case.is_unfinished for case in fit.cases)):
        return ""
    return (
        f"{count:,} answers count as wrong because null labels leave them unfinished: label the "
        "rest of each, or give `correct`"
    )


def _unanimous_error(fit: FormFit) -> str:
    if all(case.basis == "context" for case in fit.labelled):
        return ""
    wrong = [
        label == 0
        for case in fit.labelled
        for label, unanimous in zip(case.labels, case.unanimous, strict=True)
        if unanimous and label is not None
    ]
    units = "claims" if fit.by_claim else "rows"
    if not wrong:
        return f"the error among unanimous {units} is unknown: there are none"
    return (
        f"the error among unanimous {units}, the floor for agreement alone, is {fmean(wrong):.1%} "
        f"({sum(wrong):,} of {len(wrong):,})"
    )
