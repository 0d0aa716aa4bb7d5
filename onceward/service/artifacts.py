"""Attaching artifacts, moving them to the store, and reading them wherever they are."""

from collections.abc import Iterator
from uuid import uuid4

from onceward.core.api.commands import SpillCommand, SpillReceipt
from onceward.core.engine.artifacts import CHUNK_BYTES, Artifact, checked_range, stage, verify_chunk
from onceward.core.engine.outcomes import spill_room
from onceward.core.errors import ArtifactReadFailed, Conflict, NotFound, Unavailable
from onceward.models.db.tx import Tx
from onceward.models.engine import artifacts, runs, store_folders
from onceward.models.engine.artifacts import StoredArtifact
from onceward.service.access import Owner, known_id, no_such, owned_run
from onceward.service.backend import Backend
from onceward.service.cleanup import artifact_deletion
from onceward.service.idempotency import Applied, record

_CHUNKS_PER_READ = 16


def attach(backend: Backend, command: SpillCommand) -> SpillReceipt:
    is_text = command.text is not None
    staged = stage(
        command.data or (command.text or "").encode(),
        id=str(uuid4()),
        run_id=command.run_id,
        media_type=command.media_type
        or ("text/plain; charset=utf-8" if is_text else "application/octet-stream"),
        name=command.name,
    )

    def apply(tx: Tx) -> Applied[SpillReceipt]:
        run = owned_run(tx, command.owner, command.run_id, lock=True)
        if staged.receipt.size > spill_room(run):
            raise Conflict(
                f"Run {run.id} has room for {max(spill_room(run), 0)} more spilled bytes, not "
                f"{staged.receipt.size}. Nothing was stored.",
                code="aggregate_tool_output_cap",
            )
        runs.attach(tx, staged)
        receipt = SpillReceipt(key=command.key, run_id=run.id, artifact_id=staged.receipt.id)
        return Applied(receipt, run.session_id, run.id)

    return record(backend, command, SpillReceipt, apply)


def describe(backend: Backend, owner: Owner, artifact_id: str) -> Artifact:
    return _owned(backend, owner, artifact_id).receipt


def read(
    backend: Backend, owner: Owner, artifact_id: str, offset: int = 0, length: int | None = None
) -> bytes:
    return b"".join(read_in_pieces(backend, owner, artifact_id, offset, length))


def read_in_pieces(
    backend: Backend, owner: Owner, artifact_id: str, offset: int = 0, length: int | None = None
) -> Iterator[bytes]:
    """The owner and the range are checked at once, and each piece before it is given."""
    if any(mark in str(artifact_id) for mark in ("/", "\\", "..")):
        raise ArtifactReadFailed("That is a path. Give the id from one of a run's artifacts.")
    stored = _owned(backend, owner, artifact_id)
    return _pieces(backend, stored, checked_range(stored.receipt, offset, length))


def move(backend: Backend, artifact_id: str) -> str:
    """Copy staged bytes to the store, read them back, and only then drop the staged copy."""
    store, probe = backend.store, backend.database.probe
    stored = backend.read(lambda tx: artifacts.find(tx, artifact_id))
    if store is None or stored is None or stored.location is not None:
        return "kept in SQL" if stored and not stored.location else "already moved"
    receipt, whole = stored.receipt, range(stored.receipt.size)
    area = store_folders.Area(receipt.run_id, store.url, store_folders.owner_hash(stored.owner))
    if not backend.commit(
        "begin spill", lambda tx: store_folders.begin_write(tx, area, receipt.id)
    ):
        artifact_deletion.clear(backend, None)
        if backend.read(lambda tx: artifacts.find(tx, artifact_id)):
            raise Unavailable(
                f"The store still holds bytes of an erased run with the id {receipt.run_id}.",
                code="store_unavailable",
            )
        return "erased meanwhile"
    try:
        probe("before store write")
        store.write(receipt.run_id, receipt.id, _pieces(backend, stored, whole))
        probe("after store write")
        copy = StoredArtifact(receipt, stored.owner, stored.chunk_hashes, store.url)
        for _ in _pieces(backend, copy, whole):
            pass
    except (NotFound, ArtifactReadFailed):
        if backend.read(lambda tx: artifacts.find(tx, artifact_id)):
            raise

    def finish(tx: Tx) -> bool:
        moved = artifacts.mark_moved(tx, receipt.id, store.url)
        store_folders.end_write(tx, area)
        return moved

    if backend.commit("spill", finish):
        return "moved"
    artifact_deletion.clear(backend, stored.owner)
    return "erased meanwhile"


def _owned(backend: Backend, owner: Owner, artifact_id: str) -> StoredArtifact:
    wanted = known_id("artifact", artifact_id)
    stored = backend.read(lambda tx: artifacts.find(tx, wanted))
    if stored is None or owner not in (None, stored.owner):
        raise no_such("artifact", artifact_id)
    return stored


def _pieces(backend: Backend, stored: StoredArtifact, wanted: range) -> Iterator[bytes]:
    numbers = range(wanted.start // CHUNK_BYTES, -(-wanted.stop // CHUNK_BYTES))
    for first in numbers[::_CHUNKS_PER_READ]:
        batch = range(first, min(first + _CHUNKS_PER_READ, numbers.stop))
        for number, chunk in zip(batch, _chunks(backend, stored, batch), strict=True):
            verify_chunk(stored.receipt, stored.chunk_hashes, number, chunk)
            start = number * CHUNK_BYTES
            yield chunk[max(wanted.start - start, 0) : wanted.stop - start]


def _chunks(backend: Backend, stored: StoredArtifact, numbers: range) -> list[bytes]:
    receipt, location = stored.receipt, stored.location
    if location is None:
        chunks = backend.read(lambda tx: artifacts.staged_chunks(tx, receipt.id, numbers))
        if len(chunks) == len(numbers):
            return chunks
        location = _owned(backend, None, receipt.id).location  # It may have moved just now.
    if location is None:
        raise ArtifactReadFailed(f"Some bytes of artifact {receipt.id} are missing from SQL.")
    start = numbers.start * CHUNK_BYTES
    length = min(numbers.stop * CHUNK_BYTES, receipt.size) - start
    data = backend.store_at(location).read(receipt.run_id, receipt.id, start, length)
    return [data[at : at + CHUNK_BYTES] for at in range(0, length, CHUNK_BYTES)]
