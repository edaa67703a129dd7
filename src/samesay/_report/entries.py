"""One row of a scored file, checked and made ready for the report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._evaluation.labels import all_true, answer_label, claim_labels, factuality
from samesay._files import SourceRow
from samesay._files.strict_json import dumps
from samesay._report.layout import Answers
from samesay._results import DETAIL_FORMAT, Notice, Result
from samesay._rows import question_of
from samesay._stored import check_risks, validate

# The page writes the reader's labels in their place, and null where the reader gave none.
_REPLACED_LABELS = (
    "correct",
    "correct_by",
    "sample_correct",
    "claim_labels",
    "claim_labels_by",
    "factuality",
    "false_spans",
)

_Links = list[tuple[int, int, float]]


@dataclass
class Entry:
    """`problem` says what could not be read of the row; the page shows the rest."""

    number: int
    fields: Mapping[str, Any]
    result: Result
    problem: Notice | None = None
    label: int | None = None
    claim_labels: list[int | None] = field(default_factory=list)
    factuality: float | None = None

    @cached_property
    def question(self) -> str:
        try:
            return question_of(self.fields)
        except RowError:
            return ""

    @cached_property
    def stored(self) -> "PageRow":
        result = self.result
        left_out = (*_REPLACED_LABELS, "claims") if result.form == "long" else _REPLACED_LABELS
        row = {name: value for name, value in self.fields.items() if name not in left_out}
        if result.context and (context := row.get("context")):
            # Documents are large, so the page does not hold them again under another name.
            row = {name: value for name, value in row.items() if value is not context}
            row["context"] = context
        row["samesay"] = result.to_dict()
        texts = {"response": result.response, "samples": list(result.samples)}
        if result.context:
            texts["context"] = list(result.context)
        summary = {
            "number": self.number,
            "name": self._name(),
            "question": self.question,
            "risk": result.risk,
            "risk_any": result.risk_any,
            "form": result.form,
            "failed": result.error is not None,
            "warned": bool(result.warnings),
            "action": result.decision.action if result.decision else None,
            "wrong": _is_wrong(self.label),
            "claims_wrong": [_is_wrong(label) for label in self.claim_labels],
            "texts": {k: text for k, text in texts.items() if k not in row or row[k] != text},
        }
        line = script_json(row)
        size = len((line + script_json(summary)).encode())
        return PageRow(self.number, summary, line, size, Answers.marked_up(result))

    def _name(self) -> str:
        given = self.fields.get("id")
        return ("" if given is None else str(given).strip()) or f"row {self.number}"


@dataclass(frozen=True)
class PageRow:
    """What the list of rows needs, and the whole row as JSON. `size` is in bytes.

    `answers` are laid out last, since most rows that are read may never reach the page.
    """

    number: int
    summary: dict[str, Any]
    line: str
    size: int
    answers: Answers | None


def read_entry(number: int, row: SourceRow) -> Entry:
    try:
        if row.error:
            raise RowError(row.error.message, row.error.code)
        result = Result.from_row(row.fields)
        _check(result)
    except RowError as error:
        problem = Notice(error.code, f"{row.where}: {error.message.removeprefix(f'{row.where}: ')}")
        return Entry(number, row.fields, Result(error=problem), problem)
    entry = Entry(number, row.fields, result)
    if result.risk is not None:
        try:
            entry.label, entry.claim_labels, entry.factuality = (
                answer_label(row.fields),
                list(claim_labels(row.fields, result) or ()),
                factuality(row.fields),
            )
        except RowError as error:
            entry.problem = Notice(error.code, f"{row.where}: {error}; its labels are left out")
    if entry.label is None:
        entry.label = all_true(entry.claim_labels)
    return entry


def script_json(value: object) -> str:
    """JSON on one line that cannot end the script element round it."""
    return dumps(value).replace("<", "\\u003c")


def _check(result: Result) -> None:
    if result.detail is not None:
        _check_detail(result.detail)
    if result.risk is None:
        return
    if result.response is None:
        raise RowError("the row has scores, but has lost its `response`")
    check_risks([result.risk, result.risk_any, *(claim.risk for claim in result.claims)])


def _is_wrong(label: int | None) -> bool | None:
    return None if label is None else label == 0


@dataclass
class _Node:
    text: str


@dataclass
class _Match:
    sample: int
    cost: float
    claims: list[_Node]
    edges: _Links
    plan: _Links


@dataclass
class _Detail:
    edges: _Links
    samples: list[_Match]


@dataclass
class _Scores:
    detail: _Detail


def _check_detail(detail: dict[str, Any]) -> None:
    """Check the parts of `detail` from which the page draws GAUSS's matching."""
    if detail.get("format") != DETAIL_FORMAT:
        raise SetupError(
            f"`samesay.detail` has format {detail.get('format')!r}, and this release reads format "
            f"{DETAIL_FORMAT}: upgrade samesay",
            "newer-format",
        )
    validate(_Scores, {"detail": detail})
