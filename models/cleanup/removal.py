"""Deleting runs and sessions from every table. The caller has decided that they may go.

A table is reached by its `run_id` column, or else by its `session_id`, so a new one needs no
code here.
"""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from onceward.core.api.removal import Removed
from onceward.models.db.tx import Tx
from onceward.models.engine import store_folders
from onceward.models.schema import metadata
from onceward.models.tables.engine import (
    ARTIFACTS,
    CHUNKS,
    COMMANDS,
    EARLY_STOPS,
    LOOSE_COMMAND,
    REFUSALS,
    RUNS,
    SESSIONS,
)
from onceward.models.tables.plans import PLANS
from onceward.models.tables.store_folders import AREAS
from onceward.models.tables.tickets import TICKETS
from onceward.models.tables.workflows import KEPT_EVENTS

BATCH = 200
LOOSE = sa.text(f"({LOOSE_COMMAND})")
"""Spelled as in the partial index, or SQLite would not use that."""

# Commands and areas outlast their run. Anyone may name any run in an early Stop or a refusal.
_APART = (RUNS, COMMANDS, AREAS, EARLY_STOPS, REFUSALS)
_OTHERS = [table for table in metadata.sorted_tables if table not in _APART]
_OF_RUN = [table for table in _OTHERS if "run_id" in table.c]
_OF_SESSION = [table for table in _OTHERS if "session_id" in table.c and table not in _OF_RUN]


def measure_runs(tx: Tx, run_ids: Sequence[str]) -> Removed:
    total = Removed(runs=len(run_ids))
    for ids in in_batches(run_ids):
        query = sa.select(sa.func.count(), sa.func.sum(ARTIFACTS.c.size))
        count, size = tx.execute(query.where(ARTIFACTS.c.run_id.in_(ids))).one()
        total += Removed(artifacts=count, artifact_bytes=int(size or 0))
    return total


def remove_runs(tx: Tx, run_ids: Sequence[str]) -> None:
    """They have ended, and their sessions are locked."""
    for ids in in_batches(run_ids):
        # The run goes first: whoever would still add to it, such as a late result, locks its row.
        gone = tx.execute(RUNS.delete().where(RUNS.c.id.in_(ids)).returning(RUNS.c.session_id))
        sessions = set(gone.scalars())
        # An artifact before its chunks, as when it is moved.
        theirs = ARTIFACTS.delete().where(ARTIFACTS.c.run_id.in_(ids)).returning(ARTIFACTS.c.id)
        for artifact_ids in in_batches(list(tx.execute(theirs).scalars())):
            tx.execute(CHUNKS.delete().where(CHUNKS.c.artifact_id.in_(artifact_ids)))
        for table in _OF_RUN:
            tx.execute(table.delete().where(table.c.run_id.in_(ids)))
        store_folders.discard(tx, ids)
        erase_commands(tx, COMMANDS.c.session_id.in_(sessions), COMMANDS.c.run_id.in_(ids))


def lock_session(tx: Tx, session: str) -> None:
    """Lock the session and its tickets. It gets a row if it has none: see `drop_if_unused`."""
    insert = tx.insert(SESSIONS).values(id=session, owner="", name="", accepted=0, head=1)
    tx.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"head": SESSIONS.c.head}))
    tx.lock_name(f"tickets:{session}")


def drop_if_unused(tx: Tx, sessions: Collection[str]) -> None:
    """Delete the rows of those locked sessions that have neither a run nor a plan."""
    unused = (~sa.exists().where(it.c.session_id == SESSIONS.c.id) for it in (RUNS, PLANS))
    tx.execute(SESSIONS.delete().where(SESSIONS.c.id.in_(sessions), *unused))


def measure_session(tx: Tx, session: str) -> Removed:
    plans, tickets = (
        sa.select(sa.func.count()).where(table.c.session_id == session).scalar_subquery()
        for table in (PLANS, TICKETS)
    )
    row = tx.execute(sa.select(plans, tickets)).one()
    return Removed(plans=row[0], tickets=row[1])


def remove_session(tx: Tx, session: str) -> None:
    """It is locked, and has no run left."""
    for table in (*_OF_SESSION, KEPT_EVENTS):
        tx.execute(table.delete().where(table.c.session_id == session))
    erase_commands(tx, COMMANDS.c.session_id == session)
    tx.execute(SESSIONS.delete().where(SESSIONS.c.id == session))


def erase_commands(tx: Tx, *conditions: sa.ColumnElement[bool] | sa.TextClause) -> int:
    """Leave only the hash of each key. The digest goes, since it would confirm guessed content."""
    blank = dict.fromkeys(("owner", "key", "session_id", "run_id", "receipt"))
    return tx.execute(COMMANDS.update().where(*conditions).values(**blank, digest="")).rowcount


def delete_some(tx: Tx, table: sa.Table, *conditions: sa.ColumnElement[bool]) -> int:
    """One batch of the rows that match."""
    key = list(table.primary_key)
    chosen = sa.select(*key).where(*conditions).limit(BATCH)
    return tx.execute(table.delete().where(sa.tuple_(*key).in_(chosen))).rowcount


def in_batches(ids: Collection[str]) -> list[list[str]]:
    listed = list(ids)
    return [listed[at : at + BATCH] for at in range(0, len(listed), BATCH)]
