"""Queues as folders of files, for one machine that has no Redis."""

import os
import time
from pathlib import Path
from urllib.parse import quote

from onceward.adapters.queues import Letter


class Spool:
    """Files appear and are taken by renaming, so none is read half written, or twice."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def prepare(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def put(self, letter: Letter) -> None:
        self.prepare()
        folder = self._folder(letter.queue)
        folder.mkdir(exist_ok=True)
        name = f"{letter.priority}-{time.time_ns()}-{os.urandom(8).hex()}"
        draft = self.root / f"{name}.draft"
        draft.write_bytes(letter.envelope)
        draft.rename(folder / name)

    def take(self, queue: str) -> bytes | None:
        for name in sorted(self._names(queue)):
            taken = self.root / f"{name}.taken"
            try:
                (self._folder(queue) / name).rename(taken)
            except FileNotFoundError:
                continue  # Another worker was first.
            envelope = taken.read_bytes()
            taken.unlink()
            return envelope
        return None

    def depth(self, queue: str, priority: int) -> int:
        return sum(name.startswith(f"{priority}-") for name in self._names(queue))

    def _folder(self, queue: str) -> Path:
        return self.root / f"{quote(queue, safe='')}.queue"

    def _names(self, queue: str) -> list[str]:
        try:
            return [entry.name for entry in os.scandir(self._folder(queue))]
        except FileNotFoundError:
            return []
