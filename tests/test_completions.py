"""The client, the proxy and a log file take the same answer from a provider's reply."""

import json

import pytest
from support import write_jsonl

from samesay._files import read_rows
from samesay._llm.endpoint import read_completion
from samesay._server.replies import UpstreamAnswer

PARIS = {"type": "text", "text": "Paris"}


def read_by_all(tmp_path, *choices):
    completion = {"model": "m", "choices": list(choices)}
    (row,) = read_rows([write_jsonl(tmp_path / "log.jsonl", [completion])])
    proxied = UpstreamAnswer()
    proxied.add(completion)
    drawn = read_completion(json.dumps(completion), "a server", str).replies
    return row.fields, [reply.text for reply in drawn], proxied.text


@pytest.mark.parametrize(
    "message",
    [
        {"content": "Paris", "reasoning_content": "Lyon?"},
        {"content": [{"type": "reasoning", "text": "Lyon?"}, PARIS]},
        {"content": [{"type": "thinking", "thinking": [{**PARIS, "text": "Lyon?"}]}, PARIS]},
        {"content": [{"text": "Lyon?", "thought": True}, {"text": "Paris"}]},
        {"content": [{"type": "output_text", "text": "Par"}, {"type": "image_url"}, "is"]},
        {"content": None, "refusal": "Paris"},
        {"content": "", "refusal": "Paris"},
    ],
)
def test_only_the_answer_is_read(tmp_path, message):
    logged, drawn, proxied = read_by_all(tmp_path, {"message": message, "finish_reason": "stop"})
    assert (logged["response"], drawn, proxied) == ("Paris", ["Paris"], "Paris")


def test_half_an_answer_that_ended_in_an_error_is_a_failed_draw(tmp_path):
    broken = {"index": 1, "message": {"content": "Pa"}, "finish_reason": "error"}
    logged, drawn, _ = read_by_all(tmp_path, {"message": {"content": "Paris"}}, broken)
    assert (logged["samples"], drawn) == ([None], ["Paris"])


def test_a_log_of_the_older_completions_api_is_read(tmp_path):
    choice = {"text": "Paris", "finish_reason": "stop", "logprobs": {"token_logprobs": [None, -1]}}
    row, _ = read_rows([write_jsonl(tmp_path / "log.jsonl", [{"id": 1, "choices": [choice]}] * 2)])
    assert (row.fields["response"], row.fields["logprobs"]["response"]) == ("Paris", [-1])
