"""Starts `samesay serve` on a free loopback port."""

import json
import os
import re
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families
from support import SAMESAY


@dataclass
class Server:
    process: subprocess.Popen
    log_path: Path
    url: str = ""
    client: httpx2.Client | None = None

    @property
    def log(self):
        return self.log_path.read_text(encoding="utf-8")

    @property
    def port(self):
        return int(self.url.rpartition(":")[2])

    def score(self, rows, **more):
        return self.client.post("/v1/score", content=json.dumps(rows), **more)

    def metric(self, name, **labels):
        """The sum of the metric's series that have these labels."""
        families = text_string_to_metric_families(self.client.get("/metrics").text)
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )


@contextmanager
def serving(*flags, env=None, workers=0, **popen):
    """Scores on threads unless told otherwise, since workers take a second to start."""
    if workers is not None and "--workers" not in flags:
        flags = (*flags, "--workers", workers)
    with tempfile.TemporaryDirectory() as folder:
        log_path = Path(folder, "log")
        with log_path.open("wb") as log:
            process = subprocess.Popen(
                [*SAMESAY, "serve", "--port", "0", *map(str, flags)],
                stdout=log,
                stderr=log,
                env={**os.environ, **(env or {})},
                **popen,
            )
        server = Server(process, log_path)
        try:
            wait_until(lambda: "Listening on" in server.log or process.poll() is not None, 300)
            assert process.poll() is None, server.log
            server.url = re.search(r"Listening on (\S+)", server.log)[1]
            with httpx2.Client(base_url=server.url, timeout=300, trust_env=False) as server.client:
                yield server
        finally:
            process.terminate()
            try:
                process.wait(30)
            finally:
                process.kill()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.02)
