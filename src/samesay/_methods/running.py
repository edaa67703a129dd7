"""Runs the chosen methods on one row, and checks what they give."""

import math
from collections.abc import Iterable, Sequence
from numbers import Real

from samesay._errors import RowError, SamesayError
from samesay._methods.catalogue import is_ours
from samesay._methods.choice import Choice
from samesay._methods.facts import Facts
from samesay._methods.method import Method, lacks_in_row, lacks_in_setup

# Past this digit lies only the noise of summing in another order.
_DIGITS = 12


def run_methods(
    choice: Choice, facts: Facts
) -> tuple[dict[str, float], dict[str, Sequence[float | None]]]:
    """The scores of the answer and of its claims. Limits are checked before any method runs."""
    left_out: dict[str, list[str]] = {}
    runnable = []
    of_this_form = (method for method in choice.by_form if method.form in (facts.form, "any"))
    for method in (*choice.named, *of_this_form):
        if reason := _obstacle(method, facts, required=method in choice.named):
            left_out.setdefault(reason, []).append(method.name)
        else:
            runnable.append(method)

    scores: dict[str, float] = {}
    claim_scores: dict[str, Sequence[float | None]] = {}
    for method in runnable:
        try:
            values = _values(method, facts)
        except RowError as error:
            if error.code != "limit" or method in choice.named:
                raise
            left_out.setdefault(error.message, []).append(method.name)
            continue
        known = [value for value in values if value is not None]
        if not known:
            left_out.setdefault("no verdict on this row", []).append(method.name)
            continue
        scores[method.name] = round(math.fsum(value / len(known) for value in known), _DIGITS)
        if method.per_claim:
            claim_scores[method.name] = values
    if left_out:
        parts = (f"{', '.join(names)}: {reason}" for reason, names in left_out.items())
        facts.warn("methods-left-out", f"left out {'; '.join(parts)}")
    return scores, claim_scores


def _obstacle(method: Method, facts: Facts, required: bool) -> str | None:
    """Why the method cannot run here. For a required one, that fails the row."""
    for wanted in (*lacks_in_setup(method, facts.options), *lacks_in_row(method, facts)):
        if required:
            raise RowError(f"{method.name} needs {wanted}", "missing-part")
        return f"needs {wanted}"
    if method.pairs is not None:
        subject = f"{method.name} needs" if required else "needs"
        try:
            facts.limits.check("pairs", method.pairs(facts), subject + " {} pairs of texts")
        except RowError as error:
            if required:
                raise
            return error.message
    return None


def _values(method: Method, facts: Facts) -> list[float | None]:
    try:
        given = method.function(facts)
        values = list(given) if method.per_claim and isinstance(given, Iterable) else [given]
    except (SamesayError, MemoryError):
        raise
    except Exception as error:
        if is_ours(method):
            raise
        raise _failed(method, f"raised {type(error).__name__}: {error}") from error
    if method.per_claim and given is not None and len(values) != len(facts.claims):
        raise _failed(method, f"gave {len(values)} values for {len(facts.claims)} claims")
    return [None if value is None else _number(method, value) for value in values]


def _number(method: Method, value: object) -> float:
    if getattr(value, "ndim", None) == 0 and hasattr(value, "item"):
        value = value.item()
    if not isinstance(value, Real):
        raise _failed(method, f"gave a {type(value).__name__} where a number is due")
    if not math.isfinite(value):
        raise _failed(method, f"gave {value}: return None where there is no verdict")
    # Adding zero turns -0.0 into 0.0.
    return round(float(value), _DIGITS) + 0.0


def _failed(method: Method, cause: str) -> RowError:
    return RowError(f"the method {method.name} {cause}", "method-failed")
