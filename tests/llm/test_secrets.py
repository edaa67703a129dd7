"""No credential reaches an output, a message, a log or the store, however a server spells it."""

import html
import json
import logging
import pickle
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mock_chat import Failure, MockChat, tool_call
from support import run_samesay, write_jsonl

from samesay import LLM, SamesayError
from samesay._llm.loop import run
from samesay._llm.sampler import Sampler, Sampling
from samesay._llm.secrets import Secrets

KEY = "Zq7/Xw9+Vk3&Tj5=Rh1/Pm8"
PARTS = ("Zq7", "Xw9", "Vk3", "Tj5", "Rh1", "Pm8")


def as_json(text):
    return json.dumps(text)[1:-1].replace("/", "\\/").replace("+", "\\u002B")


SPELLINGS = [
    str,
    str.upper,
    as_json,
    lambda key: as_json(as_json(key)),
    lambda key: "".join(f"\\u{ord(letter):04x}" for letter in key),
    lambda key: repr(key.encode())[2:-1],
    quote_plus,
    lambda key: quote(quote(key, safe=""), safe=""),
    lambda key: as_json(quote(key)),
    lambda key: html.escape(key).replace("/", "&#x2F;").replace("=", "&#61;"),
]


def draw(llm):
    sampler = Sampler(Sampling(llm), "Capital?")
    run(sampler.draw(range(1), False))
    return sampler


def leaks(text):
    return [part for part in PARTS if part.lower() in text.lower()]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.from_regex(r"[A-Z]{4}[0-9][A-Za-z0-9/+=&<'\"\\_ -]{3,40}[A-Z]", fullmatch=True),
    st.sampled_from(SPELLINGS),
    st.sampled_from(["", "İ\\n é %41 &lt; "]),
)
def test_every_spelling_is_hidden_and_nothing_else(key, spell, before):
    text = f"{before}key: {spell(key)}, or {spell(key)}."
    assert Secrets(key).hide(text) == f"{before}key: [key], or [key]."


@pytest.mark.parametrize("prefix", ["", "a", "Bearer :"])
def test_base64_and_parts_of_a_key_are_hidden(prefix):
    secrets = Secrets(KEY)
    assert len(secrets.hide(b64encode(f"{prefix}{KEY}".encode()).decode())) < 25
    assert {secrets.hide(f"{KEY[i : i + 16]}...") for i in range(8)} == {"[key]..."}
    assert Secrets("ab12cd34ef").hide("100%ab12cd34ef") == "100%[key]"


def test_json_stays_json():
    body = json.dumps({"error": json.dumps({"message": f'"{KEY}" \\{KEY}\\'})}).replace("/", "\\/")
    message = json.loads(json.loads(Secrets(KEY).hide(body))["error"])["message"]
    assert message == '"[key]" [key]\\'


def places(url):
    encoded = quote(KEY, safe="")
    return {
        "key": {"base_url": url, "api_key": KEY},
        "password": {"base_url": url.replace("//", f"//ann:{encoded}@")},
        "user": {"base_url": url.replace("//", f"//{encoded}@")},
        "query": {"base_url": f"{url}?api-version=1&code={encoded}"},
        "header": {"base_url": url, "headers": {"X-Gateway": f"Bearer {KEY}"}},
    }


@pytest.mark.parametrize("place", places(""))
@pytest.mark.parametrize("status", [401, 400, 200])
def test_an_error_that_quotes_the_request_shows_no_credential(place, status, caplog):
    def echo(request, _):
        sent = f"{request.path} {request.headers.get('authorization')} {KEY}"
        return Failure(status, body=f'{{"oops": "{as_json(as_json(sent))}"'.encode())

    caplog.set_level(logging.INFO)
    with MockChat(echo) as server:
        llm = LLM("m", retries=0, **places(server.url)[place])
        with pytest.raises(SamesayError, match=r"\[key\]") as raised:
            raise draw(llm).error
    if login := server.requests[0].headers.get("authorization"):
        assert login.split()[-1][:6] not in str(raised.value)
    assert not leaks(f"{raised.value} {caplog.text} {llm!r} {pickle.dumps(llm)}")


def test_a_key_is_hidden_before_a_long_message_is_shortened():
    with MockChat(Failure(400, f"{'x' * 390} {KEY}")) as server:
        assert not leaks(str(draw(LLM("m", server.url, api_key=KEY)).error))


@pytest.mark.parametrize("reply", [f"Bad key {KEY}", tool_call(arguments=as_json(KEY))])
def test_a_key_in_an_answer_reaches_neither_the_row_nor_the_store(reply, store):
    with MockChat(reply) as server:
        row = draw(LLM("m", server.url, api_key=KEY, logprobs=True, store=True)).fill({})
    assert "[key]" in str(row) and not leaks(str(row))
    stored = b"".join(path.read_bytes() for path in store.rglob("*") if path.is_file())
    assert b"[key]" in stored and b"Xw9+Vk3" not in stored and b"Tj5=Rh1" not in stored


def test_a_placeholder_key_and_a_descriptive_header_garble_no_answer():
    answer = "Ask anything at https://shop.example/help, or of the Customer Support Team."
    headers = {"HTTP-Referer": "https://shop.example/help", "X-Team": "Customer Support Team"}
    with MockChat(answer) as server:
        sampler = draw(LLM("m", server.url, api_key="anything", headers=headers))
    assert sampler.fill({})["samples"] == [answer]


@pytest.mark.parametrize("api", ["chat", "messages"])
def test_a_redirect_takes_credentials_to_no_other_server(api):
    with MockChat("Paris") as first, MockChat("Lyon") as second:
        llm = LLM("m", first.url, api=api, api_key=KEY, headers={"api-key": KEY})
        route = "/messages" if api == "messages" else "/chat/completions"
        for server, answer in ((first, "Paris"), (second, "Lyon")):
            first.fail(307, headers={"location": server.url + route})
            assert draw(llm).fill({})["samples"] == [answer]
    assert first.requests[1].headers["api-key"] == KEY
    assert not leaks(str(second.requests[0].headers))


def test_a_pickle_s_headers_come_from_the_environment(monkeypatch):
    with MockChat("Paris") as server:
        llm = LLM("m", server.url, headers={"X-Gateway": KEY, "X-Title": "shop"})
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\n")
        draw(pickle.loads(pickle.dumps(llm)))
    assert server.requests[0].headers.items() >= {"x-gateway": KEY, "x-title": "shop"}.items()


def test_the_command_shows_no_header_s_value(tmp_path):
    rows = write_jsonl(tmp_path / "rows.jsonl", [{"prompt": "Capital?"}])
    with MockChat(Failure(400, body=f'"No {as_json(KEY)}'.encode())) as server:
        command = ("sample", rows, "--model", "m", "--base-url", server.url, "--header")
        echoed = run_samesay(*command, f"api-key: {KEY}")
        mistyped = run_samesay(*command, f"api-key {KEY}")
    assert "[key]" in echoed.stdout and "NAME: VALUE" in mistyped.stderr
    assert not leaks(echoed.stdout + echoed.stderr + mistyped.stderr)


def test_what_a_trace_header_carries_is_no_secret():
    order = "order-48213-a7f3-2291"
    secrets = Secrets(headers={"X-Correlation-Id": order, "baggage": f"o={order}", "x-auth": KEY})
    assert secrets.hide_in_answer(f"{order} for {KEY}") == f"{order} for [key]"
