"""One POST over HTTP, with a bound on the reply, and no credential shown to anyone else.

Plain HTTP, because the openai package takes a second to import.
"""

import logging
import os
from collections.abc import Mapping
from contextlib import aclosing
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from samesay._errors import RowError, SetupError
from samesay._llm.replies import Unavailable, Unreachable
from samesay._llm.secrets import is_public

if TYPE_CHECKING:
    from httpx2 import AsyncClient, Request, Response

_CONNECT_SECONDS = 10
_MOST_REDIRECTS = 20

# httpx2 logs each URL whole.
_url_is_secret = ContextVar("url_is_secret", default=False)
logging.getLogger("httpx2").addFilter(lambda _: not _url_is_secret.get())


@dataclass(frozen=True)
class HttpReply:
    status: int
    headers: Mapping[str, str]
    text: str


async def post(url: str, headers: Mapping[str, str], body: bytes, max_bytes: int) -> HttpReply:
    """The message of an `Unavailable` is the bare reason, and may quote a credential."""
    import httpx2
    from socksio import SOCKSError

    parts = urlsplit(url)
    client = shared_client(url)
    token = _url_is_secret.set("@" in parts.netloc or bool(parts.query))
    try:
        request = client.build_request("POST", url, content=body, headers=headers)
        for _ in range(_MOST_REDIRECTS):
            async with aclosing(await client.send(request, stream=True)) as reply:
                if reply.next_request is None:
                    return HttpReply(
                        reply.status_code, reply.headers, await _read(reply, max_bytes)
                    )
            request = _redirected(request, reply.next_request, headers)
        raise Unavailable("too many redirects")
    except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.InvalidURL) as error:
        raise Unreachable(str(error) or type(error).__name__) from None
    except (httpx2.ProxyError, SOCKSError) as error:
        raise Unreachable(f"the proxy that the environment names failed: {error}") from None
    except httpx2.HTTPError as error:
        raise Unavailable(str(error) or type(error).__name__) from None
    finally:
        _url_is_secret.reset(token)


async def _read(reply: "Response", max_bytes: int) -> str:
    data = bytearray()
    async for chunk in reply.aiter_bytes():
        data += chunk
        if len(data) > max_bytes:
            raise RowError(
                f"the server's reply is past the limit of {max_bytes:,} bytes: raise it with "
                "--limit bytes=N (max_bytes= in Python)",
                "limit",
            )
    return data.decode(errors="replace")


def _redirected(earlier: "Request", later: "Request", headers: Mapping[str, str]) -> "Request":
    """httpx2 withholds only `Authorization` from another server."""
    old, new = earlier.url, later.url
    is_upgrade = (old.scheme, new.scheme, old.port, new.port) == ("http", "https", None, None)
    if new.origin != old.origin and not (is_upgrade and new.host == old.host):
        for name in headers:
            if not is_public(name):
                later.headers.pop(name, None)
    return later


def new_client(base_url: str = "") -> "AsyncClient":
    """An HTTP client that keeps no key or cookie, since the callers of a proxy share it."""
    return _client(urlsplit(base_url).hostname)


def shared_client(url: str) -> "AsyncClient":
    return _shared_client(os.getpid(), urlsplit(url).hostname)


@lru_cache(maxsize=64)
def _shared_client(process: int, host: str | None) -> "AsyncClient":
    return _client(host)


def _client(host: str | None) -> "AsyncClient":
    from http.cookiejar import CookieJar, DefaultCookiePolicy
    from urllib.request import proxy_bypass

    import httpx2

    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=256)
    # Given a transport, httpx2 does not read the proxies, which may be of a kind that it lacks.
    is_direct = host and proxy_bypass(host)
    try:
        return httpx2.AsyncClient(
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
            limits=limits,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            transport=httpx2.AsyncHTTPTransport(limits=limits) if is_direct else None,
        )
    except (ValueError, httpx2.InvalidURL):
        # The cause is left out, since it quotes the proxy's login.
        raise SetupError(
            "ALL_PROXY, HTTP_PROXY, HTTPS_PROXY or NO_PROXY cannot be read: a proxy's URL must "
            f"start with http://, https:// or socks5://. To use none, add {host} to NO_PROXY",
            "bad-option",
        ) from None
