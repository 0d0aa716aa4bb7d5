"""Gates: their passes and queues, and what was spent under budgets."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0006"
down_revision = "0005"

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_gates",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("capacity", sa.BigInteger(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("used", sa.BigInteger(), nullable=False),
        sa.Column("check_at", INSTANT, nullable=True),
        sa.Column("opens_at", INSTANT, nullable=True),
        sa.Column("paced_until", INSTANT, nullable=True),
        sa.Column("ceiling", sa.Integer(), nullable=True),
        sa.Column("plateau", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="onceward_gates_pk"),
    )
    _index("onceward_gates", "due", "check_at", where="check_at IS NOT NULL")
    _index("onceward_gates", "paced", "paced_until", where="paced_until IS NOT NULL")

    op.create_table(
        "onceward_gate_passes",
        sa.Column("holder", ID, nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False, autoincrement=False),
        sa.Column("gate_id", sa.Text(), nullable=False),
        sa.Column("is_place", sa.Boolean(), nullable=False),
        sa.Column("weight", sa.BigInteger(), nullable=False),
        sa.Column("until", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("holder", "attempt", "gate_id", name="onceward_gate_passes_pk"),
    )
    _index("onceward_gate_passes", "gate_id_until_ix", "gate_id", "until")

    queue = "onceward_gate_queue"
    op.create_table(
        queue,
        sa.Column("run_id", ID, nullable=False),
        sa.Column("effect", sa.Text(), nullable=False),
        sa.Column("gate_id", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("wait_id", sa.Text(), nullable=False),
        sa.Column("weight", sa.BigInteger(), nullable=False),
        sa.Column("party", sa.Text(), nullable=False),
        sa.Column("round", sa.BigInteger(), nullable=False),
        sa.Column("since", INSTANT, nullable=False),
        sa.Column("turn_until", INSTANT, nullable=True),
        sa.PrimaryKeyConstraint("run_id", "effect", "gate_id", name=f"{queue}_pk"),
        sa.ForeignKeyConstraint(
            ["run_id"], ["onceward_runs.id"], name=f"{queue}_run_id_fk", ondelete="CASCADE"
        ),
    )
    _index(queue, "order", "gate_id", "round", "since", where="turn_until IS NULL")
    _index(queue, "called", "gate_id", "turn_until", where="turn_until IS NOT NULL")
    _index(queue, "gate_id_party_round_ix", "gate_id", "party", "round")
    if op.get_bind().dialect.name == "sqlite":  # It heeds foreign keys only when asked to.
        op.execute(
            f"CREATE TRIGGER {queue}_cascade AFTER DELETE ON onceward_runs "
            "BEGIN DELETE FROM onceward_gate_queue WHERE run_id = OLD.id; END"
        )

    op.create_table(
        "onceward_spend",
        sa.Column("id", ID, nullable=False),
        sa.Column("gate_id", sa.Text(), nullable=False),
        sa.Column("budget", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("starts_at", INSTANT, nullable=False),
        sa.Column("ends_at", INSTANT, nullable=False),
        sa.Column("requests", sa.BigInteger(), nullable=False),
        sa.Column("unpriced_requests", sa.BigInteger(), nullable=False),
        sa.Column("tokens", sa.BigInteger(), nullable=False),
        sa.Column("cost_nanos", sa.BigInteger(), nullable=False),
        sa.Column("unit", sa.Text(), nullable=False),
        sa.Column("capacity", sa.BigInteger(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="onceward_spend_pk"),
    )
    _index("onceward_spend", "gate_id_ends_at_ix", "gate_id", "ends_at")
    _index("onceward_spend", "budget_key_ends_at_ix", "budget", "key", "ends_at")
    _index("onceward_spend", "ends_at_ix", "ends_at")


def _index(table: str, name: str, *columns: str, where: str | None = None) -> None:
    only = None if where is None else sa.text(where)
    op.create_index(f"{table}_{name}", table, columns, postgresql_where=only, sqlite_where=only)
