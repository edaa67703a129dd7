"""Recognises a job's own earlier output, which a rerun may replace without --overwrite."""

import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from samesay._errors import SamesayError
from samesay._files.cells import structured
from samesay._files.paths import Paths, can_read_twice
from samesay._files.reading import read_scored
from samesay._files.records import SourceRow
from samesay._files.strict_json import dumps
from samesay._recipe import Recipe, stored_recipe

_HEAD_BYTES = 16_384


def is_earlier_output(
    path: str | Path | None,
    inputs: Paths = (),
    rows: Callable[[], Iterable[SourceRow]] = tuple,
    *,
    recipes: Collection[Recipe] = (),
    heading: str | None = None,
) -> bool:
    """Whether `path` holds nothing that the job would not write again.

    A page or a policy is known by `heading`, a pattern near its start. Rows must be those that
    `rows` makes afresh from `inputs`, which may have grown since. If the job is to score them, the
    file's scores must have the risk of one of `recipes`.
    """
    if path is None or not (Path(path).is_file() or Path(path).is_dir()):
        return False
    try:
        if heading is not None:
            with Path(path).open("rb") as file:
                return bool(re.search(heading, file.read(_HEAD_BYTES).decode(errors="replace")))
        if not can_read_twice(inputs):
            return False
        sources, is_own = iter(rows()), False
        for output in read_scored(path):
            source = next(sources, None)
            is_own = source is not None and (
                _keeps_answers(output, source) and _is_scored(output, source, recipes)
                if recipes
                else _is_within(_without_failure(output.original), source.original)
            )
            if not is_own:
                break
    except (SamesayError, OSError):
        return False
    return is_own


def _without_failure(row: dict[str, Any]) -> dict[str, Any]:
    stored = row.get("samesay")
    return {**row, "samesay": None} if isinstance(stored, dict) and stored.get("error") else row


def _is_within(kept: object, new: object) -> bool:
    """Whether `new` has all that `kept` has, and in the same places. A table keeps only text."""
    if kept in (None, "") or kept == new:
        return True
    if isinstance(kept, str) and not isinstance(new, str):
        if kept == dumps(new):
            return True
        kept = structured(kept)
    if isinstance(kept, list):
        kept, new = dict(enumerate(kept)), dict(enumerate(new if isinstance(new, list) else ()))
    if not isinstance(kept, dict):
        return False
    given = new if isinstance(new, dict) else {}
    return all(_is_within(item, given.get(key)) for key, item in kept.items())


def _keeps_answers(output: SourceRow, source: SourceRow) -> bool:
    if source.error:
        return True
    given, kept = _texts(source), _texts(output)
    return all(text is None or kept.get(name) == text for name, text in given.items())


def _is_scored(output: SourceRow, source: SourceRow, recipes: Collection[Recipe]) -> bool:
    """Other methods are cheap to run again. Other models' scores, labels and edits are not."""
    cells = dict(output.original)
    stored = cells.pop("samesay", None)
    earlier = stored.get("signature") if isinstance(stored, dict) else None
    if not isinstance(earlier, str) or stored_recipe(earlier).risk_parts() not in map(
        Recipe.risk_parts, recipes
    ):
        return False
    pairs = ((kept, source.original.get(name)) for name, kept in cells.items())
    return all(kept in (None, "", given) or _cell(kept) == _cell(given) for kept, given in pairs)


def _cell(value: object) -> str:
    return value if isinstance(value, str) else dumps(value)


def _texts(row: SourceRow) -> dict[object, str | None]:
    """As text, since a CSV file does not tell 7 from "7"."""
    samples = row.fields.get("samples")
    values: dict[object, object] = dict(enumerate(samples)) if isinstance(samples, list) else {}
    values.update({name: row.fields.get(name) for name in ("id", "prompt", "response")})
    return {
        key: None if value in (None, "") else str(value).lower() for key, value in values.items()
    }
