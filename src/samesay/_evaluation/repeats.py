"""Tells a repeated row, which is no new evidence, from a new one."""

import json
import logging
from collections.abc import Iterator, Mapping
from hashlib import blake2b
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._evaluation.scored_rows import ScoredRow, scored_rows
from samesay._recipe import stored_recipe
from samesay._results import Result

logger = logging.getLogger("samesay")

_LABELS = ("correct", "claim_labels", "false_spans", "sample_correct")
# Prompts repeat heavily where the distinct ones are at most this share of the labelled rows.
_HEAVY = 2 / 3


def answer_key(fields: Mapping[str, Any], result: Result) -> str:
    """A hash of the prompt and the response, a colon, and a hash of the id."""
    return f"{_digest(topic_key(fields, result), result.response)}:{_digest(_id(fields))[:6]}"


def has_labels(fields: Mapping[str, Any]) -> bool:
    return any(_is_given(fields.get(name)) for name in _LABELS)


def topic_key(fields: Mapping[str, Any], result: Result) -> str:
    """The same for answers to one prompt and context. Without either, only for equal rows."""
    asked = [fields.get(name) or None for name in ("prompt", "question")]
    if any(asked) or result.context:
        return _digest(asked, result.context)
    return _digest(result.response, result.samples)


def distinct_rows(scored: Any, *, for_bound: bool = True) -> Iterator[tuple[ScoredRow, Result]]:
    """Each row and its result, but for those that repeat an earlier one's id and content.

    A bound takes rows as independent, so it also gets a warning where prompts repeat.
    """
    firsts: dict[str, int] = {}
    topics: set[str] = set()
    labelled = repeats = 0
    for row in scored_rows(scored):
        try:
            result = row.result()
        except RowError as error:
            raise SetupError(f"{row.where}: {error}", error.code) from None
        fields = row.fields
        is_labelled = has_labels(fields)
        if _id(fields) is not None:
            key = _digest(_id(fields), answer_key(fields, result), result.samples, is_labelled)
            if key in firsts and not _is_listed_again(scored, row, result, firsts[key]):
                repeats += 1
                continue
            firsts[key] = id(fields)
        if is_labelled:
            labelled += 1
            topics.add(topic_key(fields, result))
        yield row, result
    if repeats:
        logger.warning(
            "%s rows repeat the id and content of an earlier row, and are left out", f"{repeats:,}"
        )
    if for_bound and labelled and len(topics) <= _HEAVY * labelled:
        logger.warning(
            "prompts repeat heavily: %s labelled rows have %s distinct ones. Unless they repeat "
            "just so in use, these rows are less evidence than they seem, and a bound may not "
            "hold: keep one row for each prompt",
            f"{labelled:,}",
            f"{len(topics):,}",
        )


def _is_listed_again(scored: Any, row: ScoredRow, result: Result, first: int) -> bool:
    """Code written for release 0.1.0 may list one object several times, and keeps its result."""
    is_same = isinstance(scored, list) and not row.file and id(row.fields) == first
    return is_same and stored_recipe(result.signature).number == 1


def _id(fields: Mapping[str, Any]) -> str | None:
    """As text, since a CSV file does not tell 7 from "7"."""
    given = fields.get("id")
    return str(given) if _is_given(given) else None


def _is_given(value: object) -> bool:
    if isinstance(value, list | tuple):
        return not value or any(item is not None for item in value)
    return value is not None and str(value) not in ("", "nan")


def _digest(*parts: object) -> str:
    text = json.dumps(parts, default=str)
    return blake2b(text.encode(), digest_size=8).hexdigest()
