"""Writing a draft: the one way in which a run's journal, admissions and lease change together."""

from collections.abc import Callable, Sequence
from typing import Any

import sqlalchemy as sa

from onceward.core.engine import events as ev
from onceward.core.engine.draft import Changes, Draft
from onceward.core.engine.needs import encode_config, explain
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.core.errors import Conflict
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import admissions, artifacts, journal, sessions, usage, waits
from onceward.models.engine.gates import settling
from onceward.models.tables.engine import RUNS

Write = Callable[[Tx], None]
CommitHook = Callable[[Draft], Write | None]
"""Shown a draft that is about to be written, it says what else that commit must write."""


class Stale(Exception):
    """The run changed after it was read. Nothing was written."""


def _seconds(name: str) -> sa.ColumnElement[float]:
    return sa.cast(sa.bindparam(name), sa.Double)


def _flag(name: str) -> sa.ColumnElement[bool]:
    return sa.bindparam(name, type_=sa.Boolean)


_UPDATE = (
    RUNS.update()
    .where(RUNS.c.id == sa.bindparam("run_id"), RUNS.c.version == sa.bindparam("read_version"))
    # A heartbeat raises no version, so a takeover checks the lease again as it writes.
    .where(~_flag("taking") | RUNS.c.lease_until.is_(None) | (RUNS.c.lease_until <= now()))
    .values(
        version=RUNS.c.version + 1,
        config=sa.func.coalesce(sa.bindparam("new_config", type_=sa.Text), RUNS.c.config),
        message_bytes=RUNS.c.message_bytes + sa.bindparam("more_bytes"),
        lacking=None,
        parked=False,
        lease_until=sa.case(
            (_flag("releasing"), None),
            else_=sa.func.coalesce(now(_seconds("lease_for")), RUNS.c.lease_until),
        ),
        wake_at=now(_seconds("wake_in")),
        ended_at=sa.case((_flag("ending"), now())),
    )
    .returning(RUNS.c.lease_until, now())
)


_LOCK = (
    sa.select(now())
    .where(RUNS.c.id == sa.bindparam("run_id"), RUNS.c.version == sa.bindparam("version"))
    .with_for_update(key_share=True)
)


def lock(tx: Tx, draft: Draft) -> None:
    """Lock the run ahead of writing the draft, or raise `Stale`."""
    run = draft.run
    if not (at := tx.execute(_LOCK, {"run_id": run.id, "version": run.version}).scalar()):
        raise Stale
    run.now = at


def write(tx: Tx, draft: Draft, also: Sequence[Write] = ()) -> None:
    """Write the draft's changes, or raise `Stale`. Every run, of every kind, ends through here.

    A claim and a Stop both raise the version. So an admission commits only if its worker's epoch
    is current and no Stop is recorded. If the transaction fails later, the draft is spoiled.
    """
    run, changes = draft.run, draft.changes
    if lacking := draft.unmet_needs:
        message = f"{explain(run.agent, lacking)} Upgrade this process, and try again."
        raise Conflict(message, code="newer_version_needed")
    entries = journal.encode(changes.events)
    if draft.progress.end:
        sessions.lock(tx, run.session_id)
    row = tx.execute(_UPDATE, run_values(draft, entries)).first()
    if row is None:
        raise Stale
    if changes.gates or (draft.progress.end and draft.progress.queued):
        for gate in settling.settle(tx, draft).values():
            gate.close()
    journal.append(tx, run.id, run.seq, entries)
    admissions.insert(tx, run, changes.admissions)
    for artifact in changes.artifacts:
        artifacts.stage(tx, artifact)
    for data in changes.events:
        if isinstance(data, ev.WaitStart):
            waits.open_wait(tx, run.id, data)
    if draft.progress.end:
        if draft.progress.open_waits:
            waits.drop_all(tx, run.id)
        sessions.move_on(tx, run)
    elif changes.wake_in == 0:
        tx.outbox.wakeups.append(TurnWakeUp(run.id, run.agent, urgent=True))
    run.lease_until, run.now = row
    if changes.release:
        tx.outbox.rested.append(run.id)
    tx.outbox.written.append((run, changes.events))
    mark_written(draft)
    for more in also:
        more(tx)


def writes_for(draft: Draft, hooks: Sequence[CommitHook]) -> list[Write]:
    return [more for hook in hooks if (more := hook(draft))]


def run_values(draft: Draft, entries: journal.Entries) -> dict[str, Any]:
    run, changes, progress = draft.run, draft.changes, draft.progress
    return {
        "run_id": run.id,
        "read_version": run.version,
        "taking": changes.lease_for is not None and run.lease_until is not None,
        "releasing": changes.release,
        "ending": progress.end is not None,
        "lease_for": changes.lease_for or changes.renew_for,
        "wake_in": sessions.REPUBLISH_SECONDS if changes.wake_in == 0 else changes.wake_in,
        "new_config": changes.config and encode_config(changes.config),
        "more_bytes": entries.message_bytes,
        "status": draft.status,
        "seq": run.seq + len(entries.texts),
        "epoch": run.epoch,
        "claim": run.claim,
        "worker": run.worker,
        "takeovers": run.takeovers,
        **usage.columns(progress),
        "active_seconds": run.active_seconds,
        "spilled_bytes": run.spilled_bytes,
    }


def mark_written(draft: Draft) -> None:
    run = draft.run
    run.status = draft.status
    run.version += 1
    run.seq += len(draft.changes.events)
    draft.changes = Changes()
