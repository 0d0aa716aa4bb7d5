"""`onceward tickets`."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from onceward.cli import common
from onceward.cli.common import AnyOwner, By, Key, Owner, Reason, command, emit, key_or_new, table

if TYPE_CHECKING:
    from onceward.client.tickets import Tickets
    from onceward.core.tickets.views import Ticket

app = typer.Typer(help="Create, start and decide tickets.")

TicketId = Annotated[str, typer.Argument(metavar="TICKET", help="The ticket's id.")]
Session = Annotated[str, typer.Option("--session", help="The session that the tickets are in.")]
SubmissionId = typer.Option("--submission", help="The id of the submission that you read.")


@command(app)
def apply(
    file: Annotated[Path, typer.Argument(help="A JSON list of operations, or - for stdin.")],
    session: Session,
    owner: Owner = common.DEFAULT_OWNER,
    key: Key = None,
    by: By = None,
) -> None:
    """Commit a batch of operations, all or none."""
    from onceward.core.limits import INPUT_BYTES

    operations = common.parse_json(common.read_text(file, INPUT_BYTES), str(file))
    tickets = common.client(owner).tickets
    receipt = tickets.apply(operations, session=session, key=key_or_new(key), by=by)
    emit(receipt, _table(receipt.tickets))


@command(app, "list")
def list_(
    session: Session,
    status: Annotated[str | None, typer.Option(help="Only tickets with this status.")] = None,
    owner: Owner = common.DEFAULT_OWNER,
) -> None:
    """List a session's tickets."""
    unchecked: Any = status
    found = common.client(owner).tickets.list(session, status=unchecked)
    emit(found, _table(found) if found else f"Owner {owner!r} has no such tickets in {session!r}.")


@command(app)
def show(ticket_id: TicketId, owner: AnyOwner = None) -> None:
    """Show a ticket's contract, its worker's plan, and what awaits you."""
    ticket = _tickets(ticket_id, owner).get(ticket_id)
    lines = (f"{label:<11} {text}" for label, text in _fields(ticket) if text)
    emit(ticket, (line.replace("\n", "\n" + " " * 12) for line in lines))


@command(app)
def history(ticket_id: TicketId, owner: AnyOwner = None) -> None:
    """List who changed a ticket, when and why."""
    changes = _tickets(ticket_id, owner).history(ticket_id)
    rows = [
        (it.revision, f"{it.at:%F %T}", it.action, it.status, it.principal, it.by, it.reason)
        for it in changes
    ]
    emit(changes, table(("REVISION", "UTC", "ACTION", "STATUS", "AS", "BY", "REASON"), rows))


@command(app)
def start(
    ticket_id: TicketId,
    agent: Annotated[str, typer.Option(help="The agent that does the work.")],
    workspace: Annotated[str | None, typer.Option(help="Where it is to work.")] = None,
    owner: AnyOwner = None,
    key: Key = None,
    by: By = None,
) -> None:
    """Have an agent work on a ready ticket."""
    from onceward.core.tickets.commands import Start

    tickets = _tickets(ticket_id, owner)
    ticket = tickets.get(ticket_id)
    operation = Start(ticket.id, agent=agent, workspace=workspace)
    receipt = tickets.apply([operation], session=ticket.session, key=key_or_new(key), by=by)
    emit(receipt.tickets[0], f"Ticket {ticket.id} is active, as run {receipt.runs[ticket.id]}.")


@command(app)
def answer(
    ticket_id: TicketId,
    question: Annotated[str, typer.Argument(help="The question's id.")],
    text: Annotated[str, typer.Argument(help="The answer.")],
    owner: AnyOwner = None,
    key: Key = None,
    by: By = None,
) -> None:
    """Answer a worker's question."""
    _say(_tickets(ticket_id, owner).answer(ticket_id, question, text, key=key_or_new(key), by=by))


@command(app)
def accept(
    ticket_id: TicketId,
    submission: Annotated[str | None, SubmissionId] = None,
    owner: AnyOwner = None,
    key: Key = None,
    by: By = None,
    reason: Reason = None,
) -> None:
    """Accept a submission, or a goal whose work is closed."""
    decide, key = _tickets(ticket_id, owner).accept, key_or_new(key)
    _say(decide(ticket_id, submission=submission, key=key, by=by, reason=reason))


@command(app)
def reject(
    ticket_id: TicketId,
    submission: Annotated[str, SubmissionId],
    reason: Annotated[str, typer.Option(help="What the next worker should do better.")],
    owner: AnyOwner = None,
    key: Key = None,
    by: By = None,
) -> None:
    """Turn a submission down. The ticket is ready to be started again."""
    decide, key = _tickets(ticket_id, owner).reject, key_or_new(key)
    _say(decide(ticket_id, submission=submission, reason=reason, key=key, by=by))


def _add_decision(action: str, summary: str) -> None:
    def decide(
        ticket_id: TicketId,
        owner: AnyOwner = None,
        key: Key = None,
        by: By = None,
        reason: Reason = None,
    ) -> None:
        send = getattr(_tickets(ticket_id, owner), action)
        _say(send(ticket_id, key=key_or_new(key), by=by, reason=reason))

    decide.__doc__ = summary
    command(app, action)(decide)


_add_decision("cancel", "Cancel a ticket and the open ones below it, and stop their workers.")
_add_decision("reopen", "Make a blocked, cancelled or accepted ticket ready again.")


def _tickets(ticket_id: str, owner: str | None) -> "Tickets":
    """Those of whoever owns the ticket."""
    from onceward.service import tickets

    return common.client(tickets.get(common.backend(), owner, ticket_id).owner).tickets


def _say(ticket: "Ticket") -> None:
    emit(ticket, f"Ticket {ticket.id} is {ticket.status}.")


def _table(tickets: Iterable["Ticket"]) -> list[str]:
    rows = [
        (it.id, it.kind, it.status + (", asking" if it.question else ""), it.contract.title)
        for it in tickets
    ]
    return table(("TICKET", "KIND", "STATUS", "TITLE"), rows)


def _fields(ticket: "Ticket") -> Iterator[tuple[str, str | None]]:
    contract = ticket.contract
    yield ticket.kind, f"{ticket.id}, {ticket.status} at revision {ticket.revision}"
    yield "title", contract.title
    yield "objective", contract.objective
    yield from (("constraint", text) for text in contract.constraints)
    yield from (("criterion", text) for text in contract.acceptance_criteria)
    yield "accepts", "the user alone" if contract.user_must_accept else None
    yield "tools", ", ".join(contract.tools)
    yield "part of", ticket.parent_id
    yield from (("depends on", other) for other in ticket.depends_on)
    yield "reason", ticket.reason
    if work := ticket.assignment:
        yield "run", f"{work.run_id} ({work.agent}), {work.status}"
        yield "workspace", work.workspace
        yield from (("step", f"[{step.status}] {step.title}") for step in work.plan.steps)
    if ticket.question:
        yield "question", f"{ticket.question.id}: {ticket.question.text}"
    if submission := ticket.submission:
        yield "submission", f"{submission.id}: {submission.summary}"
        yield from (("evidence", text) for text in submission.evidence)
        yield from (("artifact", artifact) for artifact in submission.artifacts)
