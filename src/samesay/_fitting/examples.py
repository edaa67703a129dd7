"""Reads scored, labelled rows into the features and labels that fitting needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from samesay._arrays import Floats
from samesay._errors import RowError, SetupError
from samesay._evaluation.labels import all_true, answer_label, claim_labels
from samesay._evaluation.repeats import answer_key, topic_key
from samesay._evaluation.scored_rows import ScoredRow
from samesay._policy.setup import check_scored_alike
from samesay._recipe import Recipe, stored_recipe
from samesay._results import Result
from samesay._risk.reweighing import Stored, part_for, reweighed
from samesay._rows import parse_logprobs
from samesay._weights import Weights
from samesay._weights.additions import Additions, additions_of
from samesay._weights.copies import weights_named

# Stored features are rounded, so risks that are computed from them differ a little.
_TOLERANCE = 1e-3


@dataclass(frozen=True)
class Example:
    """A labelled answer. `wrong` has a label for each line of `stored`, or NaN."""

    key: str
    topic: str
    stored: Stored
    wrong: Floats
    correct: int | None


@dataclass
class Examples:
    """The labelled rows, and the recipe and the weights that they were scored with."""

    recipe: Recipe
    weights: Weights
    additions: Additions
    answers: list[Example] = field(default_factory=list)

    def add(self, fields: Mapping[str, Any], result: Result) -> None:
        check_scored_alike(self.recipe.parts(), stored_recipe(result.signature).parts())
        correct, part = answer_label(fields), part_for(result)
        labels = claim_labels(fields, result) or [None] * len(result.claims)
        if part == "answer" and correct is None and labels:
            correct = all_true(labels)
        if part == "answer" or (labels == [None] and correct is not None):
            labels = [correct]
        if correct is None and all(label is None for label in labels):
            return
        logprobs = response_logprobs(fields, result)
        self._check(result, logprobs)
        keys = answer_key(fields, result), topic_key(fields, result)
        wrong = 1 - np.array(labels, dtype=float)
        self.answers.append(Example(*keys, Stored.of(result, logprobs), wrong, correct))

    def _check(self, result: Result, logprobs: Sequence[float] | None) -> None:
        try:
            again = reweighed(result, logprobs, self.weights, self.additions)
        except SetupError:
            again = replace(result, risk=np.nan)
        if not np.allclose(_risks(again), _risks(result), rtol=0, atol=_TOLERANCE):
            raise RowError(
                f"its risks do not follow from its features under the weights {self.weights.name}: "
                "score the rows again",
                "damaged",
            )


def read_examples(rows: Iterable[tuple[ScoredRow, Result]], given: Weights | None) -> Examples:
    examples, count = None, 0
    for row, result in rows:
        count += 1
        if result.risk is None:
            continue
        try:
            examples = examples or _none_yet(stored_recipe(result.signature), given)
            examples.add(row.fields, result)
        except RowError as error:
            raise SetupError(f"{row.where}: {error}", error.code) from None
    if examples is None:
        cause = f"none of the {count:,} rows has a risk" if count else "no rows"
        raise SetupError(f"nothing to fit on: {cause}")
    # Sorted, so that no sum and no fold depends on the order of the rows.
    examples.answers.sort(key=lambda each: (each.topic, each.key, each.wrong.tobytes()))
    return examples


def response_logprobs(fields: Mapping[str, Any], result: Result) -> Sequence[float] | None:
    own, of_samples = parse_logprobs(fields.get("logprobs"), len(result.samples))
    index = result.response_index
    return dict(enumerate(of_samples)).get(index) if index is not None and of_samples else own


def require_features(recipe: Recipe) -> None:
    if recipe.number == 1:
        raise SetupError(
            "the rows were scored under recipe 1, as release 0.1.0 scores, which stores no "
            "features: score them again, without --recipe 1 or a policy or weights that select it",
            "no-features",
        )


def _none_yet(recipe: Recipe, given: Weights | None) -> Examples:
    require_features(recipe)
    weights = weights_named(recipe.weights or "", given)
    return Examples(recipe, weights, additions_of(weights))


def _risks(result: Result) -> list[float]:
    return [result.risk or 0, result.risk_any or 0, *(claim.risk for claim in result.claims)]
