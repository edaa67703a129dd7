"""An assistant message's text and tool calls, whoever wrote it."""

import json
from collections.abc import Sequence
from typing import Any

from samesay._completions.fields import field_at, is_list, plain

CALLS_OPENING = '{"tool_calls": [\n  {"name": '


def message_text(message: object) -> str | None:
    """The answer in an assistant message: its text, then any tool calls. None for anything else."""
    message = assistant_message(message)
    content = content_text(field_at(message, "content"))
    content = content if isinstance(content, str) else None
    texts = [_call_text(call) for call in tool_calls_of(message)]
    if not texts or None in texts:
        return None if texts else content
    calls = ",\n  ".join(filter(None, texts))
    return "\n\n".join(filter(None, [content, f'{{"tool_calls": [\n  {calls}\n]}}']))


def assistant_message(message: Any) -> dict[str, Any] | None:
    """As plain data. The clients of OpenAI and Anthropic, and LangChain, have objects for it."""
    if not isinstance(message, type) and callable(getattr(message, "model_dump", None)):
        message = message.model_dump()
    is_assistant = field_at(message, "role") == "assistant" or field_at(message, "type") == "ai"
    return message if is_assistant else None


def answer_message(content: str | None, tool_calls: Sequence[Any]) -> str | dict[str, Any] | None:
    """What a row holds for an answer: its text, or a message if it calls tools."""
    if not tool_calls:
        return content
    return {"role": "assistant", "content": content, "tool_calls": list(tool_calls)}


def tool_calls_of(message: object) -> list[dict[str, Any]]:
    """The calls that name a tool, as they were sent."""

    def listed(name: str) -> Any:
        return value if is_list(value := field_at(message, name)) else ()

    calls = [*listed("tool_calls"), *listed("invalid_tool_calls")]
    # LangChain gives Anthropic's calls in both places.
    calls = calls or [part for part in listed("content") if field_at(part, "type") == "tool_use"]
    calls = calls or [field_at(message, "function_call")]
    return [call for call in calls if isinstance(field_at(_called(call), "name"), str)]


def _called(call: Any) -> Any:
    return field_at(call, "function") or field_at(call, "custom") or call


def _call_text(call: dict[str, Any]) -> str | None:
    """Without its id, which differs each time. Arguments that are not JSON stay text."""
    called = _called(call)
    given: Any = next(filter(None, map(called.get, ("arguments", "args", "input"))), {})
    try:
        parsed = json.loads(given, strict=False) if isinstance(given, str) else given
        arguments = json.dumps(parsed, ensure_ascii=False, allow_nan=False, default=plain)
    except (TypeError, ValueError, RecursionError):
        if not isinstance(given, str):
            return None
        arguments = json.dumps(given, ensure_ascii=False)
    return f'{{"name": {json.dumps(called["name"], ensure_ascii=False)}, "arguments": {arguments}}}'


def content_text(content: Any) -> Any:
    """Content may come in parts, of which reasoning and images are not the answer."""
    if not isinstance(content, list):
        return content
    texts = (
        part.get("text") if isinstance(part, dict) else part
        for part in content
        if field_at(part, "type") in (None, "text", "input_text", "output_text")
        and not field_at(part, "thought")
    )
    return "".join(text for text in texts if isinstance(text, str))
