"""What particular providers and networks do, through the real client."""

import gzip
import json
import math
import socket
import socketserver
import threading
import time
from contextlib import contextmanager, suppress

import pytest
from mock_chat import Failure, MockChat

from samesay import LLM, SamesayError
from samesay._llm import transport
from samesay._llm.loop import run
from samesay._llm.questions import probability_of_true
from samesay._llm.replies import Reply
from samesay._llm.sampler import Sampler, Sampling

QUESTION = {"question": "Capital?", "answer": "Lyon"}


def draw(llm, n=2, **sampling):
    sampler = Sampler(Sampling(llm, **sampling), "Capital?")
    run(sampler.draw(range(n), False))
    return sampler


def samples(llm, n=2):
    return draw(llm, n).fill({})["samples"]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_logprobs_refused_with_403_are_no_bad_key(api):
    refusal = Failure(403, "You are not allowed to request logprobs from this model")

    def reply(request, _):
        return refusal if "logprobs" in json.dumps(request.body) else "False"

    with MockChat(reply) as server:
        assert samples(LLM("m", server.url, api=api, logprobs=True)) == ["False"] * 2
        assert run(probability_of_true(LLM("m", server.url, api=api), QUESTION)) == 0


def token(text, **rivals):
    tops = [{"token": name, "logprob": math.log(p)} for name, p in rivals.items()]
    return {"token": text, "logprob": math.log(rivals.get(text, 0.5)), "top_logprobs": tops}


def gpt_oss_tokens(special):
    def marks(*names):
        return [token(name) for name in names if special or not name.startswith("<|")]

    return [
        *marks("<|channel|>", "analysis", "<|message|>", "Is", " it"),
        token(" true", **{" true": 0.99}),
        *marks("?", "<|end|>", "<|start|>", "assistant", "<|channel|>", "final", "<|message|>"),
        token("False", **{"False": 0.9, "True": 0.1}),
        *marks("<|return|>"),
    ]


@pytest.mark.parametrize(
    ("content", "special"),
    [("False", True), ("False", False), ("analysisIs it true?assistantfinalFalse", False)],
)
def test_gpt_oss_s_hidden_reasoning_is_in_neither_logprobs_nor_p_true(content, special):
    with MockChat({"content": content, "logprobs": {"content": gpt_oss_tokens(special)}}) as server:
        llm = LLM("m", server.url, logprobs=True)
        row = draw(llm, 1).fill({})
        assert run(probability_of_true(llm, QUESTION)) == pytest.approx(0.1)
    assert (row["samples"], row["logprobs"]["samples"]) == (["False"], [[math.log(0.9)]])


def test_nor_in_those_that_the_first_release_stored():
    tokens = [[each["token"], each["logprob"], {}] for each in gpt_oss_tokens(True)]
    stored = {"text": "False", "finish_reason": "stop", "tokens": tokens, "sent": {}}
    assert Reply.from_stored(stored).logprobs == [math.log(0.9)]


@pytest.mark.parametrize(
    ("choice", "text", "cause"),
    [
        ({"finish_reason": "length", "message": {"content": ""}}, None, "raise --max-tokens"),
        ({"finish_reason": "model_length", "message": {"content": ""}}, None, "raise --max-tokens"),
        ({"finish_reason": "model_length", "message": {"content": "Pa"}}, "Pa", None),
        (
            {"finish_reason": "insufficient_system_resource", "message": {"content": "Pa"}},
            "Pa",
            None,
        ),
        ({"finish_reason": "content_filter: RECITATION"}, None, "filter withheld it"),
    ],
)
def test_each_provider_s_cut_off_is_marked_and_not_tried_again(choice, text, cause):
    with MockChat(Failure(200, body={"choices": [choice]})) as server:
        sampler = draw(LLM("m", server.url), 1)
    row = sampler.fill({})
    assert (row["samples"], row["sample_info"][0]["cut_off"]) == ([text], True)
    assert len(server.requests) == 1
    assert text or cause in str(sampler.unusable(False, True))


def gemini_limit(delay, quota="GenerateRequestsPerMinutePerProjectPerModel"):
    details = [{"violations": [{"quotaId": quota}]}, {"retryDelay": delay}]
    error = {"code": 429, "message": "You exceeded your current quota.", "details": details}
    return Failure(429, body=[{"error": error}])


@pytest.mark.parametrize(("delay", "least"), [("0.3s", 0.3), ("0s", 1)])
def test_gemini_s_retry_delay_is_obeyed(delay, least):
    with MockChat("Paris") as server:
        server.fail(**vars(gemini_limit(delay)))
        assert samples(LLM("m", server.url)) == ["Paris"] * 2
    assert server.requests[1].time - server.requests[0].time >= least


def test_gemini_s_daily_limit_stops_the_run():
    with (
        MockChat(gemini_limit("30s", "GenerateRequestsPerDayPerProjectPerModel")) as server,
        pytest.raises(SamesayError, match="the quota is spent"),
    ):
        draw(LLM("m", server.url))


def test_no_request_fails_while_a_rate_limit_serves_others():
    lock, served = threading.Lock(), [0.0]

    def one_at_a_time(request, _):
        with lock:
            if time.monotonic() < served[0] + 0.02:
                return gemini_limit("0.03s")
            served[0] = time.monotonic()
            return "Paris"

    with MockChat(one_at_a_time) as server:
        assert samples(LLM("m", server.url, api="responses"), 24) == ["Paris"] * 24


def openrouter(status, raw):
    metadata = {"raw": raw, "provider_name": "Some"}
    error = {"code": status, "message": "Provider returned error", "metadata": metadata}
    return Failure(status, body={"error": error})


@pytest.mark.parametrize("raw", ["The image is too wide.", '{"message": "The image is too wide."}'])
def test_openrouter_s_cause_is_shown(raw):
    with MockChat(openrouter(400, raw)) as server:
        message = str(draw(LLM("m", server.url)).error)
    assert message.endswith("Provider returned error: The image is too wide.")


def test_openrouter_s_cause_is_acted_on():
    refusal = openrouter(400, json.dumps({"error": {"message": "No.", "param": "top_p"}}))
    with MockChat(lambda request, _: refusal if "top_p" in request.body else "Paris") as server:
        assert samples(LLM("m", server.url)) == ["Paris"] * 2


@pytest.mark.parametrize(
    ("settings", "sent"),
    [
        ({"api_key": "k1"}, ("k1", "Bearer k1")),
        ({"api_key": "eyJa.b.c"}, (None, "Bearer eyJa.b.c")),
        ({"headers": {"API-Key": "k1"}}, ("k1", None)),
    ],
)
def test_azure_s_deployments_get_the_header_that_they_read(settings, sent, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "not-for-azure")
    with MockChat() as server:
        draw(LLM("m", f"{server.root}/openai/deployments/d?api-version=1", **settings))
    (request,) = server.requests
    assert request.path == "/openai/deployments/d/chat/completions?api-version=1"
    assert (request.headers.get("api-key"), request.headers.get("authorization")) == sent


@pytest.mark.parametrize(
    ("marks", "message", "top_k", "temperature", "ignored"),
    [
        ({"system_fingerprint": "fp_ollama"}, {}, 0, 1, "top_k"),
        ({"system_fingerprint": "fp_ollama"}, {}, None, 0.5, None),
        ({"model": "deepseek-reasoner"}, {"reasoning_content": "Hm."}, None, 0.5, "temperature"),
        ({"model": "deepseek-chat"}, {}, 0, 0.5, None),
    ],
)
def test_a_setting_that_is_known_to_be_ignored_is_warned_of_once(
    marks, message, top_k, temperature, ignored, caplog
):
    body = {**marks, "choices": [{"message": {"content": "Paris", **message}}]}
    with MockChat(Failure(200, body=body)) as server:
        draw(LLM("m", server.url, extra_body={"top_k": top_k}), temperature=temperature)
    assert caplog.messages == [f"m's server is known to ignore `{ignored}`"] * bool(ignored)


def test_a_reply_past_the_limit_fails_once_however_it_is_compressed():
    body = json.dumps({"choices": [{"message": {"content": "a" * (33 << 20)}}]}).encode()
    huge = Failure(200, body=gzip.compress(body, 1), headers={"content-encoding": "gzip"})
    with MockChat(huge) as server:
        error = draw(LLM("m", server.url), 1).error
    assert (error.code, len(server.requests)) == ("limit", 1)
    assert "33,554,432 bytes: raise it with --limit bytes=N" in error.message
    with MockChat("a" * 2000) as server:
        assert draw(LLM("m", server.url, max_bytes=2000), 1).error.code == "limit"
        assert draw(LLM("m", server.url, max_bytes=3000), 1).error is None


@contextmanager
def socks_proxy(port, greeting=b"\x05\x00"):
    """Leads to `port` on loopback, whatever it is asked for."""

    def carry(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(16)
            self.request.sendall(greeting)
            if greeting[0] != 5:
                return
            proxy.asked.append(self.request.recv(64))
            self.request.sendall(b"\x05\x00\x00\x01" + bytes(6))
            with socket.create_connection(("127.0.0.1", port)) as onward:
                threading.Thread(target=carry, args=(onward, self.request), daemon=True).start()
                carry(self.request, onward)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as proxy:
        proxy.daemon_threads, proxy.block_on_close, proxy.asked = True, False, []
        threading.Thread(target=proxy.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield proxy
        finally:
            proxy.shutdown()


@pytest.fixture
def use_proxy(monkeypatch):
    def use(url, no_proxy=""):
        for name in ("all_proxy", "http_proxy", "https_proxy", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.delenv(name.upper(), raising=False)
        monkeypatch.setenv("ALL_PROXY", url)
        monkeypatch.setenv("NO_PROXY", no_proxy)
        transport._shared_client.cache_clear()

    yield use
    transport._shared_client.cache_clear()


@pytest.mark.parametrize(
    ("scheme", "no_proxy", "through"),
    [("socks5", "", 1), ("socks5", "127.0.0.1", 0), ("socks", "127.0.0.1", 0)],
)
def test_a_socks_proxy_is_used_unless_no_proxy_says_not(scheme, no_proxy, through, use_proxy):
    with MockChat("Paris") as server, socks_proxy(int(server.root.split(":")[-1])) as proxy:
        use_proxy(f"{scheme}://127.0.0.1:{proxy.server_address[1]}", no_proxy)
        assert samples(LLM("m", server.url)) == ["Paris"] * 2
    assert len(proxy.asked) == through


@pytest.mark.parametrize(
    ("scheme", "message"), [("socks", "must start with"), ("socks5", "the proxy .* failed")]
)
def test_an_unusable_proxy_is_named_without_its_login(scheme, message, use_proxy):
    with MockChat() as server, socks_proxy(int(server.root.split(":")[-1]), b"HTTP/1.1") as proxy:
        use_proxy(f"{scheme}://ann:hunter2@127.0.0.1:{proxy.server_address[1]}")
        with pytest.raises(SamesayError, match=message) as raised:
            draw(LLM("m", server.url))
    assert "hunter2" not in str(raised.value)
