import pytest
import redis

from onceward.adapters.broker import redis_link


@pytest.fixture
def server(own_redis):
    with redis.Redis.from_url(own_redis.url) as server:
        yield server


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a loaded machine, a slow Redis must not pass for one that is away."""
    monkeypatch.setattr(redis_link, "TIMEOUT_SECONDS", 30)
