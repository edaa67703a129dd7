"""Writes rows in the format that the output's name asks for, all at once or not at all.

A run spools JSON Lines into a work folder beside the output, and converts them when it ends.
"""

import codecs
import csv
import gzip
import io
import json
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from samesay._errors import SetupError, require_extra
from samesay._files.cells import PREFIX, REST, escape_formula, flatten
from samesay._files.paths import PARTS, StrPath, expanded
from samesay._files.strict_json import dumps
from samesay._whole_file import is_device, put_in_place

ROWS_A_PART = 100_000


class Writer:
    """What a run puts in `folder` lasts until the output is finished. A stream has no folder."""

    def __init__(self, stream: IO[bytes], folder: Path | None = None) -> None:
        self._stream = stream
        self.folder = folder

    def write(self, row: Mapping[str, Any]) -> None:
        self._stream.write(dumps(row).encode() + b"\n")
        if self.folder is None:
            self._stream.flush()


@contextmanager
def open_writer(
    path: StrPath | None, *, inputs: Iterable[StrPath] = (), overwrite: bool = False
) -> Iterator[Writer]:
    """The output appears when the block ends without an error. `-` or None is standard output."""
    if path is None or str(path) == "-":
        yield Writer(sys.stdout.buffer)
        return
    check_output(path, inputs, overwrite, may_be_folder=True)
    if is_device(Path(path)):
        with Path(path).open("wb") as stream:
            yield Writer(stream)
        return
    output_format, target = _output_format(path), Path(path).resolve()
    with _work_folder(target, str(path)) as folder:
        spool, finished, state = folder / "rows", folder / "finished", state_folder(path)
        try:
            state.mkdir(exist_ok=True)
            with spool.open("wb") as stream:
                yield Writer(stream, state)
            _convert(spool, finished, target, *output_format)
            shutil.rmtree(state)
        except OSError as error:
            # A failed write does not know the name of its file.
            error.filename = error.filename or str(path)
            raise
        finally:
            spool.unlink(missing_ok=True)
            finished.unlink(missing_ok=True)
            with suppress(OSError):
                state.rmdir()


def check_output(
    path: StrPath | None, inputs: Iterable[StrPath], overwrite: bool, *, may_be_folder: bool = False
) -> None:
    """Refuse to write over an input, or over any other file without `overwrite`."""
    if path is None or str(path) == "-" or is_device(target := Path(path)):
        return
    if not target.parent.is_dir():
        raise SetupError(f"cannot write {path}: there is no folder {target.parent}", "bad-output")
    if not target.exists():
        return
    if target.is_dir() and not may_be_folder:
        raise SetupError(f"cannot write {path}: it is a folder", "bad-output")
    replaced = list(target.glob(PARTS)) if target.is_dir() else [target]
    if any(_is_same(file, source) for source in expanded(inputs) for file in {target, *replaced}):
        raise SetupError(f"{path} is an input: choose another name for the output", "bad-output")
    if not overwrite and any(file.stat().st_size for file in replaced):
        raise SetupError(f"{path} exists: pass --overwrite to replace it", "output-exists")


def state_folder(path: StrPath) -> Path:
    """Where a run that writes `path` keeps what it needs in order to resume."""
    return Path(f"{Path(path).resolve()}.partial", "state")


@contextmanager
def _work_folder(target: Path, name: str) -> Iterator[Path]:
    from filelock import FileLock, Timeout

    folder = state_folder(target).parent
    folder.mkdir(exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise SetupError(f"another run is writing {name}: wait for it to end", "locked") from None
    try:
        yield folder
    finally:
        lock.release()
        # What a run keeps in order to resume holds the folder in place.
        with suppress(OSError):
            if {file.name for file in folder.iterdir()} <= {"lock"}:
                (folder / "lock").unlink(missing_ok=True)
                folder.rmdir()


def _is_same(file: Path, source: StrPath) -> bool:
    try:
        status = os.fstat(sys.stdin.fileno()) if str(source) == "-" else Path(source).stat()
    except OSError:
        return False
    return os.path.samestat(file.stat(), status)


def _output_format(path: StrPath) -> tuple[str, bool]:
    """The suffix, or "/" for a folder of parts, and whether to gzip."""
    name = os.fspath(path).lower()
    if name.endswith(("/", os.sep)) or Path(path).is_dir():
        return "/", False
    suffix = Path(name.removesuffix(".gz")).suffix
    if suffix not in ("", ".jsonl", ".ndjson", *_ENCODERS):
        raise SetupError(
            f"cannot write {suffix} files: end the output's name in .jsonl, .json, .csv, .tsv or "
            ".parquet",
            "bad-output",
        )
    if suffix == ".parquet":
        require_extra("parquet", "Writing Parquet", "pyarrow")
    return suffix, name.endswith(".gz")


def _convert(spool: Path, draft: Path, target: Path, suffix: str, is_zipped: bool) -> None:
    if suffix == "/":
        _write_parts(spool, draft, target)
    elif suffix not in _ENCODERS and not is_zipped:
        put_in_place(spool, target)
    else:
        with draft.open("wb") as file:
            # With no name and no time in it, the same rows give the same bytes.
            packer: Any = gzip.GzipFile("", "wb", 6, file, mtime=0) if is_zipped else file
            with packer:
                _ENCODERS.get(suffix, _json_lines)(spool, packer)
        put_in_place(draft, target)


def _write_parts(spool: Path, draft: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for earlier in target.glob(PARTS):
        earlier.unlink()
    with spool.open("rb") as lines:
        for number, first in enumerate(lines):
            with draft.open("wb") as stream:
                stream.writelines(chain([first], islice(lines, ROWS_A_PART - 1)))
            put_in_place(draft, target / PARTS.replace("*", f"{number:05}"))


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
    with spool.open("rb") as lines:
        # Excel garbles accents without a byte-order mark. Other programs are spared a needless one.
        is_marked = separator == "," and not all(line.isascii() for line in lines)
    stream.write(codecs.BOM_UTF8 * is_marked)
    text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
    table = csv.writer(text, delimiter=separator)
    table.writerow(map(escape_formula, names))
    table.writerows([_cell(row.get(name)) for name in names] for row in _flat_rows(spool))
    text.detach()


def _parquet(spool: Path, stream: IO[bytes]) -> None:
    from samesay._files.parquet_files import write_parquet

    write_parquet(partial(_flat_rows, spool), _column_names(_flat_rows(spool)), stream)


def _cell(value: object) -> str:
    if value is None:
        return ""
    return escape_formula(value) if isinstance(value, str) else dumps(value)


def _flat_rows(spool: Path) -> Iterator[dict[str, Any]]:
    with spool.open("rb") as lines:
        yield from (flatten(json.loads(line)) for line in lines)


def _column_names(rows: Iterable[dict[str, Any]]) -> list[str]:
    """Every row's columns: the input's first, and the JSON last."""
    names = dict.fromkeys(name for row in rows for name in row)
    return sorted(names, key=lambda name: (name.startswith(PREFIX), name == REST))


_ENCODERS: dict[str, Callable[[Path, IO[bytes]], None]] = {
    ".json": _json_array,
    ".csv": partial(_table, ","),
    ".tsv": partial(_table, "\t"),
    ".parquet": _parquet,
}
