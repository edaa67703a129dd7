"""JSON bodies, read and written as files' rows are, and off the event loop if large."""

import asyncio
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from starlette.responses import Response

from samesay._errors import RowError
from samesay._files.strict_json import dumps, loads
from samesay._limits import Limits
from samesay._server.admission import Job
from samesay._server.refusal import Refusal

T = TypeVar("T")

# Below this many bytes, handing the work to a thread takes longer than doing it.
_SMALL = 32_000


async def read_json(job: Job, limits: Limits) -> Any:
    try:
        return await _work(partial(loads, bytes(job.body), limits.depth), len(job.body))
    except RowError as error:
        raise Refusal(422, error.code, f"the body cannot be read: {error.message}") from None


async def json_response(value: object, size: int) -> Response:
    """`size` is that of the bytes that the value came from, as a guide to the work."""
    return Response(await _work(partial(dumps, value), size), media_type="application/json")


async def json_list_response(values: Iterable[object]) -> Response:
    """Written a value at a time: one long call would keep the interpreter lock from the loop."""
    text = await asyncio.to_thread(lambda: f"[{', '.join(map(dumps, values))}]")
    return Response(text, media_type="application/json")


async def _work(work: Callable[[], T], size: int) -> T:
    return work() if size < _SMALL else await asyncio.to_thread(work)
