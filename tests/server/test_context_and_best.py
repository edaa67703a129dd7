import openai
import pytest
from shop import DOCUMENTS, FAITHFUL, MESSAGES, ROW, WRONG

import samesay

serving = pytest.importorskip("serving").serving


def test_the_service_checks_rows_and_chats_against_their_documents(mock):
    mock.reply = WRONG
    checker = samesay.Checker(preset="fast", context_from="prompt")
    flags = ("--preset", "fast", "--context-from", "prompt", "--upstream", mock.url, "-n", 0)
    with serving(*flags) as server:
        row = {**ROW, "context": [{"text": text} for text in DOCUMENTS]}
        assert server.score(row).json() == {**row, "samesay": checker.score_row(ROW).to_dict()}
        empty = server.score({**ROW, "context": []})
        assert (empty.status_code, empty.json()["error"]["code"]) == (422, "empty-context")
        reply = server.client.post(
            "/v1/chat/completions", json={"model": "m", "messages": MESSAGES}
        )
        schemas = server.client.get("/openapi.json").json()["components"]["schemas"]
    expected = checker.score(WRONG, prompt=MESSAGES).to_dict()
    assert (reply.json()["samesay"], len(mock.requests)) == ({**expected, "samples": []}, 1)
    assert (schemas["Row"]["required"], "context" in schemas["Row"]["properties"]) == ([], True)
    assert "sources" in schemas["Claim"]["properties"]


def test_the_proxy_gives_the_best_answer(mock):
    mock.reply = lambda request, draw: FAITHFUL if request.body.get("n") else WRONG
    with (
        serving("--preset", "fast", "--best", "--upstream", mock.url, "-n", 3) as server,
        openai.OpenAI(base_url=f"{server.url}/v1", api_key="key", max_retries=0) as client,
    ):
        tools = [{"type": "function", "function": {"name": "lookup"}}]
        reply = client.chat.completions.create(model="m", messages=MESSAGES, tools=tools)
        chunks = list(client.chat.completions.create(model="m", messages=MESSAGES, stream=True))
    assert reply.choices[0].message.content == FAITHFUL
    assert [request.body.get("tool_choice") for request in mock.requests[:2]] == [None, "none"]
    assert reply.samesay["samples"] == [WRONG, FAITHFUL, FAITHFUL]
    assert reply.samesay["best"] == {"sample": None, "risk": reply.samesay["risk"]}
    assert "".join(chunk.choices[0].delta.content or "" for chunk in chunks) == FAITHFUL
