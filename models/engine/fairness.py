"""The limit on how many runs of one owner execute at once.

A run past the limit is parked: it has no `wake_at`, so it is in no queue and delays nobody.
"""

import random

import sqlalchemy as sa

from onceward.core.engine.wakeups import TurnWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.tables.engine import RUNS

PARKED = sa.text("onceward_runs.parked")
"""Spelled as in the partial index, or SQLite would not use that."""
_PARKED_CHILD = sa.text("onceward_runs.parked AND onceward_runs.parent_id IS NOT NULL")


def _open(owner: str, status: str) -> sa.ColumnElement[bool]:
    return (RUNS.c.status == status) & (RUNS.c.owner == owner) & RUNS.c.ended_at.is_(None)


def executing(tx: Tx, owner: str) -> int:
    """The count stays true until the transaction ends, as far as other claims go."""
    tx.lock_name(f"owner:{owner}")
    return int(tx.execute(sa.select(sa.func.count()).where(_open(owner, "running"))).scalar_one())


def park(tx: Tx, owner: str) -> None:
    """Park all of the owner's runs that could start, so each of their wake-ups costs one read."""
    ready = sa.select(RUNS.c.id).where(
        _open(owner, "queued"), ~RUNS.c.parked, RUNS.c.epoch == 0, RUNS.c.wake_at.is_not(None)
    )
    tx.execute(
        RUNS.update()
        .where(RUNS.c.id.in_(ready.with_for_update(skip_locked=True)))
        .values(parked=True, wake_at=None)
    )


def unpark(tx: Tx, owner: str, count: int) -> None:
    """Wake the owner's oldest parked runs.

    Children go first. Behind a backlog they would miss their deadlines, while every run of the
    backlog started and launched children of its own. Then priority counts, but one time in ten
    only age does.
    """
    ids: list[str] = []
    by_priority = [] if random.random() < 0.1 else [RUNS.c.priority]
    for parked, order in ((_PARKED_CHILD, []), (PARKED, by_priority)):
        oldest = sa.select(RUNS.c.id).where(parked, RUNS.c.owner == owner, RUNS.c.id.not_in(ids))
        if len(ids) < count:
            chosen = oldest.order_by(*order, RUNS.c.created_at).limit(count - len(ids))
            ids = ids + list(tx.execute(chosen.with_for_update(skip_locked=True)).scalars())
    if ids:
        rows = tx.execute(
            RUNS.update()
            .where(RUNS.c.id.in_(ids))
            .values(parked=False, wake_at=now(REPUBLISH_SECONDS))
            .returning(RUNS.c.id, RUNS.c.agent)
        )
        tx.outbox.wakeups += [TurnWakeUp(run_id, agent) for run_id, agent in rows]


def next_parked_owner(tx: Tx, after: str) -> str | None:
    """One step along the index, however many runs each owner has parked."""
    query = sa.select(RUNS.c.owner).where(PARKED, RUNS.c.owner > after).order_by(RUNS.c.owner)
    return tx.execute(query.limit(1)).scalar()
