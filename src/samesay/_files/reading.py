"""From paths, frames and datasets to rows under samesay's names."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from itertools import starmap
from typing import Any

from samesay._completions import field_at
from samesay._errors import RowError, SetupError
from samesay._files.cells import CONTEXT_IS_LIST, context_cell, unflatten
from samesay._files.columns import (
    apply_sources,
    check_fields,
    describe,
    find_sources,
    missing_response_hint,
)
from samesay._files.formats import display_name, read_records
from samesay._files.grouping import group_rows
from samesay._files.header import wanted_names
from samesay._files.layouts.reader import LayoutReader
from samesay._files.paths import Paths, input_files
from samesay._files.prompts import fill_prompt, slots_of
from samesay._files.records import Record, SourceRow
from samesay._limits import Limits
from samesay._results import Notice

_LOG = logging.getLogger("samesay")
_WARNINGS_ONLY = _LOG.getChild("scored")
_WARNINGS_ONLY.setLevel(logging.WARNING)
_SILENT = logging.Logger("samesay.silent", logging.CRITICAL)
_MOST_MAPPINGS_LOGGED = 10


def read_rows(
    paths: Paths,
    *,
    columns: Mapping[str, str] | None = None,
    group_by: str | None = None,
    template: str | None = None,
    encoding: str | None = None,
    rows_path: str | None = None,
    limits: Limits = Limits(),  # noqa: B008
    quiet: bool = False,
    log: logging.Logger = _LOG,
) -> Iterator[SourceRow]:
    """The rows of files in any format, lazily. `-` is standard input.

    `template` makes each prompt from the row's columns, as in "Who is {entity}?".
    """
    reader = _Reader(columns or {}, template, _SILENT if quiet else log)
    wanted = wanted_names(reader.columns, *slots_of(template))
    files = input_files(paths)
    rows = reader.rows(
        (display_name(file), read_records(file, encoding, limits, wanted, reader.log, rows_path))
        for file in files
    )
    return group_rows(rows, group_by) if group_by else map(_with_samples_checked, rows)


def read_scored(
    paths: Paths, encoding: str | None = None, rows_path: str | None = None
) -> Iterator[SourceRow]:
    """The rows that `score` wrote. Scores add to a row's size, so the limits are wider."""
    limits = Limits(bytes=2**30, depth=500)
    return read_rows(
        paths, encoding=encoding, rows_path=rows_path, limits=limits, log=_WARNINGS_ONLY
    )


def frame_rows(frame: Any) -> Iterator[dict[str, Any]]:
    """The fields of each row of a pandas or Polars frame, an Arrow table or a dataset."""
    if hasattr(frame, "itertuples"):
        rows = _pandas_rows(frame)
    elif hasattr(frame, "to_batches"):
        rows = (row for batch in frame.to_batches(1000) for row in batch.to_pylist())
    else:
        rows = frame.iter_rows(named=True) if hasattr(frame, "iter_rows") else iter(frame)
    records = (Record(_lists(row), f"row {n}", in_cells=True) for n, row in enumerate(rows, 1))
    reader = _Reader({}, None, _LOG)
    return (row.fields for row in reader.rows([("the frame", records)], keeps_places=True))


class _Reader:
    def __init__(self, columns: Mapping[str, str], template: str | None, log: logging.Logger):
        check_fields(columns)
        self.columns, self._template, self.log = columns, template, log
        self._name, self._has_rows = "", False
        self._logged: set[str] = set()

    def rows(
        self, files: Iterable[tuple[str, Iterable[Record]]], keeps_places: bool = False
    ) -> Iterator[SourceRow]:
        """Rows that are joined from several lines come last, once every file has been read."""
        layouts = LayoutReader(self._log_once, bool(self.columns.get("response")), keeps_places)
        with closing(layouts):
            for position, (self._name, records) in enumerate(files):
                self._has_rows = False
                for record in map(_with_scores_restored, records):
                    yield from starmap(self._keeping, layouts.read(record, position))
            yield from starmap(self._keeping, layouts.joined())

    def _keeping(self, record: Record, original: dict[str, Any]) -> SourceRow:
        row = self._row(record)
        row.original = original
        return row

    def _row(self, record: Record) -> SourceRow:
        values, error = record.values, record.error
        if error is None:
            try:
                sources = find_sources(values, chosen := self._chosen(values), record.in_cells)
                fields = apply_sources(values, sources)
                if "context" in fields:
                    was_list = bool(field_at(values, "samesay", CONTEXT_IS_LIST))
                    fields["context"] = context_cell(fields["context"], was_list)
                self._log_once(describe(sources))
                if not self._has_rows:
                    self._log_once(missing_response_hint(fields, sources))
                self._log_once(fill_prompt(fields, self._template, self._name))
                self._has_rows = True
                return SourceRow(values, fields, record.where, columns=dict(chosen))
            except RowError as found:
                # If even the first row cannot be mapped, the flags are wrong, so the run stops.
                if not self._has_rows and "samesay" not in values:
                    raise SetupError(f"{record.where}: {found}", found.code) from None
                error = found
        return SourceRow(values, dict(values), record.where, Notice(error.code, error.message))

    def _chosen(self, values: Mapping[str, Any]) -> Mapping[str, str]:
        """A scored row remembers the --column settings that it was read with."""
        stored = values.get("samesay")
        earlier = stored.get("columns") if isinstance(stored, dict) else None
        if not isinstance(earlier, dict):
            return self.columns
        return {**{field: str(name) for field, name in earlier.items()}, **self.columns}

    def _log_once(self, mapping: str) -> None:
        if mapping and mapping not in self._logged and len(self._logged) < _MOST_MAPPINGS_LOGGED:
            self._logged.add(mapping)
            self.log.info(f"{self._name}: {mapping}")


def _with_scores_restored(record: Record) -> Record:
    try:
        record.values = unflatten(record.values)
    except RowError as error:
        record.error = error
    return record


def _with_samples_checked(row: SourceRow) -> SourceRow:
    """Text in place of a list is one sample under --group-by. Otherwise it could be several."""
    if not row.error and isinstance(cell := row.fields.get("samples"), str):
        row.error = Notice(
            "bad-row",
            f'`samples` must be a list such as ["a", "b"], not the text {cell[:40]!r}: if each '
            "row holds one sample, pass --group-by NAME",
        )
    return row


def _pandas_rows(frame: Any) -> Iterator[dict[str, Any]]:
    for start in range(0, len(frame), 1000):
        part = frame.iloc[start : start + 1000].astype(object)
        for cells in part.where(part.notna(), None).itertuples(index=False, name=None):
            yield dict(zip(frame.columns, cells, strict=True))


def _lists(row: object) -> dict[str, Any]:
    if not isinstance(row, Mapping):
        raise SetupError("a dataset must give rows: choose one split, as in dataset['test']")
    return {str(k): v.tolist() if hasattr(v, "tolist") else v for k, v in row.items()}
