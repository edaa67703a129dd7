"""The client, the proxy and a log file take the same answer from a provider's reply."""

import json

import pytest
from support import write_jsonl

from samesay._completions import is_cut_off, read_choices, read_request, reply_api, usage_of
from samesay._files import read_rows
from samesay._llm.endpoint import read_completion
from samesay._server.dialects.chat import Chat

PARIS = {"type": "text", "text": "Paris"}


def read_by_all(tmp_path, *choices):
    completion = {"model": "m", "choices": list(choices)}
    (row,) = read_rows([write_jsonl(tmp_path / "log.jsonl", [completion])])
    proxied = Chat().answer_of(completion)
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


CALL = {"id": "c1", "type": "function", "function": {"name": "find", "arguments": '{"q": "x"}'}}
SCHEMA = {"type": "object", "properties": {"q": {"type": "string"}}}
TOOL = {"type": "function", "function": {"name": "find", "parameters": SCHEMA}}
CHAT = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Capital?"},
    {"role": "assistant", "content": "Looking.", "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": '{"city": "Paris"}'},
]
RESPONSES_CALL = {"type": "function_call", "id": "fc", "call_id": "c1", **CALL["function"]}
ANTHROPIC_CALL = {"type": "tool_use", "id": "c1", "name": "find", "input": {"q": "x"}}
GEMINI_CALL = {"functionCall": {"id": "c1", "name": "find", "args": {"q": "x"}}}


def said(text):
    part = {"type": "output_text", "text": text}
    return {"type": "message", "role": "assistant", "content": [part]}


@pytest.mark.parametrize(
    "body",
    [
        {"messages": CHAT, "tools": [TOOL]},
        {
            "instructions": "Be brief.",
            "input": [
                {"role": "user", "content": [{"type": "input_text", "text": "Capital?"}]},
                {"type": "reasoning", "summary": []},
                said("Looking."),
                RESPONSES_CALL,
                {"type": "function_call_output", "call_id": "c1", "output": '{"city": "Paris"}'},
            ],
            "tools": [{"type": "function", **TOOL["function"]}, {"type": "web_search"}],
        },
        {
            "system": [{"type": "text", "text": "Be brief.", "cache_control": {}}],
            "messages": [
                CHAT[1],
                {
                    "role": "assistant",
                    "content": [
                        {"type": "thinking", "thinking": "Hm."},
                        {"type": "text", "text": "Looking."},
                        ANTHROPIC_CALL,
                    ],
                },
                {
                    "role": "user",
                    "content": [
                        {"type": "tool_result", "tool_use_id": "c1", "content": '{"city": "Paris"}'}
                    ],
                },
            ],
            "tools": [{"name": "find", "input_schema": SCHEMA}],
        },
        {
            "systemInstruction": {"parts": [{"text": "Be brief."}]},
            "contents": [
                {"parts": [{"text": "Capital?"}]},
                {"role": "model", "parts": [{"text": "Looking."}, GEMINI_CALL]},
                {"parts": [{"functionResponse": {"id": "c1", "response": {"city": "Paris"}}}]},
            ],
            "tools": [
                {
                    "functionDeclarations": [
                        {"name": "find", "parameters": {**SCHEMA, "type": "OBJECT"}}
                    ]
                }
            ],
        },
    ],
)
def test_one_conversation_reads_the_same_from_each_api(body):
    request = read_request(body)
    assert (request.messages, request.tools, request.has_hidden_turns) == (CHAT, [TOOL], False)


def test_a_request_says_when_the_provider_holds_earlier_turns():
    assert read_request({"input": "And then?", "previous_response_id": "r"}).has_hidden_turns
    assert read_request({"model": "m", "input": [1, 2]}) is None


@pytest.mark.parametrize(
    ("api", "body"),
    [
        (
            "responses",
            {
                "object": "response",
                "status": "incomplete",
                "incomplete_details": {"reason": "max_output_tokens"},
                "output": [{"type": "reasoning"}, said("Looking."), RESPONSES_CALL],
                "usage": {"input_tokens": 5, "output_tokens": 7},
            },
        ),
        (
            "anthropic",
            {
                "content": [{"type": "thinking"}, {**PARIS, "text": "Looking."}, ANTHROPIC_CALL],
                "stop_reason": "max_tokens",
                "usage": {"input_tokens": 2, "cache_read_input_tokens": 3, "output_tokens": 7},
            },
        ),
        (
            "gemini",
            {
                "candidates": [
                    {
                        "content": {
                            "parts": [
                                {"text": "Hm.", "thought": True},
                                {"text": "Looking."},
                                GEMINI_CALL,
                            ]
                        },
                        "finishReason": "MAX_TOKENS",
                    }
                ],
                "usageMetadata": {
                    "promptTokenCount": 5,
                    "candidatesTokenCount": 3,
                    "thoughtsTokenCount": 4,
                },
            },
        ),
    ],
)
def test_one_reply_reads_the_same_from_each_api(api, body):
    (choice,) = read_choices(body)
    assert (choice.text, choice.tool_calls, choice.finish_reason) == ("Looking.", [CALL], "length")
    assert (reply_api(body), usage_of(body)) == (api, (5, 7))


def test_every_providers_way_to_cut_an_answer_off_is_known():
    cut = ["model_length", "insufficient_system_resource", "content_filter: RECITATION", "SAFETY"]
    whole = ["stop", "end_turn", "STOP", "tool_calls", "stop_sequence", "", None, 3]
    assert [r for r in cut + whole if is_cut_off({"finish_reason": r})] == cut


HARMONY = "<|channel|> analysis <|message|> True ? <|end|> <|start|> assistant <|channel|> final"


@pytest.mark.parametrize(
    ("content", "before", "answer", "after"),
    [
        ("False", [*HARMONY.split(), "<|message|>"], ["False"], ["<|return|>"]),
        ("False", ["False", "?", " True", "?", ""], ["Fal", "se"], []),
        ("analysisTrue?assistantfinalNo", ["analysis", "True?", "assistant", "final"], ["No"], []),
        ("<think>Yes?</think>\n\nNo", ["<think>", "Yes?", "</think>", "\n\n"], ["No"], []),
        ("In Tromsø", ["Oslo", "?"], ["In", " Troms", "\\xc3", "\\xb8"], []),
        ("東京", ["Kyoto?", "</think>"], ["\ufffd", "\ufffd", "京"], []),
        ("A", [], ["A", "\n", "Answer", ":"], []),
        ("In Oslo", [], ["\n", "▁In", "▁Oslo", "</s>"], []),
    ],
)
def test_the_logprobs_of_reasoning_are_never_read(tmp_path, content, before, answer, after):
    tokens = [(t, -9) for t in before] + [(t, -1) for t in answer] + [(t, -9) for t in after]
    logprobs = {"content": [{"token": token, "logprob": n} for token, n in tokens]}
    choice = {"message": {"content": content}, "finish_reason": "stop", "logprobs": logprobs}
    (reply,) = read_completion(json.dumps({"choices": [choice]}), "a server", str).replies
    logged, _, _ = read_by_all(tmp_path, choice)
    assert reply.logprobs == logged["logprobs"]["response"] == [-1] * len(answer)
    assert "?" not in reply.text
