"""The samples of an Inspect `.eval` log, which is a zip archive of JSON files."""

import re
import zipfile
from collections.abc import Iterator

from samesay._errors import RowError, SetupError
from samesay._files.records import Record, unreadable
from samesay._files.strict_json import loads
from samesay._limits import Limits


def inspect_records(archive: zipfile.ZipFile, name: str, limits: Limits) -> Iterator[Record]:
    # A retried sample is written again under the same name, and the last one counts.
    members = {m for m in archive.namelist() if m.startswith("samples/") and m.endswith(".json")}
    for member in sorted(members, key=_natural_order):
        where = f"{name} {member}"
        try:
            limits.check("bytes", archive.getinfo(member).file_size, "the row has {} bytes")
            sample = loads(archive.read(member), limits.depth)
            if not isinstance(sample, dict):
                raise RowError("a sample must be a JSON object")
        except RowError as error:
            yield unreadable(member, where, error)
        except NotImplementedError:
            raise SetupError(
                f"{name} is compressed in a way that this Python cannot read: run "
                f"`inspect log dump {name} > log.json` and pass that file",
                "bad-file",
            ) from None
        else:
            sample.pop("events", None)  # The bulk of a log, and of no use in scoring.
            yield Record(sample, where)


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)
