import openai
import pytest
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
    upstream.requests.clear()
    return upstream


@pytest.fixture
def client(server):
    """The official client, pointed at the module's `server`."""
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key="callers-key", max_retries=0) as opened:
        yield opened
