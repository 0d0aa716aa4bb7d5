"""Idempotency keys and their receipts, early Stops, and refusals."""

from dataclasses import asdict, dataclass
from datetime import datetime
from uuid import uuid4

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.api.commands import Command
from onceward.core.api.views import Refusal
from onceward.core.engine.events import StopRequested
from onceward.core.limits import EARLY_STOP_SECONDS
from onceward.models.db.columns import now
from onceward.models.db.tx import Tx
from onceward.models.tables.engine import COMMANDS, EARLY_STOPS, REFUSALS


@dataclass(frozen=True, slots=True)
class StoredCommand:
    digest: str
    receipt: str | None
    """None once erased."""


@dataclass(frozen=True, slots=True)
class Rejection:
    """What is known of a refused message. The fields that it lacked, or garbled, are None."""

    action: str
    owner: str | None
    key: str | None
    run_id: str | None
    code: str
    message: str


def reserve(tx: Tx, command: Command, digest: str) -> StoredCommand | None:
    """Take the key, or return what has it. A rival that has yet to commit is waited for."""
    insert = tx.insert(COMMANDS).values(
        id=command.id,
        digest=digest,
        action=command.action,
        owner=command.owner,
        key=command.key,
        created_at=now(),
    )
    taken = tx.execute(insert.on_conflict_do_nothing().returning(COMMANDS.c.id)).first()
    if taken:
        return None
    # The first commit may be one that the synchronous standby never confirmed. A lock is a write,
    # so with it this commit waits for the standby, which then has the first one too.
    return _stored(tx, _by_id(command.id).with_for_update(read=True, key_share=True))


def find(tx: Tx, command_id: str) -> StoredCommand | None:
    return _stored(tx, _by_id(command_id))


def _by_id(command_id: str) -> sa.Select[str, str | None]:
    return sa.select(COMMANDS.c.digest, COMMANDS.c.receipt).where(COMMANDS.c.id == command_id)


def _stored(tx: Tx, query: sa.Select[str, str | None]) -> StoredCommand | None:
    row = tx.execute(query).first()
    return StoredCommand(*row) if row else None


def store_receipt(
    tx: Tx, command: Command, receipt: str, session_id: str | None, run_id: str | None
) -> None:
    tx.execute(
        COMMANDS.update()
        .where(COMMANDS.c.id == command.id)
        .values(receipt=receipt, session_id=session_id, run_id=run_id)
    )


def keep_early_stop(tx: Tx, owner: str, run_id: str, stop: StopRequested) -> datetime:
    """Returns the time of the first Stop that is still kept for this run."""
    mine = (EARLY_STOPS.c.owner == owner) & (EARLY_STOPS.c.run_id == run_id)
    tx.execute(EARLY_STOPS.delete().where(EARLY_STOPS.c.created_at <= now(-EARLY_STOP_SECONDS)))
    insert = tx.insert(EARLY_STOPS).values(
        owner=owner, run_id=run_id, data=codec.encode(stop), created_at=now()
    )
    tx.execute(insert.on_conflict_do_nothing())
    at: datetime = tx.execute(sa.select(EARLY_STOPS.c.created_at).where(mine)).scalar_one()
    return at


def take_early_stop(tx: Tx, owner: str, run_id: str) -> tuple[StopRequested, datetime] | None:
    row = tx.execute(
        EARLY_STOPS.delete()
        .where(EARLY_STOPS.c.owner == owner, EARLY_STOPS.c.run_id == run_id)
        .where(EARLY_STOPS.c.created_at > now(-EARLY_STOP_SECONDS))
        .returning(EARLY_STOPS.c.data, EARLY_STOPS.c.created_at)
    ).first()
    return (codec.decode(StopRequested, row.data), row.created_at) if row else None


def store_refusal(tx: Tx, rejection: Rejection) -> None:
    tx.execute(REFUSALS.insert().values(id=str(uuid4()), at=now(), **asdict(rejection)))


def list_refusals(tx: Tx, *, owner: str | None, limit: int) -> list[Refusal]:
    """The newest first."""
    query = sa.select(*(c for c in REFUSALS.c if c.name != "id"))
    if owner is not None:
        query = query.where(REFUSALS.c.owner == owner)
    rows = tx.execute(query.order_by(REFUSALS.c.at.desc()).limit(limit))
    return [Refusal(**row._mapping) for row in rows]
