"""A request to any of the four APIs, in the terms of chat completions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from samesay._completions.conversations import chat_messages
from samesay._completions.fields import either_case, field_at, objects

_SYSTEM = ("system", "instructions", "system_instruction")
_HELD_BY_PROVIDER = ("previous_response_id", "conversation", "cached_content")


@dataclass(frozen=True)
class Request:
    """`tools` lacks those that the provider runs itself, such as web search."""

    messages: list[dict[str, Any]]
    tools: list[dict[str, Any]]
    stop: list[str]
    has_hidden_turns: bool  # the provider holds a part of the prompt, which the request only names
    response_format: dict[str, Any] | None = None
    tool_choice: str | dict[str, Any] | None = None  # None where the model was free to choose


def read_request(body: object) -> Request | None:
    """None if the body holds no prompt."""
    if not isinstance(body, dict):
        return None
    turns = body.get("messages") or body.get("input") or body.get("contents")
    if "contents" in body and turns is body["contents"]:
        turns = _gemini_turns(turns)
    messages = chat_messages([_user(turns)] if isinstance(turns, str) else turns)
    if not messages:
        return None
    # Gemini's client takes its settings in `config`, and its API some in `generationConfig`.
    places = (body, body.get("config"), either_case(body, "generation_config"))

    def setting(*names: str) -> Any:
        return next(filter(None, (either_case(at, name) for at in places for name in names)), None)

    if system := setting(*_SYSTEM):
        parts = system.get("parts", [system]) if isinstance(system, dict) else system
        messages = [*(chat_messages([{"role": "system", "parts": parts}]) or ()), *messages]
    return Request(
        messages,
        chat_tools(setting("tools")),
        stops(setting("stop", "stop_sequences")),
        bool(setting(*_HELD_BY_PROVIDER) or field_at(body, "prompt", "id")),
        _response_format(setting),
        _tool_choice(setting),
    )


def stops(given: object) -> list[str]:
    """A request may name one stop sequence, or a list."""
    listed = given if isinstance(given, list | tuple) else [given]
    return [each for each in listed if each and isinstance(each, str)]


def _response_format(setting: Callable[..., Any]) -> dict[str, Any] | None:
    """Responses and Messages put the schema beside its type, and Gemini in a setting of its own."""
    given = setting("response_format", "output_format")
    given = given or field_at(setting("output_config", "text"), "format")
    if isinstance(schema := setting("response_json_schema", "response_schema"), dict):
        given = {"type": "json_schema", "schema": _json_schema(schema)}
    elif setting("response_mime_type") == "application/json":
        given = {"type": "json_object"}
    kind = field_at(given, "type")
    if kind == "json_schema" and "schema" in given:
        named = {"name": "response"} | {k: v for k, v in given.items() if k != "type"}
        return {"type": kind, kind: named}
    return given if kind in ("json_schema", "json_object") else None


def _tool_choice(setting: Callable[..., Any]) -> str | dict[str, Any] | None:
    given, gemini = (
        setting("tool_choice"),
        either_case(setting("tool_config"), "function_calling_config"),
    )
    allowed = either_case(gemini, "allowed_function_names")
    mode = str(field_at(gemini, "mode") or field_at(given, "type") or given).lower()
    name = field_at(given, "function", "name") or field_at(given, "name")
    if mode == "any" and isinstance(allowed, list) and len(allowed) == 1:
        name = allowed[0]
    if isinstance(name, str):
        return {"type": "function", "function": {"name": name}}
    return {"any": "required", "required": "required", "none": "none"}.get(mode)


def chat_tools(tools: object) -> list[dict[str, Any]]:
    found = []
    for tool in objects(tools):
        if isinstance(tool.get("function") or tool.get("custom"), dict):
            found.append(tool)
        elif declared := objects(either_case(tool, "function_declarations")):
            found += map(_function, declared)
        elif "name" in tool and tool.get("type") in (None, "function", "custom"):
            found.append(_function(tool))
    return found


def _function(tool: dict[str, Any]) -> dict[str, Any]:
    names = ("parameters", "input_schema", "parameters_json_schema")
    schema = next(filter(None, (either_case(tool, name) for name in names)), None)
    named = {name: tool.get(name) for name in ("name", "description", "strict")}
    function = named | {"parameters": _json_schema(schema)}
    return {"type": "function", "function": {k: v for k, v in function.items() if v is not None}}


def _json_schema(value: Any) -> Any:
    """Gemini writes the names of types in capitals."""
    if isinstance(value, list):
        return list(map(_json_schema, value))
    if not isinstance(value, dict):
        return value
    return {
        key: each.lower() if key == "type" and isinstance(each, str) else _json_schema(each)
        for key, each in value.items()
    }


def _gemini_turns(contents: Any) -> list[Any]:
    """Gemini's client also takes one turn, or the bare parts of one."""
    listed = contents if isinstance(contents, list) else [contents]
    return listed if any(field_at(each, "parts") for each in listed) else [{"parts": listed}]


def _user(text: str) -> dict[str, Any]:
    return {"role": "user", "content": text}
