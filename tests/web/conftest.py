from typing import Annotated

import pytest
from fastapi import FastAPI, Header, HTTPException
from fastapi.testclient import TestClient

from onceward import AsyncClient
from onceward.web import router


async def signed_in(user: Annotated[str | None, Header(include_in_schema=False)] = None):
    if user is None:
        raise HTTPException(401, "Sign in.")
    return user


@pytest.fixture
def mount():
    """`mount(rig, **options)` gives an application with the router under /ai."""
    clients = []

    def build(rig, **options):
        settings = rig.settings
        client = AsyncClient(
            "nobody", database_url=settings.database_url, broker_url=settings.broker_url
        )
        clients.append(client)
        defaults = {"owner": signed_in, "agents": ["plain", "careful"]}
        app = FastAPI()
        app.include_router(router(client, **defaults | options), prefix="/ai")
        return app

    yield build
    for client in clients:
        client._sync.close()


@pytest.fixture
def browser(any_rig, mount):
    app = mount(any_rig, metadata=lambda: {"tier": "top-secret"})
    with TestClient(app, headers={"User": "alice"}) as client:
        yield client
