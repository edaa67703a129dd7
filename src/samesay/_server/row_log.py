"""`--log`: each scored row as a line of JSON, as `samesay score` would have written it."""

import asyncio
import logging
import os
import uuid
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path
from typing import IO

from samesay._errors import SetupError
from samesay._files.strict_json import dumps
from samesay._results import Result
from samesay._server.asks import Ask
from samesay._server.dialects import Part
from samesay._server.metrics import Metrics
from samesay._server.relay import Account

_OTHER_FORMATS = (".csv", ".tsv", ".parquet", ".xlsx", ".json", ".gz", ".html")


class RowLog:
    """The file is opened for each write, so it can be moved away, and shared between servers."""

    def __init__(self, path: Path, metrics: Metrics) -> None:
        self._path, self._metrics = path, metrics
        self._is_failing = False
        self._thread = ThreadPoolExecutor(1, "samesay-log")
        if path.suffix.lower() in _OTHER_FORMATS or str(path) == "-":
            message = f"--log writes a file of JSON Lines: name it like traffic.jsonl, not {path}"
            raise SetupError(message, "bad-option")
        try:
            with self._open() as file:
                file.seek(0)
                start = file.read(2)
        except OSError as error:
            raise SetupError(self._cause(error), "bad-file") from None
        if start not in (b"", b'{"'):
            raise SetupError(f"--log would add to {path}, which is not JSON Lines", "bad-file")

    async def add(self, row: Part) -> None:
        await self.add_lines([await asyncio.to_thread(dumps, row)])

    async def add_lines(self, lines: Sequence[str]) -> None:
        """Never fails: a full disk must not stop the replies."""
        await asyncio.shield(asyncio.wrap_future(self._thread.submit(self._write, lines)))

    def _write(self, lines: Sequence[str]) -> None:
        try:
            with self._open() as file:
                file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
                # A crash or a full disk can leave half a line, which must not spoil the next.
                gap = "" if file.read(1) in (b"", b"\n") else "\n"
                file.write((gap + "".join(f"{line}\n" for line in lines)).encode())
        except OSError as error:
            self._metrics.log_failures.inc(len(lines))
            if not self._is_failing:
                logging.getLogger("samesay").warning("%s", self._cause(error))
            self._is_failing = True
        else:
            self._is_failing = False

    def _open(self) -> IO[bytes]:
        # It holds what users wrote, so it is its owner's alone.
        return open(self._path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600))

    def _cause(self, error: OSError) -> str:
        return f"cannot write the log {self._path}: {error.strerror or error}"


def proxied_row(ask: Ask, account: Account, reply: Part, fields: Part, result: Result) -> Part:
    """Its `id` is the reply's, by which an application can join its users' feedback to it."""
    row = {
        "id": reply.get("id") or uuid.uuid4().hex,
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "api": ask.dialect.name,
        "model": ask.body.get("model"),
        "traceparent": account.headers.get("traceparent"),
        "prompt": ask.prompt,
        "context": ask.context,
    }
    row = {name: value for name, value in row.items() if value is not None}
    return {**row, **fields, "samesay": result.to_dict()}
