"""Runs every `python` and `sh` block of the manual, and follows every link."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from mock_chat import MockChat
from support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(python|sh)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def name(page):
    return str(page.relative_to(ROOT))


def program(page):
    """One Python program for the page, so that its blocks run in order and share their names."""
    lines = ["import subprocess as _shell"]
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        shell = f"_shell.run(['bash', '-euc', {code!r}], check=True)"
        lines.append(code if language == "python" else shell)
    return "\n".join(lines)


@pytest.mark.parametrize("page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=name)
def test_the_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "page.py").write_text(program(page), encoding="utf-8")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with MockChat() as server:
        run = subprocess.run(
            [sys.executable, "page.py"],
            cwd=tmp_path,
            env={**os.environ, "PATH": path, "OPENAI_BASE_URL": server.url},
            capture_output=True,
            encoding="utf-8",
        )
    missing = re.search(r"needs the \w+ extra|No module named '(langchain|litellm)\w*'", run.stderr)
    if run.returncode and missing and not os.environ.get("CI"):
        pytest.skip(missing[0])
    assert run.returncode == 0, run.stderr


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere_and_figures_are_filled_in(page):
    text = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert re.findall(r"<!-- ([\w-]+) -->\s*<!-- /", text) == []
