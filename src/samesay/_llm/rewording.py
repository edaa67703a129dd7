"""Puts the body of a chat completion into the words of the Responses API and of Messages.

Whatever is not in the form of chat completions is taken to be in the API's own, and left alone.
"""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from samesay._completions import content_text, field_at
from samesay._completions.fields import objects
from samesay._completions.requests import chat_tools
from samesay._errors import RowError

Body = dict[str, Any]

LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_NO_PARAMETERS = {"type": "object", "properties": {}}
_DATA_URL = re.compile(r"data:([^;,]+)[^,]*;base64,(.*)", re.DOTALL)


def chat_prompt(messages: list[Body], tools: list[Any]) -> Body:
    return {"messages": messages, **_listed("tools", list(map(_as_chat, tools)))}


def responses_prompt(messages: list[Body], tools: list[Any]) -> Body:
    items = [item for message in messages for item in _items(message)]
    return {"input": items, **_listed("tools", list(map(_responses_tool, tools)))}


def messages_prompt(messages: list[Body], tools: list[Any]) -> Body:
    system: list[Any] = []
    turns: list[Body] = []
    for message in messages:
        role = "assistant" if message["role"] == "assistant" else "user"
        if message["role"] in ("system", "developer"):
            system += _blocks(message)
        elif turns and turns[-1]["role"] == role:
            # The results of parallel calls must stand in one turn.
            turns[-1]["content"] += _blocks(message)
        elif blocks := _blocks(message):
            turns.append({"role": role, "content": blocks})
    offered = list(map(_messages_tool, tools))
    return {"messages": turns, **_listed("system", system), **_listed("tools", offered)}


def responses_settings(settings: Body) -> Body:
    sent = _with_limit(settings, "max_output_tokens")
    if sent.pop("logprobs", None):
        sent["include"] = [*sent.get("include", ()), "message.output_text.logprobs"]
    if form := sent.pop("response_format", None):
        flat = {"type": field_at(form, "type"), **(field_at(form, "json_schema") or {})}
        sent["text"] = {"format": flat, **sent.get("text", {})}
    if name := field_at(sent, "tool_choice", "function", "name"):
        sent["tool_choice"] = {"type": "function", "name": name}
    # Unlike the others, this API stores by default.
    return {**sent, "store": False}


def messages_settings(settings: Body) -> Body:
    sent = _with_limit(settings, "max_tokens")
    if stop := sent.pop("stop", None):
        sent["stop_sequences"] = [stop] if isinstance(stop, str) else stop
    if name := field_at(sent, "tool_choice", "function", "name"):
        sent["tool_choice"] = {"type": "tool", "name": name}
    elif isinstance(choice := sent.get("tool_choice"), str):
        sent["tool_choice"] = {"type": "any" if choice == "required" else choice}
    if schema := field_at(sent.pop("response_format", None), "json_schema", "schema"):
        form = {"type": "json_schema", "schema": schema}
        sent["output_config"] = {"format": form, **sent.get("output_config", {})}
    return sent


def messages_unsent(body: Mapping[str, Any]) -> frozenset[str]:
    """It has no form for JSON without a schema."""
    form = body.get("response_format")
    is_bare = field_at(form, "type") != "text" and not field_at(form, "json_schema", "schema")
    return frozenset({"response_format"} if form and is_bare else ())


def _with_limit(settings: Body, name: str) -> Body:
    return {name if key in LIMIT_NAMES else key: value for key, value in settings.items()}


def _listed(name: str, values: list[Any]) -> Body:
    return {name: values} if values else {}


def _as_chat(tool: Any) -> Any:
    is_function = field_at(tool, "input_schema") or field_at(tool, "type") == "function"
    return next(iter(chat_tools([tool])), tool) if is_function else tool


def _function(tool: Any) -> Body | None:
    function = field_at(_as_chat(tool), "function")
    return function if isinstance(function, dict) else None


def _responses_tool(tool: Any) -> Any:
    is_own = field_at(tool, "type") == "function" and "name" in tool
    if is_own or (function := _function(tool)) is None:
        return tool
    # Here a function is strict unless it says otherwise.
    return {"type": "function", "parameters": _NO_PARAMETERS, "strict": False, **function}


def _messages_tool(tool: Any) -> Any:
    if field_at(tool, "input_schema") or (function := _function(tool)) is None:
        return tool
    named = {name: function[name] for name in ("name", "description") if function.get(name)}
    return {**named, "input_schema": function.get("parameters") or _NO_PARAMETERS}


def _items(message: Body) -> Iterator[Body]:
    role, content = message["role"], message.get("content")
    if role == "assistant":
        content = content_text(content) or message.get("refusal")
    elif isinstance(content, list):
        content = _parts(content, _input_part)
    if role == "tool":
        call_id = message.get("tool_call_id")
        yield {"type": "function_call_output", "call_id": call_id, "output": content or ""}
    elif content:
        yield {"role": role, "content": content}
    for call_id, name, arguments in _calls(message):
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, default=str)
        yield {"type": "function_call", "call_id": call_id, "name": name, "arguments": text}


def _input_part(part: Body) -> Body:
    if part.get("type") == "text":
        return {"type": "input_text", "text": part.get("text")}
    if part.get("type") == "image_url":
        detail = field_at(part, "image_url", "detail") or "auto"
        return {"type": "input_image", "image_url": _image_url(part), "detail": detail}
    return {"type": "input_file", **part["file"]} if isinstance(part.get("file"), dict) else part


def _blocks(message: Body) -> list[Any]:
    content = message.get("content") or message.get("refusal") or []
    parts = _parts(content if isinstance(content, list) else [content], _block)
    blocks = [part for part in parts if field_at(part, "text") != ""]
    if message["role"] == "tool":
        call_id = _plain_id(message.get("tool_call_id"))
        return [{"type": "tool_result", "tool_use_id": call_id, **_listed("content", blocks)}]
    return blocks + [
        {"type": "tool_use", "id": _plain_id(call_id), "name": name, "input": _input(name, given)}
        for call_id, name, given in _calls(message)
    ]


def _block(part: Body) -> Body:
    is_image = part.get("type") == "image_url"
    url = _image_url(part) if is_image else field_at(part, "file", "file_data")
    if not isinstance(url, str):
        return part
    source = {"type": "url", "url": url}
    if inline := _DATA_URL.fullmatch(url):
        source = {"type": "base64", "media_type": inline[1], "data": inline[2]}
    return {"type": "image" if is_image else "document", "source": source}


def _parts(content: list[Any], reworded: Callable[[Body], Body]) -> list[Any]:
    parts = ({"type": "text", "text": p} if isinstance(p, str) else p for p in content)
    return [reworded(part) if isinstance(part, dict) else part for part in parts]


def _image_url(part: Body) -> Any:
    return field_at(part, "image_url", "url") or part.get("image_url")


def _calls(message: Mapping[str, Any]) -> Iterator[tuple[Any, Any, Any]]:
    for call in objects(message.get("tool_calls")):
        name, arguments = (field_at(call, "function", key) for key in ("name", "arguments"))
        yield call.get("id"), name, arguments or {}


def _plain_id(call_id: object) -> str:
    """Other providers' ids hold characters that Anthropic refuses."""
    return re.sub(r"[^\w-]", "_", str(call_id), flags=re.ASCII)


def _input(name: object, arguments: Any) -> Any:
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        raise RowError(
            f"`prompt` holds a call of {name} whose arguments are not JSON, as Messages needs"
        ) from None
