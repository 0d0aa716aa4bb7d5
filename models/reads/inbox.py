"""Finding what needs a person, across owners. No query here reads a run that has ended."""

from dataclasses import dataclass
from typing import Any, Literal

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.api.staff import Staff
from onceward.core.engine.events import RunHeld
from onceward.core.engine.waits import kinds_taking
from onceward.core.plans.views import Plan
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.engine import waits
from onceward.models.tables.engine import ADMISSIONS, EVENTS, RUNS, WAITS
from onceward.models.tables.plans import PLANS

Need = Literal["hold", "approval", "plan", "question"]
_ADMITTED = ADMISSIONS.c.run_id == RUNS.c.id


def count(tx: Tx, need: Need, most: int) -> int:
    """Counting stops at `most`."""
    found = query_for(need).limit(most).subquery()
    return int(tx.execute(sa.select(sa.func.count()).select_from(found)).scalar_one())


def seen_by(staff: Staff | None, owner: sa.ColumnElement[str]) -> list[sa.ColumnElement[bool]]:
    if staff is None or staff.everyone:
        return []
    listed, prefix = owner.in_(list(staff.owners)), staff.prefix
    # Not LIKE, which ignores case on SQLite.
    return [listed | (sa.func.substr(owner, 1, len(prefix)) == prefix) if prefix else listed]


def held_runs(tx: Tx, skip: int, limit: int, staff: Staff | None = None) -> list[str]:
    query = query_for("hold").where(*seen_by(staff, RUNS.c.owner))
    return list(tx.execute(query.offset(skip).limit(limit)).scalars())


def held_without_keys(tx: Tx, limit: int) -> list[str]:
    keyed = sa.exists().where(_ADMITTED, ADMISSIONS.c.effect_key.is_not(None))
    return list(tx.execute(query_for("hold").where(~keyed).limit(limit)).scalars())


@dataclass(frozen=True, slots=True, kw_only=True)
class HoldFilter:
    """A field left as None matches every hold. Ages are in seconds."""

    tool: str | None = None
    agent: str | None = None
    owner: str | None = None
    older: float | None = None
    newer: float | None = None


def maybe_held(tx: Tx, wanted: HoldFilter, skip: int, limit: int) -> list[str]:
    """The held runs that may have such a hold. Only the journal tells for certain."""
    query = query_for("hold")
    for column, value in ((RUNS.c.agent, wanted.agent), (RUNS.c.owner, wanted.owner)):
        if value is not None:
            query = query.where(column == value)
    # Scalar subqueries, so that no planner starts from the large tables.
    if wanted.tool is not None:
        made = sa.select(ADMISSIONS.c.name).where(_ADMITTED, ADMISSIONS.c.name == wanted.tool)
        query = query.where(made.limit(1).scalar_subquery().is_not(None))
    times = (EVENTS.c.run_id == RUNS.c.id) & (EVENTS.c.type == RunHeld.type)
    if wanted.older is not None:
        first = sa.select(sa.func.min(EVENTS.c.at)).where(times).scalar_subquery()
        query = query.where(first <= now(-wanted.older))
    if wanted.newer is not None:
        last = sa.select(sa.func.max(EVENTS.c.at)).where(times).scalar_subquery()
        query = query.where(last >= now(-wanted.newer))
    return list(tx.execute(query.offset(skip).limit(limit)).scalars())


def pending_plans(tx: Tx, skip: int, limit: int, staff: Staff | None = None) -> list[Plan]:
    query = query_for("plan").with_only_columns(PLANS.c.snapshot).order_by(PLANS.c.id)
    query = query.where(*seen_by(staff, PLANS.c.owner)).offset(skip).limit(limit)
    return [codec.decode(Plan, text) for text in tx.execute(query).scalars()]


def open_waits(
    tx: Tx, kind: Need, skip: int, limit: int, staff: Staff | None = None
) -> list[tuple[str, str]]:
    """The ids of each wait's run, and of the wait."""
    owner = sa.select(RUNS.c.owner).where(RUNS.c.id == WAITS.c.run_id).scalar_subquery()
    query = query_for(kind).where(*seen_by(staff, owner))
    return [(row.run_id, row.id) for row in tx.execute(query.offset(skip).limit(limit))]


def query_for(need: Need) -> sa.Select[*tuple[Any, ...]]:
    """The oldest first, which is the order of a partial index.

    The status is a literal, since a prepared plan cannot match a parameter to such an index.
    """
    if need == "plan":
        pending = PLANS.c.pending_since
        return sa.select(PLANS.c.id).where(pending.is_not(None)).order_by(pending)
    if need == "hold":
        held = RUNS.c.status == sa.literal("reconciling", literal_execute=True)
        return sa.select(RUNS.c.id).where(held).order_by(RUNS.c.created_at, RUNS.c.id)
    kinds = kinds_taking("approved" if need == "approval" else "answered")
    # A scalar subquery, not a join, so that no planner starts from the runs.
    stopped = sa.select(RUNS.c.stop_requested_at).where(RUNS.c.id == WAITS.c.run_id)
    return (
        sa.select(WAITS.c.run_id, WAITS.c.id)
        .where(WAITS.c.kind.in_(kinds), waits.OPEN, stopped.scalar_subquery().is_(None))
        .order_by(WAITS.c.created_at, WAITS.c.run_id, WAITS.c.id)
    )
