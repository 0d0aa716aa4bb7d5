"""Accepting a turn, and stopping a run."""

from uuid import uuid4

from onceward.adapters import tracing
from onceward.core.api.commands import (
    StopCommand,
    StopReceipt,
    TurnCommand,
    TurnReceipt,
    check_readable,
)
from onceward.core.conversation.messages import File, Message, Text
from onceward.core.engine.artifacts import stage
from onceward.core.engine.events import StopRequested
from onceward.core.engine.runs import RunSpec, derived_id, session_id
from onceward.core.errors import SessionBusy
from onceward.models.db.tx import Tx
from onceward.models.engine import commands, runs, sessions
from onceward.models.engine.runs import NewRun
from onceward.service import accepting, workflows
from onceward.service.access import check_not_ended, no_such, owned_run
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.idempotency import Applied, record


def submit(
    backend: Backend,
    command: TurnCommand,
    transaction: Transaction | None = None,
    *,
    details: dict[str, str] | None = None,
) -> TurnReceipt:
    with tracing.submitting(command.agent, command.trace) as trace:
        return _accept(backend, command, run_for(command, trace, details), transaction)


def _accept(
    backend: Backend, command: TurnCommand, new: NewRun, transaction: Transaction | None
) -> TurnReceipt:
    def create(tx: Tx) -> None:
        # Only for a new key: one that an earlier version accepted still gives its receipt.
        check_readable(command.attachments)
        busy = not runs.create(tx, new)
        if busy and command.if_busy == "reject":
            raise SessionBusy(
                f"Session {new.session!r} has an unfinished run. Wait for it, or stop it."
            )
        if busy and command.if_busy == "interrupt":
            for run_id in sessions.unfinished(tx, session_id(new.owner, new.session))[:-1]:
                runs.request_stop(tx, run_id, StopRequested(reason=f"Replaced by run {new.id}."))

    named, plain = bool(command.run_id), command.if_busy == "queue"
    return accepting.accept(backend, command, new, create, transaction, named=named, plain=plain)


def stop(backend: Backend, command: StopCommand, *, may_be_early: bool = False) -> StopReceipt:
    """With `may_be_early`, a Stop of an unknown run is kept in case its turn is on the way."""
    intent = StopRequested(command.by, command.reason)

    def apply(tx: Tx) -> Applied[StopReceipt]:
        if may_be_early:  # Else this Stop and its turn could each miss the other's row.
            tx.lock_name(f"run:{command.run_id}")
        run = workflows.current(tx, command.owner, command.run_id, lock=True)
        run_id = run.id if run else command.run_id
        if run:
            check_not_ended(run)
            runs.request_stop(tx, run.id, intent)
            at, session = owned_run(tx, run.owner, run.id).stop_requested_at, run.session_id
        elif may_be_early:
            at, session = commands.keep_early_stop(tx, command.owner, command.run_id, intent), None
        else:
            raise no_such("run", command.run_id)
        assert at is not None
        receipt = StopReceipt(key=command.key, run_id=run_id, stop_requested_at=at)
        return Applied(receipt, session, run_id)

    return record(backend, command, StopReceipt, apply)


def run_for(
    command: TurnCommand, trace: dict[str, str], details: dict[str, str] | None = None
) -> NewRun:
    run_id = command.run_id or str(uuid4())
    staged = [
        stage(
            item.data,
            id=derived_id(run_id, f"attachment:{number}"),
            run_id=run_id,
            media_type=item.media_type,
            name=item.name,
        )
        for number, item in enumerate(command.attachments)
    ]
    text = [Text(command.text)] if command.text.strip() else []
    files = [File(s.receipt.id, s.receipt.media_type, s.receipt.name) for s in staged]
    return NewRun(
        id=run_id,
        owner=command.owner,
        session=command.session or run_id,
        agent=command.agent,
        message=Message("user", (*text, *files)),
        spec=RunSpec(
            metadata=command.metadata,
            limits=command.limits,
            trace=trace,
            priority=command.priority,
            details=details or {},
        ),
        artifacts=staged,
        at=command.at,
    )
