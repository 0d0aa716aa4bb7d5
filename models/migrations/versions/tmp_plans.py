"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "plans"
down_revision = "0001"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_plans",
        sa.Column("id", ID, nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("planner", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column(
            "pending_since",
            INSTANT,
            nullable=True,
        ),
        sa.PrimaryKeyConstraint("id", name="onceward_plans_pk"),
    )
    op.create_index(
        "onceward_plans_pending",
        "onceward_plans",
        ["pending_since"],
        postgresql_where=sa.text("pending_since IS NOT NULL"),
        sqlite_where=sa.text("pending_since IS NOT NULL"),
    )
    op.create_index("onceward_plans_session_id_ix", "onceward_plans", ["session_id"])
    op.create_table(
        "onceward_plan_revisions",
        sa.Column("plan_id", ID, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("base", sa.Integer(), nullable=False),
        sa.Column("made", ID, nullable=True),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.Column(
            "at",
            INSTANT,
            nullable=False,
        ),
        sa.PrimaryKeyConstraint("plan_id", "revision", name="onceward_plan_revisions_pk"),
    )
    op.create_index(
        "onceward_plan_revisions_made",
        "onceward_plan_revisions",
        ["made"],
        unique=True,
        postgresql_where=sa.text("made IS NOT NULL"),
        sqlite_where=sa.text("made IS NOT NULL"),
    )
    op.create_index(
        "onceward_plan_revisions_session_id_ix", "onceward_plan_revisions", ["session_id"]
    )
