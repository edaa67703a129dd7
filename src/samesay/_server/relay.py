"""Carries a caller's request to the upstream, and brings its reply back, unchanged."""

import os
import re
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from urllib.parse import urlsplit

import httpx2
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from samesay._llm.apis import APIS, Api
from samesay._llm.credentials import KEY_HEADERS, NOT_A_KEY, is_header_text
from samesay._llm.secrets import TRACE_HEADERS, Secrets
from samesay._llm.transport import new_client
from samesay._server.job import Job, Refusal, is_anthropic
from samesay._server.middleware import bearer

_ACCOUNT_HEADERS = ("openai-organization", "openai-project", "openai-beta", "anthropic-version",
                    "anthropic-beta", "anthropic-workspace-id")  # fmt: skip
# Each names one request, and vLLM tells its running requests apart by the first.
_REQUEST_IDS = ("x-request-id", "x-client-request-id")
_HEADERS_DOWN = ("retry-after", "x-request-id", "request-id", "x-should-retry", "x-ratelimit-",
                 "openai-", "anthropic-", "traceresponse")  # fmt: skip
_QUERY_UP = ("beta", "limit", "after_id", "before_id")
_ERROR = re.compile(rb'"error"(?!\s*:\s*null)')
EVENT_STREAM = "text/event-stream"
# Without these, a reverse proxy in front may hold a stream back.
UNBUFFERED = {"cache-control": "no-cache", "x-accel-buffering": "no"}


@dataclass(frozen=True)
class Account:
    """Whom the upstream bills, and the trace, for the answer and the samples alike."""

    key: str = field(repr=False)
    headers: dict[str, str] = field(repr=False)


class Relay:
    def __init__(
        self, base_url: str, headers: Mapping[str, str], max_bytes: int, *, callers_bring_keys: bool
    ) -> None:
        """`headers` go with every request, in place of a caller's that have the same names."""
        self._base_url = base_url.strip()
        self._headers = {name.lower(): value for name, value in headers.items()}
        self._openai_key = os.environ.get("OPENAI_API_KEY", "").strip()
        # A server that speaks all three APIs has one key for them.
        self._anthropic_key = os.environ.get("ANTHROPIC_API_KEY", "").strip() or self._openai_key
        if self._headers.keys() & KEY_HEADERS:
            # The environment's key may be another provider's.
            self._openai_key = self._anthropic_key = ""
        keys = (self._openai_key, self._anthropic_key)
        self._secrets = Secrets(*keys, url=self._base_url, headers=self._headers)
        self.max_bytes = max_bytes
        self._callers_bring_keys = callers_bring_keys
        self._client = new_client(self._base_url)

    def account(self, request: Request) -> Account:
        """Where the server has a token, callers send that in place of a key."""
        headers = request.headers
        passed = {name: headers[name] for name in _ACCOUNT_HEADERS if name in headers}
        for name, value in passed.items():
            if not is_header_text(value):
                raise Refusal(422, "bad-request", f"the header {name} must be printable ASCII")
        token = bearer(headers) if self._callers_bring_keys else ""
        key = token or self._openai_key
        if is_anthropic(request.scope):
            key = headers.get("x-api-key", "").strip() if self._callers_bring_keys else ""
            key = key or ("" if token else self._anthropic_key)
            passed |= {"authorization": f"Bearer {token}"} if token else {}
        if not is_header_text(key + token):
            raise Refusal(401, "bad-key", NOT_A_KEY)
        return Account(key, passed | _named(headers, TRACE_HEADERS) | self._headers)

    async def send(
        self, request: Request, path: str, body: bytes, on_sent: Callable[[], None] | None = None
    ) -> httpx2.Response:
        """The reply, with its body still to read. It is closed when the request's job ends."""
        account = self.account(request)
        api = APIS["messages" if is_anthropic(request.scope) else "chat"]
        headers = httpx2.Headers({"content-type": "application/json"})
        headers.update(api.headers(account.key, self._base_url))
        headers.update(_named(request.headers, _REQUEST_IDS) | account.headers)

        async def trace(step: str, _: object) -> None:
            if on_sent and step.endswith("send_request_body.complete"):
                on_sent()

        url = self._url(request, api, path)
        sent = self._client.build_request(
            request.method, url, content=body, headers=headers, extensions={"trace": trace}
        )
        with self._failures():
            reply = await self._client.send(sent, stream=True)
        request.state.job.cleanup.push_async_callback(reply.aclose)
        if not reply.is_success and not reply.is_error:
            # A client that followed a redirect would get its answer unchecked.
            raise self.unusable(f"answered {reply.status_code}: give --upstream the final URL")
        return reply

    def _url(self, request: Request, api: Api, path: str) -> httpx2.URL:
        base = urlsplit(api.url(self._base_url))
        url = httpx2.URL(base._replace(path=base.path.removesuffix(api.route) + path).geturl())
        query = {name: value for name, value in request.query_params.items() if name in _QUERY_UP}
        return url.copy_merge_params(query) if query else url

    async def chunks(self, reply: httpx2.Response) -> AsyncIterator[bytes]:
        with self._failures():
            async for chunk in reply.aiter_bytes():
                yield chunk

    async def read(self, reply: httpx2.Response) -> bytes:
        data = bytearray()
        async for chunk in self.chunks(reply):
            data += chunk
            self._check_size(len(data))
        return bytes(data)

    async def events(self, reply: httpx2.Response, *, held: bool) -> AsyncIterator[str]:
        """The data of each event of a stream. The size limit is for one that is `held` whole."""
        size = 0
        with self._failures():
            async for event in httpx2.EventSource(reply, self.max_bytes):
                size += len(event.data) * held
                self._check_size(size)
                if event.data.strip():
                    yield event.data

    async def pass_whole(self, reply: httpx2.Response) -> Response:
        data = self.hide_in(await self.read(reply), is_error=reply.is_error)
        kind = reply.headers.get("content-type")
        return Response(data, reply.status_code, self.headers_of(reply), kind)

    def headers_of(self, reply: httpx2.Response) -> dict[str, str]:
        """Those that clients act on or log."""
        return {name: self.hide(v) for name, v in _named(reply.headers, _HEADERS_DOWN).items()}

    def hide(self, text: str) -> str:
        """Upstreams quote a wrong key in their errors, and the server's is not the caller's."""
        return self._secrets.hide(text)

    def hide_in(self, data: bytes, *, is_error: bool) -> bytes:
        hide = self._secrets.hide if is_error else self._secrets.hide_in_answer
        return hide(data.decode(errors="surrogateescape")).encode(errors="surrogateescape")

    def unusable(self, what: str) -> Refusal:
        return Refusal(502, "upstream", self.hide(f"the upstream {what}"))

    def _check_size(self, size: int) -> None:
        if size > self.max_bytes:
            raise self.unusable(f"sent over {self.max_bytes:,} bytes: raise --limit bytes=N")

    @contextmanager
    def _failures(self) -> Iterator[None]:
        try:
            yield
        except httpx2.RequestError as error:
            raise self.unusable(f"did not answer: {str(error) or type(error).__name__}") from None


class Untouched(Response):
    """A successful reply, passed on byte for byte as it arrives. `copy` is given each piece."""

    def __init__(
        self,
        relay: Relay,
        reply: httpx2.Response,
        job: Job,
        copy: Callable[[bytes], None] | None = None,
    ) -> None:
        self._relay, self._reply, self._job, self._copy = relay, reply, job, copy
        self.status_code, self.background = reply.status_code, None
        headers = relay.headers_of(reply) | _named(reply.headers, ("content-type",))
        self.init_headers(headers | (UNBUFFERED if is_stream(reply) else {}))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = {"status": self.status_code, "headers": self.raw_headers}
        await send({"type": "http.response.start", **start})
        try:
            async with self._job.in_time():
                async for chunk in self._relay.chunks(self._reply):
                    if self._copy:
                        self._copy(chunk)
                    # Some servers send an error with status 200.
                    may_quote_key = _ERROR.search(chunk)
                    data = self._relay.hide_in(chunk, is_error=False) if may_quote_key else chunk
                    await send({"type": "http.response.body", "body": data, "more_body": True})
        except Refusal:
            # Left unfinished, so that the caller's connection breaks as the upstream's did.
            return
        await send({"type": "http.response.body"})


def is_stream(reply: httpx2.Response) -> bool:
    return bool(reply.headers.get("content-type", "").lower().startswith(EVENT_STREAM))


def _named(headers: Headers | Mapping[str, str], starts: tuple[str, ...]) -> dict[str, str]:
    """A header that is repeated is one list."""
    found: dict[str, str] = {}
    for name, value in headers.items():
        if name.startswith(starts) and is_header_text(value):
            found[name] = f"{found[name]},{value}" if name in found else value
    return found
