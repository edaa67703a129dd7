"""OpenAI's Responses API."""

import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace

from samesay._completions import Choice, field_at
from samesay._completions.fields import objects
from samesay._server.dialects.base import (
    Dialect,
    Part,
    Replacement,
    Stream,
    as_object,
    model_fault,
    only,
)
from samesay._server.job import Refusal

# Most of these repeat the request.
_ENVELOPE = ("id", "object", "created_at", "completed_at", "model", "usage", "background",
             "conversation", "instructions", "max_output_tokens", "max_tool_calls", "metadata",
             "parallel_tool_calls", "previous_response_id", "prompt", "service_tier", "store",
             "temperature", "tool_choice", "tools", "top_logprobs", "top_p", "truncation",
             "user")  # fmt: skip
# Settings, under names that some servers also use for what the model wrote.
_SETTINGS = {"text": ("format", "verbosity"), "reasoning": ("effort",)}
_LAST_EVENTS = ("response.completed", "response.incomplete")
# Calls that the caller is to carry out, and that have no name and arguments to compare.
_ACTIONS = ("local_shell_call", "shell_call", "apply_patch_call", "computer_call")


class ResponsesStream(Stream):
    def __init__(self) -> None:
        super().__init__()
        self._items: list[Part] = []
        self._response: Part = {}
        self._next_number = 0

    def _add(self, event: Part) -> None:
        self._next_number += 1
        if event.get("type") == "response.output_item.done":
            self._items += objects([event.get("item")])
        elif event.get("type") in _LAST_EVENTS:
            self._response, self.is_complete = as_object(event.get("response")), True

    def reply(self) -> Part:
        # Some servers do not repeat the items at the end.
        output = self._response.get("output") or self._items
        return {"object": "response", **self._response, "output": output} if self._response else {}

    def _split(self, event: Part) -> tuple[list[Part], list[Part]]:
        return ([], [event]) if self.is_complete else ([event], [])

    def close(self, field: Part) -> list[Part]:
        last = next(event for event in self._closing if event.get("type") in _LAST_EVENTS)
        return [{**last, "response": {**last["response"], "samesay": field}}]

    def failure(self, refusal: Refusal) -> Part:
        # The API's own event has its fields at the top, and the client raises only for `error`.
        body = refusal.body()
        place = {"param": None, "sequence_number": self._next_number}
        return {"type": "error", **body["error"], **place, **body}


class Responses(Dialect):
    name = "responses"
    path = "responses"

    def fault(self, request: Part) -> str | None:
        # A stored prompt may name the model.
        return None if request.get("prompt") else model_fault(request)

    def wants_json(self, request: Part) -> bool:
        return field_at(request, "text", "format", "type") not in (None, "text")

    def stream(self) -> Stream:
        return ResponsesStream()

    def answer_of(self, reply: Part) -> Choice | None:
        answer, items = super().answer_of(reply), objects(reply.get("output"))
        # One that the provider ran itself comes with its output.
        done = [item.get("call_id") for item in items if str(item.get("type")).endswith("_output")]
        if answer and any(
            i.get("type") in _ACTIONS and i.get("call_id") not in done for i in items
        ):
            return replace(answer, calls_tools=True, tool_calls=())
        return answer

    def error_of(self, part: Part) -> Part | None:
        if part.get("type") == "response.failed":
            failed = _failed(as_object(part.get("response")))
            return {**only(part, ("type", "sequence_number")), "response": failed}
        if part.get("status") == "failed" and "type" not in part:
            return _failed(part)
        if part.get("type") == "error" or part.get("error"):
            # The client raises only for an event that has `error`.
            error = {"error": part.get("error") or only(part, ("code", "message", "param"))}
            return only(part, ("type", "code", "message", "param", "sequence_number")) | error
        return None

    def opening_of(self, error: Part) -> list[Part]:
        if "response" not in error:
            return []
        begun = {**error["response"], "status": "in_progress", "error": None}
        return [{"type": "response.created", "sequence_number": 0, "response": begun}]

    def replaced(self, reply: Part, by: Replacement) -> Part:
        ending: Part = {"status": "completed", "error": None, "incomplete_details": None}
        if by.keeps_ending and reply.get("status") == "incomplete":
            ending |= only(reply, ("status", "incomplete_details"))
        part: Part = {"type": "output_text", "text": by.text, "annotations": [], "logprobs": []}
        if by.is_refusal:
            part = {"type": "refusal", "refusal": by.text}
        # The ids are new: the upstream would take an old one for the item that it stored.
        message = {"type": "message", "id": f"msg_{uuid.uuid4().hex}", "role": "assistant"}
        output = [{**message, "status": ending["status"], "content": [part]}] if by.text else []
        output += (
            {"type": "function_call", "id": f"fc_{uuid.uuid4().hex}", "call_id": call["id"]}
            | {**call["function"], "status": "completed"}
            for call in by.tool_calls
        )
        return {**_envelope(reply), **ending, "output": output}

    def vetted(self, reply: Part, answer: Choice) -> Part:
        items = objects(reply.get("output"))
        unchecked = [item for item in items if item.get("type") == "message"]
        if not answer.calls_tools:
            commentary = [item for item in unchecked if item.get("phase") == "commentary"]
            unchecked = commentary if commentary != unchecked else []
        if not unchecked:
            return reply
        ending = only(reply, ("status", "error", "incomplete_details"))
        return {**_envelope(reply), **ending, "output": [i for i in items if i not in unchecked]}

    def events_of(self, reply: Part, original: Sequence[Part]) -> list[Part]:
        pending = {"status": "in_progress", "usage": None, "incomplete_details": None}
        begun = {"response": {**reply, **pending, "output": []}}
        events: list[tuple[str, Part]] = [("created", begun), ("in_progress", begun)]
        for index, item in enumerate(reply["output"]):
            events += ((name, {"output_index": index, **more}) for name, more in _item_events(item))
        last = "incomplete" if reply.get("status") == "incomplete" else "completed"
        events.append((last, {"response": reply}))
        return [
            {"type": f"response.{name}", "sequence_number": number, **fields}
            for number, (name, fields) in enumerate(events)
        ]


def _item_events(item: Part) -> Iterator[tuple[str, Part]]:
    own = {"item_id": item.get("id")}
    if item.get("type") == "message":
        yield "output_item.added", {"item": {**item, "status": "in_progress", "content": []}}
        for index, part in enumerate(objects(item.get("content"))):
            place = {**own, "content_index": index}
            is_refusal = part.get("type") == "refusal"
            kind, key = ("refusal", "refusal") if is_refusal else ("output_text", "text")
            more: Part = {} if is_refusal else {"logprobs": []}
            yield "content_part.added", {**place, "part": {**part, key: ""}}
            yield f"{kind}.delta", {**place, "delta": part.get(key), **more}
            yield f"{kind}.done", {**place, key: part.get(key), **more}
            yield "content_part.done", {**place, "part": part}
    elif item.get("type") == "function_call":
        yield "output_item.added", {"item": {**item, "status": "in_progress", "arguments": ""}}
        yield "function_call_arguments.delta", {**own, "delta": item.get("arguments")}
        yield "function_call_arguments.done", {**own, **only(item, ("name", "arguments"))}
    else:
        yield "output_item.added", {"item": item}
    yield "output_item.done", {"item": item}


def _envelope(reply: Part) -> Part:
    settings = {
        name: only(reply[name], kept)
        for name, kept in _SETTINGS.items()
        if isinstance(reply.get(name), dict)
    }
    return only(reply, _ENVELOPE) | settings


def _failed(reply: Part) -> Part:
    return {**_envelope(reply), "status": "failed", "error": reply.get("error"), "output": []}
