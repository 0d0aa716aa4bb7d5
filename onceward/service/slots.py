"""Starting the runs of schedules that have come due. Every worker's sweeper does it."""

import logging
from datetime import datetime

from onceward.core.api.commands import TurnCommand, TurnReceipt, build
from onceward.core.errors import Conflict, InvalidCommand
from onceward.core.schedules.state import ScheduleState, instant, slot_name
from onceward.core.schedules.views import Slot
from onceward.core.workflows.commands import StartWorkflow
from onceward.models import schedules
from onceward.models.db.tx import Tx
from onceward.models.engine import runs
from onceward.service import accepting, turns, workflows
from onceward.service.idempotency import Applied, record_in

log = logging.getLogger("onceward.schedules")


def fire_due(tx: Tx, limit: int) -> int:
    """Says how many schedules it moved on. A slot's run and the next slot commit together."""
    fired = 0
    for state in schedules.lock_due(tx, limit):
        session = state.definition.session
        # A caller's open transaction may have the session, and a sweep waits for nobody.
        if session is None or not schedules.session_is_locked(tx, state.owner, session):
            state.note(_fire(tx, state))
            schedules.save(tx, state)
            fired += 1
    return fired


def command_for(state: ScheduleState, at: datetime) -> TurnCommand | StartWorkflow:
    it, slot = state.definition, slot_name(at)
    shared = {
        "owner": state.owner,
        "key": f"schedule:{state.name}:{slot}",
        "metadata": {"schedule": {"name": state.name, "slot": slot}, **it.metadata},
        "limits": it.limits,
        "priority": it.priority,
    }
    if it.workflow:
        return build(StartWorkflow, workflow=it.workflow, arguments=it.arguments or {}, **shared)
    return build(TurnCommand, agent=it.agent, text=it.text, session=it.session, **shared)


def start(tx: Tx, command: TurnCommand | StartWorkflow) -> Applied[TurnReceipt]:
    if isinstance(command, TurnCommand):
        new = turns.run_for(command, {})
    else:
        new = workflows.run_for(command, {})
    runs.create(tx, new)
    return accepting.applied_for(command, new)


def _fire(tx: Tx, state: ScheduleState) -> Slot:
    try:
        at = state.take_slot()
    except (LookupError, StopIteration):
        log.error("A schedule is paused, since its next slot cannot be worked out.")
        state.active = False
        reason = "A worker found no next slot, and paused it. Check that worker's tzdata."
        return Slot(at=instant(state.slot), outcome="refused", reason=reason)
    state.open_runs = schedules.unfinished(tx, state.owner, state.open_runs)
    if state.open_runs:
        return Slot(at=at, outcome="skipped", reason=f"Run {state.open_runs[0]} had not ended.")
    try:
        with tx.savepoint():
            command = command_for(state, at)
            receipt = record_in(
                tx, command, command.digest, TurnReceipt, lambda tx: start(tx, command)
            )
    except (Conflict, InvalidCommand) as error:
        return Slot(at=at, outcome="refused", reason=error.message)
    state.open_runs = [receipt.run_id]
    return Slot(at=at, outcome="started", run_id=receipt.run_id)
