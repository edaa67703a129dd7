"""Headless Firefox, driven by Marionette, since Playwright drives only its own build of it."""

import os
import shutil
from contextlib import contextmanager

import pytest

# Firefox calls no one. Marionette's own preferences switch off most of this too.
_QUIET = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.downloads.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "browser.safebrowsing.update.enabled": False,
    "browser.search.update": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.blocklist.enabled": False,
    "extensions.update.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    # Whatever is left can look up no name, and can use no proxy that would do so for it.
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}


@contextmanager
def firefox(folder):
    """Its profile and log are kept in `folder`, and it saves downloads there."""
    names = [os.environ.get("SAMESAY_FIREFOX", "firefox-esr"), "firefox"]
    path = next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("needs firefox-esr or firefox on PATH, or named by SAMESAY_FIREFOX")
    marionette = pytest.importorskip("marionette_driver.marionette")
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(folder)}
    browser = marionette.Marionette(
        app="fxdesktop",
        bin=path,
        port=0,
        headless=True,
        prefs=_QUIET | downloads,
        workspace=str(folder),
        gecko_log=str(folder / "firefox.log"),
    )
    try:
        browser.start_session()
        yield browser
    finally:
        browser.cleanup()
