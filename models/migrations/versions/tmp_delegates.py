"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "delegates"
down_revision = "0001"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_delegates",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.Column("deadline", INSTANT, nullable=True),
        sa.PrimaryKeyConstraint("run_id", name="onceward_delegates_pk"),
    )
    op.create_index("onceward_delegates_session_id_ix", "onceward_delegates", ["session_id"])
    op.create_table(
        "onceward_delegate_packages",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="onceward_delegate_packages_pk"),
    )
    op.create_table(
        "onceward_delegate_verdicts",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", name="onceward_delegate_verdicts_pk"),
    )
