"""The events that workflows have been sent and have yet to ask for."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import ID, INSTANT, Table, column, table_of


class KeptEventRow(Table, table=True):
    __tablename__ = "onceward_kept_events"
    __table_args__ = (
        sa.Index(None, "run_id", "name", "number"),
        sa.ForeignKeyConstraint(["run_id"], ["onceward_runs.id"], ondelete="CASCADE"),
    )

    session_id: str = column(ID, primary_key=True)
    number: int = column(sa.BigInteger, primary_key=True)
    run_id: str | None = column(ID, null=True)
    """NULL while an event that came through the broker is ahead of its workflow's start."""
    owner: str = column()
    name: str = column()
    value: str = column()
    created_at: datetime = column(INSTANT)


KEPT_EVENTS = table_of(KeptEventRow)
