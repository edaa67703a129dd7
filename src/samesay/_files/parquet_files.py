"""Parquet, a batch of rows at a time."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from samesay._errors import SetupError
from samesay._files.cells import PREFIX, REST
from samesay._files.records import Record
from samesay._files.strict_json import dumps, escape_surrogates, plain

# Names the columns that hold JSON text, because their values have no one Arrow type.
_JSON_COLUMNS = b"samesay.json_columns"
_BATCH = 1000
_TEXT_COLUMNS = ("samesay.form", "samesay.action", "samesay.error")
_SCALARS = {str: pa.string(), bool: pa.bool_(), int: pa.int64(), float: pa.float64()}


def parquet_records(stream: IO[bytes], name: str) -> Iterator[Record]:
    try:
        file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        encoded = json.loads((file.schema_arrow.metadata or {}).get(_JSON_COLUMNS, b"[]"))
        batches = file.iter_batches(_BATCH, use_threads=False)
        rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
        for number, row in enumerate(rows, 1):
            row.update({key: json.loads(row[key]) for key in encoded if row.get(key)})
            yield Record(plain(row), f"{name} row {number}")
    except (pa.ArrowException, ValueError, OSError) as error:
        cause = str(error).partition("\n")[0]
        raise SetupError(f"{name} is not a whole Parquet file: {cause}", "bad-file") from None


def write_parquet(
    rows: Callable[[], Iterator[dict[str, Any]]], names: Sequence[str], stream: IO[bytes]
) -> None:
    types = _types(rows(), names)
    encoded = [name for name in names if types[name] is None]
    schema = pa.schema(
        [(escape_surrogates(name), types[name] or pa.string()) for name in names],
        metadata={_JSON_COLUMNS: json.dumps(encoded)},
    )
    remaining = rows()
    with pq.ParquetWriter(stream, schema) as writer:
        while batch := list(islice(remaining, _BATCH)):
            columns = {name: [row.get(name) for row in batch] for name in names}
            for name in encoded:
                columns[name] = [None if cell is None else dumps(cell) for cell in columns[name]]
            writer.write_table(pa.table(list(columns.values()), schema=schema))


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
