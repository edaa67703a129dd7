"""Makes one row of several that each hold a sample."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any

from samesay._errors import SetupError
from samesay._files.columns import find_column
from samesay._files.names import normal
from samesay._files.records import SourceRow
from samesay._files.shelf import Shelf
from samesay._results import Notice
from samesay._rows import response_index

# These describe one answer, so they are taken from the row that gives the response.
_OF_THE_RESPONSE = ("correct", "claims", "claim_labels", "factuality")
_REBUILT = ("response", "samples", "sample_info", "sample_correct", "logprobs", "samesay")


def group_rows(rows: Iterable[SourceRow], group_by: str) -> Iterator[SourceRow]:
    """`group_by` names a column or a field, or several joined by commas."""
    with closing(Shelf()) as shelf:
        has_keys = False
        for number, row in enumerate(rows):
            names = [group_by] if group_by in row.fields else group_by.split(",")
            columns = [find_column(row.fields, name.strip()) for name in names]
            if not row.error and not has_keys and None in columns:
                raise SetupError(
                    f"--group-by {group_by}: {row.where} has no such column. "
                    f"The columns are {', '.join(list(row.fields)[:40])}",
                    "no-column",
                )
            has_keys = has_keys or not row.error
            key = [row.fields.get(column or "") for column in columns]
            if not row.error and any(part in (None, "") for part in key):
                row.error = Notice("bad-row", f"`{group_by}` is empty, so the row has no group")
            error = [row.error.code, row.error.message] if row.error else None
            shelf.put(number if error else key, [row.original, row.fields, row.where, error])
        for members in shelf.groups():
            original, fields, where, error = members[0]
            if error:
                yield SourceRow(original, fields, where, Notice(*error))
            else:
                merged = merge([fields for _, fields, _, _ in members])
                yield SourceRow(merged, dict(merged), where)


def merge(members: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The first answer is the response. Other columns that differ are kept under `grouped`."""
    answers = _answers(members)
    names = dict.fromkeys(name for member in members for name in member if name not in _REBUILT)
    texts = [member.get("response") for member in members]
    merged, differing = {}, {}
    for name in names:
        values = [member.get(name) for member in members]
        if name in _OF_THE_RESPONSE or all(value == values[0] for value in values):
            merged[name] = values[0]
        elif values != texts:
            differing[name] = values
    # Rows that are grouped by something else may word the prompt in their own ways.
    merged.update({name: differing[name][0] for name in ("id", "prompt") if name in differing})
    if answers:
        first, *rest = answers
        merged.update(response=first["text"], samples=[answer["text"] for answer in rest])
        for name, part in (("sample_info", "info"), ("sample_correct", "correct")):
            if any(answer[part] is not None for answer in rest):
                merged[name] = [answer[part] for answer in rest]
        if any(answer["logprobs"] for answer in answers):
            drawn = [answer["logprobs"] for answer in rest]
            merged["logprobs"] = {"response": first["logprobs"], "samples": drawn}
    return {**merged, "grouped": differing} if differing else merged


def _answers(members: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    lone = _lone_samples(members)
    answers = []
    for position, member in enumerate(members):
        logprobs = member["logprobs"] if isinstance(member.get("logprobs"), dict) else {}
        # Beside a column of single samples, the response is the same one on every line.
        if "response" in member and not (lone and position):
            text, own = member["response"], logprobs.get("response")
            answers.append(_answer(text, member.get("response_info"), member.get("correct"), own))
        samples = [lone[position]] if lone else member.get("samples") or []
        parallel = (
            member.get("sample_info"),
            member.get("sample_correct"),
            logprobs.get("samples"),
        )
        for index, text in enumerate(samples):
            answers.append(_answer(text, *(_item(each, index) for each in parallel)))
    first = response_index({"samples": [answer["text"] for answer in answers]}) or 0
    return answers[first : first + 1] + answers[:first] + answers[first + 1 :]


def _lone_samples(members: Sequence[dict[str, Any]]) -> list[Any]:
    """One sample for each row, if that is how they are written. Draw numbers are no samples."""
    given = [member.get("samples") for member in members]
    if any(isinstance(cell, list) for cell in given):
        return []
    if any(cell is not None for cell in given):
        return given
    cells = [next((v for k, v in m.items() if normal(k) == "sample"), None) for m in members]
    has_response = any("response" in member for member in members)
    is_text = any(
        cell is not None and not (has_response and str(cell).isdecimal()) for cell in cells
    )
    return cells if is_text else []


def _answer(text: Any, info: Any, correct: Any, logprobs: Any) -> dict[str, Any]:
    return {"text": text, "info": info, "correct": correct, "logprobs": logprobs}


def _item(values: object, index: int) -> Any:
    return values[index] if isinstance(values, list) and index < len(values) else None
