"""Writes a benchmark's figures into its page, so that they stand once and are never retyped."""

import argparse
import re
from collections.abc import Iterable, Mapping, Sequence

from benchmarks.data import ROOT

PAGES = ROOT / "docs" / "benchmarks"


def page_parser(description: str | None) -> argparse.ArgumentParser:
    """The flags of a benchmark that has a page."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--publish", action="store_true", help="put the tables into their page")
    return parser


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def estimate(value: float, low: float, high: float, sign: str = "") -> str:
    """A figure with its interval. The `sign` "+" marks it as a change."""
    return f"{value:{sign}.3f} ({low:{sign}.2f} to {high:{sign}.2f})".replace("-", "−")


def show(page: str, blocks: Mapping[str, str], *, write: bool) -> None:
    """Print each block's Markdown, and with `write` also publish it in that page."""
    for block, markdown in blocks.items():
        print(f"## {block}\n\n{markdown}\n", flush=True)
        if write:
            _publish(page, block, markdown)


def _publish(page: str, block: str, markdown: str) -> None:
    """Replace the text between `<!-- block -->` and `<!-- /block -->` in that page."""
    path = PAGES / f"{page}.md"
    start, end = f"<!-- {block} -->", f"<!-- /{block} -->"
    text, found = re.subn(
        f"{re.escape(start)}.*?{re.escape(end)}",
        lambda _: f"{start}\n{markdown.strip()}\n{end}",
        path.read_text(encoding="utf-8"),
        flags=re.DOTALL,
    )
    if not found:
        raise SystemExit(f"{path} has no block {start} ... {end}")
    path.write_text(text, encoding="utf-8")
