"""`/v1/score`. Workers parse the body and write the reply: the server only moves bytes."""

import asyncio
import logging
import pickle
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

from starlette.responses import Response, StreamingResponse

from samesay._checker import Checker
from samesay._errors import PASSING_CODES, RowError, SetupError
from samesay._files.strict_json import dumps, loads
from samesay._ordered import in_order
from samesay._report import with_layouts
from samesay._results import Notice, Result
from samesay._server.job import Job, Refusal, unreadable
from samesay._server.schema import MAX_ROWS
from samesay._server.scorer import Scorer, guarded, with_drift

Keep = Callable[[Sequence[str]], Awaitable[None]]

_JSON = "application/json"
_TRY_LATER = {"Retry-After": "10"}
# How far a list's other rows may get ahead of a slow one.
_ROWS_AHEAD = 100
_BYTES_A_WRITE = 1 << 20


class _Scored(NamedTuple):
    """A row as the reply has it, and as much of its result as the metrics need."""

    json: bytes
    summary: Result


async def score_body(
    job: Job, scorer: Scorer, keep: Keep | None = None, *, for_page: bool = False
) -> Response:
    """`keep` gets each scored row's JSON before the reply is sent.

    With `for_page`, a single row's reply also has what the paste page needs to draw its Markdown.
    """
    try:
        async with job.in_time():
            read = await scorer.pool.run(_read_body, job.body, scorer.drift)
            if isinstance(read, int):
                message = f"the list has {read:,} rows: send at most {MAX_ROWS:,} at a time"
                raise Refusal(413, "limit", message)
            if isinstance(read, _Scored):
                scorer.record(read.summary)
                _refuse_failed(read.summary.error)
            rows = await _score_list(read, scorer) if isinstance(read, list) else [read.json]
            is_drawn = for_page and isinstance(read, _Scored)
            drawn = await scorer.pool.run(_lay_out, rows[0]) if is_drawn else None
    except RowError as error:
        if error.code != "worker-lost":
            raise unreadable(error) from None
        scorer.record(Result(error=Notice(error.code, error.message)))
        raise Refusal(503, error.code, error.message, _TRY_LATER) from None
    except SetupError as error:
        logging.getLogger("samesay").warning("%s", error.message)
        raise Refusal(503, error.code, error.message, _TRY_LATER) from None
    if keep:
        await keep(await job.compute(lambda: [row.decode() for row in rows]))
    if isinstance(read, list):
        return _list_response(rows)
    return Response(drawn or rows[0], media_type=_JSON)


def _refuse_failed(failure: Notice | None) -> None:
    if failure and failure.code in PASSING_CODES:
        raise Refusal(503, failure.code, failure.message, _TRY_LATER)
    if failure:
        raise Refusal(500 if failure.code == "internal" else 422, failure.code, failure.message)


async def _score_list(rows: Sequence[bytes], scorer: Scorer) -> list[bytes]:
    """Only a few rows wait at a time, so that a long list takes turns with other requests."""
    # One more than the workers, so that none waits for this loop to hand it the next.
    slots = asyncio.Semaphore(scorer.pool.size + 1)

    async def score(row: bytes) -> bytes:
        async with slots:
            try:
                scored = await scorer.pool.run(_score_listed, row, scorer.drift, None)
            except RowError as error:
                lost = Notice(error.code, error.message)
                scored = await scorer.pool.run(_score_listed, row, scorer.drift, lost)
        scorer.record(scored.summary)
        return scored.json

    started = (asyncio.create_task(score(row)) for row in rows)
    with closing(in_order(started, _ROWS_AHEAD)) as tasks:
        return [await task for task in tasks]


def _list_response(rows: Sequence[bytes]) -> Response:
    size = sum(map(len, rows)) + 2 * max(1, len(rows))
    if size <= _BYTES_A_WRITE:
        return Response(b"[%s]" % b", ".join(rows), media_type=_JSON)

    async def pieces() -> AsyncIterator[bytes]:
        piece = bytearray()
        for number, row in enumerate(rows):
            piece += b", " if number else b"["
            piece += row
            if len(piece) >= _BYTES_A_WRITE:
                yield bytes(piece)
                piece.clear()
                await asyncio.sleep(0)
        yield bytes(piece + b"]")

    return StreamingResponse(pieces(), headers={"content-length": str(size)}, media_type=_JSON)


# The rest runs in a worker.


def _read_body(
    checker: Checker, cancelled: Callable[[], bool], body: bytearray, drift: Notice | None
) -> _Scored | list[bytes] | int:
    """One row, scored; or a list's rows, each pickled; or the length of a list that is too long."""
    value = loads(bytes(body), checker.limits.depth)
    if not isinstance(value, list):
        return _score(checker, cancelled, value, drift)
    return len(value) if len(value) > MAX_ROWS else [pickle.dumps(row) for row in value]


def _lay_out(checker: Checker, cancelled: Callable[[], bool], scored: bytes) -> bytes:
    return with_layouts(scored)


def _score_listed(
    checker: Checker,
    cancelled: Callable[[], bool],
    pickled: bytes,
    drift: Notice | None,
    failure: Notice | None,
) -> _Scored:
    row = pickle.loads(pickled)
    if failure:
        return _written(row, checker.failed(failure), drift)
    return _score(checker, cancelled, row, drift)


def _score(
    checker: Checker, cancelled: Callable[[], bool], row: object, drift: Notice | None
) -> _Scored:
    result = guarded(checker, lambda: checker.score_row(row, cancelled=cancelled))
    return _written(row, result, drift)


def _written(row: object, result: Result, drift: Notice | None) -> _Scored:
    fields = row if isinstance(row, dict) else {"raw": row}
    text = dumps({**fields, "samesay": with_drift(result, drift).to_dict()})
    summary = Result(
        form=result.form,
        risk=result.risk,
        risk_any=result.risk_any,
        best=result.best,
        decision=result.decision and replace(result.decision, text=""),
        error=result.error,
        signature=result.signature,
    )
    return _Scored(text.encode(), summary)
