"""Creating runs, reading them, and recording a Stop."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.conversation.messages import Message
from onceward.core.engine import events as ev
from onceward.core.engine import needs
from onceward.core.engine.artifacts import StagedArtifact
from onceward.core.engine.draft import Draft
from onceward.core.engine.needs import decode_config
from onceward.core.engine.priorities import RANKS
from onceward.core.engine.runs import RunRecord, RunSpec, session_id
from onceward.core.engine.wakeups import ChoreWakeUp, TurnWakeUp
from onceward.core.errors import Conflict
from onceward.models.db.columns import now
from onceward.models.db.tx import Row, Tx
from onceward.models.engine import artifacts, chores, journal, sessions, timers
from onceward.models.tables.engine import RUNS

_COLUMNS = [RUNS.c[field.name] for field in fields(RunRecord) if field.name != "now"]
_FIND = sa.select(*_COLUMNS, now().label("now")).where(RUNS.c.id == sa.bindparam("id"))
_LOCK = _FIND.with_for_update()

COUNTERS = ("version", "epoch", "takeovers", "requests", "lost_requests", "tool_calls")


@dataclass(frozen=True, slots=True, kw_only=True)
class NewRun:
    id: str
    owner: str
    session: str
    agent: str
    """Names the queue that the run's wake-ups go to."""
    message: Message
    spec: RunSpec
    kind: str = "turn"
    parent_id: str | None = None
    """A Stop of the parent reaches this run. The caller holds the parent's lock."""
    artifacts: Sequence[StagedArtifact] = ()
    at: datetime | None = None
    """It joins its session only then."""


def create(tx: Tx, new: NewRun) -> bool:
    """Queue a run at the end of its session, and say whether it can start at once."""
    if new.parent_id and (parent := find(tx, new.parent_id)):
        new = replace(new, spec=inherit(new.spec, parent))
    later = new.at if new.at and timers.is_ahead(tx, new.at) else None
    if later:
        position, is_head = sessions.stand_aside(tx, new.owner, new.session), False
    else:
        position, is_head = sessions.take_position(tx, new.owner, new.session)
    opening = [ev.SessionCreated(new.session)] if position == 1 else []
    entries = journal.encode([*opening, ev.TurnStart(new.agent, new.message)])
    insert = tx.insert(RUNS).values(
        id=new.id,
        owner=new.owner,
        session=new.session,
        session_id=session_id(new.owner, new.session),
        position=position,
        kind=new.kind,
        agent=new.agent,
        parent_id=new.parent_id,
        spec=codec.encode(new.spec),
        priority=RANKS[new.spec.priority],
        config=needs.encode_unfrozen(new.spec.needs) if new.spec.needs else None,
        status="waiting" if later else "queued",
        parked=False,
        seq=len(entries.texts),
        wake_at=now(sessions.REPUBLISH_SECONDS) if is_head else None,
        active_seconds=0,
        spilled_bytes=sum(item.receipt.size for item in new.artifacts),
        message_bytes=0 if later else entries.message_bytes,
        created_at=now(),
        **dict.fromkeys(COUNTERS, 0),
    )
    insert = insert.on_conflict_do_nothing(index_elements=["id"])
    if not tx.execute(insert.returning(RUNS.c.id)).first():
        raise Conflict(f"The run id {new.id} is taken. Pick a new UUID.", code="run_id_taken")
    journal.append(tx, new.id, 0, entries)
    if later:
        timers.add(tx, new.id, later, entries.message_bytes)
    for artifact in new.artifacts:
        artifacts.stage(tx, artifact)
    if is_head:
        tx.outbox.wakeups.append(TurnWakeUp(new.id, new.agent))
    return is_head


def inherit(spec: RunSpec, parent: RunRecord) -> RunSpec:
    """A child has its parent's priority, and counts against its budgets."""
    meters = (*parent.spec.budgets, *(parent.config.meters if parent.config else ()))
    budgets = tuple({check.id: check for check in meters if check.kind == "budget"}.values())
    stated = tuple(dict.fromkeys([*spec.needs, needs.GATES])) if budgets else spec.needs
    return replace(spec, priority=parent.spec.priority, budgets=budgets, needs=stated)


def find(tx: Tx, run_id: str, *, lock: bool = False) -> RunRecord | None:
    row = tx.execute(_LOCK if lock else _FIND, {"id": run_id}).first()
    return to_record(row) if row else None


def load(tx: Tx, run_id: str, *, lock: bool = False) -> Draft | None:
    run = find(tx, run_id, lock=lock)
    return draft_of(tx, run) if run else None


def draft_of(tx: Tx, run: RunRecord) -> Draft:
    """The journal only grows, so up to the row's `seq` it agrees with the row without a lock."""
    return Draft(run, journal.read(tx, run.id, through=run.seq))


def to_record(row: Row) -> RunRecord:
    values: dict[str, Any] = row._asdict()
    values["spec"] = codec.decode(RunSpec, row.spec)
    values["config"] = row.config and decode_config(row.config)
    return RunRecord(**values)


def request_stop(tx: Tx, run_id: str, stop: ev.StopRequested, at: datetime | None = None) -> None:
    """Record a Stop on the run and its descendants, wherever none is recorded yet.

    A child is created under its parent's lock, so going down level by level misses none.
    """
    pending = [run_id]
    while pending:
        current = pending.pop()
        seq = tx.execute(
            RUNS.update()
            .where(RUNS.c.id == current)
            .where(RUNS.c.ended_at.is_(None), RUNS.c.stop_requested_at.is_(None))
            .values(stop_requested_at=at or now(), version=RUNS.c.version + 1, seq=RUNS.c.seq + 1)
            .returning(RUNS.c.seq)
        ).scalar()
        if seq is not None:
            journal.append(tx, current, seq - 1, journal.encode([stop]))
            chores.owe(tx, ChoreWakeUp("stop", current))
            tx.outbox.stopped.append(current)
        pending += children(tx, current)


def attach(tx: Tx, artifact: StagedArtifact) -> None:
    """Count the bytes against their run. Its worker goes stale, and so sees the new total."""
    total = RUNS.c.spilled_bytes + artifact.receipt.size
    update = RUNS.update().where(RUNS.c.id == artifact.receipt.run_id)
    tx.execute(update.values(spilled_bytes=total, version=RUNS.c.version + 1))
    artifacts.stage(tx, artifact)


def next_retry(tx: Tx, run: RunRecord) -> str | None:
    """The next run of its session whose calls have the same effect keys."""
    later = (RUNS.c.session_id == run.session_id) & (RUNS.c.position > run.position)
    query = sa.select(RUNS.c.id).where(later, RUNS.c.spec.contains(run.origin))
    ids = tx.execute(query.order_by(RUNS.c.position)).scalars().all()
    return next((id for id in ids if (it := find(tx, id)) and it.origin == run.origin), None)


def children(tx: Tx, run_id: str) -> list[str]:
    query = sa.select(RUNS.c.id).where(RUNS.c.parent_id == run_id)
    return list(tx.execute(query.order_by(RUNS.c.created_at, RUNS.c.id)).scalars())


def note_lacking(tx: Tx, run: RunRecord, tools: Sequence[str]) -> None:
    """Show what the run needs of a worker, and have the sweeper offer it again."""
    tx.execute(
        RUNS.update()
        .where(RUNS.c.id == run.id, RUNS.c.version == run.version)
        .values(lacking=codec.encode(list(tools)), wake_at=now(sessions.REPUBLISH_SECONDS / 2))
    )
