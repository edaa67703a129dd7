"""The habits of real chat servers, through the real client."""

import socket
import time
from email.utils import formatdate
from itertools import pairwise

import pytest
from mock_chat import Failure, MockChat

from samesay import LLM, SamesayError
from samesay._errors import SetupError
from samesay._llm import Upstream, channel
from samesay._llm.loop import run
from samesay._llm.sampler import Sampler, Sampling

KEY = "sk-not-a-real-key-0123456789"


def numbered(request, draw):
    return f"answer {draw}"


def draw(llm, n=5, prompt="Capital?", response=True, **sampling):
    sampler = Sampler(Sampling(llm, **sampling), prompt)
    run(sampler.draw(range(n), response))
    return sampler


def texts(sampler):
    row = sampler.fill({})
    return [row["response"], *row["samples"]]


def codes(sampler):
    return [notice.code for notice in sampler.notices()]


def test_one_request_serves_when_n_is_honoured():
    with MockChat(numbered) as server:
        llm = LLM("m", server.url)
        assert texts(draw(llm)) == [f"answer {i}" for i in range(6)]
    (request,) = server.requests
    assert request.body == {
        "model": "m",
        "messages": [{"role": "user", "content": "Capital?"}],
        "temperature": 1.0,
        "top_p": 1.0,
        "n": 6,
    }
    assert str(llm.usage) == "1 request, 1 prompt tokens, 12 completion tokens"


@pytest.mark.parametrize(
    ("habit", "first", "later"),
    [("ignore", 6, [None] * 6), ("refuse", 7, [None] * 6), (1, 7, [None] * 6), (4, 3, [2, 4])],
)
def test_samples_are_topped_up_and_the_habit_is_remembered(habit, first, later):
    with MockChat(numbered, n=habit) as server:
        llm = LLM("m", server.url)
        assert len(set(texts(draw(llm)))) == 6
        assert len(server.requests) == first
        assert len(set(texts(draw(llm)))) == 6
    asked = [request.body.get("n") for request in server.requests[first:]]
    assert sorted(asked, key=str) == later


@pytest.mark.parametrize(
    "failure",
    [
        Failure(500, "n_cmpl cannot be greater than the number of slots, please increase -np"),
        Failure(400, body=[{"error": {"code": 400, "message": "Multiple candidates is off"}}]),
        Failure(400, "Bad request."),
        Failure(422, body={"detail": "Unsupported fields in the request: {'n'}"}),
    ],
)
def test_other_ways_of_refusing_n(failure):
    with MockChat(lambda r, i: failure if "n" in r.body else f"answer {i}") as server:
        assert len(set(texts(draw(LLM("m", server.url, retries=0))))) == 6


@pytest.mark.parametrize("habit", ["honour", "ignore", "refuse", 4])
@pytest.mark.parametrize("seed", [{"seed": 100}, {"extra_body": {"seed": 100}}])
def test_every_draw_has_a_seed_of_its_own(habit, seed):
    with MockChat(numbered, n=habit) as server:
        sampler = draw(LLM("m", server.url, **seed))
        run(sampler.draw(range(5, 8), False))
    assert texts(sampler) == [f"answer {100 + i}" for i in range(9)]


def test_a_reasoning_model_gets_only_what_it_takes_and_that_is_recorded(caplog):
    refused = ("temperature", "top_p", "logprobs", "max_tokens", "seed")
    with MockChat(numbered, n="refuse", refuse=refused) as server:
        llm = LLM("m", server.url, max_tokens=50, logprobs=True, seed=1)
        sampler = draw(llm)
        before = len(server.requests)
        draw(llm)
    assert sampler.fill({})["sample_info"][0] == {
        "model": "m",
        "temperature": None,
        "max_completion_tokens": 50,
        "finish_reason": "stop",
    }
    assert len(server.requests) == before + 6
    assert caplog.text.count("refuses `temperature`") == 1
    assert codes(sampler) == ["no-logprobs"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("logprobs", "`logprobs` is not supported with this model"),
        ("seed", 'Invalid JSON payload received. Unknown name "seed": Cannot find field.'),
        ("top_p", "`temperature` and `top_p` cannot both be specified for this model."),
    ],
)
def test_a_parameter_named_only_in_the_message_is_dropped(name, message):
    with MockChat(lambda r, i: Failure(400, message) if name in r.body else "Paris") as server:
        draw(LLM("m", server.url, seed=1, logprobs=True))
    first, second = (request.body for request in server.requests)
    assert first.keys() - second.keys() == {name}


def test_a_token_limit_is_never_dropped_and_one_prompt_teaches_nothing():
    def reply(request, i):
        return Failure(400, "max_tokens is too large") if request.prompt == "bad" else "Paris"

    with MockChat(reply) as server:
        llm = LLM("m", server.url, max_tokens=9)
        assert "max_tokens is too large" in str(draw(llm, prompt="bad").error)
        draw(llm)
    assert all(9 in request.body.values() for request in server.requests)
    assert (server.requests[-1].body["max_tokens"], server.requests[-1].body["n"]) == (9, 6)


@pytest.mark.parametrize(
    ("reply", "text"),
    [
        ({"content": "Paris", "reasoning": "Lyon?"}, "Paris"),
        ({"content": "Paris", "reasoning_content": "Lyon?"}, "Paris"),
        ("<think>Lyon?</think>\n\nParis", "Paris"),
        ("Lyon?\n</think>\nParis", "Paris"),
        ("<think>Lyon? Or", None),
        ("[THINK]Lyon?[/THINK] <scratchpad>No.</scratchpad>Paris", "Paris"),
        ("<think>Lyon?</think><answer>Paris</answer>", "<answer>Paris</answer>"),
        ("End it with `</think>`.", "End it with `</think>`."),
        ("Wrap it in <think> and </think>.", "Wrap it in <think> and </think>."),
        ({"content": "", "reasoning": "Lyon?", "finish_reason": "length"}, None),
        ({"content": None, "refusal": "I can't help with that."}, "I can't help with that."),
        ({"content": None, "finish_reason": "content_filter"}, None),
        ({"content": None, "finish_reason": "tool_calls"}, None),
        ({"content": [{"type": "thinking"}, {"type": "text", "text": "Paris"}]}, "Paris"),
        ("<think>Lyon?</think>Paris</think>Nice", "Paris</think>Nice"),
        ("", ""),
        ("Par\ud800is", "Par\ud800is"),
    ],
)
def test_only_the_answer_is_kept(reply, text):
    with MockChat(reply) as server:
        for _ in ("drawn", "stored"):
            assert texts(draw(LLM("m", server.url, store=True), 1, "Why\ud800?")) == [text, text]
    assert len(server.requests) == 1


def test_cut_off_samples_are_marked_and_the_others_are_not():
    filtered = {"content": "It", "finish_reason": "content_filter"}
    with MockChat(["Paris", "It is Paris, I think", "Paris", filtered]) as server:
        sampler = draw(LLM("m", server.url, max_tokens=3), 3)
    assert [info.get("cut_off") for info in sampler.fill({})["sample_info"]] == [True, None, True]
    assert codes(sampler) == ["cut-off"]


def test_logprobs_are_kept_without_those_of_the_reasoning():
    with MockChat(["<think> a b </think> In Paris", "Lyon"]) as server:
        row = draw(LLM("m", server.url, logprobs=True), 1).fill({})
    assert row["logprobs"] == {"response": [-0.25, -0.25], "samples": [[-0.25]]}


def test_extra_fields_are_sent_and_null_removes_one():
    with MockChat() as server:
        extra = {"provider": {"require_parameters": True}, "top_p": None}
        draw(LLM("m", server.url, extra_body=extra))
    assert server.requests[0].body["provider"] == {"require_parameters": True}
    assert "top_p" not in server.requests[0].body


@pytest.mark.parametrize(
    ("reply", "warns"), [("The bridge is long. " * 6, True), ("Paris, of course.", False)]
)
def test_only_long_copies_suggest_that_the_server_is_not_sampling(reply, warns):
    with MockChat(reply) as server:
        assert codes(draw(LLM("m", server.url))) == ["not-sampling"] * warns


def test_temperature_zero_is_not_sampling():
    with MockChat("Paris") as server:
        assert codes(draw(LLM("m", server.url), temperature=0)) == ["not-sampling"]


def test_a_second_model_takes_turns_and_never_draws_the_response():
    with MockChat("first") as one, MockChat("second") as two:
        sampler = draw(LLM("a", one.url), 6, mix=LLM("b", two.url), mix_share=1 / 3)
    assert texts(sampler) == ["first", *["first", "first", "second"] * 2]
    assert "".join(info["model"] for info in sampler.fill({})["sample_info"]) == "aabaab"


@pytest.mark.parametrize(
    "failure",
    [
        *(Failure(status) for status in (408, 409, 429, 500, 503)),
        Failure(200, code=502),
        Failure(200, body={"choices": [{"finish_reason": "error", "message": {"content": "Pa"}}]}),
        Failure(200, body={"choices": None}),
        Failure(200, body=b"<html>Gateway</html>"),
        Failure(502, body=b"\xff\xfe"),
        Failure(hang_up=True),
    ],
)
def test_a_passing_failure_is_tried_again_but_not_for_ever(failure):
    with MockChat("Paris") as server:
        server.fail(**vars(failure), times=5)
        llm = LLM("m", server.url, retries=2)
        assert draw(llm, 1).error.code == "llm-unavailable"
        assert texts(draw(llm, 1)) == ["Paris", "Paris"]
    assert len(server.requests) == llm.usage.requests == 6


def test_pauses_double(monkeypatch):
    monkeypatch.setattr(channel, "FIRST_PAUSE", 0.04)
    with MockChat() as server:
        server.fail(503, times=3)
        draw(LLM("m", server.url))
    gaps = [b.time - a.time for a, b in pairwise(server.requests)]
    assert all(gap >= least for gap, least in zip(gaps, (0.03, 0.06, 0.12), strict=True))


@pytest.mark.parametrize(
    "headers",
    [
        lambda: {"retry-after": "0.3"},
        lambda: {"retry-after-ms": "300", "retry-after": "9999"},
        lambda: {"retry-after": formatdate(int(time.time() + 2), usegmt=True)},
    ],
)
def test_retry_after_is_obeyed(headers):
    with MockChat() as server:
        server.fail(429, headers=headers())
        assert draw(LLM("m", server.url)).error is None
    assert server.requests[1].time - server.requests[0].time >= 0.3


@pytest.mark.parametrize(
    ("failure", "code"),
    [
        (Failure(429, "Out.", "insufficient_quota", "credit_balance_exhausted"), "quota"),
        (Failure(429, "Out.", "error", "project_spend_limit_exceeded"), "quota"),
        (Failure(402, "Out."), "quota"),
        (Failure(200, "Out.", code=402), "quota"),
        (Failure(429, "Out.", headers={"retry-after": "86400"}), "quota"),
        (Failure(401, "Out."), "bad-key"),
        (Failure(400, body=[{"error": {"message": "API key not valid. Out."}}]), "bad-key"),
        (Failure(404, "Out."), "unknown-model"),
    ],
)
def test_a_lasting_failure_stops_at_once_and_spares_later_calls(failure, code):
    with MockChat(n="ignore") as server:
        llm = LLM("m", server.url, concurrency=1)
        draw(llm, 1)
        server.fail(**vars(failure))
        with pytest.raises(SetupError, match=r"Out\.") as raised:
            draw(llm, 20)
        assert (raised.value.code, len(server.requests)) == (code, 3)
        assert draw(llm, 1).error is None


@pytest.mark.parametrize(
    "failure",
    [
        Failure(400, "The prompt triggered the policy.", code="content_filter", param="prompt"),
        Failure(403, "Your input was flagged by moderation."),
        Failure(400, "'max_tokens' is too large: the maximum context length is 4096 tokens."),
    ],
)
def test_a_refused_prompt_fails_alone_and_once(failure):
    with MockChat(failure) as server:
        assert draw(LLM("m", server.url, max_tokens=5)).error.code == "llm-refused"
    assert len(server.requests) == 1


def test_a_slow_reply_times_out():
    with MockChat(latency=2) as server:
        error = draw(LLM("m", server.url, timeout=0.1, retries=1)).error
    assert error.code == "llm-unavailable"
    assert "in 0.1 s" in str(error)


def test_a_server_that_was_never_there_stops_the_call():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"http://user:{KEY}@127.0.0.1:{unheard.getsockname()[1]}/v1"
        with pytest.raises(SetupError, match="is the server running") as raised:
            draw(LLM("m", url))
    assert KEY not in str(raised.value)


def test_the_key_is_sent_and_never_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    with MockChat(key="another") as server:
        with pytest.raises(SetupError, match=r"provided: \[key\]"):
            draw(LLM("m", server.url))
        assert draw(LLM("m", server.url, api_key="another")).error is None
    assert KEY not in repr(LLM("m", api_key=KEY))


def test_the_account_comes_from_the_environment_and_no_cookie_is_kept(monkeypatch):
    monkeypatch.setenv("OPENAI_PROJECT_ID", "proj_1")
    with MockChat() as server:
        server.fail(503, headers={"set-cookie": "user=first"})
        assert draw(LLM("m", f"{server.url}/?api-version=1")).error is None
    assert server.requests[1].headers["openai-project"] == "proj_1"
    assert "cookie" not in server.requests[1].headers


def test_concurrency_and_rate_are_bounded():
    with MockChat(n="ignore", latency=0.1) as server:
        draw(LLM("m", server.url, concurrency=3), 9)
    assert server.most_at_once in (2, 3)
    with MockChat(n="ignore") as server:
        started = time.monotonic()
        draw(LLM("m", server.url, requests_per_minute=600), 4)
    assert server.requests[-1].time - started >= 0.4


def test_a_proxied_request_is_remote_and_has_only_its_callers_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    body = {"model": "hf:x", "messages": [], "stream": True, "n": 1, "seed": 5, "max_tokens": 7}
    with MockChat() as server:
        upstream = Upstream(server.url)
        draw(upstream.llm(body, None), 2, response=False)
        draw(upstream.llm(body, "theirs"), 2, response=False)
    anonymous, keyed = server.requests
    assert "authorization" not in anonymous.headers
    assert keyed.headers["authorization"] == "Bearer theirs"
    assert keyed.body.items() >= {"model": "hf:x", "n": 2, "seed": 6, "max_tokens": 7}.items()
    assert "stream" not in keyed.body


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"model": " "}, "a name or a function"),
        ({"model": lambda messages: "", "store": True}, "a lambda has none"),
        ({"concurrency": 0}, "concurrency must be a whole number from 1"),
        ({"top_p": 2}, "top_p must be"),
        ({"timeout": float("nan")}, "timeout must be"),
        ({"extra_body": [1]}, "JSON object"),
        ({"extra_body": {"n": 3}}, "cannot set `n`"),
        ({"base_url": "localhost:8000"}, "base URL"),
        ({"api_key": 5}, "api_key must be text"),
        ({"api_key": "two\nlines"}, "API key"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(SamesayError, match=message):
        Sampler(Sampling(LLM(**{"model": "m", **settings})), "Capital?")
