"""Routes for plans. The application decides each grant; a browser can only narrow its tools."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from typing import Self

from fastapi import APIRouter
from pydantic import BaseModel, Field

from onceward.client.async_client import AsyncClient
from onceward.core.errors import InvalidCommand, NotFound
from onceward.core.plans.commands import Revision
from onceward.core.plans.views import GRANTED_TOOLS, Grant, Plan, PlanExecution, Proposal
from onceward.service.access import no_such
from onceward.web.common import Access, Body, Key, Reasoned


class PlanView(BaseModel):
    """A plan, without its owner."""

    planner: str
    session: str
    revision: int
    proposal: Proposal
    execution: PlanExecution | None
    action: str
    at: datetime
    by: str | None
    reason: str | None
    run_id: str | None

    @classmethod
    def of(cls, plan: Plan) -> Self:
        return cls.model_validate(plan, from_attributes=True)


class PlanDecision(Reasoned):
    revision: Revision


class PlanApproval(PlanDecision):
    tools: list[str] | None = Field(None, max_length=GRANTED_TOOLS)
    """Some of the tools that the application allows. By default, approving gives all of them, and
    resuming those that the execution had."""


class PlanFeedback(Body):
    revision: Revision
    feedback: str


def add_routes(routes: APIRouter, access: Access) -> None:
    _add_reads(routes, access)
    add_decisions(routes, access)


def _add_reads(routes: APIRouter, access: Access) -> None:
    @routes.get("/plans/{planner}")
    async def get_plan(
        planner: str, session: str, revision: int | None = None, client: AsyncClient = access.client
    ) -> PlanView:
        access.check_agent(planner)
        return PlanView.of(await client.plans.get(planner, session=session, revision=revision))

    @routes.get("/plans/{planner}/history")
    async def get_plan_history(
        planner: str,
        session: str,
        after: int = 0,
        limit: int = 100,
        client: AsyncClient = access.client,
    ) -> list[PlanView]:
        access.check_agent(planner)
        found = await client.plans.history(planner, session=session, after=after, limit=limit)
        return [PlanView.of(plan) for plan in found]

    @routes.get("/plans/{planner}/receipt")
    async def get_plan_receipt(
        planner: str, session: str, key: str, client: AsyncClient = access.client
    ) -> PlanView:
        access.check_agent(planner)
        if found := await client.plans.receipt(planner, session=session, key=key):
            return PlanView.of(found)
        raise NotFound("No command with this key has committed on this plan.")


def add_decisions(routes: APIRouter, access: Access) -> None:
    async def planner_of(client: AsyncClient, id: str) -> str:
        planner = (await client.plans.find(id)).planner
        if planner not in access.agents:
            raise no_such("proposal or execution", id)
        return planner

    @routes.post("/proposals/{proposal_id}/approve")
    async def approve_proposal(
        proposal_id: str,
        body: PlanApproval,
        key: Key,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> PlanView:
        grant = _narrowed(access.grants.get(await planner_of(client, proposal_id)), body.tools)
        plan = await client.plans.approve(
            proposal_id, revision=body.revision, key=key, grant=grant, by=by, reason=body.reason
        )
        return PlanView.of(plan)

    @routes.post("/proposals/{proposal_id}/revise")
    async def revise_proposal(
        proposal_id: str,
        body: PlanFeedback,
        key: Key,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> PlanView:
        await planner_of(client, proposal_id)
        plan = await client.plans.revise(
            proposal_id, body.feedback, revision=body.revision, key=key, by=by
        )
        return PlanView.of(plan)

    @routes.post("/executions/{execution_id}/resume")
    async def resume_execution(
        execution_id: str,
        body: PlanApproval,
        key: Key,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> PlanView:
        grant = _narrowed(access.grants.get(await planner_of(client, execution_id)), body.tools)
        if body.tools is None:
            had = await _tools_at(client, execution_id, body.revision)
            grant = replace(grant, tools=[name for name in grant.tools if name in had])
        plan = await client.plans.resume(
            execution_id, revision=body.revision, key=key, grant=grant, by=by, reason=body.reason
        )
        return PlanView.of(plan)

    def add_ending(subject: str, action: str) -> None:
        @routes.post(f"/{subject}s/{{id}}/{action}", name=f"{action}_{subject}")
        async def end(
            id: str,
            body: PlanDecision,
            key: Key,
            client: AsyncClient = access.client,
            by: str = access.decider,
        ) -> PlanView:
            await planner_of(client, id)
            send = getattr(client.plans, action)
            plan = await send(id, revision=body.revision, key=key, by=by, reason=body.reason)
            return PlanView.of(plan)

    add_ending("proposal", "abandon")
    add_ending("execution", "interrupt")
    add_ending("execution", "cancel")


async def _tools_at(client: AsyncClient, execution_id: str, revision: int) -> Sequence[str]:
    """As of the revision that was decided on, so that a retry is the same command."""
    plan = await client.plans.find(execution_id)
    if 0 < revision < plan.revision:
        plan = await client.plans.get(plan.planner, session=plan.session, revision=revision)
    return plan.execution.grant.tools if plan.execution else ()


def _narrowed(allowed: Grant | None, tools: list[str] | None) -> Grant:
    if allowed is None:
        raise InvalidCommand(
            "The application grants nothing to this planner's plans.", code="grant_not_allowed"
        )
    if tools is None:
        return allowed
    if not set(tools) <= set(allowed.tools):
        raise InvalidCommand(
            f"tools: may name only these: {', '.join(allowed.tools) or 'none'}.",
            code="grant_not_allowed",
        )
    return replace(allowed, tools=sorted(set(tools)))
