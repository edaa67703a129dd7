"""Chat completions: the upstream's reply, with its score, and as the policy decides."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from typing import Any

import httpx2
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from samesay._errors import RowError
from samesay._files.strict_json import dumps, loads
from samesay._results import Result
from samesay._rows import parse_prompt
from samesay._server import replies
from samesay._server.checking import AnswerChecker, ProxySettings
from samesay._server.job import Job, Refusal
from samesay._server.relay import Account, Relay, is_stream, reply_headers
from samesay._server.replies import Part, Replacement, UpstreamAnswer
from samesay._server.scorer import Scorer

_DONE = "[DONE]"
_EVENTS = "text/event-stream"
# Without these, a reverse proxy in front may hold a stream back.
_UNBUFFERED = {"cache-control": "no-cache", "x-accel-buffering": "no"}


@dataclass(frozen=True)
class _Call:
    """A request that the upstream has begun to answer."""

    job: Job
    body: Part
    account: Account
    reply: httpx2.Response
    answer: UpstreamAnswer = field(default_factory=UpstreamAnswer)


class Proxy:
    def __init__(
        self, scorer: Scorer, settings: ProxySettings, *, callers_bring_keys: bool
    ) -> None:
        self._has_policy = scorer.checker.policy is not None
        self._may_replace = self._has_policy or scorer.checker.options.best
        self._limits = scorer.checker.limits
        self._relay = Relay(
            settings.upstream, self._limits.bytes, callers_bring_keys=callers_bring_keys
        )
        self._checker = AnswerChecker(scorer, settings)

    async def models(self, request: Request) -> Response:
        job: Job = request.state.job
        async with job.in_time():
            reply = await self._relay.send(job, "GET", "models", request.headers)
            return await self._relay.pass_on(reply)

    async def complete(self, request: Request) -> Response:
        job: Job = request.state.job
        async with job.in_time():
            body = self._checked(await job.read_json(self._limits))
            reply = await self._relay.send(job, "POST", "chat/completions", request.headers)
            if reply.is_error:
                return await self._relay.pass_on(reply)
        call = _Call(job, body, self._relay.account(request.headers), reply)
        headers = reply_headers(reply)
        if not is_stream(reply):
            text = await asyncio.to_thread(dumps, await self._whole(call))
            return Response(text, 200, headers, "application/json")
        if self._may_replace:
            chunks = await self._held(call)
            return Response(await asyncio.to_thread(_events, chunks), 200, headers, _EVENTS)
        return StreamingResponse(self._live(call), 200, headers | _UNBUFFERED, _EVENTS)

    def _checked(self, body: Any) -> dict[str, Any]:
        """Only what samesay itself relies on. The rest is the upstream's to judge."""
        if not isinstance(body, dict):
            cause = "the body must be an object with `model` and `messages`"
        elif not isinstance(body.get("model"), str) or not body["model"].strip():
            cause = "`model` must be the name of one of the upstream's models"
        elif not _are_messages(body.get("messages")):
            cause = "`messages` must be a list of chat messages, each with a `role`"
        elif self._may_replace and body.get("n") not in (None, 1):
            decider = "policy" if self._has_policy else "--best"
            cause = f"`n` must be 1: this server's {decider} decides on one answer for each request"
        else:
            return body
        raise Refusal(422, "bad-request", cause)

    async def _whole(self, call: _Call) -> Part:
        async with call.job.in_time():
            completion = await asyncio.to_thread(self._parse, await self._relay.read(call.reply))
        if replies.error_of(completion):
            return self._error(completion)
        if not replies.first_choice(completion):
            raise self._relay.unusable("sent a reply with no choices")
        call.answer.add(completion)
        result = await self._check(call)
        if replacement := Replacement.of(result, call.answer, call.body):
            completion = replacement.completion(completion)
        elif self._has_policy:
            completion = replies.vetted(completion, call.answer)
        return {**completion, "samesay": replies.samesay_field(result)}

    async def _held(self, call: _Call) -> list[Part]:
        """A stream that is read to its end, and decided on, before any of it is sent."""
        chunks = [chunk async for chunk in self._chunks(call)]
        if replies.error_of(chunks[-1]):
            return chunks[-1:]
        result = await self._check(call)
        if replacement := Replacement.of(result, call.answer, call.body):
            chunks = replacement.chunks(chunks)
        elif self._has_policy:
            chunks = [replies.vetted(chunk, call.answer) for chunk in chunks]
        last = chunks.pop() if replies.is_usage(chunks[-1]) else replies.last_chunk(chunks[-1])
        return [*chunks, {**last, "samesay": replies.samesay_field(result)}]

    async def _live(self, call: _Call) -> AsyncIterator[str]:
        chunk: Part = {}
        try:
            async for following in self._chunks(call):
                # Clients look for the token counts in the last chunk, so that one waits.
                if replies.is_usage(chunk):
                    yield _event(chunk)
                chunk = following
                if not replies.is_usage(chunk):
                    yield _event(chunk)
        except Refusal as refusal:
            yield _event(refusal.body())
            return
        if not replies.error_of(chunk):
            last = chunk if replies.is_usage(chunk) else replies.last_chunk(chunk)
            yield _events([{**last, "samesay": replies.samesay_field(await self._check(call))}])

    async def _chunks(self, call: _Call) -> AsyncIterator[Part]:
        """Each chunk, once added to the answer. An error that the upstream sends is the last."""
        events = self._relay.events(call.reply, held=self._may_replace)
        has_choice = False
        while True:
            async with call.job.in_time():
                data = await anext(events, None)
            if data is None or data.strip() == _DONE:
                break
            chunk = self._parse(data)
            if replies.error_of(chunk):
                yield self._error(chunk)
                return
            call.answer.add(chunk)
            has_choice |= bool(replies.first_choice(chunk))
            yield chunk
        # Some servers send no [DONE], and others no finish reason.
        if not has_choice or (data is None and call.answer.finish_reason is None):
            raise self._relay.unusable("ended its stream before the answer was complete")

    async def _check(self, call: _Call) -> Result:
        return await self._checker.check(call.answer, call.body, call.account, call.job)

    def _parse(self, data: str | bytes) -> Part:
        try:
            part = loads(data, self._limits.depth)
        except RowError:
            # The cause is left out, since it may quote an answer that no policy has seen.
            part = None
        if not isinstance(part, dict):
            raise self._relay.unusable("sent something other than a JSON object")
        return part

    def _error(self, part: Part) -> Part:
        """An error sent with status 200, without any half of an answer beside it."""
        return self._parse(self._relay.hide_key(dumps({"error": replies.error_of(part)})))


def _are_messages(value: object) -> bool:
    try:
        return isinstance(value, list) and bool(parse_prompt(value))
    except RowError:
        return False


def _event(chunk: Part) -> str:
    return f"data: {dumps(chunk)}\n\n"


def _events(chunks: Iterable[Part]) -> str:
    return "".join(map(_event, chunks)) + f"data: {_DONE}\n\n"
