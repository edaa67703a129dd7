"""Rows enough to stop a run part-way, and a way to watch it."""

import random
import subprocess
import time
from pathlib import Path

from support import SAMESAY

TOWNS = ["Oslo", "Bergen", "Tromsø", "It is Oslo.", "Narvik, I think", ""]


def many_rows(count):
    draw = random.Random(0)
    rows = [
        {"id": n, "response": draw.choice(TOWNS), "samples": draw.choices(TOWNS, k=3)}
        for n in range(count)
    ]
    rows[5]["samples"] = []
    return rows


def start_scoring(source, output, *flags, **options):
    command = [*SAMESAY, "score", source, "-o", output, "--preset", "fast", *flags]
    return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)


def wait_until_written(process, output, size):
    spool = output.with_name(output.name + ".partial") / "rows"
    while not (spool.exists() and spool.stat().st_size >= size):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def names_in(folder):
    return sorted(path.name for path in Path(folder).iterdir())
