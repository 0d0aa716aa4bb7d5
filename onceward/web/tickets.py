"""Routes for tickets. A browser acts as the user, so every change passes the decider."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BeforeValidator

from onceward.client.async_client import AsyncClient
from onceward.core.tickets.commands import Operations, Start, TicketsReceipt
from onceward.core.tickets.views import Ticket, TicketChange, TicketStatus
from onceward.web.common import Access, Body, Key, Reasoned


def _without_limits(operations: object) -> object:
    given = operations if isinstance(operations, list) else []
    if any(isinstance(op, dict) and op.get("limits") is not None for op in given):
        raise ValueError("limits are the application's to set. Leave them out")
    return operations


class TicketBatch(Body):
    session: str
    operations: Annotated[Operations, BeforeValidator(_without_limits)]


class Acceptance(Reasoned):
    submission: str | None = None


class Rejection(Body):
    submission: str
    reason: str


class TicketAnswer(Body):
    question: str
    text: str


def add_routes(routes: APIRouter, access: Access) -> None:
    @routes.get("/tickets")
    async def list_tickets(
        session: str, status: TicketStatus | None = None, client: AsyncClient = access.client
    ) -> list[Ticket]:
        return await client.tickets.list(session, status=status)

    @routes.post("/tickets")
    async def apply_tickets(
        body: TicketBatch,
        key: Key,
        client: AsyncClient = access.client,
        by: str = access.decider,
        metadata: dict[str, object] = access.metadata,
    ) -> TicketsReceipt:
        for operation in body.operations:
            if isinstance(operation, Start):
                access.check_agent(operation.agent)
        return await client.tickets.apply(
            body.operations, session=body.session, key=key, metadata=metadata, by=by
        )

    @routes.get("/tickets/{ticket_id}")
    async def get_ticket(ticket_id: str, client: AsyncClient = access.client) -> Ticket:
        return await client.tickets.get(ticket_id)

    @routes.get("/tickets/{ticket_id}/history")
    async def get_ticket_history(
        ticket_id: str, client: AsyncClient = access.client
    ) -> list[TicketChange]:
        return await client.tickets.history(ticket_id)

    _add_decision(routes, access, "accept", Acceptance)
    _add_decision(routes, access, "reject", Rejection)
    _add_decision(routes, access, "cancel", Reasoned)
    _add_decision(routes, access, "reopen", Reasoned)
    _add_decision(routes, access, "answer", TicketAnswer)


def _add_decision(routes: APIRouter, access: Access, action: str, fields: type[Body]) -> None:
    """The body's fields are the arguments of the client's method of that name."""

    @routes.post(f"/tickets/{{ticket_id}}/{action}", name=f"{action}_ticket")
    async def decide(
        ticket_id: str,
        body: fields,  # type: ignore[valid-type]
        key: Key,
        client: AsyncClient = access.client,
        by: str = access.decider,
    ) -> Ticket:
        decision = getattr(client.tickets, action)
        ticket: Ticket = await decision(ticket_id, **dict(body), key=key, by=by)
        return ticket
