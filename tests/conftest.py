import os
import signal

import pytest
from hypothesis import HealthCheck, settings

import samesay

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=50,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

# A shell's background job ignores Ctrl-C, and so would every command that a test interrupts.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def _own_folders(tmp_path_factory):
    """No test reads the user's key or touches their cache and paid replies."""
    os.environ["SAMESAY_CACHE"] = os.environ.get("SAMESAY_TEST_CACHE") or str(
        tmp_path_factory.mktemp("cache")
    )
    os.environ["SAMESAY_STORE"] = str(tmp_path_factory.mktemp("store"))
    for vendor in ("OPENAI", "ANTHROPIC"):
        for name in ("API_KEY", "AUTH_TOKEN", "CUSTOM_HEADERS"):
            os.environ.pop(f"{vendor}_{name}", None)
    # A test that forgets its mock must fail on loopback, not call a hosted API.
    os.environ["OPENAI_BASE_URL"] = os.environ["ANTHROPIC_BASE_URL"] = "http://127.0.0.1:0/v1"


@pytest.fixture(scope="session")
def checker():
    return samesay.Checker()


@pytest.fixture(scope="session")
def fast_checker():
    return samesay.Checker(preset="fast")
