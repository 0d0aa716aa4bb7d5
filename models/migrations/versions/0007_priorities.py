"""Priorities, the line for free slots, and tool definitions that belong to one run."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0007"
down_revision = "0006"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")
IN_LINE = "wake_at IS NOT NULL AND lease_until IS NULL AND status <> 'reconciling'"


def upgrade() -> None:
    priority = sa.Column("priority", sa.SmallInteger(), nullable=False, server_default="0")
    op.add_column("onceward_runs", priority)
    op.add_column("onceward_runs", sa.Column("dealt_until", INSTANT, nullable=True))
    for name, columns, where in (
        ("onceward_runs_line", ["agent", "priority", "owner", "created_at"], IN_LINE),
        ("onceward_runs_parked_priority", ["owner", "priority", "created_at"], "parked"),
    ):
        only = sa.text(where)
        op.create_index(name, "onceward_runs", columns, postgresql_where=only, sqlite_where=only)
    op.create_table(
        "onceward_run_tool_sets",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("schemas", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "digest", name="onceward_run_tool_sets_pk"),
        sa.ForeignKeyConstraint(
            ["run_id"],
            ["onceward_runs.id"],
            name="onceward_run_tool_sets_run_id_fk",
            ondelete="CASCADE",
        ),
    )
    if op.get_bind().dialect.name == "sqlite":  # It heeds foreign keys only when asked to.
        op.execute(
            "CREATE TRIGGER onceward_run_tool_sets_cascade AFTER DELETE ON onceward_runs "
            "BEGIN DELETE FROM onceward_run_tool_sets WHERE run_id = OLD.id; END"
        )
