import pytest

from samesay._llm import channel


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    """Each test starts with no paid replies, and backs off only briefly."""
    monkeypatch.setenv("SAMESAY_STORE", str(tmp_path / "store"))
    monkeypatch.setattr(channel, "FIRST_PAUSE", 0.01)
    return tmp_path / "store"
