"""Chat completions: the upstream's reply, with its score, and as the policy decides."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from functools import partial
from typing import Any

import httpx2
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from samesay._errors import RowError
from samesay._files.strict_json import dumps, loads
from samesay._results import Result
from samesay._rows import parse_prompt
from samesay._server import replies
from samesay._server.admission import Job
from samesay._server.bodies import json_response, read_json
from samesay._server.checking import AnswerChecker, ProxySettings
from samesay._server.refusal import Refusal
from samesay._server.relay import Relay, is_stream, reply_headers
from samesay._server.replies import Answer, Part
from samesay._server.scorer import Scorer

Check = Callable[[Answer], Awaitable[Result]]

_DONE = "[DONE]"
_EVENTS = "text/event-stream"
# Without these, a reverse proxy in front may hold a stream back.
_UNBUFFERED = {"cache-control": "no-cache", "x-accel-buffering": "no"}


class Proxy:
    def __init__(
        self, scorer: Scorer, settings: ProxySettings, *, callers_bring_keys: bool
    ) -> None:
        self._has_policy = scorer.checker.policy is not None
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
            body = self._checked(await read_json(job, self._limits))
            reply = await self._relay.send(job, "POST", "chat/completions", request.headers)
            if reply.is_error:
                return await self._relay.pass_on(reply)
        key = self._relay.key(request.headers)
        check = partial(self._checker.check, body=body, key=key, job=job)
        headers = reply_headers(reply)
        if not is_stream(reply):
            return await json_response(await self._whole(reply, check, job), headers=headers)
        if self._has_policy:
            chunks = await self._held(reply, check, job)
            return Response(await asyncio.to_thread(_events, chunks), 200, headers, _EVENTS)
        return StreamingResponse(self._live(reply, check, job), 200, headers | _UNBUFFERED, _EVENTS)

    def _checked(self, body: Any) -> dict[str, Any]:
        """Only what samesay itself relies on. The rest is the upstream's to judge."""
        if not isinstance(body, dict):
            cause = "the body must be an object with `model` and `messages`"
        elif not isinstance(body.get("model"), str) or not body["model"].strip():
            cause = "`model` must be the name of one of the upstream's models"
        elif not _are_messages(body.get("messages")):
            cause = "`messages` must be a list of chat messages, each with a `role`"
        elif self._has_policy and body.get("n") not in (None, 1):
            cause = "`n` must be 1: this server's policy decides on one answer for each request"
        else:
            return body
        raise Refusal(422, "bad-request", cause)

    async def _whole(self, reply: httpx2.Response, check: Check, job: Job) -> Part:
        async with job.in_time():
            completion = await asyncio.to_thread(self._parse, await self._relay.read(reply))
        if replies.error_of(completion):
            return self._error(completion)
        if not replies.first_choice(completion):
            raise self._relay.unusable("sent a reply with no choices")
        answer = Answer()
        answer.add(completion)
        result = await check(answer)
        if (text := _replacement(result)) is not None:
            completion = replies.completion_saying(text, _finish(result, answer), completion)
        elif self._has_policy:
            completion = _vetted(completion, answer)
        return {**completion, "samesay": replies.samesay_field(result)}

    async def _held(self, reply: httpx2.Response, check: Check, job: Job) -> list[Part]:
        """A stream that is read to its end, and decided on, before any of it is sent."""
        answer = Answer()
        chunks = [chunk async for chunk in self._chunks(reply, answer, job)]
        if replies.error_of(chunks[-1]):
            return chunks[-1:]
        result = await check(answer)
        if (text := _replacement(result)) is not None:
            chunks = list(replies.chunks_saying(text, _finish(result, answer), chunks))
        else:
            chunks = [_vetted(chunk, answer) for chunk in chunks]
        last = chunks.pop() if replies.is_usage(chunks[-1]) else replies.last_chunk(chunks[-1])
        return [*chunks, {**last, "samesay": replies.samesay_field(result)}]

    async def _live(self, reply: httpx2.Response, check: Check, job: Job) -> AsyncIterator[str]:
        answer = Answer()
        chunk: Part = {}
        try:
            async for following in self._chunks(reply, answer, job):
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
            yield _events([{**last, "samesay": replies.samesay_field(await check(answer))}])

    async def _chunks(
        self, reply: httpx2.Response, answer: Answer, job: Job
    ) -> AsyncIterator[Part]:
        """Each chunk, once added to `answer`. An error that the upstream sends is the last."""
        events = self._relay.events(reply, held=self._has_policy)
        has_choice = False
        while True:
            async with job.in_time():
                data = await anext(events, None)
            if data is None or data.strip() == _DONE:
                break
            chunk = self._parse(data)
            if replies.error_of(chunk):
                yield self._error(chunk)
                return
            answer.add(chunk)
            has_choice |= bool(replies.first_choice(chunk))
            yield chunk
        # Some servers send no [DONE], and others no finish reason.
        if not has_choice or (data is None and answer.finish_reason is None):
            raise self._relay.unusable("ended its stream before the answer was complete")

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


def _replacement(result: Result) -> str | None:
    decision = result.decision
    return decision.text if decision and decision.action != "answer" else None


def _finish(result: Result, answer: Answer) -> str:
    """A trimmed answer that was cut off still is. An abstention is whole."""
    is_trimmed = result.decision is not None and result.decision.action == "trim"
    return (is_trimmed and answer.finish_reason) or "stop"


def _vetted(part: Part, answer: Answer) -> Part:
    """What a policy lets through of a reply that it does not replace."""
    if answer.calls_tools and answer.text:
        return replies.without_text(part)
    return replies.first_choice_only(part)


def _event(chunk: Part) -> str:
    return f"data: {dumps(chunk)}\n\n"


def _events(chunks: Iterable[Part]) -> str:
    return "".join(map(_event, chunks)) + f"data: {_DONE}\n\n"
