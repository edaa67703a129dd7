"""Times rows with a context: under each preset, as the context grows, and when it is shared."""

import json
import random
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import fmean
from typing import Any

import samesay
from benchmarks.context.cases import Row, unseen_rows
from benchmarks.data import DATA, load
from benchmarks.pages import page_parser, show, table
from benchmarks.usage import peak_megabytes

_ROWS = 30
_SIZES = (100_000, 1_000_000)
_WARM_UP = {"response": "It is red. It is big.", "samples": ["It is blue. It is small."]}


def _timed(options: dict[str, Any], rows: Sequence[Row]) -> tuple[list[float], float]:
    checker = samesay.Checker(**options, cache=False, threads=1)
    list(checker.score_many([_WARM_UP]))
    seconds = []
    for row in rows:
        start = time.process_time()
        (result,) = checker.score_many([row])
        seconds.append(time.process_time() - start)
        if result.error:
            raise SystemExit(f"a row failed: {result.error.message}")
    return seconds, peak_megabytes()


def timed(options: dict[str, Any], rows: Sequence[Row]) -> tuple[list[float], float]:
    """Each row's processor seconds, and the peak in MB, in a process that remembers nothing."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(_timed, options, rows).result()


def by_row(rows: Sequence[Row]) -> str:
    draw = random.Random(0)
    one_a_source = list({row["source_id"]: row for row in draw.sample(rows, len(rows))}.values())
    lines = [
        [f"`{preset}`", f"{fmean(timed({'preset': preset}, one_a_source[:_ROWS])[0]):.3f}"]
        for preset in ("default", "fast")
    ]
    return table(["Preset", "Seconds a row"], lines)


def by_size(rows: Sequence[Row]) -> str:
    pages = [text for row in load("context/wice") for text in row["context"]]
    asked = [row for row in rows if row["task"] == "qa"]
    asked = [row for row in asked if row["source_id"] == asked[0]["source_id"]][:2]
    stock = [
        {"name": f"Item {k}", "price": k % 97, "in_stock": k % 3 > 0, "note": None}
        for k in range(20_000)
    ]
    answers = ("Item 412 costs $24 and is in stock.", "Item 77 is sold out. It costs $5.")
    lines = []
    for form in ("Web pages", "One text", "One JSON list"):
        for size in _SIZES:
            if form == "One JSON list":
                context = [json.dumps(_first(stock, size))]
                job = [{"response": answer, "context": context} for answer in answers]
            else:
                context = [*asked[0]["context"], *_first(pages, size)]
                context = ["\n\n".join(context)] if form == "One text" else context
                job = [{**row, "context": context} for row in asked]
            (first, second), peak = timed({}, job)
            characters = sum(map(len, context))
            lines.append([form, f"{characters:,}", f"{first:.2f}", f"{second:.2f}", f"{peak:.0f}"])
    return table(["Context", "Characters", "Seconds", "For the next row", "Peak MB"], lines)


def _first(items: Sequence[Any], size: int) -> list[Any]:
    """As many as fit in that many characters."""
    taken = []
    for item in items:
        if (length := len(item if isinstance(item, str) else json.dumps(item)) + 2) <= size:
            taken.append(item)
            size -= length
    return taken


def main() -> None:
    write, rows = page_parser(__doc__).parse_args().publish, unseen_rows(DATA)
    show("context", {"rows": by_row(rows), "sizes": by_size(rows)}, write=write)


if __name__ == "__main__":
    main()
