"""Artifacts: bytes too large for the journal, and their receipts."""

import mimetypes
import re
from collections.abc import Iterator
from dataclasses import dataclass
from hashlib import sha256

from onceward.core.errors import ArtifactReadFailed
from onceward.core.limits import KIB

CHUNK_BYTES = 256 * KIB
"""Part of the stored format: each chunk has its own hash, which keeps a range read cheap."""
_HASH_BYTES = 32


@dataclass(frozen=True, slots=True, kw_only=True)
class Artifact:
    """A receipt. The last four fields are set for a tool's result."""

    id: str
    run_id: str
    size: int
    sha256: str
    media_type: str
    name: str | None = None
    tool: str | None = None
    call_id: str | None = None
    step: int | None = None
    index: int | None = None


@dataclass(frozen=True, slots=True)
class StagedArtifact:
    """Bytes on their way into SQL, in the commit that first names them."""

    receipt: Artifact
    data: bytes

    def chunks(self) -> Iterator[memoryview]:
        view = memoryview(self.data)
        return (view[at : at + CHUNK_BYTES] for at in range(0, len(view), CHUNK_BYTES))

    def chunk_hashes(self) -> bytes:
        return b"".join(sha256(chunk).digest() for chunk in self.chunks())


def stage(
    data: bytes,
    *,
    id: str,
    run_id: str,
    media_type: str,
    name: str | None = None,
    tool: str | None = None,
    call_id: str | None = None,
    effect: str | None = None,
) -> StagedArtifact:
    step, index = map(int, effect.split(".")) if effect else (None, None)
    receipt = Artifact(
        id=id,
        run_id=run_id,
        size=len(data),
        sha256=sha256(data).hexdigest(),
        media_type=media_type,
        name=name,
        tool=tool,
        call_id=call_id,
        step=step,
        index=index,
    )
    return StagedArtifact(receipt, data)


def checked_range(artifact: Artifact, offset: object, length: object) -> range:
    """The bytes asked for, to the end if `length` is None. A range is never shortened."""
    if type(offset) is not int or offset < 0:
        raise ArtifactReadFailed("offset must be a whole number, 0 or more.")
    if length is not None and (type(length) is not int or length < 1):
        raise ArtifactReadFailed("length must be a whole number, 1 or more.")
    stop = artifact.size if length is None else offset + length
    if stop > artifact.size or (offset and offset >= stop):
        raise ArtifactReadFailed(
            f"The range goes past the end of artifact {artifact.id}, which has "
            f"{artifact.size} bytes. Ask for less."
        )
    return range(offset, stop)


def verify_chunk(artifact: Artifact, hashes: bytes, number: int, chunk: bytes) -> None:
    if sha256(chunk).digest() != hashes[number * _HASH_BYTES : (number + 1) * _HASH_BYTES]:
        raise ArtifactReadFailed(
            f"Artifact {artifact.id} was altered: the bytes from {number * CHUNK_BYTES} do not "
            "match their hash. Restore the artifact store from a backup."
        )


def file_name(artifact: Artifact) -> str:
    """What to save it as: its own name without any folder, or else where it came from."""
    name = (artifact.name or "").replace("\\", "/").rpartition("/")[2]
    if name := "".join(char for char in name if char.isprintable()).strip(". "):
        return name
    source = re.sub(r"[^\w-]", "_", artifact.tool or "attachment")
    place = artifact.id[:8] if artifact.step is None else f"step-{artifact.step}.{artifact.index}"
    extension = mimetypes.guess_extension(artifact.media_type.partition(";")[0]) or ".bin"
    return f"{source}-run-{artifact.run_id[:8]}-{place}{extension}"
