"""JSON bodies, read and written as files' rows are, and off the event loop."""

import asyncio
from collections.abc import Iterable, Mapping
from typing import Any

from starlette.responses import Response

from samesay._errors import RowError
from samesay._files.strict_json import dumps, loads
from samesay._limits import Limits
from samesay._server.admission import Job
from samesay._server.refusal import Refusal


async def read_json(job: Job, limits: Limits) -> Any:
    try:
        return await asyncio.to_thread(loads, bytes(job.body), limits.depth)
    except RowError as error:
        raise Refusal(422, error.code, f"the body cannot be read: {error.message}") from None


async def json_response(value: object, headers: Mapping[str, str] | None = None) -> Response:
    return Response(await asyncio.to_thread(dumps, value), 200, headers, "application/json")


async def json_list_response(values: Iterable[object]) -> Response:
    """Written a value at a time: one long call would keep the interpreter lock from the loop."""
    text = await asyncio.to_thread(lambda: f"[{', '.join(map(dumps, values))}]")
    return Response(text, media_type="application/json")
