"""The router that an application mounts."""

from collections.abc import Callable, Collection, Mapping
from typing import Annotated, Any, get_args

from fastapi import APIRouter, Depends

from onceward.client.async_client import AsyncClient
from onceward.core.errors import ConfigurationError
from onceward.core.plans.views import Grant
from onceward.web import delegates, downloads, plans, runs, sessions, streams, tickets
from onceward.web.common import Access, Extra
from onceward.web.problems import guarded_router

Dependency = Callable[..., Any]


async def no_metadata() -> dict[str, Any]:
    return {}


def router(
    client: AsyncClient,
    *,
    owner: Dependency,
    agents: Collection[str],
    metadata: Dependency = no_metadata,
    decider: Dependency | None = None,
    grants: Mapping[str, Grant] | None = None,
    allow: Collection[Extra] = (),
) -> APIRouter:
    """Routes for a browser. `owner`, `metadata` and `decider` are FastAPI dependencies.

    `owner` authenticates the request and returns its owner's name. `agents` are those that a
    browser may address, and `metadata` returns what their tools find in `ctx.metadata`. `decider`
    returns the name of who approves, denies or answers, or raises if they may not. By default
    that is the owner. `grants` says, by planner, the most that approving its plan may grant.
    `allow` adds any of "edit" (a call, as it is approved), "retry", "fork" and "answer" (the owner
    answers questions, whoever the decider is).
    """
    access = access_for(client, owner, agents, metadata, decider, grants or {}, allow)
    routes = guarded_router(access.client)
    for part in (runs, sessions, streams, downloads, delegates, plans, tickets):
        part.add_routes(routes, access)
    return routes


def access_for(
    client: AsyncClient,
    owner: Dependency,
    agents: Collection[str],
    metadata: Dependency,
    decider: Dependency | None,
    grants: Mapping[str, Grant],
    allow: Collection[Extra],
) -> Access:
    if not isinstance(client, AsyncClient):
        raise ConfigurationError("A router takes an AsyncClient.")
    if not callable(owner):
        raise ConfigurationError("owner must be a dependency that returns the owner's name.")
    if isinstance(agents, str):
        raise ConfigurationError(f"agents must be a list of names, such as [{agents!r}].")
    if isinstance(allow, str) or not set(allow) <= set(get_args(Extra)):
        raise ConfigurationError(f"allow takes a list of any of {get_args(Extra)}.")

    async def owners_client(name: Annotated[Any, Depends(owner)]) -> AsyncClient:
        if not isinstance(name, str) or not name:
            raise ConfigurationError(
                "The owner dependency must return a name as a string, or raise HTTPException(401)."
            )
        return client.for_owner(name)

    return Access(
        client=Depends(owners_client),
        decider=Depends(decider or owner),
        metadata=Depends(metadata),
        agents=frozenset(agents),
        grants=dict(grants),
        allowed=frozenset(allow),
        answerer=Depends(owner) if "answer" in allow else None,
    )
