"""What a test harness needs of a database that it has to itself: skipping time, and starting over.

Nothing here may be used on a database that a fleet works on.
"""

from collections.abc import Sequence
from datetime import datetime
from functools import cache

import sqlalchemy as sa

from onceward.core.engine.waits import kinds_ending_by_time
from onceward.models.db.columns import INSTANT, now, shifted
from onceward.models.db.tx import Tx
from onceward.models.schema import metadata
from onceward.models.tables.engine import CHORES, RUNS, WAITS
from onceward.models.tables.gates import GATES


def advance(tx: Tx, seconds: float) -> None:
    """As if the database's clock had moved on: every stored time moves back."""
    for table in _tables_with_rows(tx):
        if (shift := _shift(table)) is not None:
            tx.execute(shift, {"shift_by": -seconds})


def wipe(tx: Tx) -> None:
    for table in reversed(_tables_with_rows(tx)):
        tx.execute(table.delete())


def clock(tx: Tx) -> datetime:
    current: datetime = tx.execute(sa.select(now())).scalar_one()
    return current


def run_ids(tx: Tx) -> list[str]:
    query = sa.select(RUNS.c.id).order_by(RUNS.c.created_at, RUNS.c.position)
    return list(tx.execute(query).scalars())


def held_run_ids(tx: Tx) -> list[str]:
    return list(tx.execute(sa.select(RUNS.c.id).where(RUNS.c.status == "reconciling")).scalars())


def due_times(tx: Tx, agents: Sequence[str]) -> list[datetime]:
    """When leases expire, lost wake-ups are sent again, back-offs end and chores are retried."""
    return [at for at in tx.execute(_due_times(tuple(agents))).scalars() if at is not None]


@cache
def _due_times(agents: tuple[str, ...]) -> sa.CompoundSelect[datetime]:
    servable = RUNS.c.agent.in_(agents) & RUNS.c.lacking.is_(None)
    coming = WAITS.c.kind.in_(kinds_ending_by_time()) | (WAITS.c.due_at <= now())
    return sa.union_all(
        sa.select(RUNS.c.lease_until).where(servable),
        sa.select(RUNS.c.wake_at).where(servable, RUNS.c.status == "queued"),
        sa.select(WAITS.c.due_at).where(WAITS.c.run_id == RUNS.c.id, servable, coming),
        sa.select(GATES.c.check_at),
        sa.select(CHORES.c.wake_at).where(CHORES.c.created_at <= now()),  # Not a coming deadline.
    )


def _tables_with_rows(tx: Tx) -> list[sa.Table]:
    remembered = tx.connection.info
    if "onceward_tables" not in remembered:
        remembered["onceward_tables"] = frozenset(sa.inspect(tx.connection).get_table_names())
    tables, query = _tables_query(remembered["onceward_tables"])
    return [table for table, used in zip(tables, tx.execute(query).one(), strict=True) if used]


@cache
def _tables_query(present: frozenset[str]) -> tuple[list[sa.Table], sa.Executable]:
    tables = [table for table in metadata.sorted_tables if table.name in present]
    return tables, sa.select(*(sa.exists().select_from(table) for table in tables))


@cache
def _shift(table: sa.Table) -> sa.Update | None:
    seconds = sa.bindparam("shift_by", type_=sa.Double)
    times = {c.name: shifted(c, seconds) for c in table.c if isinstance(c.type, type(INSTANT))}
    return table.update().values(times) if times else None
