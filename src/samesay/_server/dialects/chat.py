"""OpenAI's chat completions."""

from collections.abc import Sequence
from typing import Any

from samesay._completions import Choice, choices_of, content_text, message_of, read_choice
from samesay._completions.fields import objects
from samesay._server.dialects.base import (
    Dialect,
    Part,
    Replacement,
    Stream,
    as_object,
    messages_fault,
    model_fault,
    only,
)
from samesay._server.job import Refusal

_ENVELOPE = ("id", "object", "created", "model", "system_fingerprint", "service_tier")


class ChatStream(Stream):
    """Gathers the first choice."""

    def __init__(self) -> None:
        super().__init__()
        self._envelope: Part | None = None
        self._texts: dict[str, list[str]] = {"content": [], "refusal": []}
        self._calls: list[Part] = []
        self._by_index: dict[str, Part] = {}
        self._older_call: Part = {}
        self._finish_reason: object = None
        self._usage: object = None

    def _add(self, event: Part) -> None:
        self._usage = event.get("usage") or self._usage
        for choice in _first_choice(event):
            # Azure's first chunks are blank but for a filter's verdict.
            if not (self._envelope and self._envelope.get("id")):
                self._envelope = only(event, _ENVELOPE)
            delta = message_of(choice) or {"content": choice.get("text")}
            for name, pieces in self._texts.items():
                if isinstance(piece := content_text(delta.get(name)), str):
                    pieces.append(piece)
            for call in objects(delta.get("tool_calls")):
                self._add_call(call)
            _merge(self._older_call, as_object(delta.get("function_call")))
            self._finish_reason = choice.get("finish_reason") or self._finish_reason
            self.is_complete = self._finish_reason is not None

    def _add_call(self, piece: Part) -> None:
        # Gemini gives every call the index 0, or none, so a new id also begins a new call.
        index = str(piece.get("index"))
        call = self._by_index.get(index)
        if call is None or (piece.get("id") and call.get("id", piece["id"]) != piece["id"]):
            call = self._by_index[index] = {}
            self._calls.append(call)
        _merge(call, {name: value for name, value in piece.items() if name != "index"})

    def reply(self) -> Part:
        if self._envelope is None:
            return {}
        message = {
            **{name: "".join(pieces) or None for name, pieces in self._texts.items()},
            "tool_calls": self._calls,
            "function_call": self._older_call,
        }
        choice = {"index": 0, "message": message, "finish_reason": self._finish_reason}
        return {**self._envelope, "choices": [choice], "usage": self._usage}

    def _split(self, event: Part) -> tuple[list[Part], list[Part]]:
        # Clients look for the token counts in the last chunk, so those wait.
        usage, choices = event.get("usage"), choices_of(event)
        if usage and not any(any(message_of(choice).values()) for choice in choices):
            return [], [event]
        if usage and any(choice.get("finish_reason") for choice in choices):
            return [{**event, "usage": None}], [{**_chunk(event, {}, None), "usage": usage}]
        return [event], []

    def close(self, field: Part) -> list[Part]:
        # An added chunk has a choice, since most loops read `choices[0]` unchecked.
        *earlier, last = self._closing or [_chunk(self._envelope or {}, {}, None)]
        return [*earlier, {**last, "samesay": field}]

    def failure(self, refusal: Refusal) -> Part:
        return refusal.body()


class Chat(Dialect):
    name = "chat"
    path = "chat/completions"
    end = "data: [DONE]\n\n"

    def fault(self, request: Part) -> str | None:
        return model_fault(request) or messages_fault(request)

    def wants_json(self, request: Part) -> bool:
        return bool(as_object(request.get("response_format")).get("type", "text") != "text")

    def stream(self) -> Stream:
        return ChatStream()

    def answer_of(self, reply: Part) -> Choice | None:
        return next(map(read_choice, _first_choice(reply)), None)

    def error_of(self, part: Part) -> Part | None:
        errors = (source.get("error") for source in (part, *_first_choice(part)))
        return next(({"error": error} for error in errors if error), None)

    def replaced(self, reply: Part, by: Replacement) -> Part:
        refusal = by.text if by.is_refusal else None
        message: Part = {"role": "assistant", "content": by.text, "refusal": refusal}
        ending = _first_choice(reply)[0].get("finish_reason") if by.keeps_ending else None
        if by.tool_calls and "id" not in by.tool_calls[0]:
            message["function_call"], ending = by.tool_calls[0], "function_call"
        elif by.tool_calls:
            message["tool_calls"], ending = list(by.tool_calls), "tool_calls"
        choice = {"index": 0, "message": message, "logprobs": None}
        choices = [{**choice, "finish_reason": ending or "stop"}]
        return {**only(reply, _ENVELOPE), "choices": choices, "usage": reply.get("usage")}

    def vetted(self, reply: Part, answer: Choice) -> Part:
        if not (answer.calls_tools and answer.text):
            return {**reply, "choices": _first_choice(reply)}
        choices = [
            {"index": 0, key: _without_text(choice), "logprobs": None}
            | only(choice, ["finish_reason"])
            for choice in _first_choice(reply)
            for key in ["delta" if "delta" in choice else "message"]
        ]
        return {**only(reply, (*_ENVELOPE, "usage")), "choices": choices}

    def vetted_events(self, events: list[Part], reply: Part, answer: Choice) -> list[Part]:
        return [self.vetted(chunk, answer) for chunk in events]

    def events_of(self, reply: Part, original: Sequence[Part]) -> list[Part]:
        [choice] = reply["choices"]
        delta = dict(choice["message"])
        if "tool_calls" in delta:
            delta["tool_calls"] = [{**c, "index": i} for i, c in enumerate(delta["tool_calls"])]
        chunks = [_chunk(reply, delta, None), _chunk(reply, {}, choice["finish_reason"])]
        if counted := next((chunk for chunk in reversed(original) if chunk.get("usage")), None):
            # The token counts keep their place: beside the finish reason, or in a chunk after it.
            if not choices_of(counted):
                chunks.append({**chunks[-1], "choices": []})
            chunks[-1]["usage"] = counted["usage"]
        return chunks

    def _heading(self, event: Part) -> str:
        return ""


def _first_choice(part: Part) -> list[Part]:
    """A list of one, or of none."""
    return [choice for choice in choices_of(part) if not choice.get("index")][:1]


def _without_text(choice: Part) -> Part:
    """Reasoning stays, since some servers want it back with the call's result."""
    kept = {k: v for k, v in message_of(choice).items() if k not in ("audio", "annotations")}
    return {**kept, "content": None}


def _merge(call: dict[str, Any], piece: Part) -> None:
    """Arguments come in pieces. The other fields come once, or are repeated."""
    for name, value in piece.items():
        if isinstance(value, dict):
            _merge(call.setdefault(name, {}), value)
        elif name in ("arguments", "input") and isinstance(value, str):
            call[name] = f"{call.get(name) or ''}{value}"
        elif value:
            call[name] = value


def _chunk(envelope: Part, delta: Part, finish_reason: str | None) -> Part:
    choice = {"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}
    return {**only(envelope, _ENVELOPE), "object": "chat.completion.chunk", "choices": [choice]}
