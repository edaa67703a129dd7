"""The official clients accept what the mock sends, so tests that pass against it mean something."""

import pytest
from mock_chat import MockChat, tool_call

REPLY = {**tool_call(), "content": "Let me look.", "reasoning": "A lookup."}
ASKED = [{"role": "user", "content": "Weather?"}]


def test_openais_client_reads_responses():
    openai = pytest.importorskip("openai")
    with MockChat(REPLY, key="k") as server:
        options = {"_strict_response_validation": True, "max_retries": 0}
        client = openai.OpenAI(base_url=server.url, api_key="k", **options)
        plain = client.responses.create(model="m", input=ASKED)
        with client.responses.stream(model="m", input="Weather?", store=False) as stream:
            words = [event.delta for event in stream if event.type == "response.output_text.delta"]
            final = stream.get_final_response()
    assert plain.output_text == final.output_text == "".join(words) == "Let me look."
    assert plain.output[-1].arguments == final.output[-1].arguments == '{"city": "Paris"}'
    assert len(server.stored) == 1


def test_anthropics_client_reads_messages():
    anthropic = pytest.importorskip("anthropic")
    with MockChat(REPLY, key="k") as server:
        options = {"_strict_response_validation": True, "max_retries": 0}
        client = anthropic.Anthropic(base_url=server.root, api_key="k", **options)
        request = {"model": "m", "max_tokens": 9, "messages": ASKED}
        plain = client.messages.create(**request)
        with client.messages.stream(**request) as stream:
            final = stream.get_final_message()
        server.fail(200, "Overloaded")
        with pytest.raises(anthropic.APIStatusError, match="Overloaded"):
            list(client.messages.create(**request, stream=True))
    for message in (plain, final):
        thinking, text, call = message.content
        assert (thinking.thinking, text.text) == ("A lookup.", "Let me look.")
        assert (call.input, message.stop_reason) == ({"city": "Paris"}, "tool_use")
        assert message.usage.output_tokens == 3
