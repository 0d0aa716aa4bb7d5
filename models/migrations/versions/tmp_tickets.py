"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "tickets"
down_revision = "0001"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_tickets",
        sa.Column("id", ID, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("links", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="onceward_tickets_pk"),
        sa.UniqueConstraint("session_id", "number", name="onceward_tickets_session_id_number_uq"),
    )
    op.create_table(
        "onceward_ticket_changes",
        sa.Column("ticket_id", ID, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("ticket_id", "revision", name="onceward_ticket_changes_pk"),
    )
    op.create_index(
        "onceward_ticket_changes_session_id_ix", "onceward_ticket_changes", ["session_id"]
    )
