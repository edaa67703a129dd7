"""Messages as frameworks and tracers log them, in the terms of chat completions."""

from dataclasses import replace
from typing import Any

from samesay._completions import (
    Choice,
    chat_messages,
    content_text,
    field_at,
    read_choice,
    read_choices,
)
from samesay._completions.endings import chat_ending
from samesay._completions.fields import as_text, first_of, objects
from samesay._files.cells import structured
from samesay._files.layouts.exchanges import Values, decoded

_SPEAKERS = {
    "user": "user human prompter",
    "assistant": "assistant ai gpt model bot chatbot chatgpt bing bard",
    "system": "system",
    "developer": "developer",
    "tool": "tool function observation ipython function_response functionexecutionresult",
    "function_call": "function_call",
}
_ROLES = {name: role for role, names in _SPEAKERS.items() for name in names.split()}
_CALLS = ("tool_call", "tool-call")
_RESULTS = ("tool_call_response", "tool-result", "tool-return")
_ENDINGS = ("finish_reason", "finishReason", "stop_reason", "stopReason")


def logged_messages(value: Any) -> list[Values] | None:
    """Each has only the keys that a server takes. None if the value is no conversation."""
    turns = value if isinstance(value, list) else [value]
    if len(turns) == 1 and isinstance(turns[0], list):
        turns = turns[0]  # LangChain logs a batch of one.
    if not turns or not all(isinstance(turn, dict) for turn in turns):
        return None
    plain = [_turn(turn) for turn in turns if not offered_tool(turn)]
    messages = chat_messages(plain)
    return _with_call_ids(messages) if messages else None


def offered_tool(turn: Any) -> Values | None:
    """Langfuse logs the tools of a LangChain call as messages."""
    content = field_at(turn, "content") if field_at(turn, "role") == "tool" else None
    is_tool = field_at(content, "function", "name") or field_at(content, "input_schema")
    return content if is_tool and "tool_call_id" not in turn else None


def logged_choices(value: Any) -> list[Choice]:
    """The answers in a provider's reply, or in whatever part of one was logged."""
    if choices := read_choices(value):
        return choices
    if isinstance(generations := field_at(value, "generations"), list) and generations:
        value = generations[0] if isinstance(generations[0], list) else generations
        return [_choice(each.get("message") or each.get("text"), each) for each in objects(value)]
    turns = field_at(value, "messages") or value
    turns = turns if isinstance(turns, list) else [turns]
    if turns and all(_call(turn) or _part_type(turn) for turn in turns):
        turns = [{"role": "assistant", "content": turns}]
    messages = logged_messages(turns) or []
    said = [message for message in messages if message["role"] == "assistant"]
    if not said:
        return []
    if len(said) < len(messages):
        # An agent logs every step, or the whole conversation.
        return [_choice(said[-1], turns[-1])]
    spoke = [bool(message["content"]) for message in said]
    if len(said) == len(turns) and (all(spoke) or all(map(_ending, turns))):
        return list(map(_choice, said, turns))
    texts = (content_text(message["content"]) for message in said)
    calls = [call for message in said for call in message.get("tool_calls", ())]
    whole = {"role": "assistant", "content": "\n\n".join(filter(None, texts)), "tool_calls": calls}
    return [_choice(whole, turns[-1])]


def text_choice(answer: Any, ending: Any = None) -> Choice:
    """An answer that is no message is text, or the JSON that the model was asked for."""
    is_text = answer is None or isinstance(answer, str)
    return ended(read_choice({"text": answer if is_text else as_text(answer)}), ending)


def ended(choice: Choice, ending: Any) -> Choice:
    if choice.finish_reason or not (reason := chat_ending(ending)):
        return choice
    return replace(choice, finish_reason=reason, has_failed=reason == "error")


def _choice(message: Any, logged: Values) -> Choice:
    if not isinstance(message, dict):
        return text_choice(message, _ending(logged))
    plain = (logged_messages(message) or [{}])[-1]
    choice = read_choice({"message": plain, "logprobs": logged.get("logprobs")})
    return ended(choice, _ending(logged) or _ending(message))


def _ending(turn: Values) -> Any:
    inner = _unwrapped(turn)
    places = (turn, inner, inner.get("response_metadata"), turn.get("generation_info"))
    return next(filter(None, (first_of(place, *_ENDINGS) for place in places)), None)


def _unwrapped(turn: Values) -> Values:
    """The message inside a choice, a candidate or a serialised object."""
    if "lc" in turn and isinstance(turn.get("kwargs"), dict):
        name = turn["id"][-1] if isinstance(turn.get("id"), list) and turn["id"] else None
        return {"type": name, **turn["kwargs"]}
    for name in ("message", "data", "content"):
        inner = turn.get(name)
        is_message = isinstance(inner, dict) and inner.keys() & {"role", "content", "parts"}
        if is_message and "role" not in turn:
            role = "assistant" if name == "message" else turn.get("type")
            return {"role": role, **turn[name]}
    return turn


def _role(turn: Values) -> str | None:
    """As in "AIMessageChunk" and "MessageRole.USER". An unknown `role` is passed on as it is."""
    for name in ("role", "from", "type", "speaker"):
        word = str(turn.get(name)).strip().lower().rpartition(".")[2]
        if role := _ROLES.get(word.removesuffix("chunk").removesuffix("message")):
            return role
    given = turn.get("role")
    return given if given and isinstance(given, str) else None


def _turn(logged: Values) -> Values:
    """One that has no role is left to `chat_messages`, which knows the Responses API's items."""
    turn = _unwrapped(logged)
    if turn.get("type") == "function_call" or (role := _role(turn)) is None:
        return turn
    content = first_of(turn, "content", "parts", "contents", "blocks", "value", "text", "refusal")
    if role == "function_call":
        role, content, turn = "assistant", None, {"tool_calls": [structured(content)]}
    extra = turn.get("additional_kwargs")
    name = first_of(turn, "tool_call_id", "toolCallId") or field_at(extra, "tool_call_id")
    listed = content if isinstance(content, list) else [] if content is None else [content]
    parts = [_part(each) for each in listed]
    if role == "tool" and not any(field_at(part, "type") == "tool_result" for part in parts):
        is_parts = isinstance(content, list) and all(map(_part_type, parts))
        result = parts if is_parts else first_of(turn, "error") if content is None else content
        has_own = any(first_of(part, "function_response", "functionResponse") for part in parts)
        parts = parts if has_own else [{"type": "tool_result", "id": name, "content": result}]
    elif isinstance(content, dict) and not _part_type(content):
        parts = [as_text(content)]
    calls = first_of(turn, "tool_calls", "toolCalls") or field_at(extra, "tool_calls")
    calls = structured(calls or [turn.get("function_call")])
    # LangChain gives Anthropic's calls in both places.
    if not any(field_at(part, "type") == "tool_use" for part in parts):
        parts += filter(None, (_call(call, is_listed=True) for call in objects(calls)))
    return {"role": role, "parts": parts or [""]}


def _part_type(part: Any) -> bool:
    """Whether it is a part of a message's content, and not JSON that the model wrote."""
    kind = field_at(part, "type")
    is_text = kind in ("text", "output_text") and part.keys() & {"text", "content"}
    return bool(is_text) or kind in ("thinking", "redacted_thinking", "tool_use")


def _part(given: Any) -> Any:
    part = field_at(given, "message_content") or given
    if not isinstance(part, dict):
        return as_text(part)
    kind = first_of(part, "type", "block_type")
    if call := _call(part):
        return call
    if result := part if kind in _RESULTS else part.get("toolResult"):
        value = first_of(result, "response", "result", "output", "content")
        if field_at(value, "type") in ("text", "json") and "value" in value:
            value = value["value"]
        name = first_of(result, "id", "toolCallId", "toolUseId", "tool_call_id")
        return {"type": "tool_result", "id": name, "content": value}
    if kind == "text":
        return as_text(first_of(part, "text", "content") or "")
    url = field_at(part, "image", "image", "url") or first_of(part, "image", "uri")
    if "image" in (kind, part.get("modality")) and isinstance(url, str):
        return {"type": "image_url", "image_url": {"url": url}}
    return {"type": "reasoning"} if "reasoningContent" in part else part


def _call(given: Any, *, is_listed: bool = False) -> Values | None:
    """A tool call, as a part. Outside a list of calls, it must say that it is one."""
    wrapped = first_of(given, "tool_call", "toolUse")
    call = wrapped or given
    if not isinstance(call, dict) or call.get("type") in _RESULTS:
        return None
    function = call["function"] if isinstance(call.get("function"), dict) else call
    is_marked = call.get("type") in _CALLS or "toolCallId" in call
    is_marked = is_marked or (function is not call and "arguments" in function)
    name = first_of(function, "name", "toolName", "function")
    if not (is_listed or wrapped or is_marked) or not isinstance(name, str):
        return None
    return {
        "type": "tool_use",
        "id": first_of(call, "id", "toolCallId", "toolUseId"),
        "name": name,
        "input": decoded(first_of(function, "arguments", "args", "input")),
    }


def _with_call_ids(messages: list[Values]) -> list[Values]:
    """Servers refuse a result that names no call, and many logs name none."""
    waiting: list[str] = []
    for message in messages:
        waiting += [call["id"] for call in message.get("tool_calls", ())]
        if message["role"] == "tool":
            message["tool_call_id"] = message.get("tool_call_id") or next(iter(waiting), "")
            if message["tool_call_id"] in waiting:
                waiting.remove(message["tool_call_id"])
    return messages
