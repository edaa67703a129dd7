"""Turns the JSON Lines that a run has spooled into the finished output."""

import csv
import gzip
import io
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, count, islice
from pathlib import Path
from typing import IO, Any

from samesay._errors import SetupError, require_extra
from samesay._files.flat import PREFIX, REST, flatten, guard
from samesay._files.strict_json import dumps

PARTS = "part-*.jsonl"
ROWS_A_PART = 100_000

# Given the spool, a scratch file beside it, and the output.
Converter = Callable[[Path, Path, Path], None]
Encoder = Callable[[Path, IO[bytes]], None]


def converter(path: str | os.PathLike[str]) -> Converter:
    name = os.fspath(path).lower()
    if name.endswith(("/", os.sep)) or Path(path).is_dir():
        return _to_parts
    is_zipped = name.endswith(".gz")
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix in ("", ".jsonl", ".ndjson") and not is_zipped:
        return lambda spool, _, target: _put_in_place(spool, target)
    if suffix not in _ENCODERS:
        raise SetupError(
            f"cannot write {suffix} files: end the output's name in .jsonl, .json, .csv, .tsv or "
            ".parquet",
            "bad-output",
        )
    if suffix == ".parquet":
        require_extra("parquet", "Writing Parquet", "pyarrow")
    return partial(_to_file, _ENCODERS[suffix], is_zipped)


def _to_file(encode: Encoder, is_zipped: bool, spool: Path, scratch: Path, target: Path) -> None:
    with scratch.open("wb") as stream:
        if is_zipped:
            # With no name and no time in it, the same rows give the same bytes.
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as zipped:
                encode(spool, zipped)  # type: ignore[arg-type]
        else:
            encode(spool, stream)
    _put_in_place(scratch, target)


def _to_parts(spool: Path, scratch: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for earlier in target.glob(PARTS):
        earlier.unlink()
    with spool.open("rb") as lines:
        for number, first in zip(count(), lines):
            with scratch.open("wb") as stream:
                stream.writelines(chain([first], islice(lines, ROWS_A_PART - 1)))
            _put_in_place(scratch, target / PARTS.replace("*", f"{number:05}"))


def _put_in_place(finished: Path, target: Path) -> None:
    with finished.open("r+b") as stream:
        os.fsync(stream.fileno())
    if target.exists():
        shutil.copymode(target, finished)
    finished.replace(target)


def _json_lines(spool: Path, stream: IO[bytes]) -> None:
    with spool.open("rb") as lines:
        shutil.copyfileobj(lines, stream)


def _json_array(spool: Path, stream: IO[bytes]) -> None:
    stream.write(b"[")
    with spool.open("rb") as lines:
        for number, line in enumerate(lines):
            stream.write((b",\n" if number else b"\n") + line.rstrip())
    stream.write(b"\n]\n")


def _table(separator: str, spool: Path, stream: IO[bytes]) -> None:
    names = _column_names(_flat_rows(spool))
    text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
    table = csv.writer(text, delimiter=separator)
    table.writerow(map(guard, names))
    table.writerows([_cell(row.get(name)) for name in names] for row in _flat_rows(spool))
    text.detach()


def _parquet(spool: Path, stream: IO[bytes]) -> None:
    from samesay._files.parquet_files import write_parquet

    write_parquet(partial(_flat_rows, spool), _column_names(_flat_rows(spool)), stream)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return guard(value) if isinstance(value, str) else dumps(value)


def _flat_rows(spool: Path) -> Iterator[dict[str, Any]]:
    with spool.open("rb") as lines:
        yield from (flatten(json.loads(line)) for line in lines)


def _column_names(rows: Iterable[dict[str, Any]]) -> list[str]:
    """Every row's columns: the input's first, and the JSON last."""
    names = dict.fromkeys(name for row in rows for name in row)
    return sorted(names, key=lambda name: (name.startswith(PREFIX), name == REST))


_ENCODERS: dict[str, Encoder] = {
    "": _json_lines,
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".json": _json_array,
    ".csv": partial(_table, ","),
    ".tsv": partial(_table, "\t"),
    ".parquet": _parquet,
}
