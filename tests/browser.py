"""Headless Chromium for the tests of pages."""

import os
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, field

import pytest

_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@dataclass
class Seen:
    """What a page did behind the reader's back."""

    requests: list = field(default_factory=list)
    faults: list = field(default_factory=list)


@contextmanager
def chromium():
    path = shutil.which(os.environ.get("SAMESAY_CHROMIUM", "chromium"))
    if path is None:
        pytest.skip("needs chromium on PATH, or named by SAMESAY_CHROMIUM")
    sync_api = pytest.importorskip("playwright.sync_api")
    # Only a failing test waits this long; a busy machine can outlast the default.
    sync_api.expect.set_options(timeout=30_000)
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


def watch(page):
    """Record requests, script errors, dialogs, and whatever the security policy had to block."""
    seen = Seen()

    def on_console(message):
        if "Content Security Policy" in message.text:
            seen.faults.append(message.text)

    page.on("request", lambda request: seen.requests.append(request.url))
    page.on("pageerror", lambda error: seen.faults.append(str(error)))
    page.on("dialog", lambda dialog: (seen.faults.append("a dialog opened"), dialog.dismiss()))
    page.on("console", on_console)
    return seen
