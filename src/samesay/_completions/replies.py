"""A reply of any of the four APIs, as choices."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from samesay._completions.answers import Token, is_failed_draw, without_reasoning
from samesay._completions.conversations import chat_call
from samesay._completions.endings import chat_ending
from samesay._completions.fields import either_case, field_at, objects
from samesay._completions.messages import answer_message, content_text, tool_calls_of

Api = Literal["chat", "responses", "anthropic", "gemini"]

_PROMPT_COUNTS = (
    "prompt_tokens", "input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens",
    "prompt_token_count", "tool_use_prompt_token_count",
)  # fmt: skip
_ANSWER_COUNTS = (
    "completion_tokens", "output_tokens", "candidates_token_count", "thoughts_token_count",
)  # fmt: skip
# Vertex's client logs the numbers of its enum.
_GEMINI_ENDINGS = {1: "stop", 2: "length", **dict.fromkeys((3, 4, 6, 7, 8), "safety"), 9: "error"}


@dataclass(frozen=True)
class Choice:
    """One choice of a reply, or of a chunk of a chat stream."""

    content: Any  # the answer or the refusal, as sent: text, unless the provider is at fault
    finish_reason: str | None
    calls_tools: bool
    has_failed: bool
    tokens: Sequence[Token] = ()  # all of them, which may cover reasoning too
    tool_calls: Sequence[Any] = ()
    is_refusal: bool = False

    @property
    def text(self) -> str | None:
        return self.content if isinstance(self.content, str) else None

    @property
    def answer(self) -> Any:
        """As a row holds it. None for a failed draw, such as one that ran out of tokens first."""
        answer = answer_message(self.content, self.tool_calls)
        return None if self.has_failed or is_failed_draw(answer, self.finish_reason) else answer

    @property
    def logprobs(self) -> list[float] | None:
        """Of the answer's own tokens."""
        _, tokens = without_reasoning(self.text, self.finish_reason, self.tokens)
        return [token[1] for token in tokens] or None


def reply_api(body: object) -> Api | None:
    if not isinstance(body, dict):
        return None
    if isinstance(body.get("choices"), list):
        return "chat"
    items = objects(body.get("output"))
    if body.get("object") == "response" or ("status" in body and items and "type" in items[0]):
        return "responses"
    if isinstance(body.get("content"), list) and "stop_reason" in body:
        return "anthropic"
    first = next(iter(objects(body.get("candidates"))), None)
    is_gemini = either_case(first, "finish_reason") or field_at(first, "content", "parts")
    return "gemini" if is_gemini or either_case(body, "prompt_feedback", "block_reason") else None


def is_reply(body: Any) -> bool:
    """The options of a multiple-choice question are called `choices` too."""
    if (api := reply_api(body)) != "chat":
        return api is not None
    first = body["choices"][0] if body["choices"] else None
    return isinstance(first, dict) and bool(first.keys() & {"message", "finish_reason"})


def read_choices(body: Any) -> list[Choice]:
    """Empty if the body is no reply, or holds only an error."""
    api = reply_api(body)
    return _READERS[api](body) if api else []


def usage_of(body: object) -> tuple[int, int]:
    """The tokens of the prompt, and of the reply with its reasoning."""
    usage = field_at(body, "usage") or either_case(body, "usage_metadata")

    def count(names: Sequence[str]) -> int:
        found = [either_case(usage, name) for name in names]
        # Gateways give another API's counts beside those of chat completions.
        return sum(n for n in (found[:1] if found[0] else found) if isinstance(n, int))

    return count(_PROMPT_COUNTS), count(_ANSWER_COUNTS)


def read_choice(choice: Mapping[str, Any]) -> Choice:
    # The older completions API has no message.
    message = message_of(choice) or {"content": choice.get("text")}
    content, finish_reason = content_text(message.get("content")), choice.get("finish_reason")
    return Choice(
        content=content or message.get("refusal") or content,
        finish_reason=finish_reason if isinstance(finish_reason, str) else None,
        calls_tools=bool(message.get("tool_calls") or message.get("function_call")),
        has_failed=bool(choice.get("error")) or chat_ending(finish_reason) == "error",
        tokens=_tokens(field_at(choice, "logprobs", "content") or _older_logprobs(choice)),
        tool_calls=tool_calls_of(message),
        is_refusal=not content and bool(message.get("refusal")),
    )


def choices_of(completion: object) -> list[dict[str, Any]]:
    return objects(field_at(completion, "choices"))


def message_of(choice: Mapping[str, Any]) -> Mapping[str, Any]:
    message = choice.get("delta") or choice.get("message")
    return message if isinstance(message, dict) else {}


def _chat(body: dict[str, Any]) -> list[Choice]:
    return [read_choice(choice) for choice in _in_turn(choices_of(body))]


def _responses(body: dict[str, Any]) -> list[Choice]:
    items = objects(body.get("output"))
    if body.get("error") and not items:
        return []
    messages = [item for item in items if item.get("type") == "message"]
    # Commentary is what a model says of its progress, on the way to the answer.
    messages = [each for each in messages if each.get("phase") != "commentary"] or messages
    parts = [part for message in messages for part in objects(message.get("content"))]
    texts = (content_text(message.get("content")) for message in messages)
    text = "\n\n".join(each for each in texts if each and isinstance(each, str))
    refusal = "".join(part["refusal"] for part in parts if isinstance(part.get("refusal"), str))
    reason = field_at(body, "incomplete_details", "reason") or body.get("status")
    logprobs = [entry for part in parts for entry in objects(part.get("logprobs"))]
    content = text or refusal or ("" if messages else None)
    return [_choice(content, reason, items, logprobs, is_refusal=bool(refusal) and not text)]


def _anthropic(body: dict[str, Any]) -> list[Choice]:
    reason, blocks = body["stop_reason"], body["content"]
    return [_choice(content_text(blocks), reason, blocks, is_refusal=reason == "refusal")]


def _gemini(body: dict[str, Any]) -> list[Choice]:
    choices = []
    for candidate in _in_turn(objects(body.get("candidates"))):
        parts = field_at(candidate, "content", "parts")
        reason = either_case(candidate, "finish_reason")
        reason = _GEMINI_ENDINGS.get(reason) if isinstance(reason, int) else reason
        choices.append(_choice(content_text(parts), reason, parts, _gemini_logprobs(candidate)))
    # There is no candidate if the prompt itself was blocked.
    return choices or [_choice(None, "content_filter", [])]


_READERS: dict[Api, Callable[[dict[str, Any]], list[Choice]]] = {
    "chat": _chat,
    "responses": _responses,
    "anthropic": _anthropic,
    "gemini": _gemini,
}


def _choice(
    content: Any, reason: object, parts: Any, logprobs: Any = (), *, is_refusal: bool = False
) -> Choice:
    calls = [call for part in objects(parts) if (call := chat_call(part))]
    ending = chat_ending(reason)
    return Choice(
        content=(content or None) if calls else content,
        finish_reason="tool_calls" if calls and ending == "stop" else ending,
        calls_tools=bool(calls),
        has_failed=ending == "error",
        tokens=_tokens(logprobs),
        tool_calls=calls,
        is_refusal=is_refusal,
    )


def _in_turn(choices: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return sorted(choices, key=lambda c: c["index"] if isinstance(c.get("index"), int) else 0)


def _older_logprobs(choice: Mapping[str, Any]) -> list[dict[str, Any]]:
    numbers, texts = (field_at(choice, "logprobs", name) for name in ("token_logprobs", "tokens"))
    if not isinstance(numbers, list):
        return []
    texts = texts if isinstance(texts, list) and len(texts) == len(numbers) else [""] * len(numbers)
    pairs = zip(texts, numbers, strict=True)
    return [{"token": text, "logprob": n} for text, n in pairs if n is not None]


def _gemini_logprobs(candidate: dict[str, Any]) -> list[dict[str, Any]]:
    def entry(token: dict[str, Any]) -> dict[str, Any]:
        # Protocol buffers leave out a zero.
        return {**token, "logprob": either_case(token, "log_probability") or 0.0}

    chosen, tops = (
        objects(either_case(candidate, "logprobs_result", name))
        for name in ("chosen_candidates", "top_candidates")
    )
    entries = list(map(entry, chosen))
    for each, top in zip(entries, tops, strict=False):
        each["top_logprobs"] = list(map(entry, objects(top.get("candidates"))))
    return entries


def _tokens(entries: Any) -> list[Token]:
    try:
        return [
            (str(entry.get("token", "")), min(float(entry["logprob"]), 0.0), _rivals(entry))
            for entry in entries
        ]
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        return []


def _rivals(entry: Mapping[str, Any]) -> dict[str, float]:
    tops = entry.get("top_logprobs") or ()
    pairs = ((str(top.get("token", "")), float(top["logprob"])) for top in tops)
    return {token: min(logprob, 0.0) for token, logprob in pairs if math.isfinite(logprob)}
