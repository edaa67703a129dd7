"""Chat completions, as they are logged and as batch jobs return them."""

from collections.abc import Mapping
from typing import Any

from samesay._completions import Choice, answer_message, read_choice
from samesay._errors import RowError
from samesay._files.cells import structured
from samesay._files.grouping import merge

Values = dict[str, Any]


def is_batch(line: Mapping[str, Any]) -> bool:
    """A plain row may have a `custom_id` too, but its response is text."""
    wrapped = line.get("body", line.get("response", ""))
    return "custom_id" in line and (wrapped is None or isinstance(wrapped, dict))


def is_logged(line: Mapping[str, Any]) -> bool:
    """A completion, alone or as the `response` to a request. Multiple-choice options are none."""
    completion = line if "choices" in line else structured(line.get("response"))
    if not isinstance(completion, Mapping):
        return False
    if "request" in line and isinstance(line.get("response"), dict) and completion.get("error"):
        return True
    choices = structured(completion.get("choices"))
    first = choices[0] if isinstance(choices, list) and choices else None
    return isinstance(first, dict) and bool(first.keys() & {"message", "finish_reason"})


def logged(lines: list[Values]) -> list[Values]:
    (line,) = lines
    is_pair = "choices" not in line
    completion = structured(line["response"]) if is_pair else line
    fields = {**_prompt(structured(line.get("request")) or line), **_answers(completion)}
    return [{**fields, "source_response": completion} if is_pair else fields]


def batch(lines: list[Values]) -> list[Values]:
    """A request and what came back for it, which may be a failure and then a retry."""
    requests = [line["body"] for line in lines if "body" in line]
    results = [line for line in lines if "body" not in line]
    prompts = [_prompt(request) for request in requests]
    if any(prompt != prompts[0] for prompt in prompts):
        raise RowError("different requests share this `custom_id`: score each batch by itself")
    shared = {"id": lines[0]["custom_id"], **(prompts[0] if prompts else {})}
    if not results:
        return [shared]
    bodies = [_body(result) for result in results]
    answered = [{**shared, **_answers(body)} for body in bodies if body.get("choices")]
    if not answered:
        raise _failure(results[-1].get("error") or bodies[-1].get("error"))
    # Without the request, nothing shows that two results answer the same prompt.
    return [merge(answered)] if requests and len(answered) > 1 else answered


def _body(result: Values) -> Values:
    """Older versions of vLLM put the completion in place of the wrapper."""
    response = result["response"] or {}
    return dict(response.get("body", response) or {})


def _prompt(request: Any) -> Values:
    if not isinstance(request, dict):
        return {"prompt": request}
    prompt = structured(request.get("messages")) or request.get("prompt")
    return {"prompt": prompt} if prompt else {}


def _answers(completion: Values) -> Values:
    sent = structured(completion.get("choices"))
    if not sent:
        raise _failure(structured(completion.get("error")))
    in_turn = sorted(sent, key=lambda choice: choice.get("index") or 0)
    choices = sorted(map(read_choice, in_turn), key=lambda choice: _answer(choice) is None)
    model = completion.get("model")
    info = [{"model": model, "finish_reason": choice.finish_reason} for choice in choices]
    fields = {"model": model, "response": _answer(choices[0]), "response_info": info[0]}
    if choices[1:]:
        fields.update(samples=[_answer(choice) for choice in choices[1:]], sample_info=info[1:])
    logprobs = [choice.logprobs for choice in choices]
    if any(logprobs):
        fields["logprobs"] = {"response": logprobs[0], "samples": logprobs[1:]}
    return fields


def _answer(choice: Choice) -> Any:
    return None if choice.has_failed else answer_message(choice.content, choice.tool_calls)


def _failure(error: Any) -> RowError:
    while isinstance(error, dict):
        error = error.get("error") or error.get("message") or error.get("code")
    return RowError(f"the request failed: {error or 'it has no choices'}", "request-failed")
