"""Joins the rows that belong together, such as those that each hold one sample."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, groupby, zip_longest
from typing import Any, NamedTuple

from samesay._completions import field_at, is_failed_draw
from samesay._errors import SetupError
from samesay._files.columns import find_column, normal_name, value_at
from samesay._files.records import SourceRow
from samesay._results import Notice
from samesay._rows import response_index

# These describe one answer, so they are taken from the row that gives the response.
_OF_THE_RESPONSE = ("correct", "claims", "claim_labels", "factuality")
_REBUILT = ("response", "response_info", "samples", "sample_info", "sample_correct", "logprobs",
            "samesay")  # fmt: skip
# Rows that are grouped by something else may each have been asked in their own way.
_OF_THE_REQUEST = ("id", "prompt", "context", "tools", "tool_choice", "stop", "response_format",
                   "partial_prompt")  # fmt: skip
_ENDINGS = ("finish_reason", "stop_reason", "done_reason")


def group_rows(rows: Iterable[SourceRow], group_by: str) -> Iterator[SourceRow]:
    """`group_by` names a column, a field or a dotted path, or several joined by commas."""
    with closing(DiskGroups()) as groups:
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
            key = [column and value_at(row.fields, column) for column in columns]
            if not row.error and any(part in (None, "") for part in key):
                row.error = Notice("bad-row", f"`{group_by}` is empty, so the row has no group")
            error = [row.error.code, row.error.message] if row.error else None
            groups.add(number if error else key, [row.original, row.fields, row.where, error])
        for members in groups:
            original, fields, where, error = members[0]
            if error:
                yield SourceRow(original, fields, where, Notice(*error))
            else:
                merged = merge([fields for _, fields, _, _ in members])
                yield SourceRow(merged, dict(merged), where)


def merge(members: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The first answer is the response. Other columns that differ are kept under `grouped`."""
    answers = _answers(members)
    first = response_index({"samples": [each.text for each in answers]}) or 0
    own = answers[first].member if answers else 0
    names = dict.fromkeys(name for member in members for name in member if name not in _REBUILT)
    texts = [member.get("response") for member in members]
    merged, differing = {}, {}
    for name in names:
        values = [member.get(name) for member in members]
        if name in _OF_THE_RESPONSE or all(value == values[0] for value in values):
            merged[name] = values[own]
        elif values != texts:
            differing[name] = values
    merged.update({name: differing[name][own] for name in _OF_THE_REQUEST if name in differing})
    if answers:
        response = answers.pop(first)
        merged.update(response=response.text, samples=[answer.text for answer in answers])
        if response.info is not None:
            merged["response_info"] = response.info
        if any(answer.info is not None for answer in answers):
            merged["sample_info"] = [answer.info for answer in answers]
        if any(answer.correct is not None for answer in answers):
            merged["sample_correct"] = [answer.correct for answer in answers]
        if any(drawn := [answer.logprobs for answer in answers]) or response.logprobs:
            merged["logprobs"] = {"response": response.logprobs, "samples": drawn}
    return {**merged, "grouped": differing} if differing else merged


class _Answer(NamedTuple):
    text: Any
    info: Any
    correct: Any
    logprobs: Any
    member: int


def _answers(members: Sequence[dict[str, Any]]) -> list[_Answer]:
    lone = _lone_samples(members)
    answers = []
    for position, member in enumerate(members):
        logprobs = member["logprobs"] if isinstance(member.get("logprobs"), dict) else {}
        ending, found = _ending(member), []
        # Beside a column of single samples, the response is the same one on every line.
        if "response" in member and not (lone and position):
            info = member.get("response_info") or (None if lone else ending)
            found = [(member["response"], info, member.get("correct"), logprobs.get("response"))]
        given = [lone[position]] if lone else member.get("samples")
        samples = given if isinstance(given, list) else [] if given is None else [given]
        infos = member.get("sample_info") or ([ending] if lone else None)
        details = infos, member.get("sample_correct"), logprobs.get("samples")
        lists = (each[: len(samples)] if isinstance(each, list) else () for each in details)
        for text, info, correct, tokens in chain(found, zip_longest(samples, *lists)):
            reason = field_at(info, "finish_reason")
            has_failed = reason and is_failed_draw(text, reason)
            answers.append(_Answer(None if has_failed else text, info, correct, tokens, position))
    return answers


def _ending(member: dict[str, Any]) -> dict[str, str] | None:
    """A flat log has a column for how each answer ended."""
    names = (name for name in member if normal_name(name) in _ENDINGS)
    reason = next(map(member.get, names), None)
    return {"finish_reason": reason} if reason and isinstance(reason, str) else None


def _lone_samples(members: Sequence[dict[str, Any]]) -> list[Any]:
    """One sample for each row, if that is how they are written. Draw numbers are no samples."""
    given = [member.get("samples") for member in members]
    if any(isinstance(cell, list) for cell in given):
        return []
    if any(cell is not None for cell in given):
        return given
    cells = [next((v for k, v in m.items() if normal_name(k) == "sample"), None) for m in members]
    has_response = any("response" in member for member in members)
    is_text = any(
        cell is not None and not (has_response and str(cell).isdecimal()) for cell in cells
    )
    return cells if is_text else []


class DiskGroups:
    """Groups items by key in flat memory, in a temporary database that the system removes."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            "CREATE TABLE keys (key TEXT UNIQUE);"
            "CREATE TABLE items (key_id INTEGER, item TEXT);"
            "CREATE INDEX by_key ON items (key_id);"
        )

    def add(self, key: object, item: object) -> None:
        name = json.dumps(key, sort_keys=True)
        try:
            self._database.execute("INSERT OR IGNORE INTO keys VALUES (?)", (name,))
            self._database.execute(
                "INSERT INTO items SELECT rowid, ? FROM keys WHERE key = ?",
                (json.dumps(item), name),
            )
        except sqlite3.OperationalError as error:
            cause = f"cannot group rows in the temporary folder: {error}"
            raise SetupError(f"{cause}. TMPDIR moves it", "no-space") from None

    def __iter__(self) -> Iterator[list[Any]]:
        """The items of each key, in the order that the keys first came."""
        found = self._database.execute("SELECT key_id, item FROM items ORDER BY key_id, rowid")
        for _, items in groupby(found, lambda pair: pair[0]):
            yield [json.loads(item) for _, item in items]

    def close(self) -> None:
        self._database.close()
