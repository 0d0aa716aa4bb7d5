"""The tables of scripts. Their records are in the journal."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import ID, INSTANT, Table, column, partial_index, table_of


class ProgramRow(Table, table=True):
    """A script's frozen program, for as long as its latest run or a later one could need it."""

    __tablename__ = "onceward_script_programs"
    __table_args__ = (sa.Index(None, "run_id"),)

    script_id: str = column(ID, primary_key=True)
    run_id: str = column(ID)
    program: str = column()


class TargetRow(Table, table=True):
    """A run that holds a target, or is in line for it."""

    __tablename__ = "onceward_script_targets"
    __table_args__ = (
        partial_index("onceward_script_targets_held", "target", where="held", unique=True),
        sa.Index(None, "target", "created_at"),
    )

    run_id: str = column(ID, primary_key=True)
    target: str = column()
    held: bool = column(sa.Boolean)
    wait_id: str | None = column(null=True)
    created_at: datetime = column(INSTANT)


PROGRAMS = table_of(ProgramRow)
TARGETS = table_of(TargetRow)
