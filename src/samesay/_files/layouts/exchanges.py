"""A request and its reply as a row's fields, wherever a log holds them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from samesay._completions import (
    Choice,
    Request,
    field_at,
    read_request,
)
from samesay._completions.requests import stops
from samesay._errors import RowError
from samesay._files.cells import structured
from samesay._files.strict_json import loads
from samesay._limits import Limits

Values = dict[str, Any]
# A row's fields, perhaps with the reason why it has no answer.
Row = Values | tuple[Values, RowError]

# pandas prints an array of objects with no commas between them, and those inside it as calls.
_NUMPY_MARKS = re.compile(r"(?<=': )array\(|(?<=\]),\s+dtype=object\)")


def decoded(value: Any) -> Any:
    """What a cell holds. Exports encode JSON text as JSON again, once at each step."""
    while isinstance(value, str) and value.startswith('"') and value.endswith('"'):
        try:
            value = loads(value, Limits.depth)
        except RowError:
            break
    value = structured(value)
    if isinstance(value, str) and value.startswith("[{'"):
        listed = structured(_NUMPY_MARKS.sub("", value).replace("}\n {", "}, {"))
        return listed if isinstance(listed, list) else value
    return value


def request_fields(body: Any) -> Values:
    """The prompt of a provider's request, and what else a new sample must be asked with."""
    if not isinstance(body, Mapping):
        return {"prompt": body} if body else {}
    cells = ("messages", "contents", "tools", "tool_choice", "stop")
    body = {**body, **{name: structured(body[name]) for name in cells if name in body}}
    if request := read_request(body):
        return asked(request)
    prompt = body.get("messages") or body.get("prompt")
    stop = stops(body.get("stop") or body.get("stop_sequences"))
    return {"prompt": prompt, **({"stop": stop} if stop else {})} if prompt else {}


def asked(request: Request) -> Values:
    fields = {
        "prompt": request.messages,
        "tools": request.tools,
        "tool_choice": request.tools and request.tool_choice,
        "stop": request.stop,
        "response_format": request.response_format,
        "partial_prompt": request.has_hidden_turns,
    }
    return {name: value for name, value in fields.items() if value}


def answer_fields(choices: Sequence[Choice], model: Any) -> Values:
    """The first choice that holds an answer is the response, and the others are samples."""
    choices = sorted(choices, key=lambda c: c.has_failed or (c.text is None and not c.tool_calls))
    # Scored files index the samples, so a blank one that was cut off keeps its place among them.
    first = next((n for n, choice in enumerate(choices) if choice.answer is not None), 0)
    choices.insert(0, choices.pop(first))
    info = [{"model": model, "finish_reason": choice.finish_reason} for choice in choices]
    fields = {"model": model, "response": choices[0].answer, "response_info": info[0]}
    if choices[1:]:
        fields.update(samples=[choice.answer for choice in choices[1:]], sample_info=info[1:])
    logprobs = [choice.logprobs for choice in choices]
    if any(logprobs):
        fields["logprobs"] = {"response": logprobs[0], "samples": logprobs[1:]}
    return fields


def model_of(reply: Any) -> Any:
    names = ("model", "modelVersion", "model_version")
    return next(filter(None, (field_at(reply, name) for name in names)), None)


def failure(error: Any) -> RowError:
    while isinstance(error, dict):
        error = error.get("error") or error.get("message") or error.get("code") or error.get("type")
    return RowError(f"the request failed: {error or 'it has no choices'}", "request-failed")


def unanswered(fields: Values, error: RowError) -> Row:
    """`response_info` keeps the row from being read as its layout again."""
    return {**fields, "response": None, "response_info": {}}, error


def beside(line: Mapping[str, Any], fields: Values) -> Values:
    """The line with its fields added. What they would replace is kept as `source_NAME`."""
    replaced = (name for name in fields if line.get(name) not in (None, "", fields[name]))
    return {**line, **{f"source_{name}": line[name] for name in replaced}, **fields}
