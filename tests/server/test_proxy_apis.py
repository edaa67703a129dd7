"""What holds in each of the three APIs, as its official client sees it."""

import json
import threading

import anthropic
import openai
import psutil
import pytest
from callers import (
    BOTH_WAYS,
    EACH_API,
    ERRORS,
    PATHS,
    PROMPT,
    Caller,
    answer_then,
    body,
    fail_the_answer,
    is_sample,
    tools,
)
from mock_chat import Failure, tool_call
from shop import DOCUMENTS, WRONG

serving = pytest.importorskip("serving").serving
wait_until = pytest.importorskip("serving").wait_until

# More than an LLM's usual eight requests at once.
N = 9
KEYS = {"OPENAI_API_KEY": "the-servers-openai-key", "ANTHROPIC_API_KEY": "the-servers-other-key"}
TRACE = {
    "traceparent": "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01",
    "tracestate": "shop=1",
    "baggage": "plan=free",
}


@pytest.fixture(scope="module")
def server(upstream):
    with serving("--preset", "fast", "--upstream", upstream.url, "-n", N, env=KEYS) as started:
        yield started


def requests_for_samples(api):
    return 1 if api == "chat" else N


def closed_by_proxy(mock):
    """How many requests that the upstream is working on have lost their connection."""
    connections = psutil.Process().net_connections()
    port = int(mock.root.rpartition(":")[2])
    return sum(c.laddr.port == port and c.status == psutil.CONN_CLOSE_WAIT for c in connections)


@EACH_API
@BOTH_WAYS
def test_the_upstreams_reply_comes_with_its_score(caller, mock, fast_checker, api, stream):
    mock.reply = answer_then({"content": "It is Lyon.", "reasoning": "Hm."}, "It is Paris.")
    seen = caller.ask(api, stream)
    with Caller(mock.root) as direct:
        expected = direct.ask(api, stream).final.to_dict()
    final = seen.final.to_dict()
    final.pop("samesay", None)
    assert final == {**expected, "id": final["id"]}
    samples = ["It is Paris."] * N
    score = fast_checker.score("It is Lyon.", samples, prompt=PROMPT).to_dict()
    assert seen.field == {**score, "samples": samples, "usage": seen.field["usage"]}


@EACH_API
def test_the_cost_of_the_samples_is_in_the_result_and_the_metrics(server, caller, mock, api):
    def totals():
        tokens = (server.metric("samesay_sample_tokens_total", kind=kind) for kind in kinds)
        return [server.metric("samesay_sample_requests_total"), *tokens]

    kinds = ("prompt", "completion")
    mock.reply = answer_then("Lyon", "It is Paris.")
    before, seen = totals(), caller.ask(api)
    # The mock counts the words of the last message, and of the replies.
    spent = [requests_for_samples(api), requests_for_samples(api), 3 * N]
    names = ("requests", "prompt_tokens", "completion_tokens")
    assert [seen.field["usage"][name] for name in names] == spent
    assert [now - then for now, then in zip(totals(), before, strict=True)] == spent
    assert getattr(seen.final.usage, "completion_tokens" if api == "chat" else "output_tokens") == 1


@EACH_API
@BOTH_WAYS
def test_the_answer_and_all_its_samples_are_asked_for_at_once(caller, mock, api, stream):
    everyone = threading.Barrier(1 + requests_for_samples(api))
    mock.latency = lambda request: 0 * everyone.wait(30)
    assert caller.ask(api, stream).field["samples_used"] == N
    assert not everyone.broken


@EACH_API
@BOTH_WAYS
def test_an_answer_that_fails_cancels_its_samples(server, caller, mock, api, stream):
    count, may_go = requests_for_samples(api), threading.Event()
    wait_until(lambda: not closed_by_proxy(mock))

    def latency(request):
        wait_until(may_go.is_set if is_sample(request) else lambda: len(mock.requests) > count)
        return 0

    mock.reply, mock.latency = answer_then(Failure(429, "Slow down."), "Paris"), latency
    before = server.metric("samesay_sample_requests_total")
    try:
        with pytest.raises((openai.RateLimitError, anthropic.RateLimitError), match="Slow down"):
            caller.ask(api, stream)
        wait_until(lambda: closed_by_proxy(mock) == count, 20)
    finally:
        may_go.set()
    wait_until(lambda: server.metric("samesay_sample_requests_total") == before + count, 20)


@EACH_API
def test_a_stream_does_not_wait_for_the_samples(server, mock, api):
    has_text = threading.Event()
    mock.reply = "It is Paris."
    mock.latency = lambda request: 0 if not is_sample(request) or has_text.wait(30) else 1 / 0
    with server.client.stream("POST", PATHS[api], json={**body(api), "stream": True}) as reply:
        lines = reply.iter_lines()
        next(line for line in lines if "Paris." in line)
        has_text.set()
        assert f'"samples_used": {N}' in "".join(lines)


@EACH_API
@pytest.mark.parametrize(("hang_up", "cause"), [(False, "Overloaded"), (True, "the upstream")])
def test_a_stream_that_breaks_raises_in_the_client(caller, mock, api, hang_up, cause):
    fail_the_answer(mock, Failure(200, "Overloaded.", hang_up=hang_up), requests_for_samples(api))
    with pytest.raises(ERRORS, match=cause):
        caller.ask(api, stream=True)


@EACH_API
@BOTH_WAYS
def test_a_tool_call_is_held_against_the_samples_calls(caller, mock, api, stream):
    risks = {}
    for city in ("Paris", "Oslo"):
        mock.reply = answer_then(tool_call(), tool_call(arguments=json.dumps({"city": city})))
        seen = caller.ask(api, stream, tools=tools(api))
        assert seen.calls == [("lookup", '{"city": "Paris"}')]
        risks[city] = seen.field["risk_any"]
    assert risks["Paris"] < 0.4 and risks["Oslo"] > 0.6
    assert all(request.body["tools"] == tools(api) for request in mock.requests)


@EACH_API
def test_trace_headers_go_with_every_request_and_cookies_with_none(caller, mock, api):
    caller.ask(api, extra_headers={**TRACE, "x-request-id": "r1", "cookie": "who=me"})
    assert all(TRACE.items() <= request.headers.items() for request in mock.requests)
    assert [is_sample(r) for r in mock.requests if "x-request-id" in r.headers] == [False]
    assert "who=me" not in repr(mock.requests)


def test_each_api_gets_the_callers_key_or_else_its_own_of_the_servers(server, mock):
    # Versions of Anthropic's client differ in where they put the key.
    for name, value in (("x-api-key", "callers-key"), ("authorization", "Bearer callers-key")):
        mock.requests.clear()
        sent = {name: value, "anthropic-beta": "new-things", "anthropic-version": "2030-01-01"}
        server.client.post(PATHS["messages"], json=body("messages"), headers=sent)
        assert [sent.items() <= r.headers.items() for r in mock.requests] == [True] * (1 + N)
        assert "the-servers" not in repr(mock.requests)
    for api, variable in (("responses", "OPENAI_API_KEY"), ("messages", "ANTHROPIC_API_KEY")):
        mock.requests.clear()
        mock.key = KEYS[variable]
        reply = server.client.post(PATHS[api], json=body(api))
        assert reply.json()["samesay"]["samples_used"] == N
        assert [key for key in KEYS.values() if key in repr(mock.requests)] == [mock.key]


@BOTH_WAYS
def test_only_the_answer_is_stored(caller, mock, stream):
    seen = caller.ask("responses", stream, previous_response_id="resp_0", store=True)
    assert seen.field["samples_used"] == N
    assert [stored["store"] for stored in mock.stored] == [True]
    assert {request.body["previous_response_id"] for request in mock.requests} == {"resp_0"}


@pytest.mark.parametrize(
    "writes",
    [
        {"conversation": "conv_1"},
        {"tools": [{"type": "mcp", "server_label": "shop", "connector_id": "orders"}]},
    ],
)
def test_a_request_that_changes_something_upstream_is_sent_once(caller, mock, writes):
    seen = caller.ask("responses", **writes)
    assert (seen.text, seen.field["risk"]) == ("Paris", None)
    assert seen.field["error"]["code"] == "unsampled"
    with_documents = caller.ask("responses", **writes, extra_body={"samesay": {"context": "Paris"}})
    assert with_documents.field["basis"] == "context"
    assert "unsampled" in [warning["code"] for warning in with_documents.field["warnings"]]
    assert len(mock.requests) == 2


@EACH_API
@BOTH_WAYS
def test_a_request_may_bring_documents_in_place_of_samples(caller, mock, fast_checker, api, stream):
    mock.reply = WRONG
    own = {"context": [{"text": text} for text in DOCUMENTS], "n": 0}
    field = caller.ask(api, stream, extra_body={"samesay": own}).field
    expected = fast_checker.score(WRONG, context=DOCUMENTS, prompt=PROMPT).to_dict()
    assert (field["claims"], field["risk"]) == (expected["claims"], expected["risk"])
    assert (field["claims"][1]["status"], field["usage"]["requests"]) == ("contradicted", 0)
    [request] = mock.requests
    assert {name: value for name, value in request.body.items() if name != "stream"} == body(api)


def test_a_search_that_found_no_document_does_not_cost_the_answer(caller, mock):
    seen = caller.ask("chat", extra_body={"samesay": {"context": [], "n": 0}})
    assert (seen.text, seen.field["error"]["code"]) == ("Paris", "empty-context")


@EACH_API
def test_a_request_may_ask_for_fewer_samples_and_a_form(caller, mock, api):
    field = caller.ask(api, extra_body={"samesay": {"n": 2, "form": "long"}}).field
    assert (field["samples_used"], field["form"]) == (2, "long")
    assert not any("samesay" in request.body for request in mock.requests)
    assert caller.ask(api).field["form"] == "short"


@pytest.mark.parametrize(
    ("own", "cause"),
    [
        *(({name: "x"}, "context, n, form") for name in ("nli", "extract", "policy", "upstream")),
        *(({"n": n}, f"0 to {N}") for n in (N + 1, -1, 1.5, True, "3")),
        ({"n": 0}, "only with a `context`"),
        ({"form": ["long"]}, "short, long"),
        ({"context": 7}, "`context` must be text"),
        ("on", "must be an object"),
    ],
)
def test_a_request_chooses_nothing_else_and_pays_nothing_for_trying(caller, mock, own, cause):
    for api, error in (("chat", openai.APIStatusError), ("messages", anthropic.APIStatusError)):
        with pytest.raises(error, match=cause) as raised:
            caller.ask(api, extra_body={"samesay": own})
        assert raised.value.status_code == 422
    assert mock.requests == []


def test_the_fixed_list_is_passed_through(caller, mock):
    client = caller.openai.with_options(default_headers=TRACE)
    vectors = client.embeddings.create(model="mock", input="Paris", extra_body={"samesay": {}})
    assert vectors.data[0].embedding == [0.6, 0.8]
    assert client.moderations.create(input="Paris").results[0].flagged is False
    assert client.models.retrieve("mock").owned_by == "tests"
    assert [model.id for model in caller.anthropic.models.list(limit=5)] == ["mock"]
    with pytest.raises(openai.NotFoundError, match="Not found"):
        client.models.retrieve("org/tuned:v1")
    embedded, *_, listed, named = mock.others
    assert "samesay" not in embedded.body and TRACE.items() <= embedded.headers.items()
    assert listed.path == "/v1/models?limit=5" and "anthropic-version" in listed.headers
    assert named.path == "/v1/models/org%2Ftuned:v1"


def test_tokens_are_counted_by_the_upstream(caller, mock):
    asked = {"model": "mock", "messages": [{"role": "user", "content": "Paris"}]}
    counts = (
        caller.anthropic.messages.count_tokens(**asked),
        caller.openai.responses.input_tokens.count(model="mock", input="Paris"),
    )
    assert [count.input_tokens for count in counts] == [1, 1]
    counted, _ = mock.others
    assert counted.body == asked and "anthropic-version" in counted.headers
    assert mock.requests == []


@pytest.mark.parametrize(
    "route",
    [
        "GET /v1/files",
        "POST /v1/completions",
        "POST /v1/messages/batches",
        "GET /v1/responses/resp_1",
        "GET /v1/chat/completions",
        "DELETE /v1/models/mock",
        "GET /v1/models/..%2Ffiles",
        "GET /v1/models/mock/%2E%2E/%2E%2E/files",
        "GET /v1/models/%252E%252E%252Ffiles",
    ],
)
def test_nothing_else_reaches_the_upstream(server, mock, route):
    reply = server.client.request(*route.split())
    assert (reply.json()["error"]["code"], mock.requests, mock.others) == ("no-route", [], [])


def test_samples_can_wait_for_the_answer_and_a_share_of_answers_be_checked(mock, tmp_path):
    flags = ("--upstream", mock.url, "-n", 1, "--samples-after", "--share", 0.25)
    mock.reply, mock.latency = "Zanzibar", 0.05
    folders = {"SAMESAY_CACHE": str(tmp_path / "cache"), "SAMESAY_STORE": str(tmp_path / "store")}
    with serving("--preset", "fast", *flags, env=folders) as server, Caller(server.url) as caller:
        mock.most_at_once = 0
        fields = [caller.ask("responses", stream=i % 3 == 0).field for i in range(8)]
        assert server.metric("samesay_unchecked_total", reason="share") == 6
        # Without --log, no text is written anywhere.
        written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
        assert b"zanzibar" not in b"".join([*written, server.log.encode()]).lower()
    assert [sum(map(bool, four)) for four in (fields[:4], fields[4:])] == [1, 1]
    assert (len(mock.requests), mock.most_at_once) == (10, 1)
