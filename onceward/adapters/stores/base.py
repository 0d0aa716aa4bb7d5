"""What every artifact store promises, and the checks that they share."""

import re
import uuid
from abc import ABC, abstractmethod
from collections.abc import Iterable

from onceward.core.errors import ArtifactReadFailed, InvalidCommand, OncewardError, Unavailable

# One path segment that means the same in a file system and in a URL, and is never "." or "..".
_SEGMENT = re.compile(r"\w[\w.:-]{0,199}", re.ASCII)
_LARGEST_OFFSET = 2**63 - 1


class Store(ABC):
    """Named bytes, kept by run. It is safe across threads.

    Every method raises `Unavailable`, with the code `store_unavailable`, in an outage.
    """

    url: str

    def write(self, run_id: str | uuid.UUID, name: str, chunks: Iterable[bytes]) -> None:
        """Store the bytes whole or not at all. Of two writes to one name, the later one stays."""
        self._write(_segment(run_id, InvalidCommand), _segment(name, InvalidCommand), chunks)

    def read(self, run_id: str | uuid.UUID, name: str, offset: int, length: int) -> bytes:
        """Return exactly those bytes, or raise `ArtifactReadFailed`."""
        run, name = _segment(run_id, ArtifactReadFailed), _segment(name, ArtifactReadFailed)
        if type(offset) is not int or type(length) is not int or offset < 0 or length < 1:
            raise ArtifactReadFailed(
                "A range needs a whole offset of 0 or more and a whole length of 1 or more, "
                f"not {offset!r} and {length!r}."
            )
        data = self._read(run, name, offset, length) if offset + length <= _LARGEST_OFFSET else b""
        if len(data) != length:
            raise ArtifactReadFailed(
                f"Bytes {offset} to {offset + length - 1} go past the end of artifact {name}."
            )
        return data

    def delete_run(self, run_id: str | uuid.UUID) -> None:
        """Remove all of a run's bytes, if it has any."""
        self._delete_run(_segment(run_id, InvalidCommand))

    def check(self) -> None:
        """Write, read and delete a probe, to show that this process can use the store."""
        run_id, probe = f"check-{uuid.uuid4()}", b"onceward"
        self.write(run_id, "probe", [probe])
        try:
            if self.read(run_id, "probe", 0, len(probe)) != probe:
                raise self._unavailable("it returned other bytes than were written")
        finally:
            self.delete_run(run_id)

    @abstractmethod
    def _write(self, run_id: str, name: str, chunks: Iterable[bytes]) -> None: ...

    @abstractmethod
    def _read(self, run_id: str, name: str, offset: int, length: int) -> bytes:
        """Return the range, or anything shorter if it goes past the end."""

    @abstractmethod
    def _delete_run(self, run_id: str) -> None: ...

    def _missing(self, run_id: str, name: str) -> ArtifactReadFailed:
        return ArtifactReadFailed(
            f"{self.url} has no artifact {name} for run {run_id}. "
            "Every worker and client must reach the same store."
        )

    def _unavailable(self, cause: str) -> Unavailable:
        return Unavailable(
            f"The artifact store {self.url} cannot be used: {cause}. "
            "Check ONCEWARD_ARTIFACT_URL and this process's access to it.",
            code="store_unavailable",
        )


def _segment(value: str | uuid.UUID, error: type[OncewardError]) -> str:
    text = str(value)
    if not _SEGMENT.fullmatch(text):
        raise error(
            f"{text[:200]!r} names nothing inside a run's area. "
            "Use up to 200 letters, digits and '_.:-', starting with a letter or digit."
        )
    return text
