"""Reads a server's error, and says what to do next: stop, fail the row, adapt or try again."""

import json
import re
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from samesay._completions.fields import field_at, objects
from samesay._errors import RowError, SetupError
from samesay._llm.replies import Refused, Unavailable

# A pause longer than this is a daily limit, not a burst.
_LONGEST_WAIT = 300
_LONGEST_MESSAGE = 400
_SPENT = re.compile(r"insufficient_quota|credit.balance|spend_limit|billing_hard_limit", re.I)
_BAD_KEY = re.compile(
    r"invalid_api_key|api.key.(not.valid|invalid)|(valid|incorrect) api key", re.I
)
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged", re.I)
_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long", re.I)
_NO_MODEL = re.compile(r"model_not_found|not a valid model", re.I)
_SECONDS = re.compile(r"\d{1,12}(\.\d+)?")


def read_failure(
    status: int, text: str, headers: Mapping[str, str], place: str, hide: Callable[[str], str]
) -> Exception:
    error = error_object(parse_json(text))
    said = _said(error, text)
    # OpenRouter only says that its provider failed, and quotes that one's error beside it.
    if raw := field_at(error, "metadata", "raw"):
        error = error_object(parse_json(raw) if isinstance(raw, str) else raw)
        said = f"{said}: {_said(error, str(raw))}"
    # Before it is shortened, which could leave half of a key.
    said = brief(said, hide)
    clues = f"{field_at(error, 'type')} {field_at(error, 'code')} {said}"
    message = f"{place} answered {status}: {said}"
    details = objects(field_at(error, "details"))
    if status == 402 or _SPENT.search(clues) or (status == 429 and _is_daily(details)):
        return SetupError(f"the quota is spent: {message}", "quota")
    if status < 500 and _FILTERED.search(clues):
        return RowError(f"the prompt was filtered: {message}", "llm-refused")
    if status == 403 and "logprobs" in said.lower():
        return Refused(message, "logprobs")
    if status in (401, 403) or _BAD_KEY.search(clues):
        return SetupError(message, "bad-key")
    if status in (404, 405) or _NO_MODEL.search(clues):
        advice = "check the model's name, and the base URL, which usually ends in /v1"
        return SetupError(f"{advice}: {message}", "unknown-model")
    if status != 429 and _TOO_LONG.search(clues):
        return RowError(f"the prompt is too long: {message}", "llm-refused")
    rejected = 400 <= status < 500 and status not in (408, 409, 429)
    # llama.cpp may report too large an `n` as its own failure.
    if rejected or "n_cmpl" in said or (status == 200 and re.search("invalid_(req|prompt)", clues)):
        param = field_at(error, "param")
        return Refused(message, param if isinstance(param, str) else None)
    wait = _retry_after(headers) or _retry_delay(details)
    if wait and wait > _LONGEST_WAIT:
        return SetupError(f"the server asks for a pause of {wait:,.0f} s: {message}", "quota")
    return Unavailable(message, wait or None)


def error_object(body: Any) -> Any:
    first = body[0] if isinstance(body, list) and body else body
    return field_at(first, "error") or field_at(first, "detail") or first


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def brief(text: str, hide: Callable[[str], str]) -> str:
    # No key is so long that it starts in what is shown and ends past this.
    line = hide(" ".join(text.split(maxsplit=_LONGEST_MESSAGE))[:100_000])
    return line if len(line) <= _LONGEST_MESSAGE else f"{line[:_LONGEST_MESSAGE]}…"


def _said(error: Any, text: str) -> str:
    return str(field_at(error, "message") or error or text or "no reason given")


def _is_daily(details: list[dict[str, Any]]) -> bool:
    """Gemini asks for a pause of seconds even then."""
    violations = (each for detail in details for each in objects(detail.get("violations")))
    return any("PerDay" in str(violation.get("quotaId")) for violation in violations)


def _retry_delay(details: list[dict[str, Any]]) -> float | None:
    """Gemini's. A whole number of seconds has been rounded down."""
    for detail in details:
        if found := _SECONDS.fullmatch(str(detail.get("retryDelay")).removesuffix("s")):
            return float(found[0]) + (not found[1])
    return None


def _retry_after(headers: Mapping[str, str]) -> float | None:
    for name, scale in (("retry-after-ms", 1000), ("retry-after", 1)):
        value = headers.get(name, "").strip()
        if _SECONDS.fullmatch(value):
            return float(value) / scale
    try:
        return max(0.0, parsedate_to_datetime(value).timestamp() - time.time())
    except ValueError:
        return None
