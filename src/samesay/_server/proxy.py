"""A request's way through the proxy: its reply, with its score, and as the policy decides."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import quote

import httpx2
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from samesay._files.strict_json import dumps
from samesay._llm import Upstream
from samesay._server.asks import Ask, AskReader
from samesay._server.checking import Check, Checking, ProxySettings
from samesay._server.dialects import Dialect, Part, Replacement
from samesay._server.job import Job, Refusal
from samesay._server.metrics import Metrics
from samesay._server.reading import ReplyReader, SentError
from samesay._server.relay import EVENT_STREAM, UNBUFFERED, Relay, Untouched, is_stream
from samesay._server.replies import Checked, samesay_field
from samesay._server.row_log import RowLog
from samesay._server.scorer import Scorer
from samesay._server.settings import Settings
from samesay._server.shadow import Exchange, Shadow
from samesay._server.share import Share

_log = logging.getLogger("samesay")

# No part starts with a dot, so a name cannot climb out of `models/`.
_MODEL_NAME = re.compile(r"[\w@~][\w.:@~+=-]*(/[\w@~][\w.:@~+=-]*)*", re.ASCII)


class Proxy:
    def __init__(
        self,
        scorer: Scorer,
        metrics: Metrics,
        log: RowLog | None,
        server: Settings,
        settings: ProxySettings,
    ) -> None:
        checker = scorer.checker
        settings.check_against(checker)
        self._checker = checker
        self._asks = AskReader(checker, settings.samples, shadow=settings.shadow)
        upstream = Upstream(settings.upstream, max_bytes=checker.limits.bytes)
        self._checking = Checking(scorer, settings, upstream, metrics, log)
        self._relay = Relay(
            settings.upstream,
            settings.headers,
            checker.limits.bytes,
            callers_bring_keys=server.token is None,
        )
        self._share = Share(settings.share)
        self.shadow = Shadow(self._checking, self._asks, self._relay, server.queue)
        if settings.shadow and checker.policy:
            _log.warning("Under --shadow the policy's decisions are recorded, and change no reply")
        if not (self._asks.samples or checker.options.context_from):
            _log.warning(
                "No samples are drawn, so only a request that brings `samesay.context` is checked. "
                "To use the documents in each prompt, add --context-from prompt"
            )

    async def pass_through(self, request: Request, path: str) -> Response:
        return await self._unchecked(request, path, await self._without_own(request.state.job))

    async def model(self, request: Request, name: str) -> Response:
        if not _MODEL_NAME.fullmatch(name):
            raise HTTPException(404)
        # The official clients escape a slash in a name, and servers differ in what they take.
        is_escaped = b"%2f" in request.scope["raw_path"].lower()
        return await self.pass_through(
            request, f"models/{quote(name, ':@' if is_escaped else ':@/')}"
        )

    async def answer(self, request: Request, dialect: Dialect) -> Response:
        if self._checking.settings.shadow:
            return await self._shadowed(request, dialect)
        job: Job = request.state.job
        async with job.in_time():
            ask = await self._ask(job, dialect, await job.read_json(self._checker.limits))
        if not self._is_in_share():
            return await self._unchecked(request, dialect.path, ask.sent)
        check = Check(self._checking, ask, self._relay.account(request), job)
        async with job.in_time():
            # The answer's request goes first, since a busy upstream takes them in turn.
            reply = await self._relay.send(request, dialect.path, ask.sent, check.begin)
            if reply.is_error:
                return await self._relay.pass_whole(reply)
        reader = ReplyReader(self._relay, dialect, job, self._checker.limits.depth)
        call = _Call(ask, check, reader, reply, self._checker.policy is not None)
        headers = self._relay.headers_of(reply)
        if not is_stream(reply):
            text = await asyncio.to_thread(dumps, await call.whole())
            return Response(text, 200, headers, "application/json")
        if self._checker.policy or self._checker.options.best:
            return Response(await call.held(), 200, headers, EVENT_STREAM)
        return StreamingResponse(call.live(), 200, headers | UNBUFFERED, EVENT_STREAM)

    async def _shadowed(self, request: Request, dialect: Dialect) -> Response:
        job: Job = request.state.job
        body = await self._without_own(job, dialect)
        if not self._is_in_share():
            return await self._unchecked(request, dialect.path, body)
        async with job.in_time():
            reply = await self._relay.send(request, dialect.path, body)
            if reply.is_error:
                return await self._relay.pass_whole(reply)
        account = self._relay.account(request)
        exchange = Exchange(dialect, account, job, reply, self._checker.limits.bytes)
        # When the job ends, not the reply: a client may hang up as soon as it has the last event.
        job.cleanup.callback(self.shadow.submit, exchange)
        return Untouched(self._relay, reply, job, exchange.copy)

    async def _unchecked(self, request: Request, path: str, body: bytes) -> Response:
        job: Job = request.state.job
        async with job.in_time():
            reply = await self._relay.send(request, path, body)
            if reply.is_error or request.method == "GET":
                return await self._relay.pass_whole(reply)
        return Untouched(self._relay, reply, job)

    async def _without_own(self, job: Job, dialect: Dialect | None = None) -> bytes:
        """The body as it came, unread and unjudged, unless it has a `samesay` object."""
        given = None
        if b'"samesay"' in job.body:
            with suppress(Refusal):
                given = await job.read_json(self._checker.limits)
        if not (isinstance(given, dict) and "samesay" in given):
            return bytes(job.body)
        if dialect:
            return (await self._ask(job, dialect, given)).sent
        del given["samesay"]
        return await job.compute(lambda: dumps(given).encode())

    async def _ask(self, job: Job, dialect: Dialect, given: object) -> Ask:
        return await job.compute(lambda: self._asks.read(dialect, given, bytes(job.body)))

    def _is_in_share(self) -> bool:
        if not (is_taken := self._share.takes_next()):
            self._checking.metrics.unchecked.labels("share").inc()
        return is_taken


@dataclass(frozen=True)
class _Call:
    """A request that the upstream has begun to answer, and whose reply waits for its check."""

    ask: Ask
    check: Check
    reader: ReplyReader
    reply: httpx2.Response
    has_policy: bool

    async def whole(self) -> Part:
        dialect = self.ask.dialect
        try:
            whole = await self.reader.whole(self.reply)
        except SentError as error:
            return error.part
        checked = await self._checked(whole)
        if replacement := self._replacement(checked):
            whole = dialect.replaced(whole, replacement)
        elif self.has_policy:
            whole = dialect.vetted(whole, checked.answer)
        return {**whole, "samesay": samesay_field(checked.result)}

    async def held(self) -> str:
        """A stream that is read to its end, and decided on, before any of it is sent."""
        dialect, stream = self.ask.dialect, self.ask.dialect.stream()
        try:
            events = [event async for event, _ in self.reader.events(self.reply, stream, held=True)]
        except SentError as error:
            return dialect.encoded([*dialect.opening_of(error.part), error.part]) + dialect.end
        whole = stream.reply()
        checked = await self._checked(whole)
        if replacement := self._replacement(checked):
            events = dialect.events_of(dialect.replaced(whole, replacement), events)
        elif self.has_policy:
            events = dialect.vetted_events(events, whole, checked.answer)

        def encoded() -> str:
            stream = dialect.stream()
            sent = [each for event in events for each in stream.take(event)]
            return dialect.encoded([*sent, *stream.close(samesay_field(checked.result))])

        return await asyncio.to_thread(encoded) + dialect.end

    async def live(self) -> AsyncIterator[str]:
        dialect, stream = self.ask.dialect, self.ask.dialect.stream()
        try:
            async for _, ready in self.reader.events(self.reply, stream, held=False):
                if ready:
                    yield dialect.encoded(ready)
            checked = await self._checked(stream.reply())
        except SentError as error:
            yield dialect.encoded([error.part])
        except Refusal as refusal:
            yield dialect.encoded([stream.failure(refusal)])
        else:
            yield dialect.encoded(stream.close(samesay_field(checked.result))) + dialect.end

    async def _checked(self, whole: Part) -> Checked:
        return await self.check.finish(self.reader.answer(whole), whole)

    def _replacement(self, checked: Checked) -> Replacement | None:
        return checked.replacement(wants_json=self.ask.dialect.wants_json(self.ask.body))
