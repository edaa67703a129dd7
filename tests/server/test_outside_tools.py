"""The service against programs that are not ours."""

import json
import subprocess
import sys
from pathlib import Path

import openai
import pytest
from model_server import MODEL, SAMPLING, model_server

serving = pytest.importorskip("serving").serving


def test_schemathesis_finds_no_500_and_no_reply_outside_the_schema(upstream, tmp_path):
    pytest.importorskip("schemathesis")
    upstream.reply = "Paris"
    checks = "not_a_server_error,status_code_conformance,response_schema_conformance"
    with serving("--preset", "fast", "--upstream", upstream.url, "-n", 2) as server:
        command = [Path(sys.executable).with_name("schemathesis"), "run"]
        command += [f"{server.url}/openapi.json", "--checks", checks, "--max-examples", "25"]
        command += ["--seed", "1", "--max-redirects", "0", "--generation-database", "none"]
        # It also sends a list of 10,000 rows, which takes long on a busy machine.
        command += ["--request-timeout", "300"]
        finished = subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, timeout=600
        )
        assert finished.returncode == 0, finished.stdout + finished.stderr
        for route in ("/v1/score", "/v1/chat/completions"):
            assert server.metric("samesay_requests_total", route=route, status="200") > 10
        assert "Traceback" not in server.log


def test_the_official_client_through_the_proxy_to_a_real_model():
    messages = [{"role": "user", "content": "What is the capital of France?"}]
    ask = {"model": MODEL, "messages": messages, "max_tokens": 8}
    with (
        model_server() as url,
        serving("--upstream", url, "-n", 2, "--extra-body", json.dumps(SAMPLING)) as server,
        openai.OpenAI(base_url=f"{server.url}/v1", api_key="none", max_retries=0) as client,
    ):
        whole = client.chat.completions.create(**ask)
        counted = {"include_usage": True}
        chunks = list(client.chat.completions.create(**ask, stream=True, stream_options=counted))
    streamed = "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)
    # The server is greedy unless told otherwise, and only the samples' requests tell it.
    assert "Paris" in streamed and streamed == whole.choices[0].message.content
    assert chunks[-1].usage.completion_tokens == whole.usage.completion_tokens
    for field in (whole.samesay, chunks[-1].samesay):
        assert field["error"] is None and 0 <= field["risk"] <= 1
        assert len(field["samples"]) == 2 and "nli:" in field["signature"]
