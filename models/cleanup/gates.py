"""Forgetting the gates that nobody uses. Spend is never removed."""

import sqlalchemy as sa

from onceward.models.cleanup.removal import BATCH
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.gates import GATES, PASSES, QUEUE

_IDLE = (
    ~sa.exists().where(PASSES.c.gate_id == GATES.c.id, PASSES.c.until > now()),
    ~sa.exists().where(QUEUE.c.gate_id == GATES.c.id),
    GATES.c.paced_until.is_(None) | (GATES.c.paced_until < now()),
)


def remove_idle(tx: Tx) -> int:
    """One batch. A gate that is used again gets a new row."""
    chosen = sa.select(GATES.c.id).where(*_IDLE).limit(BATCH).with_for_update(skip_locked=True)
    ids = list(tx.execute(chosen).scalars())
    # Asked again under the locks: the first statement saw other tables as of its start.
    idle = GATES.delete().where(GATES.c.id.in_(ids), *_IDLE).returning(GATES.c.id)
    gone = list(tx.execute(idle).scalars())
    tx.execute(PASSES.delete().where(PASSES.c.gate_id.in_(gone)))
    return len(gone)
