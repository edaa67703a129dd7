import http.client
import json
import socket

import pytest
from support import ROOT, read_jsonl

serving = pytest.importorskip("serving").serving

LIMIT = 200_000
ROW = {"id": 7, "response": "Sydney", "samples": ["Canberra", "Canberra", "Sydney"]}


@pytest.fixture(scope="module")
def server():
    flags = ("--limit", f"bytes={LIMIT}", "--allow-host", "Checks.Example")
    with serving("--preset", "fast", *flags, workers=1) as started:
        yield started


def test_rows_come_back_as_the_library_scores_them(server, fast_checker):
    rows = read_jsonl(ROOT / "examples" / "answers.jsonl")
    expected = [{**row, "samesay": fast_checker.score_row(row).to_dict()} for row in rows]
    assert server.score(rows).json() == expected
    assert server.score(rows[0]).json() == expected[0]
    assert server.score([]).json() == []


def test_a_bad_row_in_a_list_fails_alone(server):
    reply = server.score([ROW, {"id": 8, "response": "Sydney"}, "Sydney", ROW])
    good, unsampled, text, again = reply.json()
    assert reply.status_code == 200
    assert good == again and good["samesay"]["error"] is None
    assert unsampled["id"] == 8 and unsampled["samesay"]["error"]["code"] == "no-samples"
    assert text["raw"] == "Sydney" and text["samesay"]["risk"] is None


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "not valid JSON"),
        (b'{"samples": ["a", ', "at character 19"),
        (b'{"response": "caf\xe9", "samples": ["a"]}', "utf-8"),
        (b"[" * 100_000, "depth limit of 64"),
        (b"[" * 70 + b"]" * 70, "depth limit of 64"),
        (b"12", "must be an object"),
        (b'{"response": "a", "samples": "b"}', "`samples` must be a list"),
        (b'{"response": "a", "samples": [{"\\ud800": 1}]}', "`samples[0]` must be text"),
        (b'{"\\ud800": 1, "\\ud800": 2}', "twice"),
        (json.dumps({"samples": ["a"] * 300}).encode(), "past the limit of 200"),
    ],
    ids=range(10),
)
def test_a_bad_body_gets_422_with_the_cause(server, body, cause):
    reply = server.client.post("/v1/score", content=body)
    assert reply.status_code == 422
    assert cause in reply.json()["error"]["message"]


def test_the_reply_is_strict_json_whatever_came_in(server):
    body = '\ufeff{"seen": NaN, "big": 1e999, "response": "a \\ud800", "samples": ["a", NaN]}'
    reply = server.client.post("/v1/score", content=body.encode())
    row = json.loads(reply.content.decode("utf-8"), parse_constant=pytest.fail)
    assert (row["seen"], row["big"], row["response"]) == (None, None, "a \ud800")
    assert row["samesay"]["samples_used"] == 1


def test_a_row_cannot_change_the_set_up(server):
    options = {"preset": "default", "nli": "some/model", "policy": "p.json", "method": "os:getcwd"}
    reply = server.score({**ROW, **options, "samesay": {"risk": 0}}, params=options)
    assert reply.json() == {**options, **server.score(ROW).json()}


def test_the_size_limit_is_exact_and_holds_for_a_chunked_body(server):
    body = json.dumps(ROW).ljust(LIMIT).encode()
    assert server.client.post("/v1/score", content=body).status_code == 200
    for content in (body + b" ", iter([body, b" "])):
        reply = server.client.post("/v1/score", content=content)
        assert reply.status_code == 413
        assert "--limit bytes=N" in reply.json()["error"]["message"]
    assert server.score([{}] * 10_001).status_code == 413


def test_a_declared_size_is_refused_before_the_body_is_sent(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(
            b"POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999999999\r\n\r\n"
        )
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_caller_that_sends_everything_first_still_gets_its_refusal(server):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    connection.request("POST", "/v1/score", b" " * 20_000_000, {"Connection": "close"})
    with connection.getresponse() as reply:
        assert (reply.status, json.load(reply)["error"]["code"]) == (413, "limit")


def test_the_openapi_description_has_risk_any_status_and_doubts():
    from samesay._server.schema import complete

    complete(description := {}, has_token=False)
    fields = {n: s["properties"] for n, s in description["components"]["schemas"].items()}
    assert fields["Result"]["risk_any"]["anyOf"] == [{"type": "number"}, {"type": "null"}]
    assert "unverified" in fields["Claim"]["status"]["anyOf"][0]["enum"]
    assert fields["Claim"]["doubts"]["items"] == {"$ref": "#/components/schemas/Doubt"}
    assert list(fields["Doubt"]) == ["start", "end", "instead"]


@pytest.mark.parametrize("path", ["/", "/healthz", "/metrics", "/openapi.json"])
def test_the_host_header_is_checked(server, path):
    def status(host):
        return server.client.get(path, headers={"Host": host}).status_code

    own = ["localhost", "LOCALHOST:80", "127.0.0.1:1", "[::1]:8080", "checks.example:443"]
    others = ["other.example", "localhost.other.example", "127.0.0.1.example", "a@localhost", ""]
    assert [status(host) for host in own] == [200] * len(own)
    assert [status(host) for host in others] == [403] * len(others)


def test_only_the_servers_own_page_may_post(server):
    origins = {server.url: 200, "https://other.example": 403, "http://127.0.0.1": 403, "null": 403}
    found = {
        origin: server.score(ROW, headers={"Origin": origin}).status_code for origin in origins
    }
    assert found == origins


def test_pages_and_missing_routes(server):
    assert "v1/score" in server.client.get("/").text
    assert server.client.get("/healthz").json() == {"status": "ok"}
    assert server.client.get("/v1/score").status_code == 405
    reply = server.client.post("/v1/chat/completions", json={})
    assert reply.status_code == 404
    assert "--upstream" in reply.json()["error"]["message"]


def test_metrics_count_requests_and_rows_but_hold_no_text(server):
    def counts():
        return [
            server.metric("samesay_requests_total", route="/v1/score", status="200"),
            server.metric("samesay_requests_total", route="other", status="404"),
            server.metric("samesay_rows_total", outcome="scored"),
            server.metric("samesay_rows_total", outcome="failed"),
            server.metric("samesay_risk_count", form="short"),
        ]

    # A request is counted just after its reply, so the first look may miss the latest.
    _, before = counts(), counts()
    server.score([ROW, ROW, {}])
    server.client.get("/Sydney")
    _, after = counts(), counts()
    assert [now - then for now, then in zip(after, before, strict=True)] == [1, 1, 2, 1, 2]
    assert "Sydney" not in server.client.get("/metrics").text + server.log
