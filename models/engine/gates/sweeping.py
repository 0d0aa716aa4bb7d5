"""The sweeper's part: gates that time has opened, and the providers that are being paced."""

from dataclasses import dataclass

import sqlalchemy as sa

from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine.gates import locked
from onceward.models.tables.gates import GATES

_BATCH = 20
_NEXT = sa.select(sa.func.min(GATES.c.check_at)).where(GATES.c.check_at.is_not(None))
_PACED = sa.select(GATES.c.id, GATES.c.paced_until, now()).where(GATES.c.paced_until > now())
_SURVEY = sa.union_all(sa.select(sa.literal(""), _NEXT.scalar_subquery(), now()), _PACED)
_DUE = (
    sa.select(GATES)
    .where(GATES.c.check_at <= now())
    .order_by(GATES.c.check_at)
    .limit(_BATCH)
    .with_for_update(skip_locked=True)
)


@dataclass(frozen=True, slots=True)
class Outlook:
    next_in: float | None
    """Seconds until some gate is worth a look."""
    paced: dict[str, float]
    """By the id of its gate, for how many more seconds a model is paced."""


def survey(tx: Tx) -> Outlook:
    left = {id: (at - current).total_seconds() for id, at, current in tx.execute(_SURVEY) if at}
    return Outlook(left.pop("", None), left)


def call_due(tx: Tx) -> None:
    """One batch. A gate that is locked is being looked at."""
    for gate in locked.of_rows(tx, tx.execute(_DUE).all()).values():
        gate.close()
