"""The broker as the rest of Onceward sees it: wake-ups, signals and live text.

SQL is the only truth, so a fault here is never an error. Only `ping` raises.
"""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Protocol

from onceward.adapters.broker import live_text
from onceward.adapters.broker.liveness import Liveness, Subscribers
from onceward.adapters.broker.queues import (
    CHORES,
    ORDINARY,
    URGENT,
    letter_for,
    list_key,
    turn_queue,
)
from onceward.adapters.broker.redis_faults import FAULTS, describe
from onceward.adapters.broker.redis_link import RedisLink
from onceward.adapters.broker.signals import Listener, Sender, Topic
from onceward.adapters.broker.spool import Spool
from onceward.adapters.broker.urls import RedisAddress, parse_broker_url
from onceward.core.engine.wakeups import WakeUp
from onceward.core.errors import Unavailable


class Bypass(Protocol):
    """A worker's own lanes."""

    @property
    def needed(self) -> Callable[[], bool]: ...

    def take(self, wakeup: WakeUp) -> bool: ...


class _Connections:
    """What one process holds. Making it opens nothing and starts nothing."""

    def __init__(self, address: RedisAddress) -> None:
        self.link = RedisLink(address)
        self.sender = Sender(self.link)
        self.listener = Listener(self.link)
        self.liveness = Liveness(self.link)


class Broker:
    """Connects on first use, and is safe across threads and after a fork.

    A `filesystem://` broker carries wake-ups only: its signals do nothing, and callers poll.
    """

    def __init__(self, url: str) -> None:
        self._address = parse_broker_url(url)
        self._spool = Spool(self._address) if isinstance(self._address, Path) else None
        self._by_process: dict[int, _Connections] = {}
        self._bypasses: dict[int, Bypass] = {}

    @property
    def has_signals(self) -> bool:
        return self._spool is None

    def publish(self, wakeups: Sequence[WakeUp]) -> bool:
        """Queue the wake-ups. False means that some may not have arrived."""
        bypass = self._bypasses.get(os.getpid())
        if bypass is None:
            return self._queue(wakeups)
        if bypass.needed():
            return self._queue([it for it in wakeups if not bypass.take(it)])
        return self._queue(wakeups) or not [it for it in wakeups if not bypass.take(it)]

    def fall_back_on(self, bypass: Bypass) -> None:
        """While the broker fails, this process's wake-ups go there, as far as it has room."""
        self._bypasses[os.getpid()] = bypass

    def _queue(self, wakeups: Sequence[WakeUp]) -> bool:
        letters = [letter_for(wakeup) for wakeup in wakeups]
        if self._spool:
            try:
                for letter in letters:
                    self._spool.put(letter)
            except OSError:
                return False
            return True
        pushes = [("LPUSH", list_key(it.queue, it.priority), it.envelope) for it in letters]
        return not pushes or self._redis.link.attempt(pushes) is not None

    def depth(self, agent: str | None, *, urgent: bool = False) -> int | None:
        """Count an agent's ordinary or urgent wake-ups, or None if the broker is unreachable.

        With no agent, count all chores, or with `urgent` only the stops.
        """
        queue = CHORES if agent is None else turn_queue(agent)
        priorities = [URGENT] if urgent else [URGENT, ORDINARY] if agent is None else [ORDINARY]
        if self._spool:
            try:
                return sum(self._spool.depth(queue, priority) for priority in priorities)
            except OSError:
                return None
        lengths = self._redis.link.attempt([("LLEN", list_key(queue, it)) for it in priorities])
        return None if lengths is None else sum(lengths)

    def has_backlog(self, agents: Collection[str]) -> bool:
        """Whether a wake-up for one of these agents is queued, or the broker cannot say."""
        lists = [(turn_queue(agent), step) for agent in agents for step in (URGENT, ORDINARY)]
        if self._spool:
            with suppress(OSError):
                return any(self._spool.depth(*it) for it in lists)
            return True
        return self._redis.link.attempt([("EXISTS", *(list_key(*it) for it in lists))]) != [0]

    def announce(self, run_id: str, topic: Topic = "journal") -> None:
        """Tell those who watch the run for this topic. Never blocks."""
        if self.has_signals:
            self._redis.sender.announce(run_id, topic)

    def announce_stop(self, run_id: str) -> None:
        """Tell every worker that the run was stopped. Never blocks."""
        if self.has_signals:
            self._redis.sender.announce_stop(run_id)

    def append_text(self, run_id: str, attempt: str, offset: int, text: str) -> None:
        """Add live text at this character offset of the attempt's reply. Never blocks."""
        if self.has_signals:
            self._redis.sender.append_text(run_id, attempt, offset, text)

    def read_text(self, run_id: str, attempt: str, offset: int) -> str:
        """The live text from `offset` up to the first gap."""
        return live_text.read(self._redis.link, run_id, attempt, offset) if self.has_signals else ""

    def watch(
        self, run_id: str, callback: Callable[[], None], topic: Topic = "journal"
    ) -> AbstractContextManager[None]:
        """Call back, on the listener's thread, whenever the run may have news of this topic.

        That includes each time the subscription becomes active, so nothing is missed before it.
        """
        if not self.has_signals:
            return nullcontext()
        return self._redis.listener.watch(run_id, callback, topic)

    def on_stop(self, callback: Callable[[str], None]) -> None:
        """Call back, on the listener's thread, with the id of each run that is stopped."""
        if self.has_signals:
            self._redis.listener.on_stop(callback)

    def subscribe_worker(self, name: str) -> bool:
        """Hold a subscription in this worker's name until `close`, or the death of the process.

        Waits about a second to say whether Redis has confirmed it. If not, it keeps trying.
        """
        return self.has_signals and self._redis.liveness.subscribe(name)

    def subscribed_for(self) -> float | None:
        """For how long that subscription has been unbroken, as far as is known without asking."""
        return self._redis.liveness.subscribed_for() if self.has_signals else None

    def count_subscribers(self, workers: Sequence[str]) -> Subscribers | None:
        """Count these workers' subscriptions, or None if the broker cannot say."""
        return self._redis.liveness.count(workers) if self.has_signals else None

    def ping(self) -> None:
        """Raise `Unavailable` unless the broker can be used now."""
        try:
            if self._spool:
                self._spool.prepare()
            else:
                self._redis.link.call([("PING",)])
        except FAULTS as fault:
            remedy = "Make the folder writable" if self._spool else "Start Redis"
            raise Unavailable(
                f"The broker at {self._address} is unavailable: {describe(fault)}. "
                f"{remedy}, or correct ONCEWARD_BROKER_URL.",
                code="broker_unavailable",
            ) from None

    def flush(self, timeout: float = 1.0) -> None:
        """Wait until the signals and text given so far were sent or given up."""
        if self.has_signals:
            self._redis.sender.flush(timeout)

    def close(self) -> None:
        """Flush, then end the threads and connections. A later call opens new ones."""
        if connections := self._by_process.pop(os.getpid(), None):
            connections.sender.flush(1.0)
            connections.sender.close()
            connections.listener.close()
            connections.liveness.close()
            connections.link.close()

    @property
    def _redis(self) -> _Connections:
        # A forked child has none of its parent's threads, and must leave its sockets alone.
        pid = os.getpid()
        if connections := self._by_process.get(pid):
            return connections
        assert isinstance(self._address, RedisAddress)
        return self._by_process.setdefault(pid, _Connections(self._address))
