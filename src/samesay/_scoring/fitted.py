"""Scoring under weights from `samesay fit`, which may use methods and logprobs as features."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from samesay._errors import SetupError
from samesay._lazy import Functions
from samesay._methods import Choice, Method, choose
from samesay._methods.catalogue import METHODS
from samesay._methods.choice import all_methods
from samesay._methods.method import lacks_in_setup
from samesay._options import Options
from samesay._recipe import Recipe
from samesay._results import Result
from samesay._rows import Row
from samesay._weights import Weights
from samesay._weights.additions import Additions, additions_of
from samesay._weights.copies import keep_copy

if TYPE_CHECKING:
    from samesay._risk.reweighing import reweighed
else:
    reweighed = Functions("samesay._risk.reweighing").reweighed

_FORMS = {"answer": "short", "claim": "long", "any_claim": "long"}


@dataclass(frozen=True)
class Fitted:
    """What a weights file adds to scoring. For most it is nothing."""

    additions: Additions = field(default_factory=Additions)
    methods: tuple[Method, ...] = ()

    def added_to(self, choice: Choice) -> Choice:
        """The methods that the weights use run whether or not they were asked for."""
        if not self.methods:
            return choice
        by_form = {method.name: method for method in (*choice.by_form, *self.methods)}
        named = {method.name for method in choice.named}
        return replace(choice, by_form=tuple(m for m in by_form.values() if m.name not in named))

    def applied(self, result: Result, row: Row, weights: Weights) -> Result:
        if not self.additions.with_methods:
            return result
        return reweighed(result, row.response_logprobs, weights, self.additions)


def open_fitted(weights: Weights, options: Options, recipe_of: Callable[[], Recipe]) -> Fitted:
    """Raises unless this set-up gives the scores that the weights were fitted on."""
    if weights.file and weights.recipe > 1:
        keep_copy(weights.file)
    additions = additions_of(weights)
    if not additions.with_methods:
        return Fitted()
    recipe, named = recipe_of(), choose(options.method, options).named
    known = {method.name: method for method in (*all_methods(), *named)}
    methods: dict[str, Method] = {}
    for part in additions.with_methods:
        for name in additions.methods(part):
            if name not in known:
                raise _unusable(recipe, f"your own method {name}: pass it with --method")
            for wanted in lacks_in_setup(known[name], options):
                raise _unusable(recipe, f"{name}, which needs {wanted}")
            method = methods.get(name, known[name])
            # A method that was named also ran on answers of the form that it is not made for.
            is_usual = _FORMS.get(part, method.form) == method.form
            methods[name] = method if is_usual else replace(method, form="any")
    found, wanted_options = method_options(recipe, methods), additions.method_options
    for name in sorted(found.keys() | wanted_options.keys()) if methods else ():
        if found.get(name) != (value := wanted_options.get(name)):
            raise _unusable(recipe, f"methods that were scored with {name} {value or 'not set'}")
    return Fitted(additions, tuple(methods.values()))


def method_options(recipe: Recipe, methods: Collection[str]) -> dict[str, str]:
    """The parts of a recipe that may move these methods' scores, and do not move `risk`."""
    needs = {need for name in methods if name in METHODS for need in METHODS[name].needs}
    unused = recipe.risk_parts().keys() | ({"llm", "encoder"} - needs)
    return {name: value for name, value in recipe.parts().items() if name not in unused}


def _unusable(recipe: Recipe, cause: str) -> SetupError:
    return SetupError(f"the weights {recipe.weights} use {cause}", "bad-weights")
