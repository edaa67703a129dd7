"""Gets a numbered series of replies to one prompt, from the store or the model."""

import asyncio
import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from pathlib import Path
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
    `row_parameters` are those that the row itself brings, such as its stops.
    """

    llm: LLM
    messages: Messages
    parameters: Mapping[str, Any]
    row: str = ""
    row_parameters: Mapping[str, Any] = field(default_factory=dict)
    replies: dict[int, Reply] = field(default_factory=dict)
    error: RowError | None = None

    def __post_init__(self) -> None:
        self._body = self._body_with(self.row_parameters)
        self._earlier = self.llm._channel.fatal
        self._key = self._key_of(self._body)

    def _key_of(self, body: Mapping[str, Any]) -> bytes:
        return digest(self.llm._channel.backend.place, body, self.row)

    def _body_with(self, row_parameters: Mapping[str, Any]) -> dict[str, Any]:
        llm = self.llm
        body = {
            "top_p": llm.top_p,
            "max_tokens": llm.max_tokens,
            "seed": llm.seed,
            "logprobs": llm.logprobs or None,
            **self.parameters,
            **row_parameters,
            **(llm.extra_body or {}),
            "model": llm.name,
            "messages": [dict(message) for message in self.messages],
        }
        return {name: value for name, value in body.items() if value is not None}

    async def fill(self, numbers: Sequence[int]) -> None:
        """Get these replies. A failure leaves some out, and is kept in `error`."""
        if missing := await self.recall(numbers):
            store = self.llm._replies
            async with turn_to_draw(store, self._key) if store else nullcontext():
                await together(map(self._request, self.batches(await self.recall(missing))))

    async def recall(self, numbers: Sequence[int]) -> list[int]:
        """Take what the store has of these replies, and return the numbers that it lacks."""
        found = await self._stored(self._key, numbers)
        if self.row_parameters and (missing := [n for n in numbers if n not in found]):
            found |= await self._drawn_plainly(missing)
        self.replies.update(found)
        self.llm._channel.count(stored_replies=len(found))
        return [number for number in numbers if number not in found]

    async def _stored(self, key: bytes, numbers: Sequence[int]) -> dict[int, Reply]:
        store = self.llm._replies
        stored = await on_disk(store.get, key) if store else {}
        return {number: Reply.from_stored(stored[number]) for number in numbers if number in stored}

    async def _drawn_plainly(self, numbers: Sequence[int]) -> dict[int, Reply]:
        """Release 0.1.0 sent none of a row's parameters. Only stops can be applied afterwards."""
        plain, store = self._body_with({}), self.llm._replies
        added = {name for name, value in self._body.items() if value != plain.get(name)}
        if not (store and added and (found := await self._stored(self._key_of(plain), numbers))):
            return {}
        if others := added - {"stop"}:
            _warn_of_unused(store.path, *sorted(others))
            return {}
        return {number: reply.until(self._body["stop"]) for number, reply in found.items()}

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


@cache
def _warn_of_unused(store: Path, *names: str) -> None:
    logging.getLogger("samesay").warning(
        f"{store} holds replies that were drawn without their rows' "
        f"{' and '.join(f'`{name}`' for name in names)}, so new ones are paid for. To use the "
        f"stored ones, pass --extra-body '{json.dumps(dict.fromkeys(names))}'"
    )


def _runs(numbers: Sequence[int]) -> Iterable[range]:
    """The stretches of consecutive numbers."""
    for _, group in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in group]
        yield range(run[0], run[-1] + 1)
