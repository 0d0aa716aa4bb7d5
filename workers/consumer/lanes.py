"""Lanes: each kind of work has slots of its own, so that none waits behind another."""

import threading
from collections.abc import Callable, Sequence
from itertools import chain

from onceward.adapters.broker.queues import Letter, list_key


class Lane:
    """Counts the slots for some queues. Any thread may fill them, and pool threads free them."""

    def __init__(
        self,
        queues: Sequence[str],
        priorities: Sequence[int],
        *,
        slots: int,
        start: Callable[["Lane", Letter], None],
    ) -> None:
        self.slots = slots
        self.sources = {list_key(it, step): (it, step) for step in priorities for it in queues}
        self._order = {step: {it: list_key(it, step) for it in queues} for step in priorities}
        self._start = start
        self._busy = 0
        self._open = self._closed = False
        self._changed = threading.Condition(threading.Lock())

    def keys(self) -> list[str]:
        with self._changed:
            return list(chain.from_iterable(keys.values() for keys in self._order.values()))

    def serves(self, letter: Letter) -> bool:
        return list_key(letter.queue, letter.priority) in self.sources

    def room(self) -> int:
        return self.slots - self._busy if self._open and not self._closed else 0

    def offer(self, letter: Letter) -> bool:
        with self._changed:
            if not self.room():
                return False
            self._busy += 1
            # The queue just served goes last, so one agent's backlog cannot starve another's.
            for keys in self._order.values():
                keys[letter.queue] = keys.pop(letter.queue)
        self._start(self, letter)
        return True

    def release(self) -> bool:
        """Free a slot, and say whether the lane was full."""
        with self._changed:
            self._busy -= 1
            self._changed.notify_all()
            return self._busy == self.slots - 1

    def open(self) -> None:
        """There is no room until there is a pool, and none ever again after `close`."""
        self._open = True

    def close(self) -> None:
        with self._changed:
            self._closed = True

    def wait_until_empty(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._busy, timeout)
