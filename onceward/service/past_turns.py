"""What a worker remembers of ended turns, whose journals never change, so that it reads each once.

It is only ever asked for the runs that SQL has just listed, so one that was erased is not shown.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable
from time import monotonic
from typing import Generic, TypeVar

from onceward.core.conversation.messages import Message
from onceward.core.engine.events import HistoryWindow
from onceward.core.limits import MIB
from onceward.core.turns.windows import PastTurn

T = TypeVar("T")

UNUSED_SECONDS = 600.0
_OVERHEAD_BYTES = 400


class Recent(Generic[T]):
    """The least recently used go first, and so do any that have long been unused."""

    def __init__(self, most_bytes: int) -> None:
        self._room, self._lock = most_bytes, threading.Lock()
        self._items: OrderedDict[Hashable, tuple[T, int, float]] = OrderedDict()

    def find(self, turns: Iterable[PastTurn]) -> dict[str, T]:
        """By run id."""
        found, now = {}, monotonic()
        with self._lock:
            for turn in turns:
                if item := self._items.pop(turn.identity, None):
                    found[turn.id], self._items[turn.identity] = item[0], (item[0], item[1], now)
        return found

    def keep(self, turn: PastTurn, value: T, size: int) -> None:
        size += _OVERHEAD_BYTES
        with self._lock:
            if turn.identity not in self._items:
                self._items[turn.identity] = (value, size, monotonic())
                self._room -= size
        self.trim()

    def trim(self) -> None:
        stale = monotonic() - UNUSED_SECONDS
        with self._lock:
            while self._items and (self._room < 0 or next(iter(self._items.values()))[2] < stale):
                self._room += self._items.popitem(last=False)[1][1]


class PastTurns:
    def __init__(self) -> None:
        self.messages: Recent[list[Message]] = Recent(16 * MIB)
        self.windows: Recent[list[HistoryWindow]] = Recent(8 * MIB)

    def trim(self) -> None:
        self.messages.trim()
        self.windows.trim()
