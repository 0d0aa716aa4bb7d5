import pytest

from onceward.adapters import redis_link


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a loaded machine, a slow Redis must not pass for one that is away."""
    monkeypatch.setattr(redis_link, "TIMEOUT_SECONDS", 30)
