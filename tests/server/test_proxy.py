import json

import openai
import pytest
from callers import answer_then, fail_the_answer, is_sample
from mock_chat import Failure

serving = pytest.importorskip("serving").serving
wait_until = pytest.importorskip("serving").wait_until

MESSAGES = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Capital?"}]
ASK = {"model": "m", "messages": MESSAGES}


@pytest.fixture(scope="module")
def server(upstream):
    flags = ("--upstream", upstream.url, "-n", 4, "--extra-body", '{"do_sample": true}')
    env = {"OPENAI_API_KEY": "the-servers-own-key"}
    with serving("--preset", "fast", *flags, env=env) as started:
        yield started


def test_the_usual_reply_comes_with_a_score(client, mock, fast_checker):
    mock.reply = answer_then({"content": "Lyon", "reasoning": "Hm."}, "Paris")
    proxied = client.chat.completions.create(**ASK, logprobs=True, n=2).to_dict()
    direct = client.with_options(base_url=mock.url).chat.completions.create(
        **ASK, logprobs=True, n=2
    )
    expected = fast_checker.score("Lyon", ["Paris"] * 4, prompt=MESSAGES).to_dict()
    assert proxied["samesay"].pop("usage")["completion_tokens"] == 4
    assert proxied.pop("samesay") == {**expected, "samples": ["Paris"] * 4}
    assert proxied == {**direct.to_dict(), "id": proxied["id"]}


def test_the_request_goes_as_it_came_and_the_samples_vary_freely(client, mock):
    own = {"temperature": 0, "top_p": 0.1, "seed": 5, "max_tokens": 9, "store": True}
    own |= dict.fromkeys(("top_k", "best_of", "top_n_sigma", "mirostat"), 1) | {"samplers": []}
    client = client.with_options(organization="org-1", project="p")
    client.chat.completions.create(**ASK, extra_body=own)
    answer, samples = sorted(mock.requests, key=is_sample)
    assert answer.body == {**ASK, **own}
    for request in (answer, samples):
        assert request.headers["openai-organization"] == "org-1"
        assert request.headers["openai-project"] == "p"
    varied = {"temperature": 1, "top_p": 1, "seed": 6, "max_tokens": 9, "n": 4, "do_sample": True}
    assert samples.body == {**ASK, **varied}


def test_the_callers_key_is_used_and_the_servers_only_without_one(server, client, mock):
    client.chat.completions.create(**ASK)
    server.client.post("/v1/chat/completions", json=ASK)
    keys = [request.headers["authorization"] for request in mock.requests]
    assert keys == ["Bearer callers-key"] * 2 + ["Bearer the-servers-own-key"] * 2


def test_a_request_cannot_choose_the_upstream_or_a_local_model(client, mock):
    elsewhere = {"base_url": "http://127.0.0.1:0/v1", "upstream": "http://127.0.0.1:0/v1"}
    reply = client.chat.completions.create(
        model="hf:some/model", messages=MESSAGES, extra_body=elsewhere, extra_query=elsewhere
    )
    assert reply.samesay["samples_used"] == 4
    assert [request.body["model"] for request in mock.requests] == ["hf:some/model"] * 2


def test_a_streams_score_is_in_a_last_chunk_that_has_a_choice(client, mock):
    mock.reply = "It is Paris."
    chunks = list(client.chat.completions.create(**ASK, stream=True))
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == "It is Paris."
    assert [hasattr(chunk, "samesay") for chunk in chunks] == [False] * 5 + [True]
    assert chunks[-1].samesay["samples_used"] == 4
    assert len({chunk.id for chunk in chunks}) == 1


def test_the_clients_stream_helper_keeps_its_usage(client, mock):
    with client.chat.completions.stream(**ASK, stream_options={"include_usage": True}) as stream:
        *_, last = (event.chunk for event in stream if event.type == "chunk")
        final = stream.get_final_completion()
    assert (final.choices[0].message.content, final.usage.completion_tokens) == ("Paris", 1)
    assert last.samesay["samples"] == ["Paris"] * 4


def test_a_caller_leaving_a_stream_frees_its_place(server, client, mock):
    mock.reply, mock.chunk_delay = "word " * 600, 0.1
    with client.chat.completions.create(**ASK, stream=True) as stream:
        next(stream)
        wait_until(lambda: len(mock.requests) == 2)
    wait_until(lambda: server.metric("samesay_requests_accepted") == 0, 20)
    assert "Traceback" not in server.log


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("status", [400, 401, 404, 429, 500, 503])
def test_an_upstream_error_keeps_its_status(client, mock, status, stream):
    failure = Failure(status, "No.", headers={"retry-after": "7", "set-cookie": "who=first"})
    fail_the_answer(mock, failure)
    with pytest.raises(openai.APIStatusError) as raised:
        client.chat.completions.create(**ASK, stream=stream)
    reply = raised.value.response
    assert (reply.status_code, reply.json()) == (status, failure.payload())
    assert reply.headers["retry-after"] == "7" and "set-cookie" not in reply.headers
    assert ["cookie" in request.headers for request in mock.requests] == [False] * 2


@pytest.mark.parametrize(
    "failure",
    [
        Failure(hang_up=True),
        Failure(200, body=b"<html>"),
        Failure(200, body={"choices": []}),
        Failure(307, headers={"location": "/v1/chat/completions"}),
    ],
)
def test_no_usable_reply_is_a_502(server, mock, failure):
    fail_the_answer(mock, failure)
    reply = server.client.post("/v1/chat/completions", json=ASK)
    assert (reply.status_code, reply.json()["error"]["code"]) == (502, "upstream")
    assert len(mock.requests) == 2


def test_the_reply_says_when_scoring_failed(client, mock):
    mock.reply = answer_then("Paris", Failure(429, "Spent.", "insufficient_quota"))
    reply = client.chat.completions.create(**ASK)
    assert reply.choices[0].message.content == "Paris"
    assert (reply.samesay["risk"], reply.samesay["error"]["code"]) == (None, "quota")


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ({"content": None}, "no-response"),
        ({"content": None, "refusal": "I'm sorry, I can't help with that."}, "refusal"),
        ({"content": "Paris", "finish_reason": "length"}, "answer-cut-off"),
    ],
)
def test_an_odd_answer_is_named(client, mock, answer, code):
    mock.reply = answer_then(answer, "Paris")
    field = client.chat.completions.create(**ASK).samesay
    assert code in [notice["code"] for notice in (field["error"], *field["warnings"]) if notice]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ([], "must be an object"),
        ({"messages": MESSAGES}, "`model`"),
        ({"model": "m", "messages": []}, "`messages`"),
        ({"model": "m", "messages": ["Capital?"]}, "`messages`"),
    ],
)
def test_a_bad_request_never_goes_upstream(server, mock, body, cause):
    reply = server.client.post("/v1/chat/completions", content=json.dumps(body))
    assert reply.status_code == 422 and cause in reply.json()["error"]["message"]
    assert mock.requests == []


def test_the_models_are_listed(client):
    assert [model.id for model in client.models.list()] == ["mock"]


def test_an_account_header_that_cannot_be_passed_on_is_refused_before_paying(server, mock):
    headers = {"OpenAI-Project": "på".encode()}
    reply = server.client.post("/v1/chat/completions", json=ASK, headers=headers)
    assert (reply.status_code, mock.requests) == (422, [])
    assert "openai-project must be printable ASCII" in reply.text
