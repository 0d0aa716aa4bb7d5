"""Finding a call by its effect key, to complete its job, and runs by when they failed."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0008"
down_revision = "0007"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")


def upgrade() -> None:
    op.add_column("onceward_admissions", sa.Column("effect_key", ID, nullable=True))
    keyed = sa.text("effect_key IS NOT NULL")
    op.create_index(
        "onceward_admissions_keys",
        "onceward_admissions",
        ["effect_key"],
        postgresql_where=keyed,
        sqlite_where=keyed,
    )
    failed = sa.text("status = 'failed'")
    op.create_index(
        "onceward_runs_failed",
        "onceward_runs",
        ["ended_at", "id"],
        postgresql_where=failed,
        sqlite_where=failed,
    )
