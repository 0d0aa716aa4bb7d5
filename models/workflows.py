"""A workflow's runs and events. Whoever offers or takes an event has locked their session."""

import json
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.events import WaitEnd
from onceward.core.engine.runs import RunRecord
from onceward.core.errors import Conflict
from onceward.core.limits import EARLY_STOP_SECONDS
from onceward.core.workflows.runs import WORKFLOW
from onceward.core.workflows.waits import EventWait
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import runs, waits
from onceward.models.tables.engine import RUNS, WAITS
from onceward.models.tables.workflows import KEPT_EVENTS

MOST_KEPT = 10_000
EARLY = KEPT_EVENTS.c.run_id.is_(None)


def latest(tx: Tx, session: str, *, lock: bool = False) -> RunRecord | None:
    query = sa.select(RUNS.c.id).where(RUNS.c.session_id == session, RUNS.c.kind == WORKFLOW)
    run_id = tx.execute(query.order_by(RUNS.c.position.desc()).limit(1)).scalar()
    return runs.find(tx, run_id, lock=lock) if run_id else None


def offer(tx: Tx, run: RunRecord, name: str, value: Any, *, first: bool = False) -> None:
    """Give the event to the oldest wait for it, or else keep it. `first` puts one back."""
    data = codec.encode(EventWait(name).data)
    query = sa.select(WAITS.c.id).where(
        WAITS.c.run_id == run.id, WAITS.c.kind == EventWait.kind, WAITS.c.data == data, waits.OPEN
    )
    for wait_id in (
        tx.execute(query.order_by(sa.func.length(WAITS.c.id), WAITS.c.id)).scalars().all()
    ):
        if waits.answer(tx, run.id, WaitEnd(wait_id, "answered", value)):
            return
    keep(tx, run.owner, run.session_id, run.id, name, value, first=first)


def keep(
    tx: Tx, owner: str, session: str, run_id: str | None, name: str, value: Any, *, first: bool
) -> None:
    number = KEPT_EVENTS.c.number
    query = sa.select(sa.func.count(), sa.func.min(number), sa.func.max(number))
    count, lowest, highest = tx.execute(query.where(KEPT_EVENTS.c.session_id == session)).one()
    if count >= MOST_KEPT and not first:
        raise Conflict(
            f"The workflow has {MOST_KEPT} events that it has not asked for. Check the event's "
            "name, or send it again once the workflow has caught up.",
            code="too_many_events",
        )
    tx.execute(
        KEPT_EVENTS.insert().values(
            session_id=session,
            number=(lowest or 0) - 1 if first else (highest or 0) + 1,
            run_id=run_id,
            owner=owner,
            name=name,
            value=json.dumps(value),
            created_at=now(),
        )
    )


def take(tx: Tx, run: RunRecord, name: str) -> list[Any]:
    """The oldest kept event's value, in a list that is empty if there is none."""
    c = KEPT_EVENTS.c
    oldest = sa.select(sa.func.min(c.number)).where(c.run_id == run.id, c.name == name)
    delete = KEPT_EVENTS.delete().where(
        c.session_id == run.session_id, c.number == oldest.scalar_subquery()
    )
    return [json.loads(text) for text in tx.execute(delete.returning(c.value)).scalars()]


def hand_to(tx: Tx, session: str, run_id: str) -> None:
    """Give a new run what its session has kept, but for early events that have lapsed."""
    ours = KEPT_EVENTS.c.session_id == session
    lapsed = KEPT_EVENTS.c.created_at < now(-EARLY_STOP_SECONDS)
    tx.execute(KEPT_EVENTS.delete().where(ours, EARLY, lapsed))
    tx.execute(KEPT_EVENTS.update().where(ours).values(run_id=run_id))


def begun(tx: Tx, names: Sequence[str]) -> list[str]:
    """The ids of these workflows' unfinished runs that a worker has claimed."""
    query = sa.select(RUNS.c.id).where(
        RUNS.c.ended_at.is_(None),
        RUNS.c.kind == WORKFLOW,
        RUNS.c.agent.in_(names),
        RUNS.c.epoch > 0,
    )
    return list(tx.execute(query.order_by(RUNS.c.created_at)).scalars())
