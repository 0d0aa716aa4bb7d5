"""Target locks. A run that ends hands its target to the one that has waited longest."""

import sqlalchemy as sa

from onceward.core.engine.events import WaitEnd
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import waits
from onceward.models.tables.engine import RUNS
from onceward.models.tables.scripts import TARGETS


def take(tx: Tx, target: str, run_id: str, wait_id: str | None = None) -> bool:
    """Say whether the run now holds the target. If not, a `wait_id` puts it in line."""
    tx.lock_name(f"target:{target}")
    query = sa.select(TARGETS.c.run_id).where(TARGETS.c.target == target, TARGETS.c.held)
    holder = tx.execute(query).scalar()
    if holder is None or (holder != run_id and wait_id):
        row = {"run_id": run_id, "target": target, "held": holder is None, "wait_id": wait_id}
        tx.execute(TARGETS.insert().values(**row, created_at=now()))
    return holder in (None, run_id)


def holders(tx: Tx, owner: str) -> set[str]:
    """The ids of the owner's runs that hold a target."""
    query = sa.select(RUNS.c.id).join(TARGETS, TARGETS.c.run_id == RUNS.c.id)
    return set(tx.execute(query.where(RUNS.c.owner == owner, TARGETS.c.held)).scalars())


def pass_on(tx: Tx, run_id: str, successor: str) -> None:
    """No other script gets in between two runs of one."""
    mine = (TARGETS.c.run_id == run_id) & TARGETS.c.held
    tx.execute(TARGETS.update().where(mine).values(run_id=successor))


def release(tx: Tx, run_id: str) -> None:
    """Give the target up, or leave its line. The run's waits have been dropped by now.

    A run that leaves the line takes no lock on the name, and the holder answers a wait before it
    touches that run's row. In any other order the two could deadlock.
    """
    leave = TARGETS.delete().where(TARGETS.c.run_id == run_id)
    row = tx.execute(leave.returning(TARGETS.c.target, TARGETS.c.held)).first()
    if row is None or not row.held:
        return
    tx.lock_name(f"target:{row.target}")
    line = sa.select(TARGETS.c.run_id, TARGETS.c.wait_id).where(TARGETS.c.target == row.target)
    for waiter, wait_id in tx.execute(line.order_by(TARGETS.c.created_at)).all():
        if waits.answer(tx, waiter, WaitEnd(wait_id, "answered")):
            tx.execute(TARGETS.update().where(TARGETS.c.run_id == waiter).values(held=True))
            return
