"""Policies over random splits: error, share shown beside an oracle's, and samples drawn."""

import argparse
import math
import random
from collections import defaultdict
from statistics import fmean

import numpy as np
from scipy.special import rel_entr

import samesay
from benchmarks.data import LONG_FILES, SHORT_FILES, load
from benchmarks.pages import show, table
from samesay._calibration import bounds
from samesay._calibration.bounds import Curve
from samesay._calibration.cases import read_labelled
from samesay._calibration.fit import by_form, fit_thresholds
from samesay._calibration.forms import Goal
from samesay._calibration.replay import replay_labelled
from samesay._evaluation.repeats import distinct_rows

SAMPLES = 10
CONTEXT_FILES = ("context/ragtruth_qa",)
ANSWER_GOALS = [Goal(error, 0.9, "answer", "confident") for error in (0.25, 0.4)]
CLAIM_GOALS = [
    Goal(0.2, 0.9, "claim", "confident"),
    Goal(0.4, 0.9, "claim", "confident"),
    Goal(0.1, None, "claim", "expected"),
    Goal(0.2, None, "claim", "expected"),
]
CONTEXT_GOALS = [ANSWER_GOALS[-1], Goal(0.15, 0.9, "claim", "confident")]


def scored_file(name, checker, most=None):
    rows = load(name)
    if most:
        rows = random.Random(0).sample(rows, min(most, len(rows)))
    results = zip(rows, checker.score_many(rows), strict=True)
    return [{**row, "samesay": result} for row, result in results]


def labelled_rows(scored, level, checker=None):
    """The cases of a file. With a checker, the stopping rule is replayed on them."""
    labelled = read_labelled(distinct_rows(scored), level, keep_rows=checker is not None)
    if checker:
        replay_labelled(labelled, checker)
    return [case for case in labelled.cases if case.is_labelled]


def halves(cases, splits):
    rng = random.Random(0)
    for _ in range(splits):
        order = rng.sample(cases, len(cases))
        yield order[: len(order) // 2], order[len(order) // 2 :]


def calibrated(cases, goal):
    """Each form's threshold and fewest samples, as `samesay calibrate` chooses them."""
    try:
        thresholds = fit_thresholds(by_form(cases, goal), goal)
    except samesay.SamesayError:
        return {}
    return {fit.form: (t, fit.min_samples) for fit, t in thresholds.items() if t is not None}


def by_hoeffding_bentkus(cases, goal):
    """The confident claim bound of release 0.1.0, which tested every distinct risk."""
    fit = max(by_form(cases, goal), key=lambda fit: len(fit.cases))
    answers = [units for case in fit.labelled if (units := case.units(fit.min_samples))]
    thresholds = np.unique([risk for units in answers for risk, _ in units])
    kept = [np.array(units)[:, :1] <= thresholds for units in answers]
    shown = np.array([flags.sum(axis=0) for flags in kept])
    wrong = np.array([np.array(u)[:, 1] @ flags for u, flags in zip(answers, kept, strict=True)])
    curve = Curve(thresholds, np.ones(len(answers)), shown, wrong / np.maximum(shown, 1))
    mean, bound = np.clip(curve.loss / curve.showing, 0, goal.max_error), goal.max_error
    hoeffding = np.exp(-curve.showing * (rel_entr(mean, bound) + rel_entr(1 - mean, 1 - bound)))
    p_values = np.minimum(hoeffding, math.e * bounds.binomial_p(curve.loss, curve.showing, bound))
    starts = bounds._placed(bounds._ANSWER_STARTS, curve, bound, goal.failure(1))
    place = bounds._test_in_sequence(p_values, starts)
    return {} if place is None else {fit.form: (thresholds[place], fit.min_samples)}


def oracle(cases, goal):
    """The highest thresholds that keep the bound on these very rows, given their labels."""
    rules = {}
    for form in {case.form for case in cases}:
        curve = Curve.of([case.units(0) for case in cases if case.form == form])
        answers = curve.answers if goal.bound == "expected" else curve.showing
        passing = np.flatnonzero(curve.loss <= goal.max_error * answers + 1e-9)
        if len(passing):
            rules[form] = (curve.thresholds[passing[-1]], 0)
    return rules


def outcome(cases, rules):
    """The share of labelled units shown, and the loss of each answer that shows any."""
    shown, losses = 0, []
    for case in cases:
        threshold, min_samples = rules.get(case.form, (-1, 0))
        wrong = [is_wrong for risk, is_wrong in case.units(min_samples) if risk <= threshold]
        shown += len(wrong)
        if wrong:
            losses.append(sum(wrong) / len(wrong))
    return shown / sum(len(case.labels) - case.labels.count(None) for case in cases), losses


def measure(cases, goal, splits):
    seen = defaultdict(list)
    for fitting, held_out in halves(cases, splits):
        rules = calibrated(fitting, goal)
        share, losses = outcome(held_out, rules)
        everywhere = losses + outcome(fitting, rules)[1]
        seen["policy"].append(bool(rules))
        seen["share"].append(share)
        if (goal.level, goal.bound) == ("claim", "confident"):
            seen["earlier"].append(outcome(held_out, by_hoeffding_bentkus(fitting, goal))[0])
        seen["oracle"].append(outcome(held_out, oracle(held_out, goal))[0])
        seen["over"].append(bool(losses) and fmean(losses) > goal.max_error)
        seen["over in file"].append(bool(everywhere) and fmean(everywhere) > goal.max_error)
        seen["error of all"].append(sum(losses) / len(held_out))
        if losses:
            seen["error"].append(fmean(losses))
            seen["emptied"].append(1 - len(losses) / len(held_out))
        if cases[0].rounds:
            rounds = (case.last_round(rules.get(case.form, [None])[0]) for case in held_out)
            if rules:
                seen["samples"].append(fmean(played.samples for played in rounds))
    return seen


def percent(values):
    return f"{fmean(values):.1%}" if values else "n/a"


# The columns of each table: a heading, and the figure under it.
SHARED = {"Policy found": "policy", "Error": "error"}
OVER = {"Over, held out": "over", "Over, whole file": "over in file"}
KEPT = {"Emptied": "emptied", "Kept": "share", "Oracle keeps": "oracle"}
COLUMNS = {
    "answers": {**SHARED, **OVER, "Answered": "share", "Oracle answers": "oracle"},
    "claims": {**SHARED, **OVER, **KEPT, "Hoeffding-Bentkus keeps": "earlier"},
    "expected": {**SHARED, "Error, emptied as none": "error of all", **KEPT},
}
ADAPTIVE = ["File", "Samples", "Answered", "With all samples", "Change", "Error", *OVER]


def measure_file(name, scored, checker, splits):
    """Each row of the tables for one file, after the name of its table."""
    goals = [ANSWER_GOALS[-1], *CLAIM_GOALS] if name in LONG_FILES else ANSWER_GOALS
    if name in CONTEXT_FILES:
        # Several models answered each source, and the bound needs independent rows.
        shuffled = random.Random(0).sample(scored, len(scored))
        scored, goals = list({row["source_id"]: row for row in shuffled}.values()), CONTEXT_GOALS
    cases = {level: labelled_rows(scored, level) for level in ("answer", "claim")}
    for goal in goals:
        seen = measure(cases[goal.level], goal, splits)
        block = "expected" if goal.bound == "expected" else f"{goal.level}s"
        figures = [percent(seen[figure]) for figure in COLUMNS[block].values()]
        yield block, [f"`{name}`", len(cases[goal.level]) // 2, goal.max_error, *figures]
        if "triviaqa" in name and goal.max_error == 0.25:
            early = measure(labelled_rows(scored, "answer", checker), goal, splits)
            change = 100 * (fmean(early["share"]) - fmean(seen["share"]))
            row = [
                f"`{name}`",
                f"{fmean(early['samples']):.2f}" if early["samples"] else "n/a",
                percent(early["share"]),
                percent(seen["share"]),
                f"{change:+.1f} points",
                *(percent(early[figure]) for figure in ("error", *OVER.values())),
            ]
            yield "adaptive", row


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--splits", type=int, default=200)
    parser.add_argument(
        "--rows", type=int, default=500, help="a seeded draw of each file; 0 for all"
    )
    parser.add_argument("--files", nargs="+", default=[*SHORT_FILES, *LONG_FILES, *CONTEXT_FILES])
    parser.add_argument("--publish", action="store_true")
    arguments = parser.parse_args()

    checker = samesay.Checker(preset=arguments.preset, max_samples=SAMPLES, method="none")
    tables = defaultdict(list)
    for name in arguments.files:
        scored = scored_file(name, checker, arguments.rows)
        for block, row in measure_file(name, scored, checker, arguments.splits):
            tables[block].append(row)

    most = f", at most {arguments.rows} rows" if arguments.rows else ""
    setup = f"Preset `{arguments.preset}`{most}, {arguments.splits} splits of each file."
    blocks = {"setup": setup}
    for block, rows in tables.items():
        header = ADAPTIVE if block == "adaptive" else ["File", "Labels", "Bound", *COLUMNS[block]]
        blocks[block] = table(header, rows)
    show("policies", blocks, write=arguments.publish)


if __name__ == "__main__":
    main()
