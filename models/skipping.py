"""The times to which a test harness skips for workflows, timers and schedules."""

from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from onceward.core.engine.waits import kinds_taking
from onceward.core.workflows.waits import EventWait, Sleep
from onceward.models import schedules
from onceward.models.db.tx import Tx
from onceward.models.engine import waits
from onceward.models.engine.timers import TIMERS
from onceward.models.tables.engine import RUNS, WAITS
from onceward.models.tables.schedules import SCHEDULES

_FIRST_WAIT = sa.select(sa.func.min(WAITS.c.due_at)).where(waits.OPEN)
_OF_WORKFLOWS = _FIRST_WAIT.where(WAITS.c.kind.in_([Sleep.kind, EventWait.kind]))
_FIRST_TIMER = sa.select(sa.func.min(TIMERS.c.due_at)).where(TIMERS.c.pending)


def next_lone_sleep(tx: Tx) -> datetime | None:
    """Not that of a run which also awaits something that the test may be about to send."""
    other = WAITS.alias("other")
    listening = sa.exists().where(
        other.c.run_id == WAITS.c.run_id, other.c.kind.in_([EventWait.kind, *kinds_taking()])
    )
    return tx.execute(_FIRST_WAIT.where(WAITS.c.kind == Sleep.kind, ~listening)).scalar()


def next_of_any(tx: Tx) -> datetime | None:
    slot = sa.select(sa.func.min(SCHEDULES.c.due_at)).where(schedules.ACTIVE)
    return _earliest(tx, _OF_WORKFLOWS, _FIRST_TIMER, slot)


def next_of(tx: Tx, run_ids: Sequence[str]) -> datetime | None:
    unstopped = sa.select(RUNS.c.id).where(RUNS.c.id.in_(run_ids), RUNS.c.ended_at.is_(None))
    return _earliest(
        tx,
        _OF_WORKFLOWS.where(WAITS.c.run_id.in_(unstopped)),
        _FIRST_TIMER.where(TIMERS.c.run_id.in_(unstopped)),
    )


def _earliest(tx: Tx, *queries: sa.Select[datetime]) -> datetime | None:
    return min(filter(None, tx.execute(sa.union_all(*queries)).scalars()), default=None)
