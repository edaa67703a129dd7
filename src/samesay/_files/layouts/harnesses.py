"""The results of evaluation harnesses: lm-evaluation-harness, HELM and promptfoo."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any

from samesay._completions import Choice, field_at, read_choice
from samesay._completions.fields import as_text, first_of, objects
from samesay._completions.requests import stops
from samesay._errors import RowError
from samesay._files.cells import structured
from samesay._files.layouts.exchanges import (
    Row,
    Values,
    answer_fields,
    beside,
    failure,
    request_fields,
    unanswered,
)
from samesay._files.layouts.turns import ended, logged_choices, text_choice

_PROVIDER = re.compile(r"\A[\w.-]+:(?!//)(?:(?:chat|completion|messages|responses|converse):)?")
_RESULT_COLUMN = re.compile(r"\[([^\]]+)\] (.+)", re.DOTALL)
_VERDICT = re.compile(r"\[(?:PASS|FAIL|ERROR)\] (?:\(.*?\)\s*)?")
_REASON = re.compile(r"\n\n(?:Pass|Fail|Error) Reason: ")
_PROVIDERS_FAILURE = "2"
_VARIABLE = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_SIGNED_THINKING = re.compile(
    r"\A(?:(?:Thinking: .*?\nSignature: |Redacted Thinking: )[A-Za-z0-9+/=]{16,}+(?:\n\n|\Z))++",
    re.DOTALL,
)
# Reasoning often ends with a line break of its own. In code, two blank lines say nothing.
_UNSIGNED_THINKING = re.compile(r"\AThinking: (?:(?:(?!```).)*?\n{3,}|.*?\n\n)", re.DOTALL)


def lm_eval(lines: list[Values]) -> list[Row]:
    """`resps` has a list for each request, with an answer for each of the task's `repeats`."""
    (line,) = lines
    requests = structured(line["resps"])
    if len(requests) != 1 or not all(isinstance(answer, str) for answer in requests[0]):
        raise RowError("`resps` holds log-likelihoods: only generate_until tasks have answers")
    response, *samples = requests[0]
    arguments = structured(line["arguments"])
    if isinstance(arguments, dict):
        arguments = [[arguments["gen_args_0"]["arg_0"], arguments["gen_args_0"].get("arg_1")]]
    prompt, settings = arguments[0][0], structured(arguments[0][-1])
    if isinstance(prompt, list) and isinstance(prompt[0], str):
        prompt = structured(prompt[0])  # Chat APIs get their messages as one JSON string.
    fields = {"id": line["doc_id"], "prompt": prompt, "response": response}
    if samples:
        fields["samples"] = samples
    if until := stops(field_at(settings, "until")):
        fields["stop"] = until
    # GSM8K and its kin give the working, and then the value.
    _, mark, value = str(line.get("target")).rpartition("#### ")
    if mark and "\n" not in value.strip() and "references" not in line:
        fields["references"] = [value.strip()]
    is_vote = re.search("maj|vote", str(line.get("filter")))
    if line.get("exact_match") in (0, 1, "0.0", "1.0") and not is_vote and "correct" not in line:
        fields["correct"] = int(float(line["exact_match"]))
    return [fields]


def lm_eval_document(line: Values) -> bytes:
    """The harness writes a line for each document and filter, all with the same answers."""
    same = [line["doc_id"], line.get("arguments"), line["resps"]]
    return blake2b(json.dumps(same, default=str).encode(), digest_size=16).digest()


def is_helm(line: Mapping[str, Any]) -> bool:
    return "request" in line and field_at(structured(line.get("instance")), "input") is not None


def helm(lines: list[Values]) -> list[Row]:
    (line,) = lines
    instance, request, result = (structured(line.get(n)) for n in ("instance", "request", "result"))
    fields = {"id": instance.get("id"), **request_fields(request)}
    right = [each for each in objects(instance.get("references")) if "correct" in each["tags"]]
    references = [each["output"]["text"] for each in right]
    # A multiple-choice question is answered by the letter of an option.
    options = structured(line.get("output_mapping")) or {}
    letters = [letter for letter, text in options.items() if text in references]
    fields |= {"references": letters or references} if references else {}
    if request.get("echo_prompt") or request.get("max_tokens") == 0:
        cause = "the request asks for log-likelihoods: only tasks that generate have answers"
        return [unanswered(beside(line, fields), RowError(cause))]
    if result is None:
        return [beside(line, fields)]
    if not (choices := list(map(_helm_choice, objects(result.get("completions"))))):
        return [unanswered(beside(line, fields), failure(result.get("error")))]
    return [beside(line, fields | answer_fields(choices, request.get("model")))]


def _helm_choice(completion: Values) -> Choice:
    """HELM writes a logprob of 0 for each token where the provider gave none."""
    listed = objects(completion.get("tokens"))
    tokens = [{"token": each.get("text"), "logprob": each.get("logprob")} for each in listed]
    choice = read_choice({"text": completion["text"], "logprobs": {"content": tokens}})
    choice = choice if any(token[1] for token in choice.tokens) else replace(choice, tokens=())
    return ended(choice, field_at(completion, "finish_reason", "reason"))


def is_promptfoo(line: Mapping[str, Any]) -> bool:
    has_test = bool(line.keys() & {"promptIdx", "testCase", "vars"})
    return has_test and field_at(structured(line.get("prompt")), "raw") is not None


def promptfoo(lines: list[Values]) -> list[Row]:
    (line,) = lines
    prompt, reply, test = (structured(line.get(n)) for n in ("prompt", "response", "testCase"))
    raw = structured(prompt["raw"])
    turns = {"messages": raw} if objects(raw) and "role" in raw[0] else raw
    is_request = isinstance(turns, dict) and turns.keys() & {"messages", "contents"}
    fields = request_fields(turns if is_request else prompt["raw"])
    variables = structured(line.get("vars")) or field_at(test, "vars")
    if context := field_at(variables, "context"):
        fields["context"] = context
    asserted = objects(field_at(test, "assert"))
    right = [each.get("value") for each in asserted if each.get("type") in ("equals", "factuality")]
    if references := [each for each in right if isinstance(each, str) and _is_literal(each)]:
        fields["references"] = references
    # `error` also says why an answer failed its assertions.
    output = field_at(reply, "output")
    has_failed = field_at(reply, "error") or str(line.get("failureReason")) == _PROVIDERS_FAILURE
    if output is None or (output == "" and has_failed):
        error = failure(field_at(reply, "error") or line.get("error"))
        return [unanswered(beside(line, fields | {"response": None}), error)]
    if isinstance(output, str):
        choices = [text_choice(_without_thinking(output))]
    else:
        choices = logged_choices(output) or [text_choice(output)]
    choices = [ended(each, reply.get("finishReason")) for each in choices]
    provider = structured(line.get("provider"))
    model = _model(first_of(provider, "id") or provider)
    return [beside(line, fields | answer_fields(choices, model))]


def _without_thinking(output: str) -> str:
    """promptfoo writes a model's reasoning before its answer, and only a signature marks its end.

    Without one, the first paragraph is certain to be reasoning.
    """
    found = _SIGNED_THINKING.match(output) or _UNSIGNED_THINKING.match(output)
    return output[found.end() :] if found else output


def thinking_notice(line: Values) -> str | None:
    """For a result, or for the cells of a table."""
    outputs = [field_at(structured(line.get("response")), "output")]
    outputs += (_table_answer(str(line[title])) for title in _result_columns(tuple(line)))
    for output in outputs:
        found = isinstance(output, str) and _UNSIGNED_THINKING.match(output)
        if found and not _SIGNED_THINKING.match(output) and "\n\n" in output[found.end() :]:
            return (
                "promptfoo does not mark where `Thinking:` ends, so some reasoning may be scored "
                "as the answer: run it with `showThinking: false`"
            )
    return None


def _is_literal(value: str) -> bool:
    """An assertion's value may instead be a template, or name a file or a script."""
    return "{{" not in value and not value.startswith(("file://", "package:"))


def is_promptfoo_table(line: Mapping[str, Any]) -> bool:
    names = _result_columns(tuple(line))
    has_verdict = any(_VERDICT.match(str(line[name])) for name in names)
    return has_verdict or (bool(names) and line.get("Status") in ("PASS", "FAIL", "ERROR"))


def promptfoo_table(lines: list[Values]) -> list[Row]:
    """A column for each provider and prompt. Its title is a label, and may not be the prompt."""
    (line,) = lines
    titles = _result_columns(tuple(line))
    names = list(line)
    variables = {name: line[name] for name in names[: names.index(titles[0])]}
    rows: list[Row] = []
    for title in titles:
        provider, _, label = title[1:].partition("] ")
        prompt = _VARIABLE.sub(lambda slot: as_text(variables.get(slot[1], slot[0])), label)
        fields = {"vars": variables, "prompt": prompt, "partial_prompt": True}
        fields |= {"context": variables["context"]} if variables.get("context") else {}
        cell, after = str(line[title]), names[names.index(title) + 1 :][:1]
        status = line[after[0]] if after and after[0].startswith("Status") else cell[1:6]
        output = _table_answer(cell)
        if status == "ERROR":
            rows.append(unanswered(fields, failure(output)))
        else:
            choice = text_choice(_without_thinking(output))
            rows.append(fields | answer_fields([choice], _model(provider)))
    return rows


def _table_answer(cell: str) -> str:
    verdict = _VERDICT.match(cell)
    return _REASON.split(cell[verdict.end() :])[0] if verdict else cell


@lru_cache(maxsize=256)
def _result_columns(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if _RESULT_COLUMN.fullmatch(name)]


def _model(provider: Any) -> str | None:
    return _PROVIDER.sub("", provider) if isinstance(provider, str) else None
