import openai
import pytest
from callers import Caller
from mock_chat import MockChat


@pytest.fixture(scope="module")
def upstream():
    with MockChat() as server:
        yield server


@pytest.fixture
def mock(upstream):
    """The module's upstream, as new."""
    upstream.reply, upstream.key, upstream.n = "Paris", None, "honour"
    upstream.latency = upstream.chunk_delay = 0.0
    for seen in (upstream.requests, upstream.others, upstream.stored):
        seen.clear()
    return upstream


@pytest.fixture
def client(server):
    """The official client, pointed at the module's `server`."""
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="callers-key", max_retries=0) as opened:
        yield opened


@pytest.fixture
def caller(server):
    """Both providers' clients, pointed at the module's `server`."""
    with Caller(server.url) as opened:
        yield opened
