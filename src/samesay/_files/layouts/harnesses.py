"""The sample logs of evaluation harnesses."""

import json
from hashlib import blake2b
from typing import Any

from samesay._completions import content_text
from samesay._errors import RowError
from samesay._files.cells import structured
from samesay._files.grouping import merge

Values = dict[str, Any]
_GRADES = {"C": 1, "I": 0}


def lm_eval(lines: list[Values]) -> list[Values]:
    """`resps` has a list for each request, with an answer for each of the task's `repeats`."""
    (line,) = lines
    requests = structured(line["resps"])
    if len(requests) != 1 or not all(isinstance(answer, str) for answer in requests[0]):
        raise RowError("`resps` holds log-likelihoods: only generate_until tasks have answers")
    response, *samples = requests[0]
    arguments = structured(line["arguments"])
    prompt = arguments["gen_args_0"]["arg_0"] if isinstance(arguments, dict) else arguments[0][0]
    if isinstance(prompt, list) and isinstance(prompt[0], str):
        prompt = structured(prompt[0])  # Chat APIs get their messages as one JSON string.
    fields = {"id": line["doc_id"], "prompt": prompt, "response": response}
    return [{**fields, "samples": samples} if samples else fields]


def lm_eval_document(line: Values) -> bytes:
    """The harness writes a line for each document and filter, all with the same answers."""
    same = [line["doc_id"], line.get("arguments"), line["resps"]]
    return blake2b(json.dumps(same, default=str).encode(), digest_size=16).digest()


def inspect(lines: list[Values]) -> list[Values]:
    epochs = sorted(lines, key=lambda line: line["epoch"])
    return [merge([_epoch(line) for line in epochs])]


def _epoch(line: Values) -> Values:
    output = structured(line["output"])
    if not isinstance(output, dict):
        output = {"choices": [{"message": {"content": output}}]}
    answers = [
        _attached(content_text(choice["message"]["content"]), line)
        for choice in output.get("choices") or ()
    ] or [None]
    prompt = line["input"]
    if isinstance(prompt, list):
        prompt = [
            {"role": message["role"], "content": _attached(content_text(message["content"]), line)}
            for message in prompt
        ]
    fields = {
        "id": line["id"],
        "prompt": _attached(prompt, line),
        "model": output.get("model"),
        "response": answers[0],
        "samples": answers[1:],
    }
    if target := line.get("target"):
        fields["references"] = target if isinstance(target, list) else [target]
    grades = {str(score.get("value")) for score in (line.get("scores") or {}).values()}
    if len(grades) == 1 and (grade := grades.pop()) in _GRADES:
        fields["correct"] = _GRADES[grade]
    return {**fields, "metadata": line["metadata"]} if line.get("metadata") else fields


def _attached(text: Any, line: Values) -> Any:
    """Inspect stores a long text once, and refers to it."""
    if isinstance(text, str) and text.startswith("attachment://"):
        return line["attachments"][text.removeprefix("attachment://")]
    return text
