"""One SQLite file, shared safely by threads and processes."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from samesay._errors import SetupError
from samesay._store.folders import database_files

_BUSY_SECONDS = 30


class Database:
    """Opens on first use, and again after a fork. Failures are `sqlite3.Error` or `OSError`.

    `schema` is run once, on a new file. A commit survives a killed process; a power cut may lose
    the last few.
    """

    def __init__(self, path: Path, schema: str, *, version: int) -> None:
        self.path = path
        self._schema = schema
        self._version = version
        self._lock = threading.RLock()
        # By process id: a forked child may neither use nor close its parent's connection.
        self._connections: dict[int, sqlite3.Connection] = {}

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """The connection, for this thread alone. Fetch all rows before leaving."""
        with self._lock:
            process = os.getpid()
            if process not in self._connections:
                self._connections[process] = self._open()
            yield self._connections[process]

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """The connection inside a transaction, which commits unless the block raises."""
        with self.reading() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        with self._lock:
            if connection := self._connections.pop(os.getpid(), None):
                connection.close()

    def files(self) -> list[Path]:
        """Those of the database's files that exist now."""
        return [path for path in database_files(self.path) if path.exists()]

    def _open(self) -> sqlite3.Connection:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        connection = sqlite3.connect(
            self.path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            if self._stored_version(connection) < self._version:
                from filelock import FileLock

                # A switch of journal mode fails at once when two processes try it together.
                with FileLock(f"{self.path}.lock"):
                    self._create(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
        except BaseException:
            connection.close()
            raise
        return connection

    def _create(self, connection: sqlite3.Connection) -> None:
        if self._stored_version(connection) == 0:
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(
                f"BEGIN IMMEDIATE; {self._schema}; PRAGMA user_version = {self._version}; COMMIT"
            )

    def _stored_version(self, connection: sqlite3.Connection) -> int:
        version: int = connection.execute("PRAGMA user_version").fetchone()[0]
        if version > self._version:
            raise SetupError(
                f"{self.path} has format {version}, and this samesay reads up to "
                f"{self._version}: upgrade samesay",
                "newer-format",
            )
        return version


def is_damage(error: Exception) -> bool:
    """Whether the file itself is broken, rather than busy, read-only or on a full disk."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
