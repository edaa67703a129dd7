"""Sends one model's requests within its limits, and tries again when that can help."""

import asyncio
import logging
import random
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._llm.habits import Habits
from samesay._llm.replies import Backend, Completion, Refused, Reply, Unavailable, Unreachable

log = logging.getLogger("samesay")

FIRST_PAUSE, LONGEST_PAUSE = 0.5, 8.0
_RECORDED = ("top_p", "max_tokens", "max_completion_tokens", "seed")


@dataclass
class Usage:
    """What a model has cost so far. Tokens are as the server counted them."""

    requests: int = 0
    failed_requests: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0
    stored_replies: int = 0

    def __str__(self) -> str:
        failed = f" ({self.failed_requests:,} failed)" if self.failed_requests else ""
        stored = f"; replies from the store: {self.stored_replies:,}" if self.stored_replies else ""
        return (
            f"{self.requests:,} request{'' if self.requests == 1 else 's'}{failed}, "
            f"{self.prompt_tokens:,} prompt tokens, "
            f"{self.completion_tokens:,} completion tokens{stored}"
        )


@dataclass
class Budget:
    """A cap on requests, which several models may share."""

    limit: int | None = None
    spent: int = 0

    def spend(self) -> None:
        if self.limit is not None and self.spent >= self.limit:
            raise RowError(
                f"the cap of {self.limit:,} requests is reached: run again to go on, "
                "or raise --max-requests",
                "request-cap",
            )
        self.spent += 1


@dataclass
class Learned:
    """What is known of one model on one server."""

    habits: Habits
    has_answered: bool = False


@dataclass(kw_only=True)
class Channel:
    """Used on the shared loop only."""

    backend: Backend
    learned: Learned
    budget: Budget
    width: int
    timeout: float | None
    retries: int
    interval: float

    def __post_init__(self) -> None:
        self.usage = Usage()
        self._slots = asyncio.Semaphore(self.width)
        self._next_start = 0.0
        self.fatal: SetupError | None = None

    async def request(
        self,
        body: Mapping[str, Any],
        count: int,
        keep: Callable[[Sequence[Reply]], Awaitable[None]],
        earlier: SetupError | None,
    ) -> int:
        """Get from 1 to `count` replies, give them to `keep`, and return their number.

        `earlier` is what `fatal` was when the caller began: only a newer one stops it.
        """
        trial, failures = Habits(), 0
        while True:
            async with self._slots:
                await self._wait_for_turn(earlier)
                habits = self.learned.habits | trial
                sent = habits.shape(body, count)
                try:
                    completion = await self._send(sent)
                except Refused as refusal:
                    # Only a success teaches the other requests: this prompt may be at fault.
                    if (adapted := habits.after(refusal, sent)) is None:
                        raise RowError(str(refusal), "llm-refused") from None
                    trial, pause = adapted, 0.0
                except Unavailable as failure:
                    failures += 1
                    pause = self._pause(failure, failures)
                else:
                    replies = self._accept(completion, habits, sent)
                    # Kept before the slot is freed, so a kill loses only requests in flight.
                    await keep(replies)
                    return len(replies)
            await asyncio.sleep(pause)

    async def _wait_for_turn(self, earlier: SetupError | None) -> None:
        while True:
            # A bad key ends the requests that were waiting, but not those of a later call.
            if self.fatal is not None and self.fatal is not earlier:
                raise self.fatal
            wait = self._next_start - time.monotonic()
            if wait <= 0 or self.budget.spent == self.budget.limit:
                break
            await asyncio.sleep(wait)
        self.budget.spend()
        self._next_start = time.monotonic() + self.interval

    async def _send(self, sent: Mapping[str, Any]) -> Completion:
        self.usage.requests += 1
        try:
            async with asyncio.timeout(self.timeout):
                return await self.backend.complete(sent)
        except Exception as error:
            self.usage.failed_requests += 1
            if isinstance(error, TimeoutError):
                message = f"no reply from {self.backend.place} in {self.timeout:g} s (--timeout)"
                raise Unavailable(message) from None
            if isinstance(error, SetupError):
                self.fatal = error
            raise

    def _pause(self, failure: Unavailable, failures: int) -> float:
        never_reached = isinstance(failure, Unreachable) and not self.learned.has_answered
        if never_reached and failures > min(self.retries, 1):
            self.fatal = SetupError(f"{failure}: is the server running?", "unreachable")
            raise self.fatal from None
        if failure.wait is not None:
            # The limit is the account's, so every request waits.
            self._next_start = max(self._next_start, time.monotonic() + failure.wait)
        if failures > self.retries:
            tries = f" ({failures} tries)" if failures > 1 else ""
            raise RowError(f"{failure}{tries}", "llm-unavailable") from None
        if failure.wait is not None:
            return 0.0
        return min(LONGEST_PAUSE, FIRST_PAUSE * 2.0 ** min(failures - 1, 10)) * random.uniform(
            0.75, 1
        )

    def _accept(
        self, completion: Completion, habits: Habits, sent: Mapping[str, Any]
    ) -> list[Reply]:
        self.usage.prompt_tokens += completion.prompt_tokens
        self.usage.completion_tokens += completion.completion_tokens
        replies = completion.replies[: sent.get("n", 1)]
        if len(replies) < sent.get("n", 1):
            habits = replace(habits, most=len(replies))
        for name in sorted(habits.refused - self.learned.habits.refused):
            if not name.startswith("max_"):
                log.warning("%s refuses `%s`, so requests go without it", sent["model"], name)
        self.learned.habits |= habits
        self.learned.has_answered = True
        record = {"model": sent["model"], "temperature": sent.get("temperature")}
        record.update({name: sent[name] for name in _RECORDED if name in sent})
        return [replace(reply, sent=record) for reply in replies]
