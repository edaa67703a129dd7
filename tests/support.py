"""Helpers that tests of several packages share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = Path(os.environ.get("SAMESAY_DATA", ROOT.parent / "shared" / "data"))
SAMESAY = [sys.executable, "-m", "samesay"]


def data_file(name):
    """A file of the development data, which is not part of the project."""
    path = DATA / name
    if not path.exists():
        pytest.skip(f"needs {name} from the development data: set SAMESAY_DATA")
    return path


def run_samesay(*arguments, stdin=None, env=None, cwd=None):
    return subprocess.run(
        [*SAMESAY, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **(env or {})},
        cwd=cwd,
        timeout=600,
    )


def read_jsonl(path):
    with Path(path).open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def importing_from(folder):
    """The environment in which a command can also import the modules of `folder`."""
    paths = [str(folder), os.environ.get("PYTHONPATH")]
    return {"PYTHONPATH": os.pathsep.join(filter(None, paths))}


def is_running(process):
    """A psutil process. An orphan that has ended may stay a zombie in a container."""
    import psutil

    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
