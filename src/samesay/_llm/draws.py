"""Gets a numbered series of replies to one prompt, from the store or the model."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from samesay._errors import RowError
from samesay._llm.loop import on_disk, together
from samesay._llm.model import LLM
from samesay._llm.replies import Messages, Reply
from samesay._llm.turns import turn_to_draw
from samesay._store.replies import digest

_SEEDS = 2**31


@dataclass
class Draws:
    """The replies to one request, by number. Used on the shared loop only.

    `row` tells apart the rows that share a prompt, so that each has replies and seeds of its own.
    """

    llm: LLM
    messages: Messages
    parameters: Mapping[str, Any]
    row: str = ""
    replies: dict[int, Reply] = field(default_factory=dict)
    error: RowError | None = None

    def __post_init__(self) -> None:
        llm = self.llm
        body = {
            "top_p": llm.top_p,
            "max_tokens": llm.max_tokens,
            "seed": llm.seed,
            "logprobs": llm.logprobs or None,
            **self.parameters,
            **(llm.extra_body or {}),
            "model": llm.name,
            "messages": [dict(message) for message in self.messages],
        }
        self._body = {name: value for name, value in body.items() if value is not None}
        self._earlier = llm._channel.fatal
        self._key = digest(llm._channel.backend.place, self._body, self.row)

    async def fill(self, numbers: Sequence[int]) -> None:
        """Get these replies. A failure leaves some out, and is kept in `error`."""
        if missing := await self.recall(numbers):
            store = self.llm._replies
            async with turn_to_draw(store, self._key) if store else nullcontext():
                await together(map(self._request, self.batches(await self.recall(missing))))

    async def recall(self, numbers: Sequence[int]) -> list[int]:
        """Take what the store has of these replies, and return the numbers that it lacks."""
        store = self.llm._replies
        stored = await on_disk(store.get, self._key) if store else {}
        found = {
            number: Reply.from_stored(stored[number]) for number in numbers if number in stored
        }
        self.replies.update(found)
        self.llm._channel.count(stored_replies=len(found))
        return [number for number in numbers if number not in found]

    def batches(self, numbers: Sequence[int]) -> list[range]:
        """The numbers for each request: consecutive, and no more than the model gives at once."""
        most = self.llm._channel.server.restrictions.max_choices
        return [run[i : i + most] for run in _runs(numbers) for i in range(0, len(run), most)]

    async def _request(self, numbers: range) -> None:
        async def keep(replies: Sequence[Reply]) -> None:
            numbered = dict(zip(numbers, replies, strict=False))
            if store := self.llm._replies:
                stored = {number: reply.stored for number, reply in numbered.items()}
                # It is paid for, so it is kept even if the run is being cancelled.
                await asyncio.shield(on_disk(store.put, self._key, stored))
            self.replies.update(numbered)

        try:
            got = await self.llm._channel.request(
                self._seeded(numbers[0]), len(numbers), keep, self._earlier
            )
        except RowError as error:
            self.error = self.error or error
            return
        await together(map(self._request, self.batches(numbers[got:])))

    def _seeded(self, first: int) -> Mapping[str, Any]:
        """Servers give choice i the seed plus i, so a request starts at its first number."""
        if "seed" not in self._body:
            return self._body
        offset = int.from_bytes(digest(self.row)[:4]) if self.row else 0
        return {**self._body, "seed": (self._body["seed"] + offset + first) % _SEEDS}


def _runs(numbers: Sequence[int]) -> Iterable[range]:
    """The stretches of consecutive numbers."""
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        yield range(run[0], run[-1] + 1)
