"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "scripts"
down_revision = "0001"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_script_programs",
        sa.Column("script_id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("program", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("script_id", name="onceward_script_programs_pk"),
    )
    op.create_index("onceward_script_programs_run_id_ix", "onceward_script_programs", ["run_id"])
    op.create_table(
        "onceward_script_targets",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("target", sa.Text(), nullable=False),
        sa.Column("held", sa.Boolean(), nullable=False),
        sa.Column("wait_id", sa.Text(), nullable=True),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="onceward_script_targets_pk"),
    )
    op.create_index(
        "onceward_script_targets_held",
        "onceward_script_targets",
        ["target"],
        unique=True,
        postgresql_where=sa.text("held"),
        sqlite_where=sa.text("held"),
    )
    op.create_index(
        "onceward_script_targets_target_created_at_ix",
        "onceward_script_targets",
        ["target", "created_at"],
    )
