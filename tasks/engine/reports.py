"""What a tool says of its progress, on its way to the journal at a bounded rate."""

import threading
from collections.abc import Callable
from math import inf

from onceward.core import clock
from onceward.core.engine.results import clean_text

BURST = 5
"""So many of an attempt's first reports are all kept. Of later ones, only the newest is."""
GAP_SECONDS = 0.5
LONGEST = 1000
_SLOWING = 60
"""The gap is at least this fraction of the time so far, so a long call adds little more."""


class Reports:
    """The tool's threads add, and the run's thread takes."""

    def __init__(self, ring: Callable[[], None]) -> None:
        self._ring = ring
        self._lock = threading.Lock()
        self._began = self._taken_at = clock.now()
        self._count = 0
        self._latest = ""
        self._first: list[str] = []
        self._later: list[str] = []

    def add(self, text: str) -> None:
        text = clean_text(text if len(text) <= LONGEST else text[: LONGEST - 1] + "…")
        with self._lock:
            if text == self._latest:
                return
            self._latest, self._count = text, self._count + 1
            is_news = not self._later
            if self._count <= BURST:
                self._first.append(text)
            else:
                self._later = [text]
        if is_news:
            self._ring()

    @property
    def due_at(self) -> float:
        """When a report that is held back may be taken."""
        if not self._later:
            return inf
        return self._taken_at + max(GAP_SECONDS, (self._taken_at - self._began) / _SLOWING)

    def take(self, *, last: bool) -> list[str]:
        with self._lock:
            taken, self._first = self._first, []
            if last or clock.now() >= self.due_at:
                taken, self._later = taken + self._later, []
            if taken:
                self._taken_at = clock.now()
        return taken
