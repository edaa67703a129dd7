"""A server's address and credentials, from the settings and the environment."""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from samesay._errors import SetupError, check_type
from samesay._llm.apis import Api, without_route
from samesay._llm.secrets import Secrets, is_public
from samesay._version import __version__

_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
KEY_HEADERS = {"authorization", "api-key", "x-api-key"}
NOT_A_KEY = "the API key holds a character that no key has"
_FRAMING_HEADERS = {"content-length", "transfer-encoding"}


@dataclass(frozen=True)
class Omitted:
    """What a pickle holds in place of an explicit key, or of the secrets in a URL or a header."""

    has_own_login: bool  # so the environment's key was not being sent
    key_checksum: str  # enough to recognise the key, and too short to recover it


@dataclass(frozen=True)
class Access:
    """`place` is the URL as it may be shown and stored."""

    place: str
    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    secrets: Secrets
    lacks_key: bool  # for the vendor's own server, which always needs one


def resolve(
    api: Api,
    base_url: str | None,
    api_key: str | None,
    headers: Mapping[str, str] | None,
    omitted: Omitted | None = None,
) -> Access:
    """`api_key` None means the environment's, and "" means none."""
    vendor = api.vendor
    usual_url = without_route((os.environ.get(vendor.url_variable) or vendor.url).strip())
    usual_key = os.environ.get(vendor.key_variable, "").strip()
    url = without_route((base_url or usual_url).strip())
    place = without_secrets(url)
    is_usual = omitted and without_secrets(usual_url) == place
    if is_usual:
        # The environment names this server, so its credentials are for it.
        url = usual_url if re.search("[@?]", usual_url) else url
    elif omitted and omitted.has_own_login and api_key is None:
        # The environment's key may be another provider's.
        api_key = usual_key if _checksum(usual_key) == omitted.key_checksum else ""
    own = _from_environment(api) if api_key is None else {}
    own |= {name.lower(): value.strip() for name, value in (headers or {}).items()}
    if api_key is None:
        api_key = "" if own.keys() & KEY_HEADERS else usual_key
    key = api_key.strip()
    if not is_header_text(key):
        raise SetupError(NOT_A_KEY, "bad-key")
    check_headers(own)
    sent = {"content-type": "application/json", "user-agent": f"samesay/{__version__}"}
    return Access(
        # Replies are stored under it, and those of chat completions were first.
        place if api.name == "chat" else api.url(place),
        api.url(url),
        sent | api.headers(key, url) | own,
        Secrets(key, url=url, headers=own),
        lacks_key=url == vendor.url and not key and not own.keys() & KEY_HEADERS,
    )


def without_credentials(
    base_url: str | None, api_key: str | None, headers: Mapping[str, str] | None
) -> tuple[str | None, dict[str, str] | None, Omitted | None]:
    """The URL without its login and its query, where some providers take a key, and the headers."""
    url, has_login = base_url, any(name.lower() in KEY_HEADERS for name in headers or ())
    if base_url:
        place, parts = without_secrets(base_url.strip()), urlsplit(base_url.strip())
        query = "&".join(p for p in parts.query.split("&") if is_public(p.partition("=")[0]))
        has_login |= "@" in parts.netloc
        if "@" in parts.netloc or query != parts.query or parts.fragment:
            url = f"{place}?{query}" if query else place
    public = {name: value for name, value in (headers or {}).items() if is_public(name)}
    omitted = Omitted(bool(api_key) or has_login, _checksum(api_key or ""))
    is_whole = not api_key and url == base_url and len(public) == len(headers or ())
    return url, public or None, None if is_whole else omitted


def without_secrets(url: str) -> str:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != -1
    except ValueError:
        usable = False
    if not usable or not url.isprintable():
        raise SetupError("the base URL must look like http://localhost:8000/v1", "bad-option")
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"


def parse_headers(lines: Iterable[str], source: str) -> dict[str, str]:
    """No message quotes a line, since it may be a key."""
    headers = {}
    for line in lines:
        name, _, value = map(str.strip, line.partition(":"))
        if not value or not _HEADER_NAME.fullmatch(name):
            raise SetupError(f"{source} takes 'NAME: VALUE', with both parts", "bad-option")
        headers[name] = value
    return headers


def check_headers(headers: Mapping[str, str]) -> None:
    check_type("headers", headers, Mapping, "a dict")
    for name, value in headers.items():
        if not (isinstance(name, str) and _HEADER_NAME.fullmatch(name)):
            raise SetupError("a header's name must be one word, such as api-key", "bad-option")
        check_type(f"the header {name}", value, str, "text")
        if not is_header_text(value.strip()):
            raise SetupError(f"the header {name} must be printable ASCII", "bad-option")
        if name.lower() in _FRAMING_HEADERS:
            raise SetupError(f"the header {name} cannot be set: samesay does", "bad-option")


def _from_environment(api: Api) -> dict[str, str]:
    named = api.vendor.account_headers.items()
    found = {name: os.environ[key].strip() for name, key in named if os.environ.get(key)}
    variable = api.vendor.headers_variable
    lines = filter(str.strip, os.environ.get(variable, "").splitlines())
    custom = parse_headers(lines, f"each line of {variable}")
    return found | {name.lower(): value for name, value in custom.items()}


def is_header_text(text: str) -> bool:
    return text.isascii() and text.isprintable()


def _checksum(key: str) -> str:
    return hashlib.sha256(key.strip().encode(errors="replace")).hexdigest()[:8]
