"""Routes for going back: retrying a run, forking a session, and the list of sessions."""

from datetime import datetime

from fastapi import APIRouter
from pydantic import BaseModel

from onceward.client.async_client import AsyncClient
from onceward.core.api.commands import TurnReceipt
from onceward.core.engine.runs import Status
from onceward.core.sessions.commands import ForkReceipt
from onceward.web.common import Access, Body, Key, Reasoned

_NO_REASON = Reasoned()


class Fork(Body):
    session: str
    before: str | None = None


class SessionView(BaseModel):
    """A session, without the owner, whose name is the application's own."""

    session: str
    title: str
    preview: str
    needs_person: bool
    status: Status
    run_id: str
    agent: str
    last_activity: datetime


def add_routes(routes: APIRouter, access: Access) -> None:
    @routes.get("/sessions")
    async def list_sessions(
        agent: str | None = None,
        before: str | None = None,
        limit: int = 100,
        client: AsyncClient = access.client,
    ) -> list[SessionView]:
        """The newest first. For the next page, give the last one's `run_id` as `before`."""
        found = await client.sessions(agent=agent, before=before, limit=limit)
        return [SessionView.model_validate(it, from_attributes=True) for it in found]

    if "fork" in access.allowed:
        _add_fork(routes, access)
    if "retry" in access.allowed:
        add_retry(routes, access)


def _add_fork(routes: APIRouter, access: Access) -> None:
    @routes.post("/sessions/{source:path}/fork", status_code=202)
    async def fork_session(
        source: str, body: Fork, key: Key, client: AsyncClient = access.client
    ) -> ForkReceipt:
        return await client.fork(source, before=body.before, session=body.session, key=key)


def add_retry(routes: APIRouter, access: Access) -> None:
    @routes.post("/runs/{run_id}/retry", status_code=202)
    async def retry_run(
        run_id: str,
        key: Key,
        body: Reasoned = _NO_REASON,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> TurnReceipt:
        """It may undo a Stop that staff made, so it is the decider's."""
        access.check_agent((await client.get(run_id)).agent)
        return await client.retry(run_id, key=key, by=by, reason=body.reason)
