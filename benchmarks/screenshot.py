"""Remakes the README's picture of the report from the examples: python -m benchmarks.screenshot."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.data import ROOT
from tests.browser import chromium

PICTURE = ROOT / "docs" / "images" / "report.png"
WIDTH = 1100


def samesay(*arguments):
    subprocess.run([sys.executable, "-m", "samesay", *arguments], check=True)


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        scored, report = Path(folder, "scored.jsonl"), Path(folder, "report.html")
        samesay("score", ROOT / "examples" / "answers.jsonl", "--detail", "-o", scored)
        samesay("report", scored, "-o", report)
        page = browser.new_page(viewport={"width": WIDTH, "height": 1400}, device_scale_factor=1.5)
        page.goto(f"{report.as_uri()}#row-1")
        # The claim that most samples contradict has the most to show.
        lines = page.locator(".grid tbody tr").all()
        most_disputed = max(lines, key=lambda line: line.locator(".contradicts").count())
        most_disputed.dispatch_event("click")
        last = page.locator(".transport").bounding_box()
        area = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] + 13}
        page.screenshot(path=PICTURE, clip=area, full_page=True)
    print(f"wrote {PICTURE.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
