"""Keeping track of bytes in artifact stores, so that none outlive their run unrecorded."""

from collections.abc import Sequence
from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from onceward.core.engine.runs import session_id
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import ARTIFACTS
from onceward.models.tables.store_folders import AREAS

WRITE_SECONDS = 900
"""How long after it began a write that nobody saw end may still land."""

_DISCARDED = sa.text("onceward_areas.discarded")
"""Spelled as in the partial index, or SQLite would not use that."""


@dataclass(frozen=True, slots=True)
class Area:
    run_id: str
    location: str
    owner_hash: str


def owner_hash(owner: str) -> str:
    return session_id(owner, "")  # No session has the empty name.


def begin_write(tx: Tx, area: Area, artifact_id: str) -> bool:
    """False if the artifact is gone, or an earlier run of the same id has yet to be cleared."""
    # Removal deletes the artifact and then discards the area, so with this lock it sees the row.
    present = sa.select(ARTIFACTS.c.id).where(ARTIFACTS.c.id == artifact_id).with_for_update()
    if tx.execute(present).first() is None:
        return False
    upsert = _insert(tx, area, writers=1, discarded=False).on_conflict_do_update(
        index_elements=["run_id", "location"],
        set_={"writers": AREAS.c.writers + 1, "quiet_at": now(WRITE_SECONDS)},
        where=~AREAS.c.discarded,
    )
    return tx.execute(upsert.returning(AREAS.c.run_id)).first() is not None


def end_write(tx: Tx, area: Area) -> None:
    """A writer so slow that its area was cleared and forgotten puts it on record again."""
    tx.execute(
        _insert(tx, area, writers=0, discarded=True).on_conflict_do_update(
            index_elements=["run_id", "location"], set_={"writers": AREAS.c.writers - 1}
        )
    )


def discard(tx: Tx, run_ids: Sequence[str]) -> None:
    tx.execute(AREAS.update().where(AREAS.c.run_id.in_(run_ids)).values(discarded=True))


def discarded(tx: Tx, owner: str | None, limit: int, *, quiet: bool) -> list[Area]:
    """Those of one owner, or of all, in which a write cannot or can still land."""
    settled = (AREAS.c.writers <= 0) | (AREAS.c.quiet_at <= now())
    query = sa.select(AREAS.c.run_id, AREAS.c.location, AREAS.c.owner_hash)
    query = query.where(_DISCARDED, settled if quiet else ~settled)
    if owner is not None:
        query = query.where(AREAS.c.owner_hash == owner_hash(owner))
    return [Area(*row) for row in tx.execute(query.limit(limit))]


def forget(tx: Tx, cleared: Sequence[Area]) -> None:
    for area in cleared:
        this = (AREAS.c.run_id == area.run_id) & (AREAS.c.location == area.location)
        tx.execute(AREAS.delete().where(this, AREAS.c.discarded))


def _insert(
    tx: Tx, area: Area, *, writers: int, discarded: bool
) -> postgresql.Insert | sqlite.Insert:
    return tx.insert(AREAS).values(
        run_id=area.run_id,
        location=area.location,
        owner_hash=area.owner_hash,
        writers=writers,
        quiet_at=now(WRITE_SECONDS),
        discarded=discarded,
    )
