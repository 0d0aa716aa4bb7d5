"""Lanes: each kind of work has slots of its own, so that none waits behind another."""

import threading
from collections.abc import Callable, Sequence

from onceward.adapters.queues import Letter


class Lane:
    """Counts the slots for some queues. The event loop fills them, and pool threads free them."""

    def __init__(
        self,
        queues: Sequence[str],
        priorities: Sequence[int],
        *,
        slots: int,
        start: Callable[["Lane", Letter], None],
    ) -> None:
        self.queues = list(queues)
        self.slots = slots
        self.sources = [(queue, priority) for priority in priorities for queue in queues]
        self._start = start
        self._busy = 0
        self._closed = False
        self._changed = threading.Condition(threading.Lock())

    def room(self) -> int:
        return self.slots - self._busy

    def has_room(self) -> bool:
        return self._busy < self.slots and not self._closed

    def offer(self, letter: Letter) -> bool:
        with self._changed:
            if not self.has_room():
                return False
            self._busy += 1
        if len(self.queues) > 1:
            # The queue just served goes last, so one agent's backlog cannot starve another's.
            self.sources = sorted(self.sources, key=lambda it: (it[1], it[0] == letter.queue))
        self._start(self, letter)
        return True

    def release(self) -> bool:
        """Free a slot, and say whether the lane was full."""
        with self._changed:
            self._busy -= 1
            self._changed.notify_all()
            return self._busy == self.slots - 1

    def close(self) -> None:
        with self._changed:
            self._closed = True

    def wait_until_empty(self, timeout: float) -> bool:
        with self._changed:
            return self._changed.wait_for(lambda: not self._busy, timeout)
