"""Finding what is old, and what still needs it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.limits import EARLY_STOP_SECONDS
from onceward.core.plans.views import Plan
from onceward.core.tickets.views import CLOSED
from onceward.models import workflows
from onceward.models.cleanup import removal
from onceward.models.cleanup.removal import BATCH, LOOSE, in_batches
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.delegates import LAUNCHES
from onceward.models.tables.engine import (
    CHORES,
    COMMANDS,
    COOLDOWNS,
    EARLY_STOPS,
    REFUSALS,
    RUNS,
    SESSIONS,
)
from onceward.models.tables.plans import PLAN_REVISIONS, PLANS
from onceward.models.tables.tickets import TICKETS
from onceward.models.tables.workflows import KEPT_EVENTS

_OTHER = RUNS.alias("other")
_STAMP = sa.type_coerce(RUNS.c.created_at, sa.types.NullType())
"""The time as the database holds it. On SQLite a datetime would round it, and skip rows."""


@dataclass(frozen=True, slots=True)
class Candidate:
    id: str
    owner: str
    session_id: str
    position: int
    kind: str
    status: str
    parent_id: str | None
    stamp: object
    launcher: str | None
    """The session that launched it, if it is a delegate or an assignment."""
    expired: bool
    """It ended before the cutoff, and `on_event` is owed nothing about it."""


def cutoff(tx: Tx, age: timedelta) -> datetime:
    at: datetime = tx.execute(sa.select(now(-age.total_seconds()))).scalar_one()
    return at


def count_runs(tx: Tx, before: datetime) -> int:
    return _count(tx, RUNS.c.created_at < before)


def session_starts(tx: Tx, before: datetime, after: Candidate | None) -> list[Candidate]:
    """The next page of old runs that are the oldest of their session and no other run's child."""
    earlier = sa.exists().where(
        _OTHER.c.session_id == RUNS.c.session_id, _OTHER.c.position == RUNS.c.position - 1
    )
    parent = sa.exists().where(_OTHER.c.id == RUNS.c.parent_id)
    first = ~earlier | (RUNS.c.position < 0)  # One that is outside the order stands alone.
    query = _candidates(before).where(RUNS.c.created_at < before, first, ~parent)
    if after:
        at = sa.literal(after.stamp, _STAMP.type)
        query = query.where(at <= _STAMP, (at < _STAMP) | (RUNS.c.id > after.id))
    return _read(tx, query.order_by(RUNS.c.created_at, RUNS.c.id).limit(BATCH // 2))


def lock_sessions(tx: Tx, sessions: Collection[str]) -> None:
    for ids in in_batches(sorted(sessions)):
        query = sa.select(SESSIONS.c.id).where(SESSIONS.c.id.in_(ids))
        tx.execute(query.order_by(SESSIONS.c.id).with_for_update())


def at_positions(tx: Tx, before: datetime, wanted: Mapping[str, range]) -> list[Candidate]:
    """The runs at these positions of each session, in order."""
    windows = (
        (RUNS.c.session_id == session) & RUNS.c.position.between(span[0], span[-1])
        for session, span in wanted.items()
    )
    query = _candidates(before).where(sa.or_(*windows))
    return sorted(_read(tx, query), key=lambda run: run.position)


def children(tx: Tx, before: datetime, parent_ids: Collection[str]) -> list[Candidate]:
    return [
        child
        for ids in in_batches(parent_ids)
        for child in _read(tx, _candidates(before).where(RUNS.c.parent_id.in_(ids)))
    ]


def in_use(tx: Tx, sessions: Collection[str]) -> set[str]:
    """Those with an unfinished run, an open ticket, or a plan that can still go on."""
    found: set[str] = set()
    for ids in in_batches(sessions):
        busy = sa.select(SESSIONS.c.id).where(
            SESSIONS.c.id.in_(ids), SESSIONS.c.head <= SESSIONS.c.accepted
        )
        tracking = sa.select(TICKETS.c.session_id).where(
            TICKETS.c.session_id.in_(ids), TICKETS.c.status.not_in(CLOSED)
        )
        found.update(tx.execute(sa.union(busy, tracking)).scalars())
        plans = sa.select(PLANS.c.session_id, PLANS.c.snapshot).where(PLANS.c.session_id.in_(ids))
        found.update(id for id, text in tx.execute(plans) if _is_open(codec.decode(Plan, text)))
    return found


def sessions_with_records(tx: Tx, after: str | None) -> list[str]:
    """The next page of the sessions that have a plan or tickets."""
    found: set[str] = set()
    for column in (PLANS.c.session_id, TICKETS.c.session_id):
        query = sa.select(column).distinct().order_by(column).limit(BATCH)
        found.update(tx.execute(query.where(column > after) if after else query).scalars())
    return sorted(found)[:BATCH]


def with_runs(tx: Tx, sessions: Collection[str]) -> set[str]:
    used = sa.exists().where(RUNS.c.session_id == SESSIONS.c.id)
    query = sa.select(SESSIONS.c.id).where(SESSIONS.c.id.in_(sessions), used)
    return set(tx.execute(query).scalars())


def changed_since(tx: Tx, session: str, at: datetime) -> bool:
    commanded = sa.exists().where(COMMANDS.c.session_id == session, COMMANDS.c.created_at >= at)
    revised = sa.exists().where(PLAN_REVISIONS.c.session_id == session, PLAN_REVISIONS.c.at >= at)
    return bool(tx.execute(sa.select(commanded | revised)).scalar())


def count_refusals(tx: Tx, before: datetime) -> int:
    return _count(tx, REFUSALS.c.at < before)


def remove_refusals(tx: Tx, before: datetime) -> int:
    """One batch."""
    return removal.delete_some(tx, REFUSALS, REFUSALS.c.at < before)


def remove_lapsed(tx: Tx, before: datetime) -> int:
    """One batch each of early Stops and events, cool-downs, and commands that name no session."""
    stale = min(before, cutoff(tx, timedelta(seconds=EARLY_STOP_SECONDS)))
    loose = sa.select(COMMANDS.c.id).where(
        LOOSE,
        COMMANDS.c.session_id.is_(None),
        COMMANDS.c.created_at < stale,
        ~sa.exists().where(RUNS.c.id == COMMANDS.c.run_id).correlate(COMMANDS),
    )
    ids = list(tx.execute(loose.limit(BATCH)).scalars())
    return (
        removal.erase_commands(tx, COMMANDS.c.id.in_(ids))
        + removal.delete_some(tx, EARLY_STOPS, EARLY_STOPS.c.created_at < stale)
        + removal.delete_some(tx, KEPT_EVENTS, workflows.EARLY, KEPT_EVENTS.c.created_at < stale)
        + removal.delete_some(tx, COOLDOWNS, COOLDOWNS.c.until < before)
    )


def _count(tx: Tx, condition: sa.ColumnElement[bool]) -> int:
    return int(tx.execute(sa.select(sa.func.count()).where(condition)).scalar_one())


def _is_open(plan: Plan) -> bool:
    if plan.execution and plan.execution.status not in ("completed", "cancelled"):
        return True
    return plan.proposal.status == "pending"


def _candidates(before: datetime) -> sa.Select[*tuple[Any, ...]]:
    launcher = sa.select(LAUNCHES.c.session_id).where(LAUNCHES.c.run_id == RUNS.c.id)
    owed = sa.exists().where(CHORES.c.run_id == RUNS.c.id, CHORES.c.chore == "notify")
    c = RUNS.c
    return sa.select(
        *(c.id, c.owner, c.session_id, c.position, c.kind, c.status, c.parent_id, _STAMP),
        launcher.scalar_subquery(),
        c.ended_at.is_not(None) & (c.ended_at < before) & ~owed,
    )


def _read(tx: Tx, query: sa.Executable) -> list[Candidate]:
    return [Candidate(*row) for row in tx.execute(query)]
