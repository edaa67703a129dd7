"""A request that the service has accepted, and its errors in the shape that its client reads."""

import asyncio
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from starlette.responses import JSONResponse
from starlette.types import Scope

from samesay._errors import RowError
from samesay._files.strict_json import loads
from samesay._limits import Limits
from samesay._printable import printable

T = TypeVar("T")

# Below this many bytes, handing the work to a thread takes longer than doing it.
_SMALL_BODY = 32_000
_ANTHROPIC_ERRORS = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    413: "request_too_large",
    503: "overloaded_error",
    504: "timeout_error",
}


def is_anthropic(scope: Scope) -> bool:
    """Whether the caller speaks Anthropic's API, which shares `/v1/models` with OpenAI's."""
    if scope["path"].startswith("/v1/models"):
        return any(name == b"anthropic-version" for name, _ in scope["headers"])
    return bool(scope["path"].startswith("/v1/messages"))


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

    def anthropic_body(self) -> dict[str, Any]:
        usual = "invalid_request_error" if self.status < 500 else "api_error"
        kind = _ANTHROPIC_ERRORS.get(self.status, usual)
        return {"type": "error", "error": {"type": kind, **self.body()["error"]}}

    def response(self, scope: Scope) -> JSONResponse:
        body = self.anthropic_body() if is_anthropic(scope) else self.body()
        return JSONResponse(body, self.status, self.headers)


def unreadable(error: RowError) -> Refusal:
    return Refusal(422, error.code, f"the body cannot be read: {error.message}")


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
            raise unreadable(error) from None

    async def compute(self, work: Callable[[], T]) -> T:
        """Do work that grows with the body, off the event loop if the body is large."""
        return work() if len(self.body) < _SMALL_BODY else await asyncio.to_thread(work)
