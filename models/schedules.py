"""Reading and writing schedules. Lock order: key, schedule, session."""

from collections.abc import Sequence

import sqlalchemy as sa
from pydantic_core import to_json

from onceward.core import codec
from onceward.core.engine.runs import session_id
from onceward.core.schedules.state import ScheduleState, instant
from onceward.core.schedules.views import Definition, Slot
from onceward.core.workflows.runs import session_of
from onceward.models.db.columns import now
from onceward.models.db.tx import Row, Tx
from onceward.models.tables.engine import RUNS, SESSIONS
from onceward.models.tables.schedules import SCHEDULES

_SELECT = sa.select(SCHEDULES, now().label("now"))
ACTIVE = sa.text("onceward_schedules.active")
"""Spelled as in the partial index, or SQLite would not use that."""
DUE = _SELECT.where(ACTIVE, SCHEDULES.c.due_at <= now())


def new(tx: Tx, owner: str, name: str, definition: Definition) -> ScheduleState:
    at = tx.execute(sa.select(now())).scalar_one()
    return ScheduleState(
        owner=owner, name=name, definition=definition, created_at=at, now=at.timestamp()
    )


def find(tx: Tx, owner: str, name: str, *, lock: bool = False) -> ScheduleState | None:
    query = _SELECT.where(_this(owner, name))
    row = tx.execute(query.with_for_update() if lock else query).first()
    return _state(row) if row else None


def page(tx: Tx, owner: str | None, after: tuple[str, str], limit: int) -> list[ScheduleState]:
    """By owner and name, from just past `after`."""
    key = (SCHEDULES.c.owner, SCHEDULES.c.name)
    query = _SELECT.where(sa.tuple_(*key) > after).order_by(*key).limit(limit)
    if owner is not None:
        query = query.where(SCHEDULES.c.owner == owner)
    return [_state(row) for row in tx.execute(query)]


def lock_due(tx: Tx, limit: int) -> list[ScheduleState]:
    """The longest due first, of those that no other worker has."""
    query = DUE.order_by(SCHEDULES.c.due_at).limit(limit).with_for_update(skip_locked=True)
    return [_state(row) for row in tx.execute(query)]


def session_is_locked(tx: Tx, owner: str, session: str) -> bool:
    """By another transaction. If it is not, this one now has it."""
    row = sa.select(SESSIONS.c.id).where(SESSIONS.c.id == session_id(owner, session))
    taken = tx.execute(row.with_for_update(skip_locked=True)).first()
    return not taken and tx.execute(row).first() is not None


def unfinished(tx: Tx, owner: str, run_ids: Sequence[str]) -> list[str]:
    """Those that have not ended. A workflow is known by its first run, which may be gone."""
    chains = {session_id(owner, session_of(it)): it for it in run_ids}
    ours = sa.union(
        sa.select(RUNS.c.id).where(RUNS.c.id.in_(run_ids)).correlate(None),
        sa.select(RUNS.c.id)
        .join(SESSIONS, (SESSIONS.c.id == RUNS.c.session_id) & (SESSIONS.c.head == RUNS.c.position))
        .where(SESSIONS.c.id.in_(chains))
        .correlate(None),
    )
    query = sa.select(RUNS.c.id, RUNS.c.session_id).where(
        RUNS.c.id.in_(ours), RUNS.c.ended_at.is_(None)
    )
    rows = tx.execute(query.order_by(RUNS.c.created_at)).all() if run_ids else []
    return [chains.get(session, run_id) for run_id, session in rows]


def save(tx: Tx, state: ScheduleState) -> None:
    changing = {
        "session": state.definition.session,
        "definition": codec.encode(state.definition),
        "active": state.active,
        "slot": state.slot,
        "due_at": instant(state.slot - state.time_skipped),
        "open_runs": codec.encode(state.open_runs),
        "recent": to_json(state.recent).decode(),
    }
    insert = tx.insert(SCHEDULES).values(
        owner=state.owner, name=state.name, created_at=state.created_at, **changing
    )
    tx.execute(insert.on_conflict_do_update(index_elements=["owner", "name"], set_=changing))


def delete(tx: Tx, owner: str, name: str) -> bool:
    return tx.execute(SCHEDULES.delete().where(_this(owner, name))).rowcount > 0


def erase(tx: Tx, owner: str, session: str | None = None) -> int:
    """The owner's schedules, or only those whose runs join this session."""
    return tx.execute(SCHEDULES.delete().where(_of(owner, session))).rowcount


def pause_all(tx: Tx, owner: str, session: str | None = None) -> None:
    tx.execute(SCHEDULES.update().where(_of(owner, session)).values(active=False))


def _of(owner: str, session: str | None) -> sa.ColumnElement[bool]:
    mine = SCHEDULES.c.owner == owner
    return mine if session is None else mine & (SCHEDULES.c.session == session)


def _this(owner: str, name: str) -> sa.ColumnElement[bool]:
    return (SCHEDULES.c.owner == owner) & (SCHEDULES.c.name == name)


def _state(row: Row) -> ScheduleState:
    time_skipped = row.slot - row.due_at.timestamp()
    return ScheduleState(
        owner=row.owner,
        name=row.name,
        definition=codec.decode(Definition, row.definition),
        active=row.active,
        slot=row.slot,
        open_runs=codec.decode(list[str], row.open_runs),
        recent=codec.decode(list[Slot], row.recent),
        created_at=row.created_at,
        now=row.now.timestamp() + time_skipped,
        time_skipped=time_skipped,
    )
