import itertools

import pytest
from callers import APIS, Caller, answer_then, tools
from mock_chat import tool_call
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
        with Caller(server.url) as caller:
            system = {"responses": "instructions", "messages": "system"}
            others = [caller.ask(api, **{name: DOCUMENTS[1]}) for api, name in system.items()]
            chained = caller.ask("responses", previous_response_id="resp_1").field
        schemas = server.client.get("/openapi.json").json()["components"]["schemas"]
    expected = checker.score(WRONG, prompt=MESSAGES).to_dict()
    field = reply.json()["samesay"]
    assert (field.pop("usage")["requests"], len(mock.requests)) == (0, 4)
    assert "hidden-turns" in [warning["code"] for warning in chained["warnings"]]
    for claims in (seen.field["claims"] for seen in others):
        assert (claims[1]["status"], claims[1]["sources"][0]["document"]) == ("contradicted", 0)
    assert field == {**expected, "samples": []}
    assert (schemas["Row"]["required"], "context" in schemas["Row"]["properties"]) == ([], True)
    assert "sources" in schemas["Claim"]["properties"]


def test_the_proxy_gives_the_best_answer(mock):
    with (
        serving("--preset", "fast", "--best", "--upstream", mock.url, "-n", 3) as server,
        Caller(server.url) as caller,
    ):
        for api, stream in itertools.product(APIS, (False, True)):
            mock.reply = answer_then(WRONG, FAITHFUL)
            seen = caller.ask(api, stream)
            assert (seen.text, seen.field["samples"]) == (FAITHFUL, [WRONG, FAITHFUL, FAITHFUL])
            assert seen.field["best"] == {"sample": None, "risk": seen.field["risk"]}
            mock.reply = answer_then(tool_call(arguments='{"city": "Oslo"}'), tool_call())
            seen = caller.ask(api, stream, tools=tools(api))
            assert (seen.text, seen.calls) == ("", [("lookup", '{"city": "Paris"}')])
