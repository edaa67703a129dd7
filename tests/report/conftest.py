import pytest
from browser import chromium, watch
from support import write_jsonl
from typer.testing import CliRunner

from samesay._cli import build_app


# Playwright holds an event loop while it runs, so it must not outlive these tests.
@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser):
    """A page that fails its test if a script breaks or the security policy has to step in."""
    context = browser.new_context(viewport={"width": 1200, "height": 900})
    opened = context.new_page()
    opened.seen = watch(opened)
    yield opened
    context.close()
    assert opened.seen.faults == []


@pytest.fixture
def open_report(page, tmp_path):
    """Makes a report of rows, or of a file, with the real command, and opens it at `view`."""

    def open_it(rows, *flags, view=""):
        source = write_jsonl(tmp_path / "scored.jsonl", rows) if isinstance(rows, list) else rows
        target = tmp_path / "report.html"
        arguments = ["report", source, "-o", target, *flags]
        run = CliRunner().invoke(build_app(("report",)), list(map(str, arguments)))
        assert run.exit_code == 0, run.exception
        page.goto("about:blank")
        page.goto(target.as_uri() + view)
        return page

    return open_it
