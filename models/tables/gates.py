"""The tables of gates. Only the queue belongs to runs: erasing one opens no gate."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import ID, INSTANT, Table, column, partial_index, table_of


class GateRow(Table, table=True):
    """One gate, for one key. Its lock guards its rows in the other three tables."""

    __tablename__ = "onceward_gates"
    __table_args__ = (
        partial_index("onceward_gates_due", "check_at", where="check_at IS NOT NULL"),
        partial_index("onceward_gates_paced", "paced_until", where="paced_until IS NOT NULL"),
    )

    id: str = column(primary_key=True)
    name: str = column()
    kind: str = column()
    capacity: int | None = column(sa.BigInteger, null=True)
    """The limit, as the latest run to come had it."""
    seconds: float | None = column(sa.Double, null=True)
    """How long a pass counts, at a rate."""
    used: int = column(sa.BigInteger)
    """The weight of its passes."""
    check_at: datetime | None = column(INSTANT, null=True)
    """When time alone may let the next in its queue through."""

    opens_at: datetime | None = column(INSTANT, null=True)
    """This and the rest are for a provider's pace: see `core.engine.pacing`."""
    paced_until: datetime | None = column(INSTANT, null=True)
    ceiling: int | None = column(sa.Integer, null=True)
    plateau: float | None = column(sa.Double, null=True)


class PassRow(Table, table=True):
    """An attempt that went through a gate, and counts against it until `until`."""

    __tablename__ = "onceward_gate_passes"
    __table_args__ = (sa.Index(None, "gate_id", "until"),)

    holder: str = column(ID, primary_key=True)
    """Derived from the run and the effect."""
    attempt: int = column(sa.Integer, primary_key=True)
    """Negative for the tokens that its reply used beyond the estimate."""
    gate_id: str = column(primary_key=True)
    is_place: bool = column(sa.Boolean)
    """Whether it is given back when the attempt is settled."""
    weight: int = column(sa.BigInteger)
    until: datetime = column(INSTANT)


class WaiterRow(Table, table=True):
    """An effect in a gate's queue. Once called, it has room kept for it until `turn_until`."""

    __tablename__ = "onceward_gate_queue"
    __table_args__ = (
        sa.ForeignKeyConstraint(["run_id"], ["onceward_runs.id"], ondelete="CASCADE"),
        partial_index(
            "onceward_gate_queue_order", "gate_id", "round", "since", where="turn_until IS NULL"
        ),
        partial_index(
            "onceward_gate_queue_called", "gate_id", "turn_until", where="turn_until IS NOT NULL"
        ),
        sa.Index(None, "gate_id", "party", "round"),
    )

    run_id: str = column(ID, primary_key=True)
    effect: str = column(primary_key=True)
    gate_id: str = column(primary_key=True)
    key: str | None = column(null=True)
    wait_id: str = column()
    weight: int = column(sa.BigInteger)
    party: str = column()
    """The run's priority and owner. Parties take turns."""
    round: int = column(sa.BigInteger)
    since: datetime = column(INSTANT)
    turn_until: datetime | None = column(INSTANT, null=True)


class SpendRow(Table, table=True):
    """What was spent under one budget and key in one period."""

    __tablename__ = "onceward_spend"
    __table_args__ = (
        sa.Index(None, "gate_id", "ends_at"),
        sa.Index(None, "budget", "key", "ends_at"),
        sa.Index(None, "ends_at"),
    )

    id: str = column(ID, primary_key=True)
    gate_id: str = column()
    budget: str = column()
    key: str | None = column(null=True)
    starts_at: datetime = column(INSTANT)
    ends_at: datetime = column(INSTANT)
    requests: int = column(sa.BigInteger)
    unpriced_requests: int = column(sa.BigInteger)
    tokens: int = column(sa.BigInteger)
    cost_nanos: int = column(sa.BigInteger)
    unit: str = column()
    capacity: int | None = column(sa.BigInteger, null=True)
    """The limit, in `unit`, as of the latest reply."""


GATES = table_of(GateRow)
PASSES = table_of(PassRow)
QUEUE = table_of(WaiterRow)
SPEND = table_of(SpendRow)
