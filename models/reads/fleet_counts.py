"""Counting what is unfinished across the fleet. No query here reads a finished run by scanning."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from onceward.core.api.gates import Backlog
from onceward.core.engine import events as ev
from onceward.core.engine.priorities import RANKS
from onceward.models.db.columns import INSTANT, now
from onceward.models.db.tx import Tx
from onceward.models.engine import waits
from onceward.models.engine.timers import TIMERS
from onceward.models.tables.engine import CHORES, EVENTS, REFUSALS, RUNS, WAITS

REFUSALS_SECONDS = 900


@dataclass(frozen=True, slots=True)
class Pile:
    """So many things, of which the oldest has been there for `age` seconds."""

    count: int
    age: float


@dataclass(frozen=True, slots=True, kw_only=True)
class FleetCounts:
    backlog: dict[str, Pile]
    """By agent: runs that a free worker would take now."""
    holds: dict[str, Pile]
    """By agent."""
    waits: dict[str, Pile]
    """By kind."""
    chores: dict[str, Pile]
    """By kind."""
    open_runs: dict[tuple[str, str], int]
    """By agent and status."""
    lacking: dict[str, int]
    """By agent: runs that a worker left for want of their tools."""
    parked: dict[str, int]
    """By agent: runs that wait for their owner to get below the limit on concurrent runs."""
    refusals: dict[str, int]
    """By code, in the last `REFUSALS_SECONDS`."""


def _piles(
    rows: sa.Select[str, Any] | sa.CompoundSelect[Any, Any],
) -> sa.Select[Any, Any, Any, Any]:
    name, since = rows.subquery().c
    oldest = sa.type_coerce(sa.func.min(since), INSTANT)
    return sa.select(name, sa.func.count(), oldest, now()).group_by(name)


def _could_start(by: sa.ColumnElement[Any]) -> sa.CompoundSelect[Any, Any]:
    """Each run once, with the moment from which it has needed nothing but a worker."""
    run, before = RUNS.c, RUNS.alias("before")
    last_event = sa.select(EVENTS.c.at).where(EVENTS.c.run_id == run.id, EVENTS.c.seq == run.seq)
    timer = sa.select(TIMERS.c.due_at).where(TIMERS.c.run_id == run.id).correlate(RUNS)
    accepted = sa.func.coalesce(timer.scalar_subquery(), run.created_at)
    its_turn = sa.select(before.c.ended_at).where(
        before.c.session_id == run.session_id,
        before.c.position == run.position - 1,
        before.c.ended_at > accepted,
    )
    queued_since = sa.case(
        (run.epoch > 0, last_event.scalar_subquery()),
        (run.position > 1, sa.func.coalesce(its_turn.scalar_subquery(), accepted)),
        else_=accepted,
    )
    due = sa.select(sa.func.min(WAITS.c.due_at)).where(WAITS.c.run_id == run.id, waits.DUE)
    paused_since = sa.func.coalesce(
        due.scalar_subquery(), sa.case((run.wake_at <= now(), run.wake_at))
    )
    free = _OPEN & run.lease_until.is_(None)
    return sa.union_all(
        sa.select(by, queued_since.label("since")).where(
            free, run.status == "queued", run.wake_at.is_not(None)
        ),
        sa.select(by, paused_since).where(
            free, run.status.in_(["waiting", "reconciling"]), paused_since.is_not(None)
        ),
        sa.select(by, run.lease_until).where(_OPEN, run.lease_until <= now()),
    )


def _held() -> sa.Select[str, Any]:
    """A held run admits nothing, so its hold began after its last admission."""
    other = EVENTS.alias("other")
    admitted = sa.select(sa.func.max(other.c.seq)).where(
        other.c.run_id == RUNS.c.id,
        other.c.type.in_([ev.ToolAdmitted.type, ev.ModelRequested.type]),
    )
    since = sa.select(sa.func.min(EVENTS.c.at)).where(
        EVENTS.c.run_id == RUNS.c.id,
        EVENTS.c.type == ev.RunHeld.type,
        EVENTS.c.seq > admitted.correlate(RUNS).scalar_subquery(),
    )
    return sa.select(RUNS.c.agent, since.scalar_subquery().label("since")).where(
        _OPEN, RUNS.c.status == "reconciling"
    )


_OPEN = RUNS.c.ended_at.is_(None)
_BACKLOG = _piles(_could_start(RUNS.c.agent))
_BY_PRIORITY = _piles(_could_start(RUNS.c.priority))
_HOLDS = _piles(_held())
_WAITS = _piles(sa.select(WAITS.c.kind, WAITS.c.created_at).where(waits.OPEN))
# One that is dated in the future is a deadline, and not yet owed.
_CHORES = _piles(sa.select(CHORES.c.chore, CHORES.c.created_at).where(CHORES.c.created_at <= now()))
_RUNS = (
    sa.select(RUNS.c.agent, RUNS.c.status, sa.func.count(), sa.func.count(RUNS.c.lacking))
    .add_columns(sa.func.count(sa.case((RUNS.c.parked, 1))))
    .where(_OPEN, RUNS.c.status.in_(["queued", "running", "waiting", "reconciling"]))
    .group_by(RUNS.c.agent, RUNS.c.status)
)
_REFUSALS = (
    sa.select(REFUSALS.c.code, sa.func.count().label("total"))
    .where(REFUSALS.c.at > now(-REFUSALS_SECONDS), REFUSALS.c.at <= now())
    .group_by(REFUSALS.c.code)
)


def take(tx: Tx) -> FleetCounts:
    open_runs, lacking, parked = {}, Counter[str](), Counter[str]()
    for agent, status, count, left, held_back in tx.execute(_RUNS):
        open_runs[agent, status] = count
        lacking[agent] += left
        parked[agent] += held_back
    return FleetCounts(
        backlog=_by_name(tx.execute(_BACKLOG)),
        holds=_by_name(tx.execute(_HOLDS)),
        waits=_by_name(tx.execute(_WAITS)),
        chores=_by_name(tx.execute(_CHORES)),
        open_runs=open_runs,
        lacking=+lacking,
        parked=+parked,
        refusals={row.code: row.total for row in tx.execute(_REFUSALS)},
    )


def backlog_by_priority(tx: Tx) -> list[Backlog]:
    found = {
        rank: (count, _age(oldest, at)) for rank, count, oldest, at in tx.execute(_BY_PRIORITY)
    }
    piles = {priority: found.get(rank, (0, 0)) for priority, rank in RANKS.items()}
    return [Backlog(priority=it, runs=count, age=age) for it, (count, age) in piles.items()]


def _by_name(rows: Iterable[Any]) -> dict[str, Pile]:
    return {name: Pile(count, _age(oldest, at)) for name, count, oldest, at in rows}


def _age(since: datetime | None, at: datetime) -> float:
    return max((at - since).total_seconds(), 0) if since else 0


def unsafe_settings(tx: Tx) -> list[str]:
    """PostgreSQL's settings that are off although a commit must survive a power cut."""
    if not tx.postgresql:
        return []
    return [
        name
        for name in ("fsync", "synchronous_commit")
        if tx.execute(sa.select(sa.func.current_setting(name))).scalar() == "off"
    ]


def read_only(tx: Tx) -> bool:
    """True of a standby too."""
    setting = sa.select(sa.func.current_setting("transaction_read_only"))
    return tx.postgresql and tx.execute(setting).scalar() == "on"


def narrow_encoding(tx: Tx) -> str | None:
    """PostgreSQL's encoding, if it cannot hold all of Unicode. SQL_ASCII keeps any bytes."""
    if not tx.postgresql:
        return None
    name: str = tx.execute(sa.select(sa.func.current_setting("server_encoding"))).scalar_one()
    return None if name in ("UTF8", "SQL_ASCII") else name


def failed_lately(tx: Tx, seconds: float, most: int) -> int:
    """Counting stops at `most`."""
    failed = RUNS.c.status == sa.literal("failed", literal_execute=True)
    found = sa.select(RUNS.c.id).where(failed, RUNS.c.ended_at > now(-seconds)).limit(most)
    return int(tx.execute(sa.select(sa.func.count()).select_from(found.subquery())).scalar_one())
