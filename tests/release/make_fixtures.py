"""Stores a file of each format that this release writes, for every later release to open.

The rows are model-written, and their towns are invented.
"""

import json
import os
import runpy
import shutil
import sqlite3
import tempfile
from contextlib import chdir, closing, suppress
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from mock_chat import MockChat, tool_call
from release.recorded import recorded
from support import ROOT, write_jsonl

import samesay
from samesay._cli import build_app
from samesay._recipe import LATEST_RECIPE
from samesay._runs.score_files import Destination, score_files
from samesay._runs.source import Source
from samesay._runs.summary import Summary
from samesay._runs.tasks import score_locally

# A reply's key includes its endpoint. Nothing can listen at this one, so a rerun cannot pay.
ENDPOINT = "http://127.0.0.1:0/v1"
JOURNAL = "resumed.jsonl.partial/state/journal.sqlite"
STORE = "store/replies.sqlite"
PROMPTS = [
    {"id": 1, "prompt": "Which river runs through Tarnå?"},
    {"id": 2, "prompt": [{"role": "user", "content": "Who founded Tarnå?"}], "response": "Ilse"},
]
TOOLS = [{"type": "function", "function": {"name": "lookup", "parameters": {"type": "object"}}}]
# Each API's replies are stored under keys of its own.
APIS = ("chat", "responses", "messages")
ODD_ROWS = [
    {
        "id": "half-true",
        "prompt": "Tell me about Tarnå.",
        "response": "Tarnå lies on the river Arlo. Tarnå was founded in 1210.",
        "samples": [
            f"Tarnå lies on the river Arlo. Tarnå was founded in {1610 + n}." for n in range(10)
        ],
    },
    {"id": "no-samples", "response": "Tarnå", "samples": []},
    {"id": "refusal", "response": "I don't know.", "samples": ["Tarnå", None, "=1+1"]},
    {"id": "json", "response": '{"town": "Tarnå", "mills": 3}', "samples": ['{"mills": 4}'] * 10},
]
synthetic_rows = runpy.run_path(str(ROOT / "examples" / "make_labelled.py"))["rows"]


def run(line):
    build_app()(line.split(), standalone_mode=False)


def scored(rows, **options):
    results = samesay.Checker(**options).score_many(rows)
    return [row | {"samesay": result} for row, result in zip(rows, results, strict=True)]


def make_policy():
    labelled = scored(synthetic_rows(seed=0), preset="fast")
    samesay.calibrate(labelled, 0.3, level="claim").save("policy.json")


def make_scored_files():
    write_jsonl(Path("rows.jsonl"), [*synthetic_rows(seed=1, short=6, long=1), *ODD_ROWS])
    run("score rows.jsonl --policy policy.json -o scored.jsonl")
    write_jsonl(Path("long.jsonl"), synthetic_rows(seed=1, short=0, long=1))
    run("score long.jsonl --max-samples 2 --detail -o detailed.jsonl")
    Path("long.jsonl").unlink()
    run("score rows.jsonl --policy policy.json -o scored.csv")


def make_varied_files():
    """Contexts, tool calls, final answers and best samples, in each format that is read back."""
    write_jsonl(Path("given.jsonl"), recorded(LATEST_RECIPE, "rows"))
    for suffix in ("jsonl", "csv", "parquet"):
        run(f"score given.jsonl --preset fast --best -o varied.{suffix}")
    Path("given.jsonl").unlink()


def make_fitted_files():
    labelled = scored(synthetic_rows(seed=0), preset="fast")
    samesay.fit(labelled).save("weights.json")
    write_jsonl(Path("fitted-on.jsonl"), synthetic_rows(seed=0)[:3])
    run("score rows.jsonl --preset fast --weights weights.json -o fitted.jsonl")
    samesay.calibrate(labelled, 0.3, fit=True, adaptive=True).save("carrying.policy.json")
    run("score rows.jsonl --policy carrying.policy.json -o carrying.jsonl")


def make_proxy_log():
    from serving import serving

    with (
        MockChat(["The Älv.", "The Älv.", "The Tarn."]) as upstream,
        serving("--upstream", upstream.url, "--preset", "fast", "--log", "traffic.jsonl") as proxy,
    ):
        chat = {"model": "m", "messages": [{"role": "user", "content": PROMPTS[0]["prompt"]}]}
        for more in ({}, {"samesay": {"context": ["The Älv runs through Tarnå."]}}):
            proxy.client.post("/v1/chat/completions", json=chat | more).raise_for_status()


def make_unfinished_run():
    checker = samesay.Checker(policy="policy.json")

    def stop_early(tasks, _):
        yield from islice(score_locally(checker, tasks), 7)
        raise KeyboardInterrupt

    source = Source(["rows.jsonl"], {}, None, checker.limits)
    with suppress(KeyboardInterrupt):
        destination = Destination("resumed.jsonl", False, None)
        score_files(checker, source, destination, stop_early, Summary())


def make_store():
    write_jsonl(Path("prompts.jsonl"), PROMPTS)
    Path("tools.json").write_text(json.dumps(TOOLS), encoding="utf-8")
    with (
        MockChat(["The Älv.", "The Tarn.", "Ilse Brandt.", "A miller."]) as server,
        patch("samesay._llm.credentials.without_secrets", return_value=ENDPOINT),
    ):
        model = f"--model m --base-url {server.url}"
        run(f"sample prompts.jsonl -o sampled.jsonl -n 3 {model}")
        server.reply = [tool_call("lookup", '{"town": "Tarnå"}'), "I would look it up."]
        for api in APIS:
            run(f"sample prompts.jsonl -o {api}.jsonl -n 2 --api {api} --tools tools.json {model}")


def copy_database(name, folder):
    """Into one file, without its write-ahead log."""
    (folder / name).parent.mkdir(parents=True)
    with closing(sqlite3.connect(name)) as source, closing(sqlite3.connect(folder / name)) as copy:
        source.backup(copy)


def make_fixtures(folder):
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "CUSTOM_HEADERS"):
            os.environ.pop(f"{vendor}_{name}", None)
    with tempfile.TemporaryDirectory() as work, chdir(work):
        os.environ["SAMESAY_STORE"] = str(Path(work, "store"))
        make_policy()
        make_scored_files()
        make_varied_files()
        make_fitted_files()
        make_proxy_log()
        make_unfinished_run()
        make_store()
        copy_database(JOURNAL, folder)
        copy_database(STORE, folder)
        for file in filter(Path.is_file, Path().iterdir()):
            shutil.copy(file, folder)
