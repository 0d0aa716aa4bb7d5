"""A bounded share of a worker, for work that must not crowd out turns."""

import threading
from collections.abc import Callable

from onceward.core import clock

PATIENCE_SECONDS = 1.0
"""Work that takes longer than this is slow, and nothing waits for its place."""


class Share:
    def __init__(self, total: int, each: int) -> None:
        """There are `total` places, of which work of one name may have `each`."""
        self._total, self._each = max(total, 1), max(each, 1)
        self._taken: dict[object, tuple[str, float]] = {}
        self._changed = threading.Condition()

    def take(self, name: str) -> Callable[[], None] | None:
        """A function that gives the place back, or None if all are taken by slow work."""
        give_up_at = clock.now() + PATIENCE_SECONDS
        with self._changed:
            while in_the_way := self._in_the_way(name):
                seconds = min(max(in_the_way) + PATIENCE_SECONDS, give_up_at) - clock.now()
                if seconds <= 0:
                    return None
                self._changed.wait(seconds)
            place = object()
            self._taken[place] = (name, clock.now())

        def give_back() -> None:
            with self._changed:
                self._taken.pop(place, None)
                self._changed.notify_all()

        return give_back

    @property
    def room(self) -> int:
        return self._total - len(self._taken)

    @property
    def has_slow_work(self) -> bool:
        before = clock.now() - PATIENCE_SECONDS
        return any(since < before for _, since in list(self._taken.values()))

    def _in_the_way(self, name: str) -> list[float]:
        """When each place was taken, of those that would have to be given back first."""
        namesakes = [since for other, since in self._taken.values() if other == name]
        if len(namesakes) >= self._each:
            return namesakes
        return [] if self.room else [since for _, since in self._taken.values()]
