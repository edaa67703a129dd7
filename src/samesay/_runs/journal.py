"""The results of an unfinished run, from which the same command goes on."""

import hashlib
import json
import logging
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from samesay._errors import SetupError
from samesay._files import SourceRow
from samesay._recipe import Recipe
from samesay._store.database import Database, is_damage

_SCHEMA = """
CREATE TABLE job (settings TEXT NOT NULL);
CREATE TABLE results (position INTEGER PRIMARY KEY, digest BLOB NOT NULL, result TEXT NOT NULL)
"""
_FILE = "journal.sqlite"
# Release 0.1.0 did not look for these, or not under every name. Recipe 1 scores without them.
_LATER_FIELDS = ("context", "stop", "tools", "tool_choice", "response_format", "partial_prompt")
_log = logging.getLogger("samesay")


class Journal:
    """A result is used again only for the same row, in the same place, under the same settings."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder / _FILE, _SCHEMA, version=1)
        self._last, self._is_recipe_1 = -1, False
        self.kept = self.changed = 0

    def begin(self, settings: Mapping[str, Any], start_again: bool) -> None:
        try:
            with self._database.writing() as database:
                if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise _Damaged
                stored = database.execute("SELECT settings FROM job").fetchone()
                self.kept, last = database.execute(
                    "SELECT count(*), max(position) FROM results"
                ).fetchone()
                if self.kept and (changes := _changes(json.loads(stored[0]), settings)):
                    self._refuse(changes, start_again)
                    database.execute("DELETE FROM results")
                    self.kept = 0
                database.execute("DELETE FROM job")
                database.execute("INSERT INTO job VALUES (?)", (json.dumps(settings),))
        except (sqlite3.DatabaseError, _Damaged) as error:
            if not (isinstance(error, _Damaged) or is_damage(error)):
                raise
            _log.warning(f"{self._database.path} is damaged: the run starts again")
            self.remove()
            self.begin(settings, start_again)
            return
        if self.kept:
            self._last, self._is_recipe_1 = last, Recipe.from_parts(settings).number == 1
            _log.info(f"resuming: an earlier run scored {self.kept:,} rows")

    def find(self, position: int, row: SourceRow) -> dict[str, Any] | None:
        if position > self._last:
            return None
        with self._database.reading() as database:
            query = "SELECT digest, result FROM results WHERE position = ?"
            digest, result = database.execute(query, (position,)).fetchone() or (None, "")
        readings = [row.fields, *(_earlier_readings(row) if self._is_recipe_1 else ())]
        if any(_digest(fields) == digest for fields in readings):
            return dict(json.loads(result))
        self.changed += digest is not None
        return None

    def keep(self, position: int, fields: Mapping[str, Any], result: Mapping[str, Any]) -> None:
        with self._database.reading() as database:
            database.execute(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?)",
                (position, _digest(fields), json.dumps(result, separators=(",", ":"))),
            )
        self.kept += position > self._last

    def close(self) -> None:
        self._database.close()

    def remove(self) -> None:
        self.close()
        for file in (*self._database.files()[::-1], Path(f"{self._database.path}.lock")):
            file.unlink(missing_ok=True)

    def _refuse(self, changes: str, start_again: bool) -> None:
        if not start_again:
            raise SetupError(
                f"{self._database.path.parents[1]} holds {self.kept:,} rows that were scored with "
                f"other settings ({changes}): use those to go on, or pass --overwrite to start "
                "again",
                "changed-settings",
            )
        _log.info(f"the settings have changed ({changes}): the run starts again")


@contextmanager
def open_journal(folder: Path, settings: Mapping[str, Any], start_again: bool) -> Iterator[Journal]:
    """A run that stops leaves its journal, unless it holds nothing."""
    journal = Journal(folder)
    try:
        journal.begin(settings, start_again)
        try:
            yield journal
        except BaseException:
            if journal.kept:
                _log.info(f"stopped with {journal.kept:,} rows kept: the same command goes on")
            else:
                journal.remove()
            raise
    except sqlite3.OperationalError as error:
        raise SetupError(f"cannot write in {folder.parent}: {error}. Is the disk full?") from None
    finally:
        journal.close()


def unfinished_settings(folder: Path) -> dict[str, Any] | None:
    """The settings of the run whose results are kept in this folder, if there are any."""
    if not (folder / _FILE).is_file():
        return None
    # A damaged journal is reported when the run opens it.
    with (
        suppress(sqlite3.DatabaseError),
        closing(Database(folder / _FILE, _SCHEMA, version=1)) as stored,
        stored.reading() as database,
    ):
        query = "SELECT settings FROM job WHERE EXISTS (SELECT 1 FROM results)"
        for (settings,) in database.execute(query).fetchall():
            return dict(json.loads(settings))
    return None


class _Damaged(Exception):
    pass


def _earlier_readings(row: SourceRow) -> Iterator[dict[str, Any]]:
    """The fields that release 0.1.0 may have made of the row."""
    unparsed = {n: cell for n, cell in row.original.items() if n in ("context", "response_info")}
    added = [name for name in _LATER_FIELDS if name not in row.original]
    for unknown in (added, [*added, "references"], _LATER_FIELDS):
        yield {n: value for n, value in (row.fields | unparsed).items() if n not in unknown}


def _digest(fields: Mapping[str, Any]) -> bytes:
    return hashlib.blake2b(json.dumps(fields).encode(), digest_size=16).digest()


def _changes(before: Mapping[str, Any], now: Mapping[str, Any]) -> str:
    return "; ".join(
        f"{name} was {before.get(name, 'not set')}, is {now.get(name, 'not set')}"
        for name in {**before, **now}
        if before.get(name) != now.get(name)
    )
