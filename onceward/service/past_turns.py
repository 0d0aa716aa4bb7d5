"""What a worker remembers of ended turns, whose journals never change, so that it reads each once.

It is only ever asked for the runs that SQL has just listed, so one that was erased is not shown.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from time import monotonic
from typing import Generic, TypeVar

from onceward.core.conversation.messages import Message
from onceward.core.engine.events import HistoryWindow
from onceward.core.limits import KIB, MIB

T = TypeVar("T")

UNUSED_SECONDS = 600.0


class Recent(Generic[T]):
    """The least recently used go first, and so do any that have long been unused."""

    def __init__(self, most_bytes: int) -> None:
        self._room, self._lock = most_bytes, threading.Lock()
        self._items: OrderedDict[Hashable, tuple[T, int, float]] = OrderedDict()

    def find(self, keys: list[str]) -> dict[str, T]:
        found, now = {}, monotonic()
        with self._lock:
            for key in keys:
                if item := self._items.pop(key, None):
                    found[key], self._items[key] = item[0], (item[0], item[1], now)
        return found

    def keep(self, key: str, value: T, size: int) -> None:
        with self._lock:
            if key not in self._items:
                self._items[key], self._room = (value, size, monotonic()), self._room - size
        self.trim()

    def trim(self) -> None:
        stale = monotonic() - UNUSED_SECONDS
        with self._lock:
            while self._items and (self._room < 0 or next(iter(self._items.values()))[2] < stale):
                self._room += self._items.popitem(last=False)[1][1]


class PastTurns:
    """Both are by run id."""

    OVERHEAD_BYTES = KIB

    def __init__(self) -> None:
        self.messages: Recent[list[Message]] = Recent(16 * MIB)
        self.windows: Recent[list[HistoryWindow]] = Recent(8 * MIB)

    def trim(self) -> None:
        self.messages.trim()
        self.windows.trim()
