"""Reads and checks the labels of a row: 1 is true, 0 is false and None is not judged."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from samesay._errors import RowError
from samesay._files.cells import number
from samesay._results import Result

Label = int | None


def answer_label(fields: Mapping[str, Any]) -> Label:
    return _label(fields.get("correct"), "correct")


def sample_accuracy(fields: Mapping[str, Any]) -> float | None:
    """The mean of `sample_correct`."""
    labels = _labels(fields, "sample_correct")
    samples = _listed(fields.get("samples"), "samples")
    if labels is not None and samples is not None and len(labels) != len(samples):
        raise _bad(f"`sample_correct` has {len(labels)} labels for {len(samples)} samples")
    return _mean(labels)


def claim_labels(fields: Mapping[str, Any], result: Result) -> list[Label] | None:
    """One label for each claim of the result; None if the row has none, or no claim was scored."""
    labels = _own_claim_labels(fields)
    if labels is None or not result.claims:
        return None
    if len(labels) != len(result.claims):
        raise _bad(
            f"`claim_labels` has {len(labels)} labels for {len(result.claims)} scored claims: "
            "score the labelled file again"
        )
    given = _listed(fields.get("claims"), "claims") or []
    if any(str(a).split() != b.text.split() for a, b in zip(given, result.claims, strict=True)):
        raise _bad("`claims` differs from the claims that were scored: score the file again")
    return labels


def all_true(labels: Iterable[Label]) -> Label:
    """The label of an answer with these claims: it is wrong if any of them is false."""
    return min((label for label in labels if label is not None), default=None)


def has_stray_claim_labels(fields: Mapping[str, Any]) -> bool:
    """Labels without the `claims` that they belong to are ignored, which deserves a warning."""
    return not _is_missing(fields.get("claim_labels")) and _is_missing(fields.get("claims"))


def factuality(fields: Mapping[str, Any]) -> float | None:
    """The share of true claims: as given, or else from the claims' labels."""
    value = fields.get("factuality")
    if _is_missing(value):
        return _mean(_own_claim_labels(fields))
    share = _number(value)
    if share is None or not 0 <= share <= 1:
        raise _bad(f"`factuality` must be a number from 0 to 1, not {_shown(value)}")
    return share


def _own_claim_labels(fields: Mapping[str, Any]) -> list[Label] | None:
    claims = _listed(fields.get("claims"), "claims")
    labels = None if claims is None else _labels(fields, "claim_labels")
    if claims is not None and labels is not None and len(labels) != len(claims):
        raise _bad(f"`claim_labels` has {len(labels)} labels for {len(claims)} claims")
    return labels


def _labels(fields: Mapping[str, Any], name: str) -> list[Label] | None:
    values = _listed(fields.get(name), name)
    return None if values is None else [_label(v, f"{name}[{i}]") for i, v in enumerate(values)]


def _label(value: object, name: str) -> Label:
    if _is_missing(value):
        return None
    if (label := _number(value)) not in (0, 1):
        raise _bad(f"`{name}` must be 1, 0 or null, not {_shown(value)}")
    return int(label == 1)


def _listed(value: Any, name: str) -> list[Any] | None:
    if isinstance(value, list | tuple) or getattr(value, "ndim", None) == 1:
        return list(value)
    if _is_missing(value):
        return None
    raise _bad(f"`{name}` must be a list, not {_shown(value)}")


def _number(value: Any) -> float | None:
    try:
        return float(number(value))
    except (TypeError, ValueError, OverflowError):
        return None


def _is_missing(value: object) -> bool:
    if isinstance(value, str) or type(value).__name__ == "NAType":
        return number(str(value)) is None
    if getattr(value, "ndim", 0) > 0:
        return False
    return value is None or math.isnan(_number(value) or 0)


def _mean(labels: list[Label] | None) -> float | None:
    known = [label for label in labels or () if label is not None]
    return sum(known) / len(known) if known else None


def _shown(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 40 else text[:37] + "..."


def _bad(message: str) -> RowError:
    return RowError(message, "bad-label")
