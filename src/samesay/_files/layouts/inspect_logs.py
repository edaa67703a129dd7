"""The samples of an Inspect log. The epochs of each are its answers."""

from typing import Any

from samesay._completions import Choice, field_at, read_choice, read_request
from samesay._completions.fields import objects
from samesay._files.cells import structured
from samesay._files.grouping import merge
from samesay._files.layouts.exchanges import (
    Row,
    Values,
    answer_fields,
    asked,
    failure,
    unanswered,
)
from samesay._files.layouts.turns import ended, logged_messages, text_choice

_GRADES = {"C": 1, "I": 0}
_ATTACHMENT = "attachment://"


def without_transcript(line: Values) -> Values:
    """The events are the bulk of a log. Only how the model was first called is of use."""
    calls = (event for event in objects(line.get("events")) if event.get("event") == "model")
    call = next(calls, {})
    kept = ("id", "epoch", "input", "target", "messages", "output", "scores", "metadata", "error")
    sample = {name: line[name] for name in kept if name in line}
    sample |= {"tools": call.get("tools"), "config": call.get("config")}
    return dict(_attached(sample, line.get("attachments")))


def inspect(lines: list[Values]) -> list[Row]:
    epochs = sorted(lines, key=lambda line: float(line["epoch"]))
    fields = merge([_epoch(line) for line in epochs])
    if not fields["samples"]:
        del fields["samples"]
    error = field_at(epochs[0], "error", "message")
    return [unanswered(fields, failure(error)) if error and fields["response"] is None else fields]


def _epoch(line: Values) -> Values:
    output = structured(line["output"])
    is_output = isinstance(output, dict) and output.keys() & {"choices", "model"}
    choices = _choices(output) if is_output else [text_choice(line["output"])]
    request = _asked(line)
    if is_output and _was_submitted(output.get("completion"), choices):
        choices = [text_choice(output["completion"])]
        request.pop("tools", None)
    fields = {"id": line["id"], **request, **answer_fields(choices, field_at(output, "model"))}
    if target := line.get("target"):
        fields["references"] = target if isinstance(target, list) else [target]
    scores = structured(line.get("scores")) or {}
    grades = {str(score.get("value")) for score in scores.values()}
    if len(grades) == 1 and (grade := grades.pop()) in _GRADES:
        fields["correct"] = _GRADES[grade]
    return {**fields, "metadata": line["metadata"]} if line.get("metadata") else fields


def _asked(line: Values) -> Values:
    """Solvers rewrite `input`, so the prompt is the messages before the answer."""
    turns = objects(structured(line.get("messages")))
    said = [n for n, turn in enumerate(turns) if turn.get("role") == "assistant"]
    if said and turns[said[-1]].get("source") != "input":
        turns = turns[: said[-1]]
    if not (messages := logged_messages(turns or structured(line["input"]))):
        return {"prompt": line["input"]}
    config = line["config"] or {}
    body = {"system": config.get("system_message"), "stop": config.get("stop_seqs")}
    body["response_schema"] = field_at(config, "response_schema", "json_schema")
    request = read_request({**body, "messages": messages, "tools": line["tools"]})
    fields = asked(request) if request else {}
    is_input = fields.get("prompt") == [{"role": "user", "content": line["input"]}]
    return {**fields, "prompt": line["input"]} if is_input else fields


def _choices(output: Values) -> list[Choice]:
    choices = []
    for choice in output.get("choices") or ():
        (message,) = logged_messages({"role": "assistant", **choice["message"]}) or [{}]
        read = read_choice({"message": message, "logprobs": choice.get("logprobs")})
        choices.append(ended(read, choice.get("stop_reason")))
    return choices or [text_choice(None)]


def _was_submitted(completion: Any, choices: list[Choice]) -> bool:
    """An agent hands in its answer through a tool, and Inspect then sets `completion` to it."""
    first, *others = choices
    tools = [field_at(call, "function", "name") for call in first.tool_calls]
    return bool(completion) and not others and (completion != first.text or "submit" in tools)


def _attached(value: Any, attachments: Any) -> Any:
    """Inspect stores a long text once, and refers to it."""
    if isinstance(value, dict):
        return {name: _attached(each, attachments) for name, each in value.items()}
    if isinstance(value, list):
        return [_attached(each, attachments) for each in value]
    is_reference = isinstance(value, str) and value.startswith(_ATTACHMENT)
    return attachments[value.removeprefix(_ATTACHMENT)] if is_reference else value
