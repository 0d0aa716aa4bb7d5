"""Routes for the application's staff, who decide for its customers."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel

from onceward.client.async_client import AsyncClient
from onceward.client.awaitable import in_thread
from onceward.core.api.commands import Receipt, StopReceipt
from onceward.core.api.staff import Staff
from onceward.core.api.views import Held, Wait
from onceward.core.engine.events import Decision
from onceward.core.errors import ConfigurationError
from onceward.core.plans.views import Grant, Plan
from onceward.models.reads.inbox import Need
from onceward.service import inbox, reads
from onceward.service.access import no_such
from onceward.service.backend import Backend
from onceward.service.conversations import SessionMessage
from onceward.service.plans import locate
from onceward.web import plans, runs, sessions
from onceward.web.common import Access, Extra, Key, Reasoned, RunView
from onceward.web.problems import guarded_router
from onceward.web.routing import Dependency

_NO_REASON = Reasoned()
_ALLOWED: list[Extra] = ["edit"]
_REQUEST_CHARACTERS = 2000


class Waiting(BaseModel):
    """One thing to decide. It has one of `wait`, `held` and `plan`."""

    need: Need
    owner: str
    session: str
    agent: str
    run_id: str | None
    since: datetime | None
    request: str
    """How the run's message begins."""
    wait: Wait | None = None
    held: Held | None = None
    plan: plans.PlanView | None = None


class Resolution(Reasoned):
    decision: Decision
    result: Any = None


class _AnyAgent:
    def __contains__(self, name: object) -> bool:
        return True


def staff_router(
    client: AsyncClient, *, staff: Dependency, grants: Mapping[str, Grant] | None = None
) -> APIRouter:
    """Routes to list what waits for a person, across owners, and to decide it.

    `staff` is a FastAPI dependency that returns a `Staff`, or raises for anyone else. `grants` is
    as for `router`.
    """
    if not isinstance(client, AsyncClient):
        raise ConfigurationError("staff_router() takes an AsyncClient.")
    if not callable(staff):
        raise ConfigurationError("staff must be a dependency that returns a Staff.")
    backend = client._sync._scope.backend

    async def member(given: Annotated[Any, Depends(staff)]) -> Staff:
        if not isinstance(given, Staff):
            raise ConfigurationError(
                "The staff dependency must return a Staff, or raise HTTPException(403)."
            )
        return given

    async def name(who: Annotated[Staff, Depends(member)]) -> str:
        return who.name

    async def owners_client(
        request: Request, who: Annotated[Staff, Depends(member)]
    ) -> AsyncClient:
        return client.for_owner(await in_thread(lambda: _owner(backend, who, request.path_params)))

    access = Access(
        client=Depends(owners_client),
        decider=Depends(name),
        metadata=None,
        agents=_AnyAgent(),
        grants=dict(grants or {}),
        allowed=_ALLOWED,
    )
    routes = guarded_router(Depends(member))

    @routes.get("/waiting")
    async def list_waiting(
        who: Annotated[Staff, Depends(member)],
        need: Need | None = None,
        skip: Annotated[int, Query(ge=0, lt=inbox.DEEPEST)] = 0,
        limit: Annotated[int, Query(ge=1, le=100)] = 50,
    ) -> list[Waiting]:
        """For each need, the oldest first. `skip` and `limit` count within each."""

        def read() -> list[Waiting]:
            found = (inbox.oldest(backend, it, skip, limit, who) for it in needs)
            return [_waiting(case) for cases in found for case in cases]

        needs = [need] if need else inbox.NEEDS
        return await in_thread(read)

    _add_run_routes(routes, access)
    for add in (runs.add_decisions, plans.add_decisions, sessions.add_retry):
        add(routes, access)
    return routes


def _add_run_routes(routes: APIRouter, access: Access) -> None:
    @routes.get("/runs/{run_id}")
    async def get_run(run_id: str, client: AsyncClient = access.client) -> RunView:
        return RunView.of(await client.get(run_id))

    @routes.get("/runs/{run_id}/transcript")
    async def get_transcript(
        run_id: str, turns: int = 100, client: AsyncClient = access.client
    ) -> list[SessionMessage]:
        """The newest turns of the run's session."""
        return await client.transcript((await client.get(run_id)).session, turns=turns)

    @routes.post("/runs/{run_id}/stop", status_code=202)
    async def stop_run(
        run_id: str,
        key: Key,
        body: Reasoned = _NO_REASON,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> StopReceipt:
        return await client.stop(run_id, key=key, by=by, reason=body.reason)

    @routes.post("/runs/{run_id}/holds/{held_id}/resolve", status_code=202)
    async def resolve_hold(
        run_id: str,
        held_id: str,
        key: Key,
        body: Resolution,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> Receipt:
        return await client.resolve(
            run_id, held_id, body.decision, key=key, result=body.result, by=by, reason=body.reason
        )


def _owner(backend: Backend, who: Staff, path: Mapping[str, str]) -> str:
    """Whose run or plan the path names. One that they may not see looks as if it did not exist."""
    if "run_id" in path:
        what, id = "run", path["run_id"]
        owner = reads.get(backend, None, id).owner
    else:
        # The application's own prefix may have parameters too.
        name = next(it for it in ("proposal_id", "execution_id", "id") if it in path)
        what, id = "proposal or execution", path[name]
        owner = locate(backend, None, "proposal or execution", id).owner
    if not who.sees(owner):
        raise no_such(what, id)
    return owner


def _waiting(case: inbox.Case) -> Waiting:
    it, run = case.subject, case.run
    shared: dict[str, Any] = {"need": case.need, "run_id": run and run.id}
    shared["request"] = case.request[:_REQUEST_CHARACTERS]
    if isinstance(it, Plan):
        where: dict[str, Any] = {"owner": it.owner, "session": it.session, "agent": it.planner}
        return Waiting(**shared, **where, since=it.at, plan=plans.PlanView.of(it))
    assert run is not None
    shared |= {"owner": run.owner, "session": run.session, "agent": run.agent, "since": it.since}
    return Waiting(**shared, held=it) if isinstance(it, Held) else Waiting(**shared, wait=it)
