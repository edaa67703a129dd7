"""Reads the answer out of an upstream's successful reply, plain or streamed."""

import asyncio
from collections.abc import AsyncIterator
from dataclasses import dataclass

import httpx2

from samesay._completions import Choice
from samesay._errors import RowError
from samesay._files.strict_json import dumps, loads
from samesay._server.dialects import Dialect, Part, Stream
from samesay._server.job import Job
from samesay._server.relay import Relay

_DONE = "[DONE]"


class SentError(Exception):
    """The upstream sent an error with status 200. `part` is what the caller may see of it."""

    def __init__(self, part: Part) -> None:
        super().__init__()
        self.part = part


@dataclass(frozen=True)
class ReplyReader:
    """Raises `SentError`, or a `Refusal` if the reply is unusable or late."""

    relay: Relay
    dialect: Dialect
    job: Job
    depth: int

    async def whole(self, reply: httpx2.Response) -> Part:
        async with self.job.in_time():
            data = await self.relay.read(reply)
            return await asyncio.to_thread(
                lambda: self._part(self.relay.hide_in(data, is_error=False))
            )

    async def events(
        self, reply: httpx2.Response, stream: Stream, *, held: bool
    ) -> AsyncIterator[tuple[Part, list[Part]]]:
        """Each event once the stream has taken it, and those that can be sent by then."""
        events = self.relay.events(reply, held=held)
        while True:
            async with self.job.in_time():
                data = await anext(events, None)
            if data is None or data.strip() == _DONE:
                break
            event = self._part(data)
            yield event, stream.take(event)
        # Some chat servers send no [DONE], and others no finish reason.
        if not (stream.is_complete or (data and self.dialect.end)) or not stream.reply():
            raise self.relay.unusable("ended its stream before the answer was complete")

    def answer(self, whole: Part) -> Choice:
        if answer := self.dialect.answer_of(whole):
            return answer
        raise self.relay.unusable("sent a reply with no answer in it")

    def _part(self, data: str | bytes) -> Part:
        try:
            part = loads(data, self.depth)
        except RowError:
            # The cause is left out, since it may quote an answer that no policy has seen.
            part = None
        if not isinstance(part, dict):
            raise self.relay.unusable("sent something other than a JSON object")
        if error := self.dialect.error_of(part):
            raise SentError(loads(self.relay.hide(dumps(error)), self.depth))
        return part
