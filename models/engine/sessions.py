"""The order of a session's runs. Lock order: session, ancestors, run."""

import sqlalchemy as sa

from onceward.core.engine.runs import RunRecord, session_id
from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import RUNS, SESSIONS

REPUBLISH_SECONDS = 2.0
"""How long a wake-up has to do its work before the sweeper may publish it again."""


def lock(tx: Tx, session: str) -> None:
    """Lock the session with this id, if there is one."""
    tx.execute(sa.select(SESSIONS.c.id).where(SESSIONS.c.id == session).with_for_update())


def take_position(tx: Tx, owner: str, session: str) -> tuple[int, bool]:
    """Create or lock the session. Returns its next position, and whether that is its head."""
    insert = tx.insert(SESSIONS).values(
        id=session_id(owner, session), owner=owner, name=session, accepted=1, head=1
    )
    position, head = tx.execute(
        insert.on_conflict_do_update(
            index_elements=["id"], set_={"accepted": SESSIONS.c.accepted + 1}
        ).returning(SESSIONS.c.accepted, SESSIONS.c.head)
    ).one()
    return position, position == head


def stand_aside(tx: Tx, owner: str, session: str) -> int:
    """Create or lock the session. Returns a position outside its order: see `timers.py`."""
    key = session_id(owner, session)
    insert = tx.insert(SESSIONS).values(id=key, owner=owner, name=session, accepted=0, head=1)
    tx.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"head": SESSIONS.c.head}))
    lowest = sa.select(sa.func.min(RUNS.c.position)).where(RUNS.c.session_id == key)
    return min(int(tx.execute(lowest).scalar() or 0), 0) - 1


def unfinished(tx: Tx, session: str) -> list[str]:
    """The ids of the runs that have not ended, in order."""
    head = sa.select(SESSIONS.c.head).where(SESSIONS.c.id == session).scalar_subquery()
    query = sa.select(RUNS.c.id).where(
        RUNS.c.session_id == session, RUNS.c.position >= head, RUNS.c.ended_at.is_(None)
    )
    return list(tx.execute(query.order_by(RUNS.c.position)).scalars())


def move_on(tx: Tx, ended: RunRecord) -> None:
    """If the ended run was the head, wake the next. The caller has locked the session."""
    following = (
        sa.select(RUNS.c.position)
        .where(RUNS.c.session_id == ended.session_id, RUNS.c.position > ended.position)
        .where(RUNS.c.ended_at.is_(None))
        .order_by(RUNS.c.position)
        .limit(1)
    )
    moved = tx.execute(
        SESSIONS.update()
        .where(SESSIONS.c.id == ended.session_id, SESSIONS.c.head == ended.position)
        .values(head=sa.func.coalesce(following.scalar_subquery(), SESSIONS.c.accepted + 1))
        .returning(SESSIONS.c.head, SESSIONS.c.accepted)
    ).first()
    if moved and moved.head <= moved.accepted:
        run_id, agent = tx.execute(
            RUNS.update()
            .where(RUNS.c.session_id == ended.session_id, RUNS.c.position == moved.head)
            .values(wake_at=now(REPUBLISH_SECONDS))
            .returning(RUNS.c.id, RUNS.c.agent)
        ).one()
        tx.outbox.wakeups.append(TurnWakeUp(run_id, agent))


def earlier_turns(tx: Tx, session: str, before: int, limit: int) -> list[tuple[str, int]]:
    """The id and message bytes of the runs just before a position, newest first."""
    query = (
        sa.select(RUNS.c.id, RUNS.c.message_bytes)
        .where(RUNS.c.session_id == session, RUNS.c.position < before, RUNS.c.message_bytes > 0)
        .order_by(RUNS.c.position.desc())
        .limit(limit)
    )
    return [(run_id, size) for run_id, size in tx.execute(query)]
