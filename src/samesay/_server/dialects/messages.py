"""Anthropic's Messages API."""

import json
from collections.abc import Iterator, Sequence

from samesay._completions import Choice, field_at
from samesay._completions.fields import objects
from samesay._files.strict_json import dumps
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

_ENVELOPE = ("id", "type", "role", "model", "usage", "container")
_ENDING = ("stop_reason", "stop_sequence", "stop_details")
# A delta's type, and its field that holds the next piece.
_PIECES = {
    "text_delta": "text",
    "thinking_delta": "thinking",
    "signature_delta": "signature",
    "input_json_delta": "partial_json",
}


class MessagesStream(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._message: Part = {}
        self._blocks: dict[str, tuple[Part, dict[str, list[str]]]] = {}

    def _add(self, event: Part) -> None:
        kind, index, delta = event.get("type"), str(event.get("index")), event.get("delta")
        if kind == "message_start":
            self._message = {"stop_reason": None, **as_object(event.get("message"))}
        elif kind == "content_block_start":
            self._blocks[index] = as_object(event.get("content_block")), {}
        elif kind == "content_block_delta":
            name = _PIECES.get(str(field_at(delta, "type")), "")
            if isinstance(piece := field_at(delta, name), str):
                _, pieces = self._blocks.setdefault(index, ({"type": "text"}, {}))
                pieces.setdefault(name, []).append(piece)
        elif kind == "message_delta" and self._message:
            counts = {k: v for k, v in as_object(event.get("usage")).items() if v is not None}
            usage = as_object(self._message.get("usage")) | counts
            self._message |= {**as_object(delta), "usage": usage}
            self.is_complete = True

    def reply(self) -> Part:
        content = [_joined(block, pieces) for block, pieces in self._blocks.values()]
        begun = objects(self._message.get("content"))
        return {**self._message, "content": begun + content} if self._message else {}

    def _split(self, event: Part) -> tuple[list[Part], list[Part]]:
        kind = event.get("type")
        is_closing = kind in ("message_delta", "message_stop", "ping") and self.is_complete
        return ([], [event]) if is_closing else ([event], [])

    def close(self, field: Part) -> list[Part]:
        # In both, since the client's helper passes the first on, and rebuilds the second.
        deltas = [event for event in self._closing if event["type"] == "message_delta"]
        stop = next(
            (e for e in self._closing if e["type"] == "message_stop"), {"type": "message_stop"}
        )
        return [*deltas[:-1], *({**event, "samesay": field} for event in (*deltas[-1:], stop))]

    def failure(self, refusal: Refusal) -> Part:
        return refusal.anthropic_body()


class Messages(Dialect):
    name = "messages"
    path = "messages"

    def fault(self, request: Part) -> str | None:
        return model_fault(request) or messages_fault(request)

    def wants_json(self, request: Part) -> bool:
        return bool(field_at(request, "output_config", "format") or request.get("output_format"))

    def stream(self) -> Stream:
        return MessagesStream()

    def error_of(self, part: Part) -> Part | None:
        is_error = part.get("type") == "error" or part.get("error")
        return {"type": "error", **only(part, ("error", "request_id"))} if is_error else None

    def replaced(self, reply: Part, by: Replacement) -> Part:
        content: list[Part] = [{"type": "text", "text": by.text}] if by.text else []
        content += (
            {"type": "tool_use", "id": call["id"], "name": call["function"]["name"]}
            | {"input": _input(call["function"]["arguments"])}
            for call in by.tool_calls
        )
        reason = "tool_use" if by.tool_calls else "end_turn"
        ending: Part = {"stop_reason": reason, "stop_sequence": None}
        if by.keeps_ending:
            ending |= only(reply, ending)
        if by.is_refusal:
            # The client parses every text block, even of a refusal.
            details = {"type": "refusal", "category": None, "explanation": by.text}
            content, ending = [], {**ending, "stop_reason": "refusal", "stop_details": details}
        return {**only(reply, _ENVELOPE), "content": content, **ending}

    def vetted(self, reply: Part, answer: Choice) -> Part:
        if not (answer.calls_tools and answer.text):
            return reply
        kept = [block for block in objects(reply.get("content")) if block.get("type") != "text"]
        return {**only(reply, (*_ENVELOPE, *_ENDING)), "content": kept}

    def events_of(self, reply: Part, original: Sequence[Part]) -> list[Part]:
        # Each count keeps its place, since some clients add those of the two events.
        by_type = {str(event.get("type")): event for event in original}
        first = field_at(by_type, "message_start", "message", "usage")
        begun = {**reply, **dict.fromkeys(only(reply, _ENDING)), "content": [], "usage": first}
        events: list[Part] = [{"type": "message_start", "message": begun}]
        for index, block in enumerate(reply["content"]):
            events += ({**event, "index": index} for event in _block_events(block))
        last = {"delta": only(reply, _ENDING), "usage": field_at(by_type, "message_delta", "usage")}
        return [*events, {"type": "message_delta", **last}, {"type": "message_stop"}]


def _joined(begun: Part, pieces: dict[str, list[str]]) -> Part:
    block = dict(begun)
    for name, parts in pieces.items():
        if name != "partial_json":
            block[name] = f"{block.get(name) or ''}{''.join(parts)}"
        elif text := "".join(parts):
            block["input"] = _input(text)
    return block


def _input(text: str) -> object:
    """A call that was cut off is no JSON, and is checked as text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _block_events(block: Part) -> Iterator[Part]:
    empty, deltas = dict(block), []
    for kind, name in _PIECES.items():
        if name in block:
            empty[name] = ""
            deltas.append({"type": kind, name: block[name]})
    if "input" in block:
        empty["input"] = {}
        text = block["input"] if isinstance(block["input"], str) else dumps(block["input"])
        deltas.append({"type": "input_json_delta", "partial_json": text})
    yield {"type": "content_block_start", "content_block": empty}
    yield from ({"type": "content_block_delta", "delta": delta} for delta in deltas)
    yield {"type": "content_block_stop"}
