"""Starting a workflow, sending it an event, and finding the run that carries it on."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any
from uuid import uuid4

from onceward.adapters import tracing
from onceward.core.api.commands import Receipt, TurnReceipt
from onceward.core.conversation.messages import Message, Text
from onceward.core.engine.runs import RunRecord, RunSpec, session_id
from onceward.core.errors import Conflict, InvalidCommand
from onceward.core.workflows.commands import SendEvent, StartWorkflow
from onceward.core.workflows.runs import WORKFLOW, Origin, session_of
from onceward.models import workflows
from onceward.models.db.tx import Tx
from onceward.models.engine import runs, sessions
from onceward.models.engine.runs import NewRun
from onceward.service import accepting
from onceward.service.access import check_not_ended, known_id, no_such
from onceward.service.backend import Backend
from onceward.service.caller_transactions import Transaction
from onceward.service.idempotency import Applied, record


def start(
    backend: Backend, command: StartWorkflow, transaction: Transaction | None = None
) -> TurnReceipt:
    with tracing.submitting(command.workflow, command.trace) as trace:
        new = run_for(command, trace)

        def create(tx: Tx) -> None:
            runs.create(tx, new)
            if command.run_id:
                workflows.hand_to(tx, session_id(new.owner, new.session), new.id)

        return accepting.accept(
            backend, command, new, create, transaction, named=bool(command.run_id), plain=True
        )


def run_for(command: StartWorkflow, trace: dict[str, str]) -> NewRun:
    spec = RunSpec(
        metadata=command.metadata,
        limits=command.limits,
        trace=trace,
        priority=command.priority,
        details=Origin(version=command.version).details if command.version else {},
    )
    run_id = command.run_id or str(uuid4())
    return new_run(run_id, command.owner, command.workflow, command.arguments, spec, at=command.at)


def new_run(
    run_id: str,
    owner: str,
    name: str,
    arguments: Mapping[str, Any],
    spec: RunSpec,
    *,
    session: str | None = None,
    parent_id: str | None = None,
    at: datetime | None = None,
) -> NewRun:
    """Its opening message is its arguments, as JSON."""
    return NewRun(
        id=run_id,
        owner=owner,
        session=session or session_of(run_id),
        agent=name,
        kind=WORKFLOW,
        message=Message("user", (Text(json.dumps(arguments, ensure_ascii=False)),)),
        spec=spec,
        parent_id=parent_id,
        at=at,
    )


def send(
    backend: Backend,
    command: SendEvent,
    transaction: Transaction | None = None,
    *,
    may_be_early: bool = False,
) -> Receipt:
    """With `may_be_early`, an event for an unknown run is kept in case its start is on the way."""
    owner, name, value = command.owner, command.name, command.value

    def apply(tx: Tx) -> Applied[Receipt]:
        if may_be_early:  # Else this event and its start could each miss the other's row.
            tx.lock_name(f"run:{command.run_id}")
        if run := current(tx, owner, command.run_id, lock=True):
            _check_listening(run)
            workflows.offer(tx, run, name, value)
            return Applied(Receipt(key=command.key, run_id=run.id), run.session_id, run.id)
        if not may_be_early:
            raise no_such("run", command.run_id)
        session = session_id(owner, session_of(command.run_id))
        workflows.keep(tx, owner, session, None, name, value, first=False)
        return Applied(Receipt(key=command.key, run_id=command.run_id), None, command.run_id)

    return record(backend, command, Receipt, apply, transaction)


def latest_id(backend: Backend, owner: str, run_id: str) -> str:
    wanted = known_id("run", run_id)
    if run := backend.read(lambda tx: current(tx, owner, wanted)):
        return run.id
    raise no_such("run", run_id)


def current(tx: Tx, owner: str, run_id: str, *, lock: bool = False) -> RunRecord | None:
    """The owner's run, or for a workflow the newest that carries it on.

    A workflow's first id goes on naming it, even once retention has removed that run.
    """
    run = runs.find(tx, run_id)
    if run and run.owner == owner and run.kind != WORKFLOW:
        return runs.find(tx, run_id, lock=True) if lock else run
    is_ours = run is not None and run.owner == owner
    session = run.session_id if run and is_ours else session_id(owner, session_of(run_id))
    if lock:
        sessions.lock(tx, session)
    return workflows.latest(tx, session, lock=lock)


def _check_listening(run: RunRecord) -> None:
    if run.kind != WORKFLOW:
        raise InvalidCommand(f"Run {run.id} is a {run.kind}. Only a workflow takes events.")
    check_not_ended(run)
    if run.stopped:
        raise Conflict(f"Run {run.id} is stopping, and takes no more events.", code="run_stopping")
