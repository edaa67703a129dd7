"""A real chat server on loopback: `transformers serve` with a very small model."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import pytest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
# Without these fields the server decodes greedily, whatever the temperature.
SAMPLING = {"generation_config": '{"do_sample": true, "eos_token_id": 2}'}

_START_SECONDS = 300


@contextmanager
def model_server():
    """Gives the base URL. The first request loads the model."""
    for module in ("torch", "transformers", "accelerate", "fastapi", "uvicorn"):
        if find_spec(module) is None:
            pytest.skip(f"needs {module}: install transformers[serving] and torch")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("transformers"), "serve"]
    command += ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    # One thread: on a busy machine, several spend their time waiting for each other.
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    environment["HF_HUB_DISABLE_UPDATE_CHECK"] = "1"
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdout=log, stderr=log, env=environment) as server,
    ):
        try:
            _wait_for(server, port, log)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def _wait_for(server, port, log):
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    log.seek(0)
    raise RuntimeError(f"transformers serve did not start:\n{log.read().decode()[-2000:]}")
