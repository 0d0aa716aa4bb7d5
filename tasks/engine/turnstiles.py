"""A worker's threads line up here for a busy gate's row, and not on the database's connections.

Otherwise a crowd at one gate would take the whole pool, and the runs that the gate has called would
wait behind those that have only come to join its queue.
"""

import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

_PATIENCE_SECONDS = 5.0
"""The lock that counts is in SQL, so a thread may go on without its turn."""


class Turnstiles:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._waiting: dict[str, deque[threading.Event]] = {}
        """By gate. It has an entry for as long as some thread is inside."""

    @contextmanager
    def turn(self, gate: str, *, first: bool) -> Iterator[None]:
        mine = threading.Event()
        with self._lock:
            if (line := self._waiting.get(gate)) is None:
                line = self._waiting[gate] = deque()
                mine.set()
            else:
                line.insert(0 if first else len(line), mine)
        try:
            mine.wait(_PATIENCE_SECONDS)
            yield
        finally:
            with self._lock:
                if not mine.is_set():
                    line.remove(mine)
                elif line:
                    line.popleft().set()
                else:
                    del self._waiting[gate]
