"""How long a report takes to make and to open: python -m benchmarks.report."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import samesay
from benchmarks.data import load
from benchmarks.pages import page_parser, show, table
from benchmarks.usage import peak_megabytes
from tests.browser import chromium

SOURCES = {"short": "short_triviaqa_llama2_7b_chat", "long": "long_bios_gpt35", "chat": "chat_real"}
DISTINCT_ROWS = 500
PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def write_scored(source, count, path):
    rows = load(SOURCES[source])[: min(count, DISTINCT_ROWS)]
    form = "short" if source == "short" else "long"
    results = samesay.Checker(preset="fast", form=form).score_many(rows)
    scored = [{**row, "samesay": r.to_dict()} for row, r in zip(rows, results, strict=True)]
    with path.open("w", encoding="utf-8") as file:
        for number, row in enumerate(islice(cycle(scored), count)):
            file.write(json.dumps({**row, "id": number}) + "\n")


def make_page(scored, page):
    """The command's seconds and peak megabytes."""
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "samesay", "report", scored, "-o", page])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit("samesay report failed")
    return time.perf_counter() - started, peak_megabytes(usage)


def open_page(browser, path):
    """Seconds until the list is painted, and for the first search, which parses every row."""
    page = browser.new_page()
    started = time.perf_counter()
    page.goto(path.as_uri())
    page.locator(".rows tbody tr").first.wait_for()
    page.evaluate(PAINTED)
    opened = time.perf_counter()
    listed = page.locator(".rows [role=status]").text_content().split()[-2]
    page.locator("input[type=search]").fill("the")
    page.evaluate(PAINTED)
    searched = time.perf_counter()
    page.close()
    return opened - started, searched - opened, listed


def measure(browser, source, count, repeats):
    with tempfile.TemporaryDirectory() as folder:
        scored, page = Path(folder, "scored.jsonl"), Path(folder, "report.html")
        write_scored(source, count, scored)
        seconds, megabytes = make_page(scored, page)
        opens, searches, listed = zip(
            *(open_page(browser, page) for _ in range(repeats)), strict=True
        )
        return [
            f"{count:,} {source}",
            listed[0],
            f"{page.stat().st_size / 1e6:.0f} MB",
            f"{seconds:.1f} s",
            f"{megabytes:.0f} MB",
            f"{statistics.median(opens):.2f} s ({max(opens):.2f})",
            f"{statistics.median(searches):.2f} s",
        ]


def main():
    parser = page_parser(__doc__)
    parser.add_argument("--short", type=int, nargs="*", default=[10_000, 100_000], metavar="ROWS")
    parser.add_argument("--long", type=int, nargs="*", default=[5_000], metavar="ROWS")
    parser.add_argument("--chat", type=int, nargs="*", default=[2_000], metavar="ROWS")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    cases = [(source, count) for source in SOURCES for count in getattr(options, source)]
    with chromium() as browser:
        lines = [measure(browser, source, count, options.repeats) for source, count in cases]
        machine = f"Chromium {browser.version}, headless, on {os.cpu_count()} cores."
    header = [
        "Rows",
        "Listed",
        "Page",
        "To make",
        "Peak memory",
        "To open (slowest)",
        "First search",
    ]
    markdown = f"{table(header, lines)}\n\n{machine}"
    show("report", {"report": markdown}, write=options.publish)


if __name__ == "__main__":
    main()
