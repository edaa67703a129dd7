import math
from contextlib import contextmanager
from dataclasses import replace

import openai
import pydantic
import pytest
from callers import BOTH_WAYS, EACH_API, ERRORS, PATHS, answer_then, body, fail_the_answer, tools
from mock_chat import Failure, tool_call
from support import run_samesay

from samesay import Checker, Claim, Decision, Doubt, Evidence, Group, Policy, Result
from samesay._policy.rule import Rule
from samesay._policy.setup import Setup
from samesay._policy.stopping import Stop
from samesay._recipe import stored_recipe
from samesay._server.replies import samesay_field

serving = pytest.importorskip("serving").serving
wait_until = pytest.importorskip("serving").wait_until

ASK = {"model": "m", "messages": [{"role": "user", "content": "Tell me."}]}
COUNTED = {"include_usage": True}
UNSURE = "Not sure."
KNOWN = "Ada Lovelace was born in London. Ada Lovelace wrote notes on the Analytical Engine."
INVENTED = "Ada Lovelace founded a bakery in Zanzibar."


def write_policy(path, checker, level, stops=()):
    """Its threshold for claims lies between the known and the invented, whatever the weights."""
    *known, invented = checker.score(f"{KNOWN} {INVENTED}", [KNOWN] * 6).claims
    between = (max(claim.risk for claim in known) + invented.risk) / 2
    rule = Rule(
        threshold=0.5,
        min_samples=6,
        max_samples=6,
        languages=("en",),
        probabilities=((0.0, 0.0), (1.0, 1.0)),
        usual_risks=tuple(step / 100 for step in range(50)),
        rows=1000,
    )
    setup = Setup(
        scoring=stored_recipe(checker.signature).risk_parts(),
        samples=6,
        max_samples=6,
        models=(),
        temperatures=(),
    )
    Policy(
        promise="",
        summary=(),
        level=level,
        bound="confident",
        max_error=0.2,
        confidence=0.9,
        abstain_text=UNSURE,
        setup=setup,
        stops=stops,
        rules={"short": rule, "long": replace(rule, threshold=between)},
    ).save(path)
    return path


@pytest.fixture(scope="module")
def policy(tmp_path_factory, fast_checker):
    return write_policy(tmp_path_factory.mktemp("policy") / "p.json", fast_checker, "claim")


@contextmanager
def proxy(upstream, policy):
    with serving("--policy", policy, "--upstream", upstream.url) as started:
        yield started


@pytest.fixture(scope="module")
def server(upstream, policy):
    with proxy(upstream, policy) as started:
        yield started


def script(mock, answer, *samples):
    """The answer comes with its text repeated wherever real servers repeat it."""
    if isinstance(answer, str):
        answer = {"content": answer, "reasoning": answer, "audio": {"transcript": answer}}
    mock.reply = answer_then(answer, *samples)


@pytest.fixture
def ask(server, caller):
    """The text that the official client sees, the `samesay` field, and every byte sent."""

    def ask(api, stream, **more):
        if api == "chat":
            more |= {"logprobs": True} | ({"stream_options": COUNTED} if stream else {})
        seen = caller.ask(api, stream, **more)
        assert getattr(seen.final.usage, "prompt_tokens" if api == "chat" else "input_tokens") == 1
        sent = server.client.post(PATHS[api], json={**body(api), **more, "stream": stream})
        return seen.text, seen.field, sent.raise_for_status().text

    return ask


@EACH_API
@BOTH_WAYS
def test_a_supported_answer_is_given_whole(ask, mock, api, stream):
    script(mock, {"content": KNOWN, "reasoning": "Recalling."}, KNOWN)
    text, field, sent = ask(api, stream)
    assert (text, field["decision"]["action"]) == (KNOWN, "answer")
    assert "Recalling." in sent
    assert field["samples_used"] == 6


@EACH_API
@BOTH_WAYS
@pytest.mark.parametrize(
    ("answer", "samples"),
    [
        ("Zanzibar", ["Oslo", "Lima", "Quito", "Bern", "Riga", "Zanzibar"]),
        (f"{INVENTED} She was the queen of Zanzibar.", [f"{KNOWN} She never saw Oslo."]),
        (tool_call(arguments='{"city": "Zanzibar"}'), [tool_call(arguments='{"city": "Oslo"}')]),
    ],
    ids=["short", "long", "call"],
)
def test_nothing_of_a_withheld_answer_is_sent(ask, mock, api, stream, answer, samples):
    script(mock, answer, *samples)
    text, field, sent = ask(api, stream)
    assert (text, field["decision"]["action"]) == (UNSURE, "abstain")
    assert field["risk"] is not None and field["usage"]["requests"] > 0
    assert "zanzibar" not in sent.lower() and "Oslo" not in sent


@EACH_API
@BOTH_WAYS
def test_nothing_of_a_dropped_claim_is_sent(ask, mock, api, stream):
    script(mock, f"<think>Maybe Zanzibar.</think>{INVENTED} {KNOWN}", KNOWN)
    text, field, sent = ask(api, stream)
    assert (text.strip(), field["decision"]["action"]) == (KNOWN, "trim")
    assert [claim["keep"] for claim in field["claims"]] == [True, True]
    assert "Zanzibar" not in sent and "bakery" not in sent


@EACH_API
@BOTH_WAYS
def test_a_failure_to_score_abstains(ask, mock, api, stream):
    script(mock, "Zanzibar", Failure(400, "No."))
    text, field, sent = ask(api, stream)
    assert (text, field["risk"], field["error"]["code"]) == (UNSURE, None, "llm-refused")
    assert "Zanzibar" not in sent


@EACH_API
@BOTH_WAYS
def test_a_tool_call_that_is_repeated_passes_without_its_unchecked_text(
    ask, caller, mock, api, stream
):
    script(mock, {**tool_call(), "content": INVENTED}, tool_call())
    text, field, sent = ask(api, stream, tools=tools(api))
    assert (text, field["decision"]["action"]) == ("", "answer")
    assert "text-withheld" in [warning["code"] for warning in field["warnings"]]
    assert "call_1" in sent and "Zanzibar" not in sent
    assert caller.ask(api, stream).calls == [("lookup", '{"city": "Paris"}')]


@pytest.mark.parametrize("kind", ["shell", "local_shell", "apply_patch", "computer"])
def test_sound_text_does_not_carry_an_unchecked_action_past_the_policy(server, mock, kind):
    def sent(*items):
        said = {"type": "message", "content": [{"type": "output_text", "text": KNOWN}]}
        whole = {"object": "response", "status": "completed", "output": [*items, said]}
        script(mock, Failure(200, body=whole), KNOWN)
        return server.client.post(PATHS["responses"], json=body("responses"))

    call = {"type": f"{kind}_call", "call_id": "c1", "action": {"text": "Zanzibar"}}
    run_there = sent(call, {"type": f"{kind}_call_output", "call_id": "c1"})
    assert run_there.json()["samesay"]["decision"]["action"] == "answer"
    reply = sent(call)
    assert reply.json()["samesay"]["decision"]["action"] == "abstain"
    assert "Zanzibar" not in reply.text


def test_a_policy_that_picks_the_best_answer_can_be_tried_in_shadow(mock, tmp_path):
    path = write_policy(tmp_path / "p.json", Checker(preset="fast", best=True), "answer")
    script(mock, "Zanzibar", "Oslo")
    with serving("--policy", path, "--upstream", mock.url, "--shadow") as server:
        assert "Zanzibar" in server.client.post(PATHS["chat"], json=ASK).text
        wait_until(lambda: server.metric("samesay_decisions_total", action="answer") == 1)


def test_a_policy_of_release_0_1_0_passes_a_tool_call_as_it_did(mock, tmp_path):
    checker = Checker(preset="fast", recipe=1)
    script(mock, {**tool_call(), "content": INVENTED}, KNOWN)
    with proxy(mock, write_policy(tmp_path / "p.json", checker, "claim")) as server:
        reply = server.client.post(PATHS["chat"], json={**ASK, "tools": tools("chat")})
        field = reply.json()["samesay"]
        assert (field["risk"], field["decision"], len(mock.requests)) == (None, None, 1)
        assert [warning["code"] for warning in field["warnings"]] == ["tool-call", "text-withheld"]
        assert "call_1" in reply.text and "Zanzibar" not in reply.text
        script(mock, KNOWN, KNOWN, tool_call())
        assert server.client.post(PATHS["chat"], json=ASK).json()["samesay"]["samples_used"] == 3


@EACH_API
@pytest.mark.parametrize("own", [{"n": 1}, {"form": "short"}, {"context": INVENTED}])
def test_a_request_cannot_weaken_the_policy(caller, mock, api, own):
    with pytest.raises(ERRORS, match=f"`{next(iter(own))}` cannot be"):
        caller.ask(api, extra_body={"samesay": own})
    assert mock.requests == []


def test_no_answer_gets_past_the_policy_unseen(caller, mock):
    with pytest.raises(openai.UnprocessableEntityError, match="`background` needs `stream`"):
        caller.ask("responses", background=True)
    script(mock, "Zanzibar", "Zanzibar")
    seen = caller.ask("responses", conversation="conv_1")
    assert (seen.text, seen.field["error"]["code"]) == (UNSURE, "unsampled")


def test_the_field_of_a_trimmed_answer_holds_only_kept_claims():
    kept = Claim(KNOWN, 43, 99, 0.1, evidence=(Evidence(0, 0, 9, "supports"),), keep=True)
    kept = replace(kept, status="supported", doubts=(Doubt(43, 46, "Zanzibar"),))
    result = Result(
        response=f"{INVENTED} {KNOWN}",
        samples=(INVENTED,),
        claims=(Claim(INVENTED, 0, 42, 0.9, keep=False), kept),
        risk_any=0.91,
        groups=(Group(INVENTED, 1, True),),
        decision=Decision("trim", KNOWN),
        detail={"samples": [{"claims": [{"text": INVENTED}]}]},
    )
    field = samesay_field(result)
    assert "Zanzibar" not in repr(field)
    assert [(c["text"], c["start"], c["evidence"]) for c in field["claims"]] == [(KNOWN, None, [])]
    assert (field["risk_any"], field["claims"][0]["status"]) == (0.91, "supported")
    shown = samesay_field(replace(result, decision=None))["claims"][1]
    assert shown["doubts"] == [{"start": 43, "end": 46, "instead": "Zanzibar"}]


def test_a_client_that_parses_json_sees_an_abstention_as_a_refusal(client, caller, mock):
    class Place(pydantic.BaseModel):
        city: str

    script(mock, '{"city": "Zanzibar"}', '{"city": "Oslo"}')
    whole = client.chat.completions.parse(**ASK, response_format=Place)
    with client.chat.completions.stream(**ASK, response_format=Place) as stream:
        streamed = stream.get_final_completion()
    for message in (whole.choices[0].message, streamed.choices[0].message):
        assert (message.parsed, message.refusal) == (None, UNSURE)
    with client.responses.stream(**body("responses"), text_format=Place) as stream:
        streamed = stream.get_final_response()
    for reply in (client.responses.parse(**body("responses"), text_format=Place), streamed):
        assert (reply.output_parsed, reply.output[0].content[0].refusal) == (None, UNSURE)
    messages = caller.anthropic.messages
    with messages.stream(**body("messages"), output_format=Place) as stream:
        streamed = stream.get_final_message()
    for reply in (messages.parse(**body("messages"), output_format=Place), streamed):
        assert (reply.parsed_output, reply.stop_details.explanation) == (None, UNSURE)
    script(mock, '{"city": "Oslo"}', '{"city": "Oslo"}')
    whole = client.chat.completions.parse(**ASK, response_format=Place)
    assert whole.choices[0].message.parsed == Place(city="Oslo")


def test_only_one_choice_is_let_through(client, mock):
    with pytest.raises(openai.UnprocessableEntityError, match="`n` must be 1"):
        client.chat.completions.create(**ASK, n=2)
    assert mock.requests == []
    two = [{"index": i, "message": {"content": text}} for i, text in enumerate([KNOWN, INVENTED])]
    script(mock, Failure(200, body={"choices": two}), KNOWN)
    reply = client.chat.completions.create(**ASK)
    assert [choice.message.content for choice in reply.choices] == [KNOWN]


@EACH_API
@pytest.mark.parametrize(("hang_up", "status"), [(False, 200), (True, 502)])
def test_half_a_stream_is_never_sent(server, mock, api, hang_up, status):
    fail_the_answer(mock, Failure(200, hang_up=hang_up), 1 if api == "chat" else 6)
    reply = server.client.post(PATHS[api], json={**body(api), "stream": True})
    assert reply.status_code == status
    assert '"error"' in reply.text and "Well" not in reply.text


@pytest.mark.parametrize(
    ("flags", "cause"), [(["-n", 3], "calibrated with 6 samples"), (["--share", 0.5], "unchecked")]
)
def test_flags_that_would_void_the_bound_stop_the_start(policy, upstream, flags, cause):
    finished = run_samesay(
        "serve", "--port", 0, "--policy", policy, "--upstream", upstream.url, *flags
    )
    assert finished.returncode == 2
    assert cause in finished.stderr


def test_rounds_stop_early_and_drift_is_reported(mock, fast_checker, tmp_path):
    def risk(response, samples):
        return fast_checker.score(response, samples, prompt=ASK["messages"]).risk

    # The first round settles a unanimous row, and leaves a split one open.
    sure, split = (
        abs(math.log(1 / r - 1))
        for r in (risk("Oslo", ["Oslo"] * 2), risk("Oslo", ["Oslo", "Lima"]))
    )
    stops = (Stop(2, (sure + split) / 2),)
    policy = write_policy(tmp_path / "p.json", fast_checker, "answer", stops)
    with proxy(mock, policy) as server:
        for samples, drawn in ((["Oslo"], [1, 2]), (["Oslo", "Lima"], [1, 2, 4])):
            mock.requests.clear()
            script(mock, "Oslo", *samples)
            field = server.client.post("/v1/chat/completions", json=ASK).json()["samesay"]
            assert sorted(request.body.get("n", 1) for request in mock.requests) == drawn
            assert field["samples_used"] == sum(drawn) - 1
        assert server.metric("samesay_decisions_total") == 2
        assert server.metric("samesay_drift") == 0

        server.score([{"response": "Zanzibar", "samples": ["Oslo"] * 6}] * 60)
        field = server.client.post("/v1/chat/completions", json=ASK).json()["samesay"]
        assert "drift" in [warning["code"] for warning in field["warnings"]]
        assert server.metric("samesay_drift") == 1
        assert server.log.count("scores have drifted") == 1
