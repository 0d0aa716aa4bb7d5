"""Finding everything of one session or one owner, and erasing it a batch at a time."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import get_args

import sqlalchemy as sa

from onceward.core.api.removal import Removed
from onceward.core.engine.runs import ENDED, Status
from onceward.core.workflows.runs import WORKFLOW
from onceward.models import workflows
from onceward.models.cleanup import removal
from onceward.models.cleanup.removal import BATCH, LOOSE, in_batches
from onceward.models.db.tx import Tx
from onceward.models.tables.delegates import LAUNCHES
from onceward.models.tables.engine import COMMANDS, EARLY_STOPS, REFUSALS, RUNS, SESSIONS
from onceward.models.tables.plans import PLANS
from onceward.models.tables.tickets import TICKETS
from onceward.models.tables.workflows import KEPT_EVENTS


@dataclass(frozen=True, slots=True)
class Unfinished:
    id: str
    status: Status
    stopped: bool


def launched_by(tx: Tx, sessions: Collection[str]) -> list[str]:
    """The sessions of their delegates, assignments and workflows' children."""
    parent = RUNS.alias("parent")
    launched = sa.select(RUNS.c.session_id).join(LAUNCHES, LAUNCHES.c.run_id == RUNS.c.id)
    children = (
        sa.select(RUNS.c.session_id)
        .join(parent, parent.c.id == RUNS.c.parent_id)
        .where(parent.c.kind == WORKFLOW, parent.c.session_id != RUNS.c.session_id)
    )
    return [
        child
        for ids in in_batches(sessions)
        for query, launcher in ((launched, LAUNCHES), (children, parent))
        for child in tx.execute(query.where(launcher.c.session_id.in_(ids))).scalars()
    ]


def family(tx: Tx, session: str) -> list[str]:
    """The session and all that descend from it, each after the one that launched it."""
    found, level = [], [session]
    while level:
        found += level
        level = launched_by(tx, level)
    return found


def unfinished_in(tx: Tx, sessions: Collection[str]) -> list[Unfinished]:
    ahead = (RUNS.c.session_id == SESSIONS.c.id) & (RUNS.c.position >= SESSIONS.c.head)
    return [
        run
        for ids in in_batches(sessions)
        for run in _unfinished(tx, ahead, SESSIONS.c.id.in_(ids))
        + _unfinished(tx, RUNS.c.position < 0, RUNS.c.session_id.in_(ids))
    ]


def unfinished_of(tx: Tx, owner: str) -> list[Unfinished]:
    statuses = [status for status in get_args(Status) if status not in ENDED]  # For the index.
    return _unfinished(tx, RUNS.c.status.in_(statuses), RUNS.c.owner == owner)


def some_sessions(tx: Tx, owner: str) -> list[str]:
    """Empty only when the owner has none. The newest come first, so children before parents."""
    mine = sa.select(RUNS.c.session_id).where(RUNS.c.owner == owner)
    queries = [
        mine.order_by(RUNS.c.created_at.desc()),
        *(sa.select(it.c.session_id).where(it.c.owner == owner) for it in (PLANS, TICKETS)),
    ]
    for query in queries:
        if found := list(dict.fromkeys(tx.execute(query.limit(BATCH)).scalars())):
            return found
    return []


def has_runs(tx: Tx, session: str) -> bool:
    query = sa.select(RUNS.c.id).where(RUNS.c.session_id == session)
    return tx.execute(query.limit(1)).first() is not None


def erase_oldest(tx: Tx, owner: str, session: str) -> Removed:
    """One batch of a locked session's runs, none if it has none left."""
    query = sa.select(RUNS.c.id).where(RUNS.c.session_id == session).order_by(RUNS.c.position)
    ids = list(tx.execute(query.limit(BATCH)).scalars())
    if not ids:
        return Removed()
    commands = sa.select(COMMANDS.c.key).where(
        COMMANDS.c.session_id == session, COMMANDS.c.run_id.in_(ids)
    )
    about = sa.func.lower(REFUSALS.c.run_id).in_(ids) | REFUSALS.c.key.in_(commands)
    refusals = tx.execute(REFUSALS.delete().where(REFUSALS.c.owner == owner, about)).rowcount
    tx.execute(
        EARLY_STOPS.delete().where(EARLY_STOPS.c.run_id.in_(ids), EARLY_STOPS.c.owner == owner)
    )
    early = COMMANDS.c.session_id.is_(None) & COMMANDS.c.run_id.in_(ids)
    removal.erase_commands(tx, early, COMMANDS.c.owner == owner)
    removed = removal.measure_runs(tx, ids)
    removal.remove_runs(tx, ids)
    return removed + Removed(refusals=refusals)


def erase_refusals_naming(tx: Tx, owner: str, session: str) -> Removed:
    """A refusal keeps no session, but its message may quote one."""
    quoting = REFUSALS.c.message.contains(repr(session), autoescape=True)
    delete = REFUSALS.delete().where(REFUSALS.c.owner == owner, quoting)
    return Removed(refusals=tx.execute(delete).rowcount)


def erase_leftovers(tx: Tx, owner: str) -> Removed:
    """What belongs to the owner and to none of its sessions."""
    removal.erase_commands(tx, LOOSE, COMMANDS.c.owner == owner, COMMANDS.c.session_id.is_(None))
    tx.execute(EARLY_STOPS.delete().where(EARLY_STOPS.c.owner == owner))
    tx.execute(KEPT_EVENTS.delete().where(workflows.EARLY, KEPT_EVENTS.c.owner == owner))
    return Removed(refusals=tx.execute(REFUSALS.delete().where(REFUSALS.c.owner == owner)).rowcount)


def _unfinished(tx: Tx, *conditions: sa.ColumnElement[bool]) -> list[Unfinished]:
    query = sa.select(RUNS.c.id, RUNS.c.status, RUNS.c.stop_requested_at.is_not(None))
    rows = tx.execute(query.where(*conditions, RUNS.c.ended_at.is_(None)))
    return [Unfinished(run_id, status, bool(stopped)) for run_id, status, stopped in rows]
