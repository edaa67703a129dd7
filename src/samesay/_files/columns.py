"""Puts a row's values under samesay's names."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from samesay._errors import RowError
from samesay._files.cells import number, structured
from samesay._files.names import FIELDS, OTHER_NAMES, Sources, is_known, normal, usual_sources

_LISTS = ("samples", "claims", "sample_info", "sample_correct", "claim_labels", "logprobs")
_NUMBERS = ("correct", "sample_correct", "claim_labels", "factuality")
_ABSENT = object()


def find_sources(values: Mapping[str, Any], chosen: Mapping[str, str], in_cells: bool) -> Sources:
    """The columns behind each field: those `chosen` with --column, then the usual names."""
    sources = {field: _named(values, field, name) for field, name in chosen.items()}
    taken = {name for names in sources.values() for name in names}
    names = tuple(name for name in values if name not in taken and _may_serve(name, values[name]))
    lists = frozenset(name for name in names if _is_list(name, values[name], in_cells))
    return {**usual_sources(names, lists, frozenset(chosen)), **sources}


def apply_sources(values: Mapping[str, Any], sources: Sources) -> dict[str, Any]:
    """The row with its fields added. A cell that should spell a list and does not is left as is."""
    fields = dict(values)
    for field, names in sources.items():
        cells = [_at(values, name) for name in names]
        if not names:
            fields.pop(field, None)
        elif field == "samples" and (len(names) > 1 or _is_one_of_a_series(names[0], cells[0])):
            fields[field] = _from_columns(cells)
        else:
            fields[field] = _typed(field, cells[0])
    prompt = fields.get("prompt")
    if "response" not in fields and "response" not in sources and _ends_in_answer(prompt):
        fields.update(prompt=prompt[:-1], response=prompt[-1].get("content"))  # type: ignore[index]
    if prompt is None and fields.get("question") is not None:
        fields["prompt"] = fields["question"]
    return fields


def describe(sources: Sources) -> str:
    """The mapping, less the fields that go by their own names."""
    return ", ".join(
        f"{field} = {names[0]}" + (f" ... {names[-1]} ({len(names)} columns)" if names[1:] else "")
        for field, names in sources.items()
        if names and names != (field,)
    )


def doubt_about_response(fields: Mapping[str, Any], sources: Sources) -> str:
    """With no response the first sample serves, which is wrong if its column was only missed."""
    if "response" in fields or "response" in sources or not fields.get("samples"):
        return ""
    used = {*FIELDS, *(name for names in sources.values() for name in names)}
    spare = [name for name, value in fields.items() if isinstance(value, str) and name not in used]
    if not spare:
        return ""
    return (
        f"no column is known to hold the response. If one does ({', '.join(spare[:8])}), "
        "pass --column response=NAME"
    )


def find_column(values: Mapping[str, Any], name: str) -> str | None:
    """The column or dotted path of that name, in any case."""
    if _at(values, name) is not _ABSENT:
        return name
    return next((column for column in values if normal(column) == normal(name)), None)


def _named(values: Mapping[str, Any], field: str, name: str) -> tuple[str, ...]:
    if not name:
        return ()
    if field == "samples" and name not in values and "*" in name:
        matches = [column for column in values if fnmatchcase(column.lower(), name.lower())]
        if matches:
            return tuple(matches)
    found = []
    for part in name.split(",") if field == "samples" and name not in values else [name]:
        if (column := find_column(values, part.strip())) is None:
            raise RowError(
                f"--column {field}={name}: there is no `{part}`. "
                f"The columns are {', '.join(list(values)[:40])}",
                "no-column",
            )
        found.append(column)
    return tuple(found)


def _at(values: Mapping[str, Any], path: str) -> Any:
    if path in values:
        return values[path]
    value: Any = values
    for step in path.split("."):
        value = structured(value)
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, Mapping) and step in value:
            value = value[step]
        else:
            return _ABSENT
    return value


def _may_serve(name: str, value: object) -> bool:
    """A column with a usual name but a value of the wrong shape means something else."""
    if normal(name) in (*FIELDS, "sample"):
        return True
    if normal(name) in OTHER_NAMES["prompt"] and isinstance(value, list):
        return _are_messages(value)
    return is_known(name) and not isinstance(value, dict)


def _is_list(name: str, value: object, in_cells: bool) -> bool:
    if in_cells and normal(name) in ("answer", "answers") and str(value).startswith(("['", '["')):
        value = structured(value)
    return isinstance(value, list)


def _is_one_of_a_series(name: str, cell: object) -> bool:
    return bool(re.search(r"\d\W*$", name)) and not isinstance(structured(cell), list)


def _from_columns(cells: list[Any]) -> list[Any]:
    """An empty cell is a sample that was not drawn."""
    samples = [None if cell == "" else cell for cell in cells]
    while samples and samples[-1] is None:
        samples.pop()
    return samples


def _typed(field: str, value: Any) -> Any:
    if field in ("id", "response"):
        return value
    if isinstance(value, str) and not value.strip():
        return None
    if field in _LISTS:
        value = structured(value)
    elif field == "prompt" and _are_messages(messages := structured(value)):
        value = messages
    elif field == "references" and value is not None:
        listed = structured(value)
        value = listed if isinstance(listed, list) else [value]
    return number(value) if field in _NUMBERS else value


def _are_messages(value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(message, dict) and "role" in message for message in value)


def _ends_in_answer(prompt: Any) -> bool:
    return _are_messages(prompt) and prompt[-1]["role"] == "assistant"
