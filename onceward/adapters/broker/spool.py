"""Queues as folders of files, for one machine that has no Redis."""

import os
import shutil
import time
from functools import lru_cache
from pathlib import Path
from urllib.parse import quote

from onceward.adapters.broker.queues import Letter


class Spool:
    """Files appear and are taken by renaming, so none is read half written, or twice."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._folder = lru_cache(256)(lambda queue: root / f"{quote(queue, safe='')}.queue")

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

    def take(self, queue: str, priority: int) -> Letter | None:
        for name in sorted(self._names(queue, priority)):
            taken = self.root / f"{name}.taken"
            try:
                (self._folder(queue) / name).rename(taken)
            except FileNotFoundError:
                continue  # Another worker was first.
            envelope = taken.read_bytes()
            taken.unlink()
            return Letter(queue, priority, envelope)
        return None

    def depth(self, queue: str, priority: int) -> int:
        return len(self._names(queue, priority))

    def remove(self, queue: str) -> int:
        """Delete a queue, and count the messages lost with it."""
        count = sum(1 for _ in self._folder(queue).glob("*"))
        shutil.rmtree(self._folder(queue), ignore_errors=True)
        return count

    def _names(self, queue: str, priority: int) -> list[str]:
        try:
            names = os.listdir(self._folder(queue))  # noqa: PTH208 (polled, so no Path per file)
        except FileNotFoundError:
            return []
        return [name for name in names if name.startswith(f"{priority}-")]
