"""Notes on runs, what each worker reports of itself, and how often a chore was tried."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0002"
down_revision = "0001"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_notes",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("subject", sa.Text(), nullable=False),
        sa.Column("effect", sa.Text(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint(
            "run_id", "kind", "subject", "effect", "attempt", name="onceward_notes_pk"
        ),
        sa.ForeignKeyConstraint(
            ["run_id"], ["onceward_runs.id"], name="onceward_notes_run_id_fk", ondelete="CASCADE"
        ),
    )
    late = sa.text("kind = 'late_result'")
    op.create_index(
        "onceward_notes_late", "onceward_notes", ["at"], postgresql_where=late, sqlite_where=late
    )
    if op.get_bind().dialect.name == "sqlite":  # It heeds foreign keys only when asked to.
        op.execute(
            "CREATE TRIGGER onceward_notes_cascade AFTER DELETE ON onceward_runs "
            "BEGIN DELETE FROM onceward_notes WHERE run_id = OLD.id; END"
        )
    op.add_column("onceward_workers", sa.Column("stuck", sa.Text(), nullable=True))
    op.add_column("onceward_workers", sa.Column("broker_id", sa.Text(), nullable=True))
    op.add_column("onceward_chores", sa.Column("tries", sa.Integer(), nullable=True))
