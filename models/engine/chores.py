"""Stops, spills and notifications that are owed until a worker has done them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from onceward.core.engine.wakeups import ChoreWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine.sessions import REPUBLISH_SECONDS
from onceward.models.tables.engine import CHORES

LONGEST_RETRY_SECONDS = 300.0


@dataclass(frozen=True, slots=True)
class Owed:
    """A write that a shortcut can make too."""

    chores: Sequence[ChoreWakeUp]

    def __call__(self, tx: Tx) -> None:
        for chore in self.chores:
            owe(tx, chore)


def deadline(run_id: str) -> ChoreWakeUp:
    """The chore that stops a run when its time is up, wherever the run then is."""
    return ChoreWakeUp("stop", run_id, "deadline")


def owe(tx: Tx, chore: ChoreWakeUp) -> None:
    insert = tx.insert(CHORES).values(
        run_id=chore.run_id,
        chore=chore.chore,
        ref=chore.ref,
        created_at=now(),
        wake_at=now(REPUBLISH_SECONDS),
    )
    tx.execute(insert.on_conflict_do_nothing())
    tx.outbox.wakeups.append(chore)


def owe_from(tx: Tx, chore: ChoreWakeUp, at: datetime) -> None:
    """Nothing is published, and the chore has no age, until that time."""
    values = {"run_id": chore.run_id, "chore": chore.chore, "ref": chore.ref}
    tx.execute(CHORES.insert().values(**values, created_at=at, wake_at=at))


def take_if_due(tx: Tx, chore: ChoreWakeUp) -> bool:
    due = CHORES.c.created_at <= now()
    return tx.execute(CHORES.delete().where(_this(chore), due)).rowcount > 0


def begin(tx: Tx, chore: ChoreWakeUp, seconds: float) -> bool:
    """Keep the sweeper off a chore for a while, longer at each try. False if it is done.

    Its age would be no measure: one that sat in a backlog has not failed.
    """
    tries = sa.func.coalesce(CHORES.c.tries, 0)
    growing = sa.cast(tries + 1, sa.Double) * (tries + 1) * seconds
    delay = sa.case((growing < LONGEST_RETRY_SECONDS, growing), else_=LONGEST_RETRY_SECONDS)
    update = CHORES.update().where(_this(chore)).values(tries=tries + 1, wake_at=now(delay))
    return tx.execute(update).rowcount > 0


def put_off(tx: Tx, chore: ChoreWakeUp, seconds: float) -> None:
    """The worker that began it had no room for it, which is no try."""
    tx.execute(
        CHORES.update().where(_this(chore)).values(tries=CHORES.c.tries - 1, wake_at=now(seconds))
    )


def finish(tx: Tx, chore: ChoreWakeUp) -> None:
    tx.execute(CHORES.delete().where(_this(chore)))


def _this(chore: ChoreWakeUp) -> sa.ColumnElement[bool]:
    c = CHORES.c
    return (c.run_id == chore.run_id) & (c.chore == chore.chore) & (c.ref == chore.ref)
