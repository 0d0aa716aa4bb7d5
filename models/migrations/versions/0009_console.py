"""The tools that each worker's agents have, and runs with a rare ending by when they began."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("onceward_workers", sa.Column("tools", sa.Text, nullable=True))
    cut_short = sa.text("status IN ('failed', 'cancelled')")
    op.create_index(
        "onceward_runs_cut_short",
        "onceward_runs",
        ["status", "created_at"],
        postgresql_where=cut_short,
        sqlite_where=cut_short,
    )
