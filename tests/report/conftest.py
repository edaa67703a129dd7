import pytest
from browser import chromium, watch
from support import write_jsonl
from typer.testing import CliRunner

from samesay._cli import build_app

BLANK = "about:blank"


# Playwright holds an event loop while it runs, so it must not outlive these tests.
@pytest.fixture(scope="module")
def tab():
    """One for all of a file's tests, since a new one costs more CPU than most of them do."""
    with chromium() as browser:
        opened = browser.new_context().new_page()
        opened.seen = watch(opened)
        yield opened


@pytest.fixture
def page(tab):
    """A blank page that fails its test if a script breaks or the security policy has to step in."""
    tab.set_viewport_size({"width": 1200, "height": 900})
    tab.emulate_media(color_scheme="light")
    tab.seen.requests.clear()
    tab.seen.faults.clear()
    yield tab
    for other in tab.context.pages[1:]:
        other.close()
    tab.unroute_all()
    if tab.url != BLANK:
        tab.evaluate("localStorage.clear(); sessionStorage.clear()")
    tab.goto(BLANK)
    assert tab.seen.faults == []


@pytest.fixture
def open_report(page, tmp_path):
    """Makes a report of rows, or of a file, with the real command, and opens it at `view`."""

    def open_it(rows, *flags, view=""):
        source = write_jsonl(tmp_path / "scored.jsonl", rows) if isinstance(rows, list) else rows
        target = tmp_path / "report.html"
        arguments = ["report", source, "-o", target, *flags]
        run = CliRunner().invoke(build_app(("report",)), list(map(str, arguments)))
        assert run.exit_code == 0, run.exception
        # The same address again would not load the new file.
        if page.url != BLANK:
            page.goto(BLANK)
        page.goto(target.as_uri() + view)
        return page

    return open_it
