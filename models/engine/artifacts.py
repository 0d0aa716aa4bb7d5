"""Artifact receipts, and the bytes that are staged in SQL."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import sqlalchemy as sa

from onceward.core import codec
from onceward.core.engine.artifacts import Artifact, StagedArtifact
from onceward.core.engine.wakeups import ChoreWakeUp
from onceward.models.db.columns import now
from onceward.models.db.tx import Row, Tx
from onceward.models.engine import chores
from onceward.models.tables.engine import ARTIFACTS, CHUNKS, RUNS

_RECEIPT = [ARTIFACTS.c[field.name] for field in fields(Artifact)]


@dataclass(frozen=True, slots=True)
class StoredArtifact:
    receipt: Artifact
    owner: str
    chunk_hashes: bytes
    location: str | None
    """The URL of the store that has the bytes, or None while SQL has them."""


def stage(tx: Tx, artifact: StagedArtifact) -> None:
    """Store the bytes in SQL, and owe their move to the artifact store."""
    receipt = artifact.receipt
    values = asdict(receipt) | {"call_id": codec.encode(receipt.call_id)}
    tx.execute(
        ARTIFACTS.insert().values(**values, chunk_hashes=artifact.chunk_hashes(), created_at=now())
    )
    for number, chunk in enumerate(artifact.chunks()):  # One by one, to bound the driver's copies.
        tx.execute(CHUNKS.insert(), {"artifact_id": receipt.id, "number": number, "data": chunk})
    chores.owe(tx, ChoreWakeUp("spill", receipt.run_id, receipt.id))


def find(tx: Tx, artifact_id: str) -> StoredArtifact | None:
    row = tx.execute(
        sa.select(*_RECEIPT, RUNS.c.owner, ARTIFACTS.c.chunk_hashes, ARTIFACTS.c.location)
        .join(RUNS, RUNS.c.id == ARTIFACTS.c.run_id)
        .where(ARTIFACTS.c.id == artifact_id)
    ).first()
    return StoredArtifact(_receipt(row), row.owner, row.chunk_hashes, row.location) if row else None


def of_runs(tx: Tx, run_ids: Sequence[str]) -> list[Artifact]:
    c = ARTIFACTS.c
    query = sa.select(*_RECEIPT).where(c.run_id.in_(run_ids))
    order = (c.step.nulls_first(), c["index"], c.created_at, c.id)
    return [_receipt(row) for row in tx.execute(query.order_by(*order))]


def staged_chunks(tx: Tx, artifact_id: str, numbers: range) -> list[bytes]:
    query = sa.select(CHUNKS.c.data).where(
        CHUNKS.c.artifact_id == artifact_id, CHUNKS.c.number.between(numbers[0], numbers[-1])
    )
    return list(tx.execute(query.order_by(CHUNKS.c.number)).scalars())


def mark_moved(tx: Tx, artifact_id: str, location: str) -> bool:
    """Drop the staged bytes. False if the artifact has been erased meanwhile."""
    moved = tx.execute(
        ARTIFACTS.update()
        .where(ARTIFACTS.c.id == artifact_id)
        .values(location=location)
        .returning(ARTIFACTS.c.id)
    ).first()
    tx.execute(CHUNKS.delete().where(CHUNKS.c.artifact_id == artifact_id))
    return moved is not None


def _receipt(row: Row) -> Artifact:
    values = {column.name: row._mapping[column] for column in _RECEIPT}
    values["call_id"] = codec.decode(object, row.call_id) if row.call_id else None
    return Artifact(**values)
