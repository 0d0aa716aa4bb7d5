"""The table of schedules."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import INSTANT, Table, column, partial_index, table_of


class ScheduleRow(Table, table=True):
    __tablename__ = "onceward_schedules"
    __table_args__ = (partial_index("onceward_schedules_due", "due_at", where="active"),)

    owner: str = column(primary_key=True)
    name: str = column(primary_key=True)
    session: str | None = column(null=True)
    """The one that its runs join, if they share one. The schedule is erased with it."""
    definition: str = column()
    active: bool = column(sa.Boolean)
    slot: int = column(sa.BigInteger)
    """The next one, in Unix seconds."""
    due_at: datetime = column(INSTANT)
    """When the database's clock gets to `slot`. They differ only where a test has skipped time."""
    open_runs: str = column()
    """JSON: the ids of its runs that had not ended when it last started one."""
    recent: str = column()
    """JSON: what became of its latest slots."""
    created_at: datetime = column(INSTANT)


SCHEDULES = table_of(ScheduleRow)
