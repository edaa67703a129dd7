"""Replies that were paid for, kept so that no run pays for one twice."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from samesay._errors import SetupError
from samesay._store import claims
from samesay._store.database import Database, is_damage
from samesay._store.folders import store_folder

_SCHEMA = """
CREATE TABLE replies (
    request BLOB NOT NULL, draw INTEGER NOT NULL, reply TEXT NOT NULL, PRIMARY KEY (request, draw)
)
"""


def digest(*parts: object) -> bytes:
    """A key for JSON values. Only this is stored of a prompt or an endpoint."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).digest()


class ReplyStore:
    """The replies to each request, by the number of the draw."""

    def __init__(self) -> None:
        self.path = store_folder() / "replies.sqlite"
        self._database = Database(self.path, _SCHEMA, version=1)
        self._is_open = False
        self._claims = self.path.with_suffix(".claims")
        self._claimed: set[bytes] = set()

    def open(self) -> None:
        """Fail now, before anything is paid for, if replies cannot be kept."""
        if not self._is_open:
            with self._explained(), self._database.writing():
                self._is_open = True

    def claim(self, request: bytes) -> bool:
        """Take the sole right to draw this request's replies, unless another process has it."""
        self.open()
        with self._explained():
            if claims.try_claim(self._claims, request):
                self._claimed.add(request)
        return request in self._claimed

    def release(self, request: bytes) -> None:
        if request in self._claimed:
            self._claimed.remove(request)
            claims.release(self._claims, request)

    def get(self, request: bytes) -> dict[int, Any]:
        if not self.path.exists():
            return {}
        with self._explained(), self._database.reading() as connection:
            rows = connection.execute(
                "SELECT draw, reply FROM replies WHERE request = ?", (request,)
            )
            return {draw: json.loads(reply) for draw, reply in rows}

    def put(self, request: bytes, replies: Mapping[int, Any]) -> None:
        rows = [(request, draw, json.dumps(reply)) for draw, reply in replies.items()]
        with self._explained(), self._database.writing() as connection:
            connection.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?, ?)", rows)

    def count(self) -> int:
        if not self.path.exists():
            return 0
        with self._explained(), self._database.reading() as connection:
            return int(connection.execute("SELECT count(*) FROM replies").fetchone()[0])

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            # Unlike the cache, this file cost money, so it is never replaced unasked.
            fix = "move it away" if is_damage(error) else "set SAMESAY_STORE to another folder"
            raise SetupError(
                f"the store of paid replies, {self.path}, cannot be used ({error}): {fix}", "store"
            ) from None
