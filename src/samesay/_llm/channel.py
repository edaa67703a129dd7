"""Sends one model's requests within its limits, and tries again when that can help."""

import asyncio
import logging
import random
import re
import sys
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from samesay._errors import RowError, SetupError
from samesay._llm.replies import Backend, Completion, Refused, Reply, Unavailable, Unreachable
from samesay._llm.rewording import LIMIT_NAMES
from samesay._results import Usage

log = logging.getLogger("samesay")

FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 8.0
_RECORDED = ("top_p", *LIMIT_NAMES, "max_output_tokens", "seed")
# When an error names several, the first of these is dropped: it changes the sampling least.
_OPTIONAL = ("top_logprobs", "logprobs", "seed", "stop", "top_p", "temperature")
_NAMES_N = re.compile(r"(?<![\w\\/])n\b|n_cmpl|candidate", re.IGNORECASE)
_meters: ContextVar[tuple[Usage, ...]] = ContextVar("meters", default=())


@contextmanager
def metered() -> Iterator[Usage]:
    """Counts the requests made inside it, by any model, and none of other tasks or threads."""
    usage = Usage()
    token = _meters.set((*_meters.get(), usage))
    try:
        yield usage
    finally:
        _meters.reset(token)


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


@dataclass(frozen=True)
class Restrictions:
    """What a server does not accept: more choices in a request than this, and these fields."""

    max_choices: int = sys.maxsize
    refused: frozenset[str] = frozenset()

    def __or__(self, other: "Restrictions") -> "Restrictions":
        return Restrictions(min(self.max_choices, other.max_choices), self.refused | other.refused)

    def fit(self, body: Mapping[str, Any], count: int) -> dict[str, Any]:
        """The body to send for up to `count` choices."""
        sent = {name: value for name, value in body.items() if name not in self.refused}
        for name, other in (LIMIT_NAMES, LIMIT_NAMES[::-1]):
            if name in body and name in self.refused and other not in self.refused:
                sent[other] = body[name]
        if "logprobs" not in sent:
            sent.pop("top_logprobs", None)
        # Some servers reject any `n`, even 1.
        if min(count, self.max_choices) > 1:
            sent["n"] = min(count, self.max_choices)
        return sent

    def after(self, refusal: Refused, sent: Mapping[str, Any]) -> "Restrictions | None":
        """The restrictions to try next, or None if no parameter can be to blame."""
        said = str(refusal).partition(" answered ")[2]
        # A token limit changes its name once and is never dropped, since it caps the cost.
        limits = () if self.refused.intersection(LIMIT_NAMES) else LIMIT_NAMES
        suspects = [name for name in (*_OPTIONAL, *limits) if name in sent]
        if refusal.param in suspects:
            return replace(self, refused=self.refused | {str(refusal.param)})
        named = [
            name for name in suspects if re.search(rf"\b{name}(_sequences)?\b", said, re.IGNORECASE)
        ]
        if named and refusal.param != "n":
            return replace(self, refused=self.refused | {named[0]})
        if "n" not in sent:
            return None
        # Not every server says that `n` was the trouble, so one choice is always worth a try.
        stated = map(int, re.findall(r"\b\d{1,5}\b", said)) if _NAMES_N.search(said) else ()
        return replace(self, max_choices=max((n for n in stated if 0 < n < sent["n"]), default=1))


@dataclass
class ServerState:
    """What requests have shown of one model on one server."""

    restrictions: Restrictions = Restrictions()
    answered: int = 0
    ignored: frozenset[str] = frozenset()


@dataclass(kw_only=True)
class Channel:
    """One model's request queue. Used on the shared loop only.

    `interval` is the least time between requests. `fatal` is the latest error that no retry cures.
    `defaults` are fields that the API requires, and `lacks` those that it does not have.
    """

    backend: Backend
    server: ServerState
    budget: Budget
    concurrency: int
    timeout: float | None
    retries: int
    interval: float
    defaults: Mapping[str, Any] = field(default_factory=dict)
    lacks: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        self.usage = Usage()
        self._slots = asyncio.Semaphore(self.concurrency)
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
        body = {**self.defaults, **body}
        trial, failures = Restrictions(refused=self.lacks.intersection(body)), 0
        answered = self.server.answered
        while True:
            async with self._slots:
                await self._wait_for_turn(earlier)
                restrictions = self.server.restrictions | trial
                sent = restrictions.fit(body, count)
                try:
                    completion = await self._send(sent)
                except Refused as refusal:
                    # Shared with other requests only after a success: this prompt may be at fault.
                    if (adapted := restrictions.after(refusal, sent)) is None:
                        raise RowError(str(refusal), "llm-refused") from None
                    trial, pause = adapted, 0.0
                except Unavailable as failure:
                    # Under a rate limit, waiting while others are served is no failure.
                    is_queued = failure.wait and failures and self.server.answered > answered
                    failures, answered = failures + (not is_queued), self.server.answered
                    pause = self._pause(failure, failures)
                else:
                    replies = self._accept(completion, restrictions, sent)
                    if "stop" in body and "stop" not in sent:
                        replies = [reply.until(body["stop"]) for reply in replies]
                    # Kept before the slot is freed, so a kill loses only requests in flight.
                    await keep(replies)
                    return len(replies)
            await asyncio.sleep(pause)

    def count(self, **counts: int) -> None:
        for usage in (self.usage, *_meters.get()):
            for name, count in counts.items():
                setattr(usage, name, getattr(usage, name) + count)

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
        self.count(requests=1)
        try:
            async with asyncio.timeout(self.timeout):
                return await self.backend.complete(sent)
        except Exception as error:
            self.count(failed_requests=1)
            if isinstance(error, TimeoutError):
                message = f"no reply from {self.backend.place} in {self.timeout:g} s (--timeout)"
                raise Unavailable(message) from None
            if isinstance(error, SetupError):
                self.fatal = error
            raise

    def _pause(self, failure: Unavailable, failures: int) -> float:
        never_reached = isinstance(failure, Unreachable) and not self.server.answered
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
        backoff = min(_LONGEST_PAUSE, FIRST_PAUSE * 2.0 ** min(failures - 1, 10))
        return backoff * random.uniform(0.75, 1)

    def _accept(
        self, completion: Completion, restrictions: Restrictions, sent: Mapping[str, Any]
    ) -> list[Reply]:
        self.count(
            prompt_tokens=completion.prompt_tokens, completion_tokens=completion.completion_tokens
        )
        replies = completion.replies[: sent.get("n", 1)]
        if len(replies) < sent.get("n", 1):
            restrictions = replace(restrictions, max_choices=len(replies))
        for name in sorted(restrictions.refused - self.server.restrictions.refused):
            if name not in ("stop", *LIMIT_NAMES):
                log.warning("%s refuses `%s`, so requests go without it", sent["model"], name)
        for name in sorted(completion.ignored - self.server.ignored):
            log.warning("%s's server is known to ignore `%s`", sent["model"], name)
        for name in sorted(completion.unsent - self.server.ignored):
            log.warning("%s's API has no such `%s`, so requests go without it", sent["model"], name)
        self.server.restrictions |= restrictions
        self.server.ignored |= completion.ignored | completion.unsent
        self.server.answered += 1
        record = {"model": sent["model"], "temperature": sent.get("temperature")}
        record.update({name: sent[name] for name in _RECORDED if name in sent})
        return [replace(reply, sent=record) for reply in replies]
