"""Recording a command that queues one run: in one statement where that will do."""

from collections.abc import Callable
from functools import partial

from onceward.core.api.commands import Command, TurnReceipt
from onceward.core.engine.runs import session_id
from onceward.core.errors import OutcomeUnknown, Unavailable
from onceward.models.db.tx import Tx
from onceward.models.engine import commands, runs, shortcuts
from onceward.models.engine.runs import NewRun
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.idempotency import Applied, record


def accept(
    backend: Backend,
    command: Command,
    new: NewRun,
    create: Callable[[Tx], None],
    transaction: Transaction | None,
    *,
    named: bool,
    plain: bool,
) -> TurnReceipt:
    """`named`: the sender picked the run's id. `plain`: all that `create` does is queue it."""
    applied = applied_for(command, new)

    def apply(tx: Tx) -> Applied[TurnReceipt]:
        early_stop = None
        if named:  # Only an id that the sender picked can have been stopped already.
            tx.lock_name(f"run:{new.id}")
            early_stop = commands.take_early_stop(tx, new.owner, new.id)
        create(tx)
        if early_stop:
            runs.request_stop(tx, new.id, *early_stop)
        return applied

    plain = plain and not (named or new.at or new.artifacts)
    general = partial(record, backend, command, TurnReceipt, apply, transaction)
    if not (plain and transaction is None and backend.database.postgresql):
        return general()
    try:
        outbox = shortcuts.accept(backend.database, command, applied.receipt, new)
    except OutcomeUnknown as unknown:
        # Most often a pooled connection that the server had closed. The key makes a retry safe.
        try:
            return general()
        except Unavailable:
            raise unknown from None  # The first commit may yet land.
    if outbox is None:
        return general()
    backend.publish(outbox)
    return applied.receipt


def applied_for(command: Command, new: NewRun) -> Applied[TurnReceipt]:
    receipt = TurnReceipt(key=command.key, run_id=new.id, session=new.session)
    return Applied(receipt, session_id(new.owner, new.session), new.id)
