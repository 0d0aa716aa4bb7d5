"""The built-in tools of a supervisor. They act on the tickets of its run's session alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import Field

from onceward.core.api.commands import Id, Strict
from onceward.core.definitions.agents import Agent
from onceward.core.engine import events as ev
from onceward.core.engine.runs import derived_id
from onceward.core.engine.waits import WaitFor
from onceward.core.errors import InvalidCommand
from onceward.core.tickets.batches import Dispatch
from onceward.core.tickets.commands import Operations
from onceward.core.tickets.views import (
    TICKETS_PER_SESSION,
    Contract,
    Question,
    Submission,
    Ticket,
    TicketKind,
    TicketStatus,
    TicketsWait,
)
from onceward.models import tickets
from onceward.models.db.tx import Tx
from onceward.service.tickets import carry_out
from onceward.tasks.delegates.tool import launcher_of
from onceward.tasks.engine.builtins import Builtin, Invocation, Result


@dataclass(frozen=True, slots=True, kw_only=True)
class Seen:
    """A ticket as its supervisor sees it: without the assignee's plan, or the assignment's keys."""

    id: str
    kind: TicketKind
    title: str
    status: TicketStatus
    revision: int
    parent_id: str | None
    depends_on: tuple[str, ...]
    reason: str | None
    question: Question | None
    submission: Submission | None
    contract: Contract | None


def _seen(ticket: Ticket, *, whole: bool = False) -> Seen:
    return Seen(
        id=ticket.id,
        kind=ticket.kind,
        title=ticket.contract.title,
        status=ticket.status,
        revision=ticket.revision,
        parent_id=ticket.parent_id,
        depends_on=ticket.depends_on,
        reason=ticket.reason,
        question=ticket.question,
        submission=ticket.submission if whole or ticket.status == "submitted" else None,
        contract=ticket.contract if whole or ticket.status == "submitted" else None,
    )


def _listing(found: Sequence[Ticket], *, whole: bool = False) -> Result:
    """Where a submission names an artifact, the model needs the tool that reads it."""
    seen = [_seen(ticket, whole=whole) for ticket in found]
    named = (id for it in seen if it.submission for id in it.submission.artifacts)
    return Result(seen, artifact_id=next(named, None))


class Updates(Strict):
    operations: Operations


class Selection(Strict):
    tickets: list[Id] = Field([], max_length=TICKETS_PER_SESSION, description="By default, all.")


def _select(tx: Tx, invocation: Invocation, selection: Selection) -> list[Ticket]:
    """The board stays locked, so no change falls between this reading and a wait that follows."""
    run = invocation.run
    board = tickets.lock_board(tx, run.owner, run.session, "supervisor")
    return [board.get(id) for id in selection.tickets] or tickets.of_session(tx, run.session_id)


class UpdateTickets(Builtin[Updates]):
    name = "update_tickets"
    arguments = Updates

    def __init__(self, assignees: Sequence[Agent]) -> None:
        self._assignees = {agent.name: agent for agent in assignees}
        roster = "; ".join(
            f"{agent.name} (tools: {', '.join(agent._tool_names) or 'none'})" for agent in assignees
        )
        self.description = (
            "Apply operations to this conversation's tickets, all or none. Each needs its `op`. "
            "Work goes create, ready, start; when it is submitted, accept or reject it. An "
            "assignee sees only its contract, and has only the tools listed there. "
            f"Agents: {roster}."
        )

    def call(self, tx: Tx, invocation: Invocation, arguments: Updates) -> Result:
        run = invocation.run
        name = derived_id(run.id, invocation.effect)
        batch = carry_out(tx, launcher_of(run), run.session, name, arguments.operations, run.agent)
        for dispatch in batch.dispatches:
            self._check(dispatch)
        return Result({"ids": batch.ids, "tickets": list(map(_seen, batch.board.changed.values()))})

    def _check(self, dispatch: Dispatch) -> None:
        assignee = self._assignees.get(dispatch.start.agent)
        if assignee is None:
            raise InvalidCommand(f"agent: must be one of {', '.join(self._assignees)}.")
        if missing := assignee._lacks(dispatch.ticket.contract.tools):
            raise InvalidCommand(f"tools: agent {assignee.name!r} has no tool {missing[0]!r}.")
        if dispatch.start.limits is not None:
            raise InvalidCommand("limits: only the user sets these. Leave them out.")


class ReadTickets(Builtin[Selection]):
    name = "read_tickets"
    description = "List this conversation's tickets. Name some to read their contracts too."
    arguments = Selection

    def call(self, tx: Tx, invocation: Invocation, arguments: Selection) -> Result:
        return _listing(_select(tx, invocation, arguments), whole=bool(arguments.tickets))


class WaitForTickets(Builtin[Selection]):
    name = "wait_for_tickets"
    description = (
        "Wait until an assignee asks a question, submits or fails, and list the tickets. "
        "It returns at once if one already needs you, or if none is active. Name tickets to "
        "ignore the others."
    )
    arguments = Selection

    def call(self, tx: Tx, invocation: Invocation, arguments: Selection) -> Result | WaitFor:
        found = _select(tx, invocation, arguments)
        active = [ticket.id for ticket in found if ticket.status == "active"]
        if active and not any(map(_needs_supervisor, found)):
            return TicketsWait(active)
        return _listing(found)

    def resume(
        self, tx: Tx, invocation: Invocation, arguments: Selection, answer: ev.WaitEnd
    ) -> Result | WaitFor:
        if arguments.tickets:  # The news may be of a ticket that it did not name.
            return self.call(tx, invocation, arguments)
        return _listing(_select(tx, invocation, arguments))


def _needs_supervisor(ticket: Ticket) -> bool:
    to_review = ticket.status == "submitted" and not ticket.contract.user_must_accept
    return to_review or ticket.status == "blocked" or ticket.question is not None
