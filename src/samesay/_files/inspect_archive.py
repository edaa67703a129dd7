"""Inspect's `.eval` logs: a zip archive with a JSON file for each sample."""

import copy
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator

from samesay._errors import RowError
from samesay._files.records import Record, unreadable
from samesay._files.strict_json import loads
from samesay._limits import Limits

_ZSTANDARD = 93


def inspect_records(archive: zipfile.ZipFile, name: str, limits: Limits) -> Iterator[Record]:
    # A retried sample is written again under the same name, and the last one counts.
    members = {m for m in archive.namelist() if m.startswith("samples/") and m.endswith(".json")}
    for member in sorted(members, key=_natural_order):
        where, info = f"{name} {member}", archive.getinfo(member)
        try:
            limits.check("bytes", info.file_size, "the row has {} bytes")
            sample = loads(_content(archive, info), limits.depth)
            if not isinstance(sample, dict):
                raise RowError("a sample must be a JSON object")
        except RowError as error:
            yield unreadable(member, where, error)
        else:
            yield Record(sample, where)


def _content(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    if info.compress_type == _ZSTANDARD:
        return _unpacked(archive, info)
    try:
        with archive.open(info) as file:
            return file.read(info.file_size)
    except RuntimeError as error:
        raise zipfile.BadZipFile(error) from None


def _unpacked(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    """Inspect writes several frames, and `zipfile`, where it knows Zstandard, reads only one."""
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    packed = copy.copy(info)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, info.compress_size
    del packed.CRC
    try:
        with archive.open(packed) as raw, zstd.open(raw) as file:
            content = file.read(info.file_size)
    except zstd.ZstdError as error:
        raise zipfile.BadZipFile(f"{info.filename}: {error}") from None
    if zlib.crc32(content) != info.CRC:
        raise zipfile.BadZipFile(f"{info.filename} does not match its checksum")
    return content


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
