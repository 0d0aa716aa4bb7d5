from contextlib import ExitStack

import pytest
from fastapi import FastAPI

from onceward import AsyncClient
from onceward.web import chat_router
from tests.support.cluster import Cluster
from tests.web.conftest import signed_in
from tests.web.serving import served


@pytest.fixture
def shop(any_database_url, redis_url, tmp_path):
    """A cluster with one worker, as `shop.first`."""
    with Cluster(any_database_url, redis_url, tmp_path, lease=2) as cluster:
        cluster.first = cluster.worker("tests.chat.shop:fleet")
        yield cluster


@pytest.fixture
def chat_app(shop):
    client = AsyncClient("nobody", database_url=shop.database_url, broker_url=shop.broker_url)

    def build(**options):
        app, defaults = FastAPI(), {"owner": signed_in, "agent": "support"}
        app.include_router(chat_router(client, **defaults | options), prefix="/api/chat")
        return app

    yield build
    client._sync.close()


@pytest.fixture
def serve_chat(chat_app):
    """`serve_chat(**options)` gives the URL of a `chat_router`."""
    with ExitStack() as servers:
        yield lambda **options: servers.enter_context(served(chat_app(**options))) + "/api/chat"
