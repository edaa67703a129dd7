import math
from contextlib import contextmanager
from dataclasses import replace

import openai
import pydantic
import pytest
from mock_chat import Failure, tool_call
from support import run_samesay

from samesay import Claim, Decision, Doubt, Evidence, Group, Policy, Result
from samesay._policy.rule import Rule
from samesay._policy.setup import Setup
from samesay._policy.stopping import Stop
from samesay._recipe import stored_recipe
from samesay._server.replies import samesay_field

serving = pytest.importorskip("serving").serving

ASK = {"model": "m", "messages": [{"role": "user", "content": "Tell me."}]}
UNSURE = "Not sure."
KNOWN = "Ada Lovelace was born in London. Ada Lovelace wrote notes on the Analytical Engine."
INVENTED = "Ada Lovelace founded a bakery in Zanzibar."
BOTH_WAYS = pytest.mark.parametrize("stream", [False, True])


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
    flags = ("--upstream", upstream.url, "--extra-body", '{"do_sample": true}')
    with serving("--policy", policy, *flags) as started:
        yield started


@pytest.fixture(scope="module")
def server(upstream, policy):
    with proxy(upstream, policy) as started:
        yield started


def script(mock, answer, *samples):
    """The answer comes with its text repeated wherever real servers repeat it."""
    if isinstance(answer, str):
        answer = {"content": answer, "reasoning": answer, "audio": {"transcript": answer}}
    mock.reply = lambda request, _: list(samples) if "do_sample" in request.body else answer


def ask(client, stream):
    """The text that the official client sees, the `samesay` field, and every byte sent."""
    options = {"stream_options": {"include_usage": True}} if stream else {}
    raw = client.chat.completions.with_raw_response.create(
        **ASK, logprobs=True, stream=stream, **options
    )
    sent = raw.http_response.read().decode()
    parts = list(raw.parse()) if stream else [raw.parse()]
    choices = [choice for part in parts for choice in part.choices]
    assert parts[-1].usage.prompt_tokens == 2
    assert len([choice for choice in choices if choice.finish_reason]) == 1
    text = "".join((choice.delta if stream else choice.message).content or "" for choice in choices)
    return text, parts[-1].samesay, sent


@BOTH_WAYS
def test_a_supported_answer_is_given_whole(client, mock, stream):
    script(mock, KNOWN, KNOWN)
    text, field, sent = ask(client, stream)
    assert (text, field["decision"]["action"]) == (KNOWN, "answer")
    assert '"reasoning"' in sent
    assert field["samples_used"] == 6


@BOTH_WAYS
@pytest.mark.parametrize(
    ("answer", "samples"),
    [
        ("Zanzibar", ["Oslo", "Lima", "Quito", "Bern", "Riga", "Zanzibar"]),
        (f"{INVENTED} She was the queen of Zanzibar.", [f"{KNOWN} She never saw Oslo."]),
    ],
    ids=["short", "long"],
)
def test_nothing_of_a_withheld_answer_is_sent(client, mock, stream, answer, samples):
    script(mock, answer, *samples)
    text, field, sent = ask(client, stream)
    assert (text, field["decision"]["action"]) == (UNSURE, "abstain")
    assert field["risk"] is not None
    assert "zanzibar" not in sent.lower() and "Oslo" not in sent


@BOTH_WAYS
def test_nothing_of_a_dropped_claim_is_sent(client, mock, stream):
    script(mock, f"<think>Maybe Zanzibar.</think>{INVENTED} {KNOWN}", KNOWN)
    text, field, sent = ask(client, stream)
    assert (text.strip(), field["decision"]["action"]) == (KNOWN, "trim")
    assert [claim["keep"] for claim in field["claims"]] == [True, True]
    assert "Zanzibar" not in sent and "bakery" not in sent


@BOTH_WAYS
def test_a_failure_to_score_abstains(client, mock, stream):
    script(mock, "Zanzibar", Failure(400, "No."))
    text, field, sent = ask(client, stream)
    assert (text, field["risk"], field["error"]["code"]) == (UNSURE, None, "llm-refused")
    assert "Zanzibar" not in sent


@BOTH_WAYS
def test_a_tool_call_passes_without_its_unchecked_text(client, mock, stream):
    script(mock, {**tool_call(), "content": INVENTED})
    text, field, sent = ask(client, stream)
    assert (text, field["decision"]) == ("", None)
    assert [warning["code"] for warning in field["warnings"]] == ["tool-call", "text-withheld"]
    assert "call_1" in sent and "Zanzibar" not in sent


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


def test_a_client_that_parses_json_sees_an_abstention_as_a_refusal(client, mock):
    class Place(pydantic.BaseModel):
        city: str

    script(mock, '{"city": "Zanzibar"}', '{"city": "Oslo"}')
    whole = client.chat.completions.parse(**ASK, response_format=Place)
    with client.chat.completions.stream(**ASK, response_format=Place) as stream:
        streamed = stream.get_final_completion()
    for message in (whole.choices[0].message, streamed.choices[0].message):
        assert (message.parsed, message.refusal) == (None, UNSURE)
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


@pytest.mark.parametrize(("hang_up", "status"), [(False, 200), (True, 502)])
def test_half_a_stream_is_never_sent(server, mock, hang_up, status):
    mock.reply = Failure(200, hang_up=hang_up)
    reply = server.client.post("/v1/chat/completions", json={**ASK, "stream": True})
    assert reply.status_code == status
    assert '"error"' in reply.text and "Well" not in reply.text


def test_too_few_samples_for_the_policy_stop_the_start(policy, upstream):
    finished = run_samesay(
        "serve", "--port", 0, "--policy", policy, "--upstream", upstream.url, "-n", 3
    )
    assert finished.returncode == 2
    assert "calibrated with 6 samples" in finished.stderr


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
            assert [request.body.get("n", 1) for request in mock.requests] == drawn
            assert field["samples_used"] == sum(drawn) - 1
        assert server.metric("samesay_decisions_total") == 2
        assert server.metric("samesay_drift") == 0

        server.score([{"response": "Zanzibar", "samples": ["Oslo"] * 6}] * 60)
        field = server.client.post("/v1/chat/completions", json=ASK).json()["samesay"]
        assert "drift" in [warning["code"] for warning in field["warnings"]]
        assert server.metric("samesay_drift") == 1
        assert server.log.count("scores have drifted") == 1
