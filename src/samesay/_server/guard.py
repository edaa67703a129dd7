"""The outermost layer: checks who is calling, and counts every request."""

import asyncio
import hmac
import time
from collections.abc import Collection
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from samesay._server.metrics import Metrics
from samesay._server.refusal import Refusal
from samesay._server.settings import Settings

# A probe and a browser's address bar cannot send a token, and these hold no data.
OPEN_PATHS = ("/", "/healthz")

# The status counted for a caller who left before the reply, as nginx logs it.
_CALLER_LEFT = 499
_DRAIN_SECONDS = 5


class Guard:
    def __init__(
        self, app: ASGIApp, settings: Settings, metrics: Metrics, routes: Collection[str]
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
        refusal = self._refusal(scope["path"], Headers(scope=scope))
        app = refusal.response() if refusal else self._app
        try:
            return await app(scope, exchange.receive, exchange.send)
        finally:
            route = scope["path"] if scope["path"] in self._routes else "other"
            self._metrics.requests.labels(route, exchange.status).inc()
            self._metrics.seconds.labels(route).observe(time.perf_counter() - started)

    def _refusal(self, path: str, headers: Headers) -> Refusal | None:
        host, token = headers.get("host", ""), self._settings.token
        if not self._settings.serves(host):
            message = "the Host header is not a name of this server: add it with --allow-host"
            return Refusal(403, "bad-host", message)
        if token is None:
            # Any site that the user visits may post to loopback, and browsers say which one did.
            origin = headers.get("origin")
            if origin is not None and origin.partition("://")[2].lower() != host.lower():
                return Refusal(403, "bad-origin", "pages of other sites may not call this server")
            return None
        if path in OPEN_PATHS or hmac.compare_digest(bearer(headers).encode(), token.encode()):
            return None
        message = "send the server's token as `Authorization: Bearer TOKEN`"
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
