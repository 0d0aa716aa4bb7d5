"""Writing runs whose journals begin as copies, and finding those to copy."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine import events as ev
from onceward.core.engine.artifacts import StagedArtifact
from onceward.core.engine.needs import encode_unfrozen
from onceward.core.engine.priorities import RANKS
from onceward.core.engine.runs import RunRecord
from onceward.core.sessions.copies import FORK_KIND
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import artifacts, journal, runs, sessions
from onceward.models.engine.notes import NOTES
from onceward.models.tables.engine import EVENTS, RUNS, SESSIONS

FAILED = sa.text("onceward_runs.status = 'failed'")
"""Spelled as in the partial index, or SQLite would not use that."""
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_STAMP = sa.type_coerce(RUNS.c.ended_at, sa.types.NullType())
"""The time as the database holds it. On SQLite a datetime would round it, and skip rows."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Copy:
    run: RunRecord
    events: Sequence[ev.Event]
    """Each keeps its time."""
    artifacts: Sequence[StagedArtifact] = ()
    renamed: Mapping[str, str] = field(default_factory=dict)
    """The id of each artifact's copy, by that of the original."""
    shown: bool = True
    """Whether it is part of the conversation."""


@dataclass(frozen=True, slots=True)
class Turn:
    id: str
    position: int
    shown: bool
    ended: bool
    size: int
    """The bytes of its messages and artifacts."""


@dataclass(frozen=True, slots=True)
class FailedRun:
    id: str
    owner: str
    stamp: object
    ending: ev.TurnEnd


def insert(tx: Tx, copy: Copy) -> None:
    """The caller holds the run's position in its session."""
    run, entries = copy.run, journal.encode([event.data for event in copy.events])
    texts = entries.texts
    if copy.renamed:  # A result that was spilled names its artifact in words too.
        texts = [_UUID.sub(lambda id: copy.renamed.get(id[0], id[0]), text) for text in texts]
    row = {
        **{name: getattr(run, name) for name in ("id", "owner", "session", "session_id")},
        **{name: getattr(run, name) for name in ("position", "kind", "agent", "status")},
        "parent_id": run.parent_id,
        "priority": RANKS[run.spec.priority],
        **dict.fromkeys((*runs.COUNTERS, "active_seconds"), 0),
        "spec": codec.encode(run.spec),
        "config": encode_unfrozen(run.spec.needs) if run.spec.needs else None,
        "parked": False,
        "seq": len(texts),
        "spilled_bytes": sum(item.receipt.size for item in copy.artifacts),
        "message_bytes": entries.message_bytes if copy.shown else 0,
        "stop_requested_at": run.stop_requested_at,
    }
    timing = {"ended_at": now()} if run.ended else {"wake_at": now(sessions.REPUBLISH_SECONDS)}
    tx.execute(RUNS.insert().values(created_at=now(), **timing), row)
    rows = [
        {"run_id": run.id, "seq": seq, "type": event.type, "at": event.at, "data": text}
        for seq, (event, text) in enumerate(zip(copy.events, texts, strict=True), 1)
    ]
    tx.execute(EVENTS.insert(), rows)
    for item in copy.artifacts:
        artifacts.stage(tx, replace(item, receipt=replace(item.receipt, run_id=run.id)))


def create_session(tx: Tx, id: str, owner: str, name: str, accepted: int) -> bool:
    """An idle session whose runs go up to this position. False if the name is in use."""
    row = {"id": id, "owner": owner, "name": name, "accepted": accepted, "head": accepted + 1}
    insert = tx.insert(SESSIONS).values(row).on_conflict_do_nothing()
    return tx.execute(insert.returning(SESSIONS.c.id)).first() is not None


def leave_behind(tx: Tx, run_ids: Collection[str]) -> None:
    """Take ended runs out of the conversation. Every release passes over a run with no bytes."""
    tx.execute(RUNS.update().where(RUNS.c.id.in_(run_ids)).values(message_bytes=0))


def turns(tx: Tx, session: str, positions: range, limit: int) -> list[Turn]:
    """The oldest first."""
    c = RUNS.c
    query = sa.select(
        c.id,
        c.position,
        c.message_bytes > 0,
        c.ended_at.is_not(None),
        c.message_bytes + c.spilled_bytes,
    ).where(c.session_id == session, c.position >= positions.start, c.position < positions.stop)
    return [Turn(*row) for row in tx.execute(query.order_by(c.position).limit(limit))]


def late_effects(tx: Tx, run_id: str) -> set[str]:
    query = sa.select(NOTES.c.effect).where(NOTES.c.run_id == run_id, NOTES.c.kind == "late_result")
    return set(tx.execute(query).scalars())


def has_later_run(tx: Tx, run: RunRecord) -> bool:
    later = (RUNS.c.session_id == run.session_id) & (RUNS.c.position > run.position)
    return bool(tx.execute(sa.select(sa.exists().where(later))).scalar())


def failed_runs(
    tx: Tx,
    owner: str | None,
    agent: str | None,
    span: tuple[datetime, datetime],
    after: FailedRun | None,
) -> list[FailedRun]:
    """The next page of the runs that failed in this time, and that are no other run's child."""
    last_event = (EVENTS.c.run_id == RUNS.c.id) & (EVENTS.c.seq == RUNS.c.seq)
    query = sa.select(RUNS.c.id, RUNS.c.owner, _STAMP, EVENTS.c.data).join(EVENTS, last_event)
    query = query.where(FAILED, RUNS.c.ended_at.between(*span), RUNS.c.parent_id.is_(None))
    query = query.where(RUNS.c.kind != FORK_KIND)
    for column, value in ((RUNS.c.owner, owner), (RUNS.c.agent, agent)):
        if value is not None:
            query = query.where(column == value)
    if after:
        at = sa.literal(after.stamp, _STAMP.type)
        query = query.where(at <= _STAMP, (at < _STAMP) | (RUNS.c.id > after.id))
    rows = tx.execute(query.order_by(RUNS.c.ended_at, RUNS.c.id).limit(100))
    return [FailedRun(id, name, at, codec.decode(ev.TurnEnd, text)) for id, name, at, text in rows]


def clock(tx: Tx) -> datetime:
    at: datetime = tx.execute(sa.select(now())).scalar_one()
    return at
