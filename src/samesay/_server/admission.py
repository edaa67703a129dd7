"""The queue: a request takes a place or is refused, and its work ends when its caller leaves."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samesay._server.metrics import Metrics
from samesay._server.refusal import Refusal
from samesay._server.settings import Settings

# The bodies in the queue may together be this many times the limit for one.
_BODIES_HELD = 8
# How long past its deadline a request may take to send its reply to a slow reader.
GRACE_SECONDS = 10


@dataclass(eq=False)
class Job:
    """An accepted request. `deadline` is on the event loop's clock."""

    body: bytearray
    deadline: float
    seconds: float
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)

    @asynccontextmanager
    async def in_time(self, status: int = 504) -> AsyncIterator[None]:
        """Cancels the work inside at the deadline."""
        try:
            async with asyncio.timeout_at(self.deadline):
                yield
        except TimeoutError:
            message = f"the request took longer than the server's --deadline of {self.seconds:g} s"
            raise Refusal(status, "deadline", message) from None


class Admission:
    """Wraps the routes under /v1/, which find their `Job` at `request.state.job`."""

    def __init__(self, app: ASGIApp, settings: Settings, metrics: Metrics, max_bytes: int) -> None:
        self._app = app
        self._settings = settings
        self._max_bytes = max_bytes
        self._accepted: set[Job] = set()
        self._bytes_held = 0
        self._usual_seconds = 1.0
        metrics.accepted.set_function(lambda: len(self._accepted))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        try:
            return await self._admit(scope, receive, send)
        except Refusal as refusal:
            return await refusal.response()(scope, receive, send)

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._check_size(int(Headers(scope=scope).get("content-length", 0)))
        if len(self._accepted) >= self._settings.queue:
            raise self._full()
        started, seconds = time.perf_counter(), self._settings.deadline
        job = Job(bytearray(), asyncio.get_running_loop().time() + seconds, seconds)

        async def reply(message: Message) -> None:
            await send(message)
            # Freed now, since the caller's next request can arrive before this one has wound up.
            if message["type"] == "http.response.body" and not message.get("more_body"):
                self._accepted.discard(job)

        self._accepted.add(job)
        try:
            if await self._read_body(job, receive):
                scope.setdefault("state", {})["job"] = job
                async with job.cleanup:
                    await self._run(job, scope, receive, reply)
                self._usual_seconds += 0.1 * (time.perf_counter() - started - self._usual_seconds)
        finally:
            self._accepted.discard(job)
            self._bytes_held -= len(job.body)

    async def _read_body(self, job: Job, receive: Receive) -> bool:
        """False if the caller left before sending all of it."""
        message: Message = {"more_body": True}
        async with job.in_time(408):
            while message.get("more_body"):
                message = await receive()
                part = message.get("body", b"")
                self._check_size(len(job.body) + len(part))
                if self._bytes_held + len(part) > _BODIES_HELD * self._max_bytes:
                    raise self._full()
                job.body += part
                self._bytes_held += len(part)
        return bool(message["type"] == "http.request")

    async def _run(self, job: Job, scope: Scope, receive: Receive, send: Send) -> None:
        # With the body read, the next message comes when the caller leaves or the reply ends.
        ended = asyncio.ensure_future(receive())
        work = asyncio.ensure_future(self._app(scope, lambda: asyncio.shield(ended), send))
        patience = job.deadline + GRACE_SECONDS - asyncio.get_running_loop().time()
        tasks: list[asyncio.Future[Any]] = [work, ended]
        try:
            await asyncio.wait(tasks, timeout=patience, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        if not work.cancelled():
            work.result()

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            message = (
                f"the body is past the limit of {self._max_bytes:,} bytes: send fewer rows, "
                "or start the server with --limit bytes=N"
            )
            raise Refusal(413, "limit", message)

    def _full(self) -> Refusal:
        # A request's usual stay is the time that the full queue takes to turn over.
        wait = min(math.ceil(self._usual_seconds), 60)
        message = f"the queue is full: try again in {wait} s"
        return Refusal(503, "queue-full", message, {"Retry-After": str(wait)})
