"""What each run cost, and the tool definitions that models were offered."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "onceward_tool_sets",
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("schemas", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name="onceward_tool_sets_pk"),
    )
    for name in ("cached_tokens", "reasoning_tokens", "cost_nanos", "usage_checksum"):
        op.add_column("onceward_runs", sa.Column(name, sa.BigInteger(), nullable=True))
