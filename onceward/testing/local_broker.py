"""A broker that is a list in this process."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from onceward.adapters.broker.client import Broker
from onceward.adapters.broker.signals import Topic
from onceward.core.engine.wakeups import WakeUp


class LocalBroker(Broker):
    """Wake-ups stay in `wakeups` until someone delivers them. It carries no live text."""

    def __init__(self, url: str, on_watch: Callable[[str], None] = lambda run_id: None) -> None:
        """`url` is a `filesystem://` one, so that nothing inherited can reach a server."""
        super().__init__(url)
        self.wakeups: deque[WakeUp] = deque()
        self._on_watch = on_watch
        self._hear_stop: Callable[[str], None] = lambda run_id: None

    def publish(self, wakeups: Sequence[WakeUp]) -> bool:
        self.wakeups.extend(wakeups)
        return True

    def depth(self, agent: str | None, *, urgent: bool = False) -> int:
        return len(self.wakeups)

    def announce_stop(self, run_id: str) -> None:
        self._hear_stop(run_id)

    def on_stop(self, callback: Callable[[str], None]) -> None:
        self._hear_stop = callback

    @contextmanager
    def watch(
        self, run_id: str, callback: Callable[[], None], topic: Topic = "journal"
    ) -> Iterator[None]:
        self._on_watch(run_id)
        callback()
        yield
