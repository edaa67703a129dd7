"""The queue by itself, where a test need not wait for real seconds."""

import asyncio

import pytest

from samesay._server.settings import Settings

middleware = pytest.importorskip("samesay._server.middleware")
Metrics = pytest.importorskip("samesay._server.metrics").Metrics

HEAD = b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\n%s\r\n\r\n"


def stalled_body(meanwhile):
    """What is sent to a caller whose body stops, and takes the only place, and the queue after."""
    settings = Settings(
        host="127.0.0.1", port=0, allowed_hosts=(), token="t0ken", queue=1, deadline=3600
    )
    queue, sent = middleware.Admission(None, settings, Metrics(), 100, "/v1/"), []
    pieces = [{"type": "http.request", "body": b"[", "more_body": True}]

    async def receive():
        if pieces:
            return pieces.pop()
        meanwhile(queue)
        return await asyncio.Future()

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "path": "/v1/score", "headers": []}
    asyncio.run(asyncio.wait_for(queue(scope, receive, send), 60))
    return sent, queue


@pytest.fixture(autouse=True)
def little_patience(monkeypatch):
    monkeypatch.setattr(middleware, "SILENCE_SECONDS", 0.01)


def test_a_body_that_stalls_gives_up_its_place_long_before_the_deadline():
    (start, body), queue = stalled_body(lambda queue: None)
    assert start["status"] == 408 and (b"connection", b"close") in start["headers"]
    assert b"no more of the body came" in body["body"]
    assert queue.refusal(HEAD % b"X-Api-Key: t0ken") is None


def test_only_a_caller_with_the_token_is_told_that_the_queue_is_full():
    right = HEAD % b"Authorization: Bearer t0ken"
    starts, replies = (right, HEAD % b"Authorization: Bearer other", HEAD % b"A: b", right[:-4]), []
    stalled_body(lambda queue: replies.extend(map(queue.refusal, starts)))
    assert [reply and reply[:12] for reply in replies] == [b"HTTP/1.1 503", None, None, None]
