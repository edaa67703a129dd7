"""Runs every `python` and `sh` block of the manual, and follows every link.

A `text` block right after one of those is its output, or with a last line of "…" the start of it.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mock_chat import MockChat
from support import ROOT

from benchmarks.headline import headline

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"^```(python|sh)\n(.*?)^```$(?:\n\n```text\n(.*?)^```$)?", re.DOTALL | re.MULTILINE
)
NEXT_BLOCK = "<next block>"
# Risks differ a little from one processor's int8 kernels to another's, and their bars with them.
RISK = re.compile(r"\b(?:0\.(\d\d)\b|(\d\d?)(?=% chance))")
POINTS = 3


def name(page):
    return str(page.relative_to(ROOT))


def program(page):
    """One Python program for the page, so that its blocks run in order and share their names."""
    lines = ["import subprocess as _shell"]
    for language, code, _ in BLOCK.findall(page.read_text(encoding="utf-8")):
        shell = f"_shell.run(['bash', '-euc', {code!r}], check=True)"
        lines += [code if language == "python" else shell, f"print({NEXT_BLOCK!r}, flush=True)"]
    return "\n".join(lines)


def words_and_risks(output):
    words = RISK.sub("#", output).replace("█", "░").split()
    return words, [int(hundredths or percent) for hundredths, percent in RISK.findall(output)]


def assert_printed(shown, printed):
    if shown.endswith("\n…\n"):
        shown = shown.removesuffix("…\n")
        printed = "\n".join(printed.splitlines()[: shown.count("\n")])
    (words, risks), (real_words, real_risks) = map(words_and_risks, (shown, printed))
    assert words == real_words, printed
    assert risks == pytest.approx(real_risks, abs=POINTS), printed


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "page.py").write_text(program(page), encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with MockChat() as server:
        run = subprocess.run(
            [sys.executable, "page.py"],
            cwd=tmp_path,
            env={**os.environ, "PATH": path, "OPENAI_BASE_URL": server.url, "COLUMNS": "100"},
            capture_output=True,
            encoding="utf-8",
        )
    missing = re.search(r"needs the \w+ extra|No module named '(langchain|litellm)\w*'", run.stderr)
    if run.returncode and missing and not os.environ.get("CI"):
        pytest.skip(missing[0])
    assert run.returncode == 0, run.stderr
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    outputs = run.stdout.split(f"{NEXT_BLOCK}\n")[:-1]
    for (_, _, shown), printed in zip(blocks, outputs, strict=True):
        if shown:
            assert_printed(shown, printed)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere_and_figures_are_filled_in(page):
    text = prose(page)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    assert re.findall(r"<!-- ([\w-]+) -->\s*<!-- /", text) == []


def test_the_readme_has_the_figures_of_the_benchmark_pages():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert headline() in readme, "run `python -m benchmarks.headline --publish`"
