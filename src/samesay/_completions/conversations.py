"""The turns of a conversation in any API's form, as chat messages."""

from typing import Any

from samesay._completions.fields import as_text, either_case, field_at

Message = dict[str, Any]

_ROLES = {
    **{role: role for role in ("system", "developer", "user", "assistant", "tool", "function")},
    "model": "assistant",
}
_CHAT_PARTS = ("text", "image_url", "input_audio", "file", "refusal")
_TEXT_PARTS = (None, "text", "input_text", "output_text", "refusal")
_REASONING = ("reasoning", "thinking", "redacted_thinking")
_CALLS = ("tool_use", "function_call", "custom_tool_call")
_RESULTS = ("tool_result", "function_call_output", "custom_tool_call_output")


def chat_messages(turns: object) -> list[Message] | None:
    """None if it is no list of turns. Those that are chat messages already are left untouched."""
    if not isinstance(turns, list) or not all(isinstance(turn, dict) for turn in turns):
        return None
    messages: list[Message] = []
    for turn in turns:
        if (found := _messages(turn)) is None:
            return None
        # The Responses API lists each call by itself, after the text that came with it.
        is_bare_call = turn.get("type") in _CALLS and found and found[-1].get("tool_calls")
        if is_bare_call and messages and messages[-1]["role"] == "assistant":
            calls = [*(messages[-1].get("tool_calls") or ()), *found[-1]["tool_calls"]]
            messages[-1] = {**messages[-1], "tool_calls": calls}
        else:
            messages += found
    return messages


def chat_call(part: Message) -> Message | None:
    """The tool call that a part holds, if any."""
    call = part if part.get("type") in _CALLS else either_case(part, "function_call")
    if not isinstance(name := field_at(call, "name"), str):
        return None
    given: Any = next(filter(None, map(call.get, ("arguments", "args", "input"))), {})
    function = {"name": name, "arguments": as_text(given)}
    return {"id": _call_id(call), "type": "function", "function": function}


def _messages(turn: Message) -> list[Message] | None:
    if "role" not in turn and "parts" not in turn:
        return _of_item(turn)
    role = _ROLES.get(str(turn.get("role") or "user").lower(), turn.get("role"))
    content = turn.get("parts", turn.get("content"))
    parts = content if isinstance(content, list) else [] if content is None else [content]
    is_chat = role == turn.get("role") and not turn.keys() & {"parts", "type"}
    if is_chat and (parts != content or all(field_at(p, "type") in _CHAT_PARTS for p in parts)):
        return [turn]
    return _of_parts(role, parts)


def _of_item(item: Message) -> list[Message] | None:
    """The Responses API lists reasoning, calls and their results beside the messages."""
    kind = item.get("type")
    if kind in (*_CALLS, *_RESULTS):
        return _of_parts("assistant", [item])
    is_providers = kind in _REASONING or str(kind).endswith(("_call", "_reference", "_tools"))
    return [] if is_providers else None


def _of_parts(role: Any, parts: list[Any]) -> list[Message]:
    """Each tool result is a message of its own, before whatever else the turn holds."""
    results, calls, said = [], [], []
    for given in parts:
        part = given if isinstance(given, dict) else {"text": given}
        if call := chat_call(part):
            calls.append(call)
        elif result := _result(part):
            results.append(result)
        elif (shown := _part(part)) and (role != "assistant" or shown.get("type") == "text"):
            said.append(shown)
    content: Any = said or None
    if (
        said
        and all(p.get("type") == "text" for p in said)
        and (role == "assistant" or not said[1:])
    ):
        content = "".join(part["text"] for part in said)
    message = {"role": role, "content": content, **({"tool_calls": calls} if calls else {})}
    return [*results, message] if said or calls else results


def _result(part: Message) -> Message | None:
    result = part if part.get("type") in _RESULTS else either_case(part, "function_response")
    if not isinstance(result, dict):
        return None
    values = (result.get(name) for name in ("content", "output", "response"))
    value = next((each for each in values if each is not None), "")
    if isinstance(value, list) and value and all(field_at(each, "type") for each in value):
        shown = [field_at(_part(each), "text") for each in value]
        value = "\n".join(filter(None, shown)) if any(shown) else value
    return {"role": "tool", "tool_call_id": _call_id(result), "content": as_text(value)}


def _part(part: Message) -> Message | None:
    """A part that chat completions lack is kept as it is, so that a server can refuse it."""
    kind = part.get("type")
    if kind in _REASONING or part.get("thought"):
        return None
    text = next((part[k] for k in ("text", "refusal") if isinstance(part.get(k), str)), None)
    if kind in _TEXT_PARTS and text is not None:
        return {"type": "text", "text": text}
    source = (
        part.get("source") or either_case(part, "inline_data") or either_case(part, "file_data")
    )
    if kind in ("document", "search_result") and (text := _document_text(part)):
        return {"type": "text", "text": text}
    media = str(field_at(source, "media_type") or either_case(source, "mime_type") or kind)
    url = part.get("image_url") or field_at(source, "url") or either_case(source, "file_uri")
    if data := field_at(source, "data"):
        url = f"data:{media};base64,{data}"
    if "image" in media and isinstance(url, str):
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "file", "file": {"filename": "file", "file_data": url}} if data else part


def _document_text(part: Message) -> str:
    source = part.get("source")
    if field_at(source, "type") == "text":
        return str(field_at(source, "data") or "")
    blocks = field_at(source, "content") or part.get("content")
    texts = [field_at(b, "text") for b in blocks] if isinstance(blocks, list) else [blocks]
    return "\n".join(text for text in texts if isinstance(text, str))


def _call_id(call: Message) -> Any:
    """Gemini ties a result to its call by the function's name alone."""
    return next(filter(None, map(call.get, ("call_id", "tool_use_id", "id", "name"))), "")
