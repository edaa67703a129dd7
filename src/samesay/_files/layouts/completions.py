"""Providers' requests and replies, as they are logged and as batch jobs return them."""

from collections.abc import Mapping
from typing import Any

from samesay._completions import field_at, is_reply, read_choices
from samesay._errors import RowError
from samesay._files.cells import structured
from samesay._files.columns import normal_name
from samesay._files.grouping import merge
from samesay._files.layouts.exchanges import (
    Row,
    Values,
    answer_fields,
    failure,
    model_of,
    request_fields,
)

# Where gateways, batch jobs and people's own scripts put the two.
_REPLIES = ("response", "output", "completion", "answer", "reply", "model_output", "response_body")
_REQUESTS = ("request", "request_body", "model_input", "input", "prompt")
# In a table, these tell a batch's JSON from an answer that is JSON.
_IN_A_WRAPPER = ("status_code", "choices", "messages", "input")


def batch_id(line: Mapping[str, Any]) -> Any:
    """A plain row may have a `custom_id` too, but its response is text."""
    if "custom_id" in line:
        wrapped = line.get("body") or line.get("response", line.get("body", ""))
        is_cell = any(field_at(structured(wrapped), name) for name in _IN_A_WRAPPER)
        is_openai = wrapped is None or isinstance(wrapped, dict) or is_cell
        is_anthropic = field_at(structured(line.get("params")), "messages") or field_at(
            structured(line.get("result")), "type"
        )
        return str(line["custom_id"]) if is_openai or is_anthropic else None
    # Gemini's batches name a request by `key`, and Vertex's return it with its reply.
    halves = [line[name] for name in ("request", "response", "error") if name in line]
    is_gemini = "key" in line and len(line) == 2 and halves and isinstance(halves[0], dict)
    return str(line["key"]) if is_gemini else None


def batch(lines: list[Values]) -> list[Row]:
    """A request and what came back for it, which may be a failure and then a retry."""
    lines = list(map(_decoded, lines))
    sent = (line.get("body") or line.get("params") or line.get("request") for line in lines)
    prompts = [request_fields(request) for request in sent if request]
    if any(prompt.get("prompt") != prompts[0].get("prompt") for prompt in prompts):
        raise RowError("different requests share this `custom_id`: score each batch by itself")
    name = lines[0].get("custom_id", lines[0].get("key"))
    shared = {"id": name, **(prompts[0] if prompts else {})}
    results = [line for line in lines if line.keys() & {"response", "result", "error"}]
    if not results:
        return [shared]
    bodies = [_body(result) for result in results]
    answered = [shared | _answers(body) for body in bodies if read_choices(body)]
    if not answered:
        last = results[-1]
        raise failure(last.get("error") or bodies[-1].get("error") or last.get("result"))
    # Without the request, nothing shows that two results answer the same prompt.
    return [merge(answered)] if prompts and len(answered) > 1 else [*answered]


def is_logged(line: Mapping[str, Any]) -> bool:
    return _reply(line) is not None


def logged(lines: list[Values]) -> list[Row]:
    (line,) = lines
    name, reply = _reply(line) or ("", {})
    fields = _answers(reply)
    if name == "response":
        fields["source_response"] = reply
    columns = {normal_name(key): value for key, value in line.items()}
    bodies = (structured(columns.get(each)) for each in _REQUESTS)
    request = next((body for body in bodies if isinstance(body, dict)), None)
    # A lone text under `input` or `prompt` is left to the usual column names.
    has_turns = bool(line.keys() & {"messages", "contents", "instructions", "system"})
    has_turns = has_turns or isinstance(line.get("input"), list)
    request = request or structured(line.get("request")) or (line if has_turns else None)
    return [request_fields(request) | fields]


def _reply(line: Mapping[str, Any]) -> tuple[str, Values] | None:
    """A provider's reply and its column, if the line is one or has one for its answer."""
    if "choices" in line and is_reply(whole := {**line, "choices": structured(line["choices"])}):
        return "", whole
    if "response" not in line and is_reply(line):
        return "", dict(line)
    columns = {normal_name(key): key for key in line}
    name = next((columns[each] for each in _REPLIES if each in columns), "")
    reply = structured(line.get(name))
    has_failed = "request" in line and isinstance(line.get("response"), dict) and reply.get("error")
    return (name, reply) if has_failed or is_reply(reply) else None


def _decoded(line: Values) -> Values:
    ids = ("custom_id", "key")
    return {k: v if k in ids else structured(v) for k, v in line.items() if v != "" or k in ids}


def _body(result: Values) -> Values:
    """Older versions of vLLM put the completion in place of the wrapper."""
    response = result.get("response") or field_at(result, "result", "message") or {}
    return dict(response.get("body", response) or {})


def _answers(reply: Values) -> Values:
    if not (choices := read_choices(reply)):
        raise failure(structured(reply.get("error")))
    return answer_fields(choices, model_of(reply))
