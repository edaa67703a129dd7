"""The Responses API and Anthropic Messages, through the real client."""

import asyncio
import json
import threading

import pytest
from mock_chat import Failure, MockChat, tool_call
from support import read_jsonl, run_samesay, write_jsonl

from samesay import LLM, Result, SamesayError
from samesay._asking import sample_and_score
from samesay._files.layouts.exchanges import request_fields
from samesay._llm import Upstream, as_judge
from samesay._llm.loop import run
from samesay._llm.sampler import Sampler, Sampling

OTHERS = ("responses", "messages")
ALL = ("chat", *OTHERS)
SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
CHAT_TOOL = {"type": "function", "function": {"name": "lookup", "parameters": SCHEMA}}
TOOLS = {
    "chat": CHAT_TOOL,
    "responses": {"type": "function", "name": "lookup", "parameters": SCHEMA},
    "messages": {"name": "lookup", "input_schema": SCHEMA},
}
IMAGE = "data:image/png;base64,AAAA"


def call(number):
    function = {"name": "lookup", "arguments": f'{{"city": "{number}"}}'}
    return {"id": f"call.{number}", "type": "function", "function": function}


CONVERSATION = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": ["Where?", {"type": "image_url", "image_url": {"url": IMAGE}}]},
    {"role": "assistant", "content": "", "tool_calls": [call(1), call(2)]},
    {"role": "tool", "tool_call_id": "call.1", "content": "Rain"},
    {"role": "tool", "tool_call_id": "call.2", "content": "Sun"},
]


def draw(llm, n=2, prompt="Capital?", **row):
    sampler = Sampler(Sampling(llm), prompt, fields=row)
    run(sampler.draw(range(n), False))
    assert sampler.error is None
    return sampler.fill({})


@pytest.mark.parametrize("api", OTHERS)
def test_each_sample_is_one_request_that_stores_nothing(api, caplog):
    with MockChat([{"content": "It is Paris", "reasoning": "Lyon?"}]) as server:
        llm = LLM("m", server.url, api=api, max_tokens=2, seed=1)
        row = draw(llm, 3)
    assert row["samples"] == ["It is"] * 3
    assert [request.api for request in server.requests] == [api] * 3
    assert not server.stored
    info = {"model": "m", "temperature": 1.0, "max_tokens": 2, "finish_reason": "length"}
    assert row["sample_info"][0] == info | {"cut_off": True} | (
        {"top_p": 1.0} if api == "responses" else {}
    )
    assert str(llm.usage) == "3 requests, 3 prompt tokens, 6 completion tokens"
    assert caplog.text.count("refuses `seed`") == 1


def test_a_conversation_in_the_words_of_responses():
    with MockChat("Paris") as server:
        draw(LLM("m", server.url, api="responses", tools=[CHAT_TOOL]), 1, CONVERSATION)
    body = server.requests[0].body
    image = {"type": "input_image", "image_url": IMAGE, "detail": "auto"}
    assert body["input"] == [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "input_text", "text": "Where?"}, image]},
        *({"type": "function_call", "call_id": f"call.{i}", **call(i)["function"]} for i in (1, 2)),
        {"type": "function_call_output", "call_id": "call.1", "output": "Rain"},
        {"type": "function_call_output", "call_id": "call.2", "output": "Sun"},
    ]
    assert body["tools"] == [{**TOOLS["responses"], "strict": False}]


def test_a_conversation_in_the_words_of_messages():
    def text(words):
        return {"type": "text", "text": words}

    with MockChat("Paris") as server:
        row = draw(LLM("m", server.root, api="messages", tools=[CHAT_TOOL]), 1, CONVERSATION)
    source = {"type": "base64", "media_type": "image/png", "data": "AAAA"}
    calls = [
        {"type": "tool_use", "id": f"call_{i}", "name": "lookup", "input": {"city": f"{i}"}}
        for i in (1, 2)
    ]
    results = [
        {"type": "tool_result", "tool_use_id": f"call_{i}", "content": [text(said)]}
        for i, said in ((1, "Rain"), (2, "Sun"))
    ]
    assert server.requests[0].body == {
        "model": "m",
        "temperature": 1.0,
        "max_tokens": 4096,
        "system": [text("Be brief.")],
        "messages": [
            {"role": "user", "content": [text("Where?"), {"type": "image", "source": source}]},
            {"role": "assistant", "content": calls},
            {"role": "user", "content": results},
        ],
        "tools": [TOOLS["messages"]],
    }
    assert row["sample_info"][0]["max_tokens"] == 4096


@pytest.mark.parametrize("api", ALL)
@pytest.mark.parametrize("form", ALL)
def test_tools_in_any_form_are_offered_and_calls_come_back_alike(api, form):
    with MockChat(tool_call()) as server:
        (sample,) = draw(LLM("m", server.url, api=api, tools=[TOOLS[form]]), 1)["samples"]
    assert server.requests[0].body["tools"][0].items() >= TOOLS[api].items()
    assert sample["tool_calls"] == tool_call()["tool_calls"]


def test_responses_give_logprobs():
    with MockChat("In Paris") as server:
        row = draw(LLM("m", server.url, api="responses", logprobs=True), 1)
    assert row["logprobs"] == {"samples": [[-0.25, -0.25]]}


@pytest.mark.parametrize(
    ("api", "refused", "sent"),
    [
        ("chat", (), "stop"),
        ("chat", ("stop",), None),
        ("responses", (), None),
        ("messages", (), "stop_sequences"),
        ("messages", ("stop_sequences",), None),
    ],
)
def test_a_row_s_stops_are_sent_or_else_applied(api, refused, sent):
    with MockChat("In Paris\nQ: And Peru?", refuse=refused) as server:
        row = draw(LLM("m", server.url, api=api, logprobs=True), 1, stop=["Q:"])
    if sent:
        assert server.requests[-1].body[sent] == ["Q:"]
    else:
        assert row["samples"] == ["In Paris"]
        assert api == "messages" or row["logprobs"]["samples"] == [[-0.25, -0.25]]


def test_a_row_s_schema_is_sent_in_each_api_s_words():
    named = {"name": "place", "schema": SCHEMA}
    form = {"type": "json_schema", "json_schema": named}
    with MockChat("{}") as server:
        for api in ALL:
            draw(LLM("m", server.url, api=api), 1, response_format=form)
        draw(LLM("m", server.url), 1, response_format="a table", stop="Main Street")
    chat, responses, messages, other = (request.body for request in server.requests)
    assert chat["response_format"] == form
    assert responses["text"] == {"format": {"type": "json_schema", **named}}
    assert messages["output_config"] == {"format": {"type": "json_schema", "schema": SCHEMA}}
    assert not other.keys() & {"response_format", "stop"}


@pytest.mark.parametrize(
    ("route", "api"), [("chat/completions", "chat"), ("responses/", "responses"), ("messages",) * 2]
)
def test_a_whole_url_chooses_the_api(route, api):
    with MockChat("Paris") as server:
        draw(LLM("m", f"{server.url}/{route}?api-version=1"), 1)
    assert server.requests[0].path == f"/v1/{route.strip('/')}?api-version=1"
    assert server.requests[0].api == api


def test_each_vendor_s_key_goes_only_to_its_own_api(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-openai")
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    with MockChat("Paris", key="for-anthropic") as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.root)
        with pytest.raises(SamesayError, match="set ANTHROPIC_API_KEY"):
            draw(LLM("m", api="messages"), 1)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "for-anthropic")
        draw(LLM("m", api="messages"), 1)
    assert "for-openai" not in str([request.headers for request in server.requests])


@pytest.mark.parametrize(
    ("api", "failure"),
    [
        ("messages", Failure(529, "Overloaded")),
        ("responses", Failure(200, body={"object": "response", "status": "failed", "output": []})),
    ],
)
def test_their_passing_failures_are_tried_again(api, failure):
    with MockChat("Paris") as server:
        server.fail(**vars(failure))
        assert draw(LLM("m", server.url, api=api), 1)["samples"] == ["Paris"]


def test_a_claude_that_takes_no_temperature_goes_without():
    refusal = Failure(400, "`temperature` is deprecated for this model.")
    with MockChat(lambda r, _: refusal if "temperature" in r.body else "Paris") as server:
        row = draw(LLM("m", server.url, api="messages"))
    assert [info["temperature"] for info in row["sample_info"]] == [None, None]


def test_stored_replies_are_kept_apart_by_api():
    with MockChat(lambda request, _: request.api) as server:
        for api in ALL * 2:
            assert draw(LLM("m", server.url, api=api, store=True), 1)["samples"] == [api]
    assert len(server.requests) == 3


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"api": "response"}, "did you mean 'responses'"),
        ({"api": "responses", "extra_body": {"input": "x"}}, "cannot set `input`"),
        ({"api": "responses", "extra_body": {"store": True}}, "cannot set `store`"),
        ({"api": "responses", "extra_body": {"background": True}}, "cannot set `background`"),
        ({"api": "responses", "extra_body": {"conversation": "c"}}, "cannot set `conversation`"),
        ({"headers": ["a: b"]}, "headers must be a dict"),
        ({"headers": {"a": "b\r\nc: d"}}, "printable ASCII"),
        ({"headers": {"Content-Length": "1"}}, "cannot be set"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(SamesayError, match=message):
        LLM("m", **settings)


def test_a_row_cannot_have_the_provider_run_a_tool():
    with MockChat() as server:
        tools = [{"type": "mcp", "server_label": "mail"}]
        sampler = Sampler(
            Sampling(LLM("m", server.url, api="responses")), "Send it.", "", {"tools": tools}
        )
        run(sampler.draw(range(1), False))
    assert (sampler.error.code, server.requests) == ("unsampled", [])


CACHED = [{"type": "text", "text": "Capital?", "cache_control": {"type": "ephemeral"}}]


@pytest.mark.parametrize(
    ("api", "kept", "dropped"),
    [
        (
            "responses",
            {"input": "Capital?", "instructions": "Be brief.", "previous_response_id": "resp_1"}
            | {"tools": [{"type": "web_search"}], "max_output_tokens": 50},
            {"store": True, "background": True, "metadata": {"a": "b"}, "include": ["x"]},
        ),
        (
            "messages",
            {"messages": [{"role": "user", "content": CACHED}], "system": "Be brief."}
            | {"tools": [TOOLS["messages"]], "max_tokens": 50, "metadata": {"user_id": "u"}},
            {},
        ),
    ],
)
def test_a_caller_s_own_request_is_sampled_all_at_once(api, kept, dropped):
    together = threading.Barrier(12, timeout=30)
    body = {"model": "m", "stream": True, "temperature": 0, **kept, **dropped}
    with MockChat(lambda *_: f"Paris {together.wait()}", key="theirs") as server:
        llm = Upstream(server.url).llm(body, "theirs", {"traceparent": "00-1"}, api=api)
        assert len(set(draw(llm, 12, "not sent")["samples"])) == 12
    own = {"store": False, "top_p": 1.0} if api == "responses" else {}
    for request in server.requests:
        assert request.body == {"model": "m", "temperature": 1.0, **kept, **own}
        assert request.headers["traceparent"] == "00-1"


@pytest.mark.parametrize(
    ("api", "fields"),
    [
        ("responses", {"conversation": "conv_1"}),
        ("responses", {"prompt": {"id": "pmpt_1"}}),
        ("responses", {"tools": [{"type": "mcp"}]}),
        ("chat", {"tools": [{"type": "mcp"}]}),
        ("responses", {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]}),
        ("messages", {"mcp_servers": [{"name": "mail"}]}),
        ("messages", {"tools": [{"type": "code_execution_20250825", "name": "code"}]}),
    ],
)
def test_a_request_with_effects_is_not_sampled(api, fields):
    with pytest.raises(SamesayError) as raised:
        Upstream("http://127.0.0.1:0/v1").llm({"model": "m", **fields}, None, api=api)
    assert raised.value.code == "unsampled"


def test_samples_are_drawn_before_the_answer_arrives():
    async def score(row, _):
        return Result(response=row["response"], samples=tuple(row["samples"]))

    async def check(server):
        async def answer():
            assert len(server.requests) == 2
            return {"response": "Lyon"}

        llm = LLM("m", server.url, api="messages")
        settings = {"n": 2, "temperature": 1.0, "response": None, "policy": None}
        return await sample_and_score("Capital?", llm=llm, score=score, answer=answer(), **settings)

    with MockChat("Paris") as server:
        _, result = asyncio.run(check(server))
    assert (result.response, result.samples) == ("Lyon", ("Paris", "Paris"))
    assert (result.usage.requests, result.usage.completion_tokens) == (2, 2)


@pytest.mark.parametrize("api", OTHERS)
def test_they_serve_as_judges(api):
    with MockChat() as server:
        judge = as_judge(LLM("m", server.url, api=api))
        assert judge.judge(["Owls fly.", "Pigs fly."], "Owls fly.") == [1, 0]


def test_the_commands_take_an_api_and_headers(tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Capital?", "references": ["Paris"]}])
    flags = ("--api", "messages", "--header", "X-Team: a", "--header", "X-Gate:b: c")
    with MockChat() as server, MockChat("Lyon") as other:
        sampled = run_samesay(
            *("sample", rows, "-n", 2, "--model", "m", "--base-url", server.url, *flags),
            *("--mix", "o", "--mix-url", other.url, "-o", tmp_path / "sampled.jsonl"),
        )
        scored = run_samesay(
            *("score", tmp_path / "sampled.jsonl", "--preset", "fast", "--method", "p-true"),
            *("--generator", "m", "--generator-url", server.url, *flags),
        )
    assert read_jsonl(tmp_path / "sampled.jsonl")[0]["samples"][1] == "Lyon", sampled.stderr
    assert json.loads(scored.stdout)["samesay"]["scores"] == {"p-true": 0.0}, scored.stderr
    sent = {(r.api, r.headers["x-team"], r.headers["x-gate"]) for r in server.requests}
    assert sent == {("messages", "a", "b: c")}
    assert other.requests[0].api == "chat" and "x-team" not in other.requests[0].headers


@pytest.mark.parametrize(("api", "warnings"), [("chat", 0), ("responses", 0), ("messages", 1)])
def test_a_format_that_cannot_be_sent_is_warned_of_once(api, warnings, caplog):
    with MockChat("{}") as server:
        draw(LLM("m", server.url, api=api), 3, response_format={"type": "json_object"})
    assert ("json_object" in json.dumps(server.requests[0].body)) != warnings
    assert caplog.text.count("no such `response_format`") == warnings


@pytest.mark.parametrize(
    "words",
    [
        [
            {"type": "function", "function": {"name": "lookup"}},
            {"type": "function", "name": "lookup"},
            {"type": "tool", "name": "lookup"},
        ],
        ["required", "required", {"type": "any"}],
    ],
)
def test_a_call_that_a_logged_request_forced_is_forced_in_each_api(words):
    logged = [{"messages": CONVERSATION[:1], "tools": [CHAT_TOOL], "tool_choice": w} for w in words]
    rows = list(map(request_fields, logged))
    assert [row["tool_choice"] for row in rows] == [words[0]] * 3
    with MockChat("Paris") as server:
        for api in ALL:
            draw(LLM("m", server.url, api=api), 1, tools=[CHAT_TOOL], tool_choice=words[0])
        draw(LLM("m", server.url), 1, tool_choice=words[0])
    assert [request.body.get("tool_choice") for request in server.requests] == [*words, None]
