"""`--shadow`: checks a reply after it has been sent, or drops the check if there is no room."""

import asyncio
import logging
from dataclasses import dataclass, field

import httpx2

from samesay._server.asks import AskReader
from samesay._server.checking import Check, Checking
from samesay._server.dialects import Dialect
from samesay._server.job import Job, Refusal
from samesay._server.reading import ReplyReader, SentError
from samesay._server.relay import EVENT_STREAM, Account, Relay, is_stream

log = logging.getLogger("samesay")

# The pending checks may together hold this many times the limit for one body.
_BODIES_HELD = 8
_EVENTS_AT_ONCE = 50


@dataclass
class Exchange:
    """A request, and as much of its reply as has been passed on."""

    dialect: Dialect
    account: Account
    job: Job
    reply: httpx2.Response
    max_bytes: int
    data: bytearray = field(default_factory=bytearray)

    def copy(self, chunk: bytes) -> None:
        if len(self.data) <= self.max_bytes:
            self.data += chunk


class Shadow:
    def __init__(self, checking: Checking, asks: AskReader, relay: Relay, places: int) -> None:
        self._checking, self._asks, self._relay, self._places = checking, asks, relay, places
        self._limits = checking.scorer.checker.limits
        self._sizes: dict[asyncio.Task[None], int] = {}
        checking.metrics.shadow_pending.set_function(lambda: len(self._sizes))

    def submit(self, exchange: Exchange) -> None:
        """A check is dropped here or not at all, so no sample is paid for in vain."""
        size = len(exchange.job.body) + len(exchange.data)
        is_full = len(self._sizes) >= self._places or (
            size + sum(self._sizes.values()) > _BODIES_HELD * self._limits.bytes
        )
        if is_full or self._checking.scorer.is_overloaded:
            self._checking.metrics.shadow_dropped.inc()
            return
        task = asyncio.create_task(self._run(exchange))
        self._sizes[task] = size
        task.add_done_callback(self._sizes.pop)

    async def finish(self) -> None:
        if self._sizes:
            log.info("Finishing the shadow checks. Press Ctrl-C again to drop them")
            await asyncio.wait(self._sizes)

    async def _run(self, exchange: Exchange) -> None:
        seconds = exchange.job.seconds
        job = Job(exchange.job.body, asyncio.get_running_loop().time() + seconds, seconds)
        try:
            async with job.cleanup:
                await self._check(exchange, job)
        except (Refusal, SentError):
            self._checking.metrics.unchecked.labels("unreadable").inc()
        except Exception:
            self._checking.scorer.record(self._checking.scorer.crashed())

    async def _check(self, exchange: Exchange, job: Job) -> None:
        dialect, given = exchange.dialect, await job.read_json(self._limits)
        ask = await job.compute(lambda: self._asks.read(dialect, given, b""))
        reader = ReplyReader(self._relay, dialect, job, self._limits.depth)
        kind = {"content-type": EVENT_STREAM} if is_stream(exchange.reply) else {}
        sent = httpx2.Response(
            200, headers=kind, content=bytes(exchange.data), request=exchange.reply.request
        )
        if kind:
            stream, count = dialect.stream(), 0
            async for _ in reader.events(sent, stream, held=True):
                # The copy is in memory, so nothing else here would give the replies a turn.
                if (count := count + 1) % _EVENTS_AT_ONCE == 0:
                    await asyncio.sleep(0)
            whole = stream.reply()
        else:
            whole = await reader.whole(sent)
        await Check(self._checking, ask, exchange.account, job).finish(reader.answer(whole), whole)
