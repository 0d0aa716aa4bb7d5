"""The tables of delegates. The parent writes the launch and the verdict, the child the package."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import ID, INSTANT, Table, column, table_of


class LaunchRow(Table, table=True):
    """`run_id` is the child, and `session_id` the session that launched it."""

    __tablename__ = "onceward_delegates"
    __table_args__ = (sa.Index(None, "session_id"),)

    run_id: str = column(ID, primary_key=True)
    session_id: str = column(ID)
    data: str = column()
    deadline: datetime | None = column(INSTANT, null=True)


class PackageRow(Table, table=True):
    __tablename__ = "onceward_delegate_packages"

    run_id: str = column(ID, primary_key=True)
    data: str = column()


class VerdictRow(Table, table=True):
    __tablename__ = "onceward_delegate_verdicts"

    run_id: str = column(ID, primary_key=True)
    data: str = column()


LAUNCHES = table_of(LaunchRow)
PACKAGES = table_of(PackageRow)
VERDICTS = table_of(VerdictRow)
