"""Says in words what a fit gained."""

from collections.abc import Iterator, Sequence

from samesay._fitting.parts import FEWEST_OF_A_CLASS, FEWEST_TOPICS, FOLDS, Quality
from samesay._fitting.study import Outcome
from samesay._risk.reweighing import source_of

NEEDED = f"{FEWEST_TOPICS} labelled prompts, and {FEWEST_OF_A_CLASS} labels of each class"

_TITLES = {
    "answer": "Short answers",
    "claim": "Claims of long answers",
    "any_claim": "Long answers (risk_any)",
    "context_claim": "Claims against a context",
    "context_any": "Answers against a context (risk_any)",
}


def describe(plain: Sequence[Outcome], joined: Sequence[Outcome], base: str) -> Iterator[str]:
    if any(outcome.is_taken for outcome in (*plain, *joined)):
        yield f"Refitted {base}. Before and after, by {FOLDS}-fold cross-validation over prompts:"
    else:
        yield f"No gain in {FOLDS}-fold cross-validation, so the weights stay those of {base}:"
    for outcome in (outcome for outcome in plain if outcome.labels):
        counts = f"{outcome.labels:,} labelled, {outcome.wrong:,} wrong"
        how = "shifted to suit the risk_any of whole answers, " * outcome.by_answers
        yield f"{_TITLES[outcome.part]}, {how}{counts}"
        yield f"  {_figures(outcome)}"
        for other in (other for other in joined if other.part == outcome.part and other.labels):
            used = {source_of(name) for name in other.model.weights} & set(other.sources)
            names = ", ".join(sorted(used) if other.is_taken and used else other.sources)
            yield f"  with {names}, on {other.labels:,} of them: {_figures(other)}"


def _figures(outcome: Outcome) -> str:
    before, after = outcome.before, outcome.after
    if before is None or after is None:
        return f"too few to fit: it takes {NEEDED}"
    verdict = "" if outcome.is_taken else ": no gain, so not used"
    return (
        f"Brier score {before.brier:.3f} to {after.brier:.3f}, "
        f"AUROC {_auroc(before)} to {_auroc(after)}{verdict}"
    )


def _auroc(quality: Quality) -> str:
    return "unknown" if quality.auroc is None else f"{quality.auroc:.3f}"
