"""One call in each API, made with its official client, and what the caller sees of the reply."""

import json
import threading
from dataclasses import dataclass

import anthropic
import openai
import pytest

APIS = ("chat", "responses", "messages")
PATHS = {"chat": "/v1/chat/completions", "responses": "/v1/responses", "messages": "/v1/messages"}
EACH_API = pytest.mark.parametrize("api", APIS)
BOTH_WAYS = pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
ERRORS = (openai.APIError, anthropic.APIError)
SYSTEM, QUESTION = "Be brief.", "Capital?"
# What samesay makes of each API's request.
PROMPT = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]


@dataclass
class Seen:
    text: str
    calls: list  # each one's name and arguments
    field: dict | None
    final: object  # the client's own object, from its helper if the reply was streamed


def body(api, system=SYSTEM, question=QUESTION):
    asked = [{"role": "user", "content": question}]
    return {
        "chat": {"model": "m", "messages": [{"role": "system", "content": system}, *asked]},
        "responses": {"model": "m", "instructions": system, "input": question},
        "messages": {"model": "m", "system": system, "messages": asked, "max_tokens": 999},
    }[api]


def tools(api):
    schema = {"type": "object", "properties": {"city": {"type": "string"}}}
    return {
        "chat": [{"type": "function", "function": {"name": "lookup", "parameters": schema}}],
        "responses": [{"type": "function", "name": "lookup", "parameters": schema}],
        "messages": [{"name": "lookup", "input_schema": schema}],
    }[api]


def is_sample(request):
    """The tests' own requests never set the temperature that samples are drawn at."""
    return request.body.get("temperature") == 1


def answer_then(answer, *samples):
    return lambda request, _: list(samples) if is_sample(request) else answer


def fail_the_answer(mock, failure, sample_requests=1):
    """Once the samples' requests are in, so that none reaches the mock during the next test."""
    everyone = threading.Barrier(1 + sample_requests)
    mock.reply = answer_then(failure, "Paris")
    mock.latency = lambda _: 0 * everyone.wait(30)


class Caller:
    def __init__(self, root, key="callers-key"):
        self.openai = openai.OpenAI(base_url=f"{root}/v1", api_key=key, max_retries=0)
        self.anthropic = anthropic.Anthropic(base_url=root, api_key=key, max_retries=0)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.openai.close()
        self.anthropic.close()

    def route(self, api):
        if api == "messages":
            return self.anthropic.messages
        return self.openai.responses if api == "responses" else self.openai.chat.completions

    def ask(self, api, stream=False, **more):
        request, events = {**body(api), **more}, []
        if stream:
            with self.route(api).stream(**request) as opened:
                events = list(opened)
                name = {"chat": "completion", "responses": "response", "messages": "message"}[api]
                final = getattr(opened, f"get_final_{name}")()
        else:
            final = self.route(api).create(**request)
        # As docs/proxy.md tells callers to find it.
        holders = [getattr(event, "chunk", event) for event in events] + [final]
        field = next((h.samesay for h in reversed(holders) if hasattr(h, "samesay")), None)
        return Seen(*_answer(api, final), field, final)


def _answer(api, final):
    if api == "chat":
        message = final.choices[0].message
        calls = [call.function for call in message.tool_calls or ()]
        return message.content or "", [(call.name, call.arguments) for call in calls]
    if api == "responses":
        calls = [item for item in final.output if item.type == "function_call"]
        return final.output_text, [(call.name, call.arguments) for call in calls]
    text = "".join(block.text for block in final.content if block.type == "text")
    calls = [block for block in final.content if block.type == "tool_use"]
    return text, [(call.name, json.dumps(call.input)) for call in calls]
