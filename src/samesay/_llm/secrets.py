"""Finds keys and other credentials in what a server sends back, however it spells them."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from functools import cached_property
from urllib.parse import quote, unquote, unquote_plus, urlsplit

MASK = "[key]"
# Headers that only describe a request, and Azure's one query parameter.
_PUBLIC = re.compile(
    r"accept.*|content-type|user-agent|origin|(.*-)?(referer|title|version|beta|model|provider)",
    re.IGNORECASE,
)
# W3C Trace Context, then the tracers that have headers of their own.
TRACE_HEADERS = ("traceparent", "tracestate", "baggage", "b3", "x-b3-", "x-datadog-",
                 "sentry-trace", "uber-trace-id", "x-amzn-trace-id", "x-cloud-trace-context",
                 "x-correlation-id")  # fmt: skip
_SCHEME = re.compile(r"^(bearer|basic|token|(api-?)?key) +", re.IGNORECASE)
# Escapes of JSON, Python, URLs and HTML. A gateway that quotes an error escapes it once more.
# Each branch opens with a literal, which makes the search fast.
_ESCAPE = re.compile(
    r"\\\\*+(?i:u(?P<four>[0-9a-f]{4})|x(?P<two>[0-9a-f]{2}))?"
    r"|%(?:25)*(?P<byte>[0-9a-fA-F]{2})"
    r"|&(?:amp;)*(?P<entity>(?i:#x?[0-9a-f]{1,6};|[a-z]{2,6};))"
)
# Any run of this many characters is hidden, since a key may be quoted in part.
_PIECE = 16
# Local servers take any key, and blanking one such as "ollama" would garble their messages.
_SHORTEST_KEY = 8
_SHORTEST_PASSWORD = 4


class Secrets:
    """The keys, the login and query of `url`, and the values of `headers`."""

    def __init__(self, *keys: str, url: str = "", headers: Mapping[str, str] | None = None) -> None:
        # A trace may carry an order's number or a user's name, which an answer may well repeat.
        values = (
            value
            for name, value in (headers or {}).items()
            if not (is_public(name) or name.lower().startswith(TRACE_HEADERS))
        )
        given = [*keys, *(_SCHEME.sub("", value) for value in values), *_of_query(url)]
        self._secrets = {each for each in given if len(each) >= _SHORTEST_KEY or _is_mixed(each)}
        self._secrets.update(_of_login(url))

    def hide(self, text: str) -> str:
        return _without(self._spellings, text)

    def hide_in_answer(self, text: str) -> str:
        """Leaves a key such as "anything", which a model may write without having seen it."""
        return _without(self._unguessable_spellings, text)

    @cached_property
    def _spellings(self) -> set[str]:
        return set().union(*map(_spellings_of, self._secrets))

    @cached_property
    def _unguessable_spellings(self) -> set[str]:
        return set().union(*map(_spellings_of, filter(_is_unguessable, self._secrets)))


def is_public(name: str) -> bool:
    return bool(_PUBLIC.fullmatch(name))


def _is_mixed(text: str) -> bool:
    return len(text) >= _SHORTEST_PASSWORD and bool(re.search(r"\d\D|\D\d", text))


def _is_unguessable(text: str) -> bool:
    is_long = len(text) >= _PIECE or (len(text) >= _SHORTEST_KEY and _is_mixed(text))
    return is_long and " " not in text


def _of_query(url: str) -> Iterator[str]:
    for parameter in urlsplit(url).query.split("&"):
        name, equals, value = parameter.partition("=")
        if not is_public(name):
            yield from (unquote(value), unquote_plus(value)) if equals else (unquote(name),)


def _of_login(url: str) -> Iterator[str]:
    parts = urlsplit(url)
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    if user or password:
        yield f"{user}:{password}"
        yield _base64(f"{user}:{password}").rstrip("=")
    if len(password) >= _SHORTEST_PASSWORD:
        yield password
    # A token often stands in the user's place.
    if len(user) >= _SHORTEST_KEY:
        yield user


def _base64(text: str) -> str:
    return b64encode(text.encode(errors="replace")).decode()


def _spellings_of(secret: str) -> set[str]:
    """In lower case, and with escapes undone."""
    spellings = {secret, json.dumps(secret)[1:-1], quote(secret, errors="replace")}
    spellings.add(secret.replace(" ", "+"))
    if len(secret) >= _SHORTEST_KEY:
        # In a longer text, base64 may start its groups of three at any of the first characters.
        spellings.update(_base64(secret[i:][: (len(secret) - i) // 3 * 3]) for i in range(3))
    return {_lower(_ESCAPE.sub(_unescaped, spelling)) for spelling in spellings} - {""}


def _unescaped(escape: re.Match[str]) -> str:
    """Backslashes vanish, since their number depends on how often the text was quoted."""
    code = escape["four"] or escape["two"] or escape["byte"]
    if escape["entity"]:
        return html.unescape(f"&{escape['entity']}").replace("\\", "")
    return chr(int(code, 16)).replace("\\", "") if code else ""


def _lower(text: str) -> str:
    """Of the same length. Only this one letter grows."""
    return text.replace("İ", "i").lower()


def _without(spellings: set[str], text: str) -> str:
    if not spellings:
        return text
    plain = _lower(_ESCAPE.sub(_unescaped, text))
    spans = list(_spans(spellings, plain))
    if spans:
        starts = list(_starts(text))
        spans = [(starts[start], starts[end]) for start, end in spans]
    if len(plain) != len(text):
        # What stands before a key may make its first characters look like an escape.
        spans += _spans(spellings, _lower(text))
    kept: list[str] = []
    position = 0
    for start, end in sorted(spans):
        if start > position or not kept:
            kept += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*kept, text[position:]])


def _pieces(spellings: set[str], text: str) -> Iterator[str]:
    """Those that the text may hold. Each covers a whole block of half its size, which are few."""
    half = _PIECE // 2
    for spelling in spellings:
        blocks = (spelling[i : i + half] for i in range(0, len(spelling) - half + 1, half))
        if len(spelling) <= _PIECE:
            yield spelling
        elif any(block in text for block in blocks):
            yield from (spelling[i : i + _PIECE] for i in range(len(spelling) - _PIECE + 1))


def _spans(spellings: set[str], text: str) -> Iterator[tuple[int, int]]:
    for piece in _pieces(spellings, text):
        start = text.find(piece)
        while start >= 0:
            yield start, start + len(piece)
            start = text.find(piece, start + len(piece))


def _starts(text: str) -> Iterator[int]:
    """Where each character of the unescaped text starts, with any backslashes before it."""
    position = 0
    yield position
    for escape in _ESCAPE.finditer(text):
        yield from range(position + 1, escape.start() + 1)
        position = escape.end()
        yield from [position] * len(_unescaped(escape))
    yield from range(position + 1, len(text) + 1)
