"""The tables that every kind of run shares. Columns that hold JSON are text; see `core.codec`."""

from datetime import datetime

import sqlalchemy as sa

from onceward.models.db.columns import ID, INSTANT, Table, column, partial_index, table_of

LOOSE_COMMAND = "owner IS NOT NULL AND (session_id IS NULL OR run_id IS NULL)"
"""A command that is no tombstone, and that no run's removal would find."""
IN_LINE = "wake_at IS NOT NULL AND lease_until IS NULL AND status <> 'reconciling'"
"""A run that waits for a slot."""
CUT_SHORT = "status IN ('failed', 'cancelled')"


class CommandRow(Table, table=True):
    """An idempotency key and its receipt. With `receipt` erased, it is a tombstone."""

    __tablename__ = "onceward_commands"
    __table_args__ = (
        sa.Index(None, "session_id", "run_id"),
        partial_index("onceward_commands_loose", "owner", where=LOOSE_COMMAND),
    )

    id: str = column(primary_key=True)
    digest: str = column()
    action: str = column()
    owner: str | None = column(null=True)
    key: str | None = column(null=True)
    session_id: str | None = column(ID, null=True)
    run_id: str | None = column(ID, null=True)
    receipt: str | None = column(null=True)
    created_at: datetime = column(INSTANT)


class SessionRow(Table, table=True):
    """Runs take positions 1 to `accepted`. The one at `head` executes; past `accepted`, none."""

    __tablename__ = "onceward_sessions"

    id: str = column(ID, primary_key=True)
    owner: str = column()
    name: str = column()
    accepted: int = column(sa.Integer)
    head: int = column(sa.Integer)


class RunRow(Table, table=True):
    """A boundary in mid-run changes no indexed column, so PostgreSQL rewrites no index for it."""

    __tablename__ = "onceward_runs"
    __table_args__ = (
        sa.UniqueConstraint("session_id", "position"),
        sa.Index(None, "owner", "created_at"),
        sa.Index(None, "created_at"),
        partial_index(
            "onceward_runs_due", "agent", "status", "wake_at", where="wake_at IS NOT NULL"
        ),
        partial_index("onceward_runs_leased", "lease_until", where="lease_until IS NOT NULL"),
        partial_index("onceward_runs_children", "parent_id", where="parent_id IS NOT NULL"),
        partial_index("onceward_runs_open", "status", "owner", "parked", where="ended_at IS NULL"),
        partial_index("onceward_runs_parked", "owner", "created_at", where="parked"),
        partial_index(
            "onceward_runs_parked_children",
            "owner",
            "created_at",
            where="parked AND parent_id IS NOT NULL",
        ),
        partial_index(
            "onceward_runs_parked_priority", "owner", "priority", "created_at", where="parked"
        ),
        partial_index(
            "onceward_runs_line", "agent", "priority", "owner", "created_at", where=IN_LINE
        ),
        partial_index("onceward_runs_held", "created_at", "id", where="status = 'reconciling'"),
        partial_index("onceward_runs_failed", "ended_at", "id", where="status = 'failed'"),
        partial_index("onceward_runs_cut_short", "status", "created_at", where=CUT_SHORT),
        sa.CheckConstraint(
            "(ended_at IS NOT NULL) = (status IN ('completed', 'failed', 'cancelled'))", "ended"
        ),
    )

    id: str = column(ID, primary_key=True)
    owner: str = column()
    session: str = column()
    session_id: str = column(ID)
    position: int = column(sa.Integer)
    kind: str = column()
    agent: str = column()
    parent_id: str | None = column(ID, null=True)
    spec: str = column()
    config: str | None = column(null=True)

    status: str = column()
    version: int = column(sa.Integer)
    """Every write to the run's journal or admissions raises it."""
    seq: int = column(sa.Integer)
    epoch: int = column(sa.Integer)
    claim: str | None = column(null=True)
    worker: str | None = column(null=True)
    takeovers: int = column(sa.Integer)
    lease_until: datetime | None = column(INSTANT, null=True)
    wake_at: datetime | None = column(INSTANT, null=True)
    """When the sweeper next publishes the run. A queued run without one waits its turn."""
    parked: bool = column(sa.Boolean)
    """Held back by the limit on its owner's concurrent runs."""
    priority: int = column(sa.SmallInteger, default="0")
    """The rank of the priority in `spec`."""
    dealt_until: datetime | None = column(INSTANT, null=True)
    """Until then no worker is dealt the run from its line. It keeps nobody from claiming it."""
    lacking: str | None = column(null=True)
    """The tools that the last worker to look at the run did not have."""

    requests: int = column(sa.Integer)
    lost_requests: int = column(sa.Integer)
    tool_calls: int = column(sa.Integer)
    input_tokens: int | None = column(sa.BigInteger, null=True)
    output_tokens: int | None = column(sa.BigInteger, null=True)
    cached_tokens: int | None = column(sa.BigInteger, null=True)
    reasoning_tokens: int | None = column(sa.BigInteger, null=True)
    cost_nanos: int | None = column(sa.BigInteger, null=True)
    """In billionths of a dollar, so that sums are exact."""
    usage_checksum: int | None = column(sa.BigInteger, null=True)
    """The requests plus the tokens, as of the last write of the three columns above."""
    active_seconds: float = column(sa.Double)
    spilled_bytes: int = column(sa.BigInteger)
    message_bytes: int = column(sa.BigInteger)
    """What the run would add to a prompt, so that history is chosen without reading it."""

    created_at: datetime = column(INSTANT)
    stop_requested_at: datetime | None = column(INSTANT, null=True)
    ended_at: datetime | None = column(INSTANT, null=True)


class EventRow(Table, table=True):
    __tablename__ = "onceward_events"

    run_id: str = column(ID, primary_key=True)
    seq: int = column(sa.Integer, primary_key=True)
    type: str = column()
    at: datetime = column(INSTANT)
    data: str = column()


class AdmissionRow(Table, table=True):
    """One worker's leave to make one attempt. The journal says what became of it."""

    __tablename__ = "onceward_admissions"
    __table_args__ = (
        partial_index("onceward_admissions_keys", "effect_key", where="effect_key IS NOT NULL"),
    )

    run_id: str = column(ID, primary_key=True)
    effect: str = column(primary_key=True)
    attempt: int = column(sa.Integer, primary_key=True)
    name: str = column()
    recovery: str = column()
    epoch: int = column(sa.Integer)
    worker: str = column()
    dispatch_by: datetime = column(INSTANT)
    quiet_at: datetime = column(INSTANT)
    effect_key: str | None = column(ID, null=True)
    """A tool call's, by which its job is completed."""


class WaitRow(Table, table=True):
    """A wait that its run has yet to see end. It is due at `due_at`, which an answer sets."""

    __tablename__ = "onceward_waits"
    __table_args__ = (
        partial_index("onceward_waits_due", "due_at", where="due_at IS NOT NULL"),
        partial_index(
            "onceward_waits_unanswered",
            "kind",
            "created_at",
            "run_id",
            "id",
            where="answer IS NULL",
        ),
    )

    run_id: str = column(ID, primary_key=True)
    id: str = column(primary_key=True)
    kind: str = column()
    data: str = column()
    answer: str | None = column(null=True)
    created_at: datetime = column(INSTANT)
    due_at: datetime | None = column(INSTANT, null=True)


class ChoreRow(Table, table=True):
    """A stop, spill or notification that is owed. The sweeper publishes it until it is done."""

    __tablename__ = "onceward_chores"
    __table_args__ = (sa.Index(None, "wake_at"),)

    run_id: str = column(ID, primary_key=True)
    chore: str = column(primary_key=True)
    ref: str = column(primary_key=True)
    created_at: datetime = column(INSTANT)
    wake_at: datetime = column(INSTANT)
    tries: int | None = column(sa.Integer, null=True)


class ArtifactRow(Table, table=True):
    """While `location` is NULL the bytes are in `onceward_chunks`."""

    __tablename__ = "onceward_artifacts"
    __table_args__ = (sa.Index(None, "run_id"),)

    id: str = column(ID, primary_key=True)
    run_id: str = column(ID)
    size: int = column(sa.BigInteger)
    sha256: str = column()
    media_type: str = column()
    name: str | None = column(null=True)
    tool: str | None = column(null=True)
    call_id: str | None = column(null=True)
    """JSON, since a model chooses it."""
    step: int | None = column(sa.Integer, null=True)
    index: int | None = column(sa.Integer, null=True)
    chunk_hashes: bytes = column(sa.LargeBinary)
    location: str | None = column(null=True)
    created_at: datetime = column(INSTANT)


class ChunkRow(Table, table=True):
    __tablename__ = "onceward_chunks"

    artifact_id: str = column(ID, primary_key=True)
    number: int = column(sa.Integer, primary_key=True)
    data: bytes = column(sa.LargeBinary)


class EarlyStopRow(Table, table=True):
    """A Stop that came through the broker ahead of its turn."""

    __tablename__ = "onceward_early_stops"
    __table_args__ = (sa.Index(None, "created_at"),)

    run_id: str = column(ID, primary_key=True)
    owner: str = column(primary_key=True)
    data: str = column()
    created_at: datetime = column(INSTANT)


class RefusalRow(Table, table=True):
    __tablename__ = "onceward_refusals"
    __table_args__ = (sa.Index(None, "at"), sa.Index(None, "owner"))

    id: str = column(ID, primary_key=True)
    at: datetime = column(INSTANT)
    action: str = column()
    owner: str | None = column(null=True)
    key: str | None = column(null=True)
    run_id: str | None = column(null=True)
    code: str = column()
    message: str = column()


class WorkerRow(Table, table=True):
    """A worker process. It counts as live until `alive_until`."""

    __tablename__ = "onceward_workers"

    name: str = column(primary_key=True)
    agents: str = column()
    tools: str | None = column(null=True)
    """JSON: what each agent that can carry out a plan may be granted."""
    slots: int = column(sa.Integer)
    busy: int = column(sa.Integer)
    state: str = column()
    stuck: str | None = column(null=True)
    """JSON: how many calls of each tool or hook live on past their deadlines."""
    broker_id: str | None = column(null=True)
    """The Redis server on which it is subscribed to its own channel, if it is."""
    started_at: datetime = column(INSTANT)
    alive_until: datetime = column(INSTANT)


class CooldownRow(Table, table=True):
    """No worker asks this model before `until`. `model` is its `cooldown_key`."""

    __tablename__ = "onceward_cooldowns"

    model: str = column(primary_key=True)
    until: datetime = column(INSTANT)


class ToolSetRow(Table, table=True):
    """One list of tool definitions that models were offered."""

    __tablename__ = "onceward_tool_sets"

    digest: str = column(primary_key=True)
    schemas: str = column()


class RunToolSetRow(Table, table=True):
    """One that a function gave. The database deletes it with its run."""

    __tablename__ = "onceward_run_tool_sets"
    __table_args__ = (
        sa.ForeignKeyConstraint(["run_id"], ["onceward_runs.id"], ondelete="CASCADE"),
    )

    run_id: str = column(ID, primary_key=True)
    digest: str = column(primary_key=True)
    schemas: str = column()


COMMANDS = table_of(CommandRow)
SESSIONS = table_of(SessionRow)
RUNS = table_of(RunRow)
EVENTS = table_of(EventRow)
ADMISSIONS = table_of(AdmissionRow)
WAITS = table_of(WaitRow)
CHORES = table_of(ChoreRow)
ARTIFACTS = table_of(ArtifactRow)
CHUNKS = table_of(ChunkRow)
EARLY_STOPS = table_of(EarlyStopRow)
REFUSALS = table_of(RefusalRow)
WORKERS = table_of(WorkerRow)
COOLDOWNS = table_of(CooldownRow)
TOOL_SETS = table_of(ToolSetRow)
RUN_TOOL_SETS = table_of(RunToolSetRow)
