"""The events that workflows have yet to ask for."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0005"
down_revision = "0004"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_kept_events",
        sa.Column("session_id", ID, nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("run_id", ID, nullable=True),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("value", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("session_id", "number", name="onceward_kept_events_pk"),
        sa.ForeignKeyConstraint(
            ["run_id"],
            ["onceward_runs.id"],
            name="onceward_kept_events_run_id_fk",
            ondelete="CASCADE",
        ),
    )
    op.create_index(
        "onceward_kept_events_run_id_name_number_ix",
        "onceward_kept_events",
        ["run_id", "name", "number"],
    )
    if op.get_bind().dialect.name == "sqlite":  # It heeds foreign keys only when asked to.
        op.execute(
            "CREATE TRIGGER onceward_kept_events_cascade AFTER DELETE ON onceward_runs "
            "BEGIN DELETE FROM onceward_kept_events WHERE run_id = OLD.id; END"
        )
