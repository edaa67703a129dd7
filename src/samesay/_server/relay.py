"""Carries a caller's request to the upstream, and brings its reply back, unchanged."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import httpx2
from starlette.datastructures import Headers
from starlette.responses import Response

from samesay._llm.secrets import Secrets
from samesay._llm.transport import new_client
from samesay._server.job import Job, Refusal
from samesay._server.middleware import bearer

_HEADERS_UP = ("openai-organization", "openai-project", "openai-beta")
_HEADERS_DOWN = ("retry-after", "x-request-id", "x-should-retry", "x-ratelimit-", "openai-")


@dataclass(frozen=True)
class Account:
    """Whom the upstream bills, for the answer and the samples alike."""

    key: str = field(repr=False)
    headers: dict[str, str]


class Relay:
    def __init__(self, base_url: str, max_bytes: int, *, callers_bring_keys: bool) -> None:
        self._own_key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._secrets = Secrets(self._own_key, url=base_url.strip())
        self._url = httpx2.URL(base_url.strip())
        self._max_bytes = max_bytes
        self._callers_bring_keys = callers_bring_keys
        self._client = new_client(base_url.strip())

    def account(self, headers: Headers) -> Account:
        """Where the server has a token, callers send that in place of a key."""
        key = (bearer(headers) if self._callers_bring_keys else "") or self._own_key
        if not (key.isascii() and key.isprintable()):
            raise Refusal(401, "bad-key", "the API key holds a character that no key has")
        passed = {name: headers[name] for name in _HEADERS_UP if name in headers}
        for name, value in passed.items():
            if not (value.isascii() and value.isprintable()):
                raise Refusal(422, "bad-request", f"the header {name} must be printable ASCII")
        return Account(key, passed)

    async def send(self, job: Job, method: str, path: str, headers: Headers) -> httpx2.Response:
        """The reply, with its body still to read. It is closed when the job ends."""
        account = self.account(headers)
        sent = {**account.headers, "content-type": "application/json"}
        if account.key:
            sent["authorization"] = f"Bearer {account.key}"
        url = self._url.copy_with(path=f"{self._url.path.rstrip('/')}/{path}")
        request = self._client.build_request(method, url, content=bytes(job.body), headers=sent)
        with self._failures():
            reply = await self._client.send(request, stream=True)
        job.cleanup.push_async_callback(reply.aclose)
        if not reply.is_success and not reply.is_error:
            # A client that followed a redirect would get its answer unchecked.
            raise self.unusable(f"answered {reply.status_code}: give --upstream the final URL")
        return reply

    async def read(self, reply: httpx2.Response) -> bytes:
        data = bytearray()
        with self._failures():
            async for part in reply.aiter_bytes():
                data += part
                self._check_size(len(data))
        return bytes(data)

    async def events(self, reply: httpx2.Response, *, held: bool) -> AsyncIterator[str]:
        """The data of each event of a stream. The size limit is for one that is `held` whole."""
        size = 0
        with self._failures():
            async for event in httpx2.EventSource(reply):
                size += len(event.data) * held
                self._check_size(size)
                if event.data.strip():
                    yield event.data

    async def pass_on(self, reply: httpx2.Response) -> Response:
        data = self.hide_key((await self.read(reply)).decode(errors="replace"))
        kind = reply.headers.get("content-type")
        return Response(data, reply.status_code, reply_headers(reply), kind)

    def hide_key(self, text: str) -> str:
        """Upstreams quote a wrong key in their errors, and the server's is not the caller's."""
        return self._secrets.hide(text)

    def unusable(self, what: str) -> Refusal:
        return Refusal(502, "upstream", self.hide_key(f"the upstream {what}"))

    def _check_size(self, size: int) -> None:
        if size > self._max_bytes:
            raise self.unusable(f"sent over {self._max_bytes:,} bytes: raise --limit bytes=N")

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            raise self.unusable(f"did not answer: {str(error) or type(error).__name__}") from None


def reply_headers(reply: httpx2.Response) -> dict[str, str]:
    """Those that clients act on or log."""
    return {
        name: value
        for name, value in reply.headers.items()
        if name.startswith(_HEADERS_DOWN) and value.isascii()
    }


def is_stream(reply: httpx2.Response) -> bool:
    return bool(reply.headers.get("content-type", "").lower().startswith("text/event-stream"))
