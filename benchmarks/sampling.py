"""How close `samesay sample` comes to the ideal time, and what a killed run pays for twice."""

import argparse
import json
import math
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.data import ROOT
from benchmarks.pages import page_parser, show, table

sys.path.append(str(ROOT / "tests"))
from mock_chat import MockChat


def start(server: MockChat, folder: Path, options: argparse.Namespace) -> subprocess.Popen[bytes]:
    rows = (json.dumps({"prompt": f"Tell me about bridge {i}."}) for i in range(options.prompts))
    (folder / "prompts.jsonl").write_text("\n".join(rows))
    command = [sys.executable, "-m", "samesay", "sample", "prompts.jsonl", "-o", "out.jsonl"]
    command += ["--model", "mock", "--base-url", server.url]
    command += ["--concurrency", str(options.concurrency)]
    environment = {**os.environ, "SAMESAY_STORE": str(folder / "store"), "OPENAI_API_KEY": ""}
    return subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)


def finish(process: subprocess.Popen[bytes], folder: Path, prompts: int) -> None:
    if process.wait() or len((folder / "out.jsonl").read_text().splitlines()) != prompts:
        raise SystemExit("the run failed")


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def whole_run(options: argparse.Namespace) -> tuple[float, float, float, int]:
    """Seconds in all, before the first request and of CPU, and the most requests at once."""
    with MockChat(latency=options.latency) as server, tempfile.TemporaryDirectory() as name:
        started, cpu = time.monotonic(), children_cpu()
        finish(start(server, Path(name), options), Path(name), options.prompts)
        seconds = time.monotonic() - started
    return seconds, server.requests[0].time - started, children_cpu() - cpu, server.most_at_once


def killed_run(options: argparse.Namespace) -> tuple[int, int]:
    """The requests sent before the kill, and those sent again by the rerun."""
    with MockChat(latency=options.latency) as server, tempfile.TemporaryDirectory() as name:
        process = start(server, Path(name), options)
        while len(server.requests) < options.prompts // 2 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
        process.wait()
        before = len(server.requests)
        finish(start(server, Path(name), options), Path(name), options.prompts)
    asked = Counter(request.prompt for request in server.requests)
    return before, asked.total() - len(asked)


def main() -> None:
    parser = page_parser(__doc__)
    parser.add_argument("--prompts", type=int, default=1000)
    parser.add_argument("--concurrency", type=int, default=32)
    parser.add_argument("--latency", type=float, default=0.2, help="seconds")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()

    runs = sorted(whole_run(options) for _ in range(options.repeats))
    seconds, start_up, cpu, at_once = runs[len(runs) // 2]
    before, repeated = killed_run(options)
    ideal = math.ceil(options.prompts / options.concurrency) * options.latency
    rows = [
        ("Prompts", f"{options.prompts:,}, at {options.latency * 1000:.0f} ms a request"),
        ("Most requests at once", f"{at_once} of {options.concurrency} allowed"),
        ("Ideal time", f"{ideal:.2f} s"),
        ("Whole command", f"{seconds:.2f} s ({runs[0][0]:.2f} to {runs[-1][0]:.2f})"),
        ("Against the ideal", f"{seconds / ideal:.2f}×"),
        ("Of which before the first request", f"{start_up:.2f} s"),
        ("CPU time", f"{cpu:.2f} s, on {os.cpu_count()} cores shared with the mock"),
        (f"Repeated after a kill at request {before}", repeated),
    ]
    markdown = table(("Measure", "Result"), rows)
    show("sampling", {"throughput": markdown}, write=options.publish)


if __name__ == "__main__":
    main()
