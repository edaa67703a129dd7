import socket

import openai
import pytest
from callers import answer_then, fail_the_answer
from mock_chat import Failure
from support import run_samesay

from samesay._errors import SetupError
from samesay._server.settings import Settings

serving = pytest.importorskip("serving").serving

TOKEN, KEY = "the-servers-token", "the-servers-own-key"
ROW = {"response": "Paris", "samples": ["Paris"]}
ASK = {"model": "m", "messages": [{"role": "user", "content": "Capital?"}]}


@pytest.fixture(scope="module")
def server(upstream):
    env = {"SAMESAY_TOKEN": TOKEN, "OPENAI_API_KEY": KEY}
    with serving("--preset", "fast", "--upstream", upstream.url, env=env) as started:
        yield started


def settings(host, token=None, allowed=()):
    return Settings(host=host, port=0, allowed_hosts=allowed, token=token, queue=1, deadline=1)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "checks.example", "0"])
def test_any_address_but_loopback_needs_a_token(host):
    with pytest.raises(SetupError, match="needs a token"):
        settings(host)


def test_a_public_address_takes_any_name_unless_some_are_listed():
    assert settings("192.0.2.1", TOKEN).serves("checks.example")
    assert not settings("127.0.0.1", TOKEN).serves("checks.example")
    listed = settings("192.0.2.1", TOKEN, ("checks.example",))
    assert listed.serves("checks.example:8080") and not listed.serves("other.example")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        # The second flag stops the start too, so nothing is bound even if the first check breaks.
        (["--host", "0.0.0.0", "--preset", "none"], "needs a token"),
        (["--token", "two words"], "without spaces"),
        (["--deadline", "nan"], "--deadline"),
        (["--allow-host", "https://checks.example"], "takes a host name"),
        (["-n", "3", "--shadow"], "need --upstream: -n, --shadow"),
        (["--upstream", "http://127.0.0.1:0", "--header", "Content-Length: 1"], "cannot be set"),
        (["--upstream", "localhost:8000"], "must look like"),
        (["--upstream", "http://127.0.0.1:0", "--extra-body", "[]"], "JSON object"),
        (["--upstream", "http://127.0.0.1:0", "--temperature", "-1"], "temperature"),
    ],
)
def test_bad_settings_stop_the_start(flags, cause):
    finished = run_samesay("serve", "--port", 0, "--preset", "fast", *flags)
    assert finished.returncode == 2
    assert cause in finished.stderr and len(finished.stderr.splitlines()) == 1


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        finished = run_samesay("serve", "--preset", "fast", "--port", port)
    assert finished.returncode == 2
    assert f"cannot listen on 127.0.0.1 port {port}" in finished.stderr


@pytest.mark.parametrize("given", [b"", b"Bearer", b"Bearer the-servers", b"Bearer \xe9", TOKEN])
def test_nothing_is_done_without_the_token(server, mock, given):
    headers = {"Authorization": given}
    replies = [
        server.score(ROW, headers=headers),
        server.client.post("/v1/chat/completions", json=ASK, headers=headers),
        server.client.get("/v1/models", headers=headers),
        server.client.get("/metrics", headers=headers),
    ]
    assert [reply.status_code for reply in replies] == [401] * 4
    assert replies[0].headers["WWW-Authenticate"] == "Bearer"
    assert mock.requests == []


def test_the_page_and_the_probe_need_no_token(server):
    assert [server.client.get(path).status_code for path in ("/", "/healthz")] == [200, 200]
    assert server.score(ROW, headers={"Authorization": f"bearer {TOKEN}"}).status_code == 200


def test_the_token_stays_here_and_the_servers_key_goes_upstream(server, client, mock):
    mock.key = KEY
    client = client.with_options(api_key=TOKEN, default_headers={"api-key": TOKEN})
    assert client.chat.completions.create(**ASK).samesay["samples_used"] == 10
    assert len(mock.requests) == 2
    assert TOKEN not in repr(mock.requests)


def test_no_secret_reaches_a_caller_the_log_or_the_metrics(server, client, mock):
    client = client.with_options(api_key=TOKEN)
    wrong_key = Failure(401, f"Incorrect API key provided: {KEY}.", code="invalid_api_key")
    fail_the_answer(mock, wrong_key)
    with pytest.raises(openai.AuthenticationError, match=r"provided: \[key\]"):
        client.chat.completions.create(**ASK)

    mock.reply = answer_then(f"It is {KEY}.", wrong_key)
    reply = client.chat.completions.create(**ASK)
    assert reply.samesay["error"]["code"] == "bad-key"
    metrics = server.client.get("/metrics", headers={"Authorization": f"Bearer {TOKEN}"})
    seen = reply.model_dump_json() + metrics.raise_for_status().text + server.log
    assert KEY not in seen and TOKEN not in seen


def test_the_servers_headers_go_with_every_request_and_stay_secret(mock):
    gateway = "the-gateways-own-key"
    own = ("--header", f"Api-Key: {gateway}", "--header", "OpenAI-Project: ours")
    flags = ("--preset", "fast", "--upstream", mock.url, *own)
    with serving(*flags, env={"OPENAI_API_KEY": KEY}) as server:
        server.client.headers["OpenAI-Project"] = "theirs"
        server.client.get("/v1/models")
        fail_the_answer(mock, Failure(401, f"Incorrect API key provided: {gateway}."))
        reply = server.client.post("/v1/chat/completions", json=ASK)
    assert "provided: [key]" in reply.text and gateway not in reply.text
    sent = [request.headers for request in (*mock.requests, *mock.others)]
    assert [(h["api-key"], h["openai-project"]) for h in sent] == [(gateway, "ours")] * 3
    assert KEY not in repr(sent)
