"""A request that the service has accepted, and its errors in the shape that OpenAI clients read."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.responses import JSONResponse

from samesay._errors import RowError
from samesay._files.strict_json import loads
from samesay._limits import Limits
from samesay._printable import printable

T = TypeVar("T")

# Below this many bytes, handing the work to a thread takes longer than doing it.
_SMALL_BODY = 32_000


class Refusal(Exception):
    """A request that gets no result. `code` is stable; the message is for people."""

    def __init__(
        self, status: int, code: str, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.message = printable(message)
        self.headers = headers

    def body(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "message": self.message}}

    def response(self) -> JSONResponse:
        return JSONResponse(self.body(), self.status, self.headers)


@dataclass(eq=False)
class Job:
    """An accepted request. `deadline` is on the event loop's clock."""

    body: bytearray
    deadline: float
    seconds: float
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)

    @asynccontextmanager
    async def in_time(self, status: int = 504) -> AsyncIterator[None]:
        """Cancels the work inside at the deadline."""
        try:
            async with asyncio.timeout_at(self.deadline):
                yield
        except TimeoutError:
            message = f"the request took longer than the server's --deadline of {self.seconds:g} s"
            raise Refusal(status, "deadline", message) from None

    async def read_json(self, limits: Limits) -> Any:
        """The body, read as strictly as a file's row."""
        try:
            return await self.compute(lambda: loads(bytes(self.body), limits.depth))
        except RowError as error:
            raise Refusal(422, error.code, f"the body cannot be read: {error.message}") from None

    async def compute(self, work: Callable[[], T]) -> T:
        """Do work that grows with the body, off the event loop if the body is large."""
        return work() if len(self.body) < _SMALL_BODY else await asyncio.to_thread(work)
