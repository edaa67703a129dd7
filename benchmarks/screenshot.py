"""Remakes the README's picture of the report from the examples: python -m benchmarks.screenshot.

The answer has an emoji, so the machine needs a font for those.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.data import ROOT
from tests.browser import chromium

PICTURE = ROOT / "docs" / "images" / "report.png"
WIDTH = 1180


def samesay(*arguments):
    subprocess.run([sys.executable, "-m", "samesay", *arguments], check=True)


def main():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        scored, report = Path(folder, "scored.jsonl"), Path(folder, "report.html")
        samesay("score", ROOT / "examples" / "chat.jsonl", "-o", scored)
        samesay("report", scored, "-o", report)
        page = browser.new_page(viewport={"width": WIDTH, "height": 1400}, device_scale_factor=1.5)
        # A row opens at its riskiest claim.
        page.goto(f"{report.as_uri()}#row-1")
        last = page.locator(".long").bounding_box()
        area = {"x": 0, "y": 0, "width": WIDTH, "height": last["y"] + last["height"] - 1}
        page.screenshot(path=PICTURE, clip=area, full_page=True)
    print(f"wrote {PICTURE.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
