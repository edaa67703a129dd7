"""Opens an input and tells its format from its content, with its name as a hint."""

import gzip
import io
import logging
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

from samesay._errors import RowError, SetupError, require_extra
from samesay._files.inspect_archive import inspect_records
from samesay._files.json_files import document_records, line_records
from samesay._files.prompts import list_records
from samesay._files.records import Record
from samesay._files.tables import csv_records, find_dialect
from samesay._files.text import ENCODING_ADVICE, Text
from samesay._files.watched import WatchedFile, open_input
from samesay._limits import Limits

_HEAD = 1 << 20
_LINES_SUFFIXES = (".jsonl", ".ndjson")
_OBJECT_LINE = re.compile(r'(?:^|[\r\n])\{"[^\r\n]*\}[ \t]*(?:[\r\n]|$)')
_UNREADABLE = {
    b"\xd0\xcf\x11\xe0": "an old or password-protected Excel file: save it as .xlsx or CSV",
    b"\x28\xb5\x2f\xfd": "compressed with Zstandard: pipe it through `zstd -dc` and pass -",
    b"\xfd7zXZ": "compressed with xz: pipe it through `xz -dc` and pass -",
    b"BZh91AY": "compressed with bzip2: pipe it through `bzip2 -dc` and pass -",
    b"%PDF-": "a PDF, not rows: export them as JSON Lines, CSV, Excel or Parquet",
}


def read_records(
    path: str,
    encoding: str | None,
    limits: Limits,
    wanted: Collection[str],
    log: logging.Logger,
    rows_path: str | None = None,
) -> Iterator[Record]:
    """`wanted` are column names that the user gave, which help to find a table's header."""
    name = display_name(path)
    try:
        with ExitStack() as stack:
            stream = _buffered(stack.enter_context(open_input(path, name)))
            if stream.peek().startswith(b"\x1f\x8b"):
                stream = _buffered(stack.enter_context(gzip.GzipFile(fileobj=stream)))
            head = stream.peek()
            for mark, what in _UNREADABLE.items():
                if head.startswith(mark):
                    raise SetupError(f"{name} is {what}", "bad-file")
            if rows_path is not None and head.startswith((b"PAR1", b"PK\x03\x04")):
                raise _not_json(name)
            if head.startswith(b"PAR1"):
                require_extra("parquet", f"Reading {name}", "pyarrow")
                from samesay._files.parquet_files import parquet_records

                yield from parquet_records(_seekable(stream, stack), name, limits)
            elif head.startswith(b"PK\x03\x04"):
                yield from _archive_records(_seekable(stream, stack), name, limits, wanted, log)
            else:
                suffix = Path(path.lower().removesuffix(".gz")).suffix
                text = Text(stream, name, encoding, log)
                stack.enter_context(text.stream)
                yield from _text_records(text, suffix, limits, wanted, rows_path)
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise SetupError(f"{name} is damaged or cut short: {error}", "bad-file") from None
    except UnicodeError as error:
        raise SetupError(f"cannot decode {name} ({error}): {ENCODING_ADVICE}", "bad-file") from None
    except RowError as error:
        raise SetupError(f"{name}: {error}", "bad-file") from None
    except OSError as error:
        raise SetupError(f"cannot read {name}: {error.strerror or error}", "bad-file") from None


def stated_length(path: str) -> int | None:
    """The number of rows, if the file tells it without being read."""
    with suppress(ImportError, ValueError, OSError), Path(path).open("rb") as file:
        if file.read(4) == b"PAR1":
            from pyarrow.parquet import read_metadata

            return int(read_metadata(file).num_rows)
    return None


def display_name(path: str) -> str:
    return "standard input" if path == "-" else Path(path).name


def _not_json(name: str) -> SetupError:
    return SetupError(f"--rows names a list inside JSON, which {name} is not", "bad-option")


def _buffered(raw: Any) -> io.BufferedReader:
    return io.BufferedReader(raw, _HEAD)


def _seekable(stream: io.BufferedReader, stack: ExitStack) -> IO[bytes]:
    if isinstance(stream.raw, WatchedFile):
        return stream
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(stream, copy)
    return copy


def _archive_records(
    stream: IO[bytes], name: str, limits: Limits, wanted: Collection[str], log: logging.Logger
) -> Iterator[Record]:
    archive = zipfile.ZipFile(stream)
    members = archive.namelist()
    if any(member.startswith("xl/") for member in members):
        require_extra("excel", f"Reading {name}", "openpyxl")
        from samesay._files.excel_files import excel_records

        return excel_records(stream, name, limits, wanted, log)
    if "header.json" in members or "_journal/start.json" in members:
        return inspect_records(archive, name, limits)
    raise SetupError(
        f"{name} is a zip archive, but no .xlsx workbook or Inspect log: unpack it, or save it as "
        ".xlsx",
        "bad-file",
    )


def _text_records(
    text: Text, suffix: str, limits: Limits, wanted: Collection[str], rows_path: str | None
) -> Iterator[Record]:
    head = text.head.strip()
    first, *rest = re.split(r"[\r\n]+", head, maxsplit=1)
    first, is_json = first.strip(), bool(re.match(r'\{\s*["}]|\[\s*[{\]]', head))
    if rows_path is not None and not is_json and suffix not in (*_LINES_SUFFIXES, ".json"):
        raise _not_json(text.name)
    is_array = first.startswith("[") and not (first.endswith("]") and rest)
    if is_json and (first == "{" or is_array):
        return document_records(text, limits, rows_path)
    if suffix in _LINES_SUFFIXES:
        return line_records(text, limits, rows_path)
    if not is_json and suffix != ".json":
        dialect = find_dialect(text, wanted)
        if dialect.is_table or suffix in (".csv", ".tsv"):
            return csv_records(text, dialect, limits, wanted)
    # A broken first line must make one error row, so any whole object on a line will do.
    opens_rows = is_json and re.search(r":\s*\[$", first)
    if rest and not opens_rows and _OBJECT_LINE.search(head):
        return line_records(text, limits, rows_path)
    if suffix == ".json" or (is_json and rest):
        return document_records(text, limits, rows_path)
    if is_json:
        return line_records(text, limits, rows_path)
    return list_records(text, limits)
