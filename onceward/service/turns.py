"""Accepting a turn, and stopping a run."""

from functools import partial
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
from onceward.core.errors import OutcomeUnknown, SessionBusy, Unavailable
from onceward.models.db.tx import Tx
from onceward.models.engine import commands, runs, sessions, shortcuts
from onceward.models.engine.runs import NewRun
from onceward.service.access import check_not_ended, no_such, owned_run
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.idempotency import Applied, record


def submit(
    backend: Backend, command: TurnCommand, transaction: Transaction | None = None
) -> TurnReceipt:
    with tracing.submitting(command.agent, command.trace) as trace:
        return _accept(backend, command, _new_run(command, trace), transaction)


def _accept(
    backend: Backend, command: TurnCommand, new: NewRun, transaction: Transaction | None
) -> TurnReceipt:
    session = session_id(new.owner, new.session)
    receipt = TurnReceipt(key=command.key, run_id=new.id, session=new.session)

    def apply(tx: Tx) -> Applied[TurnReceipt]:
        # Only for a new key: one that an earlier version accepted still gives its receipt.
        check_readable(command.attachments)
        early_stop = None
        if command.run_id:  # Only an id that the sender picked can have been stopped already.
            tx.lock_name(f"run:{new.id}")
            early_stop = commands.take_early_stop(tx, new.owner, new.id)
        busy = not runs.create(tx, new)
        if busy and command.if_busy == "reject":
            raise SessionBusy(
                f"Session {new.session!r} has an unfinished run. Wait for it, or stop it."
            )
        if busy and command.if_busy == "interrupt":
            for run_id in sessions.unfinished(tx, session)[:-1]:
                runs.request_stop(tx, run_id, StopRequested(reason=f"Replaced by run {new.id}."))
        if early_stop:
            runs.request_stop(tx, new.id, *early_stop)
        return Applied(receipt, session, new.id)

    plain = not (command.run_id or new.artifacts or command.if_busy != "queue")
    general = partial(record, backend, command, TurnReceipt, apply, transaction)
    if not (plain and transaction is None and backend.database.postgresql):
        return general()
    try:
        outbox = shortcuts.accept(backend.database, command, receipt, new)
    except OutcomeUnknown as unknown:
        # Most often a pooled connection that the server had closed. The key makes a retry safe.
        try:
            return general()
        except Unavailable:
            raise unknown from None  # The first commit may yet land.
    if outbox is None:
        return general()
    backend.publish(outbox)
    return receipt


def stop(backend: Backend, command: StopCommand, *, may_be_early: bool = False) -> StopReceipt:
    """With `may_be_early`, a Stop of an unknown run is kept in case its turn is on the way."""
    intent = StopRequested(command.by, command.reason)

    def apply(tx: Tx) -> Applied[StopReceipt]:
        if may_be_early:  # Else this Stop and its turn could each miss the other's row.
            tx.lock_name(f"run:{command.run_id}")
        run = runs.find(tx, command.run_id, lock=True)
        if run and run.owner == command.owner:
            check_not_ended(run)
            runs.request_stop(tx, run.id, intent)
            at, session = owned_run(tx, run.owner, run.id).stop_requested_at, run.session_id
        elif may_be_early:
            at, session = commands.keep_early_stop(tx, command.owner, command.run_id, intent), None
        else:
            raise no_such("run", command.run_id)
        assert at is not None
        receipt = StopReceipt(key=command.key, run_id=command.run_id, stop_requested_at=at)
        return Applied(receipt, session, command.run_id)

    return record(backend, command, StopReceipt, apply)


def _new_run(command: TurnCommand, trace: dict[str, str]) -> NewRun:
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
        spec=RunSpec(metadata=command.metadata, limits=command.limits, trace=trace),
        artifacts=staged,
    )
