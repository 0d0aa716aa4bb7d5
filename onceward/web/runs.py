"""Routes for turns: submitting, reading, stopping and deciding."""

from typing import Any, Literal

from fastapi import APIRouter

from onceward.client.async_client import AsyncClient
from onceward.core.api.commands import Attachments, Receipt, StopReceipt, TurnReceipt
from onceward.core.engine.runs import Status
from onceward.core.errors import InvalidCommand
from onceward.service.conversations import SessionMessage
from onceward.web.common import Access, Body, Key, Reasoned, RunView


class Turn(Body):
    agent: str
    text: str = ""
    session: str | None = None
    attachments: Attachments = ()
    if_busy: Literal["queue", "reject", "interrupt"] = "queue"
    priority: Literal["normal", "low"] = "normal"  # A browser may give way, but not push ahead.


class Answer(Reasoned):
    most_values = 1_500_000  # A list of digits fills 4 MiB with fewer.

    value: Any


class Approval(Reasoned):
    arguments: dict[str, Any] | None = None


_NO_REASON, _UNCHANGED = Reasoned(), Approval()


def add_routes(routes: APIRouter, access: Access) -> None:
    _add_reads(routes, access)
    _add_submit(routes, access)
    add_decisions(routes, access)


def _add_reads(routes: APIRouter, access: Access) -> None:
    @routes.get("/runs")
    async def list_runs(
        session: str | None = None,
        status: Status | None = None,
        before: str | None = None,
        limit: int = 100,
        client: AsyncClient = access.client,
    ) -> list[RunView]:
        """The newest first. For the next page, give the last run's id as `before`."""
        runs = await client.runs(session=session, status=status, before=before, limit=limit)
        return [RunView.of(run) for run in runs]

    @routes.get("/runs/{run_id}")
    async def get_run(run_id: str, client: AsyncClient = access.client) -> RunView:
        return RunView.of(await client.get(run_id))

    @routes.get("/sessions/{session:path}/transcript")
    async def get_transcript(
        session: str,
        before: str | None = None,
        turns: int = 100,
        client: AsyncClient = access.client,
    ) -> list[SessionMessage]:
        """The newest turns, oldest first. For earlier ones, give the first `run_id` as `before`."""
        return await client.transcript(session, before=before, turns=turns)


def _add_submit(routes: APIRouter, access: Access) -> None:
    @routes.post("/runs", status_code=202)
    async def submit_turn(
        turn: Turn,
        key: Key,
        client: AsyncClient = access.client,
        metadata: dict[str, Any] = access.metadata,
    ) -> TurnReceipt:
        access.check_agent(turn.agent)
        return await client.submit(
            turn.agent,
            turn.text,
            key=key,
            session=turn.session,
            attachments=turn.attachments,
            if_busy=turn.if_busy,
            priority=turn.priority,
            metadata=metadata,
        )

    @routes.post("/runs/{run_id}/stop", status_code=202)
    async def stop_run(
        run_id: str, key: Key, body: Reasoned = _NO_REASON, client: AsyncClient = access.client
    ) -> StopReceipt:
        return await client.stop(run_id, key=key, by=client.owner, reason=body.reason)


def add_decisions(routes: APIRouter, access: Access) -> None:
    @routes.post("/runs/{run_id}/waits/{wait_id}/approve", status_code=202)
    async def approve_call(
        run_id: str,
        wait_id: str,
        key: Key,
        body: Approval = _UNCHANGED,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> Receipt:
        if body.arguments is not None and "edit" not in access.allowed:
            raise InvalidCommand("arguments: the application lets nobody change a call here.")
        return await client.approve(
            run_id, wait_id, key=key, by=by, reason=body.reason, arguments=body.arguments
        )

    @routes.post("/runs/{run_id}/waits/{wait_id}/deny", status_code=202)
    async def deny_call(
        run_id: str,
        wait_id: str,
        key: Key,
        body: Reasoned = _NO_REASON,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> Receipt:
        return await client.deny(run_id, wait_id, key=key, by=by, reason=body.reason)

    @routes.post("/runs/{run_id}/waits/{wait_id}/answer", status_code=202)
    async def answer_question(
        run_id: str,
        wait_id: str,
        key: Key,
        body: Answer,
        client: AsyncClient = access.client,
        by: str = access.answerer or access.decider,
    ) -> Receipt:
        return await client.answer(run_id, wait_id, body.value, key=key, by=by, reason=body.reason)
