"""What an async flow's calls return, so that one which is never awaited is noticed."""

from collections.abc import Coroutine, Generator
from typing import Any

from onceward.tasks.engine.application.event_loop import Started
from onceward.tasks.engine.replay.asks import Ask


class Unstarted:
    """A cancelled task drops what it was about to await, so a cancellation excuses them all."""

    def __init__(self, started: Started) -> None:
        self._started = started
        self._open: dict[Ask, int] = {}
        self._dropped: Ask | None = None

    def add(self, ask: Ask) -> None:
        self._open[ask] = self._started.cancellations

    def begin(self, ask: Ask) -> None:
        self._open.pop(ask, None)

    def drop(self, ask: Ask) -> None:
        if self._open.pop(ask, None) == self._started.cancellations:
            self._dropped = self._dropped or ask

    def forgotten(self, *, at_the_end: bool) -> Ask | None:
        if self._dropped or not at_the_end:
            return self._dropped
        now = self._started.cancellations
        return next((ask for ask, then in list(self._open.items()) if then == now), None)


class Awaited(Coroutine[Any, Any, Any]):
    __slots__ = ("_ask", "_coroutine", "_unstarted")

    def __init__(self, coroutine: Coroutine[Any, Any, Any], ask: Ask, unstarted: Unstarted) -> None:
        self._coroutine, self._ask, self._unstarted = coroutine, ask, unstarted
        unstarted.add(ask)

    def __await__(self) -> Generator[Any, None, Any]:
        self._unstarted.begin(self._ask)
        return (yield from self._coroutine.__await__())

    def send(self, value: Any) -> Any:
        self._unstarted.begin(self._ask)
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        self._unstarted.begin(self._ask)
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._unstarted.begin(self._ask)
        self._coroutine.close()

    def __del__(self) -> None:
        self._unstarted.drop(self._ask)
        self._coroutine.close()
