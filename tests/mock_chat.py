"""A server on loopback for chat completions, Responses and Messages, with the real ones' habits.

with MockChat(["Paris.", "Lyon."], n="ignore") as server:
    ...  # talk to server.url, then look at server.requests
"""

import itertools
import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from mock_apis import Messages, Responses, words_of
from mock_model import improvise

_APIS = {"/chat/completions": "chat", "/responses": "responses", "/messages": "messages"}
_OTHERS = {"responses": Responses, "messages": Messages}


@dataclass
class Request:
    body: dict
    headers: dict  # names in lower case
    time: float
    path: str = "/v1/chat/completions"  # with its query
    api: str | None = "chat"  # None for the routes that are not a chat

    @property
    def prompt(self):
        """The text of the last message."""
        turns = self.body.get("messages") or self.body.get("input") or ""
        content = turns if isinstance(turns, str) else turns[-1].get("content") or ""
        return content if isinstance(content, str) else " ".join(p.get("text", "") for p in content)


@dataclass
class Failure:
    """An error reply. With status 200, a stream carries it as an event after one word."""

    status: int = 500
    message: str = "The server had an error."
    type: str = "server_error"
    code: Any = None
    param: str | None = None
    headers: dict = field(default_factory=dict)
    body: Any = None  # sent in place of the usual error object; bytes go as they are
    hang_up: bool = False  # close the connection with no reply, or a stream half-way

    def payload(self):
        error = {"message": self.message, "type": self.type, "code": self.code, "param": self.param}
        return {"error": error} if self.body is None else self.body


def tool_call(name="lookup", arguments='{"city": "Paris"}'):
    """A reply that calls a tool."""
    function = {"name": name, "arguments": arguments}
    calls = [{"id": "call_1", "type": "function", "function": function}]
    return {"content": None, "tool_calls": calls, "finish_reason": "tool_calls"}


class MockChat:
    """
    reply:   a text, a dict of message fields (and `finish_reason`), a list of those to cycle
             through, or a function of (request, draw) that gives one or a `Failure`. `draw` counts
             the choices served, or is seed + index when the request has a seed, as in vLLM.
    n:       "honour", "ignore" (Ollama), "refuse" (any `n` is a 400), or the most that is allowed.
    refuse:  body fields that get a 400 naming them.
    key:     the only key accepted.
    latency: seconds before each reply, or a function of the request that gives them.

    A reply is always scripted in the shape of chat completions, and sent in the API that was
    called. `url` ends in /v1, and `root` does not, as Anthropic's client wants it. `requests` are
    those for a chat, `others` the rest, and `stored` the bodies whose Response was kept.
    """

    def __init__(self, reply=improvise, *, n="honour", refuse=(), key=None, latency=0.0):
        self.reply, self.n, self.refuse, self.key, self.latency = reply, n, refuse, key, latency
        self.requests, self.others, self.stored = [], [], []
        self.most_at_once = 0
        self.chunk_delay = 0.0
        self._active = 0
        self._failures = []
        self._draws = itertools.count()
        self._lock = threading.Lock()

    def fail(self, status=500, *details, times=1, **more):
        """Answer the next `times` requests with `Failure(status, ...)`."""
        self._failures += [Failure(status, *details, **more)] * times

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.root = f"http://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.root}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        """A completion or a `Failure`."""
        with self._lock:
            self.requests.append(request)
            self._active += 1
            self.most_at_once = max(self.most_at_once, self._active)
            failure = self._failures.pop(0) if self._failures else None
        try:
            time.sleep(self.latency(request) if callable(self.latency) else self.latency)
            return failure or self._refusal(request) or self._completion(request)
        finally:
            with self._lock:
                self._active -= 1

    def other(self, request):
        """The reply of a route that is not a chat, or a `Failure`."""
        self.others.append(request)
        path = request.path.partition("?")[0]
        model = {"id": "mock", "object": "model", "created": 1, "owned_by": "tests"}
        vector = {"object": "embedding", "index": 0, "embedding": [0.6, 0.8]}
        used = {"prompt_tokens": 1, "total_tokens": 1}
        verdict = {"flagged": False, "categories": {}, "category_scores": {}}
        replies = {
            "/v1/models": {"object": "list", "data": [model]},
            "/v1/models/mock": model,
            "/v1/embeddings": {"object": "list", "model": "mock", "data": [vector], "usage": used},
            "/v1/moderations": {"id": "modr-1", "model": "mock", "results": [verdict]},
            "/v1/messages/count_tokens": {"input_tokens": 1},
            "/v1/responses/input_tokens": {"object": "response.input_tokens", "input_tokens": 1},
        }
        if path not in replies:
            return Failure(404, "Not found.")
        return (request.body and self._wrong_key(request)) or replies[path]

    def _wrong_key(self, request):
        given = request.headers.get("authorization", "").removeprefix("Bearer ")
        if "/messages" in request.path:
            given = request.headers.get("x-api-key", given)
        if self.key and given != self.key:
            message = f"Incorrect API key provided: {given}."
            return Failure(401, message, "invalid_request_error", "invalid_api_key")
        return None

    def _refusal(self, request):
        if wrong_key := self._wrong_key(request):
            return wrong_key
        if fault := request.api in _OTHERS and _OTHERS[request.api].fault(request):
            return Failure(400, fault[0], "invalid_request_error", param=fault[1])
        for name in [*self.refuse, *(["n"] if self.n == "refuse" else [])]:
            if name in request.body:
                message = f"Unsupported parameter: '{name}' is not supported with this model."
                return Failure(400, message, "invalid_request_error", "unsupported_parameter", name)
        if isinstance(self.n, int) and request.body.get("n", 1) > self.n:
            message = f"'n' : number must be at most {self.n}"
            return Failure(400, message, "invalid_request_error")
        return None

    def _completion(self, request):
        body, choices = request.body, []
        for index in range(1 if self.n == "ignore" else body.get("n") or 1):
            draw = next(self._draws) if body.get("seed") is None else body["seed"] + index
            reply = self.reply(request, draw) if callable(self.reply) else self.reply
            if isinstance(reply, list):
                reply = reply[draw % len(reply)]
            if isinstance(reply, Failure):
                return reply
            choices.append(_choice(index, reply, body))
        if request.api == "responses" and (body.get("store", True) or body.get("conversation")):
            self.stored.append(body)
        used = len(request.prompt.split())
        made = sum(len(_words(choice["message"])) for choice in choices)
        return {
            "id": f"chatcmpl-{len(self.requests)}",
            "object": "chat.completion",
            "created": 1,
            "model": body.get("model"),
            "choices": choices,
            "usage": {
                "prompt_tokens": used,
                "completion_tokens": made,
                "total_tokens": used + made,
            },
        }


def _words(message):
    return words_of(message.get("content"))


def _choice(index, reply, body):
    message = {"role": "assistant", **(reply if isinstance(reply, dict) else {"content": reply})}
    finish, logprobs = message.pop("finish_reason", "stop"), message.pop("logprobs", None)
    words = _words(message)
    limit = body.get("max_tokens") or body.get("max_completion_tokens")
    limit = limit or body.get("max_output_tokens")
    if limit and len(words) > limit:
        words, finish = words[:limit], "length"
        message["content"] = "".join(words)
    is_asked = body.get("logprobs") or "message.output_text.logprobs" in (body.get("include") or ())
    if is_asked and logprobs is None:
        tokens = [{"token": word, "logprob": -0.25, "top_logprobs": []} for word in words]
        logprobs = {"content": tokens}
    return {"index": index, "message": message, "finish_reason": finish, "logprobs": logprobs}


def _chunks(completion, with_usage):
    head = {**completion, "object": "chat.completion.chunk", "usage": None}
    for choice in completion["choices"]:
        message = choice["message"]
        others = {name: value for name, value in message.items() if name != "content"}
        if "tool_calls" in others:
            others["tool_calls"] = [{"index": i, **c} for i, c in enumerate(others["tool_calls"])]
        for delta in [others, *({"content": word} for word in _words(message)), {}]:
            finish = None if delta else choice["finish_reason"]
            part = {"index": choice["index"], "delta": delta, "finish_reason": finish}
            yield {**head, "choices": [part]}
    if with_usage:
        yield {**head, "choices": [], "usage": completion["usage"]}


def _opening(body, other):
    """A stream as far as its first word."""
    begun = {"choices": [_choice(0, "Well", body)]}
    if other:
        usage = dict.fromkeys(("prompt_tokens", "completion_tokens", "total_tokens"), 1)
        reply = other.reply({**begun, "id": "chatcmpl-0", "model": "m", "usage": usage}, body)
        events = other.events(reply)
        return events[: 1 + next(i for i, e in enumerate(events) if e["type"].endswith("delta"))]
    first = next(_chunks(begun, False))
    first["choices"][0]["delta"]["content"] = "Well"
    return [first]


def _event(event):
    name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
    return f"{name}data: {event if isinstance(event, str) else json.dumps(event)}"


def _json_object(sent):
    """None also for a request that was cancelled before all of it was sent."""
    with suppress(ValueError):
        return body if isinstance(body := json.loads(sent), dict) else None
    return None


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    block_on_close = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def log_message(self, *_):
        pass

    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        # Azure has the same routes under a deployment's name.
        route = re.sub(r"^/v1|^/openai/deployments/[^/]+|\?.*", "", self.path)
        api = _APIS.get(route) if route != self.path.partition("?")[0] else None
        body, other = _json_object(sent) if self.command == "POST" else {}, _OTHERS.get(api)
        if body is None:
            return self._send(400, Failure(400, "The body is not a JSON object.").payload())
        request = Request(body, headers, time.monotonic(), self.path, api)
        answer = self.server.mock.answer(request) if api else self.server.mock.other(request)
        if not isinstance(answer, Failure):
            answer = other.reply(answer, body) if other else answer
            if not body.get("stream"):
                return self._send(200, answer)
            if other:
                return self._stream(other.events(answer))
            with_usage = (body.get("stream_options") or {}).get("include_usage")
            return self._stream([*_chunks(answer, with_usage), "[DONE]"])
        if body.get("stream") and answer.status == 200:
            error = other.error_event(answer) if other else answer.payload()
            return self._stream(_opening(body, other) + [error] * (not answer.hang_up), answer)
        if answer.hang_up:
            self.close_connection = True
            return None
        error = other.error(answer) if other else answer.payload()
        return self._send(answer.status, error, answer.headers)

    do_GET = do_POST

    def _send(self, status, payload, headers=None):
        data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        self._start(status, {"content-type": "application/json", **(headers or {})}, len(data))
        self.wfile.write(data)

    def _start(self, status, headers, length=None):
        self.send_response(status)
        size = {"transfer-encoding": "chunked"} if length is None else {"content-length": length}
        for name, value in {**headers, **size}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _stream(self, events, failure=None):
        self._start(200, {"content-type": "text/event-stream"})
        for line in [": keep-alive", *map(_event, events)]:
            data = f"{line}\n\n".encode()
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))
            time.sleep(self.server.mock.chunk_delay)
        if failure and failure.hang_up:
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")
