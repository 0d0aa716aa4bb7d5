"""The tables of plans. Their session's lock guards both."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import ID, INSTANT, Table, column, partial_index, table_of


class PlanRow(Table, table=True):
    """A plan at its latest revision."""

    __tablename__ = "onceward_plans"
    __table_args__ = (
        sa.Index(None, "session_id"),
        sa.Index(None, "owner"),
        partial_index("onceward_plans_pending", "pending_since", where="pending_since IS NOT NULL"),
    )

    id: str = column(ID, primary_key=True)
    session_id: str = column(ID)
    owner: str = column()
    planner: str = column()
    session: str = column()
    snapshot: str = column()
    spec: str = column()
    """The metadata and limits of the proposing turn, for the runs that follow from it."""
    pending_since: datetime | None = column(INSTANT, null=True)


class PlanRevisionRow(Table, table=True):
    """Only the change is kept, so a plan's history grows in line with what happened."""

    __tablename__ = "onceward_plan_revisions"
    __table_args__ = (
        sa.Index(None, "session_id"),
        partial_index(
            "onceward_plan_revisions_made", "made", where="made IS NOT NULL", unique=True
        ),
    )

    plan_id: str = column(ID, primary_key=True)
    revision: int = column(sa.Integer, primary_key=True)
    session_id: str = column(ID)
    base: int = column(sa.Integer)
    """The revision of the proposal that this one builds on."""
    made: str | None = column(ID, null=True)
    """The id of the proposal or execution that this revision made."""
    action: str = column()
    data: str = column()
    at: datetime = column(INSTANT)


PLANS = table_of(PlanRow)
PLAN_REVISIONS = table_of(PlanRevisionRow)
