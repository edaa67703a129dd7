"""A model behind an OpenAI-compatible server."""

import json
import os
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from samesay._errors import RowError, SetupError
from samesay._llm.replies import Completion, Unavailable, Unreachable
from samesay._llm.wire import read_completion, read_error
from samesay._version import __version__

if TYPE_CHECKING:
    from httpx2 import AsyncClient

_OPENAI = "https://api.openai.com/v1"
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_CONNECT_SECONDS = 10
# Local servers take any key, and blanking one such as "x" would garble the message.
_SHORTEST_SECRET = 8


class Endpoint:
    """`api_key` None means the environment's, and "" means none. `headers` go with each request."""

    def __init__(
        self, base_url: str | None, api_key: str | None, headers: Mapping[str, str] | None = None
    ) -> None:
        self._url = (base_url or os.environ.get("OPENAI_BASE_URL") or _OPENAI).strip()
        self._key = (os.environ.get("OPENAI_API_KEY", "") if api_key is None else api_key).strip()
        self.place = _without_secrets(self._url)
        self._headers = {"Content-Type": "application/json", "User-Agent": f"samesay/{__version__}"}
        self._headers.update(headers or {})
        if self._key:
            self._headers["Authorization"] = f"Bearer {self._key}"
        for header, variable in _ACCOUNT_HEADERS.items():
            if api_key is None and os.environ.get(variable):
                self._headers[header] = os.environ[variable].strip()
        if not all(value.isascii() and value.isprintable() for value in self._headers.values()):
            raise SetupError("the API key holds a character that no key has", "bad-key")

    async def complete(self, body: Mapping[str, Any]) -> Completion:
        if self._url == _OPENAI and not self._key:
            raise SetupError(
                "no model to call: set OPENAI_API_KEY, name a server with --base-url, "
                "or run one here with --model hf:NAME",
                "bad-key",
            )
        import httpx2

        parts = urlsplit(self._url)
        url = parts._replace(path=f"{parts.path.rstrip('/')}/chat/completions").geturl()
        try:
            reply = await _client(os.getpid()).post(
                url, content=_encode(body), headers=self._headers
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            unreached = httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.InvalidURL
            reason = self.hide_key(str(error) or type(error).__name__)
            kind = Unreachable if isinstance(error, unreached) else Unavailable
            raise kind(f"no reply from {self.place}: {reason}") from None
        text = reply.content.decode(errors="replace")
        if not reply.is_success:
            raise read_error(reply.status_code, self.hide_key(text), reply.headers, self.place)
        return read_completion(text, self.place, self.hide_key)

    def hide_key(self, text: str) -> str:
        """Servers quote a wrong key in their errors."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _encode(body: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(body, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise RowError(f"`prompt` cannot be sent as JSON: {error}") from None


@cache
def _client(process: int) -> "AsyncClient":
    """One pool for all models. It keeps no key or cookie, since callers of a proxy share it.

    Plain HTTP, because the openai package takes a second to import and is needed for one POST.
    """
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx2

    return httpx2.AsyncClient(
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
        follow_redirects=True,
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=256),
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
    )


def _without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != -1
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise SetupError("the base URL must look like http://localhost:8000/v1", "bad-option")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
