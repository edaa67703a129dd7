"""`fit`: from scored, labelled rows to a weights file."""

import json
import os
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from samesay._errors import SetupError, check_type
from samesay._evaluation.repeats import distinct_rows
from samesay._evaluation.scored_rows import ScoredRow, scored_methods
from samesay._fitting import summary
from samesay._fitting.examples import Examples, read_examples
from samesay._fitting.study import Outcome, Study
from samesay._recipe import WeightsFile
from samesay._results import Result
from samesay._risk.reweighing import source_of
from samesay._scoring.fitted import method_options
from samesay._weights import WEIGHTS_FORMAT, Linear, Weights, load_weights
from samesay._weights.additions import Additions
from samesay._weights.copies import weights_named
from samesay._whole_file import write_whole

GivenWeights = str | os.PathLike[str] | WeightsFile


@dataclass(frozen=True)
class FittedWeights(WeightsFile):
    """What `fit` returns: pass it as `weights`, or save it. `print` shows what it gained."""

    summary: tuple[str, ...] = ()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the weights as JSON, replacing any file at `path`."""
        check_type("path", path, str | os.PathLike, "a path")
        write_whole(Path(path), self.content.decode())

    def __str__(self) -> str:
        return "\n".join(self.summary)


def fit(
    scored: Any, *, methods: str | Sequence[str] | None = None, weights: GivenWeights | None = None
) -> FittedWeights:
    """Refit the risk weights to labelled rows, from their stored features. No model runs.

    `scored` is a file, files, dicts or a DataFrame. `methods` names scored methods, `logprobs` or
    `all`, which join as features if they help. `weights` is the file that the rows were scored
    with, where that was done on another machine.
    """
    return fit_rows(distinct_rows(scored, for_bound=False), methods, given_weights(weights))


def given_weights(weights: GivenWeights | None) -> Weights | None:
    kinds = (str, os.PathLike, WeightsFile, type(None))
    check_type("weights", weights, kinds, "a path, or what samesay.fit returned")
    if weights is None:
        return None
    return load_weights(weights if isinstance(weights, WeightsFile) else os.fspath(weights))


def fit_rows(
    rows: Iterable[tuple[ScoredRow, Result]],
    methods: str | Sequence[str] | None,
    given: Weights | None,
) -> FittedWeights:
    check_type("methods", methods, Iterable | None, "a name or a list of names")
    examples = read_examples(rows, given)
    if not examples.answers:
        raise SetupError(
            "no labels: no scored row has `correct`, `claims` with `claim_labels`, or "
            "`false_spans`. `samesay label` adds them",
            "too-few-labels",
        )
    # Weights that were fitted before are no prior: they may have seen these very rows.
    based_on = examples.additions.based_on
    base = weights_named(based_on) if based_on else examples.weights
    available = sorted({source_of(n) for each in examples.answers for n in each.stored.whole})
    sources = _chosen(methods, available)

    plain: list[Outcome] = []
    joined: list[Outcome] = []
    for part in sorted({each.stored.part for each in examples.answers}):
        study = Study(part, [each for each in examples.answers if each.stored.part == part], base)
        plain += study.plain()
        joined += study.with_methods(sources)
    if all(outcome.after is None for outcome in plain):
        most = max(plain, key=lambda outcome: outcome.labels)
        raise SetupError(
            f"too few labels: a fit takes {summary.NEEDED}; there are "
            f"{len({each.topic for each in examples.answers}):,} prompts, with {most.wrong:,} of "
            f"{most.labels:,} labels wrong",
            "too-few-labels",
        )
    lines = list(summary.describe(plain, joined, base.name))
    if untried := [name for name in sources if not any(name in each.sources for each in joined)]:
        lines.append(f"Not tried, since most labelled rows lack them: {', '.join(untried)}")
    if methods is None and available:
        lines.append(f"With --method, these may join as features: {', '.join(available)}")
    return FittedWeights("fitted", _content(examples, base, plain, joined), tuple(lines))


def _chosen(methods: str | Sequence[str] | None, available: list[str]) -> list[str]:
    names = [] if methods is None else scored_methods(methods, ["all", "none", *available])
    return [name for name in available if name in names or "all" in names]


def _content(
    examples: Examples, base: Weights, plain: Sequence[Outcome], joined: Sequence[Outcome]
) -> bytes:
    parts = {name: part for name, part in vars(base).items() if isinstance(part, Linear)}
    parts |= {outcome.part: outcome.model for outcome in plain if outcome.is_taken}
    taken = [outcome for outcome in joined if outcome.is_taken]
    used = {source_of(name) for outcome in taken for name in outcome.model.weights}
    recipe = examples.recipe
    additions = Additions(
        based_on=base.name,
        with_methods={outcome.part: outcome.model.to_dict() for outcome in taken},
        method_options=method_options(recipe, used) if taken else {},
        rows=" ".join(sorted({each.key for each in examples.answers})),
    )
    models = {"nli": recipe.nli, "embedder": recipe.embedder}
    stored = {
        "format": WEIGHTS_FORMAT,
        "recipe": recipe.number,
        "based_on": base.name,
        "fitted_for": {
            role: None if recipe.gate == "words" else name and (name.rpartition("@")[0] or name)
            for role, name in models.items()
        },
        **{name: part.to_dict() for name, part in parts.items()},
        **asdict(additions),
    }
    return (json.dumps(stored, indent=2) + "\n").encode()
