"""A bounded cache of results, under hashes of the text that gave them. No text is readable."""

import hashlib
import logging
import os
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from samesay._arrays import Floats, np
from samesay._errors import SetupError
from samesay._store.database import Database, is_damage
from samesay._store.folders import cache_folder

log = logging.getLogger("samesay")
T = TypeVar("T")

DEFAULT_MEGABYTES = 1024
_SCHEMA = "CREATE TABLE results (id INTEGER PRIMARY KEY, key BLOB UNIQUE, value BLOB)"
_KEYS_PER_STATEMENT = 400  # two variables each, and old SQLite allows 999
_NONCE = 16  # bytes


def key_of(*parts: str) -> bytes:
    """Each part is hashed with its length, so ("ab", "c") and ("a", "bc") differ."""
    digest = hashlib.sha256()
    for part in parts:
        data = part.encode("utf-8", "surrogatepass")
        digest.update(len(data).to_bytes(8, "little") + data)
    return digest.digest()


class ResultCache:
    """Never fails a run: a damaged file is replaced, and an unwritable one is done without."""

    def __init__(self, folder: Path, max_bytes: int) -> None:
        self.path = folder / "results.sqlite"
        self.max_bytes = max_bytes
        self._database = Database(self.path, _SCHEMA, version=1)
        self._has_warned = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Floats]:
        return {key: np.frombuffer(data, "<f4") for key, data in self._read(keys).items()}

    def put(self, results: Mapping[bytes, Floats]) -> None:
        self._write({key: result.astype("<f4").tobytes() for key, result in results.items()})

    def get_sealed(self, secret: bytes) -> bytes | None:
        key = hashlib.sha256(secret).digest()
        if (sealed := self._read([key]).get(key)) is None:
            return None
        return zlib.decompress(_ciphered(secret + sealed[:_NONCE], sealed[_NONCE:]))

    def put_sealed(self, secret: bytes, text: bytes) -> None:
        """Encrypts `text`, so that it can be read only with `secret`, which is not stored."""
        nonce = os.urandom(_NONCE)
        sealed = nonce + _ciphered(secret + nonce, zlib.compress(text, 1))
        # One value must not push out all the others.
        if len(sealed) <= self.max_bytes / 20:
            self._write({hashlib.sha256(secret).digest(): sealed})

    def count(self) -> int:
        return (self._attempt(self._count) or 0) if self.path.exists() else 0

    def clear(self) -> None:
        """Empty the file in place where possible, since other processes may have it open."""
        if not self.path.exists():
            return
        try:
            with self._database.reading() as connection:
                connection.execute("DELETE FROM results")
                connection.execute("VACUUM")
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        except (sqlite3.Error, SetupError):
            self._discard()

    def _read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        # SQLite notices a broken structure, but not a flipped bit inside a value.
        return {
            key: data
            for key, value in self._attempt(lambda: self._select(keys)) or ()
            if isinstance(value, bytes) and value[:4] == _checksum(key, data := value[4:])
        }

    def _write(self, values: Mapping[bytes, bytes]) -> None:
        rows = [(key, _checksum(key, data) + data) for key, data in values.items()]
        self._attempt(lambda: self._insert(rows))

    def _select(self, keys: Sequence[bytes]) -> list[tuple[bytes, object]]:
        rows = []
        with self._database.reading() as connection:
            for start in range(0, len(keys), _KEYS_PER_STATEMENT):
                some = keys[start : start + _KEYS_PER_STATEMENT]
                query = f"SELECT key, value FROM results WHERE key IN ({','.join('?' * len(some))})"
                rows += connection.execute(query, some).fetchall()
        return rows

    def _insert(self, rows: Sequence[tuple[bytes, bytes]]) -> None:
        with self._database.writing() as connection:
            # Many rows a statement: each statement gives up the GIL, and waits to get it back.
            for start in range(0, len(rows), _KEYS_PER_STATEMENT):
                some = rows[start : start + _KEYS_PER_STATEMENT]
                connection.execute(
                    f"REPLACE INTO results (key, value) VALUES {','.join(['(?,?)'] * len(some))}",
                    [cell for row in some for cell in row],
                )
            self._evict(connection)

    def _evict(self, connection: sqlite3.Connection) -> None:
        """Drop the oldest twentieth until the rest fits. New results reuse the freed pages."""
        used = (
            "SELECT (page_count - freelist_count) * page_size "
            "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
        )
        oldest = (
            "DELETE FROM results WHERE id <= "
            "((SELECT min(id) FROM results) * 19 + (SELECT max(id) FROM results)) / 20"
        )
        while connection.execute(used).fetchone()[0] > self.max_bytes:
            if not connection.execute(oldest).rowcount:
                break

    def _count(self) -> int:
        with self._database.reading() as connection:
            return int(connection.execute("SELECT count(*) FROM results").fetchone()[0])

    def _attempt(self, action: Callable[[], T]) -> T | None:
        try:
            return action()
        except (sqlite3.Error, OSError) as error:
            if is_damage(error):
                log.warning("the result cache %s was damaged, and starts afresh", self.path)
                with suppress(OSError):
                    self._discard()
            elif not self._has_warned:
                self._has_warned = True
                log.warning("cannot use the result cache %s: %s", self.path, error)
            return None

    def _discard(self) -> None:
        self._database.close()
        for path in self._database.files():
            path.unlink(missing_ok=True)


def result_cache() -> ResultCache:
    """The process's cache, in the folder and of the size that the environment names."""
    megabytes = os.environ.get("SAMESAY_CACHE_MB") or str(DEFAULT_MEGABYTES)
    if not megabytes.isdecimal() or int(megabytes) < 1:
        raise SetupError(
            f"SAMESAY_CACHE_MB must be a whole number from 1, not {megabytes!r}", "bad-option"
        )
    return _shared(cache_folder(), int(megabytes) * 1_000_000)


_shared = cache(ResultCache)


def _checksum(key: bytes, data: bytes) -> bytes:
    return zlib.crc32(data, zlib.crc32(key)).to_bytes(4, "little")


def _ciphered(secret: bytes, data: bytes) -> bytes:
    """SHAKE-256 as a stream cipher, so the same call decrypts."""
    stream = hashlib.shake_256(secret).digest(len(data))
    return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))
