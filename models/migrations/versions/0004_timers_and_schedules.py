"""Runs that start at a set time, and schedules."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0004"
down_revision = "0003"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_timers",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("due_at", INSTANT, nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.Column("message_bytes", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="onceward_timers_pk"),
        sa.ForeignKeyConstraint(
            ["run_id"], ["onceward_runs.id"], name="onceward_timers_run_id_fk", ondelete="CASCADE"
        ),
    )
    if op.get_bind().dialect.name == "sqlite":  # It heeds foreign keys only when asked to.
        op.execute(
            "CREATE TRIGGER onceward_timers_cascade AFTER DELETE ON onceward_runs "
            "BEGIN DELETE FROM onceward_timers WHERE run_id = OLD.id; END"
        )
    op.create_table(
        "onceward_schedules",
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=True),
        sa.Column("definition", sa.Text(), nullable=False),
        sa.Column("active", sa.Boolean(), nullable=False),
        sa.Column("slot", sa.BigInteger(), nullable=False),
        sa.Column("due_at", INSTANT, nullable=False),
        sa.Column("open_runs", sa.Text(), nullable=False),
        sa.Column("recent", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("owner", "name", name="onceward_schedules_pk"),
    )
    for table, flag in (("onceward_timers", "pending"), ("onceward_schedules", "active")):
        where = sa.text(flag)
        op.create_index(
            f"{table}_due", table, ["due_at"], postgresql_where=where, sqlite_where=where
        )
