"""Gathers the lines that belong together, wherever they stand, without holding them in memory."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from typing import Any

from samesay._errors import SetupError


class Shelf:
    """A temporary database, which the system removes however the process ends."""

    def __init__(self) -> None:
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(
            "CREATE TABLE keys (key TEXT UNIQUE);"
            "CREATE TABLE items (key_id INTEGER, item TEXT);"
            "CREATE INDEX by_key ON items (key_id);"
        )

    def put(self, key: object, item: object) -> None:
        name = json.dumps(key, sort_keys=True)
        try:
            self._database.execute("INSERT OR IGNORE INTO keys VALUES (?)", (name,))
            self._database.execute(
                "INSERT INTO items SELECT rowid, ? FROM keys WHERE key = ?",
                (json.dumps(item), name),
            )
        except sqlite3.OperationalError as error:
            cause = f"cannot gather rows in the temporary folder: {error}"
            raise SetupError(f"{cause}. TMPDIR moves it", "no-space") from None

    def groups(self) -> Iterator[list[Any]]:
        """The items of each key, in the order that the keys first came."""
        found = self._database.execute("SELECT key_id, item FROM items ORDER BY key_id, rowid")
        for _, items in groupby(found, lambda pair: pair[0]):
            yield [json.loads(item) for _, item in items]

    def close(self) -> None:
        self._database.close()
