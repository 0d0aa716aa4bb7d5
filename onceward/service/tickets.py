"""Applying a user's or a supervisor's batch of operations, and reading tickets."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import get_args
from uuid import uuid4

from onceward.core.delegates.launches import Directive, deadline_after
from onceward.core.engine import events as ev
from onceward.core.engine.runs import session_id
from onceward.core.errors import InvalidCommand
from onceward.core.tickets.assignments import question_closed
from onceward.core.tickets.batches import Batch, Dispatch, Effects
from onceward.core.tickets.board import Board
from onceward.core.tickets.commands import Answer, Cancel, Operation, TicketsCommand, TicketsReceipt
from onceward.core.tickets.views import Ticket, TicketChange, TicketStatus
from onceward.models import tickets
from onceward.models.db.tx import Tx
from onceward.models.engine import runs, waits
from onceward.service import delegate_runs
from onceward.service.access import Owner, known_id, no_such
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.delegate_runs import Launcher
from onceward.service.idempotency import Applied, record
from onceward.service.reads import check_optional_name


def apply(
    backend: Backend, command: TicketsCommand, transaction: Transaction | None = None
) -> TicketsReceipt:
    """A client's batch. Whoever calls a client is the user."""
    user = Launcher(
        owner=command.owner,
        session_id=session_id(command.owner, command.session),
        run=None,
        metadata=command.metadata,
        trace=command.trace,
    )

    def work(tx: Tx) -> Applied[TicketsReceipt]:
        batch = carry_out(tx, user, command.session, str(uuid4()), command.operations, command.by)
        receipt = TicketsReceipt(
            key=command.key,
            session=command.session,
            ids=batch.ids,
            runs={it.start.ticket: it.assignment.run_id for it in batch.dispatches},
            tickets=tuple(batch.board.changed.values()),
        )
        return Applied(receipt, user.session_id)

    return record(backend, command, TicketsReceipt, work, transaction)


def carry_out(
    tx: Tx,
    actor: Launcher,
    session: str,
    name: str,
    operations: Sequence[Operation],
    by: str | None,
) -> Batch:
    """`name` is unique to the batch. An actor that is a run is the supervisor."""
    if any(isinstance(op, Cancel) for op in operations):
        _lock_assignees(tx, actor.session_id)
    board = tickets.lock_board(tx, actor.owner, session, "supervisor" if actor.run else "user")
    batch = Batch(board, name, actor.run.id if actor.run else None, partial(_effects, tx))
    batch.apply(operations)
    for dispatch in batch.dispatches:
        _launch(tx, actor, dispatch)
    for run_id, answer in batch.answers:
        _answer(tx, run_id, answer, by)
    for run_id in batch.stops:
        runs.request_stop(tx, run_id, ev.StopRequested(by, "Its ticket was cancelled."))
    save(tx, actor.owner, board, by)
    return batch


def save(tx: Tx, owner: str, board: Board, by: str | None = None) -> None:
    """Store the board's changes, and wake a supervisor that they may concern."""
    tickets.save(tx, owner, board, by)
    if any(ticket.status != "active" or ticket.question for ticket in board.changed.values()):
        for run_id, wait_id in tickets.waiting_supervisors(tx, session_id(owner, board.session)):
            waits.answer(tx, run_id, ev.WaitEnd(wait_id, "answered"))


def get(backend: Backend, owner: Owner, ticket_id: str) -> tickets.Owned:
    wanted = known_id("ticket", ticket_id)
    found = backend.read(lambda tx: tickets.find(tx, wanted))
    if found is None or owner not in (None, found.owner):
        raise no_such("ticket", ticket_id)
    return found


def of_session(
    backend: Backend, owner: str, session: str, status: TicketStatus | None
) -> list[Ticket]:
    check_optional_name("session", "" if session is None else session)
    if status not in (None, *get_args(TicketStatus)):
        raise InvalidCommand(f"status: must be one of {', '.join(get_args(TicketStatus))}.")
    statuses = [status] if status else []
    return backend.read(lambda tx: tickets.of_session(tx, session_id(owner, session), *statuses))


def history(backend: Backend, owner: Owner, ticket_id: str) -> list[TicketChange]:
    ticket = get(backend, owner, ticket_id).ticket
    return backend.read(lambda tx: tickets.history(tx, ticket.id))


def _lock_assignees(tx: Tx, session: str) -> None:
    """An assignee locks its run and then the board, so whoever may stop it must do the same."""
    active = (ticket.assignment for ticket in tickets.of_session(tx, session, "active"))
    for run_id in sorted(assignment.run_id for assignment in active if assignment):
        runs.find(tx, run_id, lock=True)


def _launch(tx: Tx, actor: Launcher, dispatch: Dispatch) -> None:
    start, ticket, assignment = dispatch.start, dispatch.ticket, dispatch.assignment
    directive = Directive(
        agent=start.agent,
        limits=start.limits,
        tools=tuple(ticket.contract.tools),
        deadline=deadline_after(tickets.clock(tx), start.deadline),
        depth=actor.depth + 1,
    )
    about = {"ticket": {"id": ticket.id, "session": ticket.session, "workspace": start.workspace}}
    delegate_runs.launch(
        tx,
        replace(actor, metadata=actor.metadata | about),
        assignment.run_id,
        dispatch.packet,
        directive,
        nonce=assignment.dispatch_key,
        ticket_id=ticket.id,
    )


def _answer(tx: Tx, run_id: str, answer: Answer, by: str | None) -> None:
    end = ev.WaitEnd(answer.question, "answered", answer.text, by)
    run = runs.find(tx, run_id)
    if run is None or run.stopped or not waits.answer(tx, run_id, end):
        raise question_closed(answer.question)


def _effects(tx: Tx, run_id: str) -> Effects:
    unknown = running = False
    tree = [run_id]
    for current in tree:  # It grows by each run's children.
        if draft := runs.load(tx, current):
            progress = draft.progress
            calls = (effect for effect in progress.effects.values() if effect.call)
            doubted = any(effect.doubt and effect.recovery != "read_only" for effect in calls)
            unknown |= doubted or bool(progress.held or progress.abandoned)
            running |= not draft.run.ended
            tree += runs.children(tx, current)
        else:  # It was removed, and with it the record of any effect that was abandoned.
            unknown = True
    return Effects(unknown, running)
