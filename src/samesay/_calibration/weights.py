"""The weights that a policy is calibrated under, and the rows that they leave to calibrate on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from samesay._errors import RowError, SetupError
from samesay._evaluation.repeats import answer_key, has_labels, topic_key
from samesay._evaluation.scored_rows import ScoredRow
from samesay._fitting.examples import require_features, response_logprobs
from samesay._fitting.fit import fit_rows
from samesay._fitting.parts import FEWEST_TOPICS
from samesay._recipe import Recipe, stored_recipe
from samesay._results import Result
from samesay._risk.reweighing import reweighed
from samesay._scoring.fitted import method_options
from samesay._version import __version__
from samesay._weights import Weights, load_weights
from samesay._weights.additions import additions_of
from samesay._weights.copies import is_same_file, weights_named

Rows = Iterable[tuple[ScoredRow, Result]]

# The weights start from a prior and the bound does not, so the bound gets more of the labels.
_FITTING_SHARE = 1 / 3


@dataclass(frozen=True)
class Weighed:
    """Rows under the policy's weights, which are None if they are shipped ones."""

    rows: Rows
    weights: Weights | None = None
    summary: tuple[str, ...] = ()


def after_fitting(
    rows: Rows, methods: str | Sequence[str] | None, given: Weights | None
) -> Weighed:
    """Fit on some prompts, chosen by their hashes and never by their labels, and keep the rest."""
    keyed = [(topic_key(row.fields, result), row, result) for row, result in rows]
    topics = sorted({key for key, row, r in keyed if r.risk is not None and has_labels(row.fields)})
    if len(topics) < 2 * FEWEST_TOPICS:
        raise SetupError(
            f"too few labels: --fit splits the labelled prompts, and needs {2 * FEWEST_TOPICS} or "
            f"more; there are {len(topics):,}",
            "too-few-labels",
        )
    fitting = set(topics[: max(FEWEST_TOPICS, round(_FITTING_SHARE * len(topics)))])
    fitted = fit_rows(((row, r) for key, row, r in keyed if key in fitting), methods, given)
    weights = load_weights(fitted)
    rest = ((row, result) for key, row, result in keyed if key not in fitting)
    heading = f"The weights were fitted on {len(fitting):,} other labelled prompts."
    return Weighed(_reweighed(rest, weights, given), weights, ("", heading, *fitted.summary))


def as_weighed(rows: Rows, given: Weights | None) -> Weighed:
    """Under `given`, or else under the weights that the rows were scored with."""
    rows, head = iter(rows), []
    for row, result in rows:
        head.append((row, result))
        if result.risk is not None:
            break
    else:
        return Weighed(head)
    recipe, rows = stored_recipe(result.signature), chain(head, rows)
    name = recipe.weights or ""
    if given is None or given.name == name or is_same_file(given.name, name):
        # Policies of recipe 1 only name their weights, as in release 0.1.0.
        if "@" not in name or recipe.number == 1:
            return Weighed(rows)
        weights = weights_named(name, given)
        return Weighed(_unseen(rows, weights), weights)
    require_features(recipe)
    _check_base(recipe, given)
    return Weighed(_reweighed(_unseen(rows, given), given), given)


def _check_base(recipe: Recipe, given: Weights) -> None:
    """The features depend on parts of the weights that `fit` leaves as they were."""
    own = weights_named(recipe.weights or "")
    base, additions = additions_of(own).based_on or own.name, additions_of(given)
    if additions.based_on != base:
        raise SetupError(
            f"the rows were scored with the weights {own.name}, and {given.name} was not fitted "
            "from those: score the rows with --weights first",
            "bad-weights",
        )
    methods = {name for part in additions.with_methods for name in additions.methods(part)}
    if methods and method_options(recipe, methods) != additions.method_options:
        raise SetupError(
            f"the weights {given.name} use methods that were scored with other options: score the "
            "rows with --weights first",
            "bad-weights",
        )


def _reweighed(
    rows: Rows, weights: Weights, given: Weights | None = None
) -> Iterator[tuple[ScoredRow, Result]]:
    additions, scored_with = additions_of(weights), None
    for row, result in rows:
        if result.risk is not None:
            recipe = stored_recipe(result.signature)
            require_features(recipe)
            scored_with = scored_with or weights_named(recipe.weights or "", given)
            try:
                _check_reweighable(result, weights, scored_with)
                logprobs = response_logprobs(row.fields, result)
            except RowError as error:
                raise SetupError(f"{row.where}: {error}", error.code) from None
            signature = replace(recipe, weights=weights.name).signature(__version__)
            result = replace(reweighed(result, logprobs, weights, additions), signature=signature)
        yield row, result


def _check_reweighable(result: Result, weights: Weights, scored_with: Weights) -> None:
    """Raises unless the stored features give just what scoring under `weights` would."""
    name = stored_recipe(result.signature).weights or ""
    if name != scored_with.name and not is_same_file(name, scored_with.name):
        raise RowError(f"it was scored with the weights {name}, not {scored_with.name}")
    of_samples = "answer" if result.form == "short" else "claim"
    if result.best:
        cause = "--best may choose another answer"
    elif result.basis == "both" and getattr(weights, of_samples) != getattr(
        scored_with, of_samples
    ):
        cause = "its samples give other features"
    else:
        return
    raise RowError(
        f"under other weights {cause}: run `samesay fit` on some rows, score the others with "
        "--weights, and calibrate on those",
        "bad-option",
    )


def _unseen(rows: Rows, weights: Weights) -> Iterator[tuple[ScoredRow, Result]]:
    """Raises at the end if the weights were fitted on any of the labelled rows."""
    keys = set(additions_of(weights).rows.split())
    texts = {key.partition(":")[0] for key in keys}
    labelled, same, alike = 0, [], []
    for row, result in rows:
        if keys and result.risk is not None and has_labels(row.fields):
            key = answer_key(row.fields, result)
            labelled += 1
            same += [row.where] * (key in keys)
            alike += [row.where] * (key.partition(":")[0] in texts)
        yield row, result
    # Under another id, a few are popular questions, and most are the same file numbered anew.
    if seen := alike if 2 * len(alike) > labelled else same:
        raise SetupError(
            f"the weights {weights.name} were fitted on {len(seen):,} of these {labelled:,} "
            f"labelled rows (first: {seen[0]}), so a bound from them would not hold: calibrate on "
            "other rows, or pass --fit, which splits the labels itself",
            "fitted-rows",
        )
