"""The service's own errors, in the shape that OpenAI clients read."""

from collections.abc import Mapping

from starlette.responses import JSONResponse

from samesay._printable import printable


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
