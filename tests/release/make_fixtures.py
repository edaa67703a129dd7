"""Stores what this release writes in fixtures/VERSION, for every later release to open.

Run it once, when releasing: PYTHONPATH=tests python tests/release/make_fixtures.py
The rows are model-written, and their towns are invented.
"""

import os
import runpy
import shutil
import sqlite3
import sys
import tempfile
from contextlib import chdir, closing, suppress
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from mock_chat import MockChat
from support import ROOT, write_jsonl

import samesay
from samesay._cli import build_app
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
ODD_ROWS = [
    {"id": "no-samples", "response": "Tarnå", "samples": []},
    {"id": "refusal", "response": "I don't know.", "samples": ["Tarnå", None, "=1+1"]},
    {"id": "json", "response": '{"town": "Tarnå", "mills": 3}', "samples": ['{"mills": 4}'] * 10},
]
synthetic_rows = runpy.run_path(str(ROOT / "examples" / "make_labelled.py"))["rows"]


def run(line):
    build_app()(line.split(), standalone_mode=False)


def make_policy():
    rows = synthetic_rows(seed=0)
    results = samesay.Checker(preset="fast").score_many(rows)
    scored = [row | {"samesay": result} for row, result in zip(rows, results, strict=True)]
    samesay.calibrate(scored, 0.3, level="claim").save("policy.json")


def make_scored_files():
    write_jsonl(Path("rows.jsonl"), [*synthetic_rows(seed=1, short=6, long=2), *ODD_ROWS])
    run("score rows.jsonl --policy policy.json -o scored.jsonl")
    write_jsonl(Path("long.jsonl"), synthetic_rows(seed=1, short=0, long=1))
    run("score long.jsonl --max-samples 2 --detail -o detailed.jsonl")
    Path("long.jsonl").unlink()
    run("score rows.jsonl --policy policy.json -o scored.csv")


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
    with (
        MockChat(["The Älv.", "The Tarn.", "Ilse Brandt.", "A miller."]) as server,
        patch("samesay._llm.credentials.without_secrets", return_value=ENDPOINT),
    ):
        run(f"sample prompts.jsonl -o sampled.jsonl -n 3 --model m --base-url {server.url}")


def copy_database(name, folder):
    """Into one file, without its write-ahead log."""
    (folder / name).parent.mkdir(parents=True)
    with closing(sqlite3.connect(name)) as source, closing(sqlite3.connect(folder / name)) as copy:
        source.backup(copy)


def main():
    folder = Path(__file__).resolve().parent / "fixtures" / samesay.__version__
    if folder.exists():
        sys.exit(f"the fixtures of {samesay.__version__} exist, and released ones never change")
    os.environ.pop("OPENAI_API_KEY", None)
    with tempfile.TemporaryDirectory() as work, chdir(work):
        os.environ["SAMESAY_STORE"] = str(Path(work, "store"))
        make_policy()
        make_scored_files()
        make_unfinished_run()
        make_store()
        copy_database(JOURNAL, folder)
        copy_database(STORE, folder)
        for file in filter(Path.is_file, Path().iterdir()):
            shutil.copy(file, folder)


if __name__ == "__main__":
    main()
