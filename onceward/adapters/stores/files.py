"""Artifacts in a directory.

```
ROOT/.scratch/            run directories that are being made or removed
ROOT/RUN/onceward-run     the run's id, which marks the directory as that run's own
ROOT/RUN/.scratch/        artifacts that are being written
ROOT/RUN/spill/NAME       whole artifacts
```
"""

import contextlib
import fcntl
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from pathlib import Path

from onceward.adapters.stores.base import Store
from onceward.core.errors import ArtifactReadFailed, Conflict

_MARKER = "onceward-run"
_SPILL = "spill"
_PRIVATE = 0o700


class FileStore(Store):
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.url = self.root.as_uri()

    def _write(self, run_id: str, name: str, chunks: Iterable[bytes]) -> None:
        with self._outages():
            directory = self._claim(run_id)
            spill = directory / _SPILL
            _make_directory(spill)
            with _scratch(directory) as scratch:
                _write_synced(scratch / name, chunks)
                (scratch / name).replace(spill / name)
                _sync(spill)

    def _read(self, run_id: str, name: str, offset: int, length: int) -> bytes:
        with self._outages():
            # The root may be a link, as a mounted volume often is. Nothing below it may.
            path = Path(os.path.realpath(self.root), run_id, _SPILL, name)
            if os.path.realpath(path) != str(path):
                raise ArtifactReadFailed(f"Artifact {name} is a link out of run {run_id}'s area.")
            if not self._owns(run_id) or not path.is_file():
                raise self._missing(run_id, name)
            with path.open("rb") as file:
                if offset + length > os.fstat(file.fileno()).st_size:
                    return b""
                file.seek(offset)
                return file.read(length)

    def _delete_run(self, run_id: str) -> None:
        # Something is not found when another process is deleting the same run, or has done so.
        with self._outages(), contextlib.suppress(FileNotFoundError):
            owned = self._owns(run_id)
            # Entered even with nothing to move, to finish a deletion that a crash cut short.
            with _scratch(self.root) as scratch:
                if owned:
                    (self.root / run_id).rename(scratch / run_id)
                    _sync(self.root)
                    shutil.rmtree(scratch / run_id)

    def _claim(self, run_id: str) -> Path:
        """Return the run's directory. It appears with its marker, or not at all."""
        directory = self.root / run_id
        if not os.path.lexists(directory):
            self.root.parent.mkdir(parents=True, exist_ok=True)
            _make_directory(self.root)
            with _scratch(self.root) as scratch:
                _write_synced(scratch / _MARKER, [run_id.encode()])
                _sync(scratch)
                try:
                    scratch.rename(directory)
                except OSError:
                    if not os.path.lexists(directory):
                        raise
        if not self._owns(run_id):
            raise Conflict(
                f"{directory} exists and does not belong to run {run_id}. Move it away.",
                code="artifact_directory_taken",
            )
        # Whoever made the directory may have crashed before its name reached the disk.
        _sync(self.root)
        return directory

    def _owns(self, run_id: str) -> bool:
        directory = self.root / run_id
        if directory.is_symlink() or directory.is_file() or (directory / _SPILL).is_symlink():
            return False
        try:
            return (directory / _MARKER).read_bytes() == run_id.encode()
        except FileNotFoundError:
            return False

    @contextlib.contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._unavailable(str(error)) from error


@contextlib.contextmanager
def _scratch(parent: Path) -> Iterator[Path]:
    """Lend a new private directory, on the same file system as `parent`.

    Borrowers share a lock, which the system releases if one dies. Whoever can then take it alone
    knows that all that remains was left by a crash, however slow the living are.
    """
    area = parent / ".scratch"
    area.mkdir(_PRIVATE, exist_ok=True)
    lock_path = area / "lock"
    mine = area / uuid.uuid4().hex
    with lock_path.open("a+b") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        try:
            mine.mkdir(_PRIVATE)
            yield mine
        finally:
            shutil.rmtree(mine, ignore_errors=True)
            fcntl.flock(lock, fcntl.LOCK_UN)
            with contextlib.suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for leftover in set(area.iterdir()) - {lock_path}:
                    shutil.rmtree(leftover, ignore_errors=True)


def _make_directory(path: Path) -> None:
    if not path.is_dir():
        path.mkdir(_PRIVATE, exist_ok=True)
        _sync(path.parent)


def _write_synced(path: Path, chunks: Iterable[bytes]) -> None:
    path.touch(0o600)
    with path.open("wb") as file:
        file.writelines(chunks)
        file.flush()
        os.fsync(file.fileno())


def _sync(directory: Path) -> None:
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
