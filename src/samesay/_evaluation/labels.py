"""Reads and checks the labels of a row: 1 is true, 0 is false and None is not judged."""

import math
from collections.abc import Iterable, Mapping, Sized
from numbers import Integral
from typing import Any

from samesay._completions.fields import is_list
from samesay._errors import RowError
from samesay._files.cells import number, structured
from samesay._results import Claim, Result

Label = int | None


def answer_label(fields: Mapping[str, Any]) -> Label:
    """`correct`, or else whether `false_spans` is empty."""
    label = _label(fields.get("correct"), "correct")
    spans = _false_spans(fields) if label is None else None
    return label if spans is None else int(not spans)


def sample_accuracy(fields: Mapping[str, Any]) -> float | None:
    """The mean of `sample_correct`."""
    return _mean(sample_labels(fields))


def sample_labels(fields: Mapping[str, Any]) -> list[Label] | None:
    labels = _labels(fields, "sample_correct")
    samples = _listed(fields.get("samples"), "samples")
    if labels is not None and samples is not None and len(labels) != len(samples):
        raise _bad(f"`sample_correct` has {len(labels)} labels for {len(samples)} samples")
    return labels


def claim_labels(fields: Mapping[str, Any], result: Result) -> list[Label] | None:
    """One label for each claim of the result; None if the row has none, or no claim was scored."""
    labels = _own_claim_labels(fields)
    if not result.claims:
        return None
    if labels is None:
        return _span_labels(fields, result)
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
    """The label of an answer with these claims: wrong if any is false, right if all are true."""
    found = set(labels)
    return 0 if 0 in found else 1 if found == {1} else None


def is_unfinished(labels: Iterable[Label]) -> bool:
    """Whether some claims are true and the rest not judged, so the answer may be either."""
    return set(labels) == {1, None}


def has_stray_claim_labels(fields: Mapping[str, Any]) -> bool:
    """Labels without the `claims` that they belong to are ignored, which deserves a warning."""
    return not _is_missing(fields.get("claim_labels")) and _is_missing(fields.get("claims"))


def factuality(fields: Mapping[str, Any], of_claims: list[Label] | None = None) -> float | None:
    """The share of true claims: as given, or else from the claims' labels."""
    value = fields.get("factuality")
    if _is_missing(value):
        return _mean(of_claims or _own_claim_labels(fields))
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


def _span_labels(fields: Mapping[str, Any], result: Result) -> list[Label] | None:
    """A claim is false if it overlaps a false span."""
    spans = _false_spans(fields)
    # An answer that is wrong in no marked place may be wrong in any.
    if spans is None or (not spans and answer_label(fields) == 0):
        return None
    length = len(result.response or "")
    if beyond := [list(span) for span in spans if span[0] >= length]:
        raise _bad(f"`false_spans` has {beyond[0]}, and the response has {length} characters")

    def label(claim: Claim) -> Label:
        if claim.start is None or claim.end is None:
            return None if spans else 1
        return int(not any(claim.start < end and start < claim.end for start, end in spans))

    return [label(claim) for claim in result.claims]


def _false_spans(fields: Mapping[str, Any]) -> list[tuple[int, int]] | None:
    given = _listed(structured(fields.get("false_spans")), "false_spans")
    return None if given is None else [_span(v, f"false_spans[{i}]") for i, v in enumerate(given)]


def _span(value: Any, name: str) -> tuple[int, int]:
    ends: Any = [value.get("start"), value.get("end")] if isinstance(value, Mapping) else value
    is_pair = isinstance(ends, Sized) and not isinstance(ends, str) and len(ends) == 2
    if not (is_pair and all(isinstance(end, Integral) for end in ends) and 0 <= ends[0] < ends[1]):
        raise _bad(f"`{name}` must be [start, end] in the response, not {_shown(value)}")
    return int(ends[0]), int(ends[1])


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
    if is_list(value):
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
