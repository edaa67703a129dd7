"""Reads what chat servers send: completions, and their many shapes of error."""

import json
import math
import re
import time
from collections.abc import Callable, Mapping
from email.utils import parsedate_to_datetime
from typing import Any

from samesay._completions import Choice, choices_of, field_at, message_of, read_choice
from samesay._errors import RowError, SetupError
from samesay._llm.replies import Completion, Refused, Reply, Token, Unavailable, make_reply

# A pause longer than this is a daily limit, not a burst.
_LONGEST_WAIT = 300
_SPENT = re.compile(r"insufficient_quota|credit.balance|spend_limit|billing_hard_limit", re.I)
_BAD_KEY = re.compile(
    r"invalid_api_key|api.key.(not.valid|invalid)|(valid|incorrect) api key", re.I
)
_FILTERED = re.compile(r"content.(filter|policy|management)|moderation|flagged", re.I)
_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long", re.I)
_NO_MODEL = re.compile(r"model_not_found|not a valid model", re.I)


def read_completion(text: str, place: str, hide_key: Callable[[str], str]) -> Completion:
    body = _json(text)
    choices = [(sent, read_choice(sent)) for sent in choices_of(body)]
    good = [choice for sent, choice in choices if message_of(sent) and not choice.has_failed]
    if not good:
        failed = next((sent for sent, choice in choices if choice.has_failed), body)
        if _error_object(failed) is not failed:
            # An error inside a 200 carries its real status as its code, if at all.
            status = field_at(_error_object(failed), "code")
            raise read_error(
                status if isinstance(status, int) else 200, hide_key(json.dumps(failed)), {}, place
            )
        raise Unavailable(f"{place} sent no completion: {_brief(hide_key(text))}")
    used = [field_at(body, "usage", name) for name in ("prompt_tokens", "completion_tokens")]
    return Completion([_reply(c) for c in good], *(n if isinstance(n, int) else 0 for n in used))


def read_error(status: int, text: str, headers: Mapping[str, str], place: str) -> Exception:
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


def _reply(choice: Choice) -> Reply:
    return make_reply(choice.text, choice.finish_reason, _tokens(choice.tokens))


def _tokens(entries: Any) -> list[Token] | None:
    try:
        return [
            (str(entry["token"]), min(float(entry["logprob"]), 0.0), _rivals(entry))
            for entry in entries
        ]
    except (KeyError, TypeError, ValueError):
        return None


def _rivals(entry: Mapping[str, Any]) -> dict[str, float]:
    pairs = ((str(top["token"]), float(top["logprob"])) for top in entry.get("top_logprobs") or ())
    return {token: min(logprob, 0.0) for token, logprob in pairs if math.isfinite(logprob)}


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
