"""Tool calls as answers: from clients' objects, and through `ask` and `sample`."""

import json

import pytest
from mock_chat import MockChat, tool_call
from support import read_jsonl, run_samesay, write_jsonl

from samesay import LLM, SamesayError
from samesay._completions import message_text
from samesay._llm import Upstream
from samesay._llm.replies import Reply

TOOLS = [{"type": "function", "function": {"name": "refund", "parameters": {"type": "object"}}}]
WRONG = tool_call("refund", '{"order": 7, "amount": 500}')
RIGHT = tool_call("refund", '{"amount": 50, "order": 7}')
TEXT = '{"tool_calls": [\n  {"name": "refund", "arguments": {"amount": 50, "order": 7}}\n]}'
ARGUMENTS = {"amount": 50, "order": 7}


def message(reply):
    return {"role": "assistant", "content": reply["content"], "tool_calls": reply["tool_calls"]}


def doubts(result):
    found = (doubt for claim in result.claims for doubt in claim.doubts)
    return [(result.response[doubt.start : doubt.end], doubt.instead) for doubt in found]


def test_every_provider_s_message_gives_the_same_text():
    openai = pytest.importorskip("openai.types.chat")
    langchain = pytest.importorskip("langchain_core.messages")
    block = {"type": "tool_use", "id": "t1", "name": "refund", "input": ARGUMENTS}
    call = {"name": "refund", "args": ARGUMENTS, "id": "t1"}
    for given in (
        message(RIGHT),
        openai.ChatCompletionMessage(**message(RIGHT)),
        langchain.AIMessage("", tool_calls=[call]),
        langchain.AIMessage([block], tool_calls=[call]),
        {"role": "assistant", "content": [block]},
        {"role": "assistant", "function_call": RIGHT["tool_calls"][0]["function"]},
    ):
        assert message_text(given) == TEXT
    assert message_text({**message(RIGHT), "content": "Done."}) == f"Done.\n\n{TEXT}"
    assert message_text({**message(RIGHT), "role": "user"}) is None


def test_arguments_that_were_cut_off_stay_text():
    text = message_text(message(tool_call("refund", '{"order": 7, "am')))
    assert json.loads(text)["tool_calls"][0]["arguments"] == '{"order": 7, "am'


def test_ask_sends_the_tools_and_doubts_the_wrong_argument(fast_checker):
    with MockChat([WRONG, RIGHT, RIGHT, RIGHT]) as server:
        result = fast_checker.ask("Refund order 7.", llm=LLM("m", server.url, tools=TOOLS), n=3)
    assert server.requests[0].body["tools"] == TOOLS
    assert doubts(result) == [("500", "50")]
    assert result.risk_any > 0.6


def test_a_function_may_answer_with_a_call(fast_checker):
    result = fast_checker.ask("Refund order 7.", llm=lambda messages: message(RIGHT), n=3)
    assert (result.response, result.samples) == (TEXT, (TEXT,) * 3)
    assert [claim.status for claim in result.claims] == ["supported"] * 3


def test_sample_keeps_the_calls_and_pays_for_them_once(tmp_path, fast_checker):
    (tmp_path / "tools.json").write_text(json.dumps({"tools": TOOLS}))
    own = [{"type": "function", "function": {"name": "cancel"}}]
    rows = [{"prompt": "Refund it."}, {"prompt": "Cancel it.", "tools": own}]
    write_jsonl(tmp_path / "in.jsonl", rows)
    with MockChat([WRONG, RIGHT, RIGHT]) as server:
        line = f"sample in.jsonl -o out.jsonl -n 2 --model m --base-url {server.url}"
        for _ in ("drawn", "stored"):
            run = run_samesay(*line.split(), "--tools", "tools.json", cwd=tmp_path)
            assert run.returncode == 0, run.stderr
    sent = {r.body["messages"][0]["content"]: r.body["tools"] for r in server.requests}
    assert (sent, len(server.requests)) == ({"Refund it.": TOOLS, "Cancel it.": own}, 2)
    row = read_jsonl(tmp_path / "out.jsonl")[0]
    assert (row["response"], row["samples"]) == (message(WRONG), [message(RIGHT)] * 2)
    assert doubts(fast_checker.score_row(row)) == [("500", "50")]


def test_a_reply_without_calls_is_stored_as_it_always_was():
    assert Reply("Oslo").stored.keys() == {"text", "finish_reason", "tokens", "sent"}


def test_the_proxy_s_samples_hold_no_calls_if_it_says_so(fast_checker):
    with MockChat([RIGHT, "Oslo"]) as server:
        llm = Upstream(server.url).llm({"model": "m", "tools": TOOLS}, None, keeps_calls=False)
        result = fast_checker.ask("Where?", llm=llm, n=2, response="Oslo")
    assert result.samples == (None, "Oslo")


@pytest.mark.parametrize(
    ("model", "tools", "cause"),
    [("m", ["refund"], "list of JSON objects"), ("hf:any", TOOLS, "on a server")],
)
def test_tools_that_cannot_be_sent_are_refused(model, tools, cause):
    with pytest.raises(SamesayError, match=cause):
        LLM(model, tools=tools)
