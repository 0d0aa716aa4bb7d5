"""The short jobs: cancelling a run that nobody executes, moving a spill, calling `on_event`."""

from onceward.core.engine.events import Notification, StopRequested
from onceward.core.engine.moves import open_approvals
from onceward.core.engine.recovery import plan_stop
from onceward.core.engine.wakeups import ChoreWakeUp
from onceward.core.errors import NotMigrated, Unavailable
from onceward.models.db.tx import Tx
from onceward.models.engine import chores, commits, journal, runs, sessions, waits
from onceward.service import artifacts
from onceward.tasks.engine.application.caller import note_failure
from onceward.tasks.engine.feature import Feature
from onceward.tasks.engine.notifications import NO_ROOM
from onceward.tasks.engine.runtime import Runtime

# How long the sweeper leaves a chore to the worker that began it, at the least.
_HEAD_START_SECONDS = 5.0


def do_chore(runtime: Runtime, features: Feature, chore: ChoreWakeUp) -> str:
    backend = runtime.backend
    if chore == chores.deadline(chore.run_id):
        return backend.commit("deadline", lambda tx: _expire(tx, chore))
    if chore.chore == "stop":
        runtime.request_reload(chore.run_id)
        try:
            return backend.commit("stop task", lambda tx: _stop(runtime, features, tx, chore))
        except (Unavailable, NotMigrated):
            raise
        except Exception as error:
            note_failure("ending of a stopped run", error)
            # The turn queue counts such failures, and gives up in the end.
            return backend.commit(
                "stop task", lambda tx: _stop(runtime, features, tx, chore, cancel=False)
            )
    event = runtime.shortcuts.begin_notifying(chore, _HEAD_START_SECONDS)
    if not (
        event
        or backend.commit("begin chore", lambda tx: chores.begin(tx, chore, _HEAD_START_SECONDS))
    ):
        return "already done"

    def finish() -> None:
        if not runtime.shortcuts.finish(chore):
            backend.commit("finish chore", lambda tx: chores.finish(tx, chore))

    if chore.chore == "spill":
        outcome = artifacts.move(backend, chore.ref)
    elif runtime.fleet.on_event is None:
        return "left to other workers"
    elif events := [event] if event else _events(runtime, chore):
        outcome = runtime.notifier.deliver(runtime.fleet.on_event, events[0], finish)
        if outcome == NO_ROOM:
            backend.commit("put off", lambda tx: chores.put_off(tx, chore, _HEAD_START_SECONDS))
        return outcome
    else:
        outcome = "already done"
    finish()
    return outcome


def _expire(tx: Tx, chore: ChoreWakeUp) -> str:
    runs.find(tx, chore.run_id, lock=True)  # The run before its chore, as when it ends.
    if not chores.take_if_due(tx, chore):
        return "not due"
    runs.request_stop(tx, chore.run_id, StopRequested(reason="Its deadline passed."))
    return "stop requested"


def _stop(
    runtime: Runtime, features: Feature, tx: Tx, chore: ChoreWakeUp, *, cancel: bool = True
) -> str:
    """It needs no agent, and runs no reconciler: that is left to the turn queue."""
    run = runs.find(tx, chore.run_id)
    if run:
        sessions.lock(tx, run.session_id)
    draft = runs.load(tx, chore.run_id, lock=True)
    if draft and not draft.run.ended and features.lacking(draft):
        return "left to other workers"
    chores.finish(tx, chore)
    if draft is None or draft.run.ended or not draft.run.stopped:
        return "already done"
    if draft.run.lease_until is not None:
        return "left to its worker"
    if cancel and plan_stop(draft) == "cancel":
        draft.add(*waits.take_answered(tx, draft.run.id, open_approvals(draft)))
        features.drivers[draft.run.kind].wind_up(draft)
    else:
        draft.requeue()
    hooks = features.hooks_for(runtime.fleet, features.drivers[draft.run.kind].on_end)
    commits.write(tx, draft, commits.writes_for(draft, hooks))
    return draft.run.status


def _events(runtime: Runtime, chore: ChoreWakeUp) -> list[Notification]:
    seq = int(chore.ref)
    run, events = runtime.backend.read(
        lambda tx: (runs.find(tx, chore.run_id), journal.read(tx, chore.run_id, seq - 1, seq))
    )
    return [
        Notification(
            run_id=it.run_id,
            seq=it.seq,
            type=it.type,
            at=it.at,
            data=it.data,
            owner=run.owner,
            session=run.session,
            metadata=run.spec.metadata,
        )
        for it in events
        if run
    ]
