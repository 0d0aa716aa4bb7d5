"""The first schema."""

import sqlalchemy as sa
from alembic import op
from sqlalchemy.dialects import postgresql

revision = "0001"
down_revision = None

ID = sa.String(36).with_variant(postgresql.UUID(), "postgresql")
INSTANT = sa.DateTime(timezone=True).with_variant(sa.Float(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "onceward_areas",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("location", sa.Text(), nullable=False),
        sa.Column("owner_hash", ID, nullable=False),
        sa.Column("writers", sa.Integer(), nullable=False),
        sa.Column("quiet_at", INSTANT, nullable=False),
        sa.Column("discarded", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "location", name="onceward_areas_pk"),
    )
    op.create_index(
        "onceward_areas_discarded",
        "onceward_areas",
        ["owner_hash"],
        postgresql_where=sa.text("discarded"),
        sqlite_where=sa.text("discarded"),
    )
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
    op.create_table(
        "onceward_plans",
        sa.Column("id", ID, nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("planner", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("snapshot", sa.Text(), nullable=False),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("pending_since", INSTANT, nullable=True),
        sa.PrimaryKeyConstraint("id", name="onceward_plans_pk"),
    )
    op.create_index("onceward_plans_owner_ix", "onceward_plans", ["owner"])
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
        sa.Column("at", INSTANT, nullable=False),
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
    op.create_table(
        "onceward_commands",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("digest", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("session_id", ID, nullable=True),
        sa.Column("run_id", ID, nullable=True),
        sa.Column("receipt", sa.Text(), nullable=True),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="onceward_commands_pk"),
    )
    op.create_index(
        "onceward_commands_loose",
        "onceward_commands",
        ["owner"],
        postgresql_where=sa.text("owner IS NOT NULL AND (session_id IS NULL OR run_id IS NULL)"),
        sqlite_where=sa.text("owner IS NOT NULL AND (session_id IS NULL OR run_id IS NULL)"),
    )
    op.create_index(
        "onceward_commands_session_id_run_id_ix", "onceward_commands", ["session_id", "run_id"]
    )
    op.create_table(
        "onceward_sessions",
        sa.Column("id", ID, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("accepted", sa.Integer(), nullable=False),
        sa.Column("head", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="onceward_sessions_pk"),
    )
    op.create_table(
        "onceward_runs",
        sa.Column("id", ID, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("session", sa.Text(), nullable=False),
        sa.Column("session_id", ID, nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("agent", sa.Text(), nullable=False),
        sa.Column("parent_id", ID, nullable=True),
        sa.Column("spec", sa.Text(), nullable=False),
        sa.Column("config", sa.Text(), nullable=True),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("claim", sa.Text(), nullable=True),
        sa.Column("worker", sa.Text(), nullable=True),
        sa.Column("takeovers", sa.Integer(), nullable=False),
        sa.Column("lease_until", INSTANT, nullable=True),
        sa.Column("wake_at", INSTANT, nullable=True),
        sa.Column("parked", sa.Boolean(), nullable=False),
        sa.Column("lacking", sa.Text(), nullable=True),
        sa.Column("requests", sa.Integer(), nullable=False),
        sa.Column("lost_requests", sa.Integer(), nullable=False),
        sa.Column("tool_calls", sa.Integer(), nullable=False),
        sa.Column("input_tokens", sa.BigInteger(), nullable=True),
        sa.Column("output_tokens", sa.BigInteger(), nullable=True),
        sa.Column("active_seconds", sa.Double(), nullable=False),
        sa.Column("spilled_bytes", sa.BigInteger(), nullable=False),
        sa.Column("message_bytes", sa.BigInteger(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("stop_requested_at", INSTANT, nullable=True),
        sa.Column("ended_at", INSTANT, nullable=True),
        sa.CheckConstraint(
            "(ended_at IS NOT NULL) = (status IN ('completed', 'failed', 'cancelled'))",
            name="onceward_runs_ended_ck",
        ),
        sa.PrimaryKeyConstraint("id", name="onceward_runs_pk"),
        sa.UniqueConstraint("session_id", "position", name="onceward_runs_session_id_position_uq"),
    )
    op.create_index(
        "onceward_runs_children",
        "onceward_runs",
        ["parent_id"],
        postgresql_where=sa.text("parent_id IS NOT NULL"),
        sqlite_where=sa.text("parent_id IS NOT NULL"),
    )
    op.create_index("onceward_runs_created_at_ix", "onceward_runs", ["created_at"])
    op.create_index(
        "onceward_runs_due",
        "onceward_runs",
        ["agent", "status", "wake_at"],
        postgresql_where=sa.text("wake_at IS NOT NULL"),
        sqlite_where=sa.text("wake_at IS NOT NULL"),
    )
    op.create_index(
        "onceward_runs_held",
        "onceward_runs",
        ["created_at", "id"],
        postgresql_where=sa.text("status = 'reconciling'"),
        sqlite_where=sa.text("status = 'reconciling'"),
    )
    op.create_index(
        "onceward_runs_leased",
        "onceward_runs",
        ["lease_until"],
        postgresql_where=sa.text("lease_until IS NOT NULL"),
        sqlite_where=sa.text("lease_until IS NOT NULL"),
    )
    op.create_index(
        "onceward_runs_open",
        "onceward_runs",
        ["status", "owner", "parked"],
        postgresql_where=sa.text("ended_at IS NULL"),
        sqlite_where=sa.text("ended_at IS NULL"),
    )
    op.create_index("onceward_runs_owner_created_at_ix", "onceward_runs", ["owner", "created_at"])
    op.create_index(
        "onceward_runs_parked",
        "onceward_runs",
        ["owner", "created_at"],
        postgresql_where=sa.text("parked"),
        sqlite_where=sa.text("parked"),
    )
    op.create_index(
        "onceward_runs_parked_children",
        "onceward_runs",
        ["owner", "created_at"],
        postgresql_where=sa.text("parked AND parent_id IS NOT NULL"),
        sqlite_where=sa.text("parked AND parent_id IS NOT NULL"),
    )
    op.create_table(
        "onceward_events",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("seq", sa.Integer(), nullable=False),
        sa.Column("type", sa.Text(), nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("run_id", "seq", name="onceward_events_pk"),
    )
    op.create_table(
        "onceward_admissions",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("effect", sa.Text(), nullable=False),
        sa.Column("attempt", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("recovery", sa.Text(), nullable=False),
        sa.Column("epoch", sa.Integer(), nullable=False),
        sa.Column("worker", sa.Text(), nullable=False),
        sa.Column("dispatch_by", INSTANT, nullable=False),
        sa.Column("quiet_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "effect", "attempt", name="onceward_admissions_pk"),
    )
    op.create_table(
        "onceward_waits",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.Column("answer", sa.Text(), nullable=True),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("due_at", INSTANT, nullable=True),
        sa.PrimaryKeyConstraint("run_id", "id", name="onceward_waits_pk"),
    )
    op.create_index(
        "onceward_waits_due",
        "onceward_waits",
        ["due_at"],
        postgresql_where=sa.text("due_at IS NOT NULL"),
        sqlite_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_index(
        "onceward_waits_unanswered",
        "onceward_waits",
        ["kind", "created_at", "run_id", "id"],
        postgresql_where=sa.text("answer IS NULL"),
        sqlite_where=sa.text("answer IS NULL"),
    )
    op.create_table(
        "onceward_chores",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("chore", sa.Text(), nullable=False),
        sa.Column("ref", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.Column("wake_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "chore", "ref", name="onceward_chores_pk"),
    )
    op.create_index("onceward_chores_wake_at_ix", "onceward_chores", ["wake_at"])
    op.create_table(
        "onceward_artifacts",
        sa.Column("id", ID, nullable=False),
        sa.Column("run_id", ID, nullable=False),
        sa.Column("size", sa.BigInteger(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("media_type", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=True),
        sa.Column("tool", sa.Text(), nullable=True),
        sa.Column("call_id", sa.Text(), nullable=True),
        sa.Column("step", sa.Integer(), nullable=True),
        sa.Column("index", sa.Integer(), nullable=True),
        sa.Column("chunk_hashes", sa.LargeBinary(), nullable=False),
        sa.Column("location", sa.Text(), nullable=True),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("id", name="onceward_artifacts_pk"),
    )
    op.create_index("onceward_artifacts_run_id_ix", "onceward_artifacts", ["run_id"])
    op.create_table(
        "onceward_chunks",
        sa.Column("artifact_id", ID, nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("artifact_id", "number", name="onceward_chunks_pk"),
    )
    op.create_table(
        "onceward_early_stops",
        sa.Column("run_id", ID, nullable=False),
        sa.Column("owner", sa.Text(), nullable=False),
        sa.Column("data", sa.Text(), nullable=False),
        sa.Column("created_at", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("run_id", "owner", name="onceward_early_stops_pk"),
    )
    op.create_index("onceward_early_stops_created_at_ix", "onceward_early_stops", ["created_at"])
    op.create_table(
        "onceward_refusals",
        sa.Column("id", ID, nullable=False),
        sa.Column("at", INSTANT, nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("owner", sa.Text(), nullable=True),
        sa.Column("key", sa.Text(), nullable=True),
        sa.Column("run_id", sa.Text(), nullable=True),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="onceward_refusals_pk"),
    )
    op.create_index("onceward_refusals_at_ix", "onceward_refusals", ["at"])
    op.create_index("onceward_refusals_owner_ix", "onceward_refusals", ["owner"])
    op.create_table(
        "onceward_workers",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("agents", sa.Text(), nullable=False),
        sa.Column("slots", sa.Integer(), nullable=False),
        sa.Column("busy", sa.Integer(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("started_at", INSTANT, nullable=False),
        sa.Column("alive_until", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("name", name="onceward_workers_pk"),
    )
    op.create_table(
        "onceward_cooldowns",
        sa.Column("model", sa.Text(), nullable=False),
        sa.Column("until", INSTANT, nullable=False),
        sa.PrimaryKeyConstraint("model", name="onceward_cooldowns_pk"),
    )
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
    op.create_index("onceward_tickets_owner_ix", "onceward_tickets", ["owner"])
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
