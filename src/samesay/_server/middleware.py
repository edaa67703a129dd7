"""What each request passes before its route: the check of its caller, then the queue."""

import asyncio
import hmac
import math
import time
from collections.abc import Collection
from contextlib import suppress
from functools import cache
from typing import Any

from starlette.datastructures import Headers
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samesay._server.job import Job, Refusal
from samesay._server.metrics import Metrics
from samesay._server.settings import Settings

# A probe and a browser's address bar cannot send a token, and these hold no data.
OPEN_PATHS = ("/", "/healthz")

# The status counted for a caller who left before the reply, as nginx logs it.
_CALLER_LEFT = 499
_DRAIN_SECONDS = 5
# The bodies in the queue may together be this many times the limit for one.
_BODIES_HELD = 8
# How long past its deadline a request may take to send its reply to a slow reader.
GRACE_SECONDS = 10
# How long a caller may take over a request's head, or pause in its body.
SILENCE_SECONDS = 10
# The name under which connections find `Admission.refusal` in the application's state.
REFUSAL = "refusal"


class Guard:
    """The outermost layer: checks who is calling, and counts every request."""

    def __init__(
        self, app: ASGIApp, settings: Settings, metrics: Metrics, routes: Collection[Route]
    ) -> None:
        self._app = app
        self._settings = settings
        self._metrics = metrics
        self._routes = routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        exchange = _Exchange(receive, send)
        refusal = _denial(self._settings, scope["path"], Headers(scope=scope))
        app = refusal.response(scope) if refusal else self._app
        try:
            return await app(scope, exchange.receive, exchange.send)
        finally:
            paths = (r.path_format for r in self._routes if r.path_regex.match(scope["path"]))
            route = next(paths, "other")
            self._metrics.requests.labels(route, exchange.status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)


def _denial(settings: Settings, path: str, headers: Headers) -> Refusal | None:
    host, token = headers.get("host", ""), settings.token
    if not settings.serves(host):
        message = "the Host header is not a name of this server: add it with --allow-host"
        return Refusal(403, "bad-host", message)
    if token is None:
        # Any site that the user visits may post to loopback, and browsers say which one did.
        origin = headers.get("origin")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return Refusal(403, "bad-origin", "pages of other sites may not call this server")
        return None
    sent = (bearer(headers), headers.get("x-api-key", ""))
    if path in OPEN_PATHS or any(hmac.compare_digest(s.encode(), token.encode()) for s in sent):
        return None
    message = "send the server's token as `Authorization: Bearer TOKEN`, or as the API key"
    return Refusal(401, "bad-token", message, {"WWW-Authenticate": "Bearer"})


def bearer(headers: Headers) -> str:
    scheme, _, secret = headers.get("authorization", "").partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else ""


class _Exchange:
    """Notes the status, and discards the unread body of a refused request.

    Closing a socket with unread data resets it, and the caller would lose the refusal.
    """

    def __init__(self, receive: Receive, send: Send) -> None:
        self.status = _CALLER_LEFT
        self._receive = receive
        self._send = send
        self._unread = True

    async def receive(self) -> Message:
        message = await self._receive()
        self._unread = message.get("more_body", False)
        return message

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self.status = message["status"]
        elif self.status >= 400 and self._unread and not message.get("more_body"):
            await self._send({**message, "more_body": True})
            with suppress(TimeoutError):
                async with asyncio.timeout(_DRAIN_SECONDS):
                    while self._unread:
                        await self.receive()
            message = {"type": "http.response.body"}
        await self._send(message)


async def _unless_silent(receive: Receive) -> Message:
    try:
        async with asyncio.timeout(SILENCE_SECONDS):
            return await receive()
    except TimeoutError:
        message = f"no more of the body came for {SILENCE_SECONDS} s"
        raise Refusal(408, "deadline", message, {"Connection": "close"}) from None


class Admission:
    """The queue: a request takes a place or is refused, and its work ends when its caller leaves.

    It wraps the routes under /v1/, which find their `Job` at `request.state.job`. Only the paths
    that start with `queued` take a place.
    """

    def __init__(
        self,
        app: ASGIApp,
        settings: Settings,
        metrics: Metrics,
        max_bytes: int,
        queued: str,
    ) -> None:
        self._app = app
        self._metrics = metrics
        self._queued = queued
        self._settings = settings
        self._max_bytes = max_bytes
        self._accepted: set[Job] = set()
        self._bytes_held = 0
        self._usual_seconds = 1.0
        metrics.accepted.set_function(lambda: len(self._accepted))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            scope["state"][REFUSAL] = self.refusal
        if scope["type"] != "http" or not scope["path"].startswith("/v1/"):
            return await self._app(scope, receive, send)
        try:
            return await self._admit(scope, receive, send)
        except Refusal as refusal:
            return await refusal.response(scope)(scope, receive, send)

    def refusal(self, start: bytes) -> bytes | None:
        """The whole reply to a request to score that has this `start`, if the queue is full."""
        if len(self._accepted) < self._settings.queue:
            return None
        head, is_whole, _ = start.partition(b"\r\n\r\n")
        lines = (line.partition(b":") for line in head.split(b"\r\n")[1:])
        headers = Headers(raw=[(name.lower(), value.strip()) for name, _, value in lines])
        # A caller who may not come in must hear that, and not be told to try again.
        if not is_whole or _denial(self._settings, "/v1/score", headers):
            return None
        self._metrics.requests.labels("/v1/score", 503).inc()
        return _whole_refusal(self._wait())

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        self._check_size(int(Headers(scope=scope).get("content-length", 0)))
        takes_place = scope["path"].startswith(self._queued)
        if takes_place and len(self._accepted) >= self._settings.queue:
            raise _full(self._wait())
        started, seconds = time.perf_counter(), self._settings.deadline
        job = Job(bytearray(), asyncio.get_running_loop().time() + seconds, seconds)

        async def reply(message: Message) -> None:
            await send(message)
            # Freed now, since the caller's next request can arrive before this one has wound up.
            if message["type"] == "http.response.body" and not message.get("more_body"):
                self._accepted.discard(job)

        if takes_place:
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
                message = await _unless_silent(receive)
                part = message.get("body", b"")
                self._check_size(len(job.body) + len(part))
                if self._bytes_held + len(part) > _BODIES_HELD * self._max_bytes:
                    raise _full(self._wait())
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

    def _wait(self) -> int:
        """A full queue empties in about the time that one request usually takes."""
        return min(math.ceil(self._usual_seconds), 60)


def _full(wait: int) -> Refusal:
    message = f"the queue is full: try again in {wait} s"
    return Refusal(503, "queue-full", message, {"Retry-After": str(wait)})


@cache
def _whole_refusal(wait: int) -> bytes:
    reply = _full(wait).response({"path": "/v1/score"})
    headers = b"".join(b"%s: %s\r\n" % header for header in reply.raw_headers)
    return b"HTTP/1.1 503 Service Unavailable\r\n%sconnection: close\r\n\r\n%s" % (
        headers,
        reply.body,
    )
