"""A model behind an OpenAI-compatible server."""

import json
import os
from collections.abc import Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from samesay._errors import RowError, SetupError
from samesay._llm.replies import Completion, Unavailable, Unreachable
from samesay._llm.wire import read_completion, read_error

if TYPE_CHECKING:
    from openai import AsyncOpenAI

_OPENAI = "https://api.openai.com/v1"
_CONNECT_SECONDS = 10
# Local servers take any key, and blanking one such as "x" would garble every reply.
_SHORTEST_SECRET = 8


class Endpoint:
    """`api_key` None means the environment's, and "" means none."""

    def __init__(self, base_url: str | None, api_key: str | None) -> None:
        self._url = (base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI).strip()
        self._key = (os.environ.get("OPENAI_API_KEY", "") if api_key is None else api_key).strip()
        self._client: AsyncOpenAI | None = None
        self.place = _without_secrets(self._url)
        if not (self._key.isascii() and self._key.isprintable()):
            raise SetupError("the API key holds a character that no key has", "bad-key")

    async def complete(self, body: Mapping[str, Any]) -> Completion:
        if self._url == _OPENAI and not self._key:
            raise SetupError(
                "no model to call: set OPENAI_API_KEY, name a server with --base-url, "
                "or run one here with --model hf:NAME",
                "bad-key",
            )
        if self._client is None:
            self._client = _client(self._url, os.getpid())
        import openai

        headers = {"Authorization": f"Bearer {self._key}" if self._key else openai.Omit()}
        try:
            # As bytes both ways: the SDK's models would reject or hide what odd servers send.
            data = await self._client.post(
                "/chat/completions",
                cast_to=bytes,
                content=_encode(body),
                options={"headers": headers},
            )
        except openai.APIStatusError as error:
            reply = error.response
            text = self._hide_key(reply.text)
            raise read_error(reply.status_code, text, reply.headers, self.place) from None
        except openai.APIError as error:
            cause = error.__cause__ or error
            kind = Unreachable if type(cause).__name__.startswith("Connect") else Unavailable
            reason = self._hide_key(str(cause) or type(cause).__name__)
            raise kind(f"no reply from {self.place}: {reason}") from None
        text = data.decode(errors="replace")
        return read_completion(text if '"error"' not in text else self._hide_key(text), self.place)

    def _hide_key(self, text: str) -> str:
        """Servers quote a wrong key in their errors."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _encode(body: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(body, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise RowError(f"`prompt` cannot be sent as JSON: {error}") from None


@lru_cache(maxsize=32)
def _client(url: str, process: int) -> "AsyncOpenAI":
    """One pool of connections for each server. It holds no key: each request brings its own."""
    import openai

    timeout = openai.Timeout(None, connect=_CONNECT_SECONDS)
    return openai.AsyncOpenAI(base_url=url, api_key="unused", max_retries=0, timeout=timeout)


def _without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != -1
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise SetupError("the base URL must look like http://localhost:8000/v1", "bad-option")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
