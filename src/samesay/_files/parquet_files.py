"""Parquet, a batch of rows at a time."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from samesay._errors import RowError, SetupError, first_line
from samesay._files.cells import PREFIX, REST
from samesay._files.records import Record, excerpt, size_of, unreadable
from samesay._files.strict_json import dumps, escape_surrogates, plain
from samesay._files.text import size_fault
from samesay._limits import Limits

# Names the columns that hold JSON text, because their values have no one Arrow type.
_JSON_COLUMNS = b"samesay.json_columns"
# Few rows are read at once, since the footer does not tell which of a group's rows are large.
_ROWS_READ, _ROWS_WRITTEN, _BATCH_BYTES = 32, 1000, 4 << 20
_TEXT_COLUMNS = ("samesay.form", "samesay.action", "samesay.error")
_SCALARS = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}
_Row = tuple[dict[str, Any], RowError | None]


def parquet_records(stream: IO[bytes], name: str, limits: Limits) -> Iterator[Record]:
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        encoded = json.loads((file.schema_arrow.metadata or {}).get(_JSON_COLUMNS, b"[]"))
        groups = (_rows(file, group, limits) for group in range(file.num_row_groups))
        for number, (row, fault) in enumerate(chain.from_iterable(groups), 1):
            if fault:
                yield unreadable(excerpt(plain(row)), f"{name} row {number}", fault)
                continue
            row.update({key: json.loads(row[key]) for key in encoded if row.get(key)})
            yield Record(plain(row), f"{name} row {number}")
    except MemoryError:
        raise SetupError(
            f"{name} has a page that does not fit in memory: write it again in smaller row groups",
            "bad-file",
        ) from None
    except (pa.ArrowException, ValueError, OSError) as error:
        cause = first_line(error)
        raise SetupError(f"{name} is not a whole Parquet file: {cause}", "bad-file") from None


def _rows(file: Any, index: int, limits: Limits) -> Iterator[_Row]:
    """The rows of one row group."""
    group = file.metadata.row_group(index)
    chunks = [group.column(column) for column in range(group.num_columns)]
    if not group.num_rows:
        return
    size = sum(chunk.total_uncompressed_size for chunk in chunks)
    is_one_large_row = group.num_rows == 1 and size > _BATCH_BYTES
    if (
        is_one_large_row
        and (fault := size_fault(size, limits))
        and not any(map(_is_shared, file.schema_arrow.types))
    ):
        # The footer gives this row's size, so its large cells are never unpacked.
        small = [c.path_in_schema for c in chunks if c.total_uncompressed_size < _BATCH_BYTES]
        rows = file.read_row_group(index, small, use_threads=False).to_pylist()
        yield rows[0] if rows else {}, fault
        return
    largest = max([size // group.num_rows, *map(_dictionary_size, chunks), 1])
    count = max(1, min(_ROWS_READ, _BATCH_BYTES // largest))
    for batch in file.iter_batches(count, [index], use_threads=False):
        if batch.nbytes <= limits.bytes:
            yield from ((row, None) for row in batch.to_pylist(maps_as_pydicts="lossy"))
        else:
            yield from (_checked(batch.slice(row, 1), limits) for row in range(len(batch)))


def _dictionary_size(chunk: Any) -> int:
    """A dictionary holds a value once, so rows that repeat it are far larger than their average."""
    if not chunk.has_dictionary_page:
        return 0
    share = (chunk.data_page_offset - chunk.dictionary_page_offset) / chunk.total_compressed_size
    return int(share * chunk.total_uncompressed_size)


def _checked(row: Any, limits: Limits) -> _Row:
    """A batch of one row. A cell that is past the limit by itself is not copied into Python."""
    sizes = [0 if _is_shared(cell.type) else cell.nbytes for cell in row.columns]
    small = [column for column, size in enumerate(sizes) if size <= limits.bytes]
    values = (row.select(small).to_pylist(maps_as_pydicts="lossy") or [{}])[0]
    size = size_of(values) + sum(size for size in sizes if size > limits.bytes)
    return values, size_fault(size, limits)


def _is_shared(kind: Any) -> bool:
    """Any part of a categorical or a view reports the bytes of all that it points into."""
    return bool(re.search("dictionary<|_view", str(kind)))


def write_parquet(
    rows: Callable[[], Iterator[dict[str, Any]]], names: Sequence[str], stream: IO[bytes]
) -> None:
    types = _types(rows(), names)
    encoded = [name for name in names if types[name] is None]
    schema = pa.schema(
        [(escape_surrogates(name), types[name] or pa.string()) for name in names],
        metadata={_JSON_COLUMNS: json.dumps(encoded)},
    )
    with pq.ParquetWriter(stream, schema) as writer:
        for batch in _batches(rows()):
            columns = {name: [row.get(name) for row in batch] for name in names}
            for name in encoded:
                columns[name] = [None if cell is None else dumps(cell) for cell in columns[name]]
            writer.write_table(pa.table(list(columns.values()), schema=schema))


def _batches(rows: Iterable[dict[str, Any]]) -> Iterator[list[dict[str, Any]]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += size_of(row)
        if len(batch) == _ROWS_WRITTEN or size >= _BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _types(rows: Iterable[dict[str, Any]], names: Sequence[str]) -> dict[str, Any]:
    """Each column's Arrow type, or None if its values differ in type or are objects."""
    seen: dict[str, set[tuple[bool, type | None]]] = {name: set() for name in names}
    for row in rows:
        for name, value in row.items():
            if isinstance(value, list):
                seen[name].update((True, _kind(item)) for item in [None, *value])
            elif value is not None:
                seen[name].add((False, _kind(value)))
    return {name: _type(name, kinds) for name, kinds in seen.items()}


def _kind(value: object) -> type | None:
    """`object` stands for a value that Arrow cannot hold exactly."""
    if isinstance(value, int) and not -(2**63) <= value < 2**63:
        return object
    if isinstance(value, str) and not value.isascii() and escape_surrogates(value) != value:
        return object
    if isinstance(value, int) and abs(value) > 2**53:
        return _LargeInt
    return None if value is None else type(value)


class _LargeInt(int):
    """One that a column of floats would round."""


def _type(name: str, seen: set[tuple[bool, type | None]]) -> Any:
    shapes = {is_list for is_list, _ in seen}
    kinds = {kind for _, kind in seen if kind}
    if not kinds:
        is_score = name.startswith(PREFIX) and name not in (*_TEXT_COLUMNS, REST)
        kinds = {float if is_score else str}
    elif kinds == {int, float}:
        kinds = {float}
    elif kinds <= {int, _LargeInt}:
        kinds = {int}
    if len(shapes) > 1 or len(kinds) > 1 or (scalar := _SCALARS.get(kinds.pop())) is None:
        return None
    return pa.list_(scalar) if True in shapes else scalar
