"""`calibrate`: from scored, labelled rows to a policy."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from samesay._calibration import summary
from samesay._calibration.bounds import answers_needed
from samesay._calibration.cases import CalibrationSet, Case, read_labelled
from samesay._calibration.forms import FormFit, Goal
from samesay._calibration.weights import after_fitting, as_weighed
from samesay._errors import SetupError, check_type
from samesay._evaluation.repeats import distinct_rows
from samesay._fitting.fit import GivenWeights, given_weights
from samesay._policy.policy import ABSTAIN_TEXT, Bound, Level, Policy
from samesay._policy.stopping import Stop

if TYPE_CHECKING:
    from samesay._checker import Checker

logger = logging.getLogger("samesay")

DEFAULT_CONFIDENCE = 0.9


def calibrate(
    scored: Any,
    max_error: float,
    *,
    confidence: float | None = None,
    level: Level = "answer",
    bound: Bound = "confident",
    adaptive: bool = False,
    abstain_text: str = ABSTAIN_TEXT,
    checker: "Checker | None" = None,
    fit: bool = False,
    methods: str | Sequence[str] | None = None,
    weights: GivenWeights | None = None,
) -> Policy:
    """Fit a policy whose error stays under `max_error`, with `confidence` (0.9 unless given).

    `scored` is a file, files, dicts or a DataFrame: rows with labels, and scores under `samesay`.
    `adaptive` scores them again in rounds, with `checker` or one made from their signature.
    `fit` first refits the risk weights on a third of the labels, with `methods` as `samesay.fit`
    takes them. `weights` are ones from `samesay.fit` to calibrate under, with no scoring again.
    Raises `SamesayError` if the labels are too few or no threshold meets the bound.
    """
    check_type("adaptive", adaptive, bool | None, "True or False")
    check_type("fit", fit, bool | None, "True or False")
    check_type("abstain_text", abstain_text, str, "text")
    if checker is not None:
        from samesay._checker import Checker

        check_type("checker", checker, Checker, "a samesay.Checker")
    if bound == "expected" and confidence is not None:
        logger.warning("confidence is ignored: the expected bound is a mean, and has none")
    sure = DEFAULT_CONFIDENCE if confidence is None else confidence
    goal = Goal(max_error, None if bound == "expected" else sure, level, bound)
    if adaptive and level == "claim":
        raise SetupError(
            "adaptive sampling needs --level answer: nearly every long answer has some claim "
            "close to the threshold, so it would seldom stop early",
            "bad-option",
        )
    if methods is not None and not fit:
        raise SetupError("--method names features for --fit, which is not given", "bad-option")
    rows, given = distinct_rows(scored), given_weights(weights)
    weighed = after_fitting(rows, methods, given) if fit else as_weighed(rows, given)
    labelled = read_labelled(weighed.rows, level, keep_rows=adaptive)
    labelled.weights = weighed.weights.file if weighed.weights else None
    if "best" in labelled.scoring and (adaptive or level == "claim"):
        raise SetupError(
            "rows scored with --best need --level answer and no --adaptive: the best answer is "
            "chosen among all the samples, and shown whole",
            "bad-option",
        )
    stops: tuple[Stop, ...] = ()
    if adaptive:
        from samesay._calibration.replay import replay_labelled

        # Too few labels are refused before any model work.
        _testable(by_form(labelled.cases, goal), goal)
        stops = replay_labelled(labelled, checker)
    policy = _policy(labelled, goal, stops, abstain_text)
    return replace(policy, summary=(*policy.summary, *weighed.summary))


def fit_thresholds(fits: Sequence[FormFit], goal: Goal) -> dict[FormFit, float | None]:
    """The threshold of each form that has enough labels, or None where none meets the bound."""
    tested = _testable(fits, goal)
    return {fit: fit.threshold(goal.max_error, len(tested)) for fit in tested}


def _policy(
    labelled: CalibrationSet, goal: Goal, stops: tuple[Stop, ...], abstain_text: str
) -> Policy:
    fits = by_form(labelled.cases, goal)
    thresholds = fit_thresholds(fits, goal)
    tested = list(thresholds)
    if all(thresholds[fit] is None for fit in _forms_asked_for(tested, goal)):
        raise summary.out_of_reach(_forms_asked_for(tested, goal), goal, len(tested))

    lines: list[str] = []
    for fit in fits:
        if fit in thresholds:
            lines += summary.describe_form(fit, thresholds[fit], len(tested))
        else:
            lines.append(summary.describe_too_few(fit, len(fits)))
        if thresholds.get(fit) is None:
            logger.warning("the policy abstains on every %s answer", fit.form)
    if labelled.unscored:
        lines.append(f"Rows without a risk, on which a policy abstains: {labelled.unscored:,}")
    return Policy(
        promise=goal.promise,
        summary=tuple(lines),
        level=goal.level,
        bound=goal.bound,
        max_error=float(goal.max_error),
        confidence=goal.confidence and float(goal.confidence),
        abstain_text=abstain_text,
        setup=labelled.setup(),
        stops=stops,
        rules={fit.form: fit.rule(threshold) for fit, threshold in thresholds.items()},
    )


def by_form(cases: Sequence[Case], goal: Goal) -> list[FormFit]:
    forms = sorted({case.form for case in cases}, reverse=True)
    return [FormFit(form, [case for case in cases if case.form == form], goal) for form in forms]


def _forms_asked_for(fits: Sequence[FormFit], goal: Goal) -> list[FormFit]:
    """A claim-level policy covers short answers too, but must succeed on long ones."""
    return [fit for fit in fits if fit.by_claim or goal.level == "answer"]


def _testable(fits: Sequence[FormFit], goal: Goal) -> list[FormFit]:
    """The forms that share the confidence: one with too few labels to pass takes none of it.

    Each form keeps the bound by itself, so it holds over all rows in any mix of the two.
    """
    wanted = _forms_asked_for(fits, goal)
    if not any(fit.labelled for fit in wanted):
        raise summary.no_labels(goal, sum(len(fit.cases) for fit in wanted))
    needed = answers_needed(goal.max_error, goal.failure(len(fits)))
    if all(fit.curve.answers >= needed for fit in fits):
        return list(fits)
    largest = max(wanted, key=lambda fit: fit.curve.answers)
    if largest.curve.answers < answers_needed(goal.max_error, goal.failure(1)):
        raise summary.too_few_labels(largest, goal)
    return [largest]
