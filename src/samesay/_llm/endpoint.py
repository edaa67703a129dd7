"""A model behind an OpenAI-compatible server: its credentials, its replies and its errors."""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from samesay._completions import choices_of, field_at, message_of, read_choice
from samesay._errors import RowError, SetupError
from samesay._llm.replies import Completion, Refused, Unavailable, Unreachable, make_reply
from samesay._version import __version__

if TYPE_CHECKING:
    from httpx2 import AsyncClient

_OPENAI = "https://api.openai.com/v1"
_ACCOUNT_HEADERS = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}
_CONNECT_SECONDS = 10
# Local servers take any key, and blanking one such as "x" would garble the message.
_SHORTEST_SECRET = 8
# A pause longer than this is a daily limit, not a burst.
_LONGEST_WAIT = 300
_SPENT = re.compile(r"insufficient_quota|credit.balance|spend_limit|billing_hard_limit", re.I)
_BAD_KEY = re.compile(
    r"invalid_api_key|api.key.(not.valid|invalid)|(valid|incorrect) api key", re.I
)
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged", re.I)
_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long", re.I)
_NO_MODEL = re.compile(r"model_not_found|not a valid model", re.I)
_NOT_PICKLED = (
    "This LLM was given its own key or URL credentials, which a pickle leaves out: set "
    "OPENAI_API_KEY and OPENAI_BASE_URL to them in this process"
)


@dataclass(frozen=True)
class OmittedCredentials:
    """What a pickle holds in place of an explicit key, or of the secrets in a base URL."""

    has_own_login: bool  # so OPENAI_API_KEY was not being sent
    key_checksum: str  # enough to recognise the key, and too short to recover it


def without_credentials(
    base_url: str | None, api_key: str | None
) -> tuple[str | None, OmittedCredentials | None]:
    """The URL without its login and its query, where some providers take a key."""
    url, has_login = base_url, False
    if base_url:
        place, parts = _without_secrets(base_url.strip()), urlsplit(base_url.strip())
        # Azure needs this one parameter, and it is known to be no secret.
        query = "&".join(p for p in parts.query.split("&") if p.startswith("api-version="))
        has_login = "@" in parts.netloc
        if has_login or query != parts.query or parts.fragment:
            url = f"{place}?{query}" if query else place
    if not api_key and url == base_url:
        return url, None
    return url, OmittedCredentials(bool(api_key) or has_login, _checksum(api_key or ""))


class Endpoint:
    """`api_key` None means the environment's, and "" means none. `headers` go with each request."""

    def __init__(
        self,
        base_url: str | None,
        api_key: str | None,
        headers: Mapping[str, str] | None = None,
        omitted: OmittedCredentials | None = None,
        *,
        keeps_calls: bool = True,
    ) -> None:
        self._keeps_calls = keeps_calls
        usual_url = (os.environ.get("OPENAI_BASE_URL") or _OPENAI).strip()
        usual_key = os.environ.get("OPENAI_API_KEY", "").strip()
        self._url = (base_url or usual_url).strip()
        self.place, self._omitted = _without_secrets(self._url), omitted
        if omitted and _without_secrets(usual_url) == self.place:
            # The environment names this server, so its credentials are for it.
            self._url = usual_url if re.search("[@?]", usual_url) else self._url
        elif omitted and omitted.has_own_login and api_key is None:
            # The environment's key may be another provider's.
            api_key = usual_key if _checksum(usual_key) == omitted.key_checksum else ""
        self._key = usual_key if api_key is None else api_key.strip()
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
        try:
            return await self._post(body)
        except SetupError as error:
            if self._omitted and error.code in ("bad-key", "unknown-model"):
                raise SetupError(
                    f"{error.message.rstrip('.')}. {_NOT_PICKLED}", error.code
                ) from None
            raise

    async def _post(self, body: Mapping[str, Any]) -> Completion:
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
            reply = await _shared_client(os.getpid()).post(
                url, content=_encode(body), headers=self._headers, follow_redirects=True
            )
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            unreached = httpx2.ConnectError | httpx2.ConnectTimeout | httpx2.InvalidURL
            reason = self.hide_key(str(error) or type(error).__name__)
            kind = Unreachable if isinstance(error, unreached) else Unavailable
            raise kind(f"no reply from {self.place}: {reason}") from None
        text = reply.content.decode(errors="replace")
        if not reply.is_success:
            raise _read_error(reply.status_code, self.hide_key(text), reply.headers, self.place)
        return read_completion(text, self.place, self.hide_key, self._keeps_calls)

    def hide_key(self, text: str) -> str:
        """Servers quote a wrong key in their errors."""
        return text.replace(self._key, "[key]") if len(self._key) >= _SHORTEST_SECRET else text


def _encode(body: Mapping[str, Any]) -> bytes:
    try:
        return json.dumps(body, allow_nan=False).encode()
    except (TypeError, ValueError) as error:
        raise RowError(f"`prompt` cannot be sent as JSON: {error}") from None


def new_client() -> "AsyncClient":
    """An HTTP client that keeps no key or cookie, since the callers of a proxy share it.

    Plain HTTP, because the openai package takes a second to import and is needed for one POST.
    """
    from http.cookiejar import CookieJar, DefaultCookiePolicy

    import httpx2

    return httpx2.AsyncClient(
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=())),
        limits=httpx2.Limits(max_connections=None, max_keepalive_connections=256),
        timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
    )


@cache
def _shared_client(process: int) -> "AsyncClient":
    return new_client()


def _checksum(key: str) -> str:
    return hashlib.sha256(key.strip().encode(errors="replace")).hexdigest()[:8]


def _without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != -1
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise SetupError("the base URL must look like http://localhost:8000/v1", "bad-option")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def read_completion(
    text: str, place: str, hide_key: Callable[[str], str], keeps_calls: bool = True
) -> Completion:
    body = _json(text)
    choices = [(sent, read_choice(sent)) for sent in choices_of(body)]
    good = [choice for sent, choice in choices if message_of(sent) and not choice.has_failed]
    if not good:
        failed = next((sent for sent, choice in choices if choice.has_failed), body)
        if _error_object(failed) is not failed:
            # An error inside a 200 carries its real status as its code, if at all.
            status = field_at(_error_object(failed), "code")
            raise _read_error(
                status if isinstance(status, int) else 200, hide_key(json.dumps(failed)), {}, place
            )
        raise Unavailable(f"{place} sent no completion: {_brief(hide_key(text))}")
    used = [field_at(body, "usage", name) for name in ("prompt_tokens", "completion_tokens")]
    replies = [
        make_reply(c.text, c.finish_reason, c.tokens, c.tool_calls if keeps_calls else ())
        for c in good
    ]
    return Completion(replies, *(n if isinstance(n, int) else 0 for n in used))


def _read_error(status: int, text: str, headers: Mapping[str, str], place: str) -> Exception:
    """The exception that says what to do next: stop, fail the row, adapt or try again."""
    error = _error_object(_json(text))
    said = _brief(str(field_at(error, "message") or error or text or "no reason given"))
    clues = f"{field_at(error, 'type')} {field_at(error, 'code')} {said}"
    message = f"{place} answered {status}: {said}"
    if status == 402 or _SPENT.search(clues):
        return SetupError(f"the quota is spent: {message}", "quota")
    if status < 500 and _FILTERED.search(clues):
        return RowError(f"the prompt was filtered: {message}", "llm-refused")
    if status in (401, 403) or _BAD_KEY.search(clues):
        return SetupError(f"the key was refused (set OPENAI_API_KEY): {message}", "bad-key")
    if status in (404, 405) or _NO_MODEL.search(clues):
        advice = "check the model's name, and the base URL, which usually ends in /v1"
        return SetupError(f"{advice}: {message}", "unknown-model")
    if status != 429 and _TOO_LONG.search(clues):
        return RowError(f"the prompt is too long: {message}", "llm-refused")
    rejected = 400 <= status < 500 and status not in (408, 409, 429)
    # llama.cpp may report too large an `n` as its own failure.
    if rejected or "n_cmpl" in said or (status == 200 and "invalid_request" in clues):
        param = field_at(error, "param")
        return Refused(message, param if isinstance(param, str) else None)
    wait = _retry_after(headers)
    if wait is not None and wait > _LONGEST_WAIT:
        return SetupError(f"the server asks for a pause of {wait:,.0f} s: {message}", "quota")
    return Unavailable(message, wait)


def _error_object(body: Any) -> Any:
    first = body[0] if isinstance(body, list) and body else body
    return field_at(first, "error") or field_at(first, "detail") or first


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", value):
            return float(value) / scale
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= 400 else f"{line[:400]}…"
