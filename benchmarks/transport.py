"""GAUSS's time and memory on large claim graphs: `python -m benchmarks.transport`."""

import argparse
import json
import random
import subprocess
import sys
import time

import numpy as np

import samesay
from benchmarks.data import load
from benchmarks.pages import page_parser, show, table
from benchmarks.speed import machine
from benchmarks.usage import peak_megabytes
from samesay._methods.gauss import claim_graph, gauss
from samesay._methods.transport import Transport
from samesay._recipe1.reading import read_answer


class FixedClaims:
    """Gives the sample a fixed list of claims, so that its graph has the size asked for."""

    def __init__(self, claims):
        self._claims = claims

    def split(self, text):
        return self._claims


def claims_from_biographies(count, seed):
    rows = load("long_bios_gpt35")
    texts = (text for row in rows[:40] for text in (row["response"], *row["samples"][:2]))
    pool = sorted({claim.text for text in texts for claim in read_answer(text).claims})
    return random.Random(seed).sample(pool, count)


def measure(size, loss):
    """Score one row with one sample, through the real models, in this process."""
    response, sample = (claims_from_biographies(size, seed) for seed in (0, 1))
    measured = {}

    def timed_gauss(facts):
        facts.gate()
        measured["sizes"] = [len(claim_graph(facts, position).order) for position in (0, 1)]
        # The first solve imports the solver, which is no part of its time.
        Transport(np.eye(2), np.eye(2), np.eye(2), 0.5, loss).solve()
        start = time.perf_counter()
        cost = gauss(facts)
        measured["transport"] = time.perf_counter() - start
        return cost

    checker = samesay.Checker(
        method=timed_gauss, loss=loss, splitter=FixedClaims(sample), cache=False
    )
    checker.load()
    start = time.perf_counter()
    checker.score(" ".join(response), [" ".join(sample)], claims=response)
    return {**measured, "row": time.perf_counter() - start, "megabytes": peak_megabytes()}


def main():
    parser = page_parser(__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10, 100, 300], metavar="CLAIMS")
    parser.add_argument("--one", choices=["absolute", "squared"], help=argparse.SUPPRESS)
    flags = parser.parse_args()
    if flags.one:
        print(json.dumps(measure(flags.sizes[0], flags.one)))
        return

    rows = []
    for size in flags.sizes:
        for loss in ("absolute", "squared"):
            # A process of its own, since peak memory only ever rises.
            command = [sys.executable, "-m", __spec__.name, "--one", loss, "--sizes", str(size)]
            found = json.loads(subprocess.check_output(command))
            rows.append(
                [
                    " × ".join(map(str, found["sizes"])),
                    loss,
                    f"{found['transport']:.3f} s",
                    f"{found['row']:.1f} s",
                    f"{found['megabytes']:.0f} MB",
                ]
            )
    markdown = table(["Claims", "Loss", "Transport", "Whole row", "Peak memory"], rows)
    markdown += f"\n\n{machine()}"
    show("papers", {"transport": markdown}, write=flags.publish)


if __name__ == "__main__":
    main()
