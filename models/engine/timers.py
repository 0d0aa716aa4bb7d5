"""Runs that start at a set time.

Until then such a run stands aside from its session's order: its position is negative, it is
`waiting`, and it has neither a `wake_at` nor a row among the waits. So no worker of any release
can claim it, and no history shows it.
"""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.db.columns import ID, INSTANT, Table, column, now, partial_index, table_of
from onceward.models.db.tx import Tx
from onceward.models.engine import sessions
from onceward.models.tables.engine import RUNS, SESSIONS


class TimerRow(Table, table=True):
    """It stays once it has fired, to say from when the run could have started."""

    __tablename__ = "onceward_timers"
    __table_args__ = (
        partial_index("onceward_timers_due", "due_at", where="pending"),
        sa.ForeignKeyConstraint(["run_id"], ["onceward_runs.id"], ondelete="CASCADE"),
    )

    run_id: str = column(ID, primary_key=True)
    due_at: datetime = column(INSTANT)
    pending: bool = column(sa.Boolean)
    message_bytes: int = column(sa.BigInteger)
    """What the run's own column becomes when it joins."""


TIMERS = table_of(TimerRow)

_PENDING = sa.text("onceward_timers.pending")
"""Spelled as in the partial index, or SQLite would not use that."""
DUE = sa.select(TIMERS.c.run_id).where(_PENDING, TIMERS.c.due_at <= now())


def is_ahead(tx: Tx, at: datetime) -> bool:
    current: datetime = tx.execute(sa.select(now())).scalar_one()
    return at > current


def add(tx: Tx, run_id: str, at: datetime, message_bytes: int) -> None:
    values = {"run_id": run_id, "due_at": at, "message_bytes": message_bytes}
    tx.execute(TIMERS.insert().values(**values, pending=True))


def due_times(tx: Tx, run_ids: Sequence[str]) -> dict[str, datetime]:
    query = sa.select(TIMERS.c.run_id, TIMERS.c.due_at).where(TIMERS.c.run_id.in_(run_ids))
    return {row.run_id: row.due_at for row in tx.execute(query)} if run_ids else {}


def fire_due(tx: Tx, limit: int) -> int:
    """Queue due runs at the ends of their sessions, the longest due first. Says how many.

    A session that is locked, as by a caller's open transaction, is left to a later sweep.
    """
    query = (
        DUE.add_columns(TIMERS.c.message_bytes, RUNS.c.owner, RUNS.c.session)
        .join(RUNS, RUNS.c.id == TIMERS.c.run_id)
        .join(SESSIONS, SESSIONS.c.id == RUNS.c.session_id)
        .order_by(TIMERS.c.due_at, RUNS.c.position.desc())
        .with_for_update(skip_locked=True, of=(SESSIONS, TIMERS))
    )
    rows = tx.execute(query.limit(limit)).all()
    for row in rows:
        _join(tx, *row)
    if rows:
        fired = TIMERS.c.run_id.in_([row.run_id for row in rows])
        tx.execute(TIMERS.update().where(fired).values(pending=False))
    return len(rows)


def _join(tx: Tx, run_id: str, message_bytes: int, owner: str, session: str) -> None:
    """A run that was stopped meanwhile ends where it stands."""
    unstopped = sa.select(RUNS.c.agent).where(
        RUNS.c.id == run_id, RUNS.c.stop_requested_at.is_(None)
    )
    if (agent := tx.execute(unstopped.with_for_update()).scalar()) is None:
        return
    position, is_head = sessions.take_position(tx, owner, session)
    tx.execute(
        RUNS.update()
        .where(RUNS.c.id == run_id)
        .values(
            position=position,
            status="queued",
            message_bytes=message_bytes,
            version=RUNS.c.version + 1,
            wake_at=now(sessions.REPUBLISH_SECONDS) if is_head else None,
        )
    )
    tx.outbox.changed.append(run_id)
    if is_head:
        tx.outbox.wakeups.append(TurnWakeUp(run_id, agent))
